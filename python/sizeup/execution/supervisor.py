"""A process between the host and a worker, which kills every process that the worker starts.

The worker cannot do that itself, since it may be killed or be in native code that holds the GIL.
"""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import psutil

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_POLL_INTERVAL_SECONDS = 0.1


def kill_descendants(process: psutil.Process) -> list[psutil.Process]:
    """Send SIGKILL to each current descendant of `process`, and return those that received it."""
    killed = []
    with suppress(psutil.NoSuchProcess):
        for descendant in process.children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()
                killed.append(descendant)
    return killed


def fork_worker(host_pid: int) -> None:
    """Return in a new worker process, while this one supervises it and exits with its status.

    The supervisor exits when the worker or the host has ended, or on SIGTERM, SIGHUP or SIGINT.
    Windows has no fork, so there this process is the worker.
    """
    if sys.platform == "win32":
        return
    _set_process_option(_PR_SET_CHILD_SUBREAPER, 1)  # Orphans become this process's children.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # An ignored SIGCHLD discards exit statuses.
    wake_signals = {signal.SIGCHLD, signal.SIGALRM}
    awaited_signals = {*wake_signals, signal.SIGTERM, signal.SIGHUP, signal.SIGINT}
    original_mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited_signals)
    worker_pid = os.fork()
    if worker_pid == 0:
        _set_process_option(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.pthread_sigmask(signal.SIG_SETMASK, original_mask)
        return
    signal.setitimer(signal.ITIMER_REAL, _POLL_INTERVAL_SECONDS, _POLL_INTERVAL_SECONDS)
    exit_codes: dict[int, int] = {}
    while worker_pid not in exit_codes and os.getppid() == host_pid:
        if signal.sigwait(awaited_signals) not in wake_signals:
            break
        exit_codes = _reap_children()
    while kill_descendants(psutil.Process()):
        signal.sigwait(awaited_signals)
        _reap_children()
    if worker_pid not in exit_codes:
        os.killpg(os.getpid(), signal.SIGKILL)  # Without a subreaper, only this finds orphans.
    _exit_with(exit_codes[worker_pid])


def _set_process_option(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value))


def _reap_children() -> dict[int, int]:
    """Return the exit code of each child that has ended, negative for a signal, by process id."""
    exit_codes = {}
    with suppress(ChildProcessError):
        while True:
            pid, wait_status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                break
            exit_codes[pid] = os.waitstatus_to_exitcode(wait_status)
    return exit_codes


def _exit_with(exit_code: int) -> NoReturn:
    if exit_code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Keep the worker's core dump.
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-exit_code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {-exit_code})
        signal.raise_signal(-exit_code)
    os._exit(exit_code)
