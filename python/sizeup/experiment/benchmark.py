"""`benchmark`: algorithms and measures over a collection."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Unpack

from sizeup.data.notes import Note
from sizeup.datasets.collection import CollectionLike, list_tables
from sizeup.execution.dask_workers import SchedulerLike
from sizeup.execution.executor import ExecutionSettings, Progress
from sizeup.execution.limits import DEFAULT_TIME_LIMIT
from sizeup.experiment.defaults import DEFAULT_MAX_ROWS
from sizeup.experiment.plan import Plan
from sizeup.experiment.runner import run_plan
from sizeup.io.read_options import ReadOptions
from sizeup.knowledge.merge import merge
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.presets import select_applicable, select_measures
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT
from sizeup.model_selection.metrics import resolve_metrics
from sizeup.portfolio.evaluation import ValidationSettings
from sizeup.portfolio.user_algorithms import AlgorithmsLike, resolve_algorithms
from sizeup.utils.argument_types import PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote
from sizeup.utils.validation import check_count, check_seed, to_list


@entry_point
def benchmark(
    tables: CollectionLike,
    out: PathLike,
    *,
    target: str | int | None = None,
    task: str | None = None,
    algorithms: AlgorithmsLike = "portfolio",
    measures: str | Iterable[str] = "default",
    metrics: str | Iterable[str] | Mapping[str, object] = (),
    max_rows: int | None = DEFAULT_MAX_ROWS,
    folds: int = DEFAULT_FOLD_COUNT,
    repeats: int = 1,
    test_folds: int | None = None,
    seed: int = 0,
    extend: bool = False,
    retry: bool = False,
    n_jobs: int | None = None,
    scheduler: SchedulerLike | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    memory_limit: float | None = None,
    progress: Callable[[Progress], None] | None = None,
    **read_options: Unpack[ReadOptions],
) -> KnowledgeBase:
    """Measure each table of a collection, and cross-validate algorithms on it.

    Each result is committed as it arrives, and a second call does only what is missing or has
    changed. A run that raises, crashes or exceeds a limit is recorded as a failure. A table that
    cannot be read is skipped with a warning. A table whose name is that of a different stored
    table is added with its fingerprint in the name, with a warning.

    Parameters
    ----------
    tables : str, path-like, list, dict or iterator
        A directory, a glob pattern, a manifest, "openml:31,61", or paths, frames, `(X, y)` pairs,
        `Table`s and OpenML ids. The target is the one that a manifest, `target` or the file
        declares, and otherwise the last column.
    out : str or path-like
        The knowledge base to create or add to.
    target : str or int, default=None
        The name or position of the target column in every table.
    task : {"classification", "regression", "clustering"}, default=None
        If None, it is inferred for each table. With "clustering", the targets are hidden from the
        clusterers and used only to score them.
    algorithms : str, path-like, dict or list, default="portfolio"
        "portfolio", names from it, a dict of scikit-learn estimators by name, a TOML file, or a
        list of those.
    measures : str or iterable of str, default="default"
        Presets, groups or names.
    metrics : str, iterable of str or dict, default=()
        Further metrics: names of scikit-learn's scorers, or a dict of scorers by name.
    max_rows : int or None, default=1000
        A larger table is subsampled to this row count. None uses every row.
    folds : int, default=5
        Folds of cross-validation.
    repeats : int, default=1
        Repetitions of cross-validation.
    test_folds : int, default=None
        Run only this many of the folds. On large samples one is enough.
    seed : int, default=0
        The seed of the samples, the folds and the algorithms.
    extend : bool, default=False
        Whether a new file starts as a copy of the shipped knowledge base.
    retry : bool, default=False
        Whether to retry failed runs. A run that exceeded a limit is always retried if that
        limit has changed.
    n_jobs : int, default=None
        The number of single-threaded worker processes; by default `OMP_NUM_THREADS` or every core.
    scheduler : str or distributed.Client, default=None
        A Dask scheduler's address, or a client.
    time_limit : float, default=3600
        Seconds for one algorithm on one table, over all folds.
    memory_limit : float, default=None
        Megabytes for one job. By default 80% of the machine's or container's memory is divided
        by `n_jobs`, down to 1,000.
    progress : callable, default=None
        Called with a `Progress` whenever a job starts or ends.
    **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    knowledge : KnowledgeBase
        The file `out`. By table, its `skipped` has the reason for skipping, and its `table_notes`
        what reading discarded or changed.

    Raises
    ------
    InputError
        If an argument is invalid, no table can be read, or another run is writing to `out`.
    """
    check_seed(seed)
    check_count("folds", folds, 2)
    check_count("repeats", repeats, 1)
    if test_folds is not None:
        check_count("test_folds", test_folds, 1)
    if max_rows is not None:
        check_count("max_rows", max_rows, 10)
    is_clustering = task == "clustering"
    if is_clustering and metrics:
        raise InputError(
            "metrics cannot be used with task='clustering', which is scored by the adjusted Rand "
            f"index; got {quote(metrics)}."
        )
    path = Path(out).expanduser()
    measure_names = to_list(measures)
    select_measures(measure_names)  # An unknown name raises before a file is created.
    plan = Plan(
        measures=cache(partial(select_applicable, measure_names)),
        max_rows=max_rows,
        validation=ValidationSettings(seed, folds, repeats, resolve_metrics(metrics), test_folds),
        algorithms=resolve_algorithms(algorithms),
        retry=retry,
        is_clustering=is_clustering,
    )
    read_task = "classification" if is_clustering else task
    entries = list_tables(tables, target=target, task=read_task, **read_options)
    execution = ExecutionSettings(n_jobs, scheduler, time_limit, memory_limit, progress)
    if extend and not path.exists():
        merge([KnowledgeBase.open()], path)
    table_notes: dict[str, list[Note]] = {}
    _, skipped = run_plan(entries, path, plan, execution, table_notes.__setitem__)
    knowledge = KnowledgeBase.open(path)
    knowledge.skipped = skipped
    knowledge.table_notes = table_notes
    return knowledge
