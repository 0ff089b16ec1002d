"""Planes that separate two classes: by Smith's (1968) linear programme, and by the hinge loss."""

from typing import NamedTuple

import numpy as np

from sizeup.learners.linear_svm import fit_linear_svc
from sizeup.measures.engine.registry import intermediate
from sizeup.measures.intermediates.class_pairs import (
    PairRows,
    concatenate_with_signs,
    find_pair_rows,
)
from sizeup.measures.intermediates.columns import normalise_columns
from sizeup.measures.intermediates.geometry import Interpolation, draw_interpolation
from sizeup.utils.arrays import FloatArray

_MAX_PROGRAMME_ROWS = 5000
"""The row limit for one pair of classes: the linear programme takes about cubic time."""
_MARGIN_TOLERANCE = 1e-6
"""A smaller difference in margin is the solver's error."""


class PlaneScores(NamedTuple):
    """How well a plane separates two classes."""

    loss: float
    training_error: float
    interpolated_error: float


def fit_min_slack_plane(points: FloatArray, signs: FloatArray) -> FloatArray:
    """Return the weights, with the bias last, that minimise the sum of max(0, 1 - margin).

    The dual is solved, since it has a constraint for each column and not for each row.
    """
    from scipy.optimize import linprog

    signed_points = signs[:, None] * np.column_stack([points, np.ones(len(points))])
    solution = linprog(
        -np.ones(len(points)),
        A_eq=signed_points.T,
        b_eq=np.zeros(signed_points.shape[1]),
        bounds=(0, 1),
        method="highs-ipm",
        options={"presolve": False},
    )
    if not solution.success:
        raise RuntimeError(f"the linear programme failed: {solution.message}")
    return -solution.eqlin.marginals


@intermediate(normalise_columns, draw_interpolation)
def interpolate_points(points: FloatArray, interpolation: Interpolation) -> FloatArray:
    return interpolation.interpolate_rows(points, points.shape[1])


@intermediate(normalise_columns, interpolate_points, find_pair_rows)
def score_min_slack_planes(
    points: FloatArray, interpolated: FloatArray, pairs: list[PairRows]
) -> PlaneScores:
    """Score the plane of minimum slack, averaged over class pairs. The loss is the mean slack."""
    scores = []
    for first, second in pairs:
        # The rows are shuffled, so a prefix is a random sample.
        fraction = min(1.0, _MAX_PROGRAMME_ROWS / (len(first) + len(second)))
        prefixes = [indices[: int(np.ceil(fraction * len(indices)))] for indices in (first, second)]
        row_indices, signs = concatenate_with_signs(*prefixes)
        plane = fit_min_slack_plane(points[row_indices], signs)
        margins = _compute_margins(plane, points[row_indices], signs)
        new_margins = _compute_margins(plane, interpolated[row_indices], signs)
        slack = np.where(margins < 1 - _MARGIN_TOLERANCE, 1 - margins, 0.0)
        scores.append(_build_scores(slack.mean(), margins, new_margins))
    return _average_scores(scores)


@intermediate(normalise_columns, interpolate_points, find_pair_rows)
def score_svm_planes(
    points: FloatArray, interpolated: FloatArray, pairs: list[PairRows]
) -> PlaneScores:
    """Score a linear SVM on each class pair's standardised columns, averaged over the pairs.

    The loss is e / (1 + e), where e sums the misclassified rows' margins and divides by all rows.
    """
    scores = []
    for first, second in pairs:
        row_indices, signs = concatenate_with_signs(first, second)
        origin = points[row_indices[0]]
        train = points[row_indices] - origin
        test = interpolated[row_indices] - origin
        means = train.mean(axis=0)
        stds = train.std(axis=0, ddof=1)
        varying_mask = stds > 0
        train = (train - means)[:, varying_mask] / stds[varying_mask]
        test = (test - means)[:, varying_mask] / stds[varying_mask]
        plane = fit_linear_svc(train, signs)
        margins = _compute_margins(plane, train, signs)
        new_margins = _compute_margins(plane, test, signs)
        violation = -margins[margins < -_MARGIN_TOLERANCE].sum() / len(row_indices)
        loss = violation / (1 + violation) + 0.0  # Adding zero turns -0.0 into 0.0.
        scores.append(_build_scores(loss, margins, new_margins))
    return _average_scores(scores)


def _compute_margins(plane: FloatArray, points: FloatArray, signs: FloatArray) -> FloatArray:
    return signs * (points @ plane[:-1] + plane[-1])


def _compute_error_rate(margins: FloatArray) -> float:
    """Count a point on the plane as half an error."""
    return float(np.where(np.abs(margins) < _MARGIN_TOLERANCE, 0.5, margins < 0).mean())


def _build_scores(loss: float, margins: FloatArray, new_margins: FloatArray) -> PlaneScores:
    return PlaneScores(loss, _compute_error_rate(margins), _compute_error_rate(new_margins))


def _average_scores(scores: list[PlaneScores]) -> PlaneScores:
    return PlaneScores(*np.mean(scores, axis=0).tolist())
