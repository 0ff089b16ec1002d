"""The radial basis function network."""

import numpy as np

from sizeup import learners


def test_rbf_network_predicts_target_of_each_cluster():
    y = np.repeat([3.0, 7.0], 50)
    X = y[:, None] + np.random.default_rng(0).normal(0, 0.3, (100, 2))
    actual = learners.RBFNetworkRegressor(random_state=0).fit(X, y).predict(X)
    np.testing.assert_allclose(actual, y, atol=1e-6)
