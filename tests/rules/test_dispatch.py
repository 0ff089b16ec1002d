import pickle

import numpy as np
import pytest

from sizeup.rules import find_rules
from tests.rules.tables import make_planted_table
from tests.support import make_mixed_table

METHODS = ["tree", "roughset", "association", "cascade"]


@pytest.mark.parametrize("method", ["roughset", "association", "cascade"])
def test_wide_table_gives_the_planted_rule_and_a_note_on_excluded_columns(method):
    rules = find_rules(make_planted_table(600, 700), method, target="y")
    assert "x699" in rules[0].conditions[0]
    assert any("Of 700 columns" in str(note) for note in rules.notes)


def test_rough_set_rules_count_rows_with_duplicate_labels():
    frame = make_planted_table(300, 3)
    expected = find_rules(frame, "roughset", target="y")
    actual = find_rules(frame.set_axis(frame.index % 7), "roughset", target="y")
    assert actual.findings == expected.findings
    assert actual[0].rows.tolist() == (expected[0].rows % 7).tolist()


@pytest.mark.parametrize("method", ["tree", "cascade"])
def test_note_on_missing_values_mentions_no_imputation(method):
    frame = make_planted_table(200, 2)
    frame.loc[:19, "x0"] = np.nan
    notes = find_rules(frame, method, target="y").notes
    assert "is missing in 20 rows (10.0%); no row is left out." in [note.message for note in notes]


@pytest.mark.parametrize("method", METHODS)
def test_rules_of_a_table_with_a_checkbox_column_can_be_pickled(method):
    frame = make_planted_table(200, 2).assign(ticked=[1, np.nan] * 100)
    rules = find_rules(frame, method, target="y")
    assert pickle.loads(pickle.dumps(rules))[0].rows.equals(rules[0].rows)


@pytest.mark.filterwarnings("error")
def test_tree_predicts_the_conclusions_of_its_rules():
    frame = make_planted_table(200, 2)
    predictions = find_rules(frame, target="y").tree.predict(frame)
    assert predictions.tolist() == ("y = " + frame["y"]).tolist()


@pytest.mark.parametrize("method", METHODS)
def test_printed_conditions_select_the_counted_rows(method):
    frame = make_mixed_table(300)[["price", "weight", "stock"]]
    frame["price"] = 1.7e9 + frame["price"] / 1000
    rules = find_rules(frame.assign(y=frame["price"] + frame["weight"]), method, target="y")
    assert len(rules)
    for rule in rules:
        assert len(frame.query(" and ".join(rule.conditions))) == rule.covered
