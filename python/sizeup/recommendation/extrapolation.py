"""Measuring a bounded number of rows, and extrapolating the measures to the full table."""

import numpy as np
import pandas as pd

from sizeup.data.sample import Sample
from sizeup.measures.groups import structure
from sizeup.measures.groups.landmarks import LANDMARKERS
from sizeup.measures.landmarking.folds import MAX_ALL_FOLDS_ROWS, MAX_LANDMARK_ROWS, THINNING_FACTOR
from sizeup.measures.landmarking.losses import OTHER_LOSSES, from_log_error, to_log_error
from sizeup.measures.presets import select_measures
from sizeup.measures.profile import measure_sample
from sizeup.metamodels.features import add_loss_suffix
from sizeup.metamodels.training_data import list_input_measures

_SLOPE_DECAY_SCALE = 3.0
"""A learning curve's log-log slope falls by a factor of e as the log row count rises by this."""


def measure_full_sample(sample: Sample, seed: int, thread_count: int) -> tuple[pd.Series, float]:
    """Return the meta-model's measures, and the size of their extrapolation in log error."""
    if sample.task == "unsupervised":
        subsample = sample.subsample_in_canonical_order(structure.MAX_CLUSTERED_ROWS, seed)
        measures = list_input_measures("clustering")
        return measure_sample(subsample, measures, None, seed, thread_count).values, 0.0
    subsample = sample.subsample_in_canonical_order(MAX_LANDMARK_ROWS, seed)
    is_partial = len(subsample) < len(sample)
    values = measure_supervised(subsample, seed, thread_count, with_curves=is_partial)
    if is_partial:
        return extrapolate_measures(values, len(sample))
    return values, 0.0


def measure_supervised(
    sample: Sample, seed: int, thread_count: int, *, with_curves: bool
) -> pd.Series:
    """Compute the meta-model's measures, and optionally the curves for `extrapolate_measures`."""
    measures = list_input_measures(sample.task)
    if with_curves:
        measures += select_measures("curves", sample.task)
    if len(sample) <= MAX_ALL_FOLDS_ROWS:
        return measure_sample(sample, measures, None, seed, thread_count).values
    pair_measures = [measure for measure in measures if measure.group.endswith("complexity")]
    other_measures = [measure for measure in measures if measure not in pair_measures]
    pair_results = measure_sample(sample, pair_measures, MAX_ALL_FOLDS_ROWS, seed, thread_count)
    other_results = measure_sample(sample, other_measures, None, seed, thread_count)
    return pd.concat([pair_results.values, other_results.values])


def extrapolate_measures(measures: pd.Series, row_count: int) -> tuple[pd.Series, float]:
    """Move each landmark along its learning curve to `row_count` rows.

    Returns the measures, and the median decrease in log error of the five best landmarks.
    """
    log_growth = np.log(row_count / measures["general.n_rows"])
    observed_log_growth = np.log(THINNING_FACTOR)
    remaining_decay = -np.expm1(-log_growth / _SLOPE_DECAY_SCALE)
    decrease_ratio = remaining_decay / np.expm1(observed_log_growth / _SLOPE_DECAY_SCALE)
    extrapolated = measures.copy()
    decreases = {}
    for name in LANDMARKERS:
        if f"curves.{name}" not in measures:
            continue
        landmark = f"landmarks.{name}"
        decreases[landmark] = decrease_ratio * np.fmax(measures[f"curves.{name}"], 0)
        loss_names = [add_loss_suffix(landmark, loss) for loss in ("", *OTHER_LOSSES)]
        present_names = measures.index.intersection(loss_names)
        log_errors = to_log_error(measures[present_names].to_numpy()) - decreases[landmark]
        extrapolated[present_names] = from_log_error(log_errors).clip(0)
    is_per_row = extrapolated.index.str.endswith("_per_row")
    extrapolated[is_per_row] *= measures["general.n_rows"] / row_count
    extrapolated["general.n_rows"] = row_count
    best_landmarks = extrapolated[list(decreases)].sort_values().index[:5]
    return extrapolated, float(np.median([decreases[name] for name in best_landmarks]))
