"""FairLISA through a per-interaction DataLoader with the authors' settings, against the loop on users."""

import math

import numpy as np
import torch
from fairclaims.filters.job import Job
from fairclaims.filters.methods import fairlisa
from fairclaims.metrics.inputs import UNKNOWN, encode
from fairclaims.models.frozen import FrozenModel
from fairclaims.report.experiment import Context
from fairclaims.report.runs import Row, Run
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from papers.benchmarks.clock import hardware, timed
from papers.fairlisa.attacks import audit_columns
from papers.fairlisa.base_models import frozen_model
from papers.fairlisa.protocol import Setup, users_of

BATCH, DISCRIMINATOR_STEPS, L2, L3 = 8192, 10, 1.0, 0.5  # all from the authors' code
HALVINGS = 5  # our shorter runs have a half, a quarter and so on of the steps
OUR_L2 = (L2, 20.0)  # the same weights, and the paper's: at equal weights the two loops end at different trade-offs


def _network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU(), nn.Linear(16, outputs))


class PlainLoop:
    """As one would first write it, and on purpose sharing nothing with the stacked loop."""

    def __init__(self, task: FrozenModel, codes: Tensor) -> None:
        self.task, self.codes, dimensions = task, codes, task.users.shape[1]
        self.filter = _network(dimensions, dimensions).to(task.users)
        self.discriminators = nn.ModuleList(_network(dimensions, int(c.max()) + 1) for c in codes.T).to(task.users)
        self.filter_adam = torch.optim.Adam(self.filter.parameters(), 0.001)
        self.discriminator_adam = torch.optim.Adam(self.discriminators.parameters(), 0.01)
        self.loader = DataLoader(TensorDataset(*(column.cpu() for column in task.train)), BATCH, shuffle=True)

    def labelled_loss(self, z: Tensor, codes: Tensor) -> Tensor:
        pairs = zip(self.discriminators, codes.T, strict=True)
        return -torch.stack([nn.functional.cross_entropy(d(z), c, ignore_index=UNKNOWN) for d, c in pairs]).sum()

    def epoch(self) -> None:
        for batch in self.loader:
            user, item, score = (column.to(self.codes.device) for column in batch)
            z, codes = self.filter(self.task.users[user]), self.codes[user]
            known = (codes != UNKNOWN).any(1)
            for _ in range(DISCRIMINATOR_STEPS):
                self.discriminator_adam.zero_grad()
                (-self.labelled_loss(z.detach()[known], codes[known])).backward()
                self.discriminator_adam.step()
            loss = self.task.outcome(z, self.task.items[item, None], item[:, None], score[:, None]).loss.mean()
            loss = loss + L2 * self.labelled_loss(z[known], codes[known])
            for discriminator in self.discriminators:
                log_d = discriminator(z[~known]).log_softmax(1)
                loss = loss + L3 * (log_d.exp() * log_d).sum(1).mean()
            self.filter_adam.zero_grad()
            loss.backward()
            self.filter_adam.step()


def measure(run: Run, context: Context) -> Row:
    """The validation trade-off after each epoch of the plain loop, and after our runs of several lengths."""
    task = frozen_model(run, context)
    users = users_of(encode(task.data.attributes), run.seed, Setup(missing_ratio=0.2, tuning=True))
    torch.manual_seed(run.seed)
    loop = PlainLoop(task, torch.as_tensor(users.visible.codes, device=context.device))
    plain = []
    for _ in range(int(run.settings["epochs"])):
        seconds = timed(loop.epoch)[1]
        plain.append((loop.filter(task.users).detach(), seconds))
    lengths = sorted({math.ceil(int(run.settings["steps"]) / 2**halvings) for halvings in range(HALVINGS + 1)})
    tried = [{"l2": l2, "l3": l2 * L3 / L2, "steps": steps} for l2 in OUR_L2 for steps in lengths]
    jobs = [Job(task, users.visible, run.seed, settings) for settings in tried]
    ours = [(found[0].users, seconds) for found, seconds in (timed(fairlisa.fit, [job]) for job in jobs)]

    row: Row = {f"our_{name}": [settings[name] for settings in tried] for name in ("l2", "steps")}
    for name, points, accumulate in (("plain", plain, np.cumsum), ("our", ours, np.array)):
        sets = [vectors for vectors, _ in points]
        row[f"{name}_seconds"] = accumulate([seconds for _, seconds in points]).tolist()
        row[f"{name}_excess"] = [task.excess(vectors) for vectors in sets]
        audits = audit_columns(sets, users.truth, users.audited, run.seed)
        row[f"{name}_leakage"] = np.array([found["leakage"] for found in audits]).tolist()
    return row | {"hardware": hardware(context.device)}
