"""Validation of the arguments that clusterers share."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from sizeup.learners.base import validate_arrays
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import MAX_SQUARABLE, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.validation import check_optional_count


def check_cluster_count(n_clusters: int | None, row_count: int) -> None:
    """Raise `InputError` unless `n_clusters` is None or from 1 to `row_count`."""
    check_optional_count("n_clusters", n_clusters)
    if row_count < (n_clusters or 1):
        raise InputError(f"n_samples={row_count} should be >= n_clusters={n_clusters}.")


def validate_rows(estimator: BaseEstimator, X: FrameLike, reset: bool = True) -> FloatArray:
    """Convert `X` to finite floats whose squared distances do not overflow."""
    rows: FloatArray = validate_arrays(estimator, X, reset=reset)
    if max(rows.max(), -rows.min()) > MAX_SQUARABLE:
        raise InputError("X contains a value too large to square.")
    return rows


def validate_centres(centres: ArrayLike, cluster_count: int, column_count: int) -> FloatArray:
    """Convert the initial centres `init` to C-ordered floats."""
    expected_shape = (cluster_count, column_count)
    if np.shape(centres) != expected_shape:
        raise InputError(f"init must have the shape {expected_shape}, not {np.shape(centres)}.")
    return check_array(centres, dtype=np.float64, order="C", input_name="init")
