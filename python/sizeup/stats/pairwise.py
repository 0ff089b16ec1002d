"""Post hoc procedures that test each pair of groups and adjust the p-values."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from sizeup.stats.arithmetic import compute_differences, compute_statistic, summarise_samples
from sizeup.stats.means import anova, blocked_anova, t_test
from sizeup.stats.posthoc import Posthoc
from sizeup.stats.ranks import (
    compute_mean_ranks,
    compute_pooled_ranks,
    mann_whitney,
    run_signed_rank_tests,
)
from sizeup.stats.samples import (
    HypothesisTestResult,
    Samples,
    check_alpha,
    convert_to_blocks,
    convert_to_groups,
)
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray, convert_to_floats
from sizeup.utils.entry_points import entry_point


@entry_point
def holm(p_values: ArrayLike) -> FloatArray:
    """Adjust p-values by Holm's (1979) method, which controls the family-wise error.

    Parameters
    ----------
    p_values : array-like
        The unadjusted p-values.

    Returns
    -------
    adjusted : ndarray
        In the order of `p_values`.
    """
    unadjusted = convert_to_floats("p_values", p_values, ndim=1)
    order = np.argsort(unadjusted)
    multipliers = np.arange(len(unadjusted), 0, -1)
    adjusted = np.maximum.accumulate(unadjusted[order] * multipliers)
    return adjusted.clip(max=1)[np.argsort(order)]


@entry_point
def bonferroni(groups: FrameLike, alpha: float = 0.05, *, paired: bool = False) -> Posthoc:
    """Run t tests with the ANOVA's error, and multiply the p-values by the number of pairs.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.
    paired : bool, default=False
        Whether each row is a block, in which case no value may be missing.

    Returns
    -------
    posthoc : Posthoc
    """
    means, t, df = compute_pooled_t_statistics(groups, paired)
    adjusted = (2 * special.stdtr(df, -t) * len(t)).clip(max=1)
    return _build_posthoc("Bonferroni's t tests", means, t, adjusted, alpha)


@entry_point
def t_holm(groups: FrameLike, alpha: float = 0.05, *, paired: bool = False) -> Posthoc:
    """Run t tests with Holm's adjustment.

    Paired tests use the error of each pair's differences, and the others that of the ANOVA.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.
    paired : bool, default=False
        Whether each row is a block, in which case no value may be missing.

    Returns
    -------
    posthoc : Posthoc
    """
    if paired:
        name = "paired t tests with Holm's adjustment"
        means, t, df = _compute_paired_t_statistics(groups)
    else:
        name = "t tests with Holm's adjustment"
        means, t, df = compute_pooled_t_statistics(groups, paired=False)
    p_values = 2 * special.stdtr(df, -np.abs(t))
    return _build_posthoc(name, means, t, holm(p_values), alpha)


@entry_point
def tamhane(groups: FrameLike, alpha: float = 0.05) -> Posthoc:
    """Run Tamhane's T2 (1979) for unequal variances: Welch's tests with Šidák's adjustment.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.

    Returns
    -------
    posthoc : Posthoc
    """
    samples = convert_to_groups(groups)
    t, p_values = _test_each_pair(samples, t_test)
    adjusted = -special.expm1(special.xlog1py(len(t), -p_values))
    return _build_posthoc("Tamhane's T2", _compute_means(samples), t, adjusted, alpha)


@entry_point
def wilcoxon_holm(table: FrameLike, alpha: float = 0.05, method: str = "auto") -> Posthoc:
    """Run `wilcoxon` on each pair of columns, with Holm's adjustment.

    Parameters
    ----------
    table : dict of lists, frame or array
        A row for each dataset and a column for each algorithm, without missing values.
    alpha : float, default=0.05
        The significance level.
    method : {"auto", "exact", "normal"}, default="auto"
        As in `wilcoxon`.

    Returns
    -------
    posthoc : Posthoc
    """
    blocks = convert_to_blocks(table, min_size=1, allow_infinite=True)
    columns = blocks.to_numpy().T
    results = []
    # One column's pairs at a time, so that memory does not grow with the square of the columns.
    for index, column in enumerate(columns[:-1]):
        later_columns = columns[index + 1 :]
        repeated_column = np.broadcast_to(column, later_columns.shape)
        differences = compute_differences(repeated_column, later_columns)
        results.append(run_signed_rank_tests(differences, method))
    statistics, p_values, signs = np.hstack(results)
    name = "Wilcoxon's tests with Holm's adjustment"
    mean_ranks = compute_mean_ranks(blocks)
    return _build_posthoc(name, mean_ranks, statistics, holm(p_values), alpha, signs)


@entry_point
def mann_whitney_holm(groups: FrameLike, alpha: float = 0.05) -> Posthoc:
    """Run `mann_whitney` on each pair of groups, with Holm's adjustment.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    alpha : float, default=0.05
        The significance level.

    Returns
    -------
    posthoc : Posthoc
    """
    samples = convert_to_groups(groups, min_size=1, allow_infinite=True)
    statistics, p_values = _test_each_pair(samples, mann_whitney)
    comparison_counts = [len(x) * len(y) for x, y in combinations(samples.values(), 2)]
    signs = np.sign(2 * statistics - comparison_counts)
    name = "Mann-Whitney tests with Holm's adjustment"
    mean_ranks = compute_pooled_ranks(samples)
    return _build_posthoc(name, mean_ranks, statistics, holm(p_values), alpha, signs)


def compute_pooled_t_statistics(
    groups: FrameLike, paired: bool
) -> tuple[pd.Series, FloatArray, float]:
    """Return the means, each pair's absolute t by the ANOVA's error, and its degrees of freedom."""
    samples = convert_to_groups(groups)
    result = blocked_anova(groups) if paired else anova(groups)
    means, _, sizes = summarise_samples(samples.values())
    first, second = np.triu_indices(len(means), 1)
    standard_errors = np.sqrt(result.mse * (1 / sizes[first] + 1 / sizes[second]))
    t = compute_statistic(np.abs(means[first] - means[second]), standard_errors)
    return pd.Series(means, list(samples)), t, result.df[1]


def _compute_paired_t_statistics(groups: FrameLike) -> tuple[pd.Series, FloatArray, float]:
    """Return the means, each pair's t by its own differences, and the degrees of freedom."""
    columns = convert_to_blocks(groups).to_numpy().T
    first, second = np.triu_indices(len(columns), 1)
    differences = compute_differences(columns[first], columns[second])
    row_count = differences.shape[1]
    standard_errors = (differences - differences[:, :1]).std(axis=1, ddof=1) / np.sqrt(row_count)
    t = compute_statistic(differences.mean(axis=1), standard_errors)
    return _compute_means(convert_to_groups(groups)), t, row_count - 1


def _compute_means(samples: Samples) -> pd.Series:
    means, _, _ = summarise_samples(samples.values())
    return pd.Series(means, list(samples))


def _test_each_pair(
    samples: Samples, run_test: Callable[[FloatArray, FloatArray], HypothesisTestResult]
) -> tuple[FloatArray, FloatArray]:
    results = [run_test(x, y) for x, y in combinations(samples.values(), 2)]
    statistics = np.array([result.statistic for result in results])
    p_values = np.array([result.p_value for result in results])
    return statistics, p_values


def _build_posthoc(
    name: str,
    positions: pd.Series,
    statistics: FloatArray,
    adjusted_p_values: FloatArray,
    alpha: float,
    effect_signs: FloatArray | None = None,
) -> Posthoc:
    check_alpha(alpha)
    return Posthoc(
        name=name,
        positions=positions.sort_values(kind="stable"),
        names=positions.index.tolist(),
        absolute_statistics=np.abs(statistics),
        is_rejected=adjusted_p_values <= alpha,
        compute_p_values=partial(np.copy, adjusted_p_values),
        effect_signs=effect_signs,
    )
