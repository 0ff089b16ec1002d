"""Array type aliases, and the array operations that several packages share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sizeup.utils.errors import InputError

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]
type BoolArray = NDArray[np.bool_]
type HashArray = NDArray[np.uint64]
type _RealArray = NDArray[np.floating | np.integer | np.bool_]

MAX_EXACT_INTEGER = 2**53
"""float64 holds every integer up to this exactly."""
MAX_SQUARABLE = 1e140
"""The squares of numbers up to this magnitude can be summed over any table without overflow."""


def hash_splitmix64(words: HashArray) -> HashArray:
    """Hash 64-bit words bijectively, with the finaliser of SplitMix64 (Steele et al. 2014)."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))


def compute_scale_factors(values: FloatArray) -> FloatArray:
    """Compute a power of two near each column's largest magnitude.

    Dividing by it is exact, and keeps squares and fourth powers within floating-point range.
    """
    maxima = np.fmax.reduce(values, axis=0)
    minima = np.fmin.reduce(values, axis=0)
    magnitudes = np.fmax(maxima, -minima)
    _, exponents = np.frexp(np.fmax(magnitudes, 0))
    return np.asarray(np.ldexp(0.5, exponents))


def compute_std(values: FloatArray) -> float:
    """Compute the standard deviation of a vector, without overflow."""
    scale_factor = compute_scale_factors(values)
    return float(np.std(values / scale_factor) * scale_factor)


@dataclass(frozen=True, eq=False)
class UnitRange:
    """Min-max scaling of columns to [0, 1]. A constant column maps to 0.

    `minima` and `ranges` refer to the columns after division by `scale_factors`.
    """

    scale_factors: FloatArray
    minima: FloatArray
    ranges: FloatArray

    @classmethod
    def from_values(cls, values: FloatArray) -> UnitRange:
        minima = values.min(axis=0)
        maxima = values.max(axis=0)
        scale_factors = compute_scale_factors(np.array([minima, maxima]))
        scaled_minima = minima / scale_factors
        ranges = np.where(minima < maxima, maxima / scale_factors - scaled_minima, np.inf)
        return cls(scale_factors, scaled_minima, ranges)

    def apply(self, values: FloatArray) -> FloatArray:
        scaled = values / self.scale_factors
        scaled -= self.minima
        scaled /= self.ranges
        return scaled

    def invert(self, scaled: FloatArray) -> FloatArray:
        finite_ranges = np.nan_to_num(self.ranges, posinf=0)
        return (scaled * finite_ranges + self.minima) * self.scale_factors


def to_unit_range(values: FloatArray) -> FloatArray:
    """Scale each column to [0, 1]."""
    return UnitRange.from_values(values).apply(values)


def divide_or_zero(numerator: _RealArray, denominator: _RealArray | float) -> FloatArray:
    """Divide element-wise, with the result 0 where `denominator` is 0."""
    quotients = np.zeros(np.broadcast(numerator, denominator).shape)
    return np.divide(numerator, denominator, out=quotients, where=denominator != 0)


def sample_row_indices(row_count: int, max_count: int) -> IntArray:
    """Sample at most `max_count` row indices, in ascending order. The seed is `row_count`."""
    if row_count <= max_count:
        return np.arange(row_count)
    rng = np.random.default_rng(row_count)
    return np.sort(rng.choice(row_count, max_count, replace=False))


def compute_squared_distances(rows: FloatArray, centres: FloatArray) -> FloatArray:
    """Compute the squared distance from each row to each centre. Close pairs lose precision."""
    squared_norm_sums = (rows**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1)
    return (squared_norm_sums - 2 * rows @ centres.T).clip(min=0)


def standardise_columns(values: FloatArray) -> FloatArray:
    """Scale columns to mean 0 and norm 1, so that their dot products are correlations.

    A constant column becomes 0.
    """
    centred = values / compute_scale_factors(values)
    centred -= centred[0].copy()
    centred -= centred.mean(axis=0)
    norms = np.sqrt(np.einsum("i...,i...->...", centred, centred))
    centred /= np.where(norms > 0, norms, 1.0)
    return centred


def compute_explained_fraction(values: FloatArray, labels: IntArray) -> FloatArray:
    """Compute the between-class fraction of each column's sum of squares."""
    class_sizes = np.bincount(labels)
    fractions = []
    for column in values.T:
        centred = column - column[0]
        centred -= centred.mean()
        total_squares = centred @ centred
        class_sums = np.bincount(labels, centred)
        between_squares = divide_or_zero(class_sums**2, class_sizes).sum()
        fractions.append(between_squares / (total_squares or 1.0))
    # Rounding gives slightly less than 1 for a column that is constant within each class.
    return np.where(np.array(fractions) > 1 - 1e-13, 1.0, fractions)


def compute_entropy(counts: NDArray[np.integer] | NDArray[np.floating]) -> float:
    """Compute the entropy of a histogram, in bits."""
    proportions = counts[counts > 0] / counts.sum()
    return float(proportions @ np.log2(1 / proportions))


def compute_principal_axes(
    rows: FloatArray, min_fraction: float = 1e-12, min_eigenvalue: float = 0
) -> tuple[FloatArray, FloatArray]:
    """Compute the eigenvalues and eigenvectors of `rows.T @ rows`.

    An eigenvalue is retained if it exceeds `min_eigenvalue` and `min_fraction` of the largest.
    """
    is_wide = rows.shape[1] > len(rows)  # Then the Gram matrix of the rows is the smaller one.
    gram_matrix = rows @ rows.T if is_wide else rows.T @ rows
    eigenvalues, axes = np.linalg.eigh(gram_matrix)
    retained_mask = eigenvalues > max(min_fraction * eigenvalues[-1], min_eigenvalue)
    eigenvalues = eigenvalues[retained_mask]
    axes = axes[:, retained_mask]
    if is_wide:
        axes = rows.T @ axes / np.sqrt(eigenvalues)
    return eigenvalues, axes


def compute_dense_ranks(column: FloatArray) -> IntArray:
    """Number the distinct values from 0, ascending. Missing values share the last rank."""
    filled = np.fmin(column, np.inf)  # NumPy does not use its SIMD sort on an array with NaN.
    order = np.argsort(filled)
    ascending = filled[order]
    ranks = np.zeros(len(column), np.int64)
    ranks[order[1:]] = np.cumsum(ascending[1:] != ascending[:-1])
    return ranks


def convert_to_floats(name: str, values: object, ndim: int | None = None) -> FloatArray:
    """Convert the argument `name` to an array of `ndim` dimensions, or of at least one."""
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}.") from error
    if array.ndim == 0 or ndim not in (None, array.ndim):
        raise InputError(f"{name} must have {ndim or '1 or more'} dimensions, not {array.ndim}.")
    return array
