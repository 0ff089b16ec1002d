"""Kernel ridge regression as plain arrays."""

from dataclasses import dataclass

import numpy as np

from sizeup.utils.arrays import FloatArray, IntArray, compute_squared_distances

_PENALTY = 0.5


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """A Gaussian kernel regression. The caller retains the training points."""

    width: float
    """The median squared distance between training points."""
    target_mean: FloatArray
    dual_coefficients: FloatArray

    @classmethod
    def fit(
        cls, points: FloatArray, targets: FloatArray, weights: FloatArray, groups: IntArray
    ) -> tuple[KernelRidge, FloatArray]:
        """Return the model, and each training point's targets as predicted without its group."""
        squared_distances = compute_squared_distances(points, points)
        width = float(np.median(squared_distances)) or 1.0
        inverse = np.linalg.inv(np.exp(-squared_distances / width) + np.diag(_PENALTY / weights))
        target_mean = targets.mean(axis=0)
        dual_coefficients = inverse @ (targets - target_mean)
        # A diagonal block of the inverse gives a group's held-out residuals without refitting.
        holdout_predictions = targets.copy()
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            block = inverse[np.ix_(members, members)]
            holdout_predictions[members] -= np.linalg.solve(block, dual_coefficients[members])
        return cls(width, target_mean, dual_coefficients), holdout_predictions

    def predict(self, points: FloatArray, training_points: FloatArray) -> FloatArray:
        kernel = np.exp(-compute_squared_distances(points, training_points) / self.width)
        return self.target_mean + kernel @ self.dual_coefficients
