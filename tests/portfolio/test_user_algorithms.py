"""User-defined algorithms, from grids and TOML files."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import sizeup
from tests.experiment.support import run_fast_benchmark


def test_variants_takes_string_dict_or_scalar_as_one_value():
    grid = {"penalty": "l1", "class_weight": {0: 1, 1: 2}, "tol": 0.1, "C": np.array([1, 2])}
    estimators = sizeup.variants("svm", LinearSVC(), **grid).values()
    actual = [(item.penalty, item.class_weight, item.tol, item.C) for item in estimators]
    assert actual == [("l1", {0: 1, 1: 2}, 0.1, 1), ("l1", {0: 1, 1: 2}, 0.1, 2)]


@pytest.mark.parametrize(("grid", "cause"), [({"alpha": []}, "no values"), ({"c": [1]}, "'c'")])
def test_variants_rejects_invalid_grid(grid, cause):
    with pytest.raises(sizeup.InputError, match=cause):
        sizeup.variants("r", Ridge(), **grid)


def test_variants_from_toml_can_be_recommended(tables_directory, knowledge_path):
    file = knowledge_path.with_name("mine.toml")
    file.write_text('[r]\nclass = "sklearn.linear_model.Ridge"\ngrid = { alpha = [1, 1e6] }\n')
    knowledge, _ = run_fast_benchmark(
        tables_directory, knowledge_path, algorithms=file, measures="default"
    )
    table = sizeup.read(tables_directory / "linear.csv", target="y")
    advice = sizeup.recommend(table, knowledge=knowledge)
    assert advice.ranking.index.tolist() == ["r(alpha=1)", "r(alpha=1000000.0)"]
    with pytest.raises(sizeup.InputError, match="Pass it in algorithms"):
        advice.estimator()
    assert (
        sizeup.recommend(table, knowledge=knowledge_path, algorithms=file).estimator()[-1].alpha
        == 1
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[a", "Cannot read"),
        ("[a]\nC = 1", "needs a line"),
        ('[a]\nclass = "sklearn.svm.SVR"\nC = 1', "params or grid"),
        ('[a]\nclass = "sklearn.svm.SVR"\nparams = { c = 1 }', "cannot be built"),
        ('[a]\nclass = "os.getcwd"', "not an estimator"),
        ('[ridge]\nclass = "sklearn.svm.SVR"', "another name"),
    ],
)
def test_benchmark_rejects_invalid_toml_file(tables_directory, knowledge_path, text, cause):
    knowledge_path.with_name("mine.toml").write_text(text)
    with pytest.raises(sizeup.InputError, match=cause):
        run_fast_benchmark(
            tables_directory, knowledge_path, algorithms=knowledge_path.with_name("mine.toml")
        )
    assert not knowledge_path.exists()
