"""`recommend` with `verify` or `budget`."""

import numpy as np
import pandas as pd
import pytest

import sizeup
from scripts.generated import generate_table
from sizeup.portfolio.cross_validation import cross_validate
from sizeup.portfolio.registry import get_portfolio
from tests.support import make_mixed_table


def test_verification_narrows_intervals_around_cross_validated_errors():
    table = sizeup.read(generate_table("regression", "linear", 300, seed=9), target="y")
    before = sizeup.recommend(table).ranking
    after = sizeup.recommend(table, verify=2)
    assert after.verified == before.index[:2].tolist()
    sample = table.to_sample().subsample_in_canonical_order(None, 0)
    for name in after.verified:
        folds = cross_validate(get_portfolio("regression")[name], sample)
        error = np.mean([fold["rmse"] for fold in folds]) / table.y.std()
        assert after.ranking.loc[name, "low"] < error < after.ranking.loc[name, "high"]
    widths = [
        (ranking["high"] - ranking["low"])[after.verified] for ranking in (after.ranking, before)
    ]
    assert (widths[0] < widths[1]).all()


@pytest.mark.slow
def test_budget_verifies_nothing_if_short_and_everything_if_ample():
    frame = make_mixed_table(80)
    assert sizeup.recommend(frame, target="sold", budget=0.01).verified == []
    ample_advice = sizeup.recommend(frame, target="sold", budget=600)
    assert set(ample_advice.verified) == set(get_portfolio("classification"))
    expected = sizeup.recommend(frame, target="sold", verify=13, n_jobs=1).ranking
    pd.testing.assert_frame_equal(ample_advice.ranking, expected)


def test_notes_report_algorithms_unverified_within_budget():
    advice = sizeup.recommend(make_mixed_table(), target="sold", verify=2, budget=0)
    assert sum("the budget ran out" in str(note) for note in advice.notes) == 2
