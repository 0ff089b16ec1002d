"""Each kernel and its fastest peers, which get single precision where it is faster."""

from functools import cache

import faiss
import numpy as np
import pytest
import quitefastmst
from sklearn import cluster, neighbors

from benches.support import make_normal
from sizeup import _core
from sizeup.cluster import KMeans
from sizeup.utils.parallel import resolve_thread_count

SEARCH_SHAPES = [(2000, 10), (20_000, 3), (100_000, 3), (20_000, 50), (100_000, 10)]
SIZEUP_VARIANTS = ["sizeup", "sizeup, 1 thread"]
CHECKED_ROW_COUNT = 1000


def format_workload(kernel_name, shape):
    return f"{kernel_name}, {shape[0]:,} × {shape[1]:,}"


def build_points(X, n_jobs=None):
    return _core.Points(X, X.shape[1], "euclidean", resolve_thread_count(n_jobs))


def compute_edge_lengths(X, n_jobs=None):
    _, lengths = build_points(X, n_jobs).build_spanning_tree()
    return lengths


def find_nearest_rows(X, n_jobs=None):
    labels = np.zeros(len(X), np.int64)
    (neighbours, _), _, _ = build_points(X, n_jobs).find_nearest_by_class(labels)
    return neighbours


def build_sizeup_variants(kernel, X):
    return {"sizeup": lambda: kernel(X), "sizeup, 1 thread": lambda: kernel(X, n_jobs=1)}


def time_search(time_call, kernel_name, functions, implementation, shape):
    """Time `functions[implementation]`, in fewer rounds if `shape` makes the search slow."""
    if implementation not in functions:
        pytest.skip(f"{implementation} does not apply")
    row_count, column_count = shape
    if column_count <= 3 or row_count <= 2000:
        rounds = 10
    elif implementation in SIZEUP_VARIANTS:
        rounds = 3
    else:
        rounds = 1
    workload = format_workload(kernel_name, shape)
    return time_call(workload, implementation, functions[implementation], rounds)


@cache
def compute_expected_tree_length(shape):
    return compute_edge_lengths(make_normal(*shape)).sum()


@pytest.mark.parametrize("shape", SEARCH_SHAPES, ids=str)
@pytest.mark.parametrize("implementation", [*SIZEUP_VARIANTS, "quitefastmst", "quitefastmst brute"])
def test_spanning_tree(time_call, shape, implementation):
    """Every implementation's total length is compared with sizeup's, which checks both."""
    X = make_normal(*shape)
    X32 = X.astype(np.float32)
    functions = build_sizeup_variants(compute_edge_lengths, X)
    functions["quitefastmst"] = lambda: quitefastmst.mst_euclid(X32)[0]
    if shape[1] > 3:
        functions["quitefastmst brute"] = lambda: quitefastmst.mst_euclid(X32, algorithm="brute")[0]
    lengths = time_search(time_call, "spanning tree", functions, implementation, shape)
    assert lengths.sum(dtype=float) == pytest.approx(compute_expected_tree_length(shape))


@cache
def find_expected_neighbours(shape):
    """Find the nearest other row of the first `CHECKED_ROW_COUNT` rows, by brute force."""
    X = make_normal(*shape)
    search = neighbors.NearestNeighbors(n_neighbors=2, algorithm="brute").fit(X)
    _, indices = search.kneighbors(X[:CHECKED_ROW_COUNT])
    return indices[:, 1]


@pytest.mark.parametrize("shape", [*SEARCH_SHAPES, (100_000, 50)], ids=str)
@pytest.mark.parametrize("implementation", [*SIZEUP_VARIANTS, "faiss", "quitefastmst"])
def test_nearest_neighbour(time_call, shape, implementation):
    X = make_normal(*shape)
    X32 = X.astype(np.float32)
    functions = build_sizeup_variants(find_nearest_rows, X)
    # Each peer is excluded where the other is several times as fast.
    if shape[1] > 3:
        functions["faiss"] = lambda: faiss.knn(X32, X32, 2)[1][:, 1]
    if shape[1] < 50:
        functions["quitefastmst"] = lambda: quitefastmst.knn_euclid(X32)[1][:, 0]
    neighbours = time_search(time_call, "nearest neighbour", functions, implementation, shape)
    error_rate = np.mean(neighbours[:CHECKED_ROW_COUNT] != find_expected_neighbours(shape))
    assert error_rate <= (0 if implementation in SIZEUP_VARIANTS else 0.01)


@pytest.mark.parametrize("shape", [(1000, 50), (5000, 2000)], ids=str)
@pytest.mark.parametrize("implementation", ["sizeup", "NumPy"])
def test_correlation_histogram(time_call, shape, implementation):
    X = make_normal(*shape)

    def run_sizeup():
        (_, counts), _ = _core.summarise_correlations(X, 0.5, resolve_thread_count())
        return counts

    def run_numpy():
        counts, _ = np.histogram(np.corrcoef(X.T)[np.triu_indices(shape[1], 1)])
        return counts

    function = run_sizeup if implementation == "sizeup" else run_numpy
    actual = time_call(format_workload("correlation histogram", shape), implementation, function)
    np.testing.assert_array_equal(actual, run_numpy())


def fit_lloyd(estimator_class, X, k):
    """Run 20 iterations of k-means, with the first `k` rows as initial centres."""
    return estimator_class(k, init=X[:k], n_init=1, max_iter=20, tol=0).fit(X)


@pytest.mark.parametrize(
    ("shape", "k"), [((1000, 5), 4), ((200_000, 20), 16), ((50_000, 100), 100)], ids=str
)
@pytest.mark.parametrize(
    "implementation", ["sizeup", "scikit-learn", "scikit-learn float32", "faiss float32"]
)
def test_kmeans(time_call, shape, k, implementation):
    is_float32 = implementation.endswith("float32")
    X = make_normal(*shape).astype(np.float32 if is_float32 else float)
    workload = f"{format_workload('k-means', shape)}, k = {k}"
    if implementation.startswith("faiss"):
        model = faiss.Kmeans(shape[1], k, niter=20, max_points_per_centroid=len(X))
        time_call(workload, implementation, lambda: model.train(X, init_centroids=X[:k]))
        inertia = model.assign(X)[0].sum(dtype=float)
    else:
        estimator_class = KMeans if implementation == "sizeup" else cluster.KMeans
        model = time_call(workload, implementation, lambda: fit_lloyd(estimator_class, X, k))
        inertia = model.inertia_
    expected = fit_lloyd(cluster.KMeans, make_normal(*shape), k).inertia_
    assert inertia == pytest.approx(expected, rel=1e-3 if is_float32 else 1e-9)


def compute_blocked_moments(X, block_size=1024):
    """Compute moments from shifted power sums, in cache-sized blocks with reused buffers."""
    power_sums = np.zeros((4, X.shape[1]))
    shifted_buffer, squared_buffer = np.empty((2, block_size, X.shape[1]))
    for start in range(0, len(X), block_size):
        block = X[start : start + block_size]
        shifted = np.subtract(block, X[0], out=shifted_buffer[: len(block)])
        squared = np.multiply(shifted, shifted, out=squared_buffer[: len(block)])
        power_sums += [
            shifted.sum(0),
            squared.sum(0),
            np.einsum("ij,ij->j", squared, shifted),
            np.einsum("ij,ij->j", squared, squared),
        ]
    m1, m2, m3, m4 = power_sums / len(X)
    central_moments = [
        m2 - m1**2,
        m3 - 3 * m1 * m2 + 2 * m1**3,
        m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4,
    ]
    return np.column_stack([X[0] + m1, *central_moments])


@pytest.mark.parametrize("implementation", [*SIZEUP_VARIANTS, "blocked NumPy"])
def test_moments(time_call, implementation):
    X = make_normal(1_000_000, 50)
    functions = {
        "sizeup": lambda: _core.compute_moments(X, resolve_thread_count()),
        "sizeup, 1 thread": lambda: _core.compute_moments(X, 1),
        "blocked NumPy": lambda: compute_blocked_moments(X),
    }
    workload = format_workload("four moments", X.shape)
    moments = time_call(workload, implementation, functions[implementation])
    column = X[:, 7]
    expected = [column.mean(), *(np.mean((column - column.mean()) ** k) for k in (2, 3, 4))]
    np.testing.assert_allclose(moments[7], expected, atol=1e-10)
