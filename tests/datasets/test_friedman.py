import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.datasets.collection import list_tables
from sizeup.learners import study_learners

# Measured on the study's original files.
CORRELATIONS = {
    0: {(1, 2): 0, (6, 7): 0},
    1: {(1, 2): 0.88, (1, 3): 0.44},
    2: {(1, 2): 0.88, (1, 3): 0.53, (2, 3): 0.6, (3, 4): 0.6},
    3: {(1, 3): 0.53, (3, 5): 0.93, (1, 5): 0.65, (6, 7): 0},
    4: {(3, 5): 0.93, (6, 7): 0.72, (6, 8): 0.36, (6, 10): 0.36},
}


@pytest.fixture(scope="module")
def table_paths(tmp_path_factory):
    return sizeup.generate("friedman", tmp_path_factory.mktemp("friedman"))


@pytest.mark.parametrize("degree", CORRELATIONS)
def test_friedman_reproduces_published_correlations(degree):
    table = sizeup.friedman(50_000, 10, degree)
    actual = {(a, b): table[f"x{a}"].corr(table[f"x{b}"]) for a, b in CORRELATIONS[degree]}
    assert actual == pytest.approx(CORRELATIONS[degree], abs=0.02)
    np.testing.assert_allclose(table.std(), 1)


@pytest.mark.parametrize(
    ("name", "expected", "tolerance"),
    [
        ("zeror", 0.995, 0.01),
        ("m5p", 0.5, 0.02),
        pytest.param("bagging", 0.5, 0.02, marks=pytest.mark.slow),
    ],
)
def test_generated_tables_reproduce_published_mean_errors(table_paths, name, expected, tolerance):
    errors = []
    for path in table_paths:
        values = pd.read_csv(path).to_numpy()
        X = values[:, :-1]
        y = values[:, -1]
        model = study_learners(5)[name]
        for fold in range(10):
            test_mask = np.arange(len(y)) % 10 == fold
            model.fit(X[~test_mask], y[~test_mask])
            residuals = model.predict(X[test_mask]) - y[test_mask]
            errors.append(np.sqrt(np.mean(residuals**2)))
    assert np.mean(errors) == pytest.approx(expected, abs=tolerance)


def test_generate_writes_collection_that_list_tables_reads(table_paths):
    entries = list_tables(table_paths[0].parent)
    assert len(entries) == 80
    assert entries[-1].read().values.shape == (1000, 100)


def test_generate_completes_after_write_error(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", raise_disk_full)
        with pytest.raises(sizeup.InputError, match="No space"):
            sizeup.generate("friedman", tmp_path, row_count=20)
    assert list(tmp_path.iterdir()) == []
    (path,) = sizeup.generate("friedman", tmp_path, row_count=20)
    assert len(pd.read_csv(path)) == 20


def test_generate_does_not_overwrite_different_content(tmp_path):
    (path,) = sizeup.generate("friedman", tmp_path, row_count=20)
    original_content = path.read_bytes()
    assert sizeup.generate("friedman", tmp_path, row_count=20) == [path]
    with pytest.raises(sizeup.InputError, match="exists"):
        sizeup.generate("friedman", tmp_path, row_count=20, seed=1)
    assert path.read_bytes() == original_content
