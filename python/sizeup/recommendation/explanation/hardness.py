"""The difficulty of a table, relative to the reference data sets."""

from dataclasses import dataclass

import pandas as pd

from sizeup.knowledge.percentiles import compute_fraction_below
from sizeup.measures.engine.registry import CATALOGUE
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.features import LANDMARK_LOSS_BY_METRIC, add_loss_suffix, select_landmarks

_INDICATOR_MEASURES = (
    "complexity.f1",
    "complexity.n1",
    "complexity.n3",
    "regression_complexity.s1",
    "regression_complexity.s3",
    "landmarks.linear",
)
"""For each of these, higher is harder."""
_NO_SIGNAL_RATIO = 0.95
_LABELS_BY_MAX_RATIO = {
    0.2: "Easy",
    0.45: "Fairly easy",
    0.7: "Moderately hard",
    _NO_SIGNAL_RATIO: "Hard",
}


@dataclass(frozen=True)
class HardnessIndicator:
    """One measure of hardness, and the fraction of the real reference data sets below it."""

    name: str
    value: float
    fraction_easier: float
    meaning: str


@dataclass(frozen=True)
class Hardness:
    """The difficulty of one table."""

    summary: str
    error_ratio: float | None
    """The lowest expected error divided by the constant baseline's; None if unknown."""
    indicators: list[HardnessIndicator]

    @property
    def beats_baseline(self) -> bool:
        """False if the lowest error is known to be nearly that of the constant baseline."""
        return self.error_ratio is None or self.error_ratio < _NO_SIGNAL_RATIO


def assess_hardness(
    measures: pd.Series, best_error: float, model: BaseMetaModel, is_verified: bool
) -> Hardness:
    """Compare a table with the real reference data sets."""
    references = model.reference_datasets
    reference_frame = references.measure_frame[references.scored_mask]
    indicators = _list_indicators(measures, reference_frame)
    if model.task == "clustering":
        return Hardness(_describe_cluster_agreement(1 - best_error), None, indicators)
    baseline_name = add_loss_suffix("landmarks.guess", model.loss)
    baseline_error = float(measures[baseline_name])
    if not baseline_error > 0:
        return Hardness("There are too few rows to tell.", None, indicators)

    landmarks = select_landmarks(reference_frame.columns, model.loss)
    landmark_ratio = measures[landmarks].min() / baseline_error
    if model.error_scale.metric in LANDMARK_LOSS_BY_METRIC:
        error_ratio = best_error / baseline_error
        if landmark_ratio >= _NO_SIGNAL_RATIO and not is_verified:
            # A predicted gain does not count if no landmark or verification confirms it.
            error_ratio = max(error_ratio, landmark_ratio)
        reference_errors = references.errors[references.scored_mask].min(axis=1)
        subject = "choice"
        baseline = f"the error of guessing ({baseline_error:.3f})"
    else:  # The baseline was not scored by this metric, so the landmarks are compared with it.
        error_ratio = landmark_ratio
        reference_errors = reference_frame[landmarks].min(axis=1).to_numpy()
        subject = "quick trial"
        baseline = "the error of guessing"

    reference_ratios = reference_errors / reference_frame[baseline_name]
    fraction_easier = min(compute_fraction_below(reference_ratios, error_ratio), 0.99)
    effect = f"removes {1 - error_ratio:.0%} of" if error_ratio < 1 else "does not lower"
    summary = (
        f"{_get_label(error_ratio)}: the best {subject} {effect} {baseline}. "
        f"That is harder than {fraction_easier:.0%} of {len(reference_frame):,} known tables."
    )
    return Hardness(summary, float(error_ratio), indicators)


def _list_indicators(measures: pd.Series, reference_frame: pd.DataFrame) -> list[HardnessIndicator]:
    indicators = []
    for name in _INDICATOR_MEASURES:
        if name in measures and pd.notna(measures[name]):
            value = float(measures[name])
            fraction = compute_fraction_below(reference_frame[name], value)
            indicators.append(HardnessIndicator(name, value, fraction, CATALOGUE[name].meaning))
    return indicators


def _get_label(error_ratio: float) -> str:
    for max_ratio, label in _LABELS_BY_MAX_RATIO.items():
        if error_ratio < max_ratio:
            return label
    return "Very hard"


def _describe_cluster_agreement(adjusted_rand_index: float) -> str:
    if adjusted_rand_index > 0.8:
        adverb = "likely"
    elif adjusted_rand_index > 0.4:
        adverb = "partly"
    else:
        adverb = "hardly"
    return (
        f"Clusters will {adverb} match groups that you have in mind: on known tables like this, "
        f"the best choice met theirs with an adjusted Rand index of {adjusted_rand_index:.2f}, "
        "where 1 is exact and 0 is chance."
    )
