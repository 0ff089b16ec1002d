import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from sizeup import stats
from tests.stats.support import assert_same_p_value, make_tied_scores


@given(st.integers(0, 10_000))
def test_anova_and_t_test_match_scipy(seed):
    table = make_tied_scores(seed, 70)
    x, y = table.T[:2]
    assert_same_p_value(stats.anova(table), scipy.stats.f_oneway(*table.T))
    assert_same_p_value(stats.t_test(x, y[:50]), scipy.stats.ttest_ind(x, y[:50], equal_var=False))
    assert_same_p_value(stats.blocked_anova(table[:, :2]), scipy.stats.ttest_rel(x, y))


def test_blocked_anova_equals_two_way_regression():
    table = np.random.default_rng(0).normal(size=(7, 3))
    block_indicators = np.repeat(np.eye(7), 3, axis=0)
    column_indicators = np.tile(np.eye(3), (7, 1))[:, 1:]
    reduced_rss = np.linalg.lstsq(block_indicators, table.ravel())[1].item()
    full_rss = np.linalg.lstsq(np.c_[block_indicators, column_indicators], table.ravel())[1].item()
    expected = (reduced_rss - full_rss) / 2 / (full_rss / 12)
    assert stats.blocked_anova(table).statistic == pytest.approx(expected)


def test_corrected_t_test_inflates_variance_of_paired_test():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    expected = scipy.stats.ttest_rel(x, y).statistic / np.sqrt(1 + 30 / 9)
    assert stats.corrected_t_test(x, y, folds=10).statistic == pytest.approx(expected)
