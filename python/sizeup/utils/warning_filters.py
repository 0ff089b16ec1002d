"""Issuing and suppressing warnings without affecting the host program's other threads.

`warnings.catch_warnings` swaps a process-wide list, so two threads that use it at once, as
scikit-learn and pandas do internally, can leave each other's filters behind.
"""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Lock

_DEPRECATIONS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_ignored_categories: ContextVar[tuple[type[Warning], ...]] = ContextVar("ignored", default=())


class _ContextMatcher(type):
    def __subclasscheck__(cls, category: type) -> bool:
        is_ignored = issubclass(category, _ignored_categories.get())
        return is_ignored and not issubclass(category, _DEPRECATIONS)


class _IgnoredInContext(Warning, metaclass=_ContextMatcher):
    """A filter category that matches whatever the current thread's `ignore_warnings` names."""


class _SharedSnapshot:
    """One `catch_warnings` that the first thread enters and the last thread exits."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._stack = ExitStack()
        self._holder_count = 0

    def reset_lock(self) -> None:
        """A thread that does not exist in a forked child may have held the lock."""
        self._lock = Lock()

    @contextmanager
    def hold_snapshot(self) -> Iterator[None]:
        with self._lock:
            if self._holder_count == 0:
                snapshot = warnings.catch_warnings(action="ignore", category=_IgnoredInContext)
                self._stack.enter_context(snapshot)
            self._holder_count += 1
        try:
            yield
        finally:
            with self._lock:
                self._holder_count -= 1
                if self._holder_count == 0:
                    self._stack.close()


_snapshot = _SharedSnapshot()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_snapshot.reset_lock)

preserve_warning_filters = _snapshot.hold_snapshot


@contextmanager
def ignore_warnings(category: type[Warning] = Warning) -> Iterator[None]:
    """Suppress `category` in this thread and its tasks. Deprecations are never suppressed."""
    categories = (*_ignored_categories.get(), category)
    with preserve_warning_filters(), _ignored_categories.set(categories):
        # A library imported since the snapshot may have put a filter of its own first.
        warnings.simplefilter("ignore", _IgnoredInContext)
        yield


def warn_user(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning, attributed to the first caller outside this package."""
    package_directory = os.path.dirname(os.path.dirname(__file__))
    warnings.warn(message, category, skip_file_prefixes=(package_directory + os.sep,))
