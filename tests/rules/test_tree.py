import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from sizeup.rules import RuleTreeClassifier, split_scores
from tests.rules.tables import CATEGORICAL_TABLES, make_multiplexer, select_rows
from tests.support import make_mixed_table

UNPRUNED = {"min_samples_leaf": 1, "confidence": None}


def test_split_scores_and_rules_match_quinlans_example(shared_directory):
    frame = pd.read_csv(shared_directory / "reference/rules/quinlan_hair.csv")
    expected_scores = [
        [0.003229, 0.003383, 0.002083],
        [0.454434, 0.323294, 0.21875],
        [0.34759, 0.364184, 0.16875],
    ]
    np.testing.assert_allclose(split_scores(frame, target="class"), expected_scores, atol=1e-6)
    y = frame.pop("class")
    rules = RuleTreeClassifier("gain", **UNPRUNED).fit(frame, y).rules(frame, y)
    assert set(map(str, rules)) == {
        "IF hair = dark THEN class = -",
        "IF hair = red THEN class = +",
        "IF hair = blond AND eyes = blue THEN class = +",
        "IF hair = blond AND eyes = brown THEN class = -",
    }
    assert str(RuleTreeClassifier("gain_ratio", **UNPRUNED).fit(frame, y)).startswith("eyes")


def test_greedy_tree_is_not_minimal_on_a_multiplexer():
    frame = make_multiplexer()
    gains = split_scores(frame, target="y")["gain"].tolist()
    assert gains == pytest.approx([0.188722, 0.188722, 0], abs=1e-6)
    y = frame.pop("y")
    tree = RuleTreeClassifier("gain", **UNPRUNED).fit(frame, y)
    assert tree.score(frame, y) == 1
    assert len(tree.rules(frame, y)) == 6


@given(CATEGORICAL_TABLES, st.sampled_from(["gain", "gini"]))
def test_root_is_the_best_split_and_leaves_partition_the_rows(frame, criterion):
    scores = split_scores(frame, target="y")[criterion]
    tree = RuleTreeClassifier(criterion, **UNPRUNED).fit(frame.iloc[:, :-1], frame["y"])
    rules = tree.rules(frame, frame["y"])
    root_column = rules[0].conditions[0][0]
    assert scores[root_column] == pytest.approx(scores.max())
    assert sum(rule.covered for rule in rules) == len(frame)
    for rule in rules:
        assert rule.rows.equals(select_rows(frame, rule.conditions + rule.then).index)


@pytest.mark.parametrize(
    ("criterion", "sklearn_criterion"), [("gain", "entropy"), ("gini", "gini")]
)
def test_numeric_splits_match_scikit_learn(criterion, sklearn_criterion):
    X, y = datasets.make_classification(1500, 6, n_informative=4, n_classes=3, random_state=0)
    parameters = {"max_depth": 4, "min_samples_leaf": 30}
    reference = DecisionTreeClassifier(criterion=sklearn_criterion, **parameters).fit(X, y)
    tree = RuleTreeClassifier(criterion, confidence=None, **parameters).fit(X, y)
    np.testing.assert_allclose(tree.predict_proba(X), reference.predict_proba(X))


def test_pruning_matches_quinlans_example():
    """Leaves of 6, 9 and 1 rows expect 3.27 errors, and one leaf of all 16 fewer (Quinlan 1993)."""
    X = pd.DataFrame({"vote": ["a"] * 6 + ["b"] * 9 + ["c"]})
    y = ["democrat"] * 15 + ["republican"]
    assert len(RuleTreeClassifier(**UNPRUNED).fit(X, y).rules(X, y)) == 3
    assert str(RuleTreeClassifier(min_samples_leaf=1).fit(X, y)) == "y = democrat (15 of 16)"


def test_tree_accepts_missing_values_and_unseen_levels():
    frame = make_mixed_table(400)
    y = frame.pop("sold")
    frame.loc[(y == "often") & (frame.index % 3 == 0), "price"] = np.nan
    assert cross_val_score(RuleTreeClassifier(), frame, y).mean() > 0.75
    tree = RuleTreeClassifier().fit(frame, y)
    assert "or price is missing" in str(tree)
    with pytest.warns(UserWarning, match="Atlantis"):
        predictions = tree.predict(frame.assign(town="Atlantis"))
    assert set(predictions) == {"often", "seldom"}
    assert tree.plot().axes[0].texts
