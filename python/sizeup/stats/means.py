"""Tests of means. Unlike SciPy's, they return no NaN for constant scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from sizeup.stats.arithmetic import (
    compute_differences,
    compute_mean_and_variance,
    compute_statistic,
    summarise_samples,
)
from sizeup.stats.samples import (
    HypothesisTestResult,
    convert_to_blocks,
    convert_to_groups,
    convert_to_paired_samples,
    convert_to_sample,
)
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError


@dataclass(frozen=True)
class Anova(HypothesisTestResult):
    """The result of an analysis of variance.

    Attributes
    ----------
    ss_between, ss_within : float
        The sums of squares of the groups and of the error.
    """

    ss_between: float = 0.0
    ss_within: float = 0.0

    @property
    def mse(self) -> float:
        """The mean squared error."""
        return self.ss_within / self.df[1]


@entry_point
def t_test(
    x: ArrayLike, y: ArrayLike, *, paired: bool = False, equal_variances: bool = False
) -> HypothesisTestResult:
    """Test whether two means differ, by default with Welch's t test.

    Parameters
    ----------
    x, y : array-like
        At least two finite scores each.
    paired : bool, default=False
        Whether to test the paired differences. Two Series are paired by index label.
    equal_variances : bool, default=False
        Whether to pool the variances of independent samples.

    Returns
    -------
    result : HypothesisTestResult
    """
    if paired:
        differences = compute_differences(*convert_to_paired_samples(x, y, min_size=2))
        pair_count = len(differences)
        mean, variance = compute_mean_and_variance(differences)
        return _build_t_result("the paired t test", mean, variance / pair_count, pair_count - 1)
    samples = [convert_to_sample(x, min_size=2), convert_to_sample(y, min_size=2)]
    means, variances, sizes = summarise_samples(samples)
    difference = means[0] - means[1]
    df = sizes.sum() - 2
    if equal_variances:
        pooled_variance = np.average(variances, weights=sizes - 1)
        return _build_t_result("the t test", difference, pooled_variance * (1 / sizes).sum(), df)
    squared_errors = variances / sizes
    if squared_errors.any():
        fractions = squared_errors / squared_errors.sum()
        df = 1 / (fractions**2 / (sizes - 1)).sum()
    return _build_t_result("Welch's t test", difference, squared_errors.sum(), float(df))


@entry_point
def corrected_t_test(x: ArrayLike, y: ArrayLike, folds: int) -> HypothesisTestResult:
    """Run the t test for cross-validation scores on one table (Nadeau and Bengio 2003).

    Folds share training rows, so the uncorrected paired test rejects too often.

    Parameters
    ----------
    x, y : array-like
        The score on each fold, over any number of repetitions.
    folds : int
        The number of folds in one repetition.

    Returns
    -------
    result : HypothesisTestResult
    """
    if not folds > 1:
        raise InputError(f"folds must be above 1, not {folds!r}.")
    differences = compute_differences(*convert_to_paired_samples(x, y, min_size=2))
    mean, variance = compute_mean_and_variance(differences)
    variance *= 1 / len(differences) + 1 / (folds - 1)
    return _build_t_result("the corrected resampled t test", mean, variance, len(differences) - 1)


def _build_t_result(name: str, effect: float, variance: float, df: float) -> HypothesisTestResult:
    """Test an `effect` whose estimate has the given `variance`."""
    statistic = float(compute_statistic(effect, np.sqrt(variance)))
    p_value = float(2 * special.stdtr(df, -abs(statistic)))
    return HypothesisTestResult(name, statistic, p_value, (df,))


@entry_point
def anova(groups: FrameLike) -> Anova:
    """Test whether the means of independent groups with equal variances differ.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.

    Returns
    -------
    result : Anova
    """
    means, variances, sizes = summarise_samples(convert_to_groups(groups).values())
    df = (len(sizes) - 1, int(sizes.sum()) - len(sizes))
    ss_within = float((sizes - 1) @ variances)
    return _build_anova_result("one-way ANOVA", _compute_ss_between(means, sizes), ss_within, df)


@entry_point
def welch_anova(groups: FrameLike) -> HypothesisTestResult:
    """Test whether the means of independent groups differ, without assuming equal variances.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.

    Returns
    -------
    result : HypothesisTestResult

    Raises
    ------
    InputError
        If a group is constant.
    """
    means, variances, sizes = summarise_samples(convert_to_groups(groups).values())
    if not variances.all():
        raise InputError("Welch's ANOVA needs a variance above 0 in each group; one is constant.")
    weights = sizes / variances
    k = len(sizes)
    correction = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k**2 - 1)
    statistic = _compute_ss_between(means, weights) / (k - 1) / (1 + 2 * (k - 2) * correction)
    df = (k - 1, float(1 / (3 * correction)))
    return HypothesisTestResult(
        "Welch's ANOVA", float(statistic), float(special.fdtrc(*df, statistic)), df
    )


@entry_point
def blocked_anova(table: FrameLike) -> Anova:
    """Test whether the column means differ, with each row as a block.

    Parameters
    ----------
    table : dict of lists, frame or array
        A row for each dataset and a column for each algorithm, without missing values.

    Returns
    -------
    result : Anova
    """
    values = convert_to_blocks(table).to_numpy()
    means, _, sizes = summarise_samples(values.T)
    df = (len(sizes) - 1, (len(sizes) - 1) * (len(values) - 1))
    ss_within = float((compute_residuals(values) ** 2).sum())
    return _build_anova_result("blocked ANOVA", _compute_ss_between(means, sizes), ss_within, df)


def compute_residuals(values: FloatArray) -> FloatArray:
    """Subtract each dataset's and each algorithm's mean from paired scores."""
    residuals = compute_differences(values, np.broadcast_to(values[:, :1], values.shape))
    residuals = residuals - residuals[0]
    residuals -= residuals.mean(axis=1, keepdims=True)
    return residuals - residuals.mean(axis=0)


def _compute_ss_between(means: FloatArray, weights: FloatArray) -> float:
    offsets = means - means[0]
    return float(weights @ (offsets - np.average(offsets, weights=weights)) ** 2)


def _build_anova_result(
    name: str, ss_between: float, ss_within: float, df: tuple[float, float]
) -> Anova:
    statistic = float(compute_statistic(ss_between / df[0], ss_within / df[1]))
    p_value = float(special.fdtrc(*df, statistic))
    return Anova(name, statistic, p_value, df, ss_between, ss_within)
