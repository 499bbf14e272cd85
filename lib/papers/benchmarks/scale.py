"""One whole run of the study, from base model to audit, on data of a given size."""

import psutil
from fairclaims.filters.job import Job
from fairclaims.filters.methods import fairlisa
from fairclaims.metrics.inputs import encode
from fairclaims.models.frozen import FrozenModel
from fairclaims.models.training import fit
from fairclaims.report.experiment import Context
from fairclaims.report.runs import Row, Run

from papers.benchmarks.clock import timed
from papers.benchmarks.memory import peak_megabytes
from papers.fairlisa.compute import score
from papers.fairlisa.protocol import Setup, users_of


def measure(run: Run, context: Context) -> Row:
    data, setup = context.data(run), Setup(missing_ratio=0.2, attack="both")

    def filter_and_score(task: FrozenModel) -> Row:
        users = users_of(encode(data.attributes), run.seed, setup)
        settings = {"l2": 2.0, "l3": 1.0, "steps": run.settings["steps"]}
        filtered = fairlisa.fit([Job(task, users.visible, run.seed, settings)])
        return score(task, filtered, [users], run.seed, setup)[0]

    with peak_megabytes(psutil.Process()) as peak:
        model, model_seconds = timed(fit, context.load(run.model), data, run.seed, context.device)
        row, seconds = timed(lambda: filter_and_score(FrozenModel(data, model, run.seed, context.device)))
    return {
        "responses": len(data.score),
        "model_seconds": model_seconds,
        "total_seconds": model_seconds + seconds,
        "peak_megabytes": peak(),
        "leakage": row["leakage"],
        "excess": row["excess"],
    }
