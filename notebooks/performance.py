# %% [markdown]
# # Performance
#
# A reviewer will rerun a study only if it is cheap. Each benchmark here ran alone, in a new process with one thread,
# beside its peer. Times are single measurements of wall time unless a caption says otherwise. The calibrator has
# [its own benchmark](parity_speed.ipynb), and the [leaderboard](leaderboard.ipynb) has every filter's time to fit.

# %% tags=["parameters"]
overrides = {}
quick = False

# %%
from fairclaims.report.chapter import Chapter

chapter = Chapter("performance", overrides, quick)  # also makes lib/papers importable

# %%
import numpy as np
import pandas as pd
from fairclaims.report.runs import NONE, Run
from papers import plots
from papers.fairlisa import views as filter_views
from papers.style import label

EXPERIMENTS = {
    "datasets": "Counting the data",
    "filters": "Filters",
    "outside": "Other attackers",
    "parity": "Calibrator, on the claims",
    "peers": "Calibrator and other tools",
    "joint": "Filter and calibrator",
    "benchmarks": "Benchmarks",
}
params = chapter.params
study = chapter.study_rows()


def benchmark(name, uses=(), **settings):
    return Run("benchmarks", params.dataset, params.model, name, params.seed, settings, uses=uses)


loop = chapter.run([benchmark("plain_loop", epochs=params.epochs, steps=params.steps)])
stacks = chapter.run(
    [benchmark("stacks", uses=[name], filter=name, steps=params.steps, stack=params.stack) for name in params.filters]
)
shapes = [{"users": users, "columns": columns} for users, columns in params.vectors]
growth = chapter.run([Run("benchmarks", "planted", NONE, "growth", params.seed, shape) for shape in shapes])
attackers = chapter.run([benchmark("attackers")])
sizes = [{"users": n, "items": params.items, "per_user": params.answers, "kind": "binary"} for n in params.students]
scale = chapter.run(
    [Run("benchmarks", "planted", "mirt", "scale", params.seed, {"steps": params.steps}, size) for size in sizes]
)
calls = [("help", 0), *((command, rows) for command in params.commands for rows in params.command_rows)]
commands = chapter.run([Run("benchmarks", "planted", NONE, "command", 0, {"command": c, "rows": n}) for c, n in calls])

# %%
study = pd.concat(
    [
        study,
        *(rows.assign(chapter="performance") for rows in (loop, stacks, growth, attackers, scale, commands)),
    ]
)
minutes = study.groupby("experiment", sort=False).seconds.agg(["size", "sum"])
hardware = loop.hardware.item()
chapter.finding(
    f"The whole study is {len(study):,} runs and {study.seconds.sum() / 60:.0f} minutes of processor time "
    f"({hardware}), benchmarks included. The earlier study reports {params.earlier_gpu_hours:.0f} GPU-hours for part "
    "of the FairLISA grid on one seed, though with a far larger PISA sample than ours."
)
chapter.table(
    pd.DataFrame(
        {
            "Experiment": minutes.index.map(lambda name: EXPERIMENTS.get(name, name)),
            "Runs": minutes["size"],
            "Processor minutes": (minutes["sum"] / 60).round(1),
        }
    ),
    "study",
    caption="The processor time that the runs recorded, base models included, each run counted once. Workers run side "
    "by side, one to a core, except for benchmarks. Runs may come from machines of different speed, so compare times "
    "only within one benchmark.",
    rows=study[["chapter", "experiment", "dataset", "model", "method", "seed", "seconds", "device", "key"]],
)
chapter.passage(
    "study-time",
    f"The published runs took {study.seconds.sum() / 60:.0f} minutes of processor time ({hardware}). All but the "
    "benchmarks are spread over your cores.",
)
if set(study.device) == {"cpu"}:
    chapter.text("Every run here used the CPU. The GPU path is unmeasured.")

# %% [markdown]
# ## Training a filter
#
# The plain loop follows the settings of the authors' code: a `DataLoader` over interactions, batches of 8,192, ten
# discriminator steps a batch, and weights (1, 1, 0.5). Ours uses the same frozen model. It trains on users, with the
# warm start and whitened discriminators of the [method chapter](../book/method_fairlisa.md), so the first ratio below
# credits those too. At equal weights the two loops end at different points of the trade-off, so ours also runs at the
# paper's weights, and at several lengths. Leakage is scored on held-out labelled users.

# %%
points = {
    name: pd.DataFrame({column: loop[f"{name}_{column}"].item() for column in ("seconds", "excess", "leakage")})
    for name in ("plain", "our")
}
points["our"] = points["our"].assign(steps=loop.our_steps.item(), l2=loop.our_l2.item())
goal = points["plain"].iloc[-1]
reached = {
    name: p[(p.excess <= goal.excess) & (p.leakage <= goal.leakage)].nsmallest(1, "seconds")
    for name, p in points.items()
}
plain, full = reached["plain"].seconds.item(), points["our"].iloc[-1]
chapter.text(
    f"The plain loop takes {plain:.1f} s to reach its final trade-off, a {{term}}`leakage` of {goal.leakage:.3f} "
    f"at a validation {{term}}`RMSE` {goal.excess:.1%} higher. "
    + "".join(
        f"Ours is at least as good on both counts after {first.steps} steps at l2 = {first.l2:g}, "
        f"in {first.seconds:.2f} s: "
        f"{plain / first.seconds:.0f} times sooner. That ratio is rough, since the plain loop wanders between epochs. "
        for first in reached["our"].itertuples()
    )
    + "Ours is never as good on both counts. " * reached["our"].empty
    + f"Our full {full.steps:.0f} steps take {full.seconds:.2f} s alone, "
    f"and the plain loop {plain / full.seconds:.0f} times as long."
)
lines = [points["plain"].assign(loop="Plain loop, after each epoch")]
lines += [own.assign(loop=f"Ours at l2 = {l2:g}, by length of run") for l2, own in points["our"].groupby("l2")]
lines = pd.concat(lines).assign(error=lambda own: 100 * own.excess)
grid = []
for column, axis in (("leakage", filter_views.LEAKAGE_AXIS), ("error", filter_views.ERROR_AXIS)):
    grid += plots.curves(lines, "seconds", column, ("Seconds", axis), by="loop", log="x")
chapter.figure(
    grid,
    "loop",
    caption=f"FairLISA on {label(params.model)} and {label(params.dataset)}: the trade-off against training time.",
    alt="Leakage and task error against time on a logarithmic axis, for the plain loop and for ours.",
    rows=loop,
)
chapter.table(
    pd.DataFrame(
        {"Method": stacks["filter"].map(label), "Alone, s": stacks.alone_seconds.round(2)}
        | {f"In a stack of {params.stack}, s a run": stacks.stacked_seconds.round(2)}
    ),
    "stacks",
    caption=f"One run of {params.steps} steps on the same model.",
    rows=stacks,
)

# %% [markdown]
# ## The moment filter at scale

# %%
table = pd.DataFrame(
    {
        "Users": growth.users,
        "Columns": growth["columns"],
        "Fit, s": growth.fit_seconds.round(1),
        "Transform, s": growth.transform_seconds.round(2),
        "Peak memory, MB": growth.peak_megabytes.round(),
        "Audit, s": growth.audit_seconds.round(1),
        "AUC before": growth.auc_before.round(2),
        "AUC after": growth.auc_after.round(2),
    }
)
caption = (
    "`MomentFilter` without a task, on simulated vectors with a planted shift between two groups, a sparse history of "
    "20 items a user, and a fifth of the labels. It learns from a bounded sample of the users, at "
    "a budget of 1%. The audit is `leakage` on up to 5,000 unlabelled users."
)
chapter.table(table, "growth", caption=caption, rows=growth)
quoted = table.iloc[:, :5]
lines = [quoted.columns, ["---"] * 5, *quoted.map("{:,.10g}".format).to_numpy()]
markdown = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
chapter.passage("filter-timings", f"`MomentFilter` on one core ({hardware}):\n\n{markdown}")

# %% [markdown]
# ## The audit
#
# A fast audit is worthless if it is weak, so here are scikit-learn's classifiers on the same users.

# %%
chapter.table(
    pd.DataFrame(
        {"Attacker": attackers.attackers.item(), "Seconds": np.round(attackers.attacker_seconds.item(), 2)}
        | {
            f"AUC, {label(name)}": np.round(attackers[f"{name}_auc"].item(), 3)
            for name in ("origin", "fairlisa", "spectral")
        }
    ),
    "attackers",
    caption="Five-fold AUC for the first attribute on the audited users of one seed, before and after each filter. "
    "Our audit chooses among its attackers on other users than those it scores.",
    rows=attackers,
)
readings = [attackers[f"{name}_auc"].item() for name in ("origin", "fairlisa", "spectral")]
if (shortfall := max(max(others) - ours for ours, *others in readings)) > 0:
    chapter.text(
        f"The best of those classifiers reads up to {shortfall:.3f} more than our audit. It is picked afterwards, on "
        "one seed, which flatters it. The [leaderboard](leaderboard.ipynb#do-other-attackers-agree) tries other "
        "attackers over several seeds."
    )

# %% [markdown]
# ## Growth with size

# %%
chapter.table(
    pd.DataFrame(
        {
            "Students": scale.users,
            "Responses": scale.responses,
            "Base model, s": scale.model_seconds.round(1),
            "In all, s": scale.total_seconds.round(1),
            "Peak memory, MB": scale.peak_megabytes.round(),
        }
    ),
    "scale",
    caption="MIRT, FairLISA, both attacks and the group gaps on simulated answers. The full PISA 2015 has about "
    "500,000 students and 15 million responses.",
    rows=scale,
)
if len(scale) > 1:
    grown = scale[["responses", "total_seconds", "peak_megabytes"]].iloc[[0, -1]].pct_change().iloc[-1] + 1
    chapter.text(
        f"With {grown.responses:.0f} times the responses, the time grows {grown.total_seconds:.1f} times and the "
        f"memory {grown.peak_megabytes:.1f} times."
    )

# %% [markdown]
# ## The commands

# %%
chapter.table(
    pd.DataFrame(
        {
            "Command": commands.command.replace("help", "--help"),
            "Rows": commands.rows.where(commands.command != "help").astype("Int64"),
            "Seconds": commands.wall_seconds.round(2),
            "Peak memory, MB": commands.peak_mb.round(),
        }
    ),
    "commands",
    caption="The commands for your own files, from start to exit, on generated samples.",
    rows=commands,
)
chapter.finish()
