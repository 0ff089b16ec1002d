"""Adding results to a knowledge base, each in a transaction of its own."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sizeup.knowledge.database import open_database
from sizeup.knowledge.identity import store_dataset
from sizeup.knowledge.records import MeasureRecord, RunRecord, SampleRecord
from sizeup.knowledge.run_storage import clear_failed_rerun, store_run
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote


@contextmanager
def open_writer(path: Path) -> Iterator[Writer]:
    """Yield the exclusive writer of a file, created if absent. Process exit releases the lock."""
    with open_database(path, create=True) as connection:
        lock = FileLock(f"{path.resolve()}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise InputError(f"Another run is writing to {quote(path, 200)}.") from error
        except OSError as error:
            raise InputError(
                f"Cannot create a lock file beside {quote(path, 200)}: {error.strerror}."
            ) from error
        try:
            yield Writer(connection)
        finally:
            lock.release()


class Writer:
    """Writes to a knowledge base, and reads what is needed to plan the remaining jobs."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit on exit. Any change invalidates the stored meta-models, and deletes them."""
        with self._connection as connection:
            initial_change_count = connection.total_changes
            yield connection
            if connection.total_changes != initial_change_count:
                connection.execute("DELETE FROM models")

    def open_sample(self, sample: SampleRecord, base_name: str) -> tuple[int, str]:
        """Make a sample the current one of its table, and return its id and the table's name.

        `base_name` is the table's name without a content tag or task suffix.
        """
        with self._open_transaction() as connection:
            name = store_dataset(connection, sample.dataset, base_name)
            query = "SELECT id FROM datasets WHERE name = ?"
            (dataset_id,) = connection.execute(query, (name,)).fetchone()
            key = (dataset_id, sample.fingerprint)
            connection.execute(
                """INSERT OR IGNORE INTO samples (dataset, fingerprint, n_rows, target_std)
                   VALUES (?, ?, ?, ?)""",
                (*key, sample.n_rows, sample.target_std),
            )
            connection.execute(
                """UPDATE samples SET is_current = NOT is_current
                   WHERE dataset = ? AND is_current != (fingerprint = ?)""",
                key,
            )
            query = "SELECT id FROM samples WHERE dataset = ? AND fingerprint = ?"
            (sample_id,) = connection.execute(query, key).fetchone()
            return sample_id, name

    def replace_models(self, models: Sequence[tuple[str, str, bytes]]) -> None:
        """Store meta-models, each a name, a digest and an archive, and compact the file."""
        with self._connection as connection:
            connection.execute("DELETE FROM models")
            connection.executemany("INSERT INTO models VALUES (?, ?, ?)", models)
        self._connection.execute("VACUUM")

    def read_measure_versions(self, sample_id: int) -> dict[str, int]:
        query = "SELECT name, version FROM measures WHERE sample = ?"
        return dict(self._connection.execute(query, (sample_id,)))

    def has_column_summaries(self, sample_id: int, version: int) -> bool:
        query = "SELECT 1 FROM column_summaries WHERE sample = ? AND version = ?"
        return self._connection.execute(query, (sample_id, version)).fetchone() is not None

    def read_runs(self, sample_id: int) -> dict[str, RunRecord]:
        """Return the stored run of each algorithm, without its scores."""
        query = """SELECT algorithm, runs.version, runs.failure,
                          name, metrics.version, metrics.failure
                   FROM runs LEFT JOIN metrics ON run = id WHERE sample = ?"""
        runs: dict[str, RunRecord] = {}
        for row in self._connection.execute(query, (sample_id,)):
            algorithm, version, failure, metric_name, metric_version, metric_failure = row
            run = runs.setdefault(algorithm, RunRecord(algorithm, version, [], failure))
            if metric_name:
                run.metrics.append((metric_name, metric_version, metric_failure))
        return runs

    def clear_failed_rerun(self, sample_id: int, algorithm: str) -> None:
        with self._open_transaction() as connection:
            clear_failed_rerun(connection, sample_id, algorithm)

    def add_results(
        self, sample_id: int, measures: Sequence[MeasureRecord] = (), runs: Sequence[RunRecord] = ()
    ) -> None:
        """Commit results in one transaction. A failed run never replaces a successful one."""
        with self._open_transaction() as connection:
            _store_measures(connection, sample_id, measures)
            for run in runs:
                store_run(connection, sample_id, run)


def _store_measures(
    connection: sqlite3.Connection, sample_id: int, records: Sequence[MeasureRecord]
) -> None:
    """Update measures individually. Any column summary replaces all of the sample's summaries."""
    measure_rows = [
        (sample_id, record.name, record.version, record.value, record.undefined)
        for record in records
        if record.position is None
    ]
    summary_rows = [
        (sample_id, record.position, record.name, record.version, record.value)
        for record in records
        if record.position is not None
    ]
    connection.executemany("INSERT OR REPLACE INTO measures VALUES (?, ?, ?, ?, ?)", measure_rows)
    if summary_rows:
        connection.execute("DELETE FROM column_summaries WHERE sample = ?", (sample_id,))
        connection.executemany("INSERT INTO column_summaries VALUES (?, ?, ?, ?, ?)", summary_rows)
