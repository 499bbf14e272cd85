# %% [markdown]
# # The leaderboard of filters
#
# Which {term}`filter` hides users' attributes best for a given loss of accuracy? Every method here, ours included,
# faces the rule and the attackers of [FairLISA's claim 1](fairlisa_claim1.ipynb). [Yours can
# enter](../book/manual/extending.md) with one file.

# %% tags=["parameters"]
overrides = {}
quick = False

# %%
from fairclaims.report.chapter import Chapter

chapter = Chapter("leaderboard", overrides, quick)  # also makes lib/papers importable

# %% tags=["rule"]
from fairclaims.report.verdicts import Comparison, VerdictRule, judge


def decide(rule, scores, method, test=VerdictRule.better):
    """`scores[case][method]` is a mean leakage over the span, by seed. The limit is no rival."""
    comparisons = [
        Comparison({"case": case, "against": rival}, own[rival] - own[method], test)
        for case, own in scores.items()
        for rival in own
        if rival not in (method, "oracle")
    ]
    return judge(rule, comparisons)


# %%
import pandas as pd
from fairclaims.metrics.intervals import seed_interval
from fairclaims.report.verdicts import Verdict
from papers import plots
from papers.fairlisa import views
from papers.fairlisa.analysis import spanned
from papers.fairlisa.views import title
from papers.leaderboard import tables
from papers.leaderboard.board import LIMIT, OURS, Board
from papers.selection import of
from papers.style import label
from papers.views import gains_table, listed

params, rule, goal = chapter.params, chapter.params.rule, chapter.params.goal
board = Board(params, chapter.run)
rows, timings = board.rows, board.first_fits()
by_data_set = tables.by_data_set(board.cells)
by_cell = {tables.name_of(cell): cell.means for cell in board.cells}
leads, cell_leads = decide(rule, by_data_set, OURS), decide(rule, by_cell, OURS)
nearest = {
    name: min(own.itertuples(), key=lambda one: one.gain.estimate) for name, own in leads.groupby("case", sort=False)
}


def names(judged):
    return listed(label(rival) for rival in judged.against.unique())


def standing(data_set):
    own = of(leads, case=data_set)
    if (own.verdict == Verdict.SUPPORTED).all():
        return "hides more, on average, than every other filter"
    behind = own[[gain.high < 0 for gain in own.gain]]
    if behind.empty:
        return "has no lead over the best rivals"
    return f"hides less than {names(behind)}".replace(label("spectral"), "our simpler spectral filter")


alike = {}
for name in by_data_set:
    alike.setdefault(standing(name), []).append(name)
said = "; it ".join(f"{phrase} on {listed(sets)}" for phrase, sets in alike.items())
answer = f"At equal error, our moment filter {said}."
if board.studied:
    reached, rival = tables.goals(board, params.literature), nearest[label(goal.dataset)]
    answer += (
        f" On {label(goal.dataset)}, where it was designed, it needs {reached.error_share.min():.0%} to "
        f"{reached.error_share.max():.0%} of the loss in accuracy to hide what the best published method hides at "
        f"{goal.their_error:.0%} more error. Its lead in leakage over its hardest rival there, {label(rival.against)}, "
        f"is {rival.gain.estimate:.3f}."
    )
chapter.finding(f"{answer} It works by estimating the attributes that users did not disclose.", own_method=True)

drawn = [OURS, "spectral", "fairlisa", "fairgnn", "fairgnn_side", "share", LIMIT, *params.entries]
shown = rows[(rows.situation == str(params.shown)) & rows.method.isin(drawn)]
chapter.figure(
    views.trade_offs(board.design, board.studied or board.cases[:3], shown),
    "trade-off",
    caption=f"{{term}}`Leakage <leakage>` against the rise in test error, with labels {params.shown}: lower left is "
    "better. Bars are 95% intervals. No platform can reach the curve that is told everyone's attributes."
    + " Our filter was designed on this data set, which therefore flatters it."
    * bool(board.studied),
    alt="Curves of leakage against task error for the moment filter and its chief rivals, a panel for each model.",
    rows=shown,
    headline=True,
)

# %% [markdown]
# ## The ranking

# %%
first = params.cases[0]
ranking = tables.ranking(board, of(timings, first).set_index("uses").fit_seconds)
ranked = ranking.dropna(subset="Rank").set_index("Method").Rank
places = [f"{label(entry)} ranks {ranked[label(entry)]} of {len(ranked)}." for entry in params.entries]
chapter.text(" ".join([f"{ranked.index[0]} ranks first, and {ranked.index[1]} second.", *places]))
chapter.table(
    ranking,
    "ranking",
    caption=f"Mean leakage {{term}}`at equal error`, over all models, and over labels that are "
    f"{'; '.join(map(str, params.situations))}. Lower is better. Times are first fits on one core for {title(first)}, "
    "with all preparation: the search for one {term}`budget`, or an adversarial method's whole ladder of "
    "{term}`strengths <strength>`, since it takes no budget.",
    rows=rows,
)
for entry in params.entries:
    judged = decide(rule, by_data_set, entry)
    better = ("Rival better", "Entry better")
    caption = f"How much less {label(entry)} leaks than each other method."
    views.forest(chapter, judged, f"entry-{params.entries.index(entry) + 1}", caption, rows, "Lead in leakage", better)

# %% [markdown]
# The methods that are new on this page:
#
# - The {term}`moment filter` and the {term}`spectral filter` are ours, and are [described below](our-filters).
# - **FairGNN with side information** is {term}`FairGNN` given all that the moment filter knows. The same estimates
#   stand in for its missing labels, and its filter reads them too.
# - **Kernel erasure** is our own adaptation of Obliviator {cite:p}`akbari2025obliviator`. It keeps that method's
#   kernel measure of dependence, and sets it against the task's error. It leaves out the projection that ends each of
#   Obliviator's rounds, which takes no budget. In one trial of the authors' own code, on a tuning seed and with a
#   smaller network, that code leaked more than this adaptation at the same error.
# - {term}`LEACE` takes no budget either. Its curve is the straight line from no filter to where it lands.
# - **Mean vector for some users** replaces a random share of the vectors by their mean.
#
# ## Where our filter wins, and where it loses

# %%
chapter.text(
    "Its hardest rival on each data set, and its lead over that one:\n\n"
    + "\n".join(f"- {one.case}: {label(one.against)}, {one.gain:+.3f}" for one in nearest.values())
)
caption = "How much less the moment filter leaks than each rival, averaged over a data set's models and missing labels."
views.forest(chapter, leads, "leads", caption, rows, "Lead in leakage", ("Rival better", "Ours better"))
lost = cell_leads[[gain.high < 0 for gain in cell_leads.gain]]
if lost.empty:
    chapter.text("Taken case by case, no rival hides measurably more than the moment filter.")
else:
    losses = [
        f"- {case}: {names(own)}, by up to {-min(gain.estimate for gain in own.gain):.3f}"
        for case, own in lost.groupby("case", sort=False)
    ]
    chapter.text(
        f"Taken case by case, a rival hides measurably more in {len(losses)} of {len(by_cell)} cases. These intervals "
        "are not corrected for their number, which is hard on our filter.\n\n" + "\n".join(losses)
    )
    covered = {
        rival: pd.Series(
            [spanned(cell.curves[rival], cell.span) for cell in board.cells if tables.name_of(cell) in set(own.case)]
        ).mean()
        for rival, own in lost.groupby("against", sort=False)
    }
    if by_line := [label(rival) for rival, share in covered.items() if share < 0.5]:
        chapter.text(
            f"In those cases the fits of {listed(by_line)} cover less than half of the errors compared. The rest of "
            "their score is read from the straight line to the {term}`constant filter`, as the rule allows. "
            "A real mixture of two filters usually leaks more than that line."
        )
with chapter.details("Every case"):
    chapter.table(tables.scores(board.cells), "scores", caption="Mean leakage at equal error.", rows=rows)
    chapter.table(
        gains_table(cell_leads.assign(against=cell_leads.against.map(label)), "case", "against"),
        "case-leads",
        caption=f"The moment filter's lead, with {rule.percent} intervals; ✓ is supported, and ✗ contradicted.",
        rows=rows,
    )
with chapter.details("LEACE at its real cost"):
    caption = "Leakage at the error that LEACE causes, with the others' curves read at that same error."
    chapter.table(tables.at_leaces_cost(board.cells), "leace", caption=caption, rows=rows)

# %% [markdown]
# ## The rule

# %%
chapter.rule()

# %% [markdown]
# ## Did it meet its goals?
#
# The moment filter was developed on {term}`PMF` on MovieLens, with seeds that are not used here, and on simulated data.
# It was frozen, with these goals, before it met the other cases.


# %%
def outcome(met):
    return "**met**" if met.all() else f"**missed** in {(~met).sum()} of {len(met)} cases"


goals = []
if board.studied:
    seconds = timings.pivot_table("fit_seconds", ["dataset", "model"], "uses")[[OURS, "fairlisa"]]
    slower = seconds[OURS] / seconds.fairlisa
    goals += [
        f"On {label(goal.dataset)}, to hide what the best published method hides at {goal.their_error:.0%} more error, "
        f"for at most {goal.error_share:.0%} of that error: {outcome(reached.error_share <= goal.error_share)}.",
        f"There, at {goal.equal_error:.0%} more error, to leak at most {goal.leakage_share:.0%} of what that method "
        f"does: {outcome(reached.leakage_share <= goal.leakage_share)}.",
        f"To fit in no more time than FairLISA's ladder: {outcome(slower <= 1)}. It takes {slower.min():.0%} to "
        f"{slower.max():.0%} of that time.",
    ]
elsewhere = [cell for cell in board.cells if cell.case not in board.studied]
if elsewhere:
    rivals = {tables.name_of(cell): (cell, cell.best(set(cell.means) - {OURS, LIMIT})) for cell in elsewhere}
    pairs = {name: {method: cell.means[method] for method in (OURS, best)} for name, (cell, best) in rivals.items()}
    close = decide(rule, pairs, OURS, VerdictRule.competitive).verdict
    goals.append(
        f"On the other data, to be no worse than each case's best rival by the {{term}}`margin` of "
        f"{rule.margin:g}: shown in {(close == Verdict.SUPPORTED).sum()} of {len(close)} cases, contradicted in "
        f"{(close == Verdict.CONTRADICTED).sum()}, and undecided in the rest. "
        "The best rival is picked on these same runs."
    )
chapter.text("\n".join(f"- {text}" for text in goals))
if board.studied:
    table = pd.DataFrame({"Case": reached.case, "Share of the error": reached.error_share.map("{:.0%}".format)})
    table["Share of the leakage"] = reached.leakage_share.map("{:.0%}".format)
    if "fairgnn_side" in params.adversarial:
        informed = tables.goals(board, ["fairgnn_side"])
        table["Both, against FairGNN with side information"] = [
            f"{error:.0%}, {leakage:.0%}"
            for error, leakage in zip(informed.error_share, informed.leakage_share, strict=True)
        ]
    table[f"Best at {goal.their_error:.0%}"], table[f"Best at {goal.equal_error:.0%}"] = reached.far, reached.near
    with chapter.details("The first two goals, case by case"):
        chapter.table(table, "goals", caption="Ratios of means, without intervals. Lower is better.", rows=rows)
with chapter.details("Does it keep to its budget?"):
    caption = "The budget is set on validation data, and read here on test data. A point is 1% of the model's error."
    chapter.table(tables.budgets_kept(board), "budgets", caption=caption, rows=rows)

# %% [markdown]
# ## Do other attackers agree?
#
# A filter might only have learnt to fool our attackers. So three others, from scikit-learn and LightGBM, try the same
# filters. They learn from all the other users who did not disclose, and are scored on the same users as the audit.

# %%
studied, attacked, found, strongest = board.shown(board.studied), [], [], {}
for cell in studied:
    informed = [method for method in params.adversarial if method == "fairgnn_side"]
    methods = [OURS, cell.best(set(params.literature) - {"leace"}), *informed, *params.entries]
    attacked.append(board.attacked_again(cell.case, methods))
    strongest[title(cell.case)] = {}
    for method in methods:
        scores = tables.outside_scores(cell, attacked[-1], method)
        strongest[title(cell.case)][method] = max(scores.values(), key=lambda values: values.mean())
        line = {
            "Case": title(cell.case),
            "Method": label(method),
            "Our audit": f"{cell.means[method][:, 0].mean():.3f}",
        }
        found.append(line | {attacker: f"{values.mean():.3f}" for attacker, values in scores.items()})
if studied:
    attacked, again = pd.concat(attacked), decide(rule, strongest, OURS)
    sentences = []
    for rival, own in again.groupby("against", sort=False):
        won = own.case[own.verdict == Verdict.SUPPORTED]
        where = "on every model" if len(won) == len(own) else f"only for {listed(won)}" if len(won) else "nowhere"
        sentences.append(f"over {label(rival)} {where}")
    chapter.text(f"With each filter under its worst attacker, they confirm our lead {listed(sentences)}.")
    audited, averages = tables.pooled(studied), []
    for rival, own in again.groupby("against", sort=False):
        if len(own) == len(studied):
            outside = seed_interval(sum(scores[rival] - scores[OURS] for scores in strongest.values()) / len(studied))
            inside = seed_interval(audited[rival] - audited[OURS])
            averages.append(f"- over {label(rival)}, {outside:+.3f} under them, and {inside:+.3f} under our audit")
    if averages:
        opening = "Averaged over the models, which the rule did not ask for beforehand, the same fits lead"
        chapter.text(f"{opening}\n\n" + "\n".join(averages))
    caption = (
        f"The moment filter's lead, each filter under the outside attacker that reads it best; labels {params.shown}."
    )
    views.forest(chapter, again, "outside", caption, attacked, "Lead in leakage", ("Rival better", "Ours better"))
    with chapter.details("Each attacker"):
        chapter.table(pd.DataFrame(found), "attackers", caption="Mean leakage at equal error.", rows=attacked)

# %% [markdown]
# ## Where the gain comes from
#
# Each part of the moment filter is switched off in turn. With the *vector only*, it estimates the attributes without
# {term}`side information`. With the estimates *in the loss only*, they guide the training, but the filter does not read
# them. With *means only*, it evens out the groups' means and not their spreads.

# %%
if studied:
    parts, grid, costs = board.parts(), [], {}
    for cell in studied:
        variants = {name: cell.mean(of(parts, cell.case, part=name)) for name in params.parts}
        costs[title(cell.case)] = {name: seed_interval(own - cell.means[OURS]) for name, own in variants.items()}
        variants |= {method: cell.means[method] for method in (OURS, "spectral") if method in cell.means}
        intervals = {name: seed_interval(own) for name, own in variants.items()}
        grid.append(views.ranking(label(cell.case.model), intervals, plain=params.parts))
    plots.share(grid, "x")
    sentences = []
    for name, of_case in pd.DataFrame(costs).iterrows():
        worse = of_case.index[[cost.low > 0 for cost in of_case]]
        where = "on every model" if len(worse) == len(of_case) else f"for {listed(worse)}" if len(worse) else "nowhere"
        rise = sum(cost.estimate for cost in of_case) / len(of_case)
        sentences.append(f"- {name}: leakage changes by {rise:+.3f} on average, and rises measurably {where}.")
    chapter.text("\n".join(sentences))
    chapter.figure(
        grid,
        "parts",
        caption=f"Mean leakage at equal error on {label(goal.dataset)}, with labels {params.shown}. The spectral "
        "filter estimates nothing.",
        alt="Bars of leakage for the moment filter, for each of its parts switched off, and for the spectral filter.",
        rows=parts,
    )

# %% [markdown]
# ## What this means for users who did not disclose
#
# The moment filter guesses the attributes of people who chose not to give them. That is how it protects them, and they
# may still object to it. Tell them, and check that you may.
#
# - The guesses exist only while a vector is being filtered. They are never returned or stored.
# - The fitted filter holds the means to make them. Guard it as you would the attributes.
# - Whoever has a user's raw and filtered vector can recover the guesses from the difference. Never release both.
# - Only the vector is protected. Someone who sees a user's history can read the attributes from that.
# - Where hiding is all or nothing, part of the users get a stronger filter than the rest. The average improves, and the
#   others are no safer.
#
# (our-filters)=
# ## How our filters work
#
# **The moment filter.** A filter that sees only the vector must drop every direction that tells groups apart. One that
# knew each user's group could subtract the group's mean, which costs far less
# {cite:p}`oracle_leace`. With an estimate of the group, the cost lies between the two: the better an attribute can be
# estimated, the cheaper it is to hide. The linear core is free-form LEACE {cite:p}`dury2024freeform`, and FairGNN also
# estimates missing labels {cite:p}`dai2021`.
#
# 1. Bayesian ridge regression estimates each class from the vector, and from 128 singular vectors of the side
#    information. On this page that is the list of items that a user met in training.
# 2. A *code* of a few numbers is a linear function of the vector, the estimates, and their products. The output is the
#    best reconstruction of the vector from the code.
# 3. The code is trained so that neither its mean nor its spread depends on the estimates, with its cost to the task
#    held at the budget. There is no adversary. The loss needs only the features' moments, so a step takes the same time
#    for any number of users.
# 4. Three widths of code compete, and so does a mixture of a cheap filter and a thorough one. The one from which the
#    estimates are hardest to read wins.
#
# **The spectral filter** is linear, and has a closed form that adapts {cite:t}`sadeghi2019`. In whitened coordinates it
# keeps the top $k$ eigenvectors of
#
# $$T - \gamma \sum_a \frac{M_a}{\sqrt{\operatorname{tr} M_a}},$$
#
# and rebuilds the vector from them by least squares. $T$ is the curvature of the task's error. $M_a$ is the mean of
# $\mathbb{E}[c c^\top]$ over the classes of attribute $a$, where $c$ is the shift between a class's mean and the other
# users'. The expectation is over what the labels leave uncertain, so with few of them the filter tends to
# {term}`truncation`. It takes the $k$ and $\gamma$ that leak least within the budget, which it checks on validation
# data.

# %%
chapter.finish()
