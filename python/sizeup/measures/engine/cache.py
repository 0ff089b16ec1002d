"""The request to measure a table, and the cache of that table's intermediates."""

from dataclasses import dataclass, replace
from threading import Lock
from typing import NoReturn, cast

from sizeup.data.sample import MAX_CANONICAL_ROWS, Sample
from sizeup.measures.engine.registry import Intermediate, Undefined, intermediate
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_seed

DISTANCES = ("gower", "euclidean")


def check_measure_settings(max_rows: int | None, seed: int, distance: str) -> None:
    """Raise `InputError` for arguments that are invalid whatever the table."""
    check_seed(seed)
    if distance not in DISTANCES:
        raise build_unknown_name_error("distance", distance, DISTANCES)
    if max_rows is not None:
        check_count("max_rows", max_rows, 2)


@dataclass(frozen=True)
class MeasureRequest:
    """The table to measure, and the settings."""

    source: Sample
    max_rows: int | None
    seed: int
    """Seeds every random draw."""
    thread_count: int
    distance: str
    order_seed: int
    """Seeds the row order of a table that is not subsampled."""

    @classmethod
    def from_arguments(
        cls, source: Sample, max_rows: int | None, seed: int, n_jobs: int | None, distance: str
    ) -> MeasureRequest:
        """Validate the user's arguments and build a request from them."""
        check_measure_settings(max_rows, seed, distance)
        if max_rows is not None and max_rows < min(len(source), 2 * source.n_classes):
            raise InputError(
                f"max_rows must be at least twice the {source.n_classes} classes; got {max_rows}."
            )
        thread_count = resolve_thread_count(n_jobs)
        return cls(source, max_rows, int(seed), thread_count, distance, order_seed=int(seed))


def _raise_not_computable() -> NoReturn:
    raise RuntimeError("the request is not computed: IntermediateCache receives it as an argument")


request: Intermediate[MeasureRequest] = Intermediate(_raise_not_computable, is_request=True)


@intermediate(request)
def all_rows(request: MeasureRequest) -> Sample:
    """Every row, in canonical order unless there are more than `MAX_CANONICAL_ROWS`."""
    if len(request.source) > MAX_CANONICAL_ROWS:
        return request.source
    return request.source.subsample_in_canonical_order(None, request.order_seed)


def declare_row_sample(max_count: int | None) -> Intermediate[Sample]:
    """Declare a sample in canonical order, limited by `max_count` and the request's `max_rows`."""

    def sample_rows(full_sample: Sample, request: MeasureRequest) -> Sample:
        row_count = len(full_sample)
        sample_size = min(row_count, max_count or row_count, request.max_rows or row_count)
        if sample_size == row_count <= MAX_CANONICAL_ROWS:
            return full_sample
        return request.source.subsample_in_canonical_order(sample_size, request.seed)

    return Intermediate(sample_rows, (all_rows, request))


sampled_rows = declare_row_sample(None)
"""At most `max_rows` rows, for measures that visit pairs of rows."""


class IntermediateCache:
    """Computes the intermediates of one request, each on demand and once. Thread-safe."""

    def __init__(self, request: MeasureRequest) -> None:
        self._request = request
        self._results: dict[Intermediate[object], object] = {}
        self._row_counts: dict[Intermediate[object], int] = {}
        self._locks: dict[Intermediate[object], Lock] = {}

    def halve_thread_count(self) -> None:
        """Halve the threads of later intermediates, because two will be computed at a time."""
        self._request = replace(self._request, thread_count=self._request.thread_count // 2)

    def get_value[T](self, node: Intermediate[T]) -> T:
        """Return the value of `node`. Raise `Undefined` if it or a dependency has none."""
        if node.is_request:
            return cast(T, self._request)
        # The dependency graph is acyclic, so these locks cannot deadlock.
        with self._locks.setdefault(node, Lock()):
            if node not in self._results:
                try:
                    self._results[node] = node.compute(*map(self.get_value, node.dependencies))
                except Undefined as error:
                    self._results[node] = error
        result = self._results[node]
        if isinstance(result, Undefined):
            raise Undefined(str(result))
        return cast(T, result)

    def count_rows_used(self, dependencies: tuple[Intermediate[object], ...]) -> int:
        """Return the size of the smallest sample that the computed `dependencies` derive from."""
        return min(map(self._count_source_rows, dependencies), default=len(self._request.source))

    def _count_source_rows(self, node: Intermediate[object]) -> int:
        if node not in self._row_counts:
            result = self._results.get(node)
            if isinstance(result, Sample):
                self._row_counts[node] = len(result)
            else:
                self._row_counts[node] = self.count_rows_used(node.dependencies)
        return self._row_counts[node]
