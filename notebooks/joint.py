# %% [markdown]
# # Hiding an attribute, and parity of decisions
#
# The two papers ask for different things. FairLISA wants {term}`user vectors <user vector>` from which an attribute
# cannot be read. Denis et al. want decisions whose classes fall equally on each group. Does either give the other, and
# can one have both?

# %% tags=["parameters"]
overrides = {}
quick = False

# %%
from fairclaims.report.chapter import Chapter

chapter = Chapter("joint", overrides, quick)  # also makes lib/papers importable

# %% tags=["rule"]
from fairclaims.metrics.intervals import seed_interval
from fairclaims.report.verdicts import Comparison, VerdictRule, judge
from papers.fairlisa.analysis import by_seed, interval, testable

HIDING, ESTIMATES = "Hiding the attribute gives parity", "Estimated groups keep parity"
PARITY, INTACT = "Parity hides the attribute in the decisions", "The calibrator leaves the filter intact"


def decide(rule, cases):
    """`cases[name][filter, what the calibrator is told]` has the rows of one treatment."""
    comparisons = []
    for name, arms in cases.items():
        neither, known, estimated = (arms["origin", told] for told in ("none", "known", "estimated"))
        filtered, both = arms["moment", "none"], arms["moment", "known"]
        best, chance = by_seed(known, "unfairness"), by_seed(neither, "permuted_leakage")
        unfair = testable(neither, "unfairness")
        shows = {of: seed_interval(by_seed(neither, f"{of}_leakage") - chance).low > 0 for of in ("decision", "vector")}
        hides = shows["vector"] and filtered.vector_leakage.mean() <= neither.vector_leakage.mean() / 2
        statements = {
            HIDING: (best - by_seed(filtered, "unfairness"), unfair and hides),
            ESTIMATES: (best - by_seed(estimated, "unfairness"), unfair),
            PARITY: (chance - by_seed(known, "decision_leakage"), shows["decision"]),
            INTACT: (by_seed(both, "vector_leakage") - by_seed(both, "combined_leakage"), hides),
        }
        for statement, (gain, can_test) in statements.items():
            tags = {"statement": statement, "case": name}
            comparisons.append(Comparison(tags, gain, VerdictRule.competitive, can_test))
    return judge(rule, comparisons)


# %%
import pandas as pd
from fairclaims.report.verdicts import Verdict
from papers import plots
from papers.beyond import plan
from papers.fairlisa.views import FOR_THE_CLAIM, title
from papers.selection import of
from papers.views import once
from papers.wording import margin_key

params = chapter.params
ARMS = {
    ("origin", "none"): "Neither",
    ("moment", "none"): "Filter",
    ("origin", "known"): "Calibrator, known groups",
    ("origin", "estimated"): "Calibrator, estimated groups",
    ("moment", "known"): "Both, known groups",
    ("moment", "estimated"): "Both, estimated groups",
}
rows, cases, usable = chapter.run(plan.runs(params)), {}, []
for case in params.cases:
    name = f"{title(case)}, {f'budget {case.budget:.0%}' if case.budget < 1 else 'no budget'}"
    own = of(rows, case, attribute=case.attribute, budget=case.budget)
    cases[name] = dict(list(own.groupby(["method", "calibration"])))
    usable += [name] if case.budget < 1 else []
judged = decide(params.rule, cases)


def answer(statement, holds, fails):
    """From the filters that keep the model usable. A measurable shortfall counts, even if the rule leaves it open."""
    own = judged[(judged.statement == statement) & judged.case.isin(usable) & (judged.verdict != Verdict.NOT_TESTABLE)]
    held = own.verdict == Verdict.SUPPORTED
    short = own.gain.map(lambda gain: gain.high < 0).astype(bool) & ~held
    if len(own) and held.all():
        return f"{holds}."
    if short.any():
        return f"{fails}." if short.all() else f"In some cases, {fails[0].lower()}{fails[1:]}."
    return f"The data cannot tell whether {holds[0].lower()}{holds[1:]}."


undoing = answer(
    INTACT,
    "Calibrating for parity with known groups leaves a filter's hiding intact",
    "Calibrating for parity with known groups gives away what a filter hid, since decisions then depend on the group",
)
name, arms = next(iter(cases.items()))
filtered, both = (arms["moment", told].combined_leakage.mean() for told in ("none", "known"))
chapter.finding(
    answer(
        HIDING,
        "Hiding an attribute also gives parity of decisions",
        "Hiding an attribute evens out decisions less than the calibrator does",
    )
    + f" {undoing} For {title(params.cases[0])}, leakage is {filtered:.3f} from the filtered vectors, and {both:.3f} "
    "once the attacker also sees the calibrated decisions.",
    own_method=True,
)
chapter.text(
    answer(PARITY, "Parity alone hides the attribute in the decisions", "Parity alone does not hide the attribute")
    + " "
    + answer(
        ESTIMATES, "Estimated groups give parity as known ones do", "Estimated groups give less parity than known ones"
    )
)
chapter.text(
    "These answers go by the thick bars below, for filters with a budget. The rule asks more before it calls a "
    "statement contradicted, so a measurable shortfall can still be marked undecided."
)
margins = dict.fromkeys(judged.statement, -params.rule.margin)
chapter.figure(
    plots.forest(judged, "Paired difference", margins, FOR_THE_CLAIM, panel="statement"),
    "statements",
    caption=f"Four statements, each in every case. {margin_key(params.rule, 'the largest shortfall allowed')} "
    f"{plots.forest_key(params.rule)} A filter with no budget may give everyone the same vector.",
    alt="A forest plot for each of four statements on filters and calibrators.",
    rows=rows,
)

# %% [markdown]
# ## The rule

# %%
chapter.rule()

# %% [markdown]
# ## The experiment
#
# A frozen model predicts each test interaction, and a logistic regression fitted on validation data turns the
# prediction into class probabilities: five rating classes on MovieLens, right or wrong on PISA. The *decision* is the
# most probable class, or the {term}`calibrator`'s choice. The filter is the {term}`moment filter`, aimed at one
# attribute: gender on MovieLens, and wealth on PISA. Some users do not disclose it, and every number here is scored on
# them.
#
# The calibrator needs a user's group when it decides. With **known groups** it is told the truth, which shows the best
# case. With **estimated groups** it gets only probabilities, from a logistic regression on the vectors of the users who
# disclosed. Either way it is fitted on the undisclosed users' validation interactions.
#
# {term}`Leakage <leakage>` is measured three times. One attacker holds a user's vector. Another sees only the share of
# each class among the user's decisions. A third has both and the model, and so sees which way the calibrator moved the
# decisions. {term}`Unfairness <unfairness>` is the largest gap between groups in the share given one class.

# %%
METRICS = {
    "unfairness": "Unfairness",
    "combined_leakage": "Leakage of both",
    "accuracy": "Accuracy",
    "vector_leakage": "Leakage of vectors",
    "decision_leakage": "Leakage of decisions",
}
table = [
    {"Case": name, "Treatment": treatment}
    | {heading: f"{interval(arms[arm], metric):.3f}" for metric, heading in METRICS.items()}
    for name, arms in cases.items()
    for arm, treatment in ARMS.items()
]
caption = (
    f"Means of {len(params.seeds)} seeds, with 95% intervals. The calibrator's level is {params.epsilon:g}, and "
    f"{params.missing_ratio:.0%} of the users do not disclose."
)
chapter.table(once(pd.DataFrame(table)), "treatments", caption=caption, rows=rows)

# %% [markdown]
# ## How much parity is kept without the groups
#
# The calibrator with known groups removes some amount of unfairness. The table gives the share of that amount
# which the filter alone, and the calibrator with estimated groups, remove too.

# %%
kept = []
for name, arms in cases.items():
    neither = arms["origin", "none"]
    start, best = neither.unfairness.mean(), arms["origin", "known"].unfairness.mean()
    row = {"Case": name, "Unfairness untouched": f"{start:.3f}", "With known groups": f"{best:.3f}"}
    for arm in (("moment", "none"), ("origin", "estimated"), ("moment", "estimated")):
        removed = start - arms[arm].unfairness.mean()
        defined = testable(neither, "unfairness") and start > best
        row[ARMS[arm]] = f"{removed / (start - best):.0%}" if defined else None
    kept.append(row)
chapter.table(
    pd.DataFrame(kept),
    "kept",
    caption="Ratios of means, so noise can take them past 100%. "
    "A dash: the untouched model's unfairness is not clearly above that of shuffled groups.",
    rows=rows,
)

# %% [markdown]
# ## What could change the answers
#
# - Decisions are made only for the items that a user chose or was given. Groups that meet different items can
#   get different decisions from identical vectors, and no filter of the vectors can prevent that.
# - The estimate of a group uses the vector alone. A better estimate could keep more parity, and a filter
#   works against it by design.
# - Only one attribute is treated, by one kind of filter. With a large budget the filter may hide the attribute by
#   giving every user the same vector: read its parity beside its accuracy.
# - Unfairness is a largest gap, so sampling noise alone keeps it above zero.

# %%
chapter.finish()
