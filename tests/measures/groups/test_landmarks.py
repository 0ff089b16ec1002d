"""Each landmark against the scikit-learn learner that it approximates."""

import numpy as np
import pytest
from sklearn import datasets, dummy, ensemble, linear_model, metrics, neighbors, tree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sizeup
from sizeup.measures.landmarking.folds import LandmarkFolds

REGRESSORS = {
    "guess": dummy.DummyRegressor(),
    "linear": linear_model.RidgeCV(),
    "one_nn": neighbors.KNeighborsRegressor(1, p=1),
    "knn": neighbors.KNeighborsRegressor(10, weights="distance", p=1),
    "stump": tree.DecisionTreeRegressor(max_depth=1),
    "tree": tree.DecisionTreeRegressor(min_samples_leaf=4, random_state=0),
    "forest": ensemble.RandomForestRegressor(24, max_features=0.5, random_state=0),
    "extra_trees": ensemble.ExtraTreesRegressor(24, random_state=0),
    "boosting": ensemble.HistGradientBoostingRegressor(max_iter=60, max_depth=5),
}
CLASSIFIERS = {
    "guess": dummy.DummyClassifier(),
    "lda": LinearDiscriminantAnalysis(),
    "naive_bayes": GaussianNB(),
    "one_nn": neighbors.KNeighborsClassifier(1, p=1),
    "forest": ensemble.RandomForestClassifier(24, random_state=0),
}


def cross_validate_model(model, X, y, scoring):
    folds = KFold(5, shuffle=True, random_state=0)
    model = make_pipeline(StandardScaler(), model)
    return cross_val_score(model, X, y, cv=folds, scoring=scoring).mean()


@pytest.mark.parametrize("name", REGRESSORS)
def test_regression_landmark_matches_sklearn(name):
    X, y = datasets.make_friedman1(1000, 6, noise=1, random_state=0)
    expected = (
        -cross_validate_model(REGRESSORS[name], X, y, "neg_root_mean_squared_error") / y.std()
    )
    actual = sizeup.profile(X, y, measures=f"landmarks.{name}").values.item()
    assert actual == pytest.approx(expected, rel=0.08)  # The folds differ.


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classification_landmark_matches_sklearn(name):
    X, y = datasets.make_classification(1500, 8, n_informative=5, n_classes=3, random_state=0)
    actual = sizeup.profile(X, y, measures=f"landmarks.{name}").values.item()
    expected = 1 - cross_validate_model(CLASSIFIERS[name], X, y, "accuracy")
    assert actual == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("repeat_count", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_landmarks_do_not_fit_noise_if_wide_or_duplicated(repeat_count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 600))
    y = rng.permutation(150) % 2
    X = np.tile(X, (repeat_count, 1))
    y = np.tile(y, repeat_count)
    values = sizeup.profile(X, y, measures="landmarks").values
    assert values[~values.index.str.endswith(("brier", "auc"))].min() > 0.36


def test_ratio_is_log_ratio_of_two_landmarks():
    X, y = datasets.load_diabetes(return_X_y=True)
    names = ["landmarks.linear", "landmarks.tree", "ratios.linear_to_tree"]
    linear_error, tree_error, ratio = sizeup.profile(X, y, measures=names).values
    assert ratio == pytest.approx(np.log((linear_error + 0.01) / (tree_error + 0.01)))


def test_other_losses_match_sklearn():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 90, p=[0.7, 0.2, 0.1])
    y_true = np.eye(3)[labels]
    y_pred = rng.random((90, 3)).round(1)
    folds = LandmarkFolds([], [y_true], is_classification=True, thread_count=1)
    balanced_accuracy = metrics.balanced_accuracy_score(labels, y_pred.argmax(axis=1))
    auc = metrics.roc_auc_score(y_true, y_pred)
    mae = metrics.mean_absolute_error(y_true, y_pred)
    assert folds.compute_balanced_error([y_pred]) == pytest.approx(1 - balanced_accuracy)
    assert folds.compute_auc_loss([y_pred]) == pytest.approx(1 - auc)
    assert folds.compute_mae([y_pred]) == pytest.approx(mae)


def test_curve_is_log_error_decrease_from_quarter_to_all_rows():
    X, y = datasets.make_friedman1(4000, 6, noise=0.3, random_state=0)
    names = ["landmarks.knn", "curves.knn", "curves.linear"]
    full_error, knn_curve, linear_curve = sizeup.profile(X, y, measures=names).values
    quarters = (sizeup.profile(X[start::4], y[start::4], measures=names[0]) for start in range(4))
    quarter_error = np.mean([profile.values.item() for profile in quarters])
    expected = np.log((quarter_error + 0.01) / (full_error + 0.01))
    assert knn_curve == pytest.approx(expected, abs=0.05)
    assert abs(linear_curve) < 0.02
