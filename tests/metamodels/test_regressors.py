"""The array-based regressors, against scikit-learn."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge as SklearnKernelRidge
from sklearn.linear_model import Ridge as SklearnRidge

from sizeup.metamodels.regressors.forest import Forest
from sizeup.metamodels.regressors.kernel_ridge import KernelRidge
from sizeup.metamodels.regressors.ridge import Ridge


def make_training_data(rng, row_count):
    X = rng.random((row_count, 6))
    Y = rng.random((row_count, 3))
    weights = rng.random(row_count) + 0.1
    return X, Y, weights


def test_ridge_predictions_match_scikit_learn():
    rng = np.random.default_rng(0)
    X, Y, weights = make_training_data(rng, 80)
    X_new = rng.uniform(0.2, 0.8, (10, 6))
    expected = SklearnRidge(2.0).fit(X, Y, weights).predict(X_new)
    np.testing.assert_allclose(Ridge.fit(X, Y, weights, 2.0).predict(X_new), expected)


def test_kernel_ridge_holdout_predictions_match_refit_without_group():
    X, Y, weights = make_training_data(np.random.default_rng(0), 40)
    groups = np.arange(40) % 7
    model, holdout_predictions = KernelRidge.fit(X, Y, weights, groups)
    reference = SklearnKernelRidge(0.5, kernel="rbf", gamma=1 / model.width)
    mean = Y.mean(axis=0)
    expected = mean + reference.fit(X, Y - mean, weights).predict(X[:5] + 0.1)
    np.testing.assert_allclose(model.predict(X[:5] + 0.1, X), expected)
    training_mask = groups != 3
    reference.fit(X[training_mask], (Y - mean)[training_mask], weights[training_mask])
    expected = mean + reference.predict(X[~training_mask])
    np.testing.assert_allclose(holdout_predictions[~training_mask], expected)


def test_forest_matches_scikit_learn_leaves_and_holds_out_families():
    X = np.random.default_rng(0).integers(99, size=(60, 5))
    weights = np.ones(60)
    families = np.arange(60) // 3
    forest, similarity_weights = Forest.fit(
        X, X[:, :2] / 99, weights, families, seed=1, max_features=1
    )
    # `training_leaves` were computed by scikit-learn.
    leaves = np.where(forest.training_leaves < 0, -1, forest.find_leaves(X))
    np.testing.assert_array_equal(leaves, forest.training_leaves)
    assert not similarity_weights[families[:, None] == families].any()
    np.testing.assert_allclose(similarity_weights.sum(axis=1), 1)
    assert np.corrcoef(similarity_weights @ X[:, 0], X[:, 0])[0, 1] > 0.8
