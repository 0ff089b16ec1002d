"""Thread limits, and their restoration after a call."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import threadpoolctl

import sizeup
from sizeup import rules
from sizeup.utils.entry_points import entry_point
from sizeup.utils.parallel import (
    limit_blas_threads,
    limit_threads,
    map_in_threads,
    resolve_thread_count,
)
from tests.support import make_mixed_table, run_command


def get_blas_thread_counts():
    pools = threadpoolctl.threadpool_info()
    return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}


def test_n_jobs_is_the_default_thread_count_during_the_call(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")

    @entry_point
    def get_thread_counts(n_jobs: int | None = None):
        return map_in_threads(lambda _: resolve_thread_count(), [0, 1], 2), get_blas_thread_counts()

    assert get_thread_counts(n_jobs=1) == ([1, 1], {1})
    assert get_thread_counts()[0] == [4, 4]


def test_single_job_starts_no_thread(monkeypatch, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (100_001, 3))).add_prefix("x")
    frame.to_csv(tmp_path / "table.csv", index=False)
    started_threads = []
    start_thread = threading.Thread.start

    def record_and_start(thread):
        started_threads.append(thread)
        start_thread(thread)

    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    monkeypatch.setattr(threading.Thread, "start", record_and_start)
    rules.association_rules(frame, 0.2, n_jobs=1)
    sizeup.profile(frame, measures="general.n_numeric", n_jobs=1)
    result = run_command("profile", tmp_path / "table.csv", "-m", "general", "--jobs", 1)
    assert result.exit_code == 0
    assert started_threads == []
    sizeup.read(frame)
    assert started_threads


def test_overlapping_blas_limits_restore_the_original():
    with threadpoolctl.threadpool_limits(2, "blas"):
        expected = get_blas_thread_counts()
        first = limit_blas_threads()
        second = limit_threads(None)
        first.__enter__()
        second.__enter__()
        assert get_blas_thread_counts() == {1}
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert get_blas_thread_counts() == expected


def test_concurrent_calls_leave_filters_and_blas_unchanged():
    frame = make_mixed_table(120)
    calls = [lambda: sizeup.find_clusters(frame), lambda: sizeup.recommend(frame, target="sold")]
    calls[0]()  # Its imports register filters and load BLAS libraries.
    expected_filters = list(warnings.filters)
    expected_thread_counts = get_blas_thread_counts()
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda call: call(), calls * 4))
    assert warnings.filters == expected_filters
    assert get_blas_thread_counts() == expected_thread_counts
