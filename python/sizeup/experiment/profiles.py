"""`profile_many`: the measures of each table of a collection."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Unpack

import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.sample import MAX_CANONICAL_ROWS
from sizeup.datasets.collection import CollectionLike, list_tables
from sizeup.execution.dask_workers import SchedulerLike
from sizeup.execution.executor import ExecutionSettings, Progress
from sizeup.execution.limits import DEFAULT_TIME_LIMIT
from sizeup.experiment.plan import Plan
from sizeup.experiment.profile_output import ProfileOutput
from sizeup.experiment.runner import run_plan
from sizeup.io.read_options import ReadOptions
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.engine.cache import check_measure_settings
from sizeup.measures.engine.summaries import DEFAULT_SUMMARIES
from sizeup.measures.presets import select_measures
from sizeup.portfolio.evaluation import ValidationSettings
from sizeup.utils.argument_types import PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.validation import to_list


@entry_point
def profile_many(
    tables: CollectionLike,
    out: PathLike | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    measures: str | Iterable[str] = "default",
    summaries: str | Iterable[str] = DEFAULT_SUMMARIES,
    distance: str = "gower",
    max_rows: int | None = MAX_CANONICAL_ROWS,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: SchedulerLike | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    memory_limit: float | None = None,
    progress: Callable[[Progress], None] | None = None,
    **read_options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Measure each table of a collection, as `sizeup.profile` does.

    Parameters
    ----------
    tables : str, path-like, list, dict or iterator
        See `sizeup.benchmark`.
    out : str or path-like, default=None
        A CSV file to write. Each table's measures are committed to `<out>.db` as they arrive, so
        that a second call does only what is missing. Only an unedited earlier output is replaced.
    measures, summaries, distance, max_rows, seed
        See `sizeup.profile`.
    target, task, n_jobs, scheduler, time_limit, memory_limit, progress, **read_options
        See `sizeup.benchmark`.

    Returns
    -------
    frame : pandas.DataFrame
        A row for each table and a column for each measure. By table, `attrs["skipped"]` has the
        reason for a missing row, and `attrs["table_notes"]` what reading discarded or changed, as
        dicts of a note's fields.

    Raises
    ------
    InputError
        If an argument is invalid, no table can be read, or `out` is not an earlier output.
    """
    check_measure_settings(max_rows, seed, distance)
    measure_names = to_list(measures)
    summary_names = to_list(summaries)
    column_order = [measure.name for measure in select_measures(measure_names, None, summary_names)]
    plan = Plan(
        measures=cache(
            lambda table_task: select_measures(measure_names, table_task, summary_names)
        ),
        max_rows=max_rows,
        validation=ValidationSettings(seed),
        measures_full_table=True,
        distance=distance,
    )
    execution = ExecutionSettings(n_jobs, scheduler, time_limit, memory_limit, progress)
    output = None if out is None else ProfileOutput(Path(out).expanduser())
    if output:
        output.check_writable()
    ignored_path = output.path if output else None
    entries = list_tables(tables, ignored_path, target=target, task=task, **read_options)

    table_notes: dict[str, list[Note]] = {}
    with tempfile.TemporaryDirectory() as temporary_directory:
        store_path = output.store_path if output else Path(temporary_directory, "measures.db")
        names, skipped = run_plan(entries, store_path, plan, execution, table_notes.__setitem__)
        stored_measures = KnowledgeBase.open(store_path).measures()
    row_names = [name for name in names if name in stored_measures.index and name not in skipped]
    column_names = [name for name in column_order if name in stored_measures]
    frame = stored_measures.loc[row_names, column_names].rename_axis(columns=None)
    if output:
        output.write_frame(frame)
    frame.attrs["skipped"] = skipped
    # pandas writes `attrs` to Parquet as JSON, so they hold only built-in types.
    frame.attrs["table_notes"] = {
        name: list(map(asdict, notes)) for name, notes in table_notes.items()
    }
    return frame
