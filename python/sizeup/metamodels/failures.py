"""Failed runs. Their error is infinite, and a finite penalty where errors are averaged."""

import numpy as np
import pandas as pd

from sizeup.utils.arrays import FloatArray

_PENALTY_FACTOR = 2.0
_MIN_PENALTY = 1.0
"""The worst error rate, and the relative RMSE of predicting the mean."""


def penalise_failures(errors: pd.DataFrame) -> pd.DataFrame:
    """Replace each infinite error by twice the highest finite error of its row, and at least 1."""
    failure_mask = errors.eq(np.inf)
    penalties = (_PENALTY_FACTOR * errors.mask(failure_mask).max(axis=1)).clip(lower=_MIN_PENALTY)
    return errors.mask(failure_mask, penalties, axis=0)


def predict_failures(errors: FloatArray, similarity_weights: FloatArray) -> list[int]:
    """Return the indices of the algorithms that failed on at least half of the similar tables.

    The algorithm that failed least is never among them, so that one is left to recommend.
    """
    failure_rates = (similarity_weights @ np.isinf(errors)).round(9)
    return np.flatnonzero((failure_rates >= 0.5) & (failure_rates > failure_rates.min())).tolist()
