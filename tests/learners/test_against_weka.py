"""Against Weka 3.6.14's results on public tables, where row i is in fold i mod 10."""

import numpy as np
import pandas as pd
import pytest

from sizeup import learners

DETERMINISTIC = {
    "M5P": "m5p",
    "M5Rules": "m5rules",
    "LinearRegression": "linear",
    "KStar": "kstar",
    "IBk": "ibk",
    "SLR": "slr",
    "Isotonic": "isotonic",
    "DecisionStump": "stump",
    "PLS1": "pls1",
    "PLS2": "pls2",
    "SMOreg": "smo",
    "ZeroR": "zeror",
}
RANDOMISED = {
    "REPTree": "reptree",
    "Bagging": "bagging",
    "RandomSubSpace": "random_subspace",
    "ConjunctiveRule": "conjunctive_rule",
    "RBF": "rbf",
    "LMS": "lms",
}


def read_arrays(path):
    values = pd.read_csv(path).to_numpy(float)
    return values[:, :-1], values[:, -1]


@pytest.fixture(scope="module")
def weka_directory(shared_directory):
    return shared_directory / "reference/weka"


def compute_rmse_ratios(weka_directory, weka_name, sizeup_name, seed=0):
    ratios = []
    weka_results = pd.read_csv(weka_directory / "weka_uci.csv").query("algorithm == @weka_name")
    for row in weka_results.itertuples():
        X, y = read_arrays(weka_directory / f"uci_inputs/{row.dataset}.csv.gz")
        model = learners.study_learners(X.shape[1], seed)[sizeup_name]
        predicted = np.empty(len(y))
        if sizeup_name == "ibk":
            model.set_params(tolerance=0)
        for fold in range(10):
            test_mask = np.arange(len(y)) % 10 == fold
            predicted[test_mask] = model.fit(X[~test_mask], y[~test_mask]).predict(X[test_mask])
        ratios.append(np.sqrt(np.mean((predicted - y) ** 2)) / row.rmse)
    return np.array(ratios)


@pytest.mark.parametrize(("weka_name", "sizeup_name"), DETERMINISTIC.items())
def test_deterministic_rmse_is_within_1_percent_on_90_percent_of_tables(
    weka_directory, weka_name, sizeup_name
):
    assert (
        np.mean(np.abs(compute_rmse_ratios(weka_directory, weka_name, sizeup_name) - 1) < 0.01)
        >= 0.9
    )


@pytest.mark.slow
@pytest.mark.parametrize(("weka_name", "sizeup_name"), RANDOMISED.items())
def test_randomised_rmse_is_within_3_percent_on_average(weka_directory, weka_name, sizeup_name):
    seeds = range(1 if weka_name in ("Bagging", "RandomSubSpace") else 3)
    ratios = [compute_rmse_ratios(weka_directory, weka_name, sizeup_name, seed) for seed in seeds]
    assert np.mean(ratios) == pytest.approx(1, abs=0.03)


def test_m5_leaf_and_rule_counts_match_weka(weka_directory):
    for row in pd.read_csv(weka_directory / "weka_uci_structure.csv").itertuples():
        X, y = read_arrays(weka_directory / f"uci_inputs/{row.dataset}.csv.gz")
        assert learners.M5PRegressor().fit(X, y).n_leaves_ == row.m5p_leaves, row.dataset
        assert learners.M5RulesRegressor().fit(X, y).n_rules_ == row.m5rules_rules, row.dataset


def test_cfs_matches_weka_on_standardised_tables(weka_directory, shared_directory):
    for row in (
        pd.read_csv(weka_directory / "weka_friedman.csv").drop_duplicates("dataset").itertuples()
    ):
        directory = (
            shared_directory / "data/regression"
            if row.origin == "original"
            else weka_directory / "friedman_fill"
        )
        X, y = read_arrays(directory / f"{row.dataset}.csv.gz")
        selected_columns = learners.CFSSelector().fit(X, y).get_support(indices=True)
        assert " ".join(map(str, selected_columns)) == row.cfs_columns, row.dataset
