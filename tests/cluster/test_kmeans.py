import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster, datasets, metrics
from sklearn.exceptions import ConvergenceWarning

from sizeup import InputError
from sizeup.cluster import KMeans


@given(st.integers(0, 10_000), st.integers(1, 9), st.integers(1, 12), st.booleans())
def test_kmeans_matches_scikit_learn_with_same_init(seed, k, column_count, is_weighted):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, column_count))
    weights = rng.random(300) if is_weighted else None
    actual = KMeans(k, init=X[:k]).fit(X, sample_weight=weights)
    expected = cluster.KMeans(k, init=X[:k]).fit(X, sample_weight=weights)
    np.testing.assert_array_equal(actual.labels_, expected.labels_)
    np.testing.assert_allclose(actual.cluster_centers_, expected.cluster_centers_, atol=1e-10)
    np.testing.assert_allclose(actual.transform(X), expected.transform(X), atol=1e-6)
    assert actual.n_iter_ == expected.n_iter_
    assert actual.inertia_ == pytest.approx(expected.inertia_)
    assert actual.score(X) == pytest.approx(expected.score(X))


@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("offset", [0, 1e12])
def test_kmeans_recovers_separated_blobs(init, offset):
    X, y = datasets.make_blobs(600, 5, centers=4, cluster_std=0.3, random_state=0)
    labels = KMeans(4, init=init, n_init=10, random_state=0).fit_predict(X + offset)
    assert metrics.adjusted_rand_score(y, labels) == 1


def test_kmeans_is_independent_of_thread_count():
    X = np.random.default_rng(0).normal(size=(9000, 4))
    expected = KMeans(7, random_state=1, n_jobs=1).fit(X)
    actual = KMeans(7, random_state=1, n_jobs=3).fit(X)
    np.testing.assert_array_equal(actual.cluster_centers_, expected.cluster_centers_)


def test_kmeans_warns_if_too_few_rows_are_distinct():
    with pytest.warns(ConvergenceWarning, match="Found 2 clusters"):
        assert KMeans(3, random_state=0).fit([[0], [0], [1], [1]]).inertia_ == 0


@pytest.mark.parametrize(
    ("parameters", "X", "message"),
    [
        ({"n_clusters": 0}, [[1]], "n_clusters"),
        ({"n_clusters": 1, "init": "best"}, [[1]], "init"),
        ({"n_clusters": 1, "init": [[1, 2]]}, [[1]], "shape"),
        ({"n_clusters": 1}, [[np.nan]], "NaN"),
        ({"n_clusters": 2}, [[1]], "n_samples"),
    ],
)
def test_kmeans_raises_on_invalid_input(parameters, X, message):
    with pytest.raises(InputError, match=message):
        KMeans(**parameters).fit(X)
