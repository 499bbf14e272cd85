"""How filter runs are stacked and compared."""

import math
from collections import defaultdict
from collections.abc import Sequence

from fairclaims.filters.training import Training
from fairclaims.report.experiment import Experiment
from fairclaims.report.runs import Run, spelt

# On a CPU the gain from stacking has levelled off here. A run needs under 40 MB of a GPU's memory.
WIDEST = {"cpu": 50, "cuda": 200}

_FURTHER_SECONDS = {"origin": 4.0, "moment": 0.9, "oracle": 1.0, "kernel": 0.8}

# What `verify` allows. Even on the same vectors, a trained attacker amplifies another machine's rounding, and may
# win or lose by it. These are at least twice the largest differences seen between two processors.
AUDIT_SLACK = {"*attacker": math.inf, "*leakage": 0.005, "*leakage_left_out": 0.008}
_PAPER_AUCS = ("paper_*", "ten_step_auc", "thresholded_auc", "both_auc")
# On shuffled labels, only luck decides which attacker wins.
_SLACK = {"permuted_auc": 0.05, "permuted_leakage*": 0.02} | dict.fromkeys(_PAPER_AUCS, 0.04) | AUDIT_SLACK
_SLACK |= {"*auc": 0.015, "dp*": 0.002, "eo*": 0.002, "*top_*": 0.002}
# Adversarial training is chaotic. Its early steps still repeat, and its end is held to what that chaos gives.
_CHAOTIC_SLACK = {"*attacker": math.inf, "*leakage*": 0.08, "*auc": 0.2, "rmse": 0.03, "excess*": 0.04}
_CHAOTIC_SLACK |= {"rank": math.inf, "strong_share": math.inf, "curve_*": 0.3, "*": 0.1}
# Here rounding already shows in the early terms: COMPAS's three items, for one, leave a user's vector with directions
# that hold little else, and whitening lifts those. The other cases check the same code tightly.
_EARLY_SLACK = {("compas", "pmf"): 0.05, ("compas", "ncf"): 0.05, ("pisa2009", "mirt"): 0.06, ("pisa2015", "ncd"): 0.11}
# These filters make many users, or many directions, alike. On PISA, rounding can then change which attacker wins.
_FLATTENED = {"share": ("pisa2009", "pisa2015"), "leace": ("pisa2009",), "spectral": ("pisa2009",)}
_FLATTENED_SLACK = {"*leakage": 0.03, "*leakage_left_out": 0.035, "*auc": 0.06, "excess*": 0.0005}


def _adversarial(run: Run) -> bool:
    return "l2" in run.settings


def _chaotic(run: Run) -> bool:
    """A trained filter that takes a budget may also end at another width."""
    return _adversarial(run) or run.method in ("moment", "oracle", "kernel")


def batches(runs: Sequence[Run], device: str) -> list[list[Run]]:
    stacks = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.seed):
        training = tuple(run.settings.get(name) for name in Training.model_fields)
        stacks[run.dataset, spelt(run.data_settings), run.model, run.method, training].append(run)
    found = []
    for stack in stacks.values():
        parts = -(-len(stack) // WIDEST[device])
        found += [stack[len(stack) * part // parts : len(stack) * (part + 1) // parts] for part in range(parts)]
    return found


def cost(run: Run) -> float:
    step = 0.0003 + 0.0001 * float(run.settings.get("discriminator_steps", 1))
    step *= 2 if run.method.startswith("fairgo") else 1
    attacks = 0.1 if run.settings.get("attack") == "paper" else 0.45 * (1 + ("extra_audit" in run.settings))
    return float(run.settings.get("steps", 0)) * step + attacks + _FURTHER_SECONDS.get(run.method, 0)


def slack(run: Run) -> dict[str, float]:
    if run.dataset in _FLATTENED.get(run.method, ()):
        return _SLACK | _FLATTENED_SLACK
    if not _chaotic(run):
        return _SLACK | ({"*leakage": 0.015, "*auc": 0.04} if run.dataset == "compas" else {})
    early = {"early_terms": _EARLY_SLACK.get((run.dataset, run.model), 0.005)}
    if (run.method, run.model) == ("fairgnn_side", "lightgcn"):  # two processors have differed by 0.055 here
        early = {"early_terms": 0.11}
    without_labels = {"excess*": 0.1} if run.settings.get("l2") == 0 else {}  # the least stable training
    return early | _CHAOTIC_SLACK | without_labels


FILTERS = Experiment("papers.fairlisa.compute:compute", batches, cost, slack, chaotic=_chaotic)
