from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from sizeup.rules import core, reducts
from tests.rules.tables import CATEGORICAL_TABLES, iter_subsets


def count_positive_rows(frame, columns, beta):
    keys = frame[list(columns)].agg("".join, axis=1) if columns else [0] * len(frame)
    class_counts = (block["y"].value_counts() for _, block in frame.groupby(keys))
    return sum(
        counts.sum()
        for counts in class_counts
        if Fraction(int(counts.max()), int(counts.sum())) >= 1 - beta
    )


@given(CATEGORICAL_TABLES, st.sampled_from([Fraction(0), Fraction(0), Fraction(1, 3)]))
def test_reducts_match_brute_force(frame, beta):
    features = frame.columns[:-1]
    counts = {
        frozenset(subset): count_positive_rows(frame, subset, beta)
        for subset in iter_subsets(features)
    }
    full_count = counts[frozenset(features)]
    sufficient = [subset for subset, count in counts.items() if count == full_count]
    expected = {subset for subset in sufficient if not any(other < subset for other in sufficient)}
    assert sorted(reducts(frame, "y", beta=float(beta)), key=sorted) == sorted(expected, key=sorted)
    assert core(frame, "y", beta=float(beta)) == frozenset.intersection(*expected)
    (greedy_reduct,) = reducts(frame, "y", beta=float(beta), greedy=True)
    if beta:
        assert counts[greedy_reduct] >= full_count
    else:
        assert greedy_reduct in expected


def test_reducts_of_a_wide_table_exceed_the_limit_unless_greedy():
    frame = pd.DataFrame(np.random.default_rng(0).integers(3, size=(300, 60))).add_prefix("x")
    frame["y"] = frame["x7"] + frame["x30"] > 2
    assert reducts(frame, "y", greedy=True) == [{"x7", "x30"}]
    with pytest.raises(sizeup.InputError, match=r"limit of 5,000 sets of columns\. Set greedy"):
        reducts(frame, "y")


def test_core_finds_the_indispensable_columns_of_a_wide_table():
    frame = pd.DataFrame(np.eye(300, 299, dtype=int)).add_prefix("x")
    # Each of the first ten rows differs from the last in one column, and in its decision.
    frame["y"] = np.arange(300) < 10
    assert core(frame, "y") == {f"x{index}" for index in range(10)}
