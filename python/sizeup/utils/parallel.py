"""Thread limits for sizeup, BLAS and OpenMP, and running functions in threads."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from numbers import Integral
from threading import Lock

from threadpoolctl import LibController, ThreadpoolController

from sizeup.utils.errors import InputError
from sizeup.utils.warning_filters import preserve_warning_filters

_default_thread_count: ContextVar[int | None] = ContextVar("default_thread_count", default=None)


@cache
def _get_core_count() -> int:
    from joblib import cpu_count  # It respects affinity and cgroup quotas.

    return int(cpu_count())


def resolve_thread_count(n_jobs: int | None = None) -> int:
    """Resolve `n_jobs`: -1 means every core, and -2 all but one.

    None means the enclosing `limit_threads`, else `OMP_NUM_THREADS`, else every core. joblib and
    Dask set `OMP_NUM_THREADS` in their workers, so nested use does not oversubscribe.
    """
    if n_jobs is None:
        if default := _default_thread_count.get():
            return default
        limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return int(limit) if limit.isdecimal() and int(limit) > 0 else _get_core_count()
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs (--jobs) must be an integer other than 0, not {n_jobs!r}.")
    return int(n_jobs if n_jobs > 0 else max(1, _get_core_count() + 1 + n_jobs))


@cache
def _find_thread_pools(user_api: str, loaded_modules: tuple[bool, ...]) -> list[LibController]:
    """Scan the loaded libraries. `loaded_modules` only invalidates the cache."""
    return ThreadpoolController().select(user_api=user_api).lib_controllers


def _get_thread_pools(user_api: str) -> list[LibController]:
    modules = ("numpy", "scipy.linalg", "sklearn")  # Each bundles a BLAS or an OpenMP runtime.
    return _find_thread_pools(user_api, tuple(name in sys.modules for name in modules))


class _BlasLimits:
    """The BLAS thread count is process-wide, so the lowest active limit of any thread applies."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._active_limits: list[int] = []
        self._original_counts: dict[str, int] = {}

    def reset_lock(self) -> None:
        """A thread that does not exist in a forked child may have held the lock."""
        self._lock = Lock()

    @contextmanager
    def hold_limit(self, max_thread_count: int) -> Iterator[None]:
        with self._lock:
            self._active_limits.append(max_thread_count)
            self._apply_limits()
        try:
            yield
        finally:
            with self._lock:
                self._active_limits.remove(max_thread_count)
                self._apply_limits()
                if not self._active_limits:
                    self._original_counts.clear()

    def _apply_limits(self) -> None:
        for pool in _get_thread_pools("blas"):
            current_count = pool.num_threads
            original_count = self._original_counts.setdefault(pool.filepath, current_count)
            new_count = min([original_count, *self._active_limits])
            if new_count != current_count:
                pool.set_num_threads(new_count)


_blas_limits = _BlasLimits()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas_limits.reset_lock)


def limit_blas_threads() -> AbstractContextManager[None]:
    """Limit BLAS to one thread, since its sums depend on the thread count."""
    return _blas_limits.hold_limit(1)


@contextmanager
def _limit_openmp_threads(max_thread_count: int) -> Iterator[None]:
    """The OpenMP thread count belongs to the calling thread."""
    original_counts = [(pool, pool.num_threads) for pool in _get_thread_pools("openmp")]
    for pool, original_count in original_counts:
        pool.set_num_threads(min(original_count, max_thread_count))
    try:
        yield
    finally:
        for pool, original_count in original_counts:
            pool.set_num_threads(original_count)


@contextmanager
def limit_threads(n_jobs: int | None) -> Iterator[None]:
    """Apply `n_jobs` to `resolve_thread_count`, BLAS and OpenMP. None leaves all three unchanged.

    The BLAS thread counts are restored in either case, since scikit-learn's own limits can leave
    a wrong count behind when they overlap in two threads.
    """
    if n_jobs is None:
        with _blas_limits.hold_limit(sys.maxsize):
            yield
        return
    thread_count = resolve_thread_count(n_jobs)
    with (
        _default_thread_count.set(thread_count),
        _blas_limits.hold_limit(thread_count),
        _limit_openmp_threads(thread_count),
    ):
        yield


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], thread_count: int
) -> list[Result]:
    """Map `function` over `items`, in order. This is faster only if it releases the GIL."""
    if thread_count == 1 or len(items) == 1:
        return list(map(function, items))
    context = copy_context()
    with preserve_warning_filters(), ThreadPoolExecutor(thread_count) as pool:
        return list(pool.map(lambda item: context.copy().run(function, item), items))


def run_from_both_ends[Item](function: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Call `function` on each item: this thread from the first, and a second from the last.

    If adjacent items share intermediate results, the threads then seldom block each other.
    """
    pending_items = deque(items)
    lock = Lock()

    def consume_items(pop_item: Callable[[], Item]) -> None:
        try:
            while True:
                with lock:
                    if not pending_items:
                        return
                    item = pop_item()
                function(item)
        finally:
            with lock:
                pending_items.clear()  # An error or Ctrl-C stops the other thread too.

    with preserve_warning_filters(), ThreadPoolExecutor(1) as pool:
        future = pool.submit(copy_context().run, consume_items, pending_items.pop)
        consume_items(pending_items.popleft)
        future.result()
