"""Real tables split in two, with the portfolio's results on them, cached in `build/halves`.

Each algorithm is cross-validated on the training rows, and then fitted to all of them and scored on
the test rows. Any selection strategy can be evaluated from those results without a further fit.
"""

import json
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from sizeup.datasets.collection import ARTIFICIAL_COLLECTIONS, list_tables
from sizeup.measures.landmarking.folds import MAX_ALL_FOLDS_ROWS
from sizeup.portfolio.evaluation import ValidationSettings, evaluate_algorithm
from sizeup.portfolio.registry import get_portfolio
from sizeup.utils.arrays import compute_std

CACHE_DIRECTORY = Path(__file__).parents[1] / "build/halves"
MIN_ROW_COUNT = 100
MAX_TRAINING_ROWS = 600
MAX_TEST_ROWS = 3000


def list_real_tables(directory):
    entries = list_tables(directory)
    return [entry for entry in entries if entry.collection not in ARTIFICIAL_COLLECTIONS]


def split_rows(table, max_training_rows=MAX_TRAINING_ROWS):
    """Return the training and the test row indices. Duplicates of a row stay on one side."""
    rng = np.random.default_rng(table.n_rows)
    groups = np.arange(table.n_rows) if table.groups is None else table.groups
    is_training_group = rng.permutation(groups.max() + 1) % 2 == 0
    indices = rng.permutation(table.n_rows)
    is_training = is_training_group[groups[indices]]
    return indices[is_training][:max_training_rows], indices[~is_training][:MAX_TEST_ROWS]


def take_rows(table, indices):
    return replace(
        table,
        values=table.values[indices],
        y=table.y[indices],
        index=table.index[indices],
        groups=None if table.groups is None else table.groups[indices],
    )


def compute_error(table, indices, predictions):
    """Return the error rate, or the RMSE over the target's standard deviation."""
    y_true = table.y[indices]
    y_pred = np.ravel(predictions)
    if table.task == "classification":
        return float(np.mean(y_pred != y_true))
    rmse = np.sqrt(np.mean((y_pred - y_true) ** 2))
    return float(rmse / compute_std(table.y))


def compute_test_error(algorithm, table, training_indices, test_indices):
    sample = table.to_sample().take_rows(training_indices)
    with warnings.catch_warnings(action="ignore"):
        model = algorithm.build_pipeline(sample).fit(sample.values, sample.y)
        return compute_error(table, test_indices, model.predict(table.values[test_indices]))


def run_portfolio(table):
    """Return each successful algorithm's `folds` and test error (`unseen`); none if too small."""
    if table.n_rows < MIN_ROW_COUNT:
        return {}
    training_indices, test_indices = split_rows(table)
    sample = take_rows(table, training_indices).to_sample()
    sample = sample.subsample_in_canonical_order(MAX_ALL_FOLDS_ROWS, 0)
    results = {}
    for name, algorithm in get_portfolio(table.task).items():
        folds = evaluate_algorithm(algorithm, sample, ValidationSettings()).folds
        if folds:
            test_error = compute_test_error(algorithm, table, training_indices, test_indices)
            results[name] = {"folds": folds, "unseen": test_error}
    return results


def load_results(entry):
    """Return the result of `run_portfolio`, from the cache if it is there."""
    path = CACHE_DIRECTORY / f"{entry.name}.json"
    if not path.exists():
        results = run_portfolio(entry.read())
        CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        partial_path = path.with_suffix(".part")
        partial_path.write_text(json.dumps(results))
        partial_path.replace(path)
    return json.loads(path.read_text())
