"""The inputs of the cautions and the explanations."""

from dataclasses import dataclass

import pandas as pd

from sizeup.data.table import Table
from sizeup.metamodels.base import BaseMetaModel
from sizeup.recommendation.explanation.hardness import Hardness
from sizeup.utils.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class ExplanationContext:
    """Everything that was computed for the advice on one table."""

    table: Table
    model: BaseMetaModel
    measures: pd.Series
    similarity_weights: FloatArray
    ranking: pd.DataFrame
    hardness: Hardness
    verified_errors: dict[str, float]
    comparison_pair: tuple[str, str]
    """The model's choice before verification, and the alternative in `attributions`."""
    attributions: pd.DataFrame
    balanced_errors: pd.Series | None
    """For an imbalanced table ranked by error rate, the expected errors by balanced accuracy."""

    @property
    def best(self) -> str:
        return str(self.ranking.index[0])
