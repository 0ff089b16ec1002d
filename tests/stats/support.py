"""Score tables and assertions that the tests of `sizeup.stats` share."""

import numpy as np
import pandas as pd
import pytest

import sizeup
from tests.support import CASES


def make_tied_scores(seed, row_count=12):
    return np.random.default_rng(seed).integers(0, 8, (row_count, 4)) / 10


def make_descending_scores(algorithm_count, dataset_count=40, step=0.01):
    """Make paired scores in which each algorithm's mean is `step` below the previous one's."""
    rng = np.random.default_rng(0)
    means = rng.uniform(0.6, 0.9, (dataset_count, 1)) - step * np.arange(algorithm_count)
    return pd.DataFrame(means + rng.normal(0, 0.01, means.shape)).add_prefix("m")


def compare_case(name, **options):
    return sizeup.compare(CASES / f"scores_{name}.csv", better="higher", **options)


def assert_same_p_value(actual, scipy_result):
    assert actual.p_value == pytest.approx(scipy_result.pvalue)
