"""`AutoClassifier` and `AutoRegressor`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import sizeup
from tests.support import make_mixed_table


def test_classifier_accepts_raw_rows_and_predicts_original_labels():
    frame = make_mixed_table(150).set_axis(np.arange(150) // 2)
    X_new = make_mixed_table(200, seed=1)
    y = frame.pop("sold").map({"often": 7, "seldom": -3}).astype("Int64")
    y.iloc[::10] = pd.NA
    model = pickle.loads(pickle.dumps(sizeup.AutoClassifier(verify=2).fit(frame, y)))
    y_true = np.where(X_new.pop("sold") == "often", 7, -3)
    assert model.classes_.tolist() == [-3, 7]
    assert model.score(X_new[X_new.columns[::-1]], y_true) > 0.7
    assert (model.classes_[model.predict_proba(X_new).argmax(axis=1)] == model.predict(X_new)).all()
    assert model.best_ == model.ranking_.index[0]


def test_regressor_treats_integer_target_as_numeric_and_retains_no_rows():
    X, y = datasets.make_regression(3000, 8, noise=5, random_state=0)
    y = np.digitize(y, [-150, -50, 50, 150])
    model = sizeup.AutoRegressor(verify=0, fit_limit=0).fit(X, y)
    assert model.best_ == model.ranking_["seconds"].idxmin()
    assert model.score(X, y) > 0.85
    assert len(pickle.dumps(model)) < X.nbytes / 4


def test_classifier_warns_if_no_better_than_majority_class():
    rng = np.random.default_rng(0)
    with pytest.warns(UserWarning, match="imbalanced"):
        sizeup.AutoClassifier(verify=0).fit(rng.random((600, 3)), rng.random(600) < 0.05)


def test_auto_classifier_names_each_class_by_its_most_frequent_spelling():
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = ["APPROVED", "Denied", "?", "denied"] + ["Approved", "denied"] * 18
    model = sizeup.AutoClassifier(verify=0, fit_limit=0).fit(X, y)
    assert model.classes_.tolist() == ["Approved", "denied"]
