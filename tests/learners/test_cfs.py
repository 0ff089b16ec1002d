"""Correlation-based feature selection."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings

from sizeup import learners
from tests.learners.support import SEEDS, make_linear_data


@settings(max_examples=10)
@given(SEEDS)
def test_cfs_finds_subset_of_greatest_merit(seed):
    X, y = make_linear_data(seed)
    r = np.abs(np.corrcoef(X.T, y))
    subsets = [list(subset) for size in range(1, 6) for subset in combinations(range(5), size)]
    merits = [r[-1, subset].sum() / np.sqrt(r[np.ix_(subset, subset)].sum()) for subset in subsets]
    selector = learners.CFSSelector(locally_predictive=False).fit(X * [1, 1e6, 1, 1e-6, 1], y)
    assert selector.get_support(indices=True).tolist() == subsets[np.argmax(merits)]
    assert selector.merit_ == pytest.approx(max(merits))
