import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from sizeup import stats
from tests.stats.support import assert_same_p_value, make_tied_scores


@given(st.integers(0, 10_000))
def test_friedman_and_wilcoxon_match_scipy(seed):
    table = make_tied_scores(seed, 70)
    x, y = table.T[:2]
    assert_same_p_value(stats.friedman(table), scipy.stats.friedmanchisquare(*table.T))
    # SciPy gets integers, since rounding error would break the ties between differences.
    expected = scipy.stats.wilcoxon(np.rint(10 * (x - y)), method="asymptotic")
    assert_same_p_value(stats.wilcoxon(x, y, "normal"), expected)


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxon_is_exact_with_ties(seed):
    x, y = make_tied_scores(seed, 9).T[:2]
    expected = scipy.stats.wilcoxon(np.rint(10 * (x - y)), method=scipy.stats.PermutationMethod())
    assert_same_p_value(stats.wilcoxon(x, y), expected)
