"""The regressor of one conjunctive rule."""

import numpy as np

from sizeup import learners


def test_conjunctive_rule_finds_rectangular_region():
    X = np.random.default_rng(0).random((900, 3))
    y = 1.0 * ((X[:, 0] > 0.1) & (X[:, 2] <= 0.8))
    model = learners.ConjunctiveRuleRegressor(random_state=0).fit(X, y)
    assert model.score(X, y) > 0.55
    assert len(set(model.predict(X))) == 2
