"""Prediction of each algorithm's log error, as an offset from the base log error.

A ridge regression maps the landmarks' errors to the portfolio's, and estimates the size of their
differences. A forest and a kernel ridge regression learn the ranks, and estimate the order better.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sizeup.measures.landmarking.losses import to_log_error
from sizeup.metamodels.features import ModelInputs, bound_log_ratios
from sizeup.metamodels.regressors.forest import Forest, RankTransform
from sizeup.metamodels.regressors.kernel_ridge import KernelRidge
from sizeup.metamodels.regressors.ridge import Ridge
from sizeup.utils.arrays import FloatArray, IntArray, divide_or_zero

_RIDGE_PENALTY = 0.5
_RANK_PENALTY = 1.0
"""The log error that is added for ranking last rather than first on similar tables."""


def compute_relative_ranks(errors: FloatArray) -> FloatArray:
    """Return each row's ranks divided by their count. Unlike errors, they weight tables equally."""
    return pd.DataFrame(errors).rank(axis=1, pct=True).to_numpy()


def build_linear_inputs(inputs: ModelInputs) -> FloatArray:
    """Return the bounded landmark offsets, in the order of the measures, and then the sizes."""
    return np.hstack([bound_log_ratios(inputs.landmark_offsets), 0.05 * inputs.log_sizes])


@dataclass(frozen=True, eq=False)
class Ranker:
    """The three regressors, and the training data that the forest and the kernel need."""

    training_inputs: ModelInputs
    ranks: FloatArray
    weights: FloatArray
    linear_model: Ridge
    forest: Forest
    kernel_ridge: KernelRidge

    @classmethod
    def fit(
        cls,
        inputs: ModelInputs,
        errors: FloatArray,
        weights: FloatArray,
        families: IntArray,
        seed: int,
    ) -> tuple[Ranker, FloatArray]:
        """Return the model, and each training table's offsets as predicted without its family."""
        X = build_linear_inputs(inputs)
        y = bound_log_ratios(to_log_error(errors) - inputs.base_log_error)
        ranks = compute_relative_ranks(errors)
        rank_transform = RankTransform(_stack_inputs(inputs))
        forest_inputs, kernel_inputs = _rank_inputs(rank_transform, inputs)
        forest, similarity_weights = Forest.fit(
            forest_inputs, ranks, weights, families, seed, max_features=0.2
        )
        linear_outputs = np.empty(y.shape)
        for family in np.unique(families):
            holdout_mask = families == family
            fold_model = Ridge.fit(X, y, weights * ~holdout_mask, _RIDGE_PENALTY)
            linear_outputs[holdout_mask] = fold_model.predict(X[holdout_mask])
        kernel_targets = np.hstack([ranks, y - linear_outputs])
        kernel_ridge, kernel_outputs = KernelRidge.fit(
            kernel_inputs, kernel_targets, weights, families
        )
        linear_model = Ridge.fit(X, y, weights, _RIDGE_PENALTY)
        ranker = cls(inputs, ranks, weights, linear_model, forest, kernel_ridge)
        return ranker, _combine_outputs(linear_outputs, similarity_weights @ ranks, kernel_outputs)

    def predict(self, inputs: ModelInputs) -> tuple[FloatArray, FloatArray]:
        """Return each table's offsets, and the forest's weights of the training tables."""
        forest_inputs, kernel_inputs = _rank_inputs(self._rank_transform, inputs)
        leaves = self.forest.find_leaves(forest_inputs)
        similarity_weights = self.forest.compute_similarity_weights(leaves, self.weights)
        offsets = _combine_outputs(
            self.linear_model.predict(build_linear_inputs(inputs)),
            similarity_weights @ self.ranks,
            self.kernel_ridge.predict(kernel_inputs, self._training_kernel_inputs),
        )
        return offsets, similarity_weights

    @cached_property
    def _rank_transform(self) -> RankTransform:
        return RankTransform(_stack_inputs(self.training_inputs))

    @cached_property
    def _training_kernel_inputs(self) -> FloatArray:
        _, kernel_inputs = _rank_inputs(self._rank_transform, self.training_inputs)
        return kernel_inputs


def _stack_inputs(inputs: ModelInputs) -> FloatArray:
    return np.hstack(
        [inputs.landmark_offsets, inputs.other_measures, inputs.base_log_error, inputs.log_ratios]
    )


def _rank_inputs(rank_transform: RankTransform, inputs: ModelInputs) -> tuple[IntArray, FloatArray]:
    """Return the inputs of the forest, which gains nothing from the ratios, and of the kernel."""
    ranks = rank_transform.transform(_stack_inputs(inputs))
    forest_column_count = ranks.shape[1] - len(inputs.landmark_pairs)
    return ranks[:, :forest_column_count], ranks.astype(float)


def _combine_outputs(
    linear_outputs: FloatArray, forest_ranks: FloatArray, kernel_outputs: FloatArray
) -> FloatArray:
    """Return the offsets. `kernel_outputs` holds ranks, and then the linear model's residuals."""
    kernel_ranks, linear_residuals = np.hsplit(kernel_outputs, 2)
    linear_offsets = _invert_bound(linear_outputs)
    corrected_offsets = _invert_bound(linear_outputs + linear_residuals)
    # Where the algorithms are close the penalty is small, or it would overstate their differences.
    medians = np.median(linear_outputs, axis=1, keepdims=True)
    median_regret = medians - linear_outputs.min(axis=1, keepdims=True)
    penalty_weights = (median_regret / 0.15).clip(0.05, 1)
    penalised = linear_offsets + _RANK_PENALTY * (forest_ranks + kernel_ranks) / 2 * penalty_weights
    # The penalty improves the order but inflates the differences, so they are scaled back.
    shrinkage = divide_or_zero(
        corrected_offsets.std(axis=1, keepdims=True), penalised.std(axis=1, keepdims=True)
    )
    regrets = penalised - penalised.min(axis=1, keepdims=True)
    return corrected_offsets.min(axis=1, keepdims=True) + np.maximum(shrinkage, 1e-3) * regrets


def _invert_bound(values: FloatArray) -> FloatArray:
    """Invert `bound_log_ratios`."""
    return np.arctanh(values.clip(-0.98, 0.98))
