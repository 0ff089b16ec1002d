"""The study's inputs: each table is scaled and measured, and its learners are cross-validated."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.table import Table
from sizeup.datasets.collection import CollectionLike, DatasetEntry, list_tables
from sizeup.datasets.friedman import FRIEDMAN_COLLECTION, friedman
from sizeup.execution.executor import ExecutionSettings
from sizeup.experiment.plan import Plan
from sizeup.experiment.runner import run_plan
from sizeup.io.read_options import ReadArguments
from sizeup.io.table_reader import read
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.engine.registry import Measure
from sizeup.measures.groups.study_landmarks import STUDY_LEARNERS, get_error_measure_name
from sizeup.measures.presets import select_measures
from sizeup.measures.study_names import STUDY_NAMES
from sizeup.portfolio.evaluation import ValidationSettings
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import FloatArray, UnitRange
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_count, quote

MIN_TABLE_COUNT = 5


@dataclass(frozen=True, eq=False)
class StudyInputs:
    """A row for each table of one task. `measures` are the study's 295."""

    task: str
    tables: pd.DataFrame
    measures: pd.DataFrame
    errors: pd.DataFrame
    skipped: dict[str, str]
    notes: list[Note]


def list_entries(
    tables: CollectionLike, collection: str | None, seed: int, **read_options: Unpack[ReadArguments]
) -> Iterable[DatasetEntry]:
    """List the tables, optionally of one `collection` of a manifest. Each is scaled when read."""
    if isinstance(tables, str) and tables == "friedman" and not os.path.isdir(tables):
        return [
            DatasetEntry(
                name, partial(_generate_friedman_table, shape, seed), collection="friedman"
            )
            for name, shape in FRIEDMAN_COLLECTION.items()
        ]
    entries = list(list_tables(tables, **read_options))
    if collection is not None:
        valid_names = {entry.collection for entry in entries}
        if collection not in valid_names:
            raise build_unknown_name_error("collection", collection, sorted(valid_names))
        entries = [entry for entry in entries if entry.collection == collection]
    # Friedman's tables are standardised, as in the study, and are not scaled again.
    return [
        entry
        if entry.collection == "friedman"
        else replace(entry, read=partial(_read_scaled, entry))
        for entry in entries
    ]


def _generate_friedman_table(shape: tuple[int, int, int], seed: int) -> Table:
    return read(friedman(*shape, seed), target="y")


def _read_scaled(entry: DatasetEntry) -> Table:
    table = entry.read()
    values = table.values.copy()
    numeric_mask = ~table.schema.categorical
    values[:, numeric_mask] = _scale_to_unit_range(values[:, numeric_mask])
    y = _scale_to_unit_range(table.y) if table.task == "regression" else table.y
    return replace(table, values=values, y=y)


def _scale_to_unit_range(values: FloatArray) -> FloatArray:
    bounds = np.array([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])
    return UnitRange.from_values(bounds).apply(values)


def _list_measure_names(task: str) -> list[str]:
    """Return the study's measures. In classification, error rates replace the learners' RMSEs."""
    replacements = {
        get_error_measure_name(name, "regression"): get_error_measure_name(name, task)
        for name in STUDY_LEARNERS
    }
    return [replacements.get(name, name) for name in STUDY_NAMES]


def measure_tables(
    entries: Iterable[DatasetEntry],
    task: str | None,
    output_path: PathLike | None,
    max_rows: int | None,
    seed: int,
    execution: ExecutionSettings,
) -> StudyInputs:
    """Compute the measures that `output_path` lacks. `task` defaults to the most frequent."""

    @cache
    def select_task_measures(table_task: str) -> list[Measure]:
        if task not in (None, table_task):
            return []
        return select_measures([*_list_measure_names(table_task), *_map_error_measures(table_task)])

    plan = Plan(select_task_measures, max_rows, ValidationSettings(seed), measures_full_table=True)
    notes_by_table: dict[str, list[Note]] = {}
    with tempfile.TemporaryDirectory() as temporary_directory:
        path = Path(output_path or Path(temporary_directory, "study.db")).expanduser()
        names, skipped = run_plan(entries, path, plan, execution, notes_by_table.__setitem__)
        knowledge = KnowledgeBase.open(path)
        tables = knowledge.datasets().loc[names]
        measures = knowledge.measures()
    notes = [
        Note(note.kind, f"{quote(name)}: {note}")
        for name, table_notes in notes_by_table.items()
        for note in table_notes
    ]
    study_task = task or str(tables["task"].mode().iloc[-1])
    return _select_task_tables(study_task, tables, measures, skipped, notes)


def _map_error_measures(task: str) -> dict[str, str]:
    """Map the name of each learner's error measure to the learner's name."""
    return {get_error_measure_name(learner, task): learner for learner in STUDY_LEARNERS}


def _select_task_tables(
    task: str,
    tables: pd.DataFrame,
    measures: pd.DataFrame,
    skipped: dict[str, str],
    notes: list[Note],
) -> StudyInputs:
    """Retain the tables of `task` with every learner's error, and record the others."""
    has_task = tables["task"] == task
    if not has_task.all():
        excluded_count = format_count(int((~has_task).sum()), "table")
        notes.append(Note("task", f"Excluded, as their task is not {task}: {excluded_count}."))
    measures = measures.reindex(tables.index[has_task])
    learners_by_measure = _map_error_measures(task)
    errors = measures.reindex(columns=list(learners_by_measure)).rename(columns=learners_by_measure)
    for name in errors.index[errors.isna().any(axis=1)]:
        skipped.setdefault(name, "Its learners could not be cross-validated.")
    errors = errors.dropna().rename_axis(columns="algorithm")
    if len(errors) < MIN_TABLE_COUNT:
        first_reason = next((f" {quote(name)}: {reason}" for name, reason in skipped.items()), "")
        raise InputError(
            f"A study needs {MIN_TABLE_COUNT} {task} tables, not {len(errors)}.{first_reason}"
        )
    measures = measures.loc[errors.index, _list_measure_names(task)].rename_axis(columns=None)
    return StudyInputs(task, tables.loc[errors.index], measures, errors, skipped, notes)
