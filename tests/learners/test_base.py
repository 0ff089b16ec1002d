"""The scaling, validation and printing that all learners share."""

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup import learners
from tests.learners.support import make_nonlinear_data
from tests.support import make_mixed_table


@pytest.mark.parametrize("name", [name for name in learners.__all__ if "Regressor" in name])
@pytest.mark.parametrize("scale", [1e-200, 3.7, 1e200])
def test_predictions_are_invariant_to_units(name, scale):
    X, y = make_nonlinear_data(2, 200)
    model = getattr(learners, name)()
    parameter_names = model.get_params().keys() & {"random_state", "least_rate"}
    model.set_params(**dict.fromkeys(parameter_names, 0))
    expected = model.fit(X[:150], y[:150]).predict(X[150:])
    converted = (X + 100) * scale * [1, 10, 0.1, 1, 1000]
    actual = model.fit(converted[:150], y[:150] * scale).predict(converted[150:]) / scale
    np.testing.assert_allclose(actual, expected, rtol=1e-5)


def test_describe_uses_column_names_and_levels():
    frame = make_mixed_table(400).drop(columns="sold")
    frame["y"] = 2 * frame["weight"] + 100 * (frame["town"] == "Köln")
    frame.loc[:5, "stock"] = np.nan
    table = sizeup.read(frame, target="y")
    linear = learners.pipeline(table, learners.StepwiseLinearRegressor()).fit(frame, frame["y"])
    assert "2 * weight" in str(linear[-1])
    tree = learners.pipeline(table, learners.M5PRegressor(smoothing=0)).fit(frame, frame["y"])
    assert "town in {Köln}" in tree[-1].describe()
    with pytest.warns(UserWarning, match="Atlantis"):
        predictions = tree.predict(frame.assign(town="Atlantis"))
    assert np.isfinite(predictions).all()


def test_describe_escapes_control_characters():
    frame = pd.DataFrame({"a\x1b[2J": np.arange(20.0)})
    assert str(learners.SimpleLinearRegressor().fit(frame, np.arange(20))).isprintable()


def test_fit_suggests_pipeline_for_missing_values():
    with pytest.raises(sizeup.InputError, match=r"learners\.pipeline"):
        learners.M5PRegressor().fit(np.array([[1.0], [np.nan]]), np.array([1.0, 2.0]))


@pytest.mark.parametrize(
    ("X", "y", "has_hint"),
    [
        ([[1.0], [np.nan]], [1, 2], True),
        (pd.DataFrame({"x": pd.array([1, None], dtype="Int64")}), [1, 2], True),
        (pd.DataFrame({"x": ["red", "blue"]}), [1, 2], True),
        ([[1.0], [np.inf]], [1, 2], False),
        ([[1.0], [2.0]], [1, np.nan], False),
        ([["1"], ["2"]], [1, 2, 3], False),
        ([[1.0], [2.0, 3.0]], [1, 2], False),
    ],
    ids=["nan", "nullable", "text", "infinity", "nan_target", "numeric_text", "ragged"],
)
def test_fit_suggests_pipeline_only_for_missing_or_text_features(X, y, has_hint):
    with pytest.raises(sizeup.InputError) as raised:
        learners.M5PRegressor().fit(X, y)
    assert ("learners.pipeline" in str(raised.value)) == has_hint
    assert "does not accept" not in str(raised.value)
