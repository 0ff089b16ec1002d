"""The elbow, and the number of clusters that each clusterer selects."""

import numpy as np
import pytest
import sklearn.cluster
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from sizeup import cluster

AUTO_K_CLUSTERERS = [
    cluster.AutoKMeans(method="elbow", random_state=0),
    cluster.AutoKMeans(method="silhouette", random_state=0),
    cluster.AutoKMeans(method="xmeans", random_state=0),
    cluster.Birch(),
    cluster.Mixture(random_state=0),
    cluster.Density(),
    cluster.KPrototypes(random_state=0),
    cluster.OnSample(cluster.Agglomerative(), 100),
]


@pytest.mark.parametrize("model", AUTO_K_CLUSTERERS, ids=repr)
@pytest.mark.parametrize("k", [2, 5])
def test_clusterer_recovers_separated_blobs_with_large_offset(model, k):
    X, y = datasets.make_blobs(500, centers=12 * np.eye(k, 5), random_state=k)
    assert adjusted_rand_score(y, model.fit_predict(X + 1e7)) == 1


@pytest.mark.parametrize("k", [1, 2, 3, 5])
@pytest.mark.parametrize(
    "model", [cluster.EM(random_state=0), cluster.XMeans(1, random_state=0)], ids=repr
)
def test_em_and_xmeans_select_true_cluster_count(model, k):
    X, y = datasets.make_blobs(100 * k, centers=12 * np.eye(k, 6), random_state=k)
    assert adjusted_rand_score(y, model.fit_predict(X)) > 0.99
    assert model.n_clusters_ == k


def test_elbow_distortions_are_as_low_as_scikit_learn():
    X, _ = datasets.make_blobs(3000, 6, centers=7, random_state=3)
    curve = cluster.elbow(X, 12)
    expected = [
        sklearn.cluster.KMeans(k, n_init=3, random_state=0).fit(X).inertia_ / len(X)
        for k in range(1, 13)
    ]
    assert (curve.distortions / expected < 1.02).all()
    assert curve.distortions[[1, 7]].tolist() == pytest.approx([expected[0], expected[6]])
    assert curve.k == 7
    assert curve.plot().axes


@pytest.mark.parametrize("seed", range(10))
def test_auto_kmeans_ignores_noise_at_end_of_curve_on_small_table(seed):
    X = np.random.default_rng(seed).normal(size=(100, 10))
    X[::2, :3] += 5
    assert cluster.AutoKMeans(random_state=0).fit(X / X.std(axis=0)).n_clusters_ == 2


def test_auto_kmeans_does_not_exceed_max_clusters():
    X = np.repeat([[0.0, 0], [0, 9], [9, 0], [9, 9]], 10, axis=0)
    assert cluster.AutoKMeans(max_clusters=3, random_state=0).fit(X).n_clusters_ <= 3
