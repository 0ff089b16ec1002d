"""Principal component analysis as a scikit-learn transformer."""

from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from sizeup.cluster.validation import validate_rows
from sizeup.data.frames import align_rows
from sizeup.preprocessing.decomposition import Decomposition
from sizeup.rendering import plots
from sizeup.utils.argument_types import FrameLike, PathLike, VectorLike
from sizeup.utils.arrays import FloatArray, divide_or_zero
from sizeup.utils.errors import InputError
from sizeup.utils.parallel import resolve_thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal component analysis.

    Parameters
    ----------
    n_components : float or int, default=0.95
        The fraction of the variance to retain or, as an integer, the number of components.
    standardise : bool, default=False
        Whether to divide each column by its standard deviation first, as columns with different
        units require. Reconstructions are in the original units in both cases.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    components_, explained_variance_, explained_variance_ratio_, mean_, n_components_
        As in scikit-learn's `PCA`.
    variance_fractions_ : ndarray
        The fraction of the variance in every component, retained or not.
    """

    def __init__(
        self, n_components: float = 0.95, *, standardise: bool = False, n_jobs: int | None = None
    ) -> None:
        self.n_components = n_components
        self.standardise = standardise
        self.n_jobs = n_jobs

    def fit(self, X: FrameLike, y: object = None) -> Self:
        """Compute the components of `X`. `y` is ignored."""
        X = validate_rows(self, X)
        if len(X) < 2:
            raise InputError("X must have at least two rows; got one sample.")
        thread_count = resolve_thread_count(self.n_jobs)
        decomposition = Decomposition.from_matrix(X, self.standardise, thread_count)
        component_count = decomposition.count_components(self.n_components)
        variances = decomposition.variances
        self.n_components_ = component_count
        self._n_features_out = component_count
        self.mean_ = decomposition.means
        self.weights_ = decomposition.weights
        self.components_ = decomposition.compute_axes(component_count).T
        self.variance_fractions_ = divide_or_zero(variances, variances.sum())
        self.explained_variance_ = variances[:component_count]
        self.explained_variance_ratio_ = self.variance_fractions_[:component_count]
        return self

    def transform(self, X: FrameLike) -> FloatArray:
        """Project the rows of `X` onto the components."""
        check_is_fitted(self)
        centred = validate_rows(self, X, reset=False) - self.mean_
        return centred @ (self.components_ * self.weights_).T

    def inverse_transform(self, X: FrameLike) -> FloatArray:
        """Reconstruct rows from their projections `X`."""
        check_is_fitted(self)
        return check_array(X) @ (self.components_ / self.weights_) + self.mean_

    def reconstruction_error(self, X: FrameLike) -> FloatArray:
        """Return each row's squared distance from its reconstruction, scaled as in `fit`."""
        reconstructed = self.inverse_transform(np.asarray(self.transform(X)))
        residuals = reconstructed - np.asarray(X, float)
        return ((residuals * self.weights_) ** 2).sum(axis=1)

    def scree(self, path: PathLike | None = None) -> Figure:
        """Plot each component's fraction of the variance, with the last retained one marked.

        Parameters
        ----------
        path : str or path-like, default=None
            A file to write, whose suffix sets the format.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        check_is_fitted(self)
        fractions = self.variance_fractions_[: max(30, self.n_components_)]
        index = pd.RangeIndex(1, len(fractions) + 1, name="component")
        curve = pd.Series(fractions, index, name="share of the variance")
        return plots.draw_and_save(lambda: plots.plot_curve(curve, self.n_components_), path)

    def view(
        self, X: FrameLike, labels: VectorLike | None = None, path: PathLike | None = None
    ) -> Figure:
        """Plot rows on the first two components.

        Parameters
        ----------
        X : frame or array
            The rows.
        labels : array-like, default=None
            The group of each row, which sets its colour. A Series is aligned with a frame's index.
        path : str or path-like, default=None
            A file to write, whose suffix sets the format.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        if isinstance(X, pd.DataFrame):
            labels = align_rows(labels, X.index, "labels")
        scores = np.asarray(self.transform(X))
        return plots.draw_and_save(
            lambda: plots.plot_projection(scores, self.variance_fractions_, labels), path
        )
