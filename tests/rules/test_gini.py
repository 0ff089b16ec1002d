"""The published values are those of Okada (1999 to 2001)."""

import pandas as pd
import pytest

from sizeup.rules import between_squares, sum_of_squares


def test_sum_of_squares_decomposes_into_within_and_between():
    totals = [800, 200]
    groups = [[760, 40], [40, 160]]
    assert sum_of_squares(totals) == pytest.approx(160)
    assert sum_of_squares(groups) == pytest.approx([38, 32])
    assert between_squares(groups, totals) == pytest.approx([18, 72])


@pytest.mark.parametrize(
    ("totals", "group", "expected"),
    [
        ([18, 42, 52, 25], [10, 22, 7, 0], 3.03),
        ([16, 64, 65, 12], [0, 6, 25, 12], 3.25),
        ([107, 50], [43, 0], 4.36),
        ([60, 40], [60, 0], 9.6),
    ],
)
def test_between_squares_matches_published_links(totals, group, expected):
    assert between_squares(group, totals) == pytest.approx(expected, abs=0.005)


def test_between_squares_aligns_counts_by_value():
    """3/2 ((2/3 - 1/4)² + (1/3 - 1/2)² + (0 - 1/4)²) = 19/48."""
    group = pd.Series([*"aab"]).value_counts()
    totals = pd.Series([*"aabbbbcc"]).value_counts()
    assert between_squares(group, totals) == pytest.approx(19 / 48)
