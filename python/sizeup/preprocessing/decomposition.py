"""Principal components, for the estimator, the statistical tests and the measures."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np

from sizeup import _core
from sizeup.utils.arrays import FloatArray
from sizeup.utils.errors import InputError


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The principal components of `values`, after each column is multiplied by its weight.

    `means` and `stds` describe the columns before weighting.
    """

    values: FloatArray
    means: FloatArray
    stds: FloatArray
    weights: FloatArray
    thread_count: int

    @classmethod
    def from_matrix(
        cls, values: FloatArray, standardise: bool, thread_count: int = 1
    ) -> Decomposition:
        """Decompose the correlation matrix if `standardise`, and otherwise the covariances."""
        if not values.flags.forc:
            values = np.ascontiguousarray(values)
        means, variances = _core.compute_moments(values, thread_count).T[:2]
        row_count = len(values)
        stds = np.sqrt(variances * row_count / max(row_count - 1, 1))
        weights = 1 / np.where(stds > 0, stds, 1) if standardise else np.ones(len(stds))
        return cls(values, means, stds, weights, thread_count)

    @property
    def _is_wide(self) -> bool:
        """Whether the Gram matrix of the rows, which has the same eigenvalues, is smaller."""
        return self.values.shape[1] > len(self.values)

    def _centre_and_weight(self) -> FloatArray:
        return (self.values - self.means) * self.weights

    @cached_property
    def _gram_matrix(self) -> FloatArray:
        """The covariances of the weighted columns, or their counterpart for rows if wide."""
        if self._is_wide:
            centred = self._centre_and_weight()
            return centred @ centred.T / max(len(centred) - 1, 1)
        weighted_stds = self.stds * self.weights
        correlations = _core.compute_correlations(self.values, self.thread_count)
        return correlations * np.outer(weighted_stds, weighted_stds)

    @cached_property
    def variances(self) -> FloatArray:
        """The variance of each component, descending. There is one for each column."""
        eigenvalues = np.linalg.eigvalsh(self._gram_matrix)[::-1].clip(min=0)
        return np.pad(eigenvalues, (0, self.values.shape[1] - len(eigenvalues)))

    @property
    def rank(self) -> int:
        """The number of variances that exceed the rounding error."""
        return int(np.count_nonzero(self.variances > 1e-12 * self.variances[0]))

    def count_components(self, retain: float) -> int:
        """Count the components that explain the fraction `retain`. An integer is the count."""
        max_count = self.rank if self._is_wide else len(self.variances)
        if isinstance(retain, Integral) and 1 <= int(retain) <= max_count:
            return int(retain)
        if isinstance(retain, Integral) or not (isinstance(retain, Real) and 0 < retain <= 1):
            raise InputError(
                f"Retain a fraction of the variance in (0, 1], or 1 to {max_count} components, "
                f"not {retain!r}."
            )
        cumulative_variances = self.variances.cumsum()
        required_variance = (retain - 1e-11) * cumulative_variances[-1]
        return 1 + int(np.count_nonzero(cumulative_variances < required_variance))

    def compute_axes(self, count: int) -> FloatArray:
        """Compute the first `count` axes as unit columns, whose largest entries are positive."""
        _, eigenvectors = np.linalg.eigh(self._gram_matrix)
        axes = eigenvectors[:, : -count - 1 : -1]
        if self._is_wide:
            axes = self._centre_and_weight().T @ axes
            axes /= np.linalg.norm(axes, axis=0).clip(min=1e-300)
        signs = np.where(axes.max(axis=0) >= -axes.min(axis=0), 1, -1)
        return axes * signs

    def compute_scores(self, count: int) -> FloatArray:
        """Project the rows on the first `count` axes."""
        return self._centre_and_weight() @ self.compute_axes(count)
