"""The settings that select local threads or a Dask cluster, and the limits of each job."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from numbers import Real

from sizeup.execution.dask_workers import SchedulerLike, connect_to_cluster
from sizeup.execution.limits import DEFAULT_TIME_LIMIT, ResourceLimits
from sizeup.execution.process_pool import stop_children
from sizeup.utils.errors import InputError
from sizeup.utils.memory import get_memory_limit
from sizeup.utils.parallel import resolve_thread_count

_USABLE_MEMORY_FRACTION = 0.8
_MIN_DEFAULT_MEGABYTES = 1000
"""Python and its libraries take about 200, so a much smaller limit would fail every job."""


@dataclass(frozen=True)
class Progress:
    """The state of a run over a collection, as passed to the `progress` callback.

    Attributes
    ----------
    tables_done : int
        The number of tables that are finished or skipped.
    total : int or None
        The number of tables, or None for an iterator of tables.
    jobs_done : int
        The number of finished jobs.
    running : list of str
        A description of each running job.
    seconds_left : float or None
        The estimated remaining time, or None until it can be estimated.
    """

    tables_done: int
    total: int | None
    jobs_done: int
    running: list[str]
    seconds_left: float | None


@dataclass(frozen=True)
class Workers:
    """Threads, local or on a cluster. Each waits for a child process, which runs the job."""

    executor: Executor
    count_threads: Callable[[], int]


@dataclass(frozen=True)
class ExecutionSettings:
    """The arguments of `sizeup.benchmark` that control execution, which documents them."""

    n_jobs: int | None = None
    scheduler: SchedulerLike | None = None
    time_limit: float = DEFAULT_TIME_LIMIT
    memory_limit: float | None = None
    progress: Callable[[Progress], None] | None = None

    def resolve_limits(self) -> ResourceLimits:
        """Return the validated limits, with the default memory limit filled in."""
        megabytes = self.memory_limit
        if megabytes is None:
            usable_megabytes = _USABLE_MEMORY_FRACTION * get_memory_limit() / 1e6
            min_megabytes = min(_MIN_DEFAULT_MEGABYTES, usable_megabytes // 1)
            megabytes = max(usable_megabytes // resolve_thread_count(self.n_jobs), min_megabytes)
        _check_limit("time_limit", self.time_limit)
        _check_limit("memory_limit", megabytes)
        return ResourceLimits(self.time_limit, megabytes)

    @contextmanager
    def start_workers(self, run_id: str) -> Iterator[Workers]:
        """Yield workers. On exit, cancel the queued jobs and terminate the run's child processes.

        joblib's `Parallel` is unsuitable: it consumes tasks whether or not their results are
        retrieved, so if reading tables is the slower part, results would remain uncommitted.
        """
        with ExitStack() as stack:
            if self.scheduler is None:
                thread_pool = ThreadPoolExecutor(resolve_thread_count(self.n_jobs))
                stack.callback(stop_children, run_id)
                stack.callback(thread_pool.shutdown, wait=False, cancel_futures=True)
                yield Workers(thread_pool, lambda: resolve_thread_count(self.n_jobs))
            else:
                cluster = stack.enter_context(connect_to_cluster(self.scheduler, run_id))
                yield Workers(cluster.executor, cluster.count_threads)


def _check_limit(name: str, limit: object) -> None:
    if not isinstance(limit, Real) or not float(limit) > 0:
        raise InputError(f"{name} must be a number above 0, not {limit!r}.")
