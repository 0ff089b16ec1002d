import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import sizeup
from sizeup.cluster import DiskKMeans, KMeans
from sizeup.io import out_of_core
from sizeup.io.readers import chunks
from tests.support import run_command


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(out_of_core, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(out_of_core, "_MAX_SAMPLE_ROWS", 1000)
    monkeypatch.setattr(chunks, "_CHUNK_CHARACTER_COUNT", 9000)


WRITERS = {
    "x.npy": lambda frame, path: np.save(path, frame.to_numpy().copy(order="C")),
    "x.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "x.txt": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "x.parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("empty_cluster_count", [0, 2])
def test_disk_kmeans_matches_kmeans_with_same_init(tmp_path, name, empty_cluster_count):
    X = (datasets.make_blobs(2500, 4, centers=4, cluster_std=4, random_state=0)[0] + 1e6).round(5)
    WRITERS[name](pd.DataFrame(X, columns=list("abcd")), tmp_path / name)
    initial_centres = np.vstack([X[:5], np.zeros((empty_cluster_count, 4))])
    expected = KMeans(len(initial_centres), init=initial_centres).fit(X)
    actual = DiskKMeans(init=initial_centres).fit(tmp_path / name)
    np.testing.assert_array_equal(actual.labels_, expected.labels_)
    np.testing.assert_allclose(actual.cluster_centers_, expected.cluster_centers_, rtol=1e-13)
    assert actual.n_iter_ == expected.n_iter_
    assert actual.inertia_ == pytest.approx(expected.inertia_)


def test_column_types_are_inferred_from_whole_sorted_file(tmp_path):
    labels = np.repeat([0, 1, 2], [1500, 900, 600])
    frame = pd.DataFrame({"size": labels * 10 + np.random.default_rng(0).normal(size=3000)})
    frame["kind"] = np.array(['one\n"line"', "two, too", "three"])[labels]
    frame.to_csv(tmp_path / "big.csv")
    actual = sizeup.find_clusters(tmp_path / "big.csv", disk=True)
    assert adjusted_rand_score(labels, actual.labels) == 1
    assert actual.centres["kind"].tolist()[1:] == ["two, too", "three"]
    assert list(actual.centres) == ["size", "kind"]


def test_disk_kmeans_raises_on_nan_and_malformed_line(tmp_path):
    X = np.arange(9000.0)[:, None]
    X[8000] = np.nan
    np.save(tmp_path / "missing.npy", X)
    with pytest.raises(sizeup.InputError, match="NaN"):
        DiskKMeans(init=[[0], [1]]).fit(tmp_path / "missing.npy")
    lines = ["a,b", *(f"{n % 7}.5,{n % 5}.5" for n in range(4000))]
    lines[3000] += ",9"
    (tmp_path / "long.csv").write_text("\n".join(lines))
    with pytest.raises(sizeup.InputError, match="Line 3,001 has 3 fields"):
        DiskKMeans(2).fit(tmp_path / "long.csv")


@pytest.mark.parametrize("storage_flag", ["--disk", "--memory"])
def test_written_labels_align_with_file_with_blank_rows(tmp_path, storage_flag):
    X, y = datasets.make_blobs(900, 2, centers=[[0, 0], [30, 30]], random_state=0)
    X[[5, 700]] = np.nan
    pd.DataFrame(X, columns=["a", "b"]).to_csv(tmp_path / "x.csv", index=False, na_rep="NA")
    result = run_command(
        "cluster", tmp_path / "x.csv", "-k", "2", storage_flag, "--out", tmp_path / "labels.csv"
    )
    labels = pd.read_csv(tmp_path / "labels.csv")["cluster"]
    assert "Skipped 2 rows" in result.stderr
    assert labels.index[labels.isna()].tolist() == [5, 700]
    assert adjusted_rand_score(y[labels.notna()], labels.dropna()) == 1
