"""The pipelines and the source that `Advice` provides, on raw rows and raw targets."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import sizeup
from sizeup.learners import pipeline
from tests.learners.support import make_sales


def test_pipeline_parses_numeric_target_and_excludes_unlabelled_rows():
    X, amounts = make_sales()
    y = amounts.map("${:,.2f}".format).mask(X.index % 10 == 0, "?")
    model = pipeline(sizeup.read(X, y), LinearRegression())
    model.fit(X, y, model__sample_weight=np.ones(len(y)))
    np.testing.assert_allclose(model.predict(X), amounts)
    assert model.score(X, y) == pytest.approx(1)


def test_pipeline_merges_class_spellings():
    X, amounts = make_sales()
    clean = np.where(amounts > amounts.median(), " Approved", " Denied")
    y = clean.astype(object)
    y[::10] = "?"
    y[1::10] = [label.upper() for label in y[1::10]]
    model = sizeup.recommend(X, y).estimator("lda").fit(X, y)
    assert model.classes_.tolist() == [" Approved", " Denied"]
    assert model.score(X, np.char.upper(clean)) == np.mean(model.predict(X) == clean) > 0.9


def test_integer_classes_stay_integers():
    X, amounts = make_sales()
    y = (amounts > amounts.median()).astype("Int64").mask(X.index == 3)
    model = pipeline(sizeup.read(X, y), LogisticRegression(solver="newton-cholesky")).fit(X, y)
    assert model.predict(X).dtype.kind == "i"


def test_target_is_aligned_by_index():
    X, y = (part.set_axis(np.arange(80) * 2) for part in make_sales())
    model = pipeline(sizeup.read(X, y[::-1]), LinearRegression()).fit(X, y[::-1])
    np.testing.assert_allclose(model.predict(X), y)


def test_pipeline_has_scikit_learns_feature_names_and_output():
    X, y = (part.set_axis(range(100, 180)) for part in make_sales())
    model = sizeup.recommend(X, y).estimator("ridge")
    expected = model.fit(X, y).predict(X)
    encoded = model.set_output(transform="pandas").fit(X, y)[:-1].transform(X)
    assert model.feature_names_in_.tolist() == list(X)
    assert model.n_features_in_ == 4
    assert {"price", "sold", "branch is 01", "sold weekday is Sunday"} < set(encoded)
    assert encoded.shape[1] == 2 + 3 + 7
    assert model[:-1].get_feature_names_out().tolist() == list(encoded)
    assert encoded.index.equals(X.index)
    np.testing.assert_allclose(model.predict(X), expected)


@pytest.mark.parametrize("is_file", [True, False])
def test_generated_source_predicts_new_raw_rows(tmp_path, is_file):
    X, y = make_sales()
    X.assign(y=y).to_csv(tmp_path / "sales.csv", index=False)
    advice = sizeup.recommend(tmp_path / "sales.csv" if is_file else X.assign(y=y), target="y")
    namespace = {}
    exec(advice.code("ridge"), namespace)
    model = namespace["model"] if is_file else namespace["model"].fit(X, y)
    new_X, new_y = make_sales(seed=1)
    new_X = new_X.astype({"branch": int})[new_X.columns[::-1]]
    np.testing.assert_allclose(model.predict(new_X), new_y, rtol=1e-3)


def test_weekday_effect_is_predicted_and_fitted():
    rng = np.random.default_rng(0)
    days = pd.Series(rng.permutation(pd.date_range("2021-01-01", periods=1500))[:300])
    X = pd.DataFrame({"day": days, "x": rng.normal(size=300)})
    y = 10 * (days.dt.day_of_week >= 5) + rng.normal(size=300)
    advice = sizeup.recommend(X[:200], y[:200])
    namespace = {}
    exec(advice.code("ridge"), namespace)
    # The noise has a standard deviation of 1, and the target about 4.6: R² is at most 0.95.
    assert advice.ranking["error"].iloc[0] < 0.3
    for model in (advice.estimator(), namespace["model"]):
        assert model.fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9


@pytest.mark.parametrize("frequency", ["MS", "ME", "W"])
def test_monthly_and_weekly_dates_add_no_weekday(frequency):
    X = pd.DataFrame({"day": pd.date_range("2015-01-01", periods=60, freq=frequency)})
    y = np.linspace(0, 1, 60)
    model = pipeline(sizeup.read(X, y), LinearRegression()).fit(X, y)
    assert model[:-1].get_feature_names_out().tolist() == ["day"]
