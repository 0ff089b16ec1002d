"""The expected values are those of Okada (1999 to 2001), recomputed by brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import sizeup
from sizeup.rules import cascade
from tests.rules.tables import CATEGORICAL_TABLES, find_conjunctions, make_multiplexer, select_rows

UNPRUNED = {"min_support": 0, "threshold": 0}


def get_bss_by_link(rules):
    """Key each BSS by the value of the main condition, and then those of the preconditions."""
    bss_by_link = {}
    for rule in rules:
        values = [condition.split()[-1] for condition in reversed(rule.conditions)]
        bss_by_link[" on ".join(values)] = rule.details["bss"]
    return bss_by_link


def test_cascade_reports_optional_terms_with_and_without_a_target():
    def make_column(count_in_first_60, count_in_last_40):
        is_yes = np.r_[np.arange(60) < count_in_first_60, np.arange(40) < count_in_last_40]
        return np.where(is_yes, "y", "n")

    frame = pd.DataFrame(
        {"B": make_column(60, 0), "D": make_column(56, 4), "E": make_column(6, 34)}
    )
    for model in (cascade(frame, target="D"), cascade(frame)):
        rule = next(rule for rule in model.candidates() if rule.conditions == ("B = y",))
        assert rule.details["bss"] == pytest.approx(6.6667, abs=1e-4)
        assert rule.details["terms"] == {"E = n": pytest.approx(5.4)}
        assert rule.details["before"]["D = y"] == 60
        assert rule.details["after"]["D = y"] == 56
        assert str(rule) == "IF B = y THEN D = y (60% -> 93%); also E = n (60% -> 90%)"


def test_cascade_matches_the_published_lattice_and_rule_sets():
    rows = ["a1 b1 +", *["a2 b1 +"] * 2, *["a1 b2 -"] * 2, "a1 b2 +", *["a2 b2 -"] * 2]
    frame = pd.DataFrame([row.split() for row in rows], columns=["A", "B", "y"])
    expected = {"b1": 3 / 4, "b2": 9 / 20, "b1 on a2": 1 / 2, "b2 on a2": 1 / 2, "b1 on a1": 1 / 4}
    expected |= {"b2 on a1": 1 / 12, "a2 on b2": 2 / 25, "a1 on b2": 4 / 75}
    expected |= dict.fromkeys(["a1", "a2", "a1 on b1", "a2 on b1"], 0)
    candidates = cascade(frame, target="y", min_bss=0, **UNPRUNED).candidates()
    assert get_bss_by_link(candidates) == pytest.approx(expected)
    model = cascade(frame, target="y", min_bss=0.03, **UNPRUNED)
    assert [list(get_bss_by_link(rules)) for rules in model.sets] == [
        ["b1", "b2 on a2", "b2"],
        ["b1 on a2", "b1 on a1"],
    ]
    assert model.total == pytest.approx(2)
    assert model.explained[0] * model.total == pytest.approx(4 / 3)


def test_cascade_finds_the_interactions_of_a_multiplexer():
    model = cascade(make_multiplexer(), target="y", max_length=2, **UNPRUNED)
    bss_by_link = get_bss_by_link(model.candidates())
    strongest_links = {link for link, bss in bss_by_link.items() if bss == pytest.approx(1 / 2)}
    assert max(bss_by_link.values()) == 0.5
    assert strongest_links == {"b1 on c1", "b2 on c1", "a1 on c2", "a2 on c2"}


@given(CATEGORICAL_TABLES)
def test_candidates_match_brute_force(frame):
    def count_classes(conditions):
        return select_rows(frame, conditions)["y"].value_counts().reindex(list("pqr"), fill_value=0)

    expected = {}
    for lower_node in find_conjunctions(frame):
        lower_counts = count_classes(lower_node)
        if lower_counts.sum() < 2:
            continue
        for main_condition in lower_node:
            upper_node = tuple(other for other in lower_node if other != main_condition)
            upper_counts = count_classes(upper_node)
            differences = lower_counts / lower_counts.sum() - upper_counts / upper_counts.sum()
            expected[*upper_node, main_condition] = lower_counts.sum() / 2 * (differences**2).sum()
    rules = cascade(frame, target="y", min_support=2, threshold=0, min_bss=0).candidates()
    assert {rule.conditions: rule.details["bss"] for rule in rules} == pytest.approx(expected)


def test_threshold_prunes_the_lattice_and_limit_stops_the_search():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 30))).add_prefix("x")
    rules = cascade(frame, target="x0", min_bss=0.002).candidates()
    # A second condition has an own BSS near 1/16 of the row count, which is below 0.1.
    assert max(len(rule.conditions) for rule in rules) == 2
    with pytest.raises(sizeup.InputError, match=r"links\. Raise min_support or threshold"):
        cascade(frame, target="x0", limit=50_000, **UNPRUNED)
