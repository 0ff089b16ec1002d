"""Principal components of a correlation matrix, for finding the factors that measures share."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from sizeup.preprocessing.decomposition import Decomposition
from sizeup.stats.samples import HypothesisTestResult, convert_to_frame
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray, convert_to_floats, standardise_columns
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote_list

_MAX_SWEEP_COUNT = 1000
_ANGLE_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class Components:
    """The result of `principal_components`.

    Attributes
    ----------
    eigenvalues : ndarray
        The non-zero eigenvalues of the correlation matrix, in descending order.
    loadings : pandas.DataFrame
        A row for each non-constant column, and a column for each component.
    scores : pandas.DataFrame
        A row for each row of the table. Each column has variance 1.
    """

    eigenvalues: FloatArray
    loadings: pd.DataFrame
    scores: pd.DataFrame

    @property
    def shares(self) -> pd.Series:
        """Each component's fraction of the variance, after any rotation."""
        return (self.loadings**2).mean()


@entry_point
def principal_components(
    table: FrameLike, retain: float = 0.9, *, rotate: bool = True
) -> Components:
    """Compute the principal components of the columns' correlation matrix.

    Parameters
    ----------
    table : frame or array
        Numbers. Missing values are imputed with the median, and constant columns are excluded.
    retain : float or int, default=0.9
        The fraction of the variance to retain or, as an integer, the number of components.
    rotate : bool, default=True
        Whether to apply `varimax`.

    Returns
    -------
    components : Components
    """
    frame = _standardise_table(table)
    decomposition = Decomposition.from_matrix(frame.to_numpy(), standardise=True)
    rank = decomposition.rank
    component_count = decomposition.count_components(retain)
    if component_count > rank:
        raise InputError(f"retain must be a fraction, or 1 to {rank}, not {retain!r}.")
    eigenvalues = decomposition.variances[:rank]
    loadings = decomposition.compute_axes(component_count) * np.sqrt(eigenvalues[:component_count])
    loadings = varimax(loadings) if rotate else _sort_and_orient(loadings)
    scores = frame.to_numpy() @ np.linalg.pinv(loadings).T * np.sqrt(len(frame) - 1)
    names = [f"component_{index + 1}" for index in range(component_count)]
    return Components(
        eigenvalues,
        pd.DataFrame(loadings, frame.columns, names),
        pd.DataFrame(scores, frame.index, names),
    )


@entry_point
def varimax(loadings: ArrayLike) -> FloatArray:
    """Apply Kaiser's (1958) varimax rotation, with normalised rows.

    Parameters
    ----------
    loadings : array-like of shape (n_variables, n_components)

    Returns
    -------
    rotated : ndarray
        The columns are in descending order of variance, and none has a negative sum.
    """
    values = convert_to_floats("loadings", loadings, ndim=2)
    norms = np.linalg.norm(values, axis=1, keepdims=True)
    values /= np.where(norms > 0, norms, 1)
    for _ in range(_MAX_SWEEP_COUNT):
        max_angle = 0.0
        for i, j in combinations(range(values.shape[1]), 2):
            plane = values[:, i] + 1j * values[:, j]
            angle = np.angle((plane**4).sum() - (plane**2).sum() ** 2 / len(plane)) / 4
            plane *= np.exp(-1j * angle)
            values[:, i] = plane.real
            values[:, j] = plane.imag
            max_angle = max(max_angle, abs(angle))
        if max_angle < _ANGLE_TOLERANCE:
            break
    return _sort_and_orient(values * norms)


@entry_point
def kmo(table: FrameLike) -> tuple[float, pd.Series]:
    """Compute Kaiser's (1970) measure of sampling adequacy, which has no p-value.

    Parameters
    ----------
    table : frame or array
        As in `principal_components`. The correlation matrix must be invertible.

    Returns
    -------
    overall : float
    by_column : pandas.Series
    """
    correlations = _compute_invertible_correlations(table)
    inverse = np.linalg.inv(correlations)
    partial_correlations = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    off_diagonal_mask = ~np.eye(len(inverse), dtype=bool)
    correlation_squares = (correlations.to_numpy() ** 2 * off_diagonal_mask).sum(axis=0)
    partial_squares = (partial_correlations**2 * off_diagonal_mask).sum(axis=0)
    total_squares = correlation_squares + partial_squares
    overall = float(correlation_squares.sum() / total_squares.sum())
    return overall, pd.Series(correlation_squares / total_squares, correlations.index)


@entry_point
def sphericity(table: FrameLike) -> HypothesisTestResult:
    """Run Bartlett's (1950) test of whether any columns are correlated.

    Parameters
    ----------
    table : frame or array
        As in `principal_components`. The correlation matrix must be invertible.

    Returns
    -------
    result : HypothesisTestResult
    """
    correlations = _compute_invertible_correlations(table)
    row_count = len(convert_to_frame("table", table))
    column_count = len(correlations)
    log_determinant = float(np.linalg.slogdet(correlations).logabsdet)
    statistic = -(row_count - 1 - (2 * column_count + 5) / 6) * log_determinant
    df = column_count * (column_count - 1) // 2
    return HypothesisTestResult(
        "Bartlett's sphericity", statistic, float(special.chdtrc(df, statistic)), (df,)
    )


def _standardise_table(table: FrameLike) -> pd.DataFrame:
    """Impute missing values with the median, exclude constant columns, and standardise."""
    frame = convert_to_frame("table", table)
    if non_numeric := frame.select_dtypes(exclude=["number", "bool"]).columns.tolist():
        raise InputError(f"table has columns that are not numeric: {quote_list(non_numeric)}.")
    frame = frame.astype(float).replace([np.inf, -np.inf], np.nan)
    frame = frame.fillna(frame.median()).loc[:, frame.nunique() > 1]
    if frame.shape[1] < 2:
        raise InputError(f"table needs at least two non-constant columns; got {frame.shape[1]}.")
    return pd.DataFrame(standardise_columns(frame.to_numpy()), frame.index, frame.columns)


def _compute_invertible_correlations(table: FrameLike) -> pd.DataFrame:
    frame = _standardise_table(table)
    if Decomposition.from_matrix(frame.to_numpy(), standardise=True).rank < frame.shape[1]:
        raise InputError("The columns of table are linearly dependent, or it has too few rows.")
    return frame.T @ frame


def _sort_and_orient(loadings: FloatArray) -> FloatArray:
    """Sort the columns by descending variance, and negate those with a negative sum."""
    order = np.argsort(-(loadings**2).sum(axis=0), kind="stable")
    sorted_loadings = loadings[:, order]
    return sorted_loadings * np.where(sorted_loadings.sum(axis=0) < 0, -1, 1)
