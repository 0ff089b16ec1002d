"""The functions that take a table, on each common table. Each workload checks its own result."""

from functools import partial

import numpy as np
import pytest

import sizeup
from benches.tables import (
    MEDIUM_SHAPE,
    REAL_SHAPES,
    SHAPES,
    TALLEST_SHAPE,
    WIDE_SHAPES,
    compute_majority_accuracy,
    load_matrix,
    load_table,
)
from sizeup import cluster, rules
from sizeup.rules.dispatch import METHODS


def check_read(shape):
    table = load_table(shape)
    assert sizeup.read(table, target="y").n_rows == len(table)


def check_profile(shape, target="y", **options):
    table = load_table(shape)
    values = sizeup.profile(table, target=target, **options).values
    assert values["general.n_rows"] == len(table)
    assert values.notna().mean() > 0.9


def check_row_hardness(shape):
    hardness = sizeup.row_hardness(load_table(shape), target="y")
    assert hardness["misclassified"].mean() < 1 - compute_majority_accuracy(shape)


def check_recommend(shape):
    advice = sizeup.recommend(load_table(shape), target="y")
    assert advice.ranking["error"].min() < 0.7 * (1 - compute_majority_accuracy(shape))


def check_recommend_clustering(shape):
    assert len(sizeup.recommend(load_table(shape), task="clustering").ranking) > 8


def check_find_clusters(shape):
    table = load_table(shape)
    clusters = sizeup.find_clusters(table, target="y")
    assert len(clusters.labels) == len(table)
    assert clusters.quality["explained"] > 0


def check_describe(shape):
    table = load_table(shape)
    clusters = cluster.describe(table, table["y"], target="y")
    assert clusters.summary["rows"].to_dict() == table["y"].value_counts().to_dict()


def check_elbow(shape):
    assert cluster.elbow(load_matrix(shape)).distortions.is_monotonic_decreasing


def check_linkage(shape):
    X = load_matrix(shape)
    assert cluster.linkage(X)[-1, 3] == len(X)


def check_find_rules(shape, method):
    assert rules.find_rules(load_table(shape), method, target="y")[0].metrics["lift"] > 1.1


def check_discretise(shape):
    assert rules.discretise(load_table(shape), target="y").frame()["x0"].nunique() in (2, 3)


def check_split_scores(shape):
    assert rules.split_scores(load_table(shape), target="y")["gain"].max() > 0.1


def check_reducts(shape, **options):
    table = load_table(shape)
    rough_set = rules.RoughSet(table, "y")
    reduct = rules.reducts(table, "y", **options)[0]
    assert rough_set.dependency(reduct) == rough_set.dependency()


def check_core(shape):
    rough_set = rules.RoughSet(load_table(shape), "y")
    significance = rough_set.significance()
    assert rough_set.core() == set(significance.index[significance > 0])


def check_association_rules(shape):
    table = load_table(shape)
    associations = rules.association_rules(table.iloc[:, -30:], 0.1, 0.4, max_length=3)
    assert min(rule.contingency_table.both for rule in associations) >= 0.1 * len(table)


def check_event_rules(shape):
    table = load_table(shape)
    series = table[["x0", "x2"]].assign(y=table["y"] == table["y"].iloc[-1])
    event_rules = rules.event_rules(series, target="y", min_support=2, min_confidence=0.02)
    assert len(event_rules) > 0
    assert all(rule.accuracy >= 0.02 for rule in event_rules)


check_regression_profile = partial(check_profile, target="x0", task="regression")
WORKLOADS = {
    "read": check_read,
    "profile": check_profile,
    "profile, regression": check_regression_profile,
    "profile, preset pymfe": partial(check_profile, measures="pymfe"),
    "profile, preset study": partial(check_regression_profile, measures="study"),
    "row_hardness": check_row_hardness,
    "recommend": check_recommend,
    "recommend, clustering": check_recommend_clustering,
    "find_clusters": check_find_clusters,
    "describe": check_describe,
    "elbow": check_elbow,
    "linkage": check_linkage,
    **{f"find_rules, {method}": partial(check_find_rules, method=method) for method in METHODS},
    "discretise": check_discretise,
    "split_scores": check_split_scores,
    "reducts, greedy": partial(check_reducts, greedy=True),
    "reducts": check_reducts,
    "core and significance": check_core,
    "association_rules, 30 columns": check_association_rules,
    "event_rules, 3 columns": check_event_rules,
}
EXCLUDED_SHAPES = {
    "row_hardness": [TALLEST_SHAPE],
    "linkage": [TALLEST_SHAPE],
    "reducts": [MEDIUM_SHAPE, TALLEST_SHAPE, *WIDE_SHAPES],
    "event_rules, 3 columns": list(REAL_SHAPES),
}
"""Workloads that are quadratic in the rows, exponential in the columns, or only for time series."""
CASES = [
    (workload, shape)
    for workload in WORKLOADS
    for shape in SHAPES
    if shape not in EXCLUDED_SHAPES.get(workload, ())
]


@pytest.mark.parametrize(("workload", "shape"), CASES)
def test_function(time_on_table, workload, shape):
    load_matrix(shape)  # Fills the caches before the timer starts.
    time_on_table(workload, shape, lambda: WORKLOADS[workload](shape))


@pytest.mark.parametrize("shape", SHAPES)
def test_percentiles_and_report(time_on_table, tmp_path, shape):
    profile = sizeup.profile(load_table(shape), target="y")
    report_path = tmp_path / "page.html"

    def report_and_compute_percentiles():
        sizeup.write_report(profile, report_path)
        return sizeup.percentiles(profile)

    workload = "percentiles and write_report"
    assert np.nanmax(time_on_table(workload, shape, report_and_compute_percentiles)) <= 100
    assert "landmarks.stump" in report_path.read_text("utf-8")


def test_recommend_with_budget(time_call):
    recommend = partial(sizeup.recommend, load_table(MEDIUM_SHAPE), target="y", budget=10)
    assert time_call("recommend, budget=10, 10,000 × 20", "sizeup", recommend, rounds=1).verified
