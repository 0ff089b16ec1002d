"""Effect sizes: the magnitude of a difference between algorithms."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from sizeup.stats.arithmetic import compute_differences, round_significant
from sizeup.stats.means import t_test
from sizeup.stats.ranks import sign_test
from sizeup.stats.samples import (
    check_alpha,
    convert_to_blocks,
    convert_to_paired_samples,
    convert_to_sample,
)
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError


class Effect(NamedTuple):
    """An effect size with its confidence interval.

    Attributes
    ----------
    size : float
        Positive if the first sample is the greater.
    low, high : float
        The bounds of the interval.
    """

    size: float
    low: float
    high: float


@entry_point
def cohens_d(x: ArrayLike, y: ArrayLike, *, paired: bool = False, alpha: float = 0.05) -> Effect:
    """Compute the difference of the means in standard deviations.

    Parameters
    ----------
    x, y : array-like
        At least two finite scores each.
    paired : bool, default=False
        If False, the unit is the pooled standard deviation. If True, it is that of the paired
        differences.
    alpha : float, default=0.05
        One minus the interval's confidence level.

    Returns
    -------
    effect : Effect
        The interval inverts the noncentral t distribution.
    """
    check_alpha(alpha)
    result = t_test(x, y, paired=paired, equal_variances=True)
    t = result.statistic
    df = result.df[0]
    scale_factor = np.sqrt(1 / np.size(x) if paired else 1 / np.size(x) + 1 / np.size(y))
    probabilities = [1 - alpha / 2, alpha / 2]
    if abs(t) < 100:
        low, high = special.nctdtrinc(df, probabilities, t)
    else:  # The error of the mean is negligible beside that of the standard deviation.
        low, high = np.sort(t * np.sqrt(special.chdtri(df, probabilities) / df))
    return Effect(float(t * scale_factor), float(low * scale_factor), float(high * scale_factor))


@entry_point
def cliffs_delta(
    x: ArrayLike, y: ArrayLike, *, paired: bool = False, alpha: float = 0.05
) -> Effect:
    """Compute P(x > y) - P(x < y), from -1 to 1.

    Parameters
    ----------
    x, y : array-like
        Scores. An infinite one represents a failed run.
    paired : bool, default=False
        If False, every `x` is compared with every `y`, which is Cliff's delta. If True, each is
        compared only within its pair, which is the paired dominance: (wins - losses) / pairs.
        Two Series are paired by index label.
    alpha : float, default=0.05
        One minus the interval's confidence level.

    Returns
    -------
    effect : Effect
        The interval is Wilson's, for the number of trials that gives the estimate's variance,
        capped at the number of scores.
    """
    check_alpha(alpha)
    if paired:
        differences = compute_differences(*convert_to_paired_samples(x, y, allow_infinite=True))
        placements = [(np.sign(differences) + 1) / 2]
    else:
        x = round_significant(convert_to_sample(x, allow_infinite=True))
        y = round_significant(convert_to_sample(y, allow_infinite=True))
        placements = [_compute_placements(x, y), 1 - _compute_placements(y, x)]
    p = placements[0].mean()
    variance = sum(values.var() / max(len(values) - 1, 1) for values in placements)
    sizes = [len(values) for values in placements]
    trial_count = min(p * (1 - p) / variance, sum(sizes)) if variance > 0 else min(sizes)
    low, high = _compute_wilson_interval(p, trial_count, alpha)
    return Effect(*(float(np.clip(2 * probability - 1, -1, 1)) for probability in (p, low, high)))


def _compute_placements(sample: FloatArray, reference: FloatArray) -> FloatArray:
    """Compute the fraction of `reference` below each value of `sample`. Ties count as one half."""
    ascending = np.sort(reference)
    below_counts = ascending.searchsorted(sample, "left")
    not_above_counts = ascending.searchsorted(sample, "right")
    return (below_counts + not_above_counts) / (2 * len(reference))


def _compute_wilson_interval(p: float, trial_count: float, alpha: float) -> tuple[float, float]:
    shrinkage = special.ndtri(alpha / 2) ** 2 / trial_count
    centre = p + shrinkage / 2
    margin = np.sqrt(shrinkage * (p * (1 - p) + shrinkage / 4))
    return (centre - margin) / (1 + shrinkage), (centre + margin) / (1 + shrinkage)


@entry_point
def error_ratio(errors: ArrayLike, baseline: ArrayLike) -> float:
    """Compute the geometric mean of the ratios of paired errors (Webb 2000).

    Parameters
    ----------
    errors, baseline : array-like
        Non-negative errors. A 0 counts as half the smallest positive error, which keeps the ratio
        finite.

    Returns
    -------
    ratio : float
        A value below 1 favours `errors`.
    """
    blocks = convert_to_blocks({"errors": errors, "baseline": baseline}, min_size=1)
    log_errors = _compute_log_errors(blocks.to_numpy())
    return float(np.exp(-np.diff(log_errors).mean()))


def _compute_log_errors(errors: FloatArray) -> FloatArray:
    if (errors < 0).any():
        raise InputError(f"An error ratio needs non-negative errors; got {errors.min():g}.")
    min_positive = errors[errors > 0].min(initial=np.finfo(float).max)
    return np.log(np.where(errors > 0, errors, min_positive / 2))


@entry_point
def webb_table(errors: FrameLike) -> pd.DataFrame:
    """Compare every ordered pair of algorithms by their errors (Webb 2000).

    Parameters
    ----------
    errors : dict of lists, frame or array
        A row for each dataset and a column for each algorithm; lower is better. A 0 counts as
        half the table's smallest positive error, so the ratios stay transitive.

    Returns
    -------
    table : pandas.DataFrame
        Indexed by `algorithm` and `against`, with the columns `wins`, `draws`, `losses`,
        `error_ratio`, and the `p_value` of the sign test.
    """
    blocks = convert_to_blocks(errors, min_size=1)
    values = blocks.to_numpy().T
    mean_log_errors = _compute_log_errors(values).mean(axis=1)
    rows = []
    for i, j in permutations(range(len(values)), 2):
        signs = np.sign(compute_differences(values[i], values[j]))
        wins, draws, losses = (int(np.count_nonzero(signs == sign)) for sign in (-1, 0, 1))
        ratio = np.exp(mean_log_errors[i] - mean_log_errors[j])
        p_value = sign_test(wins, losses).p_value
        rows.append((blocks.columns[i], blocks.columns[j], wins, draws, losses, ratio, p_value))
    names = ["algorithm", "against", "wins", "draws", "losses", "error_ratio", "p_value"]
    return pd.DataFrame(rows, columns=names).set_index(["algorithm", "against"])
