"""Stepwise and least-median-of-squares regression."""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.linear_model import LinearRegression

from sizeup import learners
from tests.learners import oracles
from tests.learners.support import SEEDS, make_linear_data


@settings(max_examples=10)
@given(SEEDS)
def test_stepwise_matches_oracle(seed):
    X, y = make_linear_data(seed, column_count=8)
    model = learners.StepwiseLinearRegressor().fit(X, y)
    expected = oracles.fit_stepwise(X, y, range(8))
    assert np.flatnonzero(model.coef_).tolist() == expected.columns
    actual = [model.intercept_, *model.coef_[expected.columns]]
    np.testing.assert_allclose(actual, expected.coefficients, rtol=1e-6)


def test_stepwise_ignores_duplicate_and_constant_columns():
    X, y = make_linear_data(0)
    redundant_X = np.column_stack([X, X[:, 0], -X[:, 1], np.ones(len(X))])
    actual = learners.StepwiseLinearRegressor().fit(redundant_X, y).score(redundant_X, y)
    assert actual == pytest.approx(LinearRegression().fit(X, y).score(X, y), abs=0.02)


def test_least_median_squares_ignores_one_third_outliers():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 2))
    y = X @ [2, -1] + 0.1 * rng.normal(size=150)
    X[:50, 0] += 8
    y[:50] -= 30
    model = learners.LeastMedianSquaresRegressor(random_state=0).fit(X, y)
    np.testing.assert_allclose(model.coef_, [2, -1], atol=0.05)
    assert not model.inlier_mask_[:50].any()
