"""Tests of normality and of equal variances."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from sizeup.stats.arithmetic import is_constant, round_significant
from sizeup.stats.means import anova
from sizeup.stats.samples import HypothesisTestResult, convert_to_groups, convert_to_sample
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray, standardise_columns
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error

_SIMULATION_COUNT = 10_000


def _standardise_sample(values: ArrayLike, min_size: int) -> FloatArray:
    sample = convert_to_sample(values, min_size)
    if is_constant(sample):
        raise InputError("A normality test needs values that vary; all are equal.")
    return standardise_columns(sample) * np.sqrt(len(sample) - 1)


@entry_point
def shapiro_wilk(values: ArrayLike) -> HypothesisTestResult:
    """Test whether a sample is normally distributed.

    Parameters
    ----------
    values : array-like
        From 3 to 5,000 finite values, not all equal.

    Returns
    -------
    result : HypothesisTestResult
    """
    statistic, p_value = stats.shapiro(_standardise_sample(values, min_size=3))
    return HypothesisTestResult("Shapiro-Wilk", float(statistic), float(p_value))


@entry_point
def lilliefors(values: ArrayLike) -> HypothesisTestResult:
    """Run the Kolmogorov-Smirnov test of normality with an estimated mean and variance.

    Parameters
    ----------
    values : array-like
        At least 5 finite values, not all equal.

    Returns
    -------
    result : HypothesisTestResult
        The p-value is Dallal and Wilkinson's (1986) approximation below 0.1, and simulated above.
    """
    sample = _standardise_sample(values, min_size=5)
    distance = float(_compute_ks_distances(sample))
    size = min(len(sample), 100)
    scaled_distance = distance * (len(sample) / size) ** 0.49
    z = scaled_distance * np.sqrt(size + 2.78019)
    p_value = np.exp(
        -7.01256 * z**2 + 2.99587 * z - 0.122119 + 0.974598 / np.sqrt(size) + 1.67997 / size
    )
    if p_value > 0.1:
        p_value = max(0.1, np.mean(_simulate_ks_distances(size) >= scaled_distance))
    return HypothesisTestResult("Lilliefors", distance, float(p_value))


def _compute_ks_distances(samples: FloatArray) -> FloatArray:
    """Compute the Kolmogorov-Smirnov distance from the standard normal along the last axis."""
    size = samples.shape[-1]
    probabilities = special.ndtr(np.sort(samples))
    step_midpoints = (np.arange(size) + 0.5) / size
    return (np.abs(probabilities - step_midpoints) + 0.5 / size).max(axis=-1)


@cache
def _simulate_ks_distances(size: int) -> FloatArray:
    samples = np.random.default_rng(0).normal(size=(_SIMULATION_COUNT, size))
    return _compute_ks_distances(stats.zscore(samples, axis=1, ddof=1))


@entry_point
def levene(groups: FrameLike, center: str = "mean") -> HypothesisTestResult:
    """Test whether groups have equal variances.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.
    center : {"mean", "median"}, default="mean"
        The centre from which deviations are taken. "median" is the Brown-Forsythe test.

    Returns
    -------
    result : HypothesisTestResult
    """
    if center not in ("mean", "median"):
        raise build_unknown_name_error("center", center, ["mean", "median"])
    deviations = {}
    for name, sample in convert_to_groups(groups).items():
        shifted = sample - sample[0]
        centre = np.mean(shifted) if center == "mean" else np.median(shifted)
        deviations[name] = round_significant(np.abs(shifted - centre), 9)
    result = anova(deviations)
    test_name = "Levene" if center == "mean" else "Brown-Forsythe"
    return HypothesisTestResult(test_name, result.statistic, result.p_value, result.df)


@entry_point
def bartlett(groups: FrameLike) -> HypothesisTestResult:
    """Test whether normally distributed groups have equal variances.

    Parameters
    ----------
    groups : dict of lists, frame or array
        A column for each group. Missing values are dropped.

    Returns
    -------
    result : HypothesisTestResult
    """
    samples = list(convert_to_groups(groups).values())
    df = (len(samples) - 1,)
    has_zero_variance = [np.ptp(sample) == 0 for sample in samples]
    if all(has_zero_variance):
        return HypothesisTestResult("Bartlett", 0.0, 1.0, df)
    if any(has_zero_variance):
        return HypothesisTestResult("Bartlett", np.inf, 0.0, df)
    statistic, p_value = stats.bartlett(*samples)
    return HypothesisTestResult("Bartlett", float(statistic), float(p_value), df)
