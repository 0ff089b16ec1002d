"""Cross-validation folds, encoded once for any number of landmarkers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, declare_row_sample, request
from sizeup.measures.engine.registry import Intermediate, Undefined, intermediate
from sizeup.measures.landmarking.landmarkers import Fold
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT, assign_folds, iter_splits
from sizeup.preprocessing.encoding import Encoding
from sizeup.utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_scale_factors,
    divide_or_zero,
)
from sizeup.utils.parallel import map_in_threads

MAX_ALL_FOLDS_ROWS = 5000
"""A sample of up to this many rows is evaluated on every fold."""
MAX_LANDMARK_ROWS = DEFAULT_FOLD_COUNT * MAX_ALL_FOLDS_ROWS
"""A larger sample, up to this size, is evaluated on fewer folds, at about the same cost."""
THINNING_FACTOR = 4
"""Learning curves compare all training rows with one in this many."""
MAX_LANDMARK_COLUMNS = 400
"""Each fold retains this many encoded columns: the most relevant in its training rows."""
_MIN_PARALLEL_CELLS = 4000
"""On a smaller fold, threads would only wait for the GIL."""
_MIN_PARALLEL_CELLS_IF_CHEAP = 30_000
"""The same threshold for work that takes little time per cell."""
_MAX_PARALLEL_ENCODING_CELLS = 3_000_000
"""Each encoding thread holds several copies of the sample."""
_GRID_STEP = 2.0**-24
"""Encoded values are rounded to multiples of this, so that a change of units preserves ties."""


landmark_rows = declare_row_sample(MAX_ALL_FOLDS_ROWS)


@dataclass(frozen=True, eq=False)
class LandmarkFolds:
    """Encoded folds for any landmarker, and the test targets of each.

    The `compute_` methods score `predictions`, which holds one array for each fold.
    """

    folds: list[Fold]
    test_targets: list[FloatArray]
    is_classification: bool
    thread_count: int

    def map_folds[T](self, predict: Callable[[Fold], T], is_cheap: bool = False) -> list[T]:
        """Apply `predict` to each fold, in threads if the folds are large enough to benefit."""
        min_cell_count = _MIN_PARALLEL_CELLS_IF_CHEAP if is_cheap else _MIN_PARALLEL_CELLS
        thread_count = 1 if self.folds[0].train.size < min_cell_count else self.thread_count
        return map_in_threads(predict, self.folds, thread_count)

    def compute_error(self, predictions: list[FloatArray]) -> float:
        """Compute the mean error rate, or RMSE over the target's std, as knowledge bases do."""
        loss = _compute_error_rate if self.is_classification else _compute_rmse
        return self._average_loss(loss, predictions)

    def compute_mae(self, predictions: list[FloatArray]) -> float:
        return self._average_loss(_compute_mae, predictions)

    def compute_balanced_error(self, predictions: list[FloatArray]) -> float:
        return self._average_loss(_compute_balanced_error, predictions)

    def compute_auc_loss(self, predictions: list[FloatArray]) -> float:
        return self._average_loss(_compute_auc_loss, predictions)

    def compute_brier_loss(self, predictions: list[FloatArray]) -> float:
        """Compute half the Brier score, which is in [0, 1] and less noisy than the error rate."""
        probabilities = np.concatenate(predictions).clip(min=1e-9)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        squared_errors = (probabilities - np.concatenate(self.test_targets)) ** 2
        return float(squared_errors.sum(axis=1).mean() / 2)

    def _average_loss(
        self, loss: Callable[[FloatArray, FloatArray], float], predictions: list[FloatArray]
    ) -> float:
        fold_losses = list(map(loss, predictions, self.test_targets, strict=True))
        return float(np.mean(fold_losses))


def _is_misclassified(y_pred: FloatArray, y_true: FloatArray) -> BoolArray:
    return y_pred.round(9).argmax(axis=1) != y_true.argmax(axis=1)


def _compute_error_rate(y_pred: FloatArray, y_true: FloatArray) -> float:
    return _is_misclassified(y_pred, y_true).mean()


def _compute_rmse(y_pred: FloatArray, y_true: FloatArray) -> float:
    return np.sqrt(((y_pred - y_true) ** 2).mean())


def _compute_mae(y_pred: FloatArray, y_true: FloatArray) -> float:
    return np.abs(y_pred - y_true).mean()


def _compute_balanced_error(y_pred: FloatArray, y_true: FloatArray) -> float:
    class_sizes = y_true.sum(axis=0)
    error_counts = _is_misclassified(y_pred, y_true) @ y_true
    present_mask = class_sizes > 0
    return float(np.mean(error_counts[present_mask] / class_sizes[present_mask]))


def _compute_auc_loss(y_pred: FloatArray, y_true: FloatArray) -> float:
    """Compute 1 minus the mean one-versus-rest AUC, from the rank sum of each class."""
    class_sizes = y_true.sum(axis=0)
    pair_counts = class_sizes * (len(y_true) - class_sizes)
    has_pairs = pair_counts > 0
    if not has_pairs.any():
        return 0.5
    ranks = pd.DataFrame(y_pred.round(9), copy=False).rank().to_numpy()
    concordant_counts = (ranks * y_true).sum(axis=0) - class_sizes * (class_sizes + 1) / 2
    return float(1 - np.mean(concordant_counts[has_pairs] / pair_counts[has_pairs]))


def round_to_grid(values: FloatArray) -> FloatArray:
    """Round `values` in place to multiples of `_GRID_STEP`, and return them."""
    values /= _GRID_STEP
    np.rint(values, out=values)
    values *= _GRID_STEP
    return values


def _encode_targets(sample: Sample) -> FloatArray:
    """Return one indicator column for each class, or the standardised target as one column."""
    if sample.task == "classification":
        return np.eye(sample.n_classes)[sample.labels]
    y = sample.y / compute_scale_factors(sample.y)
    if y.min() == y.max():
        raise Undefined("the target is constant in the rows drawn")
    return round_to_grid((y - y.mean())[:, None] / y.std())


def _sort_columns_by_relevance(train: FloatArray, targets: FloatArray) -> IntArray:
    centred = train - train.mean(axis=0)
    cross_products = centred.T @ (targets - targets.mean(axis=0))
    explained = (cross_products**2).sum(axis=1)
    squares = np.square(centred, out=centred).sum(axis=0)
    relevance = divide_or_zero(explained, squares).round(7)
    return np.argsort(-relevance, kind="stable")


def _encode_fold(
    sample: Sample, targets: FloatArray, seed: int, split: tuple[IntArray, IntArray]
) -> Fold:
    train_indices, test_indices = split
    encoding = Encoding.fit(
        sample.values[train_indices], sample.categorical, date_indices=sample.date_indices
    )
    train = round_to_grid(encoding.apply(sample.values[train_indices]))
    test = round_to_grid(encoding.apply(sample.values[test_indices]))
    train_targets = targets[train_indices]
    retained_columns = _sort_columns_by_relevance(train, train_targets)[:MAX_LANDMARK_COLUMNS]
    stds = np.ones(train.shape[1])
    stds[: len(encoding.std)] = np.nan_to_num(encoding.std, posinf=0) * encoding.scale_factors
    train = train.take(retained_columns, axis=1)
    test = test.take(retained_columns, axis=1)
    return Fold(train, train_targets, test, stds[retained_columns], seed)


def _build_folds(sample: Sample, request: MeasureRequest, max_fold_count: int) -> LandmarkFolds:
    splits = list(iter_splits(assign_folds(sample, max_fold_count)))
    if len(sample) < 4 or len(splits) < 2:
        raise Undefined("there are too few rows to cross-validate")
    if len(sample) > MAX_ALL_FOLDS_ROWS:
        splits = splits[: MAX_LANDMARK_ROWS // len(sample)]
    targets = _encode_targets(sample)
    is_parallel = _MIN_PARALLEL_CELLS_IF_CHEAP < sample.values.size < _MAX_PARALLEL_ENCODING_CELLS
    thread_count = request.thread_count if is_parallel else 1
    encode_split = partial(_encode_fold, sample, targets, request.seed)
    folds = map_in_threads(encode_split, splits, thread_count)
    test_targets = [targets[test_indices] for _, test_indices in splits]
    return LandmarkFolds(folds, test_targets, sample.task == "classification", request.thread_count)


landmark_folds = Intermediate(
    partial(_build_folds, max_fold_count=DEFAULT_FOLD_COUNT),
    (declare_row_sample(MAX_LANDMARK_ROWS), request),
)
"""The folds on which knowledge bases score the portfolio."""
study_folds = Intermediate(partial(_build_folds, max_fold_count=10), (landmark_rows, request))
"""The ten folds of the study's landmarks."""


@intermediate(landmark_folds)
def thin_training_rows(folds: LandmarkFolds) -> LandmarkFolds:
    """Retain one in `THINNING_FACTOR` training rows of each fold, and all test rows."""
    if len(folds.folds[0].train) < 4 * THINNING_FACTOR:
        raise Undefined("there are too few rows to train on a part of them")
    thinned_folds = [
        replace(
            fold,
            train=fold.train[::THINNING_FACTOR].copy(),
            targets=fold.targets[::THINNING_FACTOR].copy(),
        )
        for fold in folds.folds
    ]
    return replace(folds, folds=thinned_folds)
