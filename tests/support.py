"""Helpers that several test modules use."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

import sizeup
from sizeup.cli import main

CASES = Path(__file__).with_name("cases")


def read_csv_text(text, encoding_used="utf-8", **read_options):
    """Encode `text` with `encoding_used`, and read the bytes with `sizeup.read`."""
    return sizeup.read(io.BytesIO(text.encode(encoding_used)), **read_options)


def get_feature_values(table, name):
    """Return the parsed values of a feature."""
    feature_names = [feature.name for feature in table.schema.features]
    return table.values[:, feature_names.index(name)]


def get_feature_labels(table, name):
    """Return the values of a categorical feature as text, with None for a missing value."""
    levels = next(feature.levels for feature in table.schema.features if feature.name == name)
    codes = get_feature_values(table, name)
    return [None if np.isnan(code) else levels[int(code)] for code in codes]


def get_note_columns(result, kind):
    """Return the column of each note whose `kind` matches."""
    return [note.column for note in result.notes if note.kind == kind]


def make_mixed_table(row_count=60, seed=0):
    """Make a table of numeric and categorical columns whose target `sold` depends on `weight`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "price": rng.uniform(5, 5000, row_count).round(2),
            "weight": rng.normal(0, 3, row_count).round(2),
            "stock": rng.integers(0, 40, row_count),
            "town": rng.choice(["Köln", "São Paulo", "New York"], row_count),
        }
    )
    noise = rng.normal(0, 2, row_count)
    frame["sold"] = np.where(frame["weight"] + noise > 0, "often", "seldom")
    return frame


def assert_same_table(actual, expected):
    assert actual.types == expected.types
    np.testing.assert_allclose(actual.values, expected.values, rtol=1e-12)
    np.testing.assert_array_equal(actual.y, expected.y)


def run_command(*arguments, **invoke_options):
    """Run `sizeup` in this process."""
    command_line = [str(argument) for argument in arguments]
    return CliRunner().invoke(main, command_line, catch_exceptions=False, **invoke_options)


def run_python(*arguments, stdin=None, **environment):
    """Run Python in a child process, with the additional variables in `environment`."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, "PYTHONUTF8": "1", **environment},
        timeout=300,
        check=False,
    )
