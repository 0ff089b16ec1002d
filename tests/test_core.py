"""The Rust extension inside a Python process. Its numerical results are tested in Rust."""

import multiprocessing
import os
import signal
import sys
import threading

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial import KDTree

from sizeup import _core
from tests.measures import oracles


def compute_spanning_tree_length():
    values = np.random.default_rng(0).random((500, 12))
    _, lengths = _core.Points(values, 12, "euclidean", 2).build_spanning_tree()
    return lengths.sum()


@pytest.mark.parametrize("level", _core.list_simd_levels())
def test_spanning_tree_matches_oracle_at_each_simd_level(level, monkeypatch):
    monkeypatch.setenv("SIZEUP_SIMD", level)
    values = oracles.scale_to_unit_range(np.random.default_rng(0).random((300, 7)))
    distances = oracles.compute_distances(values)
    expected = np.sort(distances[oracles.find_tree_edges(distances)])
    _, lengths = _core.Points(values, 7, "manhattan", 2).build_spanning_tree()
    np.testing.assert_allclose(lengths, expected)


def test_kernel_raises_for_unknown_simd_level(monkeypatch):
    monkeypatch.setenv("SIZEUP_SIMD", "mmx")
    with pytest.raises(ValueError, match="SIZEUP_SIMD"):
        compute_spanning_tree_length()


@pytest.mark.skipif(sys.platform != "linux", reason="forking is only safe on Linux")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_kernel_runs_in_forked_child():
    expected = compute_spanning_tree_length()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(compute_spanning_tree_length).get(timeout=60) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_kernel_stops_on_sigint():
    # This input takes minutes. The timer can only fire if the kernel has released the GIL.
    points = _core.Points(np.random.default_rng(0).random((600_000, 40)), 40, "euclidean", 1)
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        points.build_spanning_tree()
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("values", [np.full((3, 2), np.nan), np.empty((0, 2))])
def test_points_raises_value_error_for_invalid_array(values):
    with pytest.raises(ValueError, match=r"finite|empty"):
        _core.Points(values, 2, "euclidean", 1)


@pytest.mark.parametrize("column_count", [1, 3, 4])
def test_deep_kd_tree_matches_scipy_in_few_dimensions(column_count):
    rng = np.random.default_rng(column_count)
    X = rng.normal(size=(3000, column_count)) + 20 * rng.integers(3, size=(3000, 1))
    points = _core.Points(X, column_count, "euclidean", 2)

    (neighbours, _), _, _ = points.find_nearest_by_class(np.zeros(len(X), np.int64))
    _, two_nearest = KDTree(X).query(X, 2)
    np.testing.assert_array_equal(neighbours, two_nearest[:, 1])

    _, lengths = points.build_spanning_tree()
    np.testing.assert_allclose(lengths, linkage(X, "single")[:, 2])
