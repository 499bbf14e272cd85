# %% [markdown]
# # Which tool should make my classifier fair?
#
# Our {term}`calibrator` beside four other tools that correct a trained classifier's predictions, under three
# criteria: {term}`demographic parity`, {term}`equal opportunity` and {term}`equalised odds`.

# %% tags=["parameters"]
overrides = {}
quick = False

# %%
from fairclaims.report.chapter import Chapter

chapter = Chapter("parity_peers", overrides, quick)  # also makes lib/papers importable

# %% tags=["rule"]
from fairclaims.report.verdicts import Comparison, VerdictRule, judge


def decide(rule, criterion, leads):
    """Each lead is a case, a peer, our lead over it for each seed, whether it counts, and the seeds' overlap."""
    test = VerdictRule.competitive
    comparisons = [
        Comparison({"criterion": criterion, "case": case, "against": peer}, lead, test, counted, overlap)
        for case, peer, lead, counted, overlap in leads
    ]
    judged = judge(rule, comparisons)
    counted = judged.verdict != "not testable"
    judged["behind"] = counted & (judged.gain.map(lambda plain: plain.high) < 0)
    judged["ahead"] = counted & (judged.wide.map(lambda corrected: corrected.low) > 0)
    return judged


# %%
import pandas as pd
from papers import plots
from papers.denis.analysis import title
from papers.peers import views
from papers.peers.analysis import hardest, meetings, points, tightest
from papers.peers.design import curves
from papers.selection import of
from papers.style import label

params = chapter.params
rows = chapter.run(curves(params, params.two_classes) + curves(params, params.many_classes))
scored = points(rows)
level_rule = params.rule.model_copy(update={"margin": params.level_margin})
accuracy, fairness = [], []
for criterion in params.criteria:
    met = meetings(of(scored, constraints=criterion))
    leads = [(one.case, one.against, one.accuracy, one.counted, one.overlap) for one in met]
    accuracy.append(decide(params.rule, label(criterion), leads))
    leads = [(one.case, one.against, one.fairness, one.counted, one.overlap) for one in met]
    fairness.append(decide(level_rule, label(criterion), leads))
accuracy, fairness = pd.concat(accuracy, ignore_index=True), pd.concat(fairness, ignore_index=True)

chapter.finding(views.answer(accuracy, fairness), own_method=True)
chapter.figure(
    plots.forest(
        hardest(accuracy),
        "Lead in accuracy",
        -params.rule.margin,
        ("Peer better", "Ours better"),
        panel="criterion",
        within=(-0.07, 0.03),
    ),
    "accuracy",
    caption="Our accuracy less that of the hardest peer in each case, at equal unfairness on new rows. "
    "A thick bar wholly left of zero is a measurable loss, whatever its mark. " + plots.forest_key(params.rule),
    alt="For each criterion and case, an interval for our lead in accuracy, beside zero and the margin.",
    rows=rows,
)

# %% [markdown]
# ## Which to use
#
# {term}`ThresholdOptimizer`, {term}`error-parity` {cite:p}`cruz2024unprocessing` and {term}`OxonFair`
# {cite:p}`delaney2024oxonfair` take two classes only, and always need the true labels of the {term}`calibration rows`.
# {term}`LinearPost` {cite:p}`xian2024optimal` takes any number of classes and needs no labels, since it trusts the
# probabilities. We also run it *recalibrated*, on probabilities that the labels have corrected. Our calibrator takes
# any number of classes. It reads the labels for equal opportunity and equalised odds, and not for parity.
# Under parity, then, it cannot correct poor probabilities: calibrate them first, if you have labels.

# %%
many = [title(case.dataset, case.model) for case in params.many_classes.cases]
chapter.text(views.advice(accuracy, fairness, many))
chapter.table(
    views.scoreboard(accuracy, fairness, rows),
    "peers",
    caption="In how many cases each peer is measurably better than our calibrator, and measurably worse. The time is "
    "the median ratio of its fit to ours on these few thousand rows; the speed chapter times large inputs.",
    rows=rows,
)

# %% [markdown]
# ## The rule

# %%
chapter.rule()
chapter.text(f"**Margin for levels:** {params.level_margin:g}.")

# %% [markdown]
# In each {term}`case`, every method gets the same probabilities, the same calibration rows and their labels, and the
# same {term}`requested levels <requested level>`. Accuracy and {term}`unfairness` are measured on the true labels of
# rows that none of them saw, and compared {term}`at equal unfairness`.
#
# The rule was fixed before these runs. A pilot on other splits of the same data sets came first, and changed two
# things. It asked for no gap at all, which OxonFair met by giving nearly everyone the same answer; and it counted cases
# in which no method narrows the gap. Our calibrator was still being developed, and its pilot results were known.
#
# ## The level really reached
#
# A method that is asked for a tiny gap shows a larger one on new rows: partly by sampling noise, which all methods
# share, and partly because it fitted its own rows too closely, or trusted wrong probabilities. A rule can
# also come close by giving most rows one answer, so the table shows its accuracy too.

# %%
chapter.figure(
    plots.forest(
        hardest(fairness),
        "Lead in fairness",
        -params.level_margin,
        ("Peer fairer", "Ours fairer"),
        panel="criterion",
        within=(-0.15, 0.1),
    ),
    "fairness",
    caption="The unfairness of the hardest peer in each case less ours, on new rows, at the tightest level. "
    + plots.forest_key(params.rule),
    alt="For each criterion and case, an interval for our lead in fairness, beside zero and the margin.",
    rows=rows,
)
chapter.text(views.uncounted(accuracy))
chapter.table(
    views.levels(tightest(scored)),
    "levels",
    caption=f"Mean unfairness on new rows, when a level of {params.epsilons[0]:g} is asked for, and in brackets the "
    "accuracy.",
    rows=rows,
    folded=True,
)

# %% [markdown]
# ## What fairness costs

# %%
prices = views.prices(tightest(scored))
chapter.text(views.costs(prices))
chapter.table(
    views.price_table(prices),
    "costs",
    caption="The base model's accuracy, and the points of it that our calibrator gives up at the tightest level. The "
    "last column shows the points lost by always answering the commonest class, which meets every criterion.",
    rows=rows[rows.method.isin(["base", "exact"])],
)
shown = of(scored, case=scored.case.iloc[0])
steps = pd.DataFrame(
    {"criterion": label(criterion), "method": method, "x": own.unfairness.mean(), "y": own.accuracy.mean()}
    for (criterion, method, _), own in shown.groupby(["constraints", "method", "epsilon"], sort=False)
)
chapter.figure(
    plots.curves(steps, "x", "y", ("Unfairness (lower is better)", "Accuracy (higher is better)"), panel="criterion"),
    "curves",
    caption=f"{shown.case.iloc[0]}: each method's mean over the seeds at each requested level, on new rows.",
    alt="Accuracy against unfairness for each method, in a panel for each criterion.",
    rows=of(rows, dataset=shown.dataset.iloc[0], model=shown.model.iloc[0]),
)

# %% [markdown]
# ## Where ours loses

# %%
if len(lost := views.comparisons(accuracy, fairness)[accuracy.behind | fairness.behind]):
    caption = "Every comparison in which a peer is measurably more accurate or fairer: our leads, with intervals."
    chapter.table(lost, "losses", caption=caption, rows=rows)
else:
    chapter.text("In no comparison is a peer measurably more accurate or fairer.")
if caveats := views.open_cases(accuracy):
    chapter.text(caveats)
with chapter.details("Every comparison, as numbers"):
    caption = f"Our leads, with {params.rule.percent} intervals."
    chapter.table(views.comparisons(accuracy, fairness), "all", caption=caption, rows=rows)

# %% [markdown]
# ## What could change the answer
#
# - **LinearPost is our own version of its programme**, solved by HiGHS. Its authors recommend Gurobi, which may be
#   much faster. On simulated scores, ours reached the optimum of their code (commit 58b57e5) under every criterion,
#   up to the noise that both add. Their notebooks recalibrate by k-means bins, whose number they choose for each data
#   set. We use a logistic regression for each group, which needs no such choice.
# - **The other three are the published packages**, with their default settings. OxonFair is given the largest gap as
#   its measure, and not its usual mean gap. ThresholdOptimizer takes no tolerance under equalised odds, so it is
#   compared at one level there.
# - **The calibration rows are few**, because LinearPost's programme is slow on more. With more rows, every method
#   that reads labels would overfit less. DRUG and CRIME are too small to decide much.
# - **Accuracy is the only aim here.** OxonFair can optimise other measures and never draws at random, and
#   error-parity takes unequal costs of errors. Ours does neither, and splits some rows by a draw.

# %%
chapter.finish()
