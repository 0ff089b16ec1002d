"""The estimators, source code and pickles of `Advice`."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import cross_val_score

import sizeup
from sizeup.reports.dispatch import render_result_text
from tests.support import make_mixed_table


def test_estimator_predicts_new_raw_rows(advice):
    training_frame, new_frame = (
        make_mixed_table(120, seed).assign(order_id=range(120)) for seed in (0, 1)
    )
    target = advice.table.target
    model = clone(pickle.loads(pickle.dumps(advice.estimator())))
    model = pickle.loads(
        pickle.dumps(model.fit(training_frame.drop(columns=target), training_frame[target]))
    )
    expected = model.predict(new_frame.drop(columns=target))
    assert model.score(new_frame, new_frame[target]) > (0.65 if target == "sold" else 0.2)

    retyped = (
        new_frame[new_frame.columns[::-1]].drop(columns=[target, "order_id"]).astype({"price": str})
    )
    np.testing.assert_array_equal(model.predict(retyped), expected)
    with pytest.warns(UserWarning, match="'town' .* no known level"):
        unseen = model.predict(new_frame.assign(town="Atlantis", stock="?"))
    assert pd.notna(unseen).all()
    with pytest.raises(sizeup.InputError, match="price"):
        model.predict(new_frame.drop(columns="price"))


@pytest.mark.filterwarnings("error")
def test_estimator_of_every_ranked_algorithm_fits_without_warning(advice):
    frame = make_mixed_table(60).assign(order_id=range(60))
    y = frame.pop(advice.table.target)
    for name in advice.ranking.index:
        assert advice.estimator(name).fit(frame, y).score(frame, y) > 0.1, name


def test_estimator_supports_cross_val_score():
    frame = make_mixed_table(150)
    y = frame.pop("sold")
    assert cross_val_score(sizeup.recommend(frame, y).estimator(), frame, y).mean() > 0.7


def test_code_runs_and_scores_like_estimator(advice):
    X, y = advice.table.split()
    frame = make_mixed_table(120).assign(order_id=range(120))
    score = accuracy_score if advice.table.classes else r2_score
    for name in advice.ranking.index:
        namespace = {}
        exec(advice.code(name), namespace)
        with warnings.catch_warnings(action="ignore"):
            code_score = score(y[80:], namespace["model"].fit(X[:80], y[:80]).predict(X[80:]))
        estimator_score = advice.estimator(name).fit(frame[:80], y[:80]).score(frame[80:], y[80:])
        assert code_score == pytest.approx(estimator_score, abs=0.2), name
        own_imports = "ColumnParser, M5PRegressor" if name.endswith("m5p") else "ColumnParser"
        sizeup_lines = [line for line in advice.code(name).splitlines() if "sizeup" in line]
        assert sizeup_lines == [f"from sizeup.learners import {own_imports}"]


def test_code_reads_file_with_same_options(tmp_path):
    path = tmp_path / "it's.csv"
    make_mixed_table().rename(columns={"sold": "so'ld\n"}).to_csv(
        path, sep=";", decimal=",", index=False
    )
    namespace = {}
    exec(sizeup.recommend(path, target=-1, drop=["stock"]).code(), namespace)
    assert namespace["X"].columns.tolist() == ["price", "weight", "town"]
    assert set(namespace["model"].predict(namespace["X"])) == {"often", "seldom"}


def test_code_of_model_tree_orders_category_levels():
    rng = np.random.default_rng(0)
    levels = rng.integers(20, size=300)
    X = pd.DataFrame({"kind": [f"k{level}" for level in levels], "x": rng.normal(size=300)})
    y = 3 * rng.normal(size=20)[levels] + X["x"]
    namespace = {}
    exec(sizeup.recommend(X, y).code("m5p"), namespace)
    assert cross_val_score(namespace["model"], X, y, cv=3).mean() > 0.9


def test_advice_pickles(advice):
    restored = pickle.loads(pickle.dumps(advice))
    assert render_result_text(restored) == render_result_text(advice)
    assert repr(restored.estimator()) == repr(advice.estimator())


def test_clustering_advice_and_profile_pickle():
    for result in (
        sizeup.recommend(make_mixed_table(), task="clustering"),
        sizeup.profile(make_mixed_table(), target="sold"),
    ):
        assert render_result_text(pickle.loads(pickle.dumps(result))) == render_result_text(result)
