import numpy as np
import pandas as pd
import pytest
import scipy.stats

from sizeup import stats


def test_webb_table_and_sign_test_give_values_that_hervas_martinez_misprints():
    assert stats.sign_test(21, 11).p_value == pytest.approx(0.110184, abs=1e-6)
    errors = pd.DataFrame({"ada": [2.0] * 21 + [1.0] * 15, "multi": [1.0] * 25 + [2.0] * 11})
    row = stats.webb_table(errors).loc["multi", "ada"]
    assert row[["wins", "draws", "losses"]].tolist() == [21, 4, 11]
    assert row["error_ratio"] == pytest.approx(0.5 ** (10 / 36))


@pytest.mark.parametrize("paired", [False, True])
def test_effect_intervals_have_nominal_coverage(paired):
    samples = np.random.default_rng(0).normal([[0.8], [0]], size=(500, 2, 15))
    true_effects = {
        stats.cohens_d: 0.8 / np.sqrt(2) if paired else 0.8,
        stats.cliffs_delta: 2 * scipy.stats.norm.cdf(0.8 / np.sqrt(2)) - 1,
    }
    for compute_effect, true_effect in true_effects.items():
        effects = [compute_effect(x, y, paired=paired) for x, y in samples]
        coverage = np.mean([effect.low <= true_effect <= effect.high for effect in effects])
        assert 0.92 < coverage < 0.99
