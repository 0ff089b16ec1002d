"""k-modes and k-prototypes (Huang 1998)."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from sizeup import _core
from sizeup.cluster.metrics import compute_silhouette
from sizeup.cluster.validation import check_cluster_count
from sizeup.learners.base import resolve_random_state
from sizeup.utils.argument_types import FrameLike, RandomStateLike
from sizeup.utils.arrays import (
    MAX_SQUARABLE,
    BoolArray,
    FloatArray,
    IntArray,
    compute_scale_factors,
    sample_row_indices,
)
from sizeup.utils.errors import InputError
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_number

_SEARCH_SAMPLE_SIZE = 3000
_SEARCH_RUN_COUNT = 3
_MAX_SELECTED_CLUSTERS = 10


class KPrototypes(ClusterMixin, BaseEstimator):
    """k-means for mixed tables: a centre has the means of numbers, and the modes of categories.

    A missing value counts as the mean in a numeric column, and as a level in a categorical one.

    Parameters
    ----------
    n_clusters : int, default=None
        If None, the number, from 2 to 10, with the highest silhouette.
    categorical : str or list of str, int or bool, default=None
        The categorical columns, as names, indices or a mask. If None, all non-numeric columns.
    gamma : float, default=None
        What each differing category adds to a squared distance. If None, the mean variance of the
        numeric columns.
    standardise : bool, default=True
        Whether numeric columns are standardised, or keep their units.
    n_init : int, default=10
        The number of initialisations.
    max_iter : int, default=100
        The maximum number of iterations of one run.
    random_state : int or RandomState, default=None
        Seeds the initialisations.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    cluster_centers_ : ndarray of object
        A row for each cluster, in the table's own units and levels.
    labels_ : ndarray
        The cluster of each training row.
    n_clusters_ : int
        The number of clusters.
    n_iter_ : int
        The number of iterations of the best run.
    cost_ : float
        The sum of the dissimilarities between the rows and their centres.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        categorical: str | Iterable[str | int | bool] | None = None,
        gamma: float | None = None,
        standardise: bool = True,
        n_init: int = 10,
        max_iter: int = 100,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.categorical = categorical
        self.gamma = gamma
        self.standardise = standardise
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: FrameLike, y: object = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        check_count("n_init", self.n_init, 1)
        check_count("max_iter", self.max_iter, 1)
        frame = self._validate_frame(X, reset=True)
        check_cluster_count(self.n_clusters, len(frame))
        self.is_categorical_ = self._find_categorical_columns(frame)
        categories = frame.loc[:, self.is_categorical_]
        self.levels_ = [pd.Index(column.unique()) for _, column in categories.items()]
        self._fit_scaling(self._extract_numbers(frame))
        values = self._encode_frame(frame)
        rng = resolve_random_state(self.random_state)
        seeds = rng.randint(2**31, size=self.n_init).tolist()
        k = self.n_clusters or self._select_cluster_count(values, seeds[:_SEARCH_RUN_COUNT])
        centres, labels, self.cost_, self.n_iter_ = self._run_kprototypes(
            values, (k, seeds), self.max_iter
        )
        used_labels, self.labels_ = np.unique(labels, return_inverse=True)
        self.prototypes_ = centres[used_labels]
        self.n_clusters_ = len(used_labels)
        self.cluster_centers_ = self._decode_centres(self.prototypes_)
        return self

    def predict(self, X: FrameLike) -> IntArray:
        """Return the index of each row's nearest centre. An unseen level matches no mode."""
        check_is_fitted(self)
        values = self._encode_frame(self._validate_frame(X, reset=False))
        _, labels, _, _ = self._run_kprototypes(values, self.prototypes_, max_iterations=0)
        return labels.astype(np.int64)

    def _validate_frame(self, X: FrameLike, reset: bool) -> pd.DataFrame:
        if isinstance(X, list):
            X = np.array(X, object)  # Otherwise NumPy would convert numbers to text.
        if not isinstance(X, pd.DataFrame):
            X = check_array(X, dtype=None, ensure_all_finite=False)
        frame = pd.DataFrame(validate_data(self, X, reset=reset, skip_check_array=True))
        if frame.empty:
            raise InputError(f"X is empty; its shape is {frame.shape}.")
        return frame.infer_objects()

    def _find_categorical_columns(self, frame: pd.DataFrame) -> BoolArray:
        if self.categorical is None:
            return np.array([dtype.kind not in "fiu" for dtype in frame.dtypes])
        column_count = frame.shape[1]
        mask = np.asarray(self.categorical)
        if mask.dtype == bool and mask.shape == (column_count,):
            return mask
        keys = [self.categorical] if isinstance(self.categorical, str) else self.categorical
        index_by_name: dict[str | int, int] = {
            name: index for index, name in enumerate(frame) if isinstance(name, str)
        }
        indices = [index_by_name.get(key, key) for key in keys]
        for index in indices:
            if index not in range(column_count):
                raise InputError(f"categorical names {index!r}, which is not a column.")
        return np.isin(np.arange(column_count), indices)

    def _extract_numbers(self, frame: pd.DataFrame) -> FloatArray:
        """Return the numeric columns, with NaN for a missing or infinite value."""
        try:
            numbers = frame.loc[:, ~self.is_categorical_].to_numpy(float, na_value=np.nan)
        except ValueError as error:
            raise InputError(f"A column that is not categorical holds text: {error}.") from error
        return np.where(np.isinf(numbers), np.nan, numbers)

    def _fit_scaling(self, numbers: FloatArray) -> None:
        """Set `means_`, `scales_` and `gamma_`."""
        scale_factors = compute_scale_factors(numbers)
        scaled = pd.DataFrame(numbers / scale_factors)
        self.means_ = scaled.mean().fillna(0).to_numpy() * scale_factors
        stds = scaled.std(ddof=0).fillna(0).to_numpy() * scale_factors
        self.scales_ = np.where(stds > 0, stds, 1) if self.standardise else np.ones(len(stds))
        mean_variance = float(((stds / self.scales_) ** 2).sum() / max(len(stds), 1))
        self.gamma_ = (mean_variance or 1.0) if self.gamma is None else self.gamma
        check_number("gamma", self.gamma_, 1e-100, 1e280)

    def _encode_frame(self, frame: pd.DataFrame) -> FloatArray:
        """Return the scaled numeric columns, followed by the level codes."""
        numbers = np.nan_to_num((self._extract_numbers(frame) - self.means_) / self.scales_)
        columns = [numbers.clip(-MAX_SQUARABLE, MAX_SQUARABLE)]
        categories = frame.loc[:, self.is_categorical_]
        for levels, (_, column) in zip(self.levels_, categories.items(), strict=True):
            # The code of an unseen level wraps from -1 to len(levels).
            columns.append(levels.get_indexer(column) % (len(levels) + 1))
        return np.ascontiguousarray(np.column_stack(columns))

    def _decode_centres(self, centres: FloatArray) -> NDArray[np.object_]:
        """Invert `_encode_frame`."""
        numeric_count = len(self.means_)
        decoded = np.empty(centres.shape, object)
        decoded[:, ~self.is_categorical_] = centres[:, :numeric_count] * self.scales_ + self.means_
        column_indices = np.flatnonzero(self.is_categorical_)
        code_columns = centres.T[numeric_count:]
        for index, levels, codes in zip(column_indices, self.levels_, code_columns, strict=True):
            decoded[:, index] = levels[codes.astype(int)]
        return decoded

    def _run_kprototypes(
        self, values: FloatArray, init: FloatArray | tuple[int, list[int]], max_iterations: int
    ) -> tuple[FloatArray, NDArray[np.int32], float, int]:
        """Return the centres, labels, cost and iteration count. `init` is centres or (k, seeds)."""
        thread_count = resolve_thread_count(self.n_jobs)
        return _core.fit_kprototypes(
            values, len(self.means_), self.gamma_, init, max_iterations, thread_count
        )

    def _select_cluster_count(self, values: FloatArray, seeds: list[int]) -> int:
        sample = values[sample_row_indices(len(values), _SEARCH_SAMPLE_SIZE)]
        numeric_count = len(self.means_)
        # In the silhouette a differing category adds 1, not gamma, so the numbers are rescaled.
        numbers = sample[:, :numeric_count] / np.sqrt(self.gamma_)
        points = np.hstack([numbers, sample[:, numeric_count:]])

        def score_cluster_count(k: int) -> float:
            _, labels, _, _ = self._run_kprototypes(sample, (k, seeds), self.max_iter)
            return compute_silhouette(points, labels.astype(np.int64), numeric_count)

        max_k = min(_MAX_SELECTED_CLUSTERS, len(sample) // 3)
        return max(range(2, max_k + 1), key=score_cluster_count, default=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


class KModes(KPrototypes):
    """k-means for categories: a centre has each column's mode, and the distance is Hamming's.

    Every column is treated as categorical. The attributes are those of `KPrototypes`.

    Parameters
    ----------
    n_clusters, n_init, max_iter, random_state, n_jobs
        As in `KPrototypes`.
    """

    gamma = 1.0
    standardise = False

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_init: int = 10,
        max_iter: int = 100,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _find_categorical_columns(self, frame: pd.DataFrame) -> BoolArray:
        return np.ones(frame.shape[1], bool)
