import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import sizeup
from sizeup.cluster import Agglomerative, linkage


@pytest.mark.parametrize("method", ["single", "complete", "average", "centroid", "ward"])
@given(
    row_count=st.integers(2, 150), column_count=st.integers(1, 12), offset=st.sampled_from([0, 1e6])
)
def test_linkage_matches_scipy(method, row_count, column_count, offset):
    X = np.random.default_rng([row_count, column_count]).normal(
        offset, 1, (row_count, column_count)
    )
    np.testing.assert_allclose(linkage(X, method), hierarchy.linkage(X, method), rtol=1e-9)


@pytest.mark.parametrize("method", ["single", "ward", "divisive"])
@given(row_count=st.integers(2, 60), column_count=st.integers(1, 3))
def test_linkage_is_valid_with_ties_and_duplicates(method, row_count, column_count):
    X = np.random.default_rng([row_count, column_count]).integers(3, size=(row_count, column_count))
    merges = linkage(X, method)
    assert hierarchy.is_valid_linkage(merges)
    assert hierarchy.is_monotonic(merges)
    assert Agglomerative(min(row_count, 5), linkage=method).fit(X).n_clusters_ == min(row_count, 5)
    sum_of_squares = X.var(axis=0).sum() * row_count
    if method == "ward":  # Every merge adds a part of the total.
        assert (merges[:, 2] ** 2).sum() / 2 == pytest.approx(sum_of_squares)
    elif method == "divisive":  # The root holds the total.
        assert merges[-1, 2] ** 2 / 2 == pytest.approx(sum_of_squares)


@pytest.mark.parametrize(
    "method", ["single", "complete", "average", "centroid", "ward", "divisive"]
)
def test_agglomerative_selects_blob_count_despite_outlier(method):
    X, y = datasets.make_blobs(
        400, centers=[(0, 0), (9, 0), (0, 9), (9, 9)], cluster_std=0.7, random_state=0
    )
    X[0] = 16, -7
    model = Agglomerative(linkage=method).fit(X)
    assert adjusted_rand_score(y[1:], model.labels_[1:]) == 1
    assert model.n_clusters_ == 4
    assert model.dendrogram().axes


def test_linkage_raises_if_distances_exceed_memory():
    with pytest.raises(sizeup.InputError, match=r"needs 8,000 GB.*'ward' or 'single'"):
        linkage(np.zeros((1_000_000, 1)), "average")


@pytest.mark.parametrize("column_count", [2, 3, 8])
def test_single_linkage_matches_scipy_with_unequal_cluster_sizes(column_count):
    X = datasets.make_blobs([2000, 1000, 300, 40, 40, 5], column_count, random_state=0)[0]
    np.testing.assert_allclose(linkage(X, "single"), hierarchy.linkage(X, "single"))
