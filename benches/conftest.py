"""Times sizeup and its peers with equal thread counts, and writes the timings into the manual."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from benches import performance_page
from benches.support import ProcessResult
from benches.tables import SMALLEST_SHAPE
from tests.conftest import shared_directory  # noqa: F401

TIMINGS = defaultdict(dict)
"""The `Timing` of each implementation, by suite and workload. Failed tests add none."""


def read_megabytes(field):
    """Read a memory field of /proc/self/status."""
    status = Path("/proc/self/status").read_text()
    kilobytes = int(re.search(rf"{field}:\s*(\d+)", status)[1])
    return kilobytes / 1000


@pytest.fixture
def time_call(benchmark, request):
    """Time one implementation of a workload, and return its result for the test to check.

    `workload` and `implementation` label the row in docs/performance.md. An implementation whose
    name does not start with "sizeup" is a peer.
    """

    def run_benchmark(workload, implementation, function, rounds=5):
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak resident set size.
        initial_megabytes = read_megabytes("VmRSS")
        benchmark.group = workload
        result = benchmark.pedantic(function, rounds=rounds, warmup_rounds=int(rounds > 1))
        if isinstance(result, ProcessResult):
            megabytes = result.peak_megabytes
        else:
            megabytes = read_megabytes("VmHWM") - initial_megabytes
        suite = request.path.stem.removeprefix("test_")
        timing = performance_page.Timing(benchmark.stats.stats.min, megabytes)
        request.node.user_properties.append(("timing", (suite, workload, implementation, timing)))
        return result

    return run_benchmark


@pytest.fixture
def time_on_table(time_call):
    """Time a workload on one of the common tables, with repeats only on the smallest."""

    def run_benchmark(workload, shape, function):
        return time_call(workload, shape, function, rounds=3 if shape == SMALLEST_SHAPE else 1)

    return run_benchmark


def pytest_runtest_logreport(report):
    if report.when == "call" and report.passed:
        for _, (suite, workload, implementation, timing) in report.user_properties:
            TIMINGS[suite, workload][implementation] = timing


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section(performance_page.format_machine_row().strip("| "))
    for row in performance_page.update_page(TIMINGS):
        terminalreporter.line(row)
