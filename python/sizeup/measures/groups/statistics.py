"""Statistics of single columns and of pairs of columns, in their original units."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, request
from sizeup.measures.engine.citations import RIVOLLI
from sizeup.measures.engine.registry import Undefined, intermediate, measure
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.groups import general, pca
from sizeup.measures.intermediates.columns import (
    ALL_COLUMNS_VERSION,
    Columns,
    Moments,
    all_columns,
    build_columns,
    compute_column_moments,
    multiply_with_overflow,
)
from sizeup.measures.landmarking.folds import landmark_rows
from sizeup.utils.arrays import FloatArray, divide_or_zero
from sizeup.utils.warning_filters import ignore_warnings

unit_free_vector = partial(vector_measure, citation=RIVOLLI, version=ALL_COLUMNS_VERSION)
unit_dependent_vector = partial(unit_free_vector, unit_free=False)

_MAX_PAIRED_COLUMNS = 2000
"""Only the first columns are paired. Their order is canonical, and independent of the file's."""


@dataclass(frozen=True, eq=False)
class SortedColumns:
    """Each column in ascending order, divided by its scale factor."""

    values: FloatArray
    scale_factors: FloatArray

    def compute_quantile(self, probability: float) -> FloatArray:
        """Interpolate linearly, as `numpy.quantile` does. The result is not rescaled."""
        index, fraction = divmod(probability * (len(self.values) - 1), 1)
        adjacent_rows = self.values[int(index) : int(index) + 2]
        return adjacent_rows[0] + fraction * (adjacent_rows[-1] - adjacent_rows[0])


@intermediate(all_columns)
def sort_columns(columns: Columns) -> SortedColumns:
    return SortedColumns(np.sort(columns.values, axis=0), columns.scale_factors)


@unit_dependent_vector("statistics.mean", compute_column_moments)
def compute_means(moments: Moments) -> FloatArray:
    """Each column's mean."""
    return moments.mean * moments.scale_factors


@unit_dependent_vector("statistics.sd", compute_column_moments)
def compute_stds(moments: Moments) -> FloatArray:
    """Each column's standard deviation."""
    return multiply_with_overflow(moments.std, moments.scale_factors)


@unit_dependent_vector("statistics.var", compute_column_moments)
def compute_variances(moments: Moments) -> FloatArray:
    """Each column's variance."""
    return multiply_with_overflow(moments.std**2, moments.scale_factors, moments.scale_factors)


@unit_free_vector("statistics.skewness", compute_column_moments)
def compute_skewness(moments: Moments) -> FloatArray:
    """Each column's third moment over its standard deviation cubed."""
    return divide_or_zero(moments.third, moments.std**3)


@unit_free_vector("statistics.kurtosis", compute_column_moments)
def compute_kurtosis(moments: Moments) -> FloatArray:
    """Each column's fourth moment over its variance squared, minus 3."""
    return divide_or_zero(moments.fourth, moments.std**4) - 3


def _declare_quantile(name: str, probability: float, title: str) -> None:
    @unit_dependent_vector(f"statistics.{name}", sort_columns, meaning=f"Each column's {title}.")
    def compute_quantiles(columns: SortedColumns) -> FloatArray:
        return columns.compute_quantile(probability) * columns.scale_factors


_declare_quantile("min", 0, "minimum")
_declare_quantile("median", 0.5, "median")
_declare_quantile("max", 1, "maximum")


@unit_dependent_vector("statistics.range", sort_columns)
def compute_ranges(columns: SortedColumns) -> FloatArray:
    """Each column's range."""
    return multiply_with_overflow(columns.values[-1] - columns.values[0], columns.scale_factors)


@unit_dependent_vector("statistics.iq_range", sort_columns)
def compute_interquartile_ranges(columns: SortedColumns) -> FloatArray:
    """Each column's interquartile range."""
    ranges = columns.compute_quantile(0.75) - columns.compute_quantile(0.25)
    return multiply_with_overflow(ranges, columns.scale_factors)


@unit_dependent_vector("statistics.mad", sort_columns)
def compute_median_absolute_deviations(columns: SortedColumns) -> FloatArray:
    """Each column's median absolute deviation, times 1.4826."""
    deviations = np.abs(columns.values - columns.compute_quantile(0.5))
    deviations.sort(axis=0)
    medians = SortedColumns(deviations, columns.scale_factors).compute_quantile(0.5)
    return multiply_with_overflow(1.4826 * medians, columns.scale_factors)


@unit_dependent_vector("statistics.t_mean", sort_columns)
def compute_trimmed_means(columns: SortedColumns) -> FloatArray:
    """Each column's mean without its lowest and highest fifth."""
    row_count = len(columns.values)
    trim_count = row_count // 5
    trimmed_values = columns.values[trim_count : row_count - trim_count]
    return trimmed_values.mean(axis=0) * columns.scale_factors


@intermediate(sort_columns)
def select_non_negative_columns(columns: SortedColumns) -> SortedColumns:
    column_mask = columns.values[0] >= 0
    if not column_mask.any():
        raise Undefined("every column has a negative value")
    return SortedColumns(columns.values[:, column_mask], columns.scale_factors[column_mask])


@unit_dependent_vector("statistics.g_mean", select_non_negative_columns)
def compute_geometric_means(columns: SortedColumns) -> FloatArray:
    """The geometric mean of each column that has no negative value."""
    with np.errstate(divide="ignore"):
        return np.exp(np.log(columns.values).mean(axis=0)) * columns.scale_factors


@unit_dependent_vector("statistics.h_mean", select_non_negative_columns)
def compute_harmonic_means(columns: SortedColumns) -> FloatArray:
    """The harmonic mean of each column that has no negative value."""
    with np.errstate(divide="ignore", over="ignore"):
        return columns.scale_factors / (1 / np.abs(columns.values)).mean(axis=0)


@measure("statistics.n_with_outliers", sort_columns, citation=RIVOLLI, version=ALL_COLUMNS_VERSION)
def count_columns_with_outliers(columns: SortedColumns) -> float:
    """The number of columns with a value over 1.5 interquartile ranges beyond a quartile."""
    lower_quartiles = columns.compute_quantile(0.25)
    upper_quartiles = columns.compute_quantile(0.75)
    max_distances = np.maximum(
        lower_quartiles - columns.values[0], columns.values[-1] - upper_quartiles
    )
    # Without the tolerance, rounding error would decide for values on a grid.
    has_outlier = max_distances * (1 - 1e-9) > 1.5 * (upper_quartiles - lower_quartiles)
    return int(np.count_nonzero(has_outlier))


@measure("statistics.n_normal", landmark_rows, citation=RIVOLLI)
def count_normal_columns(sample: Sample) -> float:
    """The number of columns whose normality the Shapiro-Wilk test does not reject, at 5%."""
    from scipy.stats import shapiro

    if len(sample) < 3:
        raise Undefined("it needs three rows")
    values = build_columns(sample).values
    varying_columns = values[:, np.ptp(values, axis=0) > 0]
    with ignore_warnings(UserWarning):
        p_values = shapiro(varying_columns, axis=0).pvalue
    return int(np.count_nonzero(p_values > 0.05))


@vector_measure("statistics.sparsity", general.get_source_rows, citation=RIVOLLI)
def compute_sparsity(sample: Sample) -> FloatArray:
    """How few values each column has: 0 if all differ, and 1 if all are the same."""
    distinct_counts = np.array([len(np.unique(column)) for column in sample.values.T])
    return (len(sample) / distinct_counts - 1) / (len(sample) - 1)


@intermediate(all_columns, request)
def compute_absolute_correlations(columns: Columns, request: MeasureRequest) -> FloatArray:
    if columns.values.shape[1] < 2:
        raise Undefined("it needs two columns")
    paired_columns = columns.values[:, :_MAX_PAIRED_COLUMNS]
    return np.abs(_core.compute_correlations(paired_columns, request.thread_count))


@unit_free_vector("statistics.cor", compute_absolute_correlations)
def get_pair_correlations(correlations: FloatArray) -> FloatArray:
    """The absolute correlation of each pair of columns."""
    return correlations[np.triu_indices(len(correlations), 1)]


@unit_dependent_vector("statistics.cov", compute_absolute_correlations, compute_column_moments)
def compute_pair_covariances(correlations: FloatArray, moments: Moments) -> FloatArray:
    """The absolute covariance of each pair of columns."""
    i, j = np.triu_indices(len(correlations), 1)
    covariances = correlations[i, j] * moments.std[i] * moments.std[j]
    return multiply_with_overflow(covariances, moments.scale_factors[i], moments.scale_factors[j])


@unit_dependent_vector(
    "statistics.eigenvalues", pca.compute_variance_percentages, compute_column_moments
)
def compute_eigenvalues(percentages: FloatArray, moments: Moments) -> FloatArray:
    """The variance of each principal component."""
    max_factor = moments.scale_factors.max()
    relative_stds = moments.std * (moments.scale_factors / max_factor)
    total_variance = (relative_stds**2).sum()
    return multiply_with_overflow(percentages / 100 * total_variance, max_factor, max_factor)
