"""The runs of our harder test: tuning, the references, and each method's ladder of weights."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from fairclaims.report.runs import Run, Scalar

from papers.fairlisa import analysis
from papers.fairlisa.parameters import FilterProtocol, LadderCase
from papers.selection import CASE, Case, of

BOTH_TERMS = (1.0, 0.5)  # (l2, l3) as multiples of a rung: the paper's ratio
OWN_RECIPE = "own recipe"


class Design:
    """Lists runs, and gets their rows from `run`. No choice made here sees a hidden label or a test interaction."""

    def __init__(self, params: FilterProtocol, run: Callable[[Sequence[Run]], pd.DataFrame]) -> None:
        self.params, self._run = params, run

    def runs(self, case: Case, method: str, seeds: Iterable[int] = (), /, **settings: Scalar) -> list[Run]:
        settings = {"missing_ratio": self.params.missing_ratio} | settings
        metrics = () if seeds else tuple(self.params.metrics)
        return [
            Run("filters", case.dataset, case.model, method, seed, settings, case.data_settings, metrics)
            for seed in seeds or self.params.seeds
        ]

    def rows(self, groups: Iterable[tuple[Mapping[str, Scalar], list[Run]]]) -> pd.DataFrame:
        """The rows of each group of runs, with the group's tags as further columns."""
        tagged = [(tags, run) for tags, runs in groups for run in runs]
        return self._run([run for _, run in tagged]).assign(**pd.DataFrame([tags for tags, _ in tagged]))

    @cached_property
    def ends(self) -> pd.DataFrame:
        """No filter and the constant one, between which every curve runs."""
        cases = self.params.cases + self.params.as_published.cases
        rows = self.rows(({}, self.runs(c, m, attack="both")) for c, m in product(cases, ("origin", "constant")))
        return rows.drop_duplicates("key")

    def origin(self, case: Case) -> pd.DataFrame:
        return of(self.ends, case, method="origin")

    def mean(self, rows: pd.DataFrame, case: LadderCase, metric: str = "leakage") -> np.ndarray:
        """The metric along the curve of these rows, averaged over the case's span: [seeds, 1 + blocks]."""
        return analysis.along(pd.concat([of(rows, case), of(self.ends, case)]), metric, self.span(case))

    def span(self, case: LadderCase) -> tuple[float, float]:
        return self.params.ladders[case.ladder].span

    def budgeted(self, methods: Iterable[str], cases: Iterable[LadderCase] = (), **setup: Scalar) -> pd.DataFrame:
        """Filters that take a budget for validation error, at each budget of their case."""
        return self.rows(
            ({"rung": rung}, self.runs(case, method, budget=budget, **setup))
            for case, method in product(cases or self.params.cases, methods)
            for rung, budget in enumerate(self.params.ladders[case.ladder].budgets)
        )

    def ladders(
        self,
        methods: Iterable[str] = (),
        cases: Iterable[LadderCase] = (),
        *,
        terms: tuple[float, float] = BOTH_TERMS,
        tuned_alone: bool = False,
        **setup: Scalar,
    ) -> pd.DataFrame:
        """Adversarial methods at each rung, with their case's shared setting or with the one that each chose."""
        groups = []
        for case, method in product(cases or self.params.cases, methods or self.params.methods):
            candidate = self.own_choice(case, method) if tuned_alone else self.shared_choice(case)
            for rung, strength in enumerate(self.params.ladders[case.ladder].rungs):
                settings = self.settings(case, candidate, strength, terms)
                groups.append(({"rung": rung}, self.runs(case, method, **settings | setup)))
        return self.rows(groups)

    def settings(
        self, case: Case, candidate: str, strength: float, terms: tuple[float, float] = BOTH_TERMS
    ) -> dict[str, Scalar]:
        if candidate == OWN_RECIPE:
            return self.settings(case, self.shared_choice(case), strength, terms) | {"recipe": "own"}
        weights = {"l2": terms[0] * strength, "l3": terms[1] * strength}
        return {"steps": self.params.steps} | self.params.candidates[candidate] | weights

    def shared_choice(self, case: Case) -> str:
        """The candidate with which FairLISA and its baselines leak least on average."""
        return self._shared_choices[tuple(case.columns.values())]

    @cached_property
    def _shared_choices(self) -> dict[Hashable, str]:
        tried = self._common_tuning[1]
        judged = tried[tried.method.isin(["fairlisa", *self.params.baselines])]
        return {case: str(own.groupby("candidate").leakage.mean().idxmin()) for case, own in judged.groupby(CASE)}

    def own_choice(self, case: Case, method: str) -> str:
        return str(of(self.tuning[1], case, method=method).set_index("candidate").leakage.idxmin())

    @cached_property
    def tuning(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The tuning runs, and each candidate's leakage along its curve. A baseline also tries its authors' recipe."""
        found = [self._common_tuning]
        if self.params.baselines:
            found.append(self._tune(self.params.baselines, [OWN_RECIPE]))
        rows, scores = zip(*found, strict=True)
        return pd.concat(rows, ignore_index=True).drop_duplicates("key"), pd.concat(scores, ignore_index=True)

    @cached_property
    def _common_tuning(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self._tune(self.params.methods, self.params.tried)

    def _tune(self, methods: list[str], candidates: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        params, seed = self.params, [self.params.tuning_seed]
        curves = list(product(params.cases, methods, candidates))
        groups: list[tuple[dict[str, Scalar], list[Run]]] = [
            ({"candidate": "end"}, self.runs(case, end, seed, tuning=True))
            for case, end in product(params.cases, ("origin", "constant"))
        ]
        for case, method, candidate in curves:
            for strength in params.ladders[case.ladder].tuned_at:
                settings = self.settings(case, candidate, strength)
                groups.append(({"candidate": candidate}, self.runs(case, method, seed, tuning=True, **settings)))
        rows, scores = self.rows(groups), []
        for case, method, candidate in curves:
            points = pd.concat([of(rows, case, method=method, candidate=candidate), of(rows, case, candidate="end")])
            leakage = analysis.along(points, "leakage", self.span(case))[0, 0]
            scores.append(case.columns | {"method": method, "candidate": candidate, "leakage": leakage})
        return rows, pd.DataFrame(scores)
