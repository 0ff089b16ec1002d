"""Fold assignment."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from sizeup.model_selection.folds import assign_folds, iter_splits
from tests.support import make_mixed_table


@given(st.lists(st.integers(1, 30), min_size=2, max_size=5))
def test_every_fold_trains_on_every_class_and_is_stratified(class_sizes):
    class_count = len(class_sizes)
    y = np.repeat(range(class_count), class_sizes)
    table = sizeup.read(np.sin(np.arange(len(y))), y)
    sample = table.to_sample().subsample_in_canonical_order(None, 0)
    folds = assign_folds(sample)
    for train, test in iter_splits(folds):
        assert set(sample.labels[train]) == set(sample.labels)
        expected_counts = np.bincount(sample.labels) / (folds.max() + 1)
        actual_counts = np.bincount(sample.labels[test], minlength=class_count)
        assert (np.abs(actual_counts - expected_counts) < 1).all()


def test_duplicate_rows_share_a_fold():
    frame = make_mixed_table()
    table = sizeup.read(pd.concat([frame, frame[:25]]), target="sold")
    sample = table.to_sample().subsample_in_canonical_order(None, 0)
    row_keys = [row.tobytes() for row in sample.values]
    folds_by_row = pd.Series(assign_folds(sample)).groupby(row_keys)
    assert folds_by_row.size().max() == 2
    assert folds_by_row.nunique().max() == 1
