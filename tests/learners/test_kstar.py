"""The K* regressor and classifier."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sizeup import learners
from tests.learners import oracles
from tests.learners.support import SEEDS, make_linear_data


@settings(max_examples=10)
@given(SEEDS, st.floats(0.05, 0.9))
def test_kstar_matches_oracle(seed, blend):
    X, y = make_linear_data(seed)
    X[:, 0] = X[:, 0].round()
    weights = np.array([oracles.compute_kstar_weights(X[:70], query, blend) for query in X[70:]])

    regressor = learners.KStarRegressor(blend=blend, least_rate=0).fit(X[:70], y[:70])
    np.testing.assert_allclose(regressor.predict(X[70:]), weights @ y[:70], atol=1e-5 * y.std())

    labels = y[:70] > 0
    classifier = learners.KStarClassifier(blend=blend, least_rate=0).fit(X[:70], labels)
    np.testing.assert_allclose(classifier.predict_proba(X[70:])[:, 1], weights @ labels, atol=1e-5)
