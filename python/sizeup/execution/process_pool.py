"""Running a job in a reused child process, which isolates hangs, crashes and memory exhaustion.

A standard process pool can neither stop one task nor survive a segfault, and a Dask worker may not
start a `multiprocessing` child. So each thread that runs jobs owns a plain subprocess.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import IO, Any

import cloudpickle
import psutil

from sizeup.execution.limits import ResourceLimits
from sizeup.execution.supervisor import kill_descendants
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_exception

JOB_STARTED = b""
"""The reply of a child that has imported a job's modules. The time limit counts from here."""

_WORKER_MODULE = "sizeup.execution.worker"
_POLL_INTERVAL_SECONDS = 0.02
_IMPORT_TIMEOUT_SECONDS = 120
_DESCENDANT_CACHE_SECONDS = 1
_SINGLE_THREAD_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}

_thread_state = threading.local()
_children_lock = threading.Lock()
_children: weakref.WeakSet[_ChildProcess] = weakref.WeakSet()
_stopped_run_ids: set[str] = set()


@dataclass(frozen=True)
class Failure:
    """The result of a job that raised, crashed or exceeded a limit."""

    reason: str


def serialise_job(call: Callable[[], object], modules: Sequence[str], name: str) -> bytes:
    """Pickle a call, with the modules to import before its time limit starts.

    Only the child process unpickles it, so a user's code cannot crash the host or a Dask worker.
    """
    try:
        return bytes(cloudpickle.dumps((modules, call)))
    except Exception as error:
        raise InputError(
            f"Cannot send {name} to another process: {format_exception(error)}"
        ) from error


def run_with_limits(job: bytes, limits: ResourceLimits, run_id: str) -> Any:
    """Return the result of a serialised job, or a `Failure`. A new `run_id` gets a new process."""
    child = getattr(_thread_state, "child", None)
    if child is None or not child.is_reusable(run_id):
        child = _ChildProcess(run_id)
        _thread_state.child = child
        with _children_lock:
            _children.add(child)
            if run_id in _stopped_run_ids:  # The job was dequeued just as its run was stopped.
                child.stop()
    try:
        return child.run_job(job, limits)
    except BaseException:
        child.stop()
        raise


def stop_children(run_id: str) -> None:
    """Terminate the child processes of a run, whether busy or idle."""
    with _children_lock:
        _stopped_run_ids.add(run_id)
        for child in list(_children):
            if child.run_id == run_id:
                child.stop()


class _ChildProcess:
    """A supervised worker process, and a thread that reads its replies."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self._is_stopped = False
        self._descendants: list[psutil.Process] = []
        self._descendants_expire_at = 0.0
        python_path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", _WORKER_MODULE, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_SINGLE_THREAD_ENVIRONMENT, "PYTHONPATH": python_path},
            start_new_session=True,  # Ctrl-C must reach only the parent, and not fail a job.
        )
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        reader_thread = threading.Thread(
            target=_read_replies, args=(self._process.stdout, self._replies), daemon=True
        )
        reader_thread.start()
        self._finaliser = weakref.finalize(self, _terminate_supervisor, self._process)

    def is_reusable(self, run_id: str) -> bool:
        return not self._is_stopped and self.run_id == run_id and self._process.is_running()

    def stop(self) -> None:
        self._is_stopped = True
        self._finaliser()

    def run_job(self, job: bytes, limits: ResourceLimits) -> object:
        with suppress(OSError, ValueError):  # If the process has exited, the next reply is None.
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
        deadline = time.monotonic() + limits.seconds + _IMPORT_TIMEOUT_SECONDS
        while True:
            try:
                reply = self._replies.get(timeout=_POLL_INTERVAL_SECONDS)
            except Empty:
                failure = self._find_exceeded_limit(limits, deadline)
                if failure is not None:
                    self.stop()
                    return failure
                continue
            if reply is None:
                self.stop()
                return Failure(f"crashed: {_describe_exit_code(self._process.returncode)}")
            if reply == JOB_STARTED:
                deadline = time.monotonic() + limits.seconds
                continue
            # Memory that the process retains must not count against the next job.
            if self._measure_megabytes() > limits.megabytes / 2 + 100:
                self.stop()
            return pickle.loads(reply)

    def _find_exceeded_limit(self, limits: ResourceLimits, deadline: float) -> Failure | None:
        is_past_deadline = time.monotonic() > deadline
        if self._measure_megabytes() > limits.megabytes:
            return Failure(limits.memory_failure_reason)
        if is_past_deadline:
            return Failure(limits.time_failure_reason)
        return None

    def _measure_megabytes(self) -> float:
        """Return the resident memory of the process and its descendants."""
        total_bytes = 0
        for process in (self._process, *self._list_descendants()):
            with suppress(psutil.Error):
                total_bytes += process.memory_info().rss
        return total_bytes / 1e6

    def _list_descendants(self) -> list[psutil.Process]:
        """Return a cached list, because building one reads the whole process table."""
        now = time.monotonic()
        if not self._descendants or now > self._descendants_expire_at:
            with suppress(psutil.Error):
                self._descendants = self._process.children(recursive=True)
                self._descendants_expire_at = now + _DESCENDANT_CACHE_SECONDS
        return self._descendants


def _read_replies(stream: IO[bytes], replies: SimpleQueue[bytes | None]) -> None:
    """Enqueue each reply of a child process, and then None when its output ends."""
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(stream))
    replies.put(None)


def _terminate_supervisor(process: psutil.Popen) -> None:
    """Terminate a supervisor, which first kills any descendant that this call misses."""
    kill_descendants(process)
    with suppress(psutil.Error):
        process.terminate()
    with suppress(OSError):
        process.stdin.close()
    process.wait()
    if sys.platform != "win32":
        with suppress(OSError):  # The group is empty, unless the supervisor itself was killed.
            os.killpg(process.pid, signal.SIGKILL)


def _describe_exit_code(exit_code: int | None) -> str:
    if exit_code is not None and exit_code < 0:
        return signal.strsignal(-exit_code) or f"signal {-exit_code}"
    return f"exit status {exit_code}"
