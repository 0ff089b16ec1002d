"""Determining the jobs whose results a knowledge base lacks for one table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import blake2b

from sizeup.data.sample import Sample
from sizeup.data.target import Task
from sizeup.datasets.collection import DatasetEntry
from sizeup.execution.limits import ResourceLimits
from sizeup.execution.process_pool import Failure
from sizeup.experiment.jobs import compute_column_summary_records, compute_measure_records
from sizeup.knowledge.identity import add_content_tag
from sizeup.knowledge.records import (
    CLUSTERING_SUFFIX,
    DatasetRecord,
    MeasureRecord,
    RunRecord,
    SampleRecord,
)
from sizeup.knowledge.versions import (
    FAILED_RERUN,
    describe_attempt,
    get_library_versions,
    is_version_satisfied,
)
from sizeup.knowledge.writer import Writer
from sizeup.measures import column_summaries
from sizeup.measures.engine.registry import Measure
from sizeup.measures.presets import BUILT_IN_NAMES
from sizeup.model_selection.folds import assign_folds
from sizeup.portfolio.evaluation import ValidationSettings, evaluate_algorithm, remove_target
from sizeup.portfolio.registry import Algorithm
from sizeup.utils.arrays import compute_std
from sizeup.utils.errors import InputError


@dataclass(frozen=True)
class Job:
    """A call that evaluates `algorithm` on a stored sample, or computes measures if it is None."""

    table_name: str
    sample_id: int
    algorithm: Algorithm | None
    call: Callable[[], RunRecord | list[MeasureRecord]]

    def __str__(self) -> str:
        subject = self.algorithm.name if self.algorithm else "measures"
        return f"{subject} on {self.table_name}"


@dataclass(frozen=True)
class StoredTable:
    """A table's sample. `name` is not `requested_name` if a different table has that name."""

    name: str
    requested_name: str
    sample_id: int
    sample: Sample


@dataclass(frozen=True)
class Plan:
    """The settings of a run over a collection, which determine the jobs of each table."""

    measures: Callable[[Task], Sequence[Measure]]
    max_rows: int | None
    validation: ValidationSettings
    algorithms: Sequence[Algorithm] = ()
    retry: bool = False
    measures_full_table: bool = False
    """Whether to measure as `sizeup.profile` does, instead of the sample that algorithms see."""
    distance: str = "gower"
    is_clustering: bool = False
    """Whether classes only score clusterers, and table names get `CLUSTERING_SUFFIX`."""
    library_versions: str = field(default_factory=get_library_versions)

    def store_table(self, entry: DatasetEntry, full_sample: Sample, writer: Writer) -> StoredTable:
        """Draw a table's sample, and find or create its rows in the knowledge base."""
        if self.is_clustering and full_sample.task != "classification":
            raise InputError("Its target is not categorical, so it cannot score a clusterer.")
        sample = full_sample
        if not self.measures_full_table:
            sample = full_sample.subsample_in_canonical_order(self.max_rows, self.validation.seed)
        fingerprint = full_sample.compute_fingerprint()
        base_name = entry.name or add_content_tag("table", fingerprint)
        dataset = DatasetRecord(
            name=base_name + CLUSTERING_SUFFIX if self.is_clustering else base_name,
            task=self._resolve_task(full_sample),
            family=entry.family,
            collection=entry.collection,
            source=entry.source,
            credit=entry.credit,
            n_rows=len(full_sample),
            n_features=full_sample.values.shape[1],
            n_classes=full_sample.n_classes,
            fingerprint=fingerprint,
        )
        target_std = compute_std(sample.y) if sample.task == "regression" else None
        record = SampleRecord(dataset, len(sample), self._hash_sample(sample), target_std)
        sample_id, stored_name = writer.open_sample(record, base_name)
        return StoredTable(stored_name, dataset.name, sample_id, sample)

    def list_jobs(self, table: StoredTable, writer: Writer, limits: ResourceLimits) -> list[Job]:
        """Return the jobs whose results are missing or outdated."""
        measure_jobs = self._list_measure_jobs(table, writer)
        self._store_column_summaries(table, writer)
        return measure_jobs + self._list_algorithm_jobs(table, writer, limits)

    def build_run_record(self, algorithm: Algorithm, result: RunRecord | Failure) -> RunRecord:
        """Return a job's result with the versions that it was run under."""
        required = self._describe_required_run(algorithm)
        if isinstance(result, Failure):
            return replace(required, failure=result.reason)
        return replace(result, version=required.version, metrics=result.metrics or required.metrics)

    def _list_measure_jobs(self, table: StoredTable, writer: Writer) -> list[Job]:
        """Return one job for all missing or outdated measures, or none."""
        stored_versions = writer.read_measure_versions(table.sample_id)
        measures = [
            measure.name if measure.name in BUILT_IN_NAMES else measure
            for measure in self.measures(self._resolve_task(table.sample))
            if stored_versions.get(measure.name) != measure.version
        ]
        if not measures:
            return []
        max_rows = self.max_rows if self.measures_full_table else None
        sample = remove_target(table.sample) if self.is_clustering else table.sample
        seed = self.validation.seed
        call = partial(compute_measure_records, measures, sample, max_rows, seed, self.distance)
        return [Job(table.name, table.sample_id, None, call)]

    def _store_column_summaries(self, table: StoredTable, writer: Writer) -> None:
        """Compute missing column summaries in this process, which is faster than a job."""
        if not self.algorithms or self.is_clustering:
            return
        if not writer.has_column_summaries(table.sample_id, column_summaries.VERSION):
            writer.add_results(table.sample_id, compute_column_summary_records(table.sample))

    def _list_algorithm_jobs(
        self, table: StoredTable, writer: Writer, limits: ResourceLimits
    ) -> list[Job]:
        task = self._resolve_task(table.sample)
        stored_runs = writer.read_runs(table.sample_id)
        jobs = []
        for algorithm in self.algorithms:
            if algorithm.task != task:
                continue
            required = self._describe_required_run(algorithm)
            stored = stored_runs.get(algorithm.name)
            if stored is None or self._needs_rerun(stored, required, limits):
                call = partial(evaluate_algorithm, algorithm, table.sample, self.validation)
                jobs.append(Job(table.name, table.sample_id, algorithm, call))
            elif _has_failed_rerun(stored) and not self._is_outdated(stored, required):
                writer.clear_failed_rerun(table.sample_id, algorithm.name)
        return jobs

    def _resolve_task(self, sample: Sample) -> Task:
        return "clustering" if self.is_clustering else sample.task

    def _describe_required_run(self, algorithm: Algorithm) -> RunRecord:
        """Return a record without scores that holds the current versions."""
        return RunRecord(
            algorithm.name,
            version=f"{algorithm.version}+{self.library_versions}",
            folds=[],
            metrics=[(metric.name, metric.version, None) for metric in self.validation.metrics],
        )

    def _needs_rerun(self, stored: RunRecord, required: RunRecord, limits: ResourceLimits) -> bool:
        if stored.failure is not None:
            is_current = is_version_satisfied(stored.version, required.version)
            return not is_current or self._should_retry(stored.failure, limits)
        if not self._is_outdated(stored, required):
            return False
        for name, version, failure in stored.metrics:
            if name == FAILED_RERUN and version == describe_attempt(required) and failure:
                return self._should_retry(failure, limits)
        return True

    def _is_outdated(self, stored: RunRecord, required: RunRecord) -> bool:
        """Return whether a successful run has another version, or lacks a current metric."""
        finished_metrics = {
            (name, version)
            for name, version, failure in stored.metrics
            if not (failure and self.retry)
        }
        required_metrics = {(name, version) for name, version, _ in required.metrics}
        is_current = is_version_satisfied(stored.version, required.version)
        return not is_current or not required_metrics <= finished_metrics

    def _should_retry(self, failure: str, limits: ResourceLimits) -> bool:
        return self.retry or limits.has_changed_since(failure)

    def _hash_sample(self, sample: Sample) -> str:
        """Return the key of a stored sample. Changing the hashed bytes reruns every stored job."""
        validation = self.validation
        if self.measures_full_table:
            key = f"{self.max_rows} {self.distance} {validation.seed}".encode()
        else:
            fold_bytes = assign_folds(sample, validation.fold_count).astype("<i8").tobytes()
            key = f"{sample.compute_fingerprint()} {validation.seed}".encode()
            key += fold_bytes * validation.repeat_count
            if validation.test_fold_count is not None:
                key += b" %d" % validation.test_fold_count
        if sample.date_indices and not self.is_clustering:  # Their weekdays become features.
            key += f" {sample.date_indices}".encode()
        return blake2b(key, digest_size=16).hexdigest()


def _has_failed_rerun(run: RunRecord) -> bool:
    return any(name == FAILED_RERUN for name, _, _ in run.metrics)
