"""Generated clusters of known shapes: training data for the clustering meta-model.

The shipped knowledge base stores the tables' fingerprints, so the order of random draws is fixed.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import RandomState
from sklearn import datasets

from scripts.generated import write_manifest

type LabelledData = tuple[np.ndarray | pd.DataFrame, np.ndarray]


def make_blobs(
    row_count: int, rng: RandomState, stretched: bool = False, uneven: bool = False
) -> LabelledData:
    """Make Gaussian clusters. `uneven` varies their sizes and standard deviations."""
    cluster_count = rng.randint(2, 9)
    column_count = rng.choice([2, 2, 3, 5, 10, 20])
    proportions = rng.dirichlet(np.full(cluster_count, 2 if uneven else 100))
    labels = rng.choice(cluster_count, row_count, p=proportions)
    if uneven:
        stds = rng.uniform(0.4, 2.5, cluster_count)
    else:
        stds = np.full(cluster_count, rng.uniform(0.4, 1.2))
    noise = rng.normal(size=(row_count, column_count)) * stds[labels, None]
    if stretched:
        transforms = rng.normal(0, 0.9, (cluster_count, column_count, column_count))
        noise = np.einsum("ni,nij->nj", noise, transforms[labels])
    centres = rng.uniform(-10, 10, (cluster_count, column_count))
    return centres[labels] + noise, labels


def make_moons(row_count: int, rng: RandomState) -> LabelledData:
    return datasets.make_moons(row_count, noise=rng.uniform(0.02, 0.1), random_state=rng)


def make_rings(row_count: int, rng: RandomState) -> LabelledData:
    ring_count = rng.choice([2, 2, 3])
    labels = rng.randint(ring_count, size=row_count)
    angles = rng.uniform(0, 2 * np.pi, row_count)
    inner_radius = rng.uniform(0.1, 0.55) * 2 / ring_count
    radii = np.linspace(inner_radius, 1, ring_count)[labels]
    noise_std = rng.uniform(0.02, 0.13) / ring_count
    noise = rng.normal(0, noise_std, (row_count, 2))
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    return radii[:, None] * directions + noise, labels


def make_spirals(row_count: int, rng: RandomState) -> LabelledData:
    arm_count = rng.randint(2, 4)
    labels = rng.randint(arm_count, size=row_count)
    radii = np.sqrt(rng.uniform(0.1, 1, row_count))
    turns = radii * rng.uniform(0.6, 1.1) + labels / arm_count
    points = radii * np.exp(2j * np.pi * turns)
    noise = rng.normal(0, 0.015, (row_count, 2))
    return np.column_stack([points.real, points.imag]) + noise, labels


def make_bars(row_count: int, rng: RandomState) -> LabelledData:
    bar_count = rng.randint(2, 5)
    labels = rng.randint(bar_count, size=row_count)
    noise_std = rng.uniform(0.05, 0.17)
    intercepts = labels + rng.normal(0, noise_std, row_count)
    x = rng.uniform(0, 8, row_count)
    slope = rng.uniform(0, 0.6)
    return np.column_stack([x, intercepts + slope * x]), labels


def make_crowded_blobs(row_count: int, rng: RandomState) -> LabelledData:
    """Make many adjacent blobs on a jittered two-dimensional grid."""
    side_length = rng.randint(2, 6)
    cell_count = side_length**2
    grid = np.indices((side_length, side_length)).reshape(2, -1).T
    candidate_centres = rng.permutation(grid + rng.uniform(-0.15, 0.15, (cell_count, 2)))
    cluster_count = rng.randint(max(2, cell_count // 2), min(cell_count, 20) + 1)
    labels = rng.randint(cluster_count, size=row_count)
    noise_std = rng.uniform(0.1, 0.24)
    return candidate_centres[labels] + rng.normal(0, noise_std, (row_count, 2)), labels


def make_assorted_shapes(row_count: int, rng: RandomState) -> LabelledData:
    """Make discs, boxes, arcs and blobs of different sizes and densities in the complex plane."""
    centres = rng.permutation([0, 1, 2, 1j, 1 + 1j, 2 + 1j])
    cluster_count = rng.randint(2, 7)
    proportions = rng.dirichlet(np.full(cluster_count, 5))
    labels = rng.choice(cluster_count, row_count, p=proportions)

    u, v = rng.uniform(size=(2, row_count))
    disc = np.sqrt(u) * np.exp(2j * np.pi * v)
    box = 2 * u - 1 + (v - 0.5) * 0.8j
    arc = (0.8 + 0.2 * u) * np.exp(1.2j * np.pi * v)
    blob = 0.4 * (rng.normal(size=(2, row_count)).T @ [1, 1j])

    scales = rng.uniform(0.3, 0.52, cluster_count)
    transforms = scales * np.exp(6.3j * rng.uniform(size=cluster_count))
    shape_indices = rng.randint(4, size=cluster_count)
    offsets = np.array([disc, box, arc, blob])[shape_indices[labels], np.arange(row_count)]
    points = centres[labels] + transforms[labels] * offsets
    return np.column_stack([points.real, points.imag]), labels


def make_overlapping_classes(row_count: int, rng: RandomState) -> LabelledData:
    """Make a few classes that differ slightly in many correlated columns, as real ones tend to."""
    cluster_count = rng.choice([2, 2, 3, 4, 6])
    column_count = rng.choice([2, 4, 8, 16, 30])
    proportions = rng.dirichlet(np.full(cluster_count, 6))
    labels = rng.choice(cluster_count, row_count, p=proportions)
    centre_std = rng.uniform(1.2, 3.5) / np.sqrt(column_count)
    centres = rng.normal(0, centre_std, (cluster_count, column_count))
    noise = rng.normal(size=(row_count, column_count))
    noise *= rng.uniform(0.6, 1.4, (cluster_count, column_count))[labels]
    mixing = rng.normal(0, 0.5 / np.sqrt(column_count), (column_count, column_count))
    X = (centres[labels] + noise) @ (np.eye(column_count) + mixing)
    if rng.randint(3) == 0:
        X = np.exp(X / 2)
    return X, labels


def make_noisy_blobs(row_count: int, rng: RandomState) -> LabelledData:
    """Make blobs with either noise columns or outliers."""
    X, labels = make_blobs(row_count, rng)
    if rng.randint(2):
        noise_columns = rng.normal(size=(row_count, rng.randint(1, 6)))
        return np.hstack([X, noise_columns]), labels
    outlier_count = row_count // 25
    X[:outlier_count] = rng.uniform(-25, 25, (outlier_count, X.shape[1]))
    return X, labels


def make_mixed_types(row_count: int, rng: RandomState) -> LabelledData:
    """Make categories in which each class has its own mode, and zero or two numeric columns."""
    X, labels = make_blobs(row_count, rng)
    category_count = rng.randint(5, 14)
    modes = rng.randint(5, size=(labels.max() + 1, category_count))[labels]
    noise_mask = rng.uniform(size=modes.shape) < rng.uniform(0.1, 0.45)
    level_codes = np.where(noise_mask, rng.randint(5, size=modes.shape), modes)
    categorical = pd.DataFrame(np.array(list("pqrsv"))[level_codes])
    X = X[:, : rng.choice([0, 2])]
    numeric = pd.DataFrame(X + rng.normal(0, 3, X.shape)).add_prefix("n")
    return numeric.join(categorical), labels


GENERATORS: dict[str, tuple[Callable[[int, RandomState], LabelledData], int]] = {
    "blobs": (make_blobs, 20),
    "uneven_blobs": (partial(make_blobs, uneven=True), 12),
    "stretched_blobs": (partial(make_blobs, stretched=True), 12),
    "moons": (make_moons, 14),
    "rings": (make_rings, 14),
    "spirals": (make_spirals, 6),
    "bars": (make_bars, 8),
    "cluttered": (make_noisy_blobs, 10),
    "mixed": (make_mixed_types, 12),
    "crowded": (make_crowded_blobs, 30),
    "assorted": (make_assorted_shapes, 50),
    "overlapping": (make_overlapping_classes, 50),
}
"""Each shape's generator and table count. The index of a shape is its seed."""


def write_cluster_shapes(output_directory: Path) -> None:
    """Write the tables, with a manifest in which each shape is a family."""
    entries = []
    for seed, (shape, (make_data, table_count)) in enumerate(GENERATORS.items()):
        rng = RandomState(seed)
        for index in range(table_count):
            name = f"{shape}_{index}"
            row_count = rng.choice([150, 300, 500, 1000])
            X, labels = make_data(row_count, rng)
            table = pd.DataFrame(X).add_prefix("x").assign(label=labels)
            table.round(5).to_csv(output_directory / f"{name}.csv", index=False)
            entries.append({"name": name, "family": f"generated_{shape}"})
    write_manifest(entries, output_directory)
