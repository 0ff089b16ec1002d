import numpy as np
import pytest

from sizeup import stats


def test_rule_metrics_give_values_that_hervas_martinez_misprints():
    assert stats.rule_metrics(10, 0, 12, 5)["chi2"] == pytest.approx(3.609626)
    assert np.isnan(stats.rule_metrics(0, 0, 12, 5)["confidence"])
