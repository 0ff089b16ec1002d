"""The result type of a statistical test, and the validation of its arguments."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from sizeup.data.frames import align_rows
from sizeup.utils.arrays import FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote, quote_list

type Samples = dict[Hashable, FloatArray]
"""The validated scores of each group, by group name."""


@dataclass(frozen=True)
class HypothesisTestResult:
    """The result of a statistical test.

    Attributes
    ----------
    name : str
        The name of the test.
    statistic, p_value : float
    df : tuple of float
        The degrees of freedom. Empty if the test has none.
    """

    name: str
    statistic: float
    p_value: float
    df: tuple[float, ...] = ()


def check_alpha(alpha: float) -> None:
    """Raise `InputError` unless the significance level is strictly between 0 and 1."""
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"alpha must be between 0 and 1, not {alpha!r}.")


def convert_to_sample(
    values: object, min_size: int = 1, allow_infinite: bool = False
) -> FloatArray:
    """Validate one group's scores. Rank tests allow infinities, which represent failed runs."""
    try:
        sample = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Scores must be numbers: {error}.") from error
    if sample.ndim != 1 or len(sample) < min_size:
        raise InputError(
            f"Each group must be a list of at least {min_size} scores; got shape {sample.shape}."
        )
    is_invalid = np.isnan(sample) if allow_infinite else ~np.isfinite(sample)
    if is_invalid.any():
        raise InputError("A score is missing or infinite. Use sizeup.compare, which handles both.")
    return sample


def align_samples[K](samples: Mapping[K, object]) -> dict[K, object]:
    """Reorder every Series to the index of the first, so that positions pair equal labels."""
    aligned = dict(samples)
    indexes = [sample.index for sample in samples.values() if isinstance(sample, pd.Series)]
    for name, sample in samples.items():
        if not isinstance(sample, pd.Series):
            continue
        reordered = align_rows(sample, indexes[0], str(name))
        unmatched = [label for label in reordered.index if label not in indexes[0]]
        # Disjoint labels, or the integers that slicing leaves, imply no pairing of their own.
        if 0 < len(unmatched) < len(sample) and sample.index.dtype.kind not in "iu":
            raise InputError(
                f"Paired scores need the same index labels, but only {quote(name)} has "
                f"{quote_list(unmatched)}."
            )
        aligned[name] = reordered
    return aligned


def convert_to_paired_samples(
    x: object, y: object, min_size: int = 1, allow_infinite: bool = False
) -> list[FloatArray]:
    """Validate two paired samples. Two Series are paired by index label."""
    samples = align_samples({"x": x, "y": y}).values()
    return [convert_to_sample(sample, min_size, allow_infinite) for sample in samples]


def convert_to_frame(name: str, table: object) -> pd.DataFrame:
    """Convert the argument `name` to a frame, with its own labels if it has any."""
    try:
        return pd.DataFrame(table)  # type: ignore[call-overload]
    except (TypeError, ValueError) as error:
        message = f"{name} must be a frame, an array or a dict of lists, not {type(table).__name__}"
        raise InputError(f"{message}: {error}") from error


def convert_to_groups(groups: object, min_size: int = 2, allow_infinite: bool = False) -> Samples:
    """Validate a dict of lists, or a table with a column per group. Missing values are dropped."""
    columns = groups if isinstance(groups, dict) else _split_columns(groups)
    if len(columns) < 2:
        raise InputError(f"This test needs at least two groups; got {len(columns)}.")
    samples = {}
    for name, column in columns.items():
        values = np.asarray(column)
        samples[name] = convert_to_sample(values[pd.notna(values)], min_size, allow_infinite)
    return samples


def _split_columns(groups: object) -> dict[Hashable, np.ndarray]:
    frame = convert_to_frame("groups", groups)
    if frame.columns.has_duplicates:
        duplicates = quote_list(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"Groups need distinct names, but {duplicates} repeats.")
    return dict(zip(frame.columns.tolist(), frame.to_numpy().T, strict=True))


def convert_to_blocks(
    table: object, min_size: int = 2, allow_infinite: bool = False
) -> pd.DataFrame:
    """Validate paired scores: a row for each dataset and a column for each algorithm."""
    if isinstance(table, dict):
        columns = align_samples(table)
        samples = convert_to_groups(columns, min_size, allow_infinite)
        row_count = max(np.asarray(column).size for column in columns.values())
    else:
        frame = convert_to_frame("table", table)
        samples = convert_to_groups(frame, min_size, allow_infinite)
        row_count = len(frame)
    if any(len(sample) != row_count for sample in samples.values()):
        raise InputError(
            f"Paired scores need a value in each of {row_count:,} rows of each column."
        )
    values = np.array(list(samples.values())).T
    return pd.DataFrame(values, columns=pd.Index(list(samples), dtype=object))
