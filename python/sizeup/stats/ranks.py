"""Rank tests. An infinite score represents a failed run, and is ranked like any other."""

from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats

from sizeup.stats.arithmetic import compute_differences, compute_statistic, round_significant
from sizeup.stats.samples import (
    HypothesisTestResult,
    Samples,
    convert_to_blocks,
    convert_to_groups,
    convert_to_paired_samples,
    convert_to_sample,
)
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import build_unknown_name_error
from sizeup.utils.validation import check_count

_MAX_EXACT_SIZES = {"auto": 50, "exact": np.inf, "normal": -1}
"""For each Wilcoxon method, the largest count of non-zero differences with an exact p-value."""


def compute_mid_ranks(values: FloatArray) -> FloatArray:
    """Rank along the last axis, ascending from 1. Scores that agree to 12 digits are tied."""
    return stats.rankdata(round_significant(values), axis=-1)


def compute_mean_ranks(blocks: pd.DataFrame) -> pd.Series:
    """Compute each column's mean rank within rows, ascending from 1."""
    return pd.Series(compute_mid_ranks(blocks.to_numpy()).mean(axis=0), blocks.columns)


def compute_pooled_ranks(samples: Samples) -> pd.Series:
    """Compute each group's mean rank among all scores, ascending from 1."""
    ranks = compute_mid_ranks(np.concatenate(list(samples.values())))
    group_ends = np.cumsum([len(sample) for sample in samples.values()])
    mean_ranks = [group_ranks.mean() for group_ranks in np.split(ranks, group_ends[:-1])]
    return pd.Series(mean_ranks, list(samples))


@entry_point
def friedman(table: FrameLike) -> HypothesisTestResult:
    """Test whether the columns differ in their ranks within rows, with a correction for ties.

    Parameters
    ----------
    table : dict of lists, frame or array
        A row for each dataset and a column for each algorithm, without missing values.

    Returns
    -------
    result : HypothesisTestResult
    """
    blocks = convert_to_blocks(table, min_size=1, allow_infinite=True)
    ranks = compute_mid_ranks(blocks.to_numpy())
    df = ranks.shape[1] - 1
    centred = ranks - (df + 2) / 2
    effect = df * (centred.sum(axis=0) ** 2).sum()
    statistic = float(compute_statistic(effect, (centred**2).sum()))
    return HypothesisTestResult(
        "Friedman's test", statistic, float(special.chdtrc(df, statistic)), (df,)
    )


@entry_point
def wilcoxon(x: ArrayLike, y: ArrayLike, method: str = "auto") -> HypothesisTestResult:
    """Test whether paired differences are centred on 0. Zero differences are dropped.

    Parameters
    ----------
    x, y : array-like
        Paired scores. Two Series are paired by index label.
    method : {"auto", "exact", "normal"}, default="auto"
        "auto" is "exact" for up to 50 non-zero differences, tied or not, and otherwise "normal".

    Returns
    -------
    result : HypothesisTestResult
        The statistic is the rank sum of the pairs where `x` is greater.
    """
    differences = compute_differences(*convert_to_paired_samples(x, y, allow_infinite=True))
    statistics, p_values, _ = run_signed_rank_tests(differences[None], method)
    return HypothesisTestResult(
        "Wilcoxon's signed-rank test", float(statistics[0]), float(p_values[0])
    )


def run_signed_rank_tests(
    differences: FloatArray, method: str
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return Wilcoxon's statistic, p-value and sign of the effect for each row of `differences`."""
    if method not in _MAX_EXACT_SIZES:
        raise build_unknown_name_error("method", method, list(_MAX_EXACT_SIZES))
    # Non-negative floats sort as their bit patterns do. The lowest bit of a key holds the sign.
    keys = np.sort(np.abs(differences).view(np.uint64) << 1 | (differences > 0))
    magnitudes = keys >> 1
    zero_counts = np.count_nonzero(magnitudes == 0, axis=1)
    ranks = (_rank_sorted_rows(magnitudes) - zero_counts[:, None]).clip(min=0) * (magnitudes > 0)
    positive_sums = (ranks * (keys & 1)).sum(axis=1)
    total_sums = ranks.sum(axis=1)
    signed_sums = 2 * positive_sums - total_sums
    z = compute_statistic(signed_sums, np.sqrt((ranks**2).sum(axis=1)))
    p_values = 2 * special.ndtr(-np.abs(z))
    nonzero_counts = differences.shape[1] - zero_counts
    for row in np.flatnonzero(nonzero_counts <= _MAX_EXACT_SIZES[method]):
        # Mid-ranks are multiples of 1/2, so doubled ones are integers.
        doubled_ranks = (2 * ranks[row, zero_counts[row] :]).astype(int)
        smaller_sum = min(positive_sums[row], total_sums[row] - positive_sums[row])
        cdf = _compute_rank_sum_cdf(tuple(doubled_ranks.tolist()))
        p_values[row] = min(1.0, 2 * cdf[round(2 * smaller_sum)])
    return positive_sums, p_values, np.sign(signed_sums)


def _rank_sorted_rows(values: np.ndarray) -> FloatArray:
    """Compute mid-ranks from 1 within rows that are already in ascending order."""
    indices = np.arange(values.shape[1], dtype=np.int32)
    is_tie_start, is_tie_end = np.ones((2, *values.shape), bool)
    is_tie_start[:, 1:] = is_tie_end[:, :-1] = values[:, 1:] != values[:, :-1]
    first_indices = np.maximum.accumulate(indices * is_tie_start, axis=1)
    offsets_from_end = np.maximum.accumulate(indices * is_tie_end[:, ::-1], axis=1)[:, ::-1]
    last_indices = indices[-1] - offsets_from_end
    return (first_indices + last_indices) / 2 + 1


@lru_cache(64)
def _compute_rank_sum_cdf(ranks: tuple[int, ...]) -> FloatArray:
    """Compute the distribution function of the sum of a uniformly random subset of `ranks`."""
    probabilities = np.zeros(sum(ranks) + 1)
    probabilities[0] = 1
    for rank in ranks:
        probabilities[rank:] += probabilities[:-rank].copy()
        probabilities /= 2
    return probabilities.cumsum()


@entry_point
def sign_test(wins: int, losses: int) -> HypothesisTestResult:
    """Test exactly whether wins and losses are equally likely.

    Parameters
    ----------
    wins, losses : int
        The counts, excluding draws.

    Returns
    -------
    result : HypothesisTestResult
        The statistic is `wins`.
    """
    check_count("wins", wins, 0)
    check_count("losses", losses, 0)
    p_value = 2 * special.bdtr(min(wins, losses), wins + losses, 0.5)
    return HypothesisTestResult("the sign test", float(wins), min(1.0, float(p_value)))


@entry_point
def kruskal_wallis(groups: FrameLike) -> HypothesisTestResult:
    """Test whether independent groups differ in their ranks.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.

    Returns
    -------
    result : HypothesisTestResult
    """
    raw_samples = convert_to_groups(groups, min_size=1, allow_infinite=True)
    samples = [round_significant(sample) for sample in raw_samples.values()]
    name = "the Kruskal-Wallis test"
    df = (len(samples) - 1,)
    if _are_all_tied(samples):
        return HypothesisTestResult(name, 0.0, 1.0, df)
    statistic, p_value = stats.kruskal(*samples)
    return HypothesisTestResult(name, float(statistic), float(p_value), df)


@entry_point
def mann_whitney(x: ArrayLike, y: ArrayLike) -> HypothesisTestResult:
    """Test whether two independent groups differ in their ranks.

    Parameters
    ----------
    x, y : array-like
        Scores, without missing values.

    Returns
    -------
    result : HypothesisTestResult
        The statistic is the U of `x`.
    """
    x = round_significant(convert_to_sample(x, allow_infinite=True))
    y = round_significant(convert_to_sample(y, allow_infinite=True))
    name = "the Mann-Whitney test"
    if _are_all_tied([x, y]):
        return HypothesisTestResult(name, len(x) * len(y) / 2, 1.0)
    statistic, p_value = stats.mannwhitneyu(x, y)
    return HypothesisTestResult(name, float(statistic), float(p_value))


def _are_all_tied(samples: list[FloatArray]) -> bool:
    return len(np.unique(np.concatenate(samples))) == 1
