"""Tree construction and reduced-error pruning."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from sizeup import _core, learners
from sizeup.learners.model_structures import Tree
from tests.learners.support import make_nonlinear_data


@pytest.mark.parametrize("simd_level", _core.list_simd_levels())
@pytest.mark.parametrize("estimator_class", [DecisionTreeRegressor, DecisionTreeClassifier])
def test_split_search_matches_scikit_learn(estimator_class, simd_level, monkeypatch):
    monkeypatch.setenv("SIZEUP_SIMD", simd_level)
    X, y = make_nonlinear_data(1, 500)
    X = X.round(2)
    if estimator_class is DecisionTreeClassifier:
        y = (y // 7).astype(np.int64)
    actual = Tree(*_core.fit_full_tree(X, y, 2))
    expected = estimator_class(max_depth=3).fit(X, y).tree_
    pending = [(0, 0)]
    while pending:
        node, expected_node = pending.pop()
        assert actual.row_counts[node] == expected.n_node_samples[expected_node]
        assert actual.impurities[node] == pytest.approx(expected.impurity[expected_node])
        if expected.children_left[expected_node] > 0:
            assert actual.thresholds[node] == pytest.approx(
                expected.threshold[expected_node], abs=1e-6
            )
            pending += [(actual.left_children[node], expected.children_left[expected_node])]
            pending += [(actual.left_children[node] + 1, expected.children_right[expected_node])]
    assert not actual.impurities[actual.is_leaf].any()


def test_reptree_finds_step_and_prunes_noise():
    rng = np.random.default_rng(0)
    X = rng.random((600, 3))
    y = 5.0 * (X[:, 1] > 0.6) + rng.normal(size=600)
    model = learners.REPTreeRegressor(random_state=0).fit(X, y)
    assert model.tree_.column_indices[0] == 1
    assert model.tree_.thresholds[0] == pytest.approx(0.6, abs=0.01)
    assert model.n_nodes_ < 40
    means = pd.Series(y).groupby(model.tree_.find_leaves(X)).transform("mean")
    np.testing.assert_allclose(model.predict(X), means)
