"""The losses that score landmarks, and the logarithmic scale on which errors are compared."""

import numpy as np

from sizeup.measures.engine.registry import CLASSIFICATION, REGRESSION
from sizeup.utils.arrays import FloatArray

ERROR_OFFSET = 0.01
"""Added to errors before their ratio is taken, so that the ratio of 0.002 to 0 stays near 1."""
OTHER_LOSSES = {
    "brier": ("Half the cross-validated Brier score of {}.", CLASSIFICATION),
    "balanced": ("1 minus the cross-validated balanced accuracy of {}.", CLASSIFICATION),
    "auc": ("1 minus the cross-validated area under the ROC curve of {}.", CLASSIFICATION),
    "mae": ("The cross-validated MAE, over the target's standard deviation, of {}.", REGRESSION),
}
"""The meaning and tasks of each loss other than the plain error, by the suffix of its measures."""
ALL_LOSSES = ("", *OTHER_LOSSES)
"""The first is the plain error, whose measures have no suffix."""


def to_log_error(error: FloatArray) -> FloatArray:
    """Convert errors to the scale on which they are compared."""
    return np.log(error + ERROR_OFFSET)


def from_log_error(log_error: FloatArray) -> FloatArray:
    """Invert `to_log_error`."""
    return np.exp(log_error) - ERROR_OFFSET
