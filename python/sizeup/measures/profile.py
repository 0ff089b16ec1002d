"""`profile`: computes the measures of a table."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.sample import MAX_CANONICAL_ROWS, Sample
from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.knowledge.percentiles import compute_percentiles
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures import view
from sizeup.measures.engine.cache import IntermediateCache, MeasureRequest
from sizeup.measures.engine.registry import Measure, Undefined
from sizeup.measures.engine.summaries import DEFAULT_SUMMARIES
from sizeup.measures.presets import select_measures
from sizeup.measures.scheduler import select_concurrent_measures
from sizeup.measures.seeding import uses_seeded_order
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import Renderable
from sizeup.utils.argument_types import PathLike, VectorLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.parallel import limit_blas_threads, run_from_both_ends
from sizeup.utils.validation import to_list


@dataclass(frozen=True, eq=False)
class Measurements:
    """The values of measures by name, the reason for each NaN, and the row count of the others."""

    values: pd.Series
    undefined: dict[str, str]
    rows_used: dict[str, int]


@dataclass(frozen=True, eq=False, repr=False)
class Profile(Measurements, Renderable):
    """The measures of a table.

    Attributes
    ----------
    values : pandas.Series
        The value of each measure, indexed by "group.name".
    undefined : dict of str to str
        The reason why a measure has no value. Exactly these measures are NaN in `values`.
    rows_used : dict of str to int
        The number of rows that each value was computed from.
    table : Table
        The table that was measured.
    notes : list of Note
        The problems detected in the table, and how each was handled.
    """

    table: Table

    @property
    def notes(self) -> list[Note]:
        return self.table.notes

    def __repr__(self) -> str:
        return f"Profile of {self.table!r}\n{self.values.to_string(max_rows=60)}"

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)


@entry_point
def profile(
    table: TableLike,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    measures: str | Iterable[str] = "default",
    summaries: str | Iterable[str] = DEFAULT_SUMMARIES,
    distance: str = "gower",
    max_rows: int | None = MAX_CANONICAL_ROWS,
    seed: int = 0,
    n_jobs: int | None = None,
    **read_options: Unpack[ReadOptions],
) -> Profile:
    """Compute the measures of a table.

    Parameters
    ----------
    table : Table, path, file or frame
        A `Table`, or any source that :func:`sizeup.read` accepts.
    y : array-like, default=None
        The values to predict, if they are not a column of the table.
    target : str or int, default=None
        The name or index of the column to predict. Without `target` or `y`, the measures that need
        a target are undefined.
    task : str, default=None
        As in :func:`sizeup.read`. If None, it is inferred from the target.
    measures : str or iterable of str, default="default"
        Presets ("default", "study", "pymfe", "all"), groups or names of measures.
    summaries : str or iterable of str, default=("mean", "sd")
        The summaries of vector measures: "mean", "sd", "quantiles" or "histogram".
    distance : {"gower", "euclidean"}, default="gower"
        The distance of the group `complexity`. "euclidean" scales the columns to [0, 1].
    max_rows : int or None, default=50_000
        Measures that visit pairs of rows or fit trees use a stratified sample of this size from a
        larger table. If None, they are exact.
    seed : int, default=0
        Seeds the samples, the folds and the breaking of ties.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core. No value depends on it.
    **read_options
        Passed to :func:`sizeup.read`.

    Returns
    -------
    profile : Profile
        The values, and the reason for each undefined measure.

    Raises
    ------
    InputError
        If the table cannot be read or an argument is invalid.
    """
    names = to_list(measures)
    summary_types = to_list(summaries)
    select_measures(
        names, None, summary_types
    )  # A misspelt name fails before a large file is read.
    table = resolve_table(table, y, target=target, task=task, **read_options)
    selected_measures = select_measures(names, table.task, summary_types)
    result = measure_sample(table.to_sample(), selected_measures, max_rows, seed, n_jobs, distance)
    return Profile(result.values, result.undefined, result.rows_used, table)


def measure_sample(
    sample: Sample,
    measures: Sequence[Measure],
    max_rows: int | None,
    seed: int,
    n_jobs: int | None,
    distance: str = "gower",
) -> Measurements:
    """Compute `measures` on `sample`, sharing their intermediates."""
    request = MeasureRequest.from_arguments(sample, max_rows, seed, n_jobs, distance)
    seeded_cache = IntermediateCache(request)
    fixed_order_cache = IntermediateCache(replace(request, order_seed=0))
    caches = {
        measure.name: seeded_cache if seed == 0 or uses_seeded_order(measure) else fixed_order_cache
        for measure in measures
    }
    concurrent_measures = select_concurrent_measures(measures, request)
    concurrent_names = {measure.name for measure in concurrent_measures}
    results: dict[str, float | Undefined] = {}

    def record_result(measure: Measure) -> None:
        try:
            results[measure.name] = _compute_value(measure, caches[measure.name], sample)
        except Undefined as error:
            results[measure.name] = Undefined(str(error))  # A copy holds no stack frames.

    with limit_blas_threads():
        for measure in measures:
            if measure.name not in concurrent_names:
                record_result(measure)
        if concurrent_measures:
            seeded_cache.halve_thread_count()
            fixed_order_cache.halve_thread_count()
            run_from_both_ends(record_result, concurrent_measures)

    values = {}
    undefined = {}
    rows_used = {}
    for measure in measures:
        result = results[measure.name]
        if isinstance(result, Undefined):
            values[measure.name] = math.nan
            undefined[measure.name] = str(result)
        else:
            values[measure.name] = result
            rows_used[measure.name] = caches[measure.name].count_rows_used(measure.dependencies)
    return Measurements(pd.Series(values, dtype=float), undefined, rows_used)


def _compute_value(measure: Measure, cache: IntermediateCache, sample: Sample) -> float:
    if sample.task not in measure.tasks:
        requirement = "a target" if sample.task == "unsupervised" else " or ".join(measure.tasks)
        raise Undefined(f"not applicable: it needs {requirement}")
    value = float(measure.compute(*map(cache.get_value, measure.dependencies)))
    if not math.isfinite(value):
        raise ArithmeticError(f"{measure.name} returned {value}; it should raise Undefined instead")
    return value


@entry_point
def percentiles(profile: Profile, knowledge: PathLike | KnowledgeBase | None = None) -> pd.Series:
    """Compute the percentile rank of each measure among the real data sets of a knowledge base.

    Parameters
    ----------
    profile : Profile
        The measures of one table, as returned by :func:`sizeup.profile`.
    knowledge : str, path-like or KnowledgeBase, default=None
        The source of the reference data sets of the same task. If None, the bundled one is used.

    Returns
    -------
    percentiles : pandas.Series
        Values in [0, 100], for the measures that the knowledge base has.
    """
    return compute_percentiles(profile.values, profile.table.task, KnowledgeBase.open(knowledge))
