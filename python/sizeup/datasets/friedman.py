"""Friedman's (1991) regression problem, with the collinearity that Amasyalı and Ersoy add."""

import os
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from sizeup.data.limits import check_shape
from sizeup.datasets.manifest import MANIFEST_NAME
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.files import check_output_path, write_file
from sizeup.utils.formatting import quote
from sizeup.utils.validation import check_count, check_seed


class FriedmanParameters(NamedTuple):
    """The arguments of `friedman` other than the seed."""

    row_count: int
    column_count: int
    degree: int

    @property
    def table_name(self) -> str:
        return f"fri_c{self.degree}_{self.row_count}_{self.column_count}"


_DEFAULT_ROW_COUNT = 1000
_DEFAULT_COLUMN_COUNT = 10
_ROW_COUNTS = (100, 250, 500, 1000)
_COLUMN_COUNTS_BY_DEGREE = dict.fromkeys(range(4), (5, 10, 25, 50)) | {4: (10, 25, 50, 100)}
_STUDY_PARAMETERS = [
    FriedmanParameters(row_count, column_count, degree)
    for degree, column_counts in _COLUMN_COUNTS_BY_DEGREE.items()
    for row_count, column_count in product(_ROW_COUNTS, column_counts)
]
FRIEDMAN_COLLECTION = {parameters.table_name: parameters for parameters in _STUDY_PARAMETERS}
"""The parameters of the study's 80 tables, by table name."""


@entry_point
def friedman(
    row_count: int = _DEFAULT_ROW_COUNT,
    column_count: int = _DEFAULT_COLUMN_COUNT,
    degree: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """Generate one table of Friedman's regression problem.

    y = 10 sin(π x1 x2) + 20 (x3 - ½)² + 10 x4 + 5 x5 + N(0, 1), on uniform inputs.

    Parameters
    ----------
    row_count : int, default=1000
        At least 3.
    column_count : int, default=10
        The number of inputs: at least 5, or 10 if `degree` is 4.
    degree : int, default=0
        The degree of collinearity, 0 to 4. Each makes one more input a noisy function of others.
    seed : int, default=0
        Determines the table, together with the other arguments.

    Returns
    -------
    frame : pandas.DataFrame
        The inputs `x1`, `x2` and so on, and the target `y`, each standardised.
    """
    check_count("degree", degree, 0)
    if degree > 4:
        raise InputError(f"degree must be 0 to 4, not {degree}.")
    check_count("row_count", row_count, 3)
    check_count("column_count", column_count, min(_COLUMN_COUNTS_BY_DEGREE[degree]))
    check_shape(row_count, column_count)
    check_seed(seed)
    # Unlike Generator's, RandomState's stream is the same in every NumPy release.
    rng = np.random.RandomState([seed, row_count, column_count, degree])
    values = rng.uniform(size=(column_count + 1, row_count))
    x = dict(enumerate(values, 1))  # Views of `values`, numbered as in the formula.

    def replace_input(number: int, signal: FloatArray) -> None:
        x[number][:] = signal + rng.normal(0, 0.1, row_count)

    if degree >= 1:
        replace_input(1, 2 * x[2] + x[3])
    if degree >= 2:
        replace_input(3, x[2] * x[4])
    if degree >= 3:
        replace_input(5, x[3] * x[1])
    if degree >= 4:
        replace_input(6, x[7] * x[8])
        replace_input(6, x[7] * x[10] + x[6])
    values[-1] = 10 * np.sin(np.pi * x[1] * x[2]) + 20 * (x[3] - 0.5) ** 2 + 10 * x[4] + 5 * x[5]
    values[-1] += rng.normal(size=row_count)
    values -= values.mean(axis=1, keepdims=True)
    values /= values.std(axis=1, ddof=1, keepdims=True)
    input_names = [f"x{number}" for number in range(1, column_count + 1)]
    return pd.DataFrame(values.T, columns=[*input_names, "y"])


@entry_point
def generate(
    kind: str,
    output_directory: PathLike,
    *,
    row_count: int | None = None,
    column_count: int | None = None,
    degree: int | None = None,
    seed: int = 0,
) -> list[Path]:
    """Write a collection of artificial tables as CSV files.

    Each file is written atomically, so an interrupted call can be repeated.

    Parameters
    ----------
    kind : str
        "friedman" is the study's 80 tables, with a manifest.
    output_directory : str or path-like
        Created if it does not exist.
    row_count, column_count, degree : int, default=None
        If any is given, only the table that :func:`sizeup.friedman` returns for this `row_count`,
        `column_count` and `degree` is written.
    seed : int, default=0
        Determines the tables.

    Returns
    -------
    paths : list of pathlib.Path
        The files of the tables.

    Raises
    ------
    InputError
        If a file exists with other content. Nothing is written then.
    """
    if kind != "friedman":
        raise build_unknown_name_error("collection", kind, ["friedman"])
    if row_count is None and column_count is None and degree is None:
        collection = FRIEDMAN_COLLECTION
    else:
        row_count = _DEFAULT_ROW_COUNT if row_count is None else row_count
        column_count = _DEFAULT_COLUMN_COUNT if column_count is None else column_count
        parameters = FriedmanParameters(row_count, column_count, degree or 0)
        collection = {parameters.table_name: parameters}
    contents = {
        f"{name}.csv": _encode_csv(friedman(*parameters, seed))
        for name, parameters in collection.items()
    }
    if collection is FRIEDMAN_COLLECTION:
        contents[MANIFEST_NAME] = _encode_csv(_build_manifest())
    directory = Path(os.path.expanduser(output_directory))
    _write_files(directory, contents)
    return [directory / f"{name}.csv" for name in collection]


def _build_manifest() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "name": list(FRIEDMAN_COLLECTION),
            "task": "regression",
            "collection": "friedman",
            # Tables of the same degree are samples of the same distribution.
            "family": [
                f"friedman_c{parameters.degree}" for parameters in FRIEDMAN_COLLECTION.values()
            ],
            "source": "sizeup",
        }
    )


def _encode_csv(frame: pd.DataFrame) -> bytes:
    return frame.round(7).to_csv(index=False, lineterminator="\n").encode()


def _write_files(directory: Path, contents: dict[str, bytes]) -> None:
    """Write every file, or none if any exists with other content."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {quote(directory, 200)}: {error.strerror}.") from error
    for name, content in contents.items():
        check_output_path(directory / name, partial(_has_content, content=content))
    for name, content in contents.items():
        write_file(directory / name, content)


def _has_content(path: Path, content: bytes) -> bool:
    return path.stat().st_size == len(content) and path.read_bytes() == content
