from itertools import product

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from sizeup.rules import sequential_patterns
from tests.rules.tables import get_counts, iter_subsets


def test_patterns_match_the_example_of_agrawal_and_srikant():
    customers = [
        [[30], [90]],
        [[10, 20], [30], [40, 60, 70]],
        [[30, 50, 70]],
        [[30], [40, 70], [90]],
        [[90]],
    ]
    assert len(sequential_patterns(customers, 2)) == 9
    expected = {((30,), (90,)): 2, ((30,), (40, 70)): 2}
    assert get_counts(sequential_patterns(customers, 2, maximal=True)) == expected
    rows = [
        (customer, f"{9 + day} Jan 2020", item)
        for customer, baskets in enumerate(customers)
        for day, basket in enumerate(baskets)
        for item in basket
    ]
    columns = ("who", "when", "what")
    long_frame = pd.DataFrame(rows[::-1], columns=columns)
    assert get_counts(sequential_patterns(long_frame, 2, long=columns, maximal=True)) == expected


def contains_pattern(baskets, pattern):
    later_baskets = iter(baskets)
    return all(any(set(itemset) <= basket for basket in later_baskets) for itemset in pattern)


@given(st.lists(st.lists(st.sets(st.integers(0, 2)), max_size=3), min_size=1, max_size=6))
def test_patterns_match_brute_force(customers):
    counts = {
        pattern: sum(contains_pattern(baskets, pattern) for baskets in customers)
        for length in (1, 2, 3)
        for pattern in product(iter_subsets(range(3), 1), repeat=length)
    }
    expected = {pattern: count for pattern, count in counts.items() if count >= 2}
    assert get_counts(sequential_patterns(customers, 2)) == expected
