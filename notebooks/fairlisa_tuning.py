# %% [markdown]
# # Setting up a fair comparison
#
# A badly trained method proves nothing about a paper. So before any claim is tested, one extra {term}`seed` settles two
# things: which reading of the paper comes nearest to its own figures, and which design of {term}`filter` suits FairLISA
# and its {term}`baselines <baseline>` best.

# %% tags=["parameters"]
overrides = {}
quick = False

# %%
from fairclaims.report.chapter import Chapter

chapter = Chapter("fairlisa_tuning", overrides, quick)  # also makes lib/papers importable

# %%
import numpy as np
import pandas as pd
from fairclaims.metrics.intervals import seed_interval
from papers import plots
from papers.fairlisa import analysis
from papers.fairlisa.as_published import PaperDesign
from papers.fairlisa.design import Design
from papers.fairlisa.views import title
from papers.selection import of
from papers.style import label
from papers.views import listed, once
from papers.wording import where

params = chapter.params
design = Design(params, chapter.run)
paper = PaperDesign(design, chapter.published("fairlisa"))

near = pd.Series({title(case): paper.comes_near(case) for case in paper.cases})
if near.all():
    matched = "With the paper's settings we come near its own figures for every model."
elif near.any():
    matched = f"With the paper's settings we come near its own figures only for {listed(near.index[near])}."
else:
    matched = "With the paper's settings we come near its own figures for no model."
ours = pd.Series({title(case): design.shared_choice(case) != "authors" for case in params.cases})
chapter.answer(
    matched,
    why=f"On average, the methods hide more with our designs of filter than with the authors'{where(ours)}, so the "
    "harder test gives those to all of them."
    if ours.any()
    else "The methods hide most with the filter of the authors' code, so the harder test gives it to all of them.",
)

# %% [markdown]
# ## Which reading of the paper comes nearest
#
# Our sources leave open whether the {term}`task loss` is a mean over ratings (*per interaction*) or a sum *per user*,
# and whether the users' vectors train with the filter. FairLISA runs under all four readings, and each
# [model](../book/method_fairlisa.md#models) keeps the one that lands nearest to the paper's figures. No baseline takes
# part in that choice. Only the models that come near can decide a claim {term}`as published`.

# %%
lines = []
for case in paper.cases:
    auc, excess = paper.paper_row(case)
    line = {"Case": title(case), "Near": paper.comes_near(case)}
    line["The paper"] = None if np.isnan(auc) else f"{auc:.3f} at {excess:+.1%}"
    readings = {one.reading: f"{one.auc:.3f} at {one.excess:+z.1%}" for one in of(paper.readings, case).itertuples()}
    kept = paper.nearest(case).reading
    line["Ours"] = readings[kept]
    lines.append(line | {name.capitalize(): text + " ●" * (name == kept) for name, text in readings.items()})
within = params.as_published.near
chapter.table(
    pd.DataFrame(lines),
    "readings",
    caption="The paper's attacker's mean {term}`AUC`, at a rise in {term}`RMSE`. ● marks the reading kept. It is near "
    f"if it is within {within.auc:g} of the paper's AUC and {100 * within.excess:g} percentage points of its rise. A "
    "model with no published figures follows the others on its data set.",
    rows=paper.pilot,
)

# %% [markdown]
# ## The design of filter for the harder test
#
# Every method tries the same [three designs](../book/method_fairlisa.md#training) at the same weights: `authors` is the
# network of FairLISA's code, and {term}`distilled` and `narrow` are ours. A quarter of the labelled users are held out
# to score {term}`leakage`, and error comes from the validation data. All methods of a case then share the design that
# leaks least on average. The other columns show what each would have chosen alone, where a baseline may also take [its
# authors' own recipe](../book/deviations.md#baselines).

# %%
runs, scores = design.tuning
choices = pd.DataFrame(
    {"Case": title(case), "Shared": design.shared_choice(case)}
    | {f"{label(method)} alone": design.own_choice(case, method) for method in params.methods}
    for case in params.cases
)
chapter.table(choices, "choices", caption="The designs chosen.", rows=runs)
tried = pd.DataFrame(
    {"Case": title(case), "Method": label(method)}
    | of(scores, case, method=method).set_index("candidate").leakage.map("{:.3f}".format).to_dict()
    for case in params.cases
    for method in params.methods
)
caption = "Each design's leakage {term}`at equal error`. These come from one seed, and so have no intervals."
with chapter.details("What each design leaks"):
    chapter.table(once(tried), "candidates", caption=caption, rows=runs)

# %% [markdown]
# ## Is training long enough?

# %%
case = params.cases[0]
usual = design.ladders(["fairlisa"], [case])
longer = design.ladders(["fairlisa"], [case], steps=3 * params.steps)
change = seed_interval(design.mean(longer, case) - design.mean(usual, case))
effect = "would help" if change.high < 0 else "does not measurably help"
chapter.text(
    f"Longer training {effect}: with three times the steps, FairLISA's leakage at equal error changes by {change:+.3f} "
    f"for {title(case)}."
)
terms = {"curve_task": "Task loss", "curve_l2": "Labelled term", "curve_l3": "Unlabelled term"}
grid = plots.panels(list(terms.values()), "Training step", "Loss (lower is better)")
for axes, column in zip(grid, terms, strict=True):
    for l2, rows in usual.groupby("l2"):
        values = np.array(rows[column].tolist())
        steps = (np.arange(values.shape[1]) + 0.5) * params.steps / values.shape[1]
        (line,) = axes.plot(steps, values.mean(0), label=f"Strength {l2:g}")
        axes.fill_between(steps, values.min(0), values.max(0), color=line.get_color(), alpha=0.15, lw=0)
with chapter.details("The training curves"):
    chapter.figure(
        grid,
        "curves",
        caption=f"[FairLISA's three terms](../book/method_fairlisa.md#fairlisa) for {title(case)}, at each "
        "{term}`strength`; bands span the seeds. The {term}`discriminators <discriminator>` start untrained. Once they "
        "have learnt, a lower labelled or unlabelled term means that they know less.",
        alt="Three panels of training curves, one for each term of the loss, with a line for each strength.",
        rows=usual,
    )

# %% [markdown]
# ## The models before any filter
#
# Each is trained once for each seed, and shared by all filters. With shuffled labels there is nothing to read, so our
# audit should find a leakage of zero.

# %%
lines = []
for case in {title(case): case for case in params.cases + paper.cases}.values():
    origin, source = design.origin(case), paper.published.get(case.dataset, {})
    theirs = source.get(case.model, {}).get("origin", {}).get("error")
    lines.append(
        {
            "Case": title(case),
            "RMSE": f"{origin.rmse.mean():.4f}",
            "In the paper": theirs and f"{theirs**0.5 if source.get('squared') else theirs:.4f}",
            "Biases only": f"{origin.biases_rmse.mean():.4f}",
            "Constant filter": f"{of(design.ends, case, method='constant').rmse.mean():.4f}",
            "Leakage": f"{analysis.interval(origin, 'leakage'):.3f}",
            "With shuffled labels": f"{origin.permuted_leakage.mean():z.3f}",
            "Length of vector": int(origin.dimensions.iloc[0]),
        }
    )
chapter.table(
    pd.DataFrame(lines),
    "models",
    caption="The RMSE of each unfiltered model, beside the paper's, that of a model with one bias for each user and "
    "item, and that of the {term}`constant filter`. Leakage has 95% intervals. The paper's figures are second-hand. "
    "For PISA they come from other students, and we take their square root, since they are very probably mean squared "
    "errors.",
    rows=design.ends,
)
chapter.finish()
