"""No process outlives its job or its run."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's subreapers")

# The job starts a child and a daemon that has no parent and its own session, and prints their ids.
HOST_SOURCE = """
import os, re, signal, sys, time
from sizeup.execution.limits import ResourceLimits
from sizeup.execution.process_pool import run_with_limits, serialise_job

def start_descendants(exit_cause):
    for is_daemon in (False, True):
        read_end, write_end = os.pipe()
        if os.fork() == 0:
            if is_daemon:
                os.setsid()
                if os.fork():
                    os._exit(0)
            os.write(write_end, b"%d" % os.getpid())
            time.sleep(120)
            os._exit(0)
        print(int(os.read(read_end, 20)), flush=True)
    print(os.getpid(), flush=True)
    if exit_cause == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    data = b"x" * (400_000_000 if exit_cause == "memory" else 1)
    re.fullmatch(r"(a+)+b", "a" * 99)

exit_cause = sys.argv[1]
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
limits = ResourceLimits(seconds=1 if exit_cause == "time" else 120, megabytes=300)
job = serialise_job(lambda: start_descendants(exit_cause), (), "job")
print(run_with_limits(job, limits, "run").reason)
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("exit_cause", "expected_reason"),
    [
        ("SIGTERM", ""),
        ("SIGKILL", ""),
        ("SIGHUP", ""),
        ("SIGINT", ""),
        ("time", "over the limit of 1 seconds"),
        ("memory", "over the limit of 300 MB"),
        ("crash", "crashed: Killed"),
    ],
)
def test_descendants_end_with_job(exit_cause, expected_reason):
    command = [sys.executable, "-c", HOST_SOURCE, exit_cause]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    descendants = []
    with subprocess.Popen(command, text=True, **pipes) as host:
        try:
            for _ in range(3):
                with suppress(psutil.NoSuchProcess):
                    descendants.append(psutil.Process(int(host.stderr.readline())))
            if exit_cause.startswith("SIG"):
                assert len(descendants) == 3
                os.kill(host.pid, signal.Signals[exit_cause])
            host.wait(timeout=60)
            deadline = time.monotonic() + 20
            while any(map(is_alive, descendants)) and time.monotonic() < deadline:
                time.sleep(0.01)
            assert list(filter(is_alive, descendants)) == []
            assert host.stdout.read().strip() == expected_reason
        finally:
            host.kill()
            for process in filter(is_alive, descendants):
                process.kill()
