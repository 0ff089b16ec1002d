"""`merge`: a new knowledge base from others, or from part of one."""

import os
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import partial
from pathlib import Path

from sizeup.knowledge.database import open_database
from sizeup.knowledge.identity import describe_rename, get_base_name
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.knowledge.records import (
    CLUSTERING_SUFFIX,
    DatasetRecord,
    MeasureRecord,
    RunRecord,
    SampleRecord,
)
from sizeup.knowledge.writer import Writer
from sizeup.utils.argument_types import PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import CollectionWarning, build_unknown_name_error
from sizeup.utils.files import check_output_path, write_file
from sizeup.utils.validation import to_list
from sizeup.utils.warning_filters import warn_user

type _KnowledgeBaseLike = PathLike | KnowledgeBase

_COPY_BLOCK_BYTES = 2**20


@entry_point
def merge(
    sources: _KnowledgeBaseLike | Iterable[_KnowledgeBaseLike],
    out: PathLike,
    *,
    exclude: str | Iterable[str] = (),
    exclude_families: str | Iterable[str] = (),
) -> KnowledgeBase:
    """Merge knowledge bases into a new file, optionally excluding tables or families.

    Parameters
    ----------
    sources : str, path-like, KnowledgeBase or iterable of those
        Where two hold results for the same table, the later one's versions and settings prevail,
        but a failure never replaces scores. Different tables of one name are both kept, the later
        with its fingerprint added to the name, and with a warning.
    out : str or path-like
        A file that does not exist yet. It is written atomically.
    exclude : str or iterable of str, default=()
        Names of tables to omit, each with its `NAME:clustering`.
    exclude_families : str or iterable of str, default=()
        Names of families to omit.

    Returns
    -------
    knowledge : KnowledgeBase
        The new file.

    Raises
    ------
    InputError
        If `out` exists, or an excluded name is in no source.
    """
    if isinstance(sources, str | os.PathLike | KnowledgeBase):
        sources = [sources]
    knowledge_bases = list(map(KnowledgeBase.open, sources))
    path = check_output_path(out)
    excluded_tables = to_list(exclude)
    excluded_families = to_list(exclude_families)
    _check_exclusions(knowledge_bases, excluded_tables, excluded_families)
    with tempfile.TemporaryDirectory() as temporary_directory:
        merged_path = Path(temporary_directory, "merged.db")
        with open_database(merged_path, create=True) as connection:
            connection.execute("PRAGMA synchronous = OFF")  # `write_file` syncs the copy.
            writer = Writer(connection)
            renames = _copy_results(knowledge_bases, writer, excluded_tables, excluded_families)
            connection.execute("VACUUM")
        with merged_path.open("rb") as file:
            write_file(path, iter(partial(file.read, _COPY_BLOCK_BYTES), b""))
    knowledge = KnowledgeBase.open(path)
    for name, requested_name in renames.items():
        note = describe_rename(requested_name, name)
        knowledge.table_notes[name] = [note]
        warn_user(note.message, CollectionWarning)
    return knowledge


def _copy_results(
    sources: list[KnowledgeBase],
    writer: Writer,
    excluded_tables: list[str],
    excluded_families: list[str],
) -> dict[str, str]:
    """Copy all results that are not excluded. Return the renamed tables' old names by new name."""
    renames = {}
    for source in sources:
        for sample, measures, runs in _iter_sample_results(source):
            dataset = sample.dataset
            names = {dataset.name, dataset.name.removesuffix(CLUSTERING_SUFFIX)}
            if names.intersection(excluded_tables) or dataset.family in excluded_families:
                continue
            base_name = get_base_name(dataset)
            sample_id, stored_name = writer.open_sample(sample, base_name)
            writer.add_results(sample_id, measures, runs)
            if stored_name not in (dataset.name, base_name):
                renames[stored_name] = dataset.name
    return renames


def _check_exclusions(
    sources: list[KnowledgeBase], excluded_tables: list[str], excluded_families: list[str]
) -> None:
    table_names: list[str] = []
    family_names: list[str] = []
    for source in sources:
        datasets = source.datasets()
        table_names.extend(datasets.index)
        family_names.extend(datasets["family"])
    _check_names("table", excluded_tables, table_names)
    _check_names("family", excluded_families, family_names)


def _check_names(noun: str, names: list[str], valid_names: list[str]) -> None:
    unknown_names = set(map(str, names)).difference(valid_names)
    if unknown_names:
        raise build_unknown_name_error(noun, min(unknown_names), valid_names)


def _iter_sample_results(
    source: KnowledgeBase,
) -> Iterator[tuple[SampleRecord, list[MeasureRecord], list[RunRecord]]]:
    """Yield each sample with its results. A table's current sample follows its other samples."""
    dataset_columns = ", ".join(f"datasets.{field.name}" for field in fields(DatasetRecord))
    query = f"""SELECT samples.id, samples.n_rows, samples.fingerprint, target_std,
                       {dataset_columns}
                FROM samples JOIN datasets ON datasets.id = dataset ORDER BY dataset, is_current"""
    with open_database(source.path) as connection:
        for row in connection.execute(query):
            sample_id, row_count, fingerprint, target_std, *dataset_fields = row
            dataset = DatasetRecord(*dataset_fields)
            sample = SampleRecord(dataset, row_count, fingerprint, target_std)
            yield sample, _read_measures(connection, sample_id), _read_runs(connection, sample_id)


def _read_measures(connection: sqlite3.Connection, sample_id: int) -> list[MeasureRecord]:
    query = """SELECT name, version, value, undefined, NULL FROM measures WHERE sample = ?1
               UNION ALL SELECT name, version, value, NULL, position
               FROM column_summaries WHERE sample = ?1"""
    return [MeasureRecord(*row) for row in connection.execute(query, (sample_id,))]


def _read_runs(connection: sqlite3.Connection, sample_id: int) -> list[RunRecord]:
    run_query = "SELECT id, algorithm, version, failure FROM runs WHERE sample = ?"
    score_query = "SELECT fold, metric, value FROM scores WHERE run = ? ORDER BY fold"
    metric_query = "SELECT name, version, failure FROM metrics WHERE run = ?"
    runs = []
    for run_id, algorithm, version, failure in connection.execute(run_query, (sample_id,)):
        scores_by_fold: dict[int, dict[str, float]] = defaultdict(dict)
        for fold, metric, value in connection.execute(score_query, (run_id,)):
            scores_by_fold[fold][metric] = value
        metrics = connection.execute(metric_query, (run_id,)).fetchall()
        runs.append(RunRecord(algorithm, version, list(scores_by_fold.values()), failure, metrics))
    return runs
