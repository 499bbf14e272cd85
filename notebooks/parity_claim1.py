# %% [markdown]
# # Claim 1: the requested level is reached
#
# > **The claim.** After calibration, a classifier's unfairness is at the requested level, whatever the base model.
#
# The abstract of {cite:t}`denis2024` promises "a preset level of unfairness". Their {term}`calibrator` adjusts a
# trained classifier, the *base model*, and {term}`unfairness` is the largest gap between groups in how often a class is
# predicted.

# %% tags=["parameters"]
overrides = {}
quick = False

# %%
from fairclaims.report.chapter import Chapter

chapter = Chapter("parity_claim1", overrides, quick)  # also makes lib/papers importable

# %% tags=["rule"]
from fairclaims.report.verdicts import Comparison, VerdictRule, judge


def decide(rule, cases):
    """A case is a name, its overshoot (seeds by levels), its excess over the floor, and how far its seeds overlap."""
    comparisons = []
    for case, overshoot, above_floor, shared in cases:
        for rows, excess in {"Calibration rows": overshoot.max(axis=1), "New rows": above_floor}.items():
            tags = {"case": case, "against": rows}
            comparisons.append(Comparison(tags, -excess, VerdictRule.competitive, overlap=shared))
    return judge(rule, comparisons)


# %%
import numpy as np
import pandas as pd
import seaborn as sns
from fairclaims.report.verdicts import Verdict
from papers import plots
from papers.denis import views
from papers.denis.analysis import at_better_temperature, by_seed, on_population, overlap, title, with_overshoot
from papers.denis.design import as_published, calibrations, on_two_classes, with_settings
from papers.selection import of
from papers.style import BLACK, GREY, label
from papers.views import case_verdicts
from papers.wording import answered, margin_key, sentence, where

params, published = chapter.params, chapter.published("denis")["forest"]
tightest = params.epsilons[0]
wanted = [run for dataset in params.datasets for model in params.models for run in calibrations(params, dataset, model)]
for dataset in params.datasets:
    if "forest" in params.models and any(entry["dataset"] == dataset for entry in published):
        wanted += as_published(params, dataset, [0, 0.1])
everything = with_settings(chapter.run, wanted + on_two_classes(params))
if "classes" in everything and params.mixture.classes != 2:
    everything.loc[everything.classes == 2, "dataset"] = "mixture_binary"
both_temperatures = with_overshoot(on_population(of(everything, aware=True)))
rows = at_better_temperature(both_temperatures)

questions = {}
for solver, question in views.SOLVERS.items():
    cases = []
    for (dataset, model), own in of(rows, method=solver).groupby(["dataset", "model"], sort=False):
        overshoot, tight = own.pivot_table("overshoot", "seed", "epsilon").to_numpy(), of(own, epsilon=tightest)
        above_floor = by_seed(tight, "unfairness") - by_seed(tight, "floor")
        cases.append((title(dataset, model), overshoot, above_floor, overlap(own)))
    questions[question] = decide(params.rule, cases)
method, approximation = (case_verdicts(judged) for judged in questions.values())

lead = answered(
    method, "the method brings unfairness to the requested level, up to sampling noise", "it misses that level"
)
missed, why = (approximation == Verdict.CONTRADICTED) & (method != Verdict.CONTRADICTED), ""
if missed.any():
    lead += ", though the approximate solver in the authors' code can miss it"
    fitted = of(rows, epsilon=tightest)
    left = fitted.assign(case=list(map(title, fitted.dataset, fitted.model))).pivot_table(
        "calibration_unfairness", "case", "method"
    )
    worst = left.loc[missed.index[missed]].sort_values("smoothed").iloc[-1]
    why = (
        f"That happens{where(missed)}. Asked for an unfairness of {tightest:g}, it leaves as much as "
        f"{worst.smoothed:.3f} on the rows that it was fitted to, where an exact solver leaves {worst.exact:.3f}."
    )
chapter.answer(sentence(lead), why=why)

# %% [markdown]
# ## The method, and its solver
#
# *The method* is what the paper defines, which our {term}`exact solver` computes. *The paper's solver* is the
# approximation in the authors' code of 2022; whether the journal's experiments used that code is not known. Even a
# perfect calibrator shows some unfairness on new rows, since samples are finite, so both are judged against that
# {term}`noise floor`. A {term}`case` is a base model on [a data set](data.ipynb#features-and-a-class).

# %%
for solver, question in views.SOLVERS.items():
    verdicts = case_verdicts(questions[question])
    means = of(rows, method=solver, epsilon=tightest).groupby(["dataset", "model"])[["unfairness", "floor"]].mean()
    chapter.verdict(
        verdicts,
        views.reason(verdicts, "it reaches the requested level", "it overshoots"),
        claim="The requested level is reached, whatever the base model",
        paper="Denis et al.",
        number=1,
        question=question,
        published='"a preset level of unfairness"',
        ours=f"{means.unfairness.min():.3f} to {means.unfairness.max():.3f} at level {tightest:g}, where noise alone "
        f"gives {means.floor.min():.3f} to {means.floor.max():.3f}",
    )
shown, reach = views.by_data_set(questions), 5 * params.rule.margin
chapter.figure(
    plots.forest(
        shown,
        "Room to spare, in unfairness",
        -params.rule.margin,
        ("Missed", "Reached"),
        panel="question",
        within=(-reach, reach),
    ),
    "forest",
    caption="How far unfairness stays below the requested level on the calibration rows, or below the noise floor on "
    f"new rows, whichever is less favourable. {margin_key(params.rule, 'the largest overshoot allowed')} "
    f"{plots.forest_key(params.rule)}",
    alt="For each case, an interval for the exact solver and one for the paper's, beside zero and the margin.",
    rows=rows,
)
views.every_comparison(chapter, questions, "The room to spare, where negative is an overshoot", rows)

# %% [markdown]
# ## The rule
#
# It was written after our first results were known, and fixed before these runs, which use new seeds.

# %%
chapter.rule()

# %% [markdown]
# ## What calibration does

# %%
first = rows.iloc[0]
own = of(rows, dataset=first.dataset, model=first.model)
stages = {
    "Before": of(own, method="base"),
    f"After, at level {tightest:g}": of(own, method="smoothed", epsilon=tightest),
}
grid = plots.panels(list(stages), "Predicted class", "Share of the group", height=2.1)
for axes, stage in zip(grid, stages.values(), strict=True):
    rates = pd.DataFrame(np.mean(stage.rates.tolist(), axis=0).reshape(2, -1), ["First group", "Second group"])
    bars = rates.rename(columns=lambda number: number + 1).reset_index().melt("index")
    sns.barplot(bars, x="variable", y="value", hue="index", saturation=1, errorbar=None, ax=axes)
    plots.every_category(axes, "x", rates.columns + 1)
plots.share(grid, "y")
chapter.figure(
    grid,
    "shares",
    caption=f"{title(first.dataset, first.model)}, before and after the paper's solver. Equal bars are parity. These "
    "are means over the seeds, which removes the sampling noise that any single split shows.",
    alt="Bars of predicted class shares for the two groups, before and after calibration.",
    rows=own,
)

# %% [markdown]
# ## Requested and reached

# %%
solved = of(rows, method="smoothed")
solved = solved[solved.dataset.isin(params.datasets)]
points = views.points(solved, ["dataset", "model", "epsilon"], "unfairness")
points = points.assign(dataset=points.dataset.map(label), level=points.epsilon.map("{:g}".format))
axis_names = ("Requested level", views.UNFAIRNESS_AXIS)
grid = plots.curves(points, "level", "unfairness", axis_names, by="model", panel="dataset", joined=False)
for axes, dataset in zip(grid, params.datasets, strict=True):
    floor = of(solved, dataset=dataset).groupby("epsilon", sort=False).floor.mean()
    axes.plot(floor.to_numpy(), color=GREY, lw=6, alpha=0.35, zorder=1, label="Noise floor")
    axes.plot(params.epsilons, color=BLACK, lw=0.8, ls="--", label="Requested")
plots.share(grid, "y")
chapter.figure(
    grid,
    "levels",
    caption="Unfairness on new rows after the paper's solver, with 95% intervals. The claim expects the markers on the "
    "noise floor, or below it where the base model is already fairer than requested. Synthetic data are scored on "
    f"{params.population:,} further rows, and real data on the test fifth.",
    alt="For each data set, unfairness reached against unfairness requested for each base model, with the noise floor.",
    rows=solved,
)
with chapter.details("Every case at every level"):
    caption = "Means on new rows, with 95% intervals. `epsilon` is the requested level."
    chapter.table(views.results(both_temperatures), "all", caption=caption, rows=both_temperatures)
many = everything[everything.dataset.isin(params.datasets)]
with chapter.details("Beside the published figures"):
    chapter.table(
        views.beside_published(published, at_better_temperature(of(many, aware=True)), of(many, aware=False)),
        "published",
        caption="Accuracy / unfairness of the random forest on the test rows. The published figures are approximate "
        "and second-hand, and their forest is not given the group. The authors' notebook calibrates on 4,998 rows "
        "where the paper states 1,000, which lowers its noise floor. Our mixture is another draw from the same "
        "generator.",
        rows=many,
    )

# %% [markdown]
# ## Why an approximate solver can miss
#
# The paper's solver replaces a maximum by a smooth average, which blurs probabilities that lie close together. A lower
# *temperature* blurs less, and makes the function harder to minimise. The authors' notebook uses two, and we judge each
# case at the better. The exact solver has no such setting.

# %%
caption = (
    f"Unfairness left on the calibration rows when {tightest:g} is requested. The temperature that is judged has the "
    "smaller mean overshoot there over all levels; no test row enters the choice."
)
with chapter.details("What each temperature leaves"):
    chapter.table(views.temperatures(both_temperatures), "temperatures", caption=caption, rows=both_temperatures)

# %% [markdown]
# ## What could change the verdict
#
# Read literally, as "never above the level on new rows", the claim needs more than the paper's method:
# [claim 3](parity_claim3.ipynb) shows what. The experiments follow the paper's earlier version {cite:p}`hu2022thesis`.
# Its DRUG and CRIME leave about 400 rows each for calibration and for testing. All seeds share them, so their intervals
# stay wide however many seeds are run.

# %%
chapter.text(views.decided_on_large(params, questions.values()))
chapter.finish()
