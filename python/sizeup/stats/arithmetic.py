"""Arithmetic on scores that tolerates rounding error and zero variance."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from sizeup.utils.arrays import FloatArray, divide_or_zero
from sizeup.utils.errors import InputError

_MIN_EXPONENT = -310
_POWERS_OF_TEN = 10.0 ** np.arange(_MIN_EXPONENT, 309)


def round_significant(values: FloatArray, digit_count: int = 12) -> FloatArray:
    """Round to `digit_count` significant digits, so that 0.1 + 0.2 ties with 0.3."""
    is_roundable = np.isfinite(values) & (np.abs(values) > 1e-290)
    logarithms = np.log10(np.abs(np.where(is_roundable, values, 1)))
    power_indices = (logarithms + (1 - _MIN_EXPONENT)).astype(int) - digit_count
    steps = _POWERS_OF_TEN[power_indices]
    # 0.99999999999999 and 1 have different steps, so the results may differ in the last bits.
    mantissas, exponents = np.frexp(np.rint(values / steps) * steps)
    rounded = np.ldexp(np.rint(mantissas * 2**46) / 2**46, exponents)
    return np.where(is_roundable, rounded, values)


def is_constant(sample: FloatArray) -> bool:
    """Return whether all values agree to 12 significant digits."""
    return bool(np.ptp(round_significant(sample)) == 0)


def compute_differences(x: FloatArray, y: FloatArray) -> FloatArray:
    """Compute `x - y`, such that rounding error neither breaks a tie nor creates a difference."""
    if x.shape != y.shape:
        raise InputError(f"Paired scores must have equal lengths; got {len(x)} and {len(y)}.")
    with np.errstate(invalid="ignore"):
        differences = x - y
        is_tied = (x == y) | (np.abs(differences) < 1e-12 * np.minimum(np.abs(x), np.abs(y)))
    return round_significant(np.where(is_tied, 0.0, differences), 9)


def compute_statistic(effect: ArrayLike, noise: ArrayLike) -> FloatArray:
    """Compute `effect / noise`: 0 where `effect` is 0, else infinite where `noise` is 0."""
    effect = np.asarray(effect, dtype=float)
    noise = np.asarray(noise, dtype=float)
    is_infinite = (noise == 0) & (effect != 0)
    return np.where(is_infinite, np.copysign(np.inf, effect), divide_or_zero(effect, noise))


def compute_mean_and_variance(sample: FloatArray) -> tuple[float, float]:
    """Compute the mean and the unbiased variance, both exact for a constant sample."""
    shifted = sample - sample[0]
    mean = round_significant(np.array(sample[0] + shifted.mean()), 14)
    return float(mean), float(shifted.var(ddof=1))


def summarise_samples(samples: Iterable[FloatArray]) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Compute each sample's mean, variance and size."""
    summaries = [(*compute_mean_and_variance(sample), len(sample)) for sample in samples]
    means, variances, sizes = np.array(summaries).T
    return means, variances, sizes
