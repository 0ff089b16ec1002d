import numpy as np
import pytest
from sklearn import datasets
from sklearn.mixture import GaussianMixture

from sizeup.cluster import EM
from sizeup.learners.gaussians import Gaussians


def test_em_iterations_match_scikit_learn():
    X = np.random.default_rng(0).random((301, 4)) ** 2
    labels = (3 * X[:, 0]).astype(np.int64)
    clusters = [X[labels == label] for label in range(3)]
    expected = GaussianMixture(
        3,
        covariance_type="diag",
        reg_covar=0,
        max_iter=7,
        tol=0,
        weights_init=np.bincount(labels) / len(X),
        means_init=[rows.mean(axis=0) for rows in clusters],
        precisions_init=[1 / rows.var(axis=0) for rows in clusters],
    )
    with pytest.warns(UserWarning, match="converge"):
        expected.fit(X)
    actual = Gaussians.fit(X, labels, 7)
    np.testing.assert_allclose(actual.means, expected.means_)
    np.testing.assert_allclose(actual.variances, expected.covariances_)
    log_likelihoods = np.logaddexp.reduce(actual.compute_log_joint(X), axis=1)
    np.testing.assert_allclose(log_likelihoods, expected.score_samples(X))


def test_em_is_invariant_to_units_and_thread_count():
    X, _ = datasets.make_blobs(300, centers=12 * np.eye(3, 6), random_state=3)
    model = EM(random_state=0, n_jobs=1).fit(X)
    rescaled_model = EM(random_state=0, n_jobs=3).fit(X * 1e9 + 5e9)
    np.testing.assert_array_equal(model.labels_, rescaled_model.labels_)
    np.testing.assert_allclose(model.stds_ * 1e9, rescaled_model.stds_, rtol=1e-6)
