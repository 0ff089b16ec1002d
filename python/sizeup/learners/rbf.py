"""A normalised radial basis function network."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from sizeup.learners.base import WeakRegressor, resolve_random_state
from sizeup.learners.gaussians import Gaussians, fit_random_kmeans
from sizeup.learners.model_structures import format_coefficient
from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import FloatArray, UnitRange
from sizeup.utils.validation import check_count, check_number


class RBFNetworkRegressor(WeakRegressor):
    """Least squares on the memberships of Gaussians that are centred by k-means, as in Weka.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of Gaussians.
    min_std_fraction : float, default=0.1
        If a Gaussian's standard deviation in a column is at most this fraction of the column's,
        the column's is used.
    random_state : int or RandomState, default=None
        The seed of the k-means initialisation.

    Attributes
    ----------
    centres_ : ndarray of shape (n_clusters, n_features)
        Each Gaussian's mean.
    values_ : ndarray of shape (n_clusters,)
        The prediction for a row with membership 1 in each Gaussian.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        min_std_fraction: float = 0.1,
        random_state: RandomStateLike = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_std_fraction = min_std_fraction
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the Gaussians, and then their output values."""
        check_count("n_clusters", self.n_clusters, 1)
        check_number("min_std_fraction", self.min_std_fraction, 0)
        data = self._prepare_training_data(X, y)
        self.scale_factors_ = data.scale_factors
        self.range_ = UnitRange.from_values(data.X)
        points = self.range_.apply(data.X)
        self.gaussians_ = self._fit_gaussians(points)
        self.centres_ = self.range_.invert(self.gaussians_.means) * data.scale_factors
        scaled_values = np.linalg.lstsq(self._compute_memberships(points), data.y, rcond=1e-7)[0]
        self.values_ = scaled_values * data.y_scale_factor
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the mean of the Gaussians' values, weighted by each row's memberships."""
        X = self._validate_rows(X)
        points = self.range_.apply(X / self.scale_factors_).clip(-1e6, 1e6)
        return self._compute_memberships(points) @ self.values_

    def _fit_gaussians(self, points: FloatArray) -> Gaussians:
        rng = resolve_random_state(self.random_state)
        labels = fit_random_kmeans(points, self.n_clusters, start_count=1, rng=rng)
        clusters = Gaussians.fit(points, labels, max_iterations=0)
        column_variances = points.var(axis=0).clip(min=1e-12)
        is_above_minimum = clusters.variances > self.min_std_fraction**2 * column_variances
        variances = np.where(is_above_minimum, clusters.variances, column_variances)
        weights = (np.bincount(labels) + 1).astype(float)
        return Gaussians(weights, clusters.means, variances)

    def _compute_memberships(self, points: FloatArray) -> FloatArray:
        return softmax(self.gaussians_.compute_log_joint(points), axis=1)

    def _format_model(self, feature_names: list[str]) -> Iterator[str]:
        for centre, value in zip(self.centres_, self.values_, strict=True):
            location = ", ".join(
                f"{name} = {format_coefficient(coordinate)}"
                for name, coordinate in zip(feature_names, centre, strict=True)
            )
            yield f"near {location}: y = {format_coefficient(value)}"
