"""The four prediction targets of a meta-dataset, and their scores."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from sizeup.metamodels.failures import penalise_failures
from sizeup.metamodels.ranker import compute_relative_ranks
from sizeup.utils.arrays import BoolArray, FloatArray, standardise_columns


@dataclass(frozen=True, eq=False)
class MetaTarget:
    """`raw_errors` has a row for each table. `outputs` are predictions of `training_targets`."""

    raw_errors: pd.DataFrame
    algorithm: str | None
    tolerance: float

    requires_algorithm: ClassVar[bool] = False
    has_classes: ClassVar[bool] = False
    """Whether a classifier can learn it, as the index of the lowest training target."""
    baseline_description: ClassVar[str]

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The errors, with a finite penalty for each failed run."""
        return penalise_failures(self.raw_errors)

    @cached_property
    def training_targets(self) -> FloatArray:
        """The matrix that a regressor learns."""
        return compute_relative_ranks(self.errors.to_numpy())

    def decode_outputs(self, outputs: FloatArray, index: pd.Index) -> pd.Series | pd.DataFrame:
        """Return the predictions in their public form."""
        raise NotImplementedError

    def compute_losses(self, outputs: FloatArray) -> FloatArray:
        """Return each table's loss; lower is better."""
        raise NotImplementedError

    def compute_scores(self, outputs: FloatArray, row_mask: BoolArray) -> dict[str, float]:
        """Return the scores on the tables in `row_mask`, the main score first."""
        raise NotImplementedError

    def predict_constant(self, row_mask: BoolArray) -> FloatArray:
        """Return the constant outputs that score best on the tables in `row_mask`."""
        targets = self.training_targets[row_mask]
        if self.has_classes:  # Each of several tied classes counts as correct.
            return (targets > targets.min(axis=1, keepdims=True)).mean(axis=0)
        return targets.mean(axis=0)

    def _compute_regrets(self, outputs: FloatArray) -> FloatArray:
        errors = self.errors.to_numpy()
        selected_errors = errors[np.arange(len(errors)), outputs.argmin(axis=1)]
        return selected_errors - errors.min(axis=1)


class BestAlgorithmTarget(MetaTarget):
    """The best algorithm. One that ties for best counts as correct."""

    has_classes = True
    baseline_description = "the commonest winner"

    def decode_outputs(self, outputs: FloatArray, index: pd.Index) -> pd.Series:
        return pd.Series(self.errors.columns[outputs.argmin(axis=1)], index, name="best")

    def compute_losses(self, outputs: FloatArray) -> FloatArray:
        return (self._compute_regrets(outputs) > 1e-12).astype(float)

    def compute_scores(self, outputs: FloatArray, row_mask: BoolArray) -> dict[str, float]:
        return {
            "accuracy": 1 - self.compute_losses(outputs)[row_mask].mean(),
            "regret": self._compute_regrets(outputs)[row_mask].mean(),
        }


class RankingTarget(MetaTarget):
    """The rank of each algorithm; 1 is best."""

    baseline_description = "the mean ranking"

    def decode_outputs(self, outputs: FloatArray, index: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(outputs, index, self.errors.columns).rank(axis=1)

    def compute_losses(self, outputs: FloatArray) -> FloatArray:
        predicted_ranks = compute_relative_ranks(outputs)
        return 1 - _compute_correlations(predicted_ranks.T, self.training_targets.T)

    def compute_scores(self, outputs: FloatArray, row_mask: BoolArray) -> dict[str, float]:
        return {
            "spearman": 1 - self.compute_losses(outputs)[row_mask].mean(),
            "regret": self._compute_regrets(outputs)[row_mask].mean(),
        }


class ErrorTarget(MetaTarget):
    """The error of one algorithm."""

    requires_algorithm = True
    baseline_description = "a line in rows, columns and the error of guessing"

    @cached_property
    def training_targets(self) -> FloatArray:
        return self.errors[[self.algorithm]].to_numpy()

    def decode_outputs(self, outputs: FloatArray, index: pd.Index) -> pd.Series:
        return pd.Series(outputs[:, 0], index, name=self.algorithm)

    def compute_losses(self, outputs: FloatArray) -> FloatArray:
        return np.abs(outputs - self.training_targets)[:, 0]

    def compute_scores(self, outputs: FloatArray, row_mask: BoolArray) -> dict[str, float]:
        correlations = _compute_correlations(outputs[row_mask], self.training_targets[row_mask])
        return {
            "correlation": correlations.item(),
            "mae": self.compute_losses(outputs)[row_mask].mean(),
        }


class SuitabilityTarget(MetaTarget):
    """Whether one algorithm's error is within `tolerance` of the lowest."""

    requires_algorithm = True
    has_classes = True
    baseline_description = "the commoner answer"

    @cached_property
    def training_targets(self) -> FloatArray:
        max_errors = self.errors.min(axis=1) * (1 + self.tolerance) + 1e-12
        is_suitable = (self.raw_errors[str(self.algorithm)] <= max_errors).to_numpy()
        return np.column_stack([is_suitable, ~is_suitable]).astype(float)

    def decode_outputs(self, outputs: FloatArray, index: pd.Index) -> pd.Series:
        return pd.Series(outputs.argmin(axis=1) == 1, index, name=self.algorithm)

    def compute_losses(self, outputs: FloatArray) -> FloatArray:
        return (outputs.argmin(axis=1) != self.training_targets.argmin(axis=1)).astype(float)

    def compute_scores(self, outputs: FloatArray, row_mask: BoolArray) -> dict[str, float]:
        return {"accuracy": 1 - self.compute_losses(outputs)[row_mask].mean()}


TARGET_CLASSES: dict[str, type[MetaTarget]] = {
    "best": BestAlgorithmTarget,
    "error": ErrorTarget,
    "ranking": RankingTarget,
    "suitable": SuitabilityTarget,
}


def _compute_correlations(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the correlation of each two corresponding columns; 0 if either is constant."""
    return (standardise_columns(first) * standardise_columns(second)).sum(axis=0)
