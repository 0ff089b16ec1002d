"""The limits of a job, and their stored failure reasons."""

import pytest

from sizeup.execution import executor
from sizeup.execution.limits import ResourceLimits


@pytest.mark.parametrize(
    ("stored_reason", "expected"),
    [
        ("over the limit of 3600 seconds", False),
        ("over the limit of 400 MB", False),
        ("over the limit of 0.5 seconds", True),
        ("over the limit of 4000 MB", True),
        ("ZeroDivisionError: on purpose", False),
    ],
)
def test_limits_detect_change_from_format_1_failure_reason(stored_reason, expected):
    assert ResourceLimits(3600, 400.0).has_changed_since(stored_reason) == expected


@pytest.mark.parametrize(
    ("gigabytes", "n_jobs", "expected_megabytes"), [(10, 2, 4000), (4, 64, 1000), (1, 4, 800)]
)
def test_default_memory_limit_is_divided_among_workers(
    monkeypatch, gigabytes, n_jobs, expected_megabytes
):
    monkeypatch.setattr(executor, "get_memory_limit", lambda: gigabytes * 10**9)
    assert executor.ExecutionSettings(n_jobs).resolve_limits().megabytes == expected_megabytes
