"""Generated tables with textbook target functions, which real tables seldom have in pure form."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn import datasets

from scripts.generated import write_manifest

type NamedDataset = tuple[str, np.ndarray, np.ndarray]
"""The name of the target function, X and y."""

_ROW_COUNTS = (80, 200, 400, 800)
_COLUMN_COUNTS = (4, 12, 36)


def _generate_regressions(
    row_count: int, column_count: int, rng: RandomState
) -> Iterator[NamedDataset]:
    informative_counts = {"dense_linear": column_count, "sparse_linear": max(2, column_count // 5)}
    for shape, informative_count in informative_counts.items():
        X, y = datasets.make_regression(
            row_count, column_count, n_informative=informative_count, random_state=rng
        )
        noise_std = y.std() * np.exp(rng.uniform(np.log(0.03), np.log(1.2)))
        yield shape, X, y + rng.normal(0, noise_std, row_count)

    X = rng.uniform(-2, 2, (row_count, min(column_count, 8)))
    signals = {
        "additive": np.sin(2 * X[:, 0]) + X[:, 1] ** 2 / 2 + np.abs(X[:, 2]),
        "product": X[:, 0] * X[:, 1] + X[:, 2] / 2,
        "boxes": (X[:, 0] > 0.5) * (2.0 - 3 * (X[:, 1] > 0)) + (X[:, 2] < -1),
    }
    shape = list(signals)[rng.randint(3)]
    noise_std = rng.uniform(0.1, 0.7)
    yield shape, X, signals[shape] + rng.normal(0, noise_std, row_count)


def _generate_classifications(
    row_count: int, column_count: int, rng: RandomState
) -> Iterator[NamedDataset]:
    X = rng.normal(size=(row_count, column_count))
    weights = rng.normal(size=column_count)
    noise_scale = rng.uniform(0.03, 0.5)
    noise = rng.logistic(0, noise_scale, row_count)
    margins = X @ weights / np.linalg.norm(weights)
    yield "plane", X, (margins + noise > 0).astype(int)

    X = X[:, : rng.randint(2, 6)]
    margins_by_shape = {
        "sphere": (X**2).sum(axis=1) / X.shape[1] - 0.8,
        "exclusive_or": X[:, 0] * X[:, 1],
        "wave": np.sin(2 * X[:, 0]) - X[:, 1],
    }
    shape = list(margins_by_shape)[rng.randint(3)]
    yield shape, X, (margins_by_shape[shape] + noise / 2 > 0).astype(int)


def write_textbook_tables(output_directory: Path) -> None:
    """Write the tables, with a manifest in which each shape is a family."""
    rng = RandomState(0)
    generators = {"regression": _generate_regressions, "classification": _generate_classifications}
    entries = []
    for row_count, column_count, task in product(_ROW_COUNTS, _COLUMN_COUNTS, generators):
        for shape, X, y in generators[task](row_count, column_count, rng):
            name = f"textbook_{shape}_{row_count}_{column_count}"
            table = pd.DataFrame(X).add_prefix("x").assign(y=y)
            table.round(5).to_csv(output_directory / f"{name}.csv", index=False)
            entries.append({"name": name, "task": task, "family": f"textbook_{shape}"})
    write_manifest(entries, output_directory)
