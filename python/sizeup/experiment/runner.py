"""Running a plan over a collection. Tables are read, and results written, only here."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Sized
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from pathlib import Path

from sizeup.data.notes import Note, remove_pipeline_notes
from sizeup.datasets.collection import DatasetEntry
from sizeup.execution.executor import ExecutionSettings, Progress, Workers
from sizeup.execution.process_pool import Failure, run_with_limits, serialise_job
from sizeup.experiment.plan import Job, Plan, StoredTable
from sizeup.knowledge.identity import describe_rename
from sizeup.knowledge.records import MeasureRecord, RunRecord
from sizeup.knowledge.writer import Writer, open_writer
from sizeup.portfolio.evaluation import FITTING_MODULES
from sizeup.utils.errors import CollectionWarning, InputError
from sizeup.utils.formatting import format_exception, quote
from sizeup.utils.parallel import limit_threads
from sizeup.utils.warning_filters import warn_user

_DESCRIPTIVE_NOTE_KINDS = (
    "copy",
    "date",
    "few_rows",
    "imbalance",
    "levels",
    "missing",
    "rare",
    "wide",
)
"""Notes that report no change to the data, and that a collection omits."""
_PENDING_JOBS_PER_WORKER = 4
_WAIT_TIMEOUT_SECONDS = 5

type _JobResult = RunRecord | list[MeasureRecord] | Failure


def run_plan(
    entries: Iterable[DatasetEntry],
    path: Path,
    plan: Plan,
    execution: ExecutionSettings,
    on_notes: Callable[[str, list[Note]], None] | None = None,
) -> tuple[list[str], dict[str, str]]:
    """Run the missing jobs of each table, and store their results in the knowledge base `path`.

    Return the stored names of the tables that were read, and the reason for each table that was
    skipped or is incomplete. `on_notes` is called with the name and notes of each that has any.
    """
    execution.resolve_limits()  # Invalid limits raise before a file is created.
    run_id = uuid.uuid4().hex
    with (
        limit_threads(execution.n_jobs),
        execution.start_workers(run_id) as workers,
        open_writer(path) as writer,
    ):
        runner = _PlanRunner(plan, execution, workers, writer, run_id, on_notes)
        runner.run_entries(entries)
    reasons = [f"{quote(name)}: {reason}" for name, reason in runner.skip_reasons.items()]
    if not runner.stored_names:
        raise InputError(" ".join(["No table could be read.", *reasons[:1]]))
    for reason in reasons:
        warn_user(f"Skipped {reason}", CollectionWarning)
    for message in runner.warning_messages:
        warn_user(message, CollectionWarning)
    return list(runner.stored_names), runner.skip_reasons


class _PlanRunner:
    """The state of one call of `run_plan`."""

    def __init__(
        self,
        plan: Plan,
        execution: ExecutionSettings,
        workers: Workers,
        writer: Writer,
        run_id: str,
        on_notes: Callable[[str, list[Note]], None] | None,
    ) -> None:
        self.stored_names: dict[str, None] = {}  # An ordered set.
        self.skip_reasons: dict[str, str] = {}
        self.warning_messages: list[str] = []

        self._plan = plan
        self._workers = workers
        self._writer = writer
        self._run_id = run_id
        self._on_notes = on_notes
        self._on_progress = execution.progress
        self._limits = execution.resolve_limits()
        self._worker_count = workers.count_threads()
        self._pending_jobs: dict[Future[_JobResult], Job] = {}
        self._unfinished_job_counts: Counter[str] = Counter()

        self._start_time = time.monotonic()
        self._table_count: int | None = None
        self._finished_job_count = 0
        self._finished_table_count = 0
        self._jobless_table_count = 0

    def run_entries(self, entries: Iterable[DatasetEntry]) -> None:
        self._table_count = len(entries) if isinstance(entries, Sized) else None
        for entry_index, entry in enumerate(entries):
            jobs = self._prepare_jobs(entry, entry_index)
            self._unfinished_job_counts.update(job.table_name for job in jobs)
            if not jobs:
                self._jobless_table_count += 1
            for job in jobs:
                self._submit_job(job)
                self._report_progress()
                self._collect_results(self._max_pending_count)
        self._collect_results(max_pending_count=0)
        self._report_progress()

    @property
    def _max_pending_count(self) -> int:
        """Queued jobs keep workers busy while a table is read. One worker must use one core."""
        return 0 if self._worker_count == 1 else _PENDING_JOBS_PER_WORKER * self._worker_count

    def _prepare_jobs(self, entry: DatasetEntry, entry_index: int) -> list[Job]:
        """Read and store a table, and return its jobs. A skipped table has none."""
        try:
            table = entry.read()
            if table.task == "unsupervised" and not self._plan.measures_full_table:
                raise InputError("It has no target.")
            stored = self._plan.store_table(entry, table.to_sample(), self._writer)
            if stored.name in self.stored_names:
                raise InputError(f"It is a copy of {quote(stored.name)}.")
            self.stored_names[stored.name] = None
            self._report_notes(stored, table.notes)
            return self._plan.list_jobs(stored, self._writer, self._limits)
        except (InputError, MemoryError) as error:
            name = entry.name
            # A name in use would mark the other table as skipped.
            if not name or name in self.stored_names or name in self.skip_reasons:
                name = f"{name or 'table'} {entry_index + 1}"
            self.skip_reasons[name] = str(error) or "It does not fit in memory."
            return []

    def _report_notes(self, table: StoredTable, read_notes: list[Note]) -> None:
        notes = remove_pipeline_notes(read_notes, *_DESCRIPTIVE_NOTE_KINDS)
        if table.name != table.requested_name:
            note = describe_rename(table.requested_name, table.name)
            self.warning_messages.append(note.message)
            notes.insert(0, note)
        if notes and self._on_notes is not None:
            self._on_notes(table.name, notes)

    def _submit_job(self, job: Job) -> None:
        modules = FITTING_MODULES if job.algorithm else ()
        payload = serialise_job(job.call, modules, str(job))
        future = self._workers.executor.submit(run_with_limits, payload, self._limits, self._run_id)
        self._pending_jobs[future] = job

    def _collect_results(self, max_pending_count: int) -> None:
        """Commit every available result, and wait until at most `max_pending_count` jobs remain."""
        while True:
            must_wait = len(self._pending_jobs) > max_pending_count
            timeout = _WAIT_TIMEOUT_SECONDS if must_wait else 0
            done_futures = wait(self._pending_jobs, timeout, FIRST_COMPLETED).done
            # A cancelled future ends the run, so the others are committed first.
            for future in sorted(done_futures, key=Future.cancelled):
                self._finish_job(self._pending_jobs.pop(future), future)
            if not must_wait:
                return
            if not done_futures:  # A cluster may have grown, or be disconnected.
                self._worker_count = self._workers.count_threads()

    def _finish_job(self, job: Job, future: Future[_JobResult]) -> None:
        try:
            result = future.result()
        except CancelledError:
            raise
        except Exception as error:  # A worker's fault is not stored, so a later call runs the job.
            reason = f"A worker failed in {quote(job)}: {format_exception(error)}"
            self.skip_reasons[job.table_name] = reason
        else:
            self._commit_result(job, result)
        self._finished_job_count += 1
        self._unfinished_job_counts[job.table_name] -= 1
        if self._unfinished_job_counts[job.table_name] == 0:
            del self._unfinished_job_counts[job.table_name]
            self._finished_table_count += 1
        if self._pending_jobs:
            self._report_progress()

    def _commit_result(self, job: Job, result: _JobResult) -> None:
        if isinstance(result, list):
            self._writer.add_results(job.sample_id, measures=result)
        elif job.algorithm is not None:
            self._commit_run(job, self._plan.build_run_record(job.algorithm, result))
        elif isinstance(result, Failure):
            self.skip_reasons[job.table_name] = f"Measuring it failed: {result.reason}."

    def _commit_run(self, job: Job, run: RunRecord) -> None:
        self._writer.add_results(job.sample_id, runs=[run])
        if run.failure and self._writer.read_runs(job.sample_id)[run.algorithm].failure is None:
            self.warning_messages.append(
                f"The rerun of {quote(job)} failed, and its earlier scores are kept: "
                f"{quote(run.failure, 300)}"
            )

    def _report_progress(self) -> None:
        if self._on_progress is None:
            return
        done_count = self._finished_table_count + self._jobless_table_count
        seconds_left = None
        if self._table_count is not None and self._finished_table_count:
            seconds_per_table = (time.monotonic() - self._start_time) / self._finished_table_count
            seconds_left = seconds_per_table * (self._table_count - done_count)
        job_names = [str(job) for job in self._pending_jobs.values()]
        progress = Progress(
            tables_done=done_count,
            total=self._table_count,
            jobs_done=self._finished_job_count,
            running=job_names[: self._worker_count],
            seconds_left=seconds_left,
        )
        self._on_progress(progress)
