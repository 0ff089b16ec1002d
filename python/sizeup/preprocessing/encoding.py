"""Encoding typed values as a numeric matrix: missing values imputed, categories as indicators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sizeup.data.schema import Column
from sizeup.preprocessing.weekdays import build_weekday_column, compute_weekdays, resolves_weekdays
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray, compute_scale_factors

MAX_INDICATORS = 32
"""The maximum number of columns for one category. Rarer levels are pooled in the last."""
_MAX_Z_SCORE = 1e6
"""New values are clipped to this many standard deviations, so that they fit float32."""


def to_level_codes(column: FloatArray) -> IntArray:
    """Convert a category to integer codes, where 0 is the level of missing values."""
    return np.nan_to_num(column + 1, nan=0).astype(np.int64)


def compute_medians(numbers: FloatArray) -> FloatArray:
    """Compute each column's median for imputation; 0 for a column without values."""
    medians = np.zeros(numbers.shape[1])
    for index, column in enumerate(numbers.T):
        non_missing = column[~np.isnan(column)]
        if len(non_missing):
            medians[index] = np.median(non_missing / 2) * 2  # Halving prevents overflow.
    return medians


@dataclass(frozen=True, eq=False)
class Indicators:
    """One-hot encoding: the levels that have a column, and whether the others share one more."""

    levels: IntArray
    pooled: bool

    @classmethod
    def fit(cls, column: FloatArray) -> Indicators:
        counts = np.bincount(to_level_codes(column))
        levels_by_frequency = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        if len(levels_by_frequency) <= 2:  # A second column would be the complement of the first.
            return cls(levels_by_frequency[-1:], pooled=False)
        repeated_levels = levels_by_frequency[counts[levels_by_frequency] > 1]
        if len(repeated_levels) == len(levels_by_frequency) <= MAX_INDICATORS:
            return cls(levels_by_frequency, pooled=False)
        return cls(repeated_levels[: MAX_INDICATORS - 1], pooled=True)

    def apply(self, column: FloatArray) -> BoolArray:
        indicators = to_level_codes(column)[:, None] == self.levels
        if not self.pooled:
            return indicators
        return np.column_stack([indicators, ~indicators.any(axis=1)])

    def build_names(self, column: Column) -> list[str]:
        names = [f"{column.name} is {_get_level_name(column, code)}" for code in self.levels]
        if self.pooled:
            names.append(f"{column.name} is rare")
        return names


@dataclass(frozen=True, eq=False)
class OrderedLevels:
    """Cumulative indicators of levels in ascending order of mean target (Breiman et al. 1984).

    Each column means 'this level or a later one', so one split can separate any high levels from
    the low ones. Rare and unseen levels are treated as average.
    """

    levels: IntArray
    default_rank: int
    """The position of rare and unseen levels in the order."""

    @classmethod
    def fit(cls, column: FloatArray, y: FloatArray) -> OrderedLevels:
        codes = to_level_codes(column)
        counts = np.bincount(codes)
        level_count = min(np.sum(counts > 1), MAX_INDICATORS)
        frequent_levels = np.argsort(-counts, kind="stable")[:level_count]
        y = y / compute_scale_factors(y)
        residual_sums = np.bincount(codes, y - y.mean())
        mean_residuals = (residual_sums[frequent_levels] / counts[frequent_levels]).round(12)
        below_average_count = int(np.count_nonzero(mean_residuals < 0))
        last_rank = max(len(frequent_levels) - 1, 0)
        ordered_levels = frequent_levels[np.argsort(mean_residuals, kind="stable")]
        return cls(ordered_levels, min(below_average_count, last_rank))

    def apply(self, column: FloatArray) -> BoolArray:
        level_count = len(self.levels)
        one_hot = to_level_codes(column)[:, None] == self.levels
        ranks = np.where(one_hot.any(axis=1), one_hot @ np.arange(level_count), self.default_rank)
        return ranks[:, None] >= np.arange(1, max(level_count, 2))

    def build_names(self, column: Column) -> list[str]:
        level_names = [_get_level_name(column, code) for code in self.levels]
        subsets = (", ".join(level_names[rank:]) for rank in range(1, max(len(level_names), 2)))
        return [f"{column.name} in {{{subset}}}" for subset in subsets]


def _extract_categories(
    values: FloatArray, categorical: BoolArray, weekday_indices: list[int]
) -> list[FloatArray]:
    weekdays = [compute_weekdays(values[:, index]) for index in weekday_indices]
    return [*values[:, categorical].T, *weekdays]


def _get_level_name(column: Column, code: int) -> str:
    return ("missing", *column.levels, "unseen")[code]


@dataclass(frozen=True, eq=False)
class Encoding:
    """The input of learners: standardised numbers, missing-value indicators, then categories."""

    categorical: BoolArray
    scale_factors: FloatArray
    fill_values: FloatArray
    mean: FloatArray
    std: FloatArray
    has_missing: BoolArray
    indicators: tuple[Indicators | OrderedLevels, ...]
    weekday_indices: list[int]
    """The date columns whose weekday is one more category."""

    @classmethod
    def fit(
        cls,
        values: FloatArray,
        categorical: BoolArray,
        y: FloatArray | None = None,
        date_indices: Sequence[int] = (),
    ) -> Encoding:
        """Fit the encoding. A numeric `y` orders the levels. Dates may add their weekday."""
        weekday_indices = [index for index in date_indices if resolves_weekdays(values[:, index])]
        numbers = values[:, ~categorical]
        scale_factors = compute_scale_factors(numbers)
        numbers /= scale_factors
        missing_mask = np.isnan(numbers)
        has_missing = np.asarray(missing_mask.any(axis=0))
        # The mean applies only to new rows, in a column that was complete in training.
        fill_values = numbers.mean(axis=0)
        fill_values[has_missing] = compute_medians(numbers[:, has_missing])
        np.copyto(numbers, fill_values, where=missing_mask)
        indicators = tuple(
            Indicators.fit(column) if y is None else OrderedLevels.fit(column, y)
            for column in _extract_categories(values, categorical, weekday_indices)
        )
        return cls(
            categorical=categorical,
            scale_factors=scale_factors,
            fill_values=fill_values,
            mean=numbers.mean(axis=0),
            std=np.where(np.ptp(numbers, axis=0) > 0, numbers.std(axis=0), np.inf),
            has_missing=has_missing,
            indicators=indicators,
            weekday_indices=weekday_indices,
        )

    def apply(self, values: FloatArray, standardise: bool = True) -> FloatArray:
        """Encode typed values. Without `standardise`, numbers keep their units."""
        with np.errstate(over="ignore", invalid="ignore"):
            numbers = values[:, ~self.categorical] / self.scale_factors
            missing_mask = np.isnan(numbers)
            np.copyto(numbers, self.fill_values, where=missing_mask)
            if standardise:
                numbers -= self.mean
                numbers /= self.std
                numbers[np.isnan(numbers)] = 0
                numbers.clip(-_MAX_Z_SCORE, _MAX_Z_SCORE, out=numbers)
            else:
                numbers = np.nan_to_num(numbers * self.scale_factors)
        categories = _extract_categories(values, self.categorical, self.weekday_indices)
        blocks: list[FloatArray | BoolArray] = [numbers, missing_mask[:, self.has_missing]]
        for encoder, column in zip(self.indicators, categories, strict=True):
            blocks.append(encoder.apply(column))
        return np.ascontiguousarray(np.concatenate(blocks, axis=1, dtype=float))

    def build_names(self, features: Sequence[Column]) -> list[str]:
        """Build a name for each column that `apply` returns."""
        numeric_names = [feature.name for feature in features if not feature.is_categorical]
        incomplete_names = np.array(numeric_names, object)[self.has_missing]
        names = numeric_names + [f"{name} is missing" for name in incomplete_names]
        categories = [feature for feature in features if feature.is_categorical]
        categories += [build_weekday_column(features[index]) for index in self.weekday_indices]
        for encoder, column in zip(self.indicators, categories, strict=True):
            names += encoder.build_names(column)
        return names
