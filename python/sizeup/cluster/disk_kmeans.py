"""k-means on a file that is larger than memory."""

from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from sizeup import _core
from sizeup.cluster.assignment import assign_to_centres, sum_by_cluster
from sizeup.cluster.k_selection import AutoKMeans
from sizeup.cluster.kmeans import KMeans
from sizeup.cluster.validation import check_cluster_count, validate_centres, validate_rows
from sizeup.io.out_of_core import DiskMatrix, open_disk_matrix
from sizeup.io.read_options import ReadOptions
from sizeup.learners.base import resolve_random_state
from sizeup.utils.argument_types import FrameLike, PathLike, RandomStateLike
from sizeup.utils.arrays import MAX_SQUARABLE, FloatArray, IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_number


class DiskKMeans(BaseEstimator):
    """k-means that scans a file once per iteration. With the same `init` it equals `KMeans`.

    A .npy file is scanned directly. For delimited text or Parquet, the column types are inferred
    from a random sample, and the encoded rows are written to a temporary file of 8 bytes per value,
    so that the input is parsed only twice.

    Parameters
    ----------
    n_clusters : int, default=None
        If None, the elbow of the sample.
    init : array-like, default=None
        The initial centres. If None, the best that k-means finds on the sample.
    max_iter, tol, random_state, n_jobs
        As in `KMeans`.
    standardise : bool, default=False
        Whether a table's numeric columns are standardised, or keep their units.
    temporary_directory : str or path-like, default=None
        The directory of the temporary file. If None, the system's default.

    Attributes
    ----------
    cluster_centers_, inertia_, n_iter_
        As in `KMeans`.
    labels_ : ndarray
        The cluster of each row, in the smallest integer type that holds it.
    encoding_ : Encoding or None
        Maps a table's values to the coordinates of the centres. None for a .npy file.
    sample_ : Table
        The sample, whose index holds the row indices.
    blank_row_indices_ : ndarray
        The indices in the file of the rows without any value, which get no label.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        init: ArrayLike | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        standardise: bool = False,
        temporary_directory: PathLike | None = None,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.standardise = standardise
        self.temporary_directory = temporary_directory
        self.random_state = random_state
        self.n_jobs = n_jobs

    @entry_point
    def fit(
        self,
        file: PathLike,
        *,
        target: str | int | None = None,
        task: str | None = None,
        **read_options: Unpack[ReadOptions],
    ) -> Self:
        """Cluster the rows of a file.

        Parameters
        ----------
        file : str or path-like
            A .npy, delimited text or Parquet file.
        target, task, **read_options
            As in `sizeup.read`.

        Returns
        -------
        self : DiskKMeans
        """
        check_count("max_iter", self.max_iter, 1)
        check_number("tol", self.tol, 0)
        seed = int(resolve_random_state(self.random_state).randint(2**31))
        with open_disk_matrix(
            file,
            self.standardise,
            seed,
            self.temporary_directory,
            target=target,
            task=task,
            **read_options,
        ) as matrix:
            check_cluster_count(self.n_clusters, matrix.shape[0])
            self._fit_matrix(matrix, self._select_initial_centres(matrix, seed))
        self.sample_ = matrix.sample
        self.blank_row_indices_ = matrix.blank_row_indices
        self.encoding_ = matrix.encoding
        return self

    @entry_point
    def predict(self, X: FrameLike) -> IntArray:
        """Assign rows in memory to their nearest centres.

        Parameters
        ----------
        X : frame or array
            Raw rows with the columns of the file.

        Returns
        -------
        labels : ndarray
            The cluster of each row, numbered as in `labels_`.
        """
        check_is_fitted(self)
        if self.encoding_ is None:
            points = validate_rows(KMeans(), X)
            column_count = self.cluster_centers_.shape[1]
            if points.shape[1] != column_count:
                raise InputError(
                    f"X must have the file's {column_count} columns; got {points.shape[1]}."
                )
        else:
            points = self.encoding_.apply(self.sample_.schema.apply(X), self.standardise)
        return assign_to_centres(np.ascontiguousarray(points), self.cluster_centers_)

    def _select_initial_centres(self, matrix: DiskMatrix, seed: int) -> FloatArray:
        if self.init is not None:
            cluster_count = self.n_clusters or np.size(self.init, 0)
            return validate_centres(self.init, cluster_count, matrix.shape[1])
        model = AutoKMeans(self.n_clusters, random_state=seed, n_jobs=self.n_jobs)
        return model.fit(matrix.encoded_sample).cluster_centers_

    def _fit_matrix(self, matrix: DiskMatrix, centres: FloatArray) -> None:
        scanner = _LloydScanner(matrix, len(centres), resolve_thread_count(self.n_jobs))
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            previous_centres = centres
            centres = scanner.update_centres(centres)
            if ((centres - previous_centres) ** 2).sum() <= self.tol * scanner.mean_variance:
                break
        scanner.assign_rows(centres)
        self.cluster_centers_ = centres
        self.labels_ = scanner.labels
        self.inertia_ = scanner.inertia


class _LloydScanner:
    """Runs the steps of Lloyd's algorithm, one block of a `DiskMatrix` at a time."""

    def __init__(self, matrix: DiskMatrix, cluster_count: int, thread_count: int) -> None:
        self._matrix = matrix
        self._thread_count = thread_count
        # Sums are relative to this point, so that a large offset causes no loss of precision.
        self._origin = np.nan_to_num(np.median(matrix.encoded_sample, axis=0))
        self.labels = np.empty(matrix.shape[0], np.min_scalar_type(-cluster_count))
        self.inertia = 0.0
        self.mean_variance = np.nan

    def update_centres(self, centres: FloatArray) -> FloatArray:
        """Run one iteration, and return the new centres."""
        sums, counts = self.assign_rows(centres)
        if not counts.all():
            self._fill_empty_clusters(centres, sums, counts)
        means = self._origin + sums / counts.clip(min=1)[:, None]
        return np.where(counts[:, None] > 0, means, centres)

    def assign_rows(self, centres: FloatArray) -> tuple[FloatArray, IntArray]:
        """Set `labels` and `inertia`, and return each cluster's row sum and row count.

        The first scan also validates the values and sets `mean_variance`.
        """
        is_first_scan = np.isnan(self.mean_variance)
        sums = np.zeros(centres.shape)
        counts = np.zeros(len(centres), np.int64)
        sum_of_squares = 0.0
        row_count = 0
        self.inertia = 0.0
        for block in self._matrix.iter_blocks():
            if is_first_scan and not (block.min() > -MAX_SQUARABLE and block.max() < MAX_SQUARABLE):
                raise InputError("The file contains NaN, infinity, or a value too large to square.")
            _, labels, inertia, _ = _core.fit_kmeans(
                block, np.ones(len(block)), [centres], 0, 0.0, self._thread_count
            )
            self.labels[row_count : row_count + len(block)] = labels
            self.inertia += inertia
            row_count += len(block)
            block -= self._origin
            sums += sum_by_cluster(block, labels, len(centres))
            counts += np.bincount(labels, minlength=len(centres))
            if is_first_scan:
                sum_of_squares += float(np.vdot(block, block))
        if is_first_scan:
            column_means = sums.sum(axis=0) / row_count
            total_variance = sum_of_squares / row_count - (column_means**2).sum()
            self.mean_variance = total_variance / self._matrix.shape[1]
        return sums, counts

    def _fill_empty_clusters(self, centres: FloatArray, sums: FloatArray, counts: IntArray) -> None:
        """Move one of the farthest rows to each empty cluster, updating `sums` and `counts`."""
        empty_clusters = np.flatnonzero(counts == 0).tolist()
        for _, row_index, row in self._find_farthest_rows(centres):
            source = self.labels[row_index]
            if empty_clusters and counts[source] > 1:
                destination = empty_clusters.pop(0)
                offset = row - self._origin
                sums[source] -= offset
                counts[source] -= 1
                sums[destination] += offset
                counts[destination] += 1

    def _find_farthest_rows(self, centres: FloatArray) -> list[tuple[float, int, FloatArray]]:
        """Scan for the k rows farthest from their centres: (-squared distance, index, row)."""
        k = len(centres)
        farthest: list[tuple[float, int, FloatArray]] = []
        start = 0
        for block in self._matrix.iter_blocks():
            labels = self.labels[start : start + len(block)]
            costs = ((block - centres[labels]) ** 2).sum(axis=1)
            for index in np.argsort(-costs, kind="stable")[:k]:
                if costs[index]:
                    farthest.append((-costs[index], start + index, block[index].copy()))
            farthest = sorted(farthest)[:k]
            start += len(block)
        return farthest
