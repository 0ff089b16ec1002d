"""The regressors of a single column."""

import numpy as np
from hypothesis import given, settings
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression

from sizeup import learners
from tests.learners.support import SEEDS, make_linear_data


@settings(max_examples=10)
@given(SEEDS)
def test_univariate_regressors_select_column_with_least_error(seed):
    X, y = make_linear_data(seed)
    linear_fits = [LinearRegression().fit(x[:, None], y).predict(x[:, None]) for x in X.T]
    isotonic_fits = [
        IsotonicRegression(increasing=increasing).fit_transform(x, y)
        for x in X.T
        for increasing in (True, False)
    ]
    for model, fits in (
        (learners.SimpleLinearRegressor(), linear_fits),
        (learners.SimpleIsotonicRegressor(), isotonic_fits),
    ):
        expected = min(fits, key=lambda fit: ((fit - y) ** 2).sum())
        np.testing.assert_allclose(model.fit(X, y).predict(X), expected, atol=1e-9)
