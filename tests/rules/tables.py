"""Small tables and brute-force functions that the tests of the rule learners share."""

from itertools import chain, combinations, product

import numpy as np
import pandas as pd
from hypothesis import strategies as st


def iter_subsets(elements, min_size=0):
    elements = list(elements)
    sizes = range(min_size, len(elements) + 1)
    return chain.from_iterable(combinations(elements, size) for size in sizes)


def make_multiplexer():
    """C selects whether A or B determines the class (Quinlan 1993)."""
    frame = pd.DataFrame(product(["a1", "a2"], ["b1", "b2"], ["c1", "c2"]), columns=list("ABC"))
    selected_values = frame["B"].where(frame["C"] == "c1", frame["A"])
    return frame.assign(y=selected_values.str[1].map({"1": "+", "2": "-"}))


def make_planted_table(row_count, column_count):
    """Only the last feature determines the class."""
    values = np.random.default_rng(0).normal(size=(row_count, column_count))
    frame = pd.DataFrame(values).add_prefix("x")
    return frame.assign(y=np.where(values[:, -1] > 0.4, "high", "low"))


def _build_row_strategy(column_count):
    row = st.lists(st.sampled_from("pqr"), min_size=column_count, max_size=column_count)
    return st.lists(row, min_size=5, max_size=14)


CATEGORICAL_TABLES = (
    st.integers(3, 5)
    .flatmap(_build_row_strategy)
    .map(lambda rows: pd.DataFrame(rows, columns=[*"ABCD"[: len(rows[0]) - 1], "y"]))
    .filter(lambda frame: (frame.nunique() > 1).all())
)
"""Features A, B and so on, and a target y, each with two or three levels."""


def select_rows(frame, conditions):
    """Select the rows that satisfy conditions such as "A = p"."""
    pairs = [condition.split(" = ") for condition in conditions]
    rows = frame.to_dict("records")
    return frame[[all(str(row[name]) == value for name, value in pairs) for row in rows]]


def find_conjunctions(frame):
    """Find every conjunction of feature values that some row satisfies."""
    conjunctions = set()
    for _, row in frame.iterrows():
        conditions = [f"{name} = {row[name]}" for name in frame.columns[:-1]]
        conjunctions.update(iter_subsets(conditions, 1))
    return conjunctions


def get_counts(frame):
    """Map each itemset or pattern of a result to its count."""
    return dict(zip(frame.iloc[:, 0], frame["count"], strict=True))


def get_confidences(rules):
    return {(rule.conditions, rule.then): rule.accuracy for rule in rules}
