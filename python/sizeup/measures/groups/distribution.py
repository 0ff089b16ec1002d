"""The study's ST2: histograms of the columns' moments and correlations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.data.target import SUPERVISED_TASKS, Task
from sizeup.measures.engine.cache import MeasureRequest, all_rows, request
from sizeup.measures.engine.citations import AMASYALI
from sizeup.measures.engine.histograms import OVERFLOW_REASON, Histogram, HistogramMeasures
from sizeup.measures.engine.registry import (
    ANY_TASK,
    REGRESSION,
    Intermediate,
    Undefined,
    intermediate,
    measure,
)
from sizeup.measures.intermediates.columns import (
    ALL_COLUMNS_VERSION,
    Columns,
    Moments,
    all_columns,
    compute_column_moments,
    indicator_columns,
    multiply_with_overflow,
)
from sizeup.utils.arrays import (
    FloatArray,
    compute_explained_fraction,
    compute_scale_factors,
    divide_or_zero,
)

study_measure = partial(measure, citation=AMASYALI)

_HIGH_CORRELATION = 0.5 + 1e-9
"""Columns with few values can have a correlation of exactly 0.5, up to rounding error."""


@dataclass(frozen=True)
class MomentStatistic:
    """An attribute of `Moments`, and the power of the column's unit in which it is measured."""

    get_values: Callable[[Moments], FloatArray]
    power: int
    title: str

    def rescale_values(self, moments: Moments, scale_factors: FloatArray) -> FloatArray:
        """Return the statistic of the columns after multiplying them by `scale_factors`."""
        factors = [scale_factors] * self.power
        return multiply_with_overflow(self.get_values(moments), *factors)

    def compute_scalar(self, moments: Moments) -> float:
        """Return the statistic of a single vector, in its original unit."""
        value = float(self.rescale_values(moments, moments.scale_factors)[0])
        if not np.isfinite(value):
            raise Undefined(OVERFLOW_REASON)
        return value

    def compute_histogram(self, moments: Moments) -> Histogram:
        """Bin the statistic. The frequencies use the largest column's unit, and cannot overflow."""
        max_factor = moments.scale_factors.max()
        relative_std = float((moments.std * moments.scale_factors / max_factor).max())
        relative_scale = relative_std**self.power
        relative_values = self.rescale_values(moments, moments.scale_factors / max_factor)
        frequencies = Histogram.from_values(relative_values, relative_scale).frequencies
        values = self.rescale_values(moments, moments.scale_factors)
        with np.errstate(over="ignore"):
            scale = relative_scale * max_factor**self.power
        is_in_range = np.abs(values).max() < 1e300 and scale < 1e300
        centres = Histogram.from_values(values, scale).centres if is_in_range else None
        return Histogram(centres, frequencies)


_SHAPE_STATISTICS = {
    "skew": MomentStatistic(lambda moments: moments.skewness, 0, "skewness"),
    "kurt": MomentStatistic(lambda moments: moments.kurtosis, 0, "kurtosis"),
    "mom3": MomentStatistic(lambda moments: moments.third, 3, "third central moment"),
    "mom4": MomentStatistic(lambda moments: moments.fourth, 4, "fourth central moment"),
}
_STATISTICS = {
    "mean": MomentStatistic(lambda moments: moments.mean, 1, "mean"),
    "std": MomentStatistic(lambda moments: moments.std, 1, "standard deviation"),
    **_SHAPE_STATISTICS,
}


def _declare_histogram(
    stem: str,
    source: Intermediate[Histogram],
    subject: str,
    tasks: tuple[Task, ...] = ANY_TASK,
    unit_free: bool = True,
) -> None:
    """Declare a shape, ten centres, ten frequencies, and four statistics of the frequencies."""
    measures = HistogramMeasures(source, subject, tasks, unit_free, ALL_COLUMNS_VERSION)
    measures.declare_shape(stem)
    measures.declare_centres(f"distribution.{stem}_")
    measures.declare_frequencies(f"distribution.{stem}_freq_")
    moments = Intermediate(lambda histogram: Moments.from_vector(histogram.frequencies), (source,))
    for name, statistic in _SHAPE_STATISTICS.items():
        study_measure(
            f"distribution.{stem}_freq_{name}",
            moments,
            meaning=f"The {statistic.title} of the ten frequencies in the histogram of {subject}.",
            tasks=tasks,
            unit_free=unit_free,
            version=ALL_COLUMNS_VERSION,
        )(statistic.compute_scalar)


@dataclass(frozen=True)
class CorrelationSummary:
    """The histogram of the correlations between columns, and the fraction that is high."""

    histogram: Histogram
    high_fraction: float


@intermediate(all_columns, request)
def summarise_correlations(columns: Columns, request: MeasureRequest) -> CorrelationSummary:
    if columns.values.shape[1] < 2:
        raise Undefined("it needs two columns")
    (centres, counts), high_count = _core.summarise_correlations(
        columns.values, _HIGH_CORRELATION, request.thread_count
    )
    return CorrelationSummary(Histogram.from_bins(centres, counts), high_count / sum(counts))


def _correlate_with_target(columns: Columns, moments: Moments, sample: Sample) -> FloatArray:
    """Compute Pearson's r; for classes the correlation ratio, which for two is the absolute r."""
    if sample.task == "classification":
        return np.sqrt(compute_explained_fraction(columns.values, sample.labels))
    y = sample.y / compute_scale_factors(sample.y)
    y -= y.mean()
    columns_and_means = zip(columns.values.T, moments.mean, strict=True)
    cross_products = np.array([(column - mean) @ y for column, mean in columns_and_means])
    norm_products = np.sqrt(moments.second * len(y) * (y @ y))
    return divide_or_zero(cross_products, norm_products).clip(-1, 1)


target_correlations = Intermediate(
    _correlate_with_target, (all_columns, compute_column_moments, all_rows)
)


@intermediate(indicator_columns, all_rows, request)
def compute_indicator_correlations(
    columns: Columns, sample: Sample, request: MeasureRequest
) -> FloatArray:
    """As `target_correlations`, but a boolean's missing values are a level, as in landmarks."""
    moments = Moments.from_columns(columns, request.thread_count)
    return _correlate_with_target(columns, moments, sample)


@intermediate(all_rows)
def compute_target_moments(sample: Sample) -> Moments:
    return Moments.from_vector(sample.y)


@study_measure(
    "distribution.corr_xx_high_fraction", summarise_correlations, version=ALL_COLUMNS_VERSION
)
def get_correlated_pair_fraction(summary: CorrelationSummary) -> float:
    """The fraction of pairs of columns whose absolute correlation is above 0.5."""
    return summary.high_fraction


@study_measure(
    "distribution.corr_xy_high_fraction",
    compute_indicator_correlations,
    tasks=SUPERVISED_TASKS,
    default=True,
)
def compute_correlated_column_fraction(correlations: FloatArray) -> float:
    """The fraction of columns whose absolute correlation with the target is above 0.5."""
    return float((np.abs(correlations) > _HIGH_CORRELATION).mean())


_declare_histogram(
    "corr_xx",
    Intermediate(lambda summary: summary.histogram, (summarise_correlations,)),
    "the correlations between columns",
)
_declare_histogram(
    "corr_xy",
    Intermediate(partial(Histogram.from_values, scale=1.0), (target_correlations,)),
    "the columns' correlations with the target",
    SUPERVISED_TASKS,
)


@intermediate(target_correlations, compute_column_moments, compute_target_moments)
def bin_correlations_over_stds(
    correlations: FloatArray, column_moments: Moments, target_moments: Moments
) -> Histogram:
    column_stds = column_moments.std * column_moments.scale_factors
    target_std = target_moments.std * target_moments.scale_factors
    geometric_means = np.sqrt(column_stds) * np.sqrt(target_std)
    return Histogram.from_values(divide_or_zero(correlations, geometric_means))


@intermediate(all_rows)
def bin_target(sample: Sample) -> Histogram:
    y = sample.y / compute_scale_factors(sample.y)
    return Histogram.from_values(y - y.min())


@intermediate(bin_target)
def sort_target_bins(histogram: Histogram) -> Histogram:
    return Histogram(None, np.sort(histogram.frequencies))


HistogramMeasures(bin_target, "the target", REGRESSION).declare_shape("y")
HistogramMeasures(
    bin_correlations_over_stds,
    "each correlation with the target over the geometric mean of the two standard deviations",
    REGRESSION,
    unit_free=False,
    version=ALL_COLUMNS_VERSION,
).declare_centres("distribution.corr_xy_over_std_")
HistogramMeasures(
    sort_target_bins, "the target, least frequent first", REGRESSION
).declare_frequencies("distribution.y_freq_sorted_")

for _name, _statistic in _STATISTICS.items():
    _declare_histogram(
        f"x_{_name}",
        Intermediate(_statistic.compute_histogram, (compute_column_moments,)),
        f"the columns' {_statistic.title}",
        unit_free=_statistic.power == 0,
    )
    study_measure(
        f"distribution.y_{_name}",
        compute_target_moments,
        meaning=f"The target's {_statistic.title}.",
        tasks=REGRESSION,
        unit_free=_statistic.power == 0,
        default=_statistic.power == 0,
    )(_statistic.compute_scalar)
