"""Picking rows out of a table of runs."""

import numpy as np
import pandas as pd
from fairclaims.report.loader import DataSetName, ModelName
from fairclaims.report.runs import Scalar, spelt
from fairclaims.strict import Strict
from pydantic import Field

CASE = ["dataset", "model", "variant"]  # the columns that tell one case's rows from another's


class Case(Strict):
    """A model on a data set."""

    dataset: DataSetName
    model: ModelName
    data_settings: dict[str, Scalar] = Field(default_factory=dict)

    @property
    def variant(self) -> str:
        return spelt(self.data_settings)

    @property
    def columns(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in CASE}


def of(rows: pd.DataFrame, case: Case | None = None, /, **columns: object) -> pd.DataFrame:
    """The rows of this case that have these values."""
    keep = np.ones(len(rows), bool)
    for name, value in (columns | (case.columns if case else {})).items():
        keep &= (rows[name] == value).to_numpy()
    return rows[keep]
