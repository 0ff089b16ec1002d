"""Each estimator with its defaults, fitted to each common table and applied to 1,000 rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import ClusterMixin, clone, is_classifier, is_regressor

import sizeup
from benches.tables import (
    SHAPES,
    TALLEST_SHAPE,
    compute_majority_accuracy,
    load_matrix,
    load_table,
)
from sizeup import cluster, learners, rules

PREDICTED_ROWS = slice(1000)
ESTIMATORS = [
    *(getattr(learners, name)() for name in learners.__all__ if name[0].isupper()),
    rules.RuleTreeClassifier(),
    cluster.OnSample(cluster.Agglomerative()),
    sizeup.AutoClassifier(verify=0, fit_limit=20),
    sizeup.AutoRegressor(verify=0, fit_limit=20),
    cluster.Agglomerative(),
    cluster.AutoKMeans(),
    cluster.Birch(),
    cluster.Density(),
    cluster.EM(),
    cluster.FarthestFirst(),
    cluster.KMeans(),
    cluster.KModes(),
    cluster.KPrototypes(),
    cluster.Mixture(),
    cluster.XMeans(),
]
RAW_INPUT_NAMES = {"RuleTreeClassifier", "AutoClassifier", "AutoRegressor", "KPrototypes"}
EXCLUDED_CASES = {("Agglomerative", TALLEST_SHAPE), ("Density", TALLEST_SHAPE)}
"""These take many minutes. `OnSample` exists for tables of that size."""


def get_name(estimator):
    return type(estimator).__name__


def is_clusterer(estimator):
    return isinstance(estimator, ClusterMixin)


def list_cases(predicate):
    return [
        pytest.param(estimator, shape, id=f"{get_name(estimator)}-{shape}")
        for estimator in filter(predicate, ESTIMATORS)
        for shape in SHAPES
        if (get_name(estimator), shape) not in EXCLUDED_CASES
    ]


def clone_with_seed(estimator):
    model = clone(estimator)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    return model


def load_features(estimator, shape):
    """Return the features of a common table in the form that `estimator` accepts."""
    if get_name(estimator) in RAW_INPUT_NAMES:
        return load_table(shape).drop(columns="y")
    if isinstance(estimator, cluster.KModes):
        return load_matrix(shape).round()
    return load_matrix(shape)


def time_fit_and_predict(time_on_table, estimator, shape, y):
    model = clone_with_seed(estimator)
    X = load_features(model, shape)
    return time_on_table(get_name(model), shape, lambda: model.fit(X, y).predict(X[PREDICTED_ROWS]))


@pytest.mark.parametrize(("estimator", "shape"), list_cases(is_classifier))
def test_classifier(time_on_table, estimator, shape):
    y = load_table(shape)["y"]
    predictions = time_fit_and_predict(time_on_table, estimator, shape, y)
    assert np.mean(predictions == y[PREDICTED_ROWS]) > compute_majority_accuracy(shape) + 0.05


@pytest.mark.parametrize(("estimator", "shape"), list_cases(is_regressor))
def test_regressor(time_on_table, estimator, shape):
    """The target is a sum of columns. The weakest learners need only match the mean's error."""
    y = load_matrix(shape)[:, :3].sum(axis=1)
    y += np.random.default_rng(0).normal(size=len(y))
    predictions = time_fit_and_predict(time_on_table, estimator, shape, y)
    baseline_error = np.mean((y.mean() - y[PREDICTED_ROWS]) ** 2)
    assert np.mean((predictions - y[PREDICTED_ROWS]) ** 2) < 1.01 * baseline_error


def compute_within_cluster_scatter(frame, labels):
    centres = frame.groupby(labels).transform("mean")
    return ((frame - centres) ** 2).sum(axis=None)


@pytest.mark.parametrize(("estimator", "shape"), list_cases(is_clusterer))
def test_clusterer(time_on_table, estimator, shape):
    """The clusters must be tighter than those of shuffled labels, unless there is only one."""
    model = clone_with_seed(estimator)
    X = load_features(model, shape)
    labels = time_on_table(get_name(model), shape, lambda: model.fit_predict(X))
    frame = pd.DataFrame(load_matrix(shape))
    assert len(labels) == len(frame)
    if labels.any():
        shuffled_labels = np.random.default_rng(0).permutation(labels)
        baseline_scatter = compute_within_cluster_scatter(frame, shuffled_labels)
        assert compute_within_cluster_scatter(frame, labels) < baseline_scatter


@pytest.mark.parametrize("shape", SHAPES)
def test_pca(time_on_table, shape):
    X = load_matrix(shape)
    scores = time_on_table("PCA", shape, lambda: cluster.PCA().fit_transform(X))
    assert scores.var(axis=0).sum() >= 0.95 * X.var(axis=0).sum()


@pytest.mark.parametrize("shape", SHAPES)
def test_selector(time_on_table, shape):
    X = load_matrix(shape)
    y = load_table(shape)["y"]
    subset = time_on_table("CFSSelector", shape, lambda: learners.CFSSelector().fit_transform(X, y))
    assert 0 < subset.shape[1] < X.shape[1]


@pytest.mark.parametrize("shape", SHAPES)
def test_meta_features(time_on_table, shape):
    table = load_table(shape)
    transformer = sizeup.MetaFeatures(target="y")
    values = time_on_table("MetaFeatures", shape, lambda: transformer.fit_transform([table]))
    assert values["general.n_rows"].tolist() == [len(table)]
