"""Detecting target leakage: a feature that alone determines the target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sizeup.data.schema import Column
from sizeup.data.table import Table
from sizeup.preprocessing.encoding import to_level_codes
from sizeup.utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_entropy,
    compute_scale_factors,
)


def find_leaking_features(
    table: Table, sample_values: FloatArray, sample_y: FloatArray
) -> Iterator[Column]:
    """Yield the features that determine the target, in a sample of the rows and then in all."""
    if table.task == "classification":
        determines_target = _determines_classes
        candidate_mask = _find_class_separating_columns(sample_values, sample_y)
    else:
        determines_target = _determines_numeric_target
        candidate_mask = _find_monotonic_columns(sample_values, sample_y)
    # The evidence, in nats, that the best of this many columns does not reach by chance.
    min_evidence = np.log(table.n_features) + 7
    # A rare class may be almost absent from a sample, so only all rows must give that evidence.
    min_sample_evidence = min_evidence if table.n_rows == len(sample_y) else -np.inf
    for index in np.flatnonzero(table.schema.categorical | candidate_mask).tolist():
        feature = table.schema.features[index]
        is_categorical = feature.is_categorical
        sample_column = sample_values[:, index]
        if not determines_target(sample_column, sample_y, is_categorical, min_sample_evidence):
            continue
        if determines_target(table.values[:, index], table.y, is_categorical, min_evidence):
            yield feature


def _find_class_separating_columns(values: FloatArray, y: FloatArray) -> BoolArray:
    """Prefilter: mark the columns in whose sorted order the class rarely changes."""
    step = len(y) // 250 + 1
    sorted_labels = y[::step][np.argsort(values[::step], axis=0)]
    change_counts = np.count_nonzero(np.diff(sorted_labels, axis=0), axis=0)
    class_count = y.max() + 1
    return change_counts <= 0.1 * len(y) / step + 2 * class_count


def _find_monotonic_columns(values: FloatArray, y: FloatArray) -> BoolArray:
    """Prefilter: mark the columns that are nearly monotonic in `y`, over random pairs of rows."""
    row_indices = np.random.default_rng(0).permutation(len(y))[:301]
    column_signs = _compute_difference_signs(values[row_indices])
    target_signs = _compute_difference_signs(y[row_indices, None])
    concordances = column_signs * target_signs
    return np.abs(concordances.sum(axis=0)) >= 0.6 * np.abs(concordances).sum(axis=0)


def _compute_difference_signs(values: FloatArray) -> FloatArray:
    """Return the sign of the difference of consecutive rows, or 0 if a value is missing."""
    is_increase = values[1:] > values[:-1]
    is_decrease = values[1:] < values[:-1]
    return is_increase.astype(float) - is_decrease


def _determines_classes(
    column: FloatArray, y: FloatArray, is_categorical: bool, min_evidence: float
) -> bool:
    """Return whether each level, or each of a few intervals, has one class, with 1% of errors."""
    labels = y.astype(np.int64)
    class_sizes = np.bincount(labels)
    class_count = len(class_sizes)
    if is_categorical:
        bins = to_level_codes(column)
    else:
        change_count = np.count_nonzero(np.diff(labels[np.argsort(column)]))
        if change_count > 0.04 * len(y) + 2 * class_count:
            return False
        bins = _bin_by_class(column, labels, class_count)
    pair_codes, pair_sizes = np.unique(bins * class_count + labels, return_counts=True)
    majority_sizes = np.zeros(bins.max() + 1, dtype=np.int64)
    np.maximum.at(majority_sizes, pair_codes // class_count, pair_sizes)
    error_count = len(y) - majority_sizes.sum()
    baseline_error_count = len(y) - class_sizes.max()
    degrees_of_freedom = len(y) - np.count_nonzero(majority_sizes)
    evidence = degrees_of_freedom * compute_entropy(class_sizes) * np.log(2)
    return bool(error_count <= 0.01 * baseline_error_count and evidence > min_evidence)


def _bin_by_class(column: FloatArray, labels: IntArray, class_count: int) -> IntArray:
    """Bin a column at the 0.5% quantile of each class. Missing values get their own bin."""
    quantiles = pd.Series(column).groupby(labels).quantile(0.005, interpolation="lower")
    bin_edges = np.sort(quantiles.dropna().to_numpy())[1:]
    bins = np.searchsorted(bin_edges, column, side="right")
    return np.where(np.isnan(column), class_count, bins)


def _determines_numeric_target(
    column: FloatArray, y: FloatArray, is_categorical: bool, min_evidence: float
) -> bool:
    """Return whether `column` is monotonic in `y`, or its levels explain nearly all variance."""
    observed_mask = ~np.isnan(column)
    column = column[observed_mask]
    y = y[observed_mask]
    min_row_count = max(min_evidence, 3, observed_mask.size / 2)
    if len(y) < min_row_count or y.min() == y.max():
        return False
    y = y / compute_scale_factors(y)
    if is_categorical:
        codes, _ = pd.factorize(column)
        level_means = np.bincount(codes, y) / np.bincount(codes)
        residuals = y - level_means[codes]
        return bool(2 * codes.max() < len(y) and residuals.var() < 0.002 * y.var())
    if column.min() == column.max():
        return False
    pair = np.array([column / compute_scale_factors(column), y])
    ranks = pd.DataFrame(pair.T).rank().to_numpy().T
    pearson = abs(np.corrcoef(pair)[0, 1])
    spearman = abs(np.corrcoef(ranks)[0, 1])
    return bool(spearman > 0.999 or (pearson > 0.999 and spearman > 0.99))
