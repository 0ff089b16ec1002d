"""The study's learners and Weka's (Debian's package `weka`) in a warm JVM, on one thread."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup import learners

WEKA_JAR = Path("/usr/share/java/weka.jar")
LEARNER_PAIRS = {
    "M5P": (learners.M5PRegressor(), "trees.M5P", 1),
    "M5Rules": (learners.M5RulesRegressor(), "rules.M5Rules", 1),
    "REPTree": (learners.REPTreeRegressor(random_state=0), "trees.REPTree", 1),
    "KStar": (learners.KStarRegressor(n_jobs=1), "lazy.KStar", 7),
}
"""sizeup's model, Weka's class, and the stride through the 80 tables (Weka's K* is slow)."""
WARMUP_STRIDE = 17


@pytest.fixture(scope="module")
def table_paths(tmp_path_factory):
    return sizeup.generate("friedman", tmp_path_factory.mktemp("friedman"))


def split_ten_folds(values):
    """Return X_train, y_train, X_test and y_test of each fold. Row i is in fold i mod 10."""
    folds = []
    for fold_index in range(10):
        is_test = np.arange(len(values)) % 10 == fold_index
        train = (values[~is_test, :-1], values[~is_test, -1])
        test = (values[is_test, :-1], values[is_test, -1])
        folds.append((*train, *test))
    return folds


@pytest.fixture(scope="module")
def folds_by_table(table_paths):
    return [split_ten_folds(pd.read_csv(path).to_numpy()) for path in table_paths]


@pytest.fixture(scope="module")
def compute_weka_rmse(table_paths):
    if not WEKA_JAR.exists():
        pytest.skip("Weka is not installed")
    command = ["java", "-cp", WEKA_JAR, Path(__file__).with_name("WekaFolds.java"), *table_paths]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def request_rmse(weka_class, stride):
            print(f"weka.classifiers.{weka_class} {stride}", file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield request_rmse


def compute_mean_rmse(model, folds_by_table):
    errors = []
    for folds in folds_by_table:
        for X_train, y_train, X_test, y_test in folds:
            residuals = model.fit(X_train, y_train).predict(X_test) - y_test
            errors.append(np.sqrt(np.mean(residuals**2)))
    return np.mean(errors)


@pytest.mark.parametrize("implementation", ["sizeup", "Weka"])
@pytest.mark.parametrize("name", LEARNER_PAIRS)
def test_ten_folds(time_call, request, folds_by_table, name, implementation):
    model, weka_class, stride = LEARNER_PAIRS[name]
    tables = folds_by_table[::stride]
    workload = f"{name}, {len(tables)} Friedman tables × 10 folds"
    if implementation == "sizeup":
        rmse = time_call(workload, "sizeup", lambda: compute_mean_rmse(model, tables), rounds=2)
        assert rmse < 1
        return
    compute_weka_rmse = request.getfixturevalue("compute_weka_rmse")
    compute_weka_rmse(weka_class, WARMUP_STRIDE)
    rounds = 2 if name == "REPTree" else 1
    rmse = time_call(workload, "Weka", lambda: compute_weka_rmse(weka_class, stride), rounds)
    tolerance = 0.03 if name == "REPTree" else 0.01
    assert rmse == pytest.approx(compute_mean_rmse(model, tables), rel=tolerance)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_study_measures(time_call, table_paths, n_jobs):
    transformer = sizeup.MetaFeatures("study", target="y", n_jobs=n_jobs)
    values = time_call(
        "the study's 295 measures, 80 tables",
        f"sizeup, n_jobs={n_jobs}",
        lambda: transformer.fit_transform(table_paths),
        rounds=1,
    )
    assert values.notna().sum().sum() == 80 * 295
