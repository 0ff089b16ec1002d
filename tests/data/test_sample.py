"""Samples in canonical order."""

import numpy as np
import pandas as pd

import sizeup
from tests.support import make_mixed_table


def compute_sample_fingerprint(frame, seed):
    sample = sizeup.read(frame, target="sold").to_sample()
    return sample.subsample_in_canonical_order(40, seed).compute_fingerprint()


def test_subsample_keeps_class_proportions_and_rare_classes():
    y = np.repeat(["a", "b", "c"], [7000, 2997, 3])
    table = sizeup.read(np.random.default_rng(0).normal(size=(10_000, 2)), y)
    sample = table.to_sample().subsample_in_canonical_order(500, seed=0)
    assert len(set(sample.row_indices)) == 500
    class_counts = pd.Series(y[sample.row_indices]).value_counts()
    np.testing.assert_allclose(class_counts, [348, 149, 3], atol=1)


def test_subsample_depends_on_seed_and_not_on_row_or_column_order():
    frame = make_mixed_table()
    reordered_frame = frame.sort_values("sold").iloc[:, ::-1]
    expected = compute_sample_fingerprint(frame, seed=0)
    assert compute_sample_fingerprint(reordered_frame, seed=0) == expected
    assert compute_sample_fingerprint(frame, seed=1) != expected
