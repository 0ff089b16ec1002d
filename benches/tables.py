"""The common tables, on which every interface is timed. Each has a class `y` and a number `x0`."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benches.support import make_normal

DATA_DIRECTORY = Path(__file__).parents[2] / "shared/data"
SMALLEST_SHAPE = "100 × 10"
MEDIUM_SHAPE = "10,000 × 20"
TALLEST_SHAPE = "1,000,000 × 20"
GENERATED_SHAPES = {
    SMALLEST_SHAPE: (100, 10, 0),
    MEDIUM_SHAPE: (10_000, 20, 10),
    TALLEST_SHAPE: (1_000_000, 20, 10),
    "1,000 × 1,000": (1000, 1000, 0),
}
"""The counts of rows, of columns, and of the categorical columns among them."""
REAL_SHAPES = {"adult": "adult", "micro-mass": "micro_mass_pure_spectra"}
"""The file name of each real table."""
WIDE_SHAPES = ["1,000 × 1,000", "micro-mass"]
SHAPES = [*GENERATED_SHAPES, *REAL_SHAPES]


@cache
def load_table(shape):
    if shape in GENERATED_SHAPES:
        return _generate_table(*GENERATED_SHAPES[shape])
    return _read_table(REAL_SHAPES[shape])


def _generate_table(row_count, column_count, categorical_count):
    """Generate two groups that differ in three columns. `y` is the group, with 3% label noise."""
    group = np.arange(row_count) % 2
    is_informative = np.arange(column_count) < 3
    offsets = 5 * group[:, None] * is_informative
    frame = pd.DataFrame(make_normal(row_count, column_count) + offsets)
    for index in range(column_count - categorical_count, column_count):
        codes = np.digitize(frame[index], [-1, 0, 1])
        frame[index] = pd.Categorical.from_codes(codes, list("pqrs"))
    is_flipped = np.random.default_rng(0).random(row_count) < 0.03
    return frame.add_prefix("x").assign(y=np.array(["no", "yes"])[group ^ is_flipped])


def _read_table(name):
    if not DATA_DIRECTORY.is_dir():
        pytest.skip("there is no public data beside the checkout")
    frame = pd.read_csv(DATA_DIRECTORY / f"classification/{name}.csv.gz")
    y = "class " + frame.pop(frame.columns[-1]).astype(str)
    frame.columns = [f"x{index}" for index in range(frame.shape[1])]
    return pd.concat([frame, y.rename("y")], axis=1)


@cache
def load_matrix(shape):
    """Return the features as a float array, with level codes for categories and no NaN."""
    frame = load_table(shape).drop(columns="y")
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name])[0]
    X = np.ascontiguousarray(frame.fillna(frame.median()), float)
    return X if shape in GENERATED_SHAPES else (X - X.mean(axis=0)) / X.std(axis=0)


def compute_majority_accuracy(shape):
    """Return the accuracy of always predicting the most frequent class."""
    return load_table(shape)["y"].value_counts(normalize=True).iloc[0]
