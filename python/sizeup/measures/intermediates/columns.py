"""A table as numeric columns without missing values, for measures that use no distances."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, all_rows, request, sampled_rows
from sizeup.measures.engine.registry import Intermediate, intermediate
from sizeup.preprocessing.encoding import Indicators, compute_medians
from sizeup.utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_scale_factors,
    divide_or_zero,
    to_unit_range,
)

ALL_COLUMNS_VERSION = 2
"""The version of the measures that are computed from `all_columns`."""


@dataclass(frozen=True, eq=False)
class Columns:
    """The numeric columns, imputed with the median, and then the categories as indicators.

    Each column is divided by its scale factor, a power of two, so that no moment overflows.
    """

    values: FloatArray
    scale_factors: FloatArray
    categories: tuple[range, ...] = ()
    """The column indices of each category's indicators."""


def write_numeric_columns(sample: Sample, out: FloatArray) -> FloatArray:
    """Write the scaled, imputed numeric columns to the start of `out`. Return the scale factors."""
    numeric_indices = np.flatnonzero(~sample.categorical)
    for output_index, input_index in enumerate(numeric_indices):
        out[:, output_index] = sample.values[:, input_index]
    numeric_values = out[:, : len(numeric_indices)]
    scale_factors = compute_scale_factors(numeric_values)
    numeric_values /= scale_factors
    has_missing = np.isnan(numeric_values.sum(axis=0))
    for index in np.flatnonzero(has_missing).tolist():
        column = numeric_values[:, index : index + 1]
        column[np.isnan(column)] = compute_medians(column)[0]
    return scale_factors


def build_columns(sample: Sample) -> Columns:
    """Scale and impute the numeric columns of `sample`, and encode its categories."""
    categories = (sample.values[:, index] for index in np.flatnonzero(sample.categorical))
    blocks = [Indicators.fit(column).apply(column) for column in categories]
    numeric_count = int((~sample.categorical).sum())
    indicator_count = sum(block.shape[1] for block in blocks)
    values = np.empty((len(sample), numeric_count + indicator_count), order="F")
    scale_factors = write_numeric_columns(sample, values)
    if blocks:
        np.concatenate(blocks, axis=1, out=values[:, numeric_count:])
    return _assemble_columns(values, scale_factors, blocks)


def _assemble_columns(
    values: FloatArray, numeric_factors: FloatArray, blocks: Sequence[BoolArray | FloatArray]
) -> Columns:
    """Wrap `values`, which holds one column for each of `numeric_factors` and then `blocks`."""
    numeric_count = len(numeric_factors)
    boundaries = accumulate((block.shape[1] for block in blocks), initial=numeric_count)
    categories = tuple(range(start, stop) for start, stop in pairwise(boundaries))
    scale_factors = np.append(numeric_factors, np.ones(values.shape[1] - numeric_count))
    return Columns(values, scale_factors, categories)


def scale_to_unit_grid(values: FloatArray) -> FloatArray:
    """Scale columns to [0, 1] and round them, so that a change of units preserves ties."""
    return np.rint(to_unit_range(values) * 2.0**34) / 2.0**34


indicator_columns = Intermediate(build_columns, (all_rows,))
"""Every row, with a boolean encoded as any other category."""
sampled_columns = Intermediate(build_columns, (sampled_rows,))


@intermediate(indicator_columns, all_rows)
def all_columns(columns: Columns, sample: Sample) -> Columns:
    """Every row, with a boolean as one column: 1 for true, 0 for false, the mean if missing."""
    if sample.true_codes is None:
        return columns
    numeric_count = np.count_nonzero(~sample.categorical)
    blocks = []
    for index, block in zip(np.flatnonzero(sample.categorical), columns.categories, strict=True):
        true_code = sample.true_codes[index]
        if np.isnan(true_code):
            blocks.append(columns.values[:, block])
        else:
            blocks.append(_encode_boolean(sample.values[:, index], true_code)[:, None])
    values = np.asfortranarray(np.hstack([columns.values[:, :numeric_count], *blocks]))
    return _assemble_columns(values, columns.scale_factors[:numeric_count], blocks)


def _encode_boolean(codes: FloatArray, true_code: float) -> FloatArray:
    missing_mask = np.isnan(codes)
    true_mask = codes == true_code
    true_fraction = true_mask.sum() / max(int((~missing_mask).sum()), 1)
    return np.where(missing_mask, true_fraction, true_mask)


@intermediate(sampled_columns)
def normalise_columns(columns: Columns) -> FloatArray:
    """Scale the sampled columns to [0, 1], in row-major order."""
    return np.ascontiguousarray(scale_to_unit_grid(columns.values))


@intermediate(sampled_rows)
def normalise_target(sample: Sample) -> FloatArray | IntArray:
    """Return the class labels of the sampled rows, or their targets scaled to [0, 1]."""
    return sample.labels if sample.task == "classification" else scale_to_unit_grid(sample.y)


@dataclass(frozen=True, eq=False)
class Moments:
    """The mean and central moments of each column, after division by its scale factor."""

    scale_factors: FloatArray
    mean: FloatArray
    second: FloatArray
    third: FloatArray
    fourth: FloatArray
    row_count: int

    @classmethod
    def from_columns(cls, columns: Columns, thread_count: int = 1) -> Moments:
        mean, second, third, fourth = _core.compute_moments(columns.values, thread_count).T
        return cls(columns.scale_factors, mean, second, third, fourth, len(columns.values))

    @classmethod
    def from_vector(cls, vector: FloatArray) -> Moments:
        column = vector[:, None]
        scale_factors = compute_scale_factors(column)
        return cls.from_columns(Columns(column / scale_factors, scale_factors))

    @property
    def std(self) -> FloatArray:
        """The sample standard deviation, with the divisor `row_count - 1`."""
        return np.sqrt(self.second * self.row_count / (self.row_count - 1))

    @property
    def skewness(self) -> FloatArray:
        return divide_or_zero(self.third, self.second**1.5)

    @property
    def kurtosis(self) -> FloatArray:
        """Pearson's kurtosis, which is 3 for a normal distribution."""
        return divide_or_zero(self.fourth, self.second**2)


@intermediate(all_columns, request)
def compute_column_moments(columns: Columns, request: MeasureRequest) -> Moments:
    return Moments.from_columns(columns, request.thread_count)


def multiply_with_overflow(values: FloatArray, *factors: FloatArray | float) -> FloatArray:
    """Multiply by each factor in turn. The product may overflow to infinity, but is never NaN."""
    with np.errstate(over="ignore"):
        for factor in factors:
            values = values * factor
    return values
