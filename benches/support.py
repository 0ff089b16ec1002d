"""Inputs and helpers that several benchmarks share."""

import subprocess
import sys
import warnings
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

_CHILD_PREAMBLE = """
import atexit, sizeup

@atexit.register
def print_peak_kilobytes():
    with open("/proc/self/status") as status:
        print(next(line.split()[1] for line in status if line.startswith("VmHWM")))
"""


class ProcessResult(NamedTuple):
    stdout: str
    peak_megabytes: int


@cache
def make_normal(row_count, column_count):
    """Make independent normal columns: the worst case for spatial trees and distance bounds."""
    rng = np.random.default_rng(row_count + column_count)
    return rng.standard_normal((row_count, column_count))


@cache
def make_two_classes(row_count, column_count=20):
    return make_classification(
        row_count, column_count, n_informative=column_count // 2, random_state=row_count
    )


def read_mutagenesis_smiles(shared_directory):
    """Read the 188 molecules into a frame with the column `smiles`."""
    path = shared_directory / "data/mutagenesis/mutag_188_data.can"
    return pd.read_csv(path, sep=r"\s+", header=None, usecols=[0], names=["smiles"])


def run_pymfe(X, y, summary=("mean",), **selection):
    """Return pymfe's values by name. `selection` holds `groups`, and optionally `features`."""
    from pymfe.mfe import MFE

    with warnings.catch_warnings(action="ignore"):
        extractor = MFE(random_state=0, summary=list(summary), **selection)
        # A single measure would not use all of its group's precomputations.
        extractor.fit(X, y, precomp_groups=None if "features" in selection else "all")
        return dict(zip(*extractor.extract(), strict=True))


def run_code(code):
    """Run Python `code` in a new Linux process that has imported `sizeup`."""
    command = [sys.executable, "-c", _CHILD_PREAMBLE + code]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    stdout, _, peak_kilobytes = process.stdout.rstrip().rpartition("\n")
    return ProcessResult(stdout, int(peak_kilobytes) // 1000)


def run_command(*arguments):
    """Run `sizeup` with `arguments` in a new process."""
    return run_code(f"from sizeup.cli import main; main({list(map(str, arguments))})")
