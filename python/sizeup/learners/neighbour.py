"""Nearest-neighbour regression that does not depend on the order of tied rows."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import RegressorMixin

from sizeup import _core
from sizeup.learners.base import Learner
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray, UnitRange
from sizeup.utils.formatting import format_count
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_number


class OneNNRegressor(RegressorMixin, Learner):
    """The mean target of all the rows that tie for nearest, on columns scaled to [0, 1].

    A query value outside a column's range extends that range for the query, so that no column
    dominates the distance.

    Parameters
    ----------
    tolerance : float, default=1e-9
        Distances within this relative difference are tied. With 0, as in Weka, rounding error
        breaks some true ties.
    n_jobs : int, default=None
        The number of threads; by default `OMP_NUM_THREADS` or every core.
    """

    def __init__(self, *, tolerance: float = 1e-9, n_jobs: int | None = None) -> None:
        self.tolerance = tolerance
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store each distinct row, with its count and the sum of its targets."""
        check_number("tolerance", self.tolerance, 0)
        data = self._prepare_training_data(X, y)
        self.scale_factors_ = data.scale_factors
        self.y_scale_factor_ = data.y_scale_factor
        self.range_ = UnitRange.from_values(data.X)
        scaled = self.range_.apply(data.X)
        row_bytes = scaled.view(f"V{scaled[0].nbytes}")[:, 0]
        _, first_indices, point_indices = np.unique(
            row_bytes, return_index=True, return_inverse=True
        )
        self.points_ = scaled[first_indices]
        self.counts_ = np.bincount(point_indices)
        self.sums_ = np.bincount(point_indices, data.y)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the mean target of each row's nearest training rows."""
        X = self._validate_rows(X)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = self.range_.apply(X / self.scale_factors_)
            queries = np.nan_to_num(scaled).clip(-1e4, 1e4)
        is_in_range = ((queries >= 0) & (queries <= 1)).all(axis=1)
        predictions = np.empty(len(X))
        predictions[is_in_range] = self._predict_in_range(queries[is_in_range])
        for row_index in np.flatnonzero(~is_in_range):
            predictions[row_index] = self._predict_out_of_range(queries[row_index])
        return predictions * self.y_scale_factor_

    def _predict_in_range(self, queries: FloatArray) -> FloatArray:
        """Search for more neighbours of each query until the last one is not tied."""
        thread_count = resolve_thread_count(self.n_jobs)
        points = _core.Points(self.points_, queries.shape[1], "euclidean", thread_count)
        means = np.empty(len(queries))
        pending = np.arange(len(queries))
        neighbour_count = 1
        while len(pending):
            neighbour_count = min(4 * neighbour_count, len(self.points_))
            point_indices, distances = points.find_nearest(queries[pending], neighbour_count)
            shape = (len(pending), neighbour_count)
            means[pending], is_tied = self._average_tied_targets(
                point_indices.reshape(shape), distances.reshape(shape)
            )
            has_more_points = neighbour_count < len(self.points_)
            pending = pending[is_tied[:, -1] & has_more_points]
        return means

    def _predict_out_of_range(self, query: FloatArray) -> float:
        extended_ranges = np.maximum(query, 1) - np.minimum(query, 0)
        distances = cdist([query], self.points_, w=extended_ranges**-2.0)
        means, _ = self._average_tied_targets(slice(None), distances)
        return means[0]

    def _average_tied_targets(
        self, point_indices: IntArray | slice, distances: FloatArray
    ) -> tuple[FloatArray, BoolArray]:
        """Return each query's mean target over the points tied for nearest, and their mask."""
        is_tied = distances <= distances.min(axis=1, keepdims=True) * (1 + self.tolerance)
        target_sums = (self.sums_[point_indices] * is_tied).sum(axis=1)
        row_counts = (self.counts_[point_indices] * is_tied).sum(axis=1)
        return target_sums / row_counts, is_tied

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        return [f"the nearest of {format_count(len(self.points_), 'distinct row')}"]
