import numpy as np
import pytest
from sklearn import datasets, decomposition
from sklearn.preprocessing import scale

from sizeup.cluster import PCA


@pytest.mark.parametrize("shape", [(200, 12), (15, 60)])
@pytest.mark.parametrize("retain", [0.9, 3])
def test_pca_matches_scikit_learn(shape, retain):
    X = datasets.make_low_rank_matrix(*shape, effective_rank=4, random_state=0) + 50
    actual = PCA(retain).fit(X)
    expected = decomposition.PCA(retain, svd_solver="full").fit(X)
    np.testing.assert_allclose(actual.components_, expected.components_, atol=1e-8)
    np.testing.assert_allclose(actual.explained_variance_, expected.explained_variance_)
    np.testing.assert_allclose(actual.transform(X), expected.transform(X), atol=1e-8)
    expected_errors = ((X - expected.inverse_transform(expected.transform(X))) ** 2).sum(axis=1)
    np.testing.assert_allclose(actual.reconstruction_error(X), expected_errors, rtol=1e-6)


def test_standardised_pca_reconstructs_in_original_units():
    X, y = datasets.load_wine(return_X_y=True)
    model = PCA(13, standardise=True).fit(X)
    expected = decomposition.PCA().fit(scale(X)).explained_variance_ratio_
    np.testing.assert_allclose(model.explained_variance_ratio_, expected)
    np.testing.assert_allclose(model.inverse_transform(model.transform(X)), X)
    assert len(model.view(X, y).axes[0].collections) == 3
    assert model.scree().axes
