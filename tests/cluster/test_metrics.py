import pytest
from sklearn import datasets
from sklearn.metrics import silhouette_score

from sizeup.cluster.metrics import compute_silhouette


def test_silhouette_matches_scikit_learn_with_singleton_cluster():
    X, y = datasets.load_iris(return_X_y=True)
    y[0] = 9
    assert compute_silhouette(X, y) == pytest.approx(silhouette_score(X, y))
