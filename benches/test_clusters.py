"""Clusterers and their peers."""

import fastcluster
import numpy as np
import pandas as pd
import pytest
from kmodes.kmodes import KModes
from sklearn import cluster, datasets, decomposition

import sizeup
from benches.support import make_normal, run_code


def make_eight_blobs():
    X, _ = datasets.make_blobs(100_000, 20, centers=8, random_state=0)
    return X


@pytest.mark.parametrize("method", ["single", "ward"])
@pytest.mark.parametrize("implementation", ["sizeup", "fastcluster"])
def test_linkage(time_call, method, implementation):
    X = make_normal(10_000, 20)
    linkage = sizeup.cluster.linkage if implementation == "sizeup" else fastcluster.linkage_vector
    workload = f"{method} linkage, 10,000 × 20"
    merges = time_call(workload, implementation, lambda: linkage(X, method), rounds=2)
    np.testing.assert_allclose(merges, sizeup.cluster.linkage(X, method))


def test_single_linkage_of_many_rows(time_call):
    X = make_normal(200_000, 20)
    workload = "single linkage, 200,000 × 20"
    merges = time_call(workload, "sizeup", lambda: sizeup.cluster.linkage(X, "single"), rounds=1)
    assert merges[-1, 3] == len(X)


@pytest.mark.parametrize("implementation", ["sizeup", "kmodes"])
@pytest.mark.parametrize("row_count", [1000, 20_000])
def test_kmodes(time_call, implementation, row_count):
    rng = np.random.default_rng(row_count)
    cluster_modes = rng.integers(6, size=(8, 20))
    row_modes = cluster_modes[rng.integers(8, size=row_count)]
    noise_mask = rng.random(row_modes.shape) < 0.5
    X = np.where(noise_mask, rng.integers(6, size=row_modes.shape), row_modes)
    sizeup_model = sizeup.cluster.KModes(8, random_state=0)
    model = sizeup_model if implementation == "sizeup" else KModes(8, random_state=0, n_jobs=-1)
    workload = f"k-modes, {row_count:,} × 20"
    cost = time_call(workload, implementation, lambda: model.fit(X).cost_, rounds=2)
    assert sizeup_model.fit(X).cost_ <= cost


@pytest.mark.parametrize("implementation", ["sizeup", "scikit-learn"])
@pytest.mark.parametrize("shape", ["blobs", "normal"])
def test_elbow(time_call, implementation, shape):
    X = make_eight_blobs() if shape == "blobs" else make_normal(100_000, 20)

    def run_sklearn():
        return [cluster.KMeans(k, random_state=0).fit(X).inertia_ / len(X) for k in range(1, 16)]

    def run_sizeup():
        return sizeup.cluster.elbow(X, 15).distortions

    function = run_sizeup if implementation == "sizeup" else run_sklearn
    workload = f"elbow to 15, {shape}, 100,000 × 20"
    distortions = time_call(workload, implementation, function, rounds=1)
    assert (run_sizeup() <= 1.01 * np.array(distortions)).all()


@pytest.mark.parametrize("implementation", ["sizeup", "scikit-learn"])
@pytest.mark.parametrize(("row_count", "column_count"), [(100, 10), (1_000_000, 50), (200, 20_000)])
def test_pca(time_call, implementation, row_count, column_count):
    X = make_normal(row_count, column_count)
    model = sizeup.cluster.PCA(0.9) if implementation == "sizeup" else decomposition.PCA(0.9)
    workload = f"PCA, {row_count:,} × {column_count:,}"
    time_call(workload, implementation, lambda: model.fit(X), rounds=3)
    assert model.explained_variance_ratio_[:-1].sum() < 0.9 <= model.explained_variance_ratio_.sum()


def write_two_gigabytes(X, path):
    """Repeat the rows of `X` in a .npy or .csv file."""
    if path.suffix == ".npy":
        repeat_count = 125
        array = np.lib.format.open_memmap(path, "w+", float, (repeat_count * len(X), X.shape[1]))
        array.reshape(repeat_count, *X.shape)[:] = X
        return
    csv_bytes = pd.DataFrame(X).add_prefix("x").to_csv(index=False).encode()
    header, body = csv_bytes.split(b"\n", 1)
    with path.open("wb") as file:
        file.write(header + b"\n")
        for _ in range(2 * 10**9 // len(body) + 1):
            file.write(body)


@pytest.mark.parametrize("extension", ["npy", "csv"])
def test_two_gigabytes_on_disk(time_call, tmp_path, extension):
    path = tmp_path / f"large.{extension}"
    write_two_gigabytes(make_eight_blobs(), path)
    code = f"assert len(sizeup.cluster.DiskKMeans().fit({str(path)!r}).cluster_centers_) == 8"
    workload = f"k-means on disk, 2 GB of {extension}"
    result = time_call(workload, "sizeup process", lambda: run_code(code), rounds=1)
    path.unlink()
    assert result.peak_megabytes < 400
