"""The runs of the paper's own comparison: its networks, weights and attacker, as near as we know them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from fairclaims.report.runs import Run, Scalar

from papers.fairlisa.design import Design
from papers.fairlisa.parameters import LadderCase
from papers.selection import CASE, of

# Whether the paper's baselines got the task loss on unlabelled users is not known.
TASK_USERS = {"labelled": "rivals saw labelled users", "all": "rivals saw all users"}


class PaperDesign:
    """`published` is params/published/fairlisa.yaml."""

    def __init__(self, design: Design, published: Mapping[str, Any]) -> None:
        self.design, self.published = design, published
        self.params, self.cases = design.params.as_published, design.params.as_published.cases

    def settings(self, case: LadderCase, reading: str | None = None) -> dict[str, Scalar]:
        """By default under the reading that comes nearest to the paper's figures."""
        shared = self.design.params
        weights = shared.ladders[case.ladder].paper.model_dump(include={"l2", "l3"})
        unknowns = self.params.readings[reading or self.nearest(case).reading]
        common: dict[str, Scalar] = {"steps": shared.steps, "attack": "paper"}
        return common | self.params.training | weights | unknowns

    def runs(self, case: LadderCase, method: str, /, **changes: Scalar) -> list[Run]:
        return self.design.runs(case, method, **self.settings(case) | changes)

    def rows(self, baselines: Iterable[str], ratios: Iterable[float]) -> pd.DataFrame:
        """FairLISA, and each baseline with its authors' recipe. `sees` is a key of TASK_USERS, or "either"."""
        arms: list[tuple[str, str, dict[str, Scalar]]] = [("fairlisa", "either", {})]
        for method in baselines:
            if method in self.params.need_labels:
                arms += [(method, sees, {"recipe": "own", "task_users": sees}) for sees in TASK_USERS]
            else:
                arms.append((method, "either", {"recipe": "own"}))
        return self.design.rows(
            ({"sees": sees}, self.runs(case, method, missing_ratio=ratio, **changes))
            for case, ratio, (method, sees, changes) in product(self.cases, ratios, arms)
        )

    def nearest(self, case: LadderCase) -> pd.Series:
        """The line of `readings` that a case takes. One without published figures follows its data set's nearest."""
        best = [line for line in self._best_readings if line.dataset == case.dataset]
        own = next(line for line in best if (line.model, line.variant) == (case.model, case.variant))
        return best[0] if np.isnan(own.distance) and not np.isnan(best[0].distance) else own

    @cached_property
    def _best_readings(self) -> list[pd.Series]:
        """One for each case, the nearest first and those without published figures last."""
        best = self.readings.sort_values("distance", kind="stable").drop_duplicates(CASE)
        return [line for _, line in best.iterrows()]

    def comes_near(self, case: LadderCase) -> bool:
        return not self.nearest(case).distance > 1

    @cached_property
    def pilot(self) -> pd.DataFrame:
        """FairLISA under each reading, on the tuning seed."""
        seed = [self.design.params.tuning_seed]
        return self.design.rows(
            ({"reading": reading}, self.design.runs(case, "fairlisa", seed, **self.settings(case, reading)))
            for case, reading in product(self.cases, self.params.readings)
        )

    @cached_property
    def readings(self) -> pd.DataFrame:
        """Each reading's mean AUC and rise in RMSE, the paper's, and the larger miss in units of `near`."""
        lines = []
        for case in self.cases:
            auc, excess = self.paper_row(case)
            for row in of(self.pilot, case).to_dict("records"):
                ours = {"reading": row["reading"], "auc": 0.5 + row["paper_leakage"], "excess": row["excess"]}
                misses = (ours["auc"] - auc) / self.params.near.auc, (ours["excess"] - excess) / self.params.near.excess
                lines.append(case.columns | ours | {"their_auc": auc, "their_excess": excess})
                lines[-1]["distance"] = np.abs(misses).max()
        return pd.DataFrame(lines)

    def paper_row(self, case: LadderCase) -> tuple[float, float]:
        """The paper's mean AUC for FairLISA, on the attributes that we have, and its rise in RMSE; NaN if unknown."""
        source = self.published.get(case.dataset, {})
        if "fairlisa" not in (figures := source.get(case.model, {})):
            return np.nan, np.nan
        by_attribute = dict(zip(source["attributes"], figures["fairlisa"]["auc"], strict=True))
        auc = np.mean([by_attribute[name] for name in self.design.origin(case).attributes.iloc[0]])
        ratio = figures["fairlisa"]["error"] / figures["origin"]["error"]
        return float(auc), (ratio**0.5 if source.get("squared") else ratio) - 1
