"""Model trees and their rules."""

import numpy as np
import pandas as pd
from hypothesis import given, settings

from sizeup import learners
from tests.learners import oracles
from tests.learners.support import SEEDS, make_nonlinear_data


@settings(max_examples=6)
@given(SEEDS)
def test_m5p_matches_oracle(seed):
    X, y = make_nonlinear_data(seed)
    queries, _ = make_nonlinear_data(seed + 1, 30)
    actual = learners.M5PRegressor().fit(X, y)
    expected = oracles.ModelTree(X, y)
    assert actual.n_leaves_ == expected.leaf_count
    np.testing.assert_allclose(
        actual.predict(queries), list(map(expected.predict, queries)), rtol=1e-6
    )


def test_m5_rules_first_rule_is_largest_leaf():
    X, y = make_nonlinear_data(0, 600)
    tree = learners.M5PRegressor().fit(X, y)
    rules = learners.M5RulesRegressor().fit(X, y)
    leaves = tree.tree_.find_leaves(X)
    in_largest_leaf = leaves == np.bincount(leaves).argmax()
    assert rules.coverage_[0] == in_largest_leaf.sum() < rules.coverage_.sum() == len(y)
    np.testing.assert_allclose(rules.predict(X[in_largest_leaf]), tree.predict(X[in_largest_leaf]))
    remaining_rules = learners.M5RulesRegressor().fit(X[~in_largest_leaf], y[~in_largest_leaf])
    np.testing.assert_allclose(
        rules.predict(X[~in_largest_leaf]), remaining_rules.predict(X[~in_largest_leaf])
    )


def test_m5_rules_printed_model_reproduces_predictions():
    X, y = make_nonlinear_data(3, 400)
    model = learners.M5RulesRegressor().fit(pd.DataFrame(X, columns=list("abcde")), y)
    code = str(model).replace("\nif", "\nelif").replace("otherwise", "else").replace("  (", "  # ")
    rows = pd.DataFrame(X[:40], columns=list("abcde"))
    namespaces = rows.to_dict("records")
    for row in namespaces:
        exec(code, row)
    np.testing.assert_allclose(
        [namespace["y"] for namespace in namespaces], model.predict(rows), rtol=1e-3
    )
