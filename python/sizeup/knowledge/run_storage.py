"""Combining a new run with the stored one. Scores are replaced only by scores."""

import sqlite3

from sizeup.knowledge.records import RunRecord
from sizeup.knowledge.versions import (
    FAILED_RERUN,
    describe_attempt,
    get_algorithm_version,
    is_version_satisfied,
)


def store_run(connection: sqlite3.Connection, sample_id: int, run: RunRecord) -> None:
    """Store a run within the caller's transaction."""
    query = "SELECT id, version FROM runs WHERE sample = ? AND algorithm = ? AND failure IS NULL"
    successful_run = connection.execute(query, (sample_id, run.algorithm)).fetchone()
    if successful_run is None:
        _replace_run(connection, sample_id, run)
        return
    run_id, stored_version = successful_run
    if run.failure is not None:
        if run.metrics or not is_version_satisfied(run.version, stored_version):
            _record_failed_rerun(connection, run_id, run, run.failure)
    elif get_algorithm_version(run.version) != get_algorithm_version(stored_version):
        _replace_run(connection, sample_id, run)
    else:
        _update_run(connection, run_id, stored_version, run)


def clear_failed_rerun(connection: sqlite3.Connection, sample_id: int, algorithm: str) -> None:
    """Delete the record of a failed rerun that is no longer needed."""
    query = """DELETE FROM metrics WHERE name = ?
               AND run = (SELECT id FROM runs WHERE sample = ? AND algorithm = ?)"""
    connection.execute(query, (FAILED_RERUN, sample_id, algorithm))


def _replace_run(connection: sqlite3.Connection, sample_id: int, run: RunRecord) -> None:
    key = (sample_id, run.algorithm)
    connection.execute("DELETE FROM runs WHERE sample = ? AND algorithm = ?", key)
    query = "INSERT INTO runs (sample, algorithm, version, failure) VALUES (?, ?, ?, ?)"
    run_id = connection.execute(query, (*key, run.version, run.failure)).lastrowid
    if run.failure is None:
        _insert_scores(connection, run_id, run, _collect_metric_names(run))
        rows = [(run_id, *metric) for metric in run.metrics]
        connection.executemany("INSERT INTO metrics VALUES (?, ?, ?, ?)", rows)


def _update_run(
    connection: sqlite3.Connection, run_id: int, stored_version: str, run: RunRecord
) -> None:
    """Add the missing metrics, and replace the outdated ones, of one version of an algorithm."""
    connection.execute("DELETE FROM metrics WHERE run = ? AND name = ?", (run_id, FAILED_RERUN))
    query = "SELECT DISTINCT metric FROM scores WHERE run = ?"
    current_names = {name for (name,) in connection.execute(query, (run_id,))}
    if not is_version_satisfied(run.version, stored_version):
        current_names = set()
        connection.execute("UPDATE runs SET version = ? WHERE id = ?", (run.version, run_id))
        if not is_version_satisfied(stored_version, run.version):
            # A metric that was not requested now keeps its scores, and is rerun when it next is.
            connection.execute("UPDATE metrics SET version = '' WHERE run = ?", (run_id,))
    query = "SELECT name, version FROM metrics WHERE run = ? AND failure IS NULL"
    scored_versions = dict(connection.execute(query, (run_id,)))
    for name, version, failure in run.metrics:
        if failure is not None and name in scored_versions:
            _record_failed_rerun(connection, run_id, run, f"metric {name}: {failure}")
            continue
        _set_metric(connection, run_id, name, version, failure)
        if scored_versions.get(name) != version:
            current_names.discard(name)
    new_names = _collect_metric_names(run) - current_names
    query = "DELETE FROM scores WHERE run = ? AND metric = ?"
    connection.executemany(query, [(run_id, name) for name in new_names])
    _insert_scores(connection, run_id, run, new_names)


def _insert_scores(
    connection: sqlite3.Connection, run_id: int | None, run: RunRecord, metric_names: set[str]
) -> None:
    rows = [
        (run_id, fold_index, name, value)
        for fold_index, fold in enumerate(run.folds)
        for name, value in fold.items()
        if name in metric_names
    ]
    connection.executemany("INSERT INTO scores VALUES (?, ?, ?, ?)", rows)


def _record_failed_rerun(
    connection: sqlite3.Connection, run_id: int, run: RunRecord, failure: str
) -> None:
    _set_metric(connection, run_id, FAILED_RERUN, describe_attempt(run), failure)


def _set_metric(
    connection: sqlite3.Connection, run_id: int, name: str, version: str, failure: str | None
) -> None:
    query = "INSERT OR REPLACE INTO metrics VALUES (?, ?, ?, ?)"
    connection.execute(query, (run_id, name, version, failure))


def _collect_metric_names(run: RunRecord) -> set[str]:
    return {name for fold in run.folds for name in fold}
