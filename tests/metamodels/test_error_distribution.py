"""`ErrorDistribution`."""

from itertools import pairwise

import numpy as np
import pytest

from sizeup.metamodels.error_distribution import ErrorDistribution


def test_expected_regret_is_highest_for_likely_best_algorithm():
    residuals = np.random.default_rng(0).normal(0, 0.1, (200, 3))
    distribution = ErrorDistribution(
        ["near", "best", "worst"], np.array([0.02, 0.0, 2.0]), residuals, 1.0
    )
    regrets = distribution.compute_expected_regret()
    # For two normal draws, the mean of the positive part of their difference.
    assert regrets["best"] == pytest.approx(0.0670, rel=0.2)
    assert all(a > b for a, b in pairwise(regrets[["best", "near", "worst"]]))
