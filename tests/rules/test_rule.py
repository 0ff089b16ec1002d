import numpy as np
import pytest

import sizeup
from sizeup.rules import association_rules


def test_rules_are_tabulated_sorted_filtered_and_analysed_by_metric():
    indicators = np.random.default_rng(0).random((200, 6)) < 0.5
    rules = association_rules(list(map(np.flatnonzero, indicators)), 0.1, 0.3)
    assert rules.frame().loc[5, list(rules[5].metrics)].to_dict() == rules[5].metrics
    assert rules.sort("lift").metrics["lift"].is_monotonic_decreasing
    expected_count = len(rules.frame().query("lift >= 1.05 & support >= 0.12"))
    assert len(rules.where(lift=1.05, support=0.12)) == expected_count
    analysis = rules.analyse()
    assert analysis.friedman.p_value < 1e-6
    assert set(analysis.components.loadings.index) == set(rules.metrics)
    with pytest.raises(sizeup.InputError, match="Did you mean 'lift'"):
        rules.sort("lifts")
