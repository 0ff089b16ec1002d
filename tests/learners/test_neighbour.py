"""The nearest-neighbour regressor."""

import numpy as np
from hypothesis import given, settings
from scipy.spatial.distance import cdist

from sizeup import learners
from tests.learners.support import SEEDS


@settings(max_examples=10)
@given(SEEDS)
def test_one_nn_averages_tied_rows(seed):
    rng = np.random.default_rng(seed)
    X = np.vstack([[0] * 6, [2] * 6, rng.integers(0, 2, (90, 6)) * 2])
    y = rng.normal(size=len(X))
    queries = rng.integers(0, 3, (20, 6))
    expected = [y[distances == distances.min()].mean() for distances in cdist(queries, X)]
    actual = learners.OneNNRegressor().fit(X / 3, y).predict(queries / 3)
    np.testing.assert_allclose(actual, expected)
