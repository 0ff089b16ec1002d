"""Gini's sums of squares of a categorical variable, from the counts of its values."""

import pandas as pd
from numpy.typing import ArrayLike

from sizeup.utils.arrays import FloatArray, convert_to_floats, divide_or_zero


def sum_of_squares(counts: ArrayLike) -> FloatArray:
    """Compute Gini's sum of squares, n/2 (1 - Σ p²).

    Parameters
    ----------
    counts : array-like
        The count of each value, along the last axis.

    Returns
    -------
    sums : ndarray or float
        One sum for each distribution in `counts`.
    """
    totals, proportions = _normalise_counts(counts)
    return totals / 2 * (1 - (proportions**2).sum(axis=-1))


def between_squares(group: ArrayLike, whole: ArrayLike) -> FloatArray:
    """Compute the between-groups sum of squares of a group, n/2 Σ (p - q)².

    Over any partition, the within-group and between-groups sums add up to the total sum.

    Parameters
    ----------
    group, whole : array-like
        The count of each value in the group and in the population, along the last axis. Two Series
        are aligned by index.

    Returns
    -------
    sums : ndarray or float
        One sum for each distribution in `group`.
    """
    # `value_counts` orders each Series by its own counts, and omits the values that a group lacks.
    if (
        isinstance(group, pd.Series)
        and isinstance(whole, pd.Series)
        and group.index.isin(whole.index).all()
    ):
        group = group.reindex(whole.index, fill_value=0)
    group_totals, group_proportions = _normalise_counts(group)
    _, population_proportions = _normalise_counts(whole)
    return group_totals / 2 * ((group_proportions - population_proportions) ** 2).sum(axis=-1)


def _normalise_counts(counts: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Return the totals and the proportions along the last axis."""
    float_counts = convert_to_floats("counts", counts)
    totals = float_counts.sum(axis=-1, keepdims=True)
    return totals[..., 0], divide_or_zero(float_counts, totals)
