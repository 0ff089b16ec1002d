"""Stage 2 of `recommend`: measuring the table, on a subsample if a deadline requires it."""

import math
from dataclasses import dataclass
from time import monotonic

import numpy as np
import pandas as pd

from sizeup.data.sample import Sample
from sizeup.measures.profile import measure_sample
from sizeup.metamodels.training_data import list_input_measures
from sizeup.recommendation.extrapolation import (
    extrapolate_measures,
    measure_full_sample,
    measure_supervised,
)
from sizeup.recommendation.subsample import Shape, draw_subsample

_MIN_ROW_COUNT = 200
"""The size of the first subsample, which is measured regardless of the deadline."""
_ROW_COUNT_GROWTH = 1.25
_MIN_COST_RATIO = 1.4
_MAX_COST_RATIO = 6.0
"""A subsample costs between these multiples of the one before it."""
_FIXED_COST = 10_000
"""The fixed cost of measuring a sample, in the units of `Shape.cost`."""
_COST_WITHOUT_CURVES = 0.6
"""The relative cost of measuring every row, which needs no learning curves."""
_OMISSION_UNCERTAINTY = 0.15
"""Extrapolation amount, in log error, for each factor of e in omitted rows, columns or classes."""


@dataclass(frozen=True, eq=False)
class MetaFeatureVector:
    """A table's measures, extrapolated to its full size."""

    values: pd.Series
    extrapolation_amount: float
    """The size of the extrapolation, in log error."""
    shape: Shape
    """The shape of the sample that was measured."""


def compute_meta_features(
    sample: Sample, seed: int, thread_count: int, deadline: float = math.inf
) -> MetaFeatureVector:
    """Measure as much of `sample` as is expected to finish by `deadline`, a monotonic time.

    Subsamples of growing size are measured, and the duration of each predicts that of the next.
    With enough time, the result is that of `measure_full_sample`.
    """
    full_shape = Shape.from_sample(sample)
    shape = full_shape.limit_to(_MIN_ROW_COUNT)
    full_cost = full_shape.cost
    if full_shape.row_count == len(sample):
        full_cost *= _COST_WITHOUT_CURVES
    if math.isinf(deadline) or full_cost <= _MIN_COST_RATIO * shape.cost:
        shape = full_shape
    while shape != full_shape:
        start_time = monotonic()
        result = _measure_subsample(sample, shape, seed, thread_count)
        end_time = monotonic()
        time_ratio = max(deadline - end_time, 0) / max(end_time - start_time, 1e-6)
        if _FIXED_COST + full_cost <= time_ratio * (_FIXED_COST + shape.cost):
            break
        next_shape = _select_next_shape(shape, full_shape, min(time_ratio, _MAX_COST_RATIO))
        if next_shape is None:
            return result
        shape = next_shape
    values, extrapolation_amount = measure_full_sample(sample, seed, thread_count)
    return MetaFeatureVector(values, extrapolation_amount, full_shape)


def _select_next_shape(shape: Shape, full_shape: Shape, max_cost_ratio: float) -> Shape | None:
    """Return the largest affordable shape, or None if it costs too little more than `shape`."""
    min_cost = _MIN_COST_RATIO * (_FIXED_COST + shape.cost) - _FIXED_COST
    max_cost = max_cost_ratio * (_FIXED_COST + shape.cost) - _FIXED_COST
    next_shape = shape
    row_count = _MIN_ROW_COUNT
    while (candidate := full_shape.limit_to(row_count)).cost <= max_cost:
        next_shape = candidate
        row_count = int(row_count * _ROW_COUNT_GROWTH)
    return next_shape if next_shape.cost >= min_cost else None


def _measure_subsample(
    sample: Sample, shape: Shape, seed: int, thread_count: int
) -> MetaFeatureVector:
    subsample = draw_subsample(sample, shape, seed).subsample_in_canonical_order(None, seed)
    values = measure_supervised(subsample, seed, thread_count, with_curves=True)
    values, extrapolation_amount = extrapolate_measures(values, len(sample))
    input_measures = list_input_measures(sample.task)
    general_measures = [measure for measure in input_measures if measure.group == "general"]
    values.update(measure_sample(sample, general_measures, None, seed, thread_count).values)
    if subsample.n_classes < sample.n_classes:
        values = _extrapolate_classes(values, subsample, sample)
    measured_shape = Shape.from_sample(subsample)
    full_shape = Shape.from_sample(sample)
    log_omission_ratio = (
        math.log(full_shape.row_count / measured_shape.row_count)
        + math.log(full_shape.column_count / measured_shape.column_count)
        + math.log(max(full_shape.class_count, 1) / max(measured_shape.class_count, 1))
    )
    extrapolation_amount += _OMISSION_UNCERTAINTY * log_omission_ratio
    return MetaFeatureVector(values, extrapolation_amount, measured_shape)


def _extrapolate_classes(values: pd.Series, subsample: Sample, sample: Sample) -> pd.Series:
    """Scale each landmark's odds of error as the omitted classes scale the random baseline's.

    The area under the ROC curve is of one class against the rest, so it is not scaled.
    """
    odds_ratio = _compute_baseline_odds(sample) / _compute_baseline_odds(subsample)
    names = values.index[values.index.str.startswith("landmarks.")]
    names = names[~names.str.endswith("_auc")]
    scale_factors = np.where(names.str.endswith("_brier"), 2.0, 1.0)  # It is stored halved.
    errors = (values[names] * scale_factors).clip(upper=1)
    extrapolated_values = values.copy()
    extrapolated_values[names] = (
        odds_ratio * errors / (1 - errors + odds_ratio * errors) / scale_factors
    )
    return extrapolated_values


def _compute_baseline_odds(sample: Sample) -> float:
    """Return the odds that two random rows differ in class."""
    proportions = np.bincount(sample.labels) / len(sample)
    return float(1 / (proportions @ proportions) - 1)
