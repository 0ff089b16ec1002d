import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from sizeup import stats
from tests.stats.support import assert_same_p_value, make_tied_scores


@given(st.integers(0, 10_000))
def test_levene_matches_scipy(seed):
    table = make_tied_scores(seed, 70)
    assert_same_p_value(stats.levene(table), scipy.stats.levene(*table.T, center="mean"))


def test_lilliefors_rejects_normal_samples_at_nominal_rate():
    samples = np.random.default_rng(0).normal(size=(2000, 25))
    p_values = np.array([stats.lilliefors(sample).p_value for sample in samples])
    alphas = [0.05, 0.5]
    rejection_rates = [np.mean(p_values <= alpha) for alpha in alphas]
    assert rejection_rates == pytest.approx(alphas, rel=0.25)
