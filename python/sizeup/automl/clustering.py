"""`find_clusters`: from a raw table to described clusters."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from sizeup.cluster.description import Clusters, describe
from sizeup.cluster.disk_kmeans import DiskKMeans
from sizeup.cluster.ordering import SizeOrdered
from sizeup.data import limits
from sizeup.data.notes import Note
from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.readers.layout import describe_blank_rows
from sizeup.io.table_reader import resolve_table
from sizeup.portfolio.registry import Algorithm, get_portfolio
from sizeup.recommendation.recommender import recommend
from sizeup.recommendation.table_input import add_target_to_drop, remove_table_target
from sizeup.utils.argument_types import PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote
from sizeup.utils.memory import get_available_memory
from sizeup.utils.validation import check_optional_count, check_seed

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_MEMORY_TO_FILE_SIZE_RATIO = 8
"""The approximate peak memory of reading, type inference and encoding, over the file size."""


@entry_point
def find_clusters(
    table: TableLike,
    k: int | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    method: str | None = None,
    disk: bool | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    **read_options: Unpack[ReadOptions],
) -> Clusters:
    """Cluster a table's rows, and describe the clusters.

    Parameters
    ----------
    table : Table, path-like, frame or array
        A `Table`, or anything that `sizeup.read` takes. Numeric columns are standardised.
    k : int, default=None
        The number of clusters. If None, the clusterer selects it.
    target : str or int, default=None
        A column to exclude, by name or by index.
    task : str, default=None
        Passed to `sizeup.read`, for a file that declares its own target.
    method : str, default=None
        One of the clusterers that `recommend` ranks. If None, the highest ranked.
    disk : bool, default=None
        Whether to run k-means on a file without loading it. If None, only if it is too large.
    seed : int, default=0
        The seed of samples and initialisations.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.
    **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    clusters : Clusters
        The clusters are numbered in descending order of size.

    Raises
    ------
    InputError
        If an argument or the table is invalid.
    """
    check_optional_count("k", k)
    check_seed(seed)
    read_options = add_target_to_drop(table, target, read_options)
    if disk or (disk is None and _exceeds_memory(table)):
        if method not in (None, "kmeans"):
            raise InputError(f"Clustering on disk requires method='kmeans'; got {method=}.")
        if not isinstance(table, str | os.PathLike):
            raise InputError(f"disk=True requires table to be a path; got {type(table).__name__}.")
        return _cluster_on_disk(table, k, task, seed, n_jobs, read_options)
    clusterers = get_portfolio("clustering")
    if method is not None and method not in clusterers:
        raise build_unknown_name_error("method", method, clusterers)
    table = remove_table_target(resolve_table(table, task=task, **read_options))

    cautions: list[str] = []
    justification = ""
    if method is None:
        advice = recommend(table, task="clustering", seed=seed, n_jobs=n_jobs)
        method = next(name for name in advice.ranking.index if k is None or name != "hdbscan")
        cautions = advice.cautions
        justification = ", which is expected to suit this table best"
    model = _build_pipeline(clusterers[method], table, k, seed, n_jobs)
    labels = model[1:].fit_predict(table.values)  # The values are parsed already.
    description = clusterers[method].description if k is None else f"with k = {k}, as asked"
    finding = f"Found by {method} ({description}){justification}."
    return replace(describe(table, labels), findings=[finding, *cautions], model=model)


def _build_pipeline(
    clusterer: Algorithm, table: Table, k: int | None, seed: int, n_jobs: int | None
) -> Pipeline:
    model = clusterer.build_pipeline(table.to_sample(), seed, table.schema)
    parameters = model.get_params()
    k_parameters = {name: k for name in parameters if name.endswith("__n_clusters")}
    if k is not None and not k_parameters:
        raise InputError(
            f"{quote(clusterer.name)} selects the number of clusters itself, and takes no k; "
            f"got k={k}."
        )
    thread_parameters = {name: n_jobs for name in parameters if name.endswith("__n_jobs")}
    model.set_params(**k_parameters, **thread_parameters)
    return model.set_params(model=SizeOrdered(model[-1]))


def _exceeds_memory(source: TableLike) -> bool:
    """Return whether `source` is a file to scan on disk: a large one, or any NumPy array."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source).expanduser()
    if not path.is_file():
        return False
    max_bytes = min(limits.MAX_BYTES, get_available_memory() / _MEMORY_TO_FILE_SIZE_RATIO)
    return path.suffix == ".npy" or path.stat().st_size > max_bytes


def _cluster_on_disk(
    path: PathLike,
    k: int | None,
    task: str | None,
    seed: int,
    n_jobs: int | None,
    read_options: ReadOptions,
) -> Clusters:
    kmeans = DiskKMeans(k, standardise=True, random_state=seed, n_jobs=n_jobs)
    fit_options: dict[str, object] = {**read_options}
    if task is not None:
        fit_options["task"] = task
    model = SizeOrdered(kmeans).fit(path, **fit_options)
    sample = model.clusterer_.sample_
    blank_row_indices = model.clusterer_.blank_row_indices_
    labels = pd.Series(model.labels_, name="cluster", copy=False)
    clusters = describe(sample, model.labels_[sample.index])
    if len(blank_row_indices):
        labels.index = pd.RangeIndex(len(labels) + len(blank_row_indices)).delete(blank_row_indices)
    notes = list(clusters.notes)
    if sample.n_rows < len(labels):
        message = f"All {len(labels):,} rows have labels; {sample.n_rows:,} of them are described."
        notes.append(Note("sample", message))
    notes += describe_blank_rows(blank_row_indices)
    findings = ["Found by k-means, scanning the file on disk."]
    return replace(clusters, labels=labels, findings=findings, notes=notes, model=model)
