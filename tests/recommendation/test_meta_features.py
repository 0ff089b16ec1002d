"""Measuring under a budget. Budgets are 0, unlimited, or on a simulated clock."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import sizeup
from sizeup.recommendation import meta_features
from sizeup.recommendation.subsample import Shape


def get_sample_note(advice):
    return next(str(note) for note in advice.notes if note.kind == "sample")


def test_short_budget_measures_fewer_rows_and_widens_intervals():
    table = sizeup.read(*datasets.make_friedman1(1500, 6, noise=1, random_state=0))
    expected = sizeup.recommend(table)
    actual = sizeup.recommend(table, budget=0)
    assert actual.rows_used == 200
    assert "used 200 of the 1,500 rows, to keep to the budget" in get_sample_note(actual)
    assert expected.ranking["error"].between(*align_bounds(actual, expected)).all()
    low, high = align_bounds(actual, expected)
    assert (high - low > expected.ranking["high"] - expected.ranking["low"]).all()


def align_bounds(actual, expected):
    ranking = actual.ranking.loc[expected.ranking.index]
    return ranking["low"], ranking["high"]


def test_short_budget_keeps_relevant_columns():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 120))).add_prefix("x")
    X["level"] = np.tile(list("abcde"), 100)
    advice = sizeup.recommend(X, X["x77"] + 2 * (X["level"] == "c"), budget=0)
    assert "200 of the 500 rows and 25 of the 121 columns" in get_sample_note(advice)
    assert advice.ranking["error"].iloc[0] < 0.3  # Without either column it is at least 0.62.


def test_column_screening_does_not_find_signal_in_noise():
    rng = np.random.default_rng(0)
    sample = sizeup.read(rng.normal(size=(120, 600)), rng.normal(size=120)).to_sample()
    values = meta_features.compute_meta_features(sample, 0, 1, deadline=0).values
    assert values["landmarks.linear"] > 0.9  # Predicting the mean gives 1.
    assert values["general.n_features"] == 600


def test_omitted_classes_are_extrapolated():
    X = np.random.default_rng(0).normal(size=(2000, 3))
    sample = sizeup.read(X, np.arange(2000) % 100, task="classification").to_sample()
    measured = meta_features.compute_meta_features(sample, 0, 1, deadline=0)
    assert measured.shape == Shape(200, 3, 20)
    assert measured.values["general.n_classes"] == 100
    assert measured.values["landmarks.guess"] > 0.98  # Of 20 classes it is 0.95, and of 100 0.99.


@pytest.mark.parametrize(
    "shape", [(20_000, 20, 2), (200_000, 20, 0), (2000, 3000, 2), (9000, 9, 300)]
)
@pytest.mark.parametrize("deadline", [0.2, 1, 5])
def test_measuring_ends_by_deadline_on_simulated_clock(monkeypatch, shape, deadline):
    full_shape = Shape(min(shape[0], 25_000), *shape[1:])
    durations = []

    def simulate_subsample(sample, shape, *_):
        durations.append(0.05 + 5e-6 * shape.cost)
        return meta_features.MetaFeatureVector(pd.Series(), 0.0, shape)

    def simulate_table(sample, *_):
        return simulate_subsample(sample, full_shape).values, 0.0

    monkeypatch.setattr(Shape, "from_sample", lambda _: full_shape)
    monkeypatch.setattr(meta_features, "monotonic", lambda: sum(durations))
    monkeypatch.setattr(meta_features, "_measure_subsample", simulate_subsample)
    monkeypatch.setattr(meta_features, "measure_full_sample", simulate_table)
    measured = meta_features.compute_meta_features(range(25_001), 0, 1, deadline)
    assert sum(durations) <= deadline
    assert measured.shape == full_shape or sum(durations) > deadline / 4


def test_measures_with_distant_deadline_equal_those_without_deadline():
    sample = sizeup.read(*datasets.make_friedman1(500, 5, random_state=0)).to_sample()
    actual = meta_features.compute_meta_features(sample, 0, 1, deadline=1e12)
    expected = meta_features.compute_meta_features(sample, 0, 1)
    pd.testing.assert_series_equal(actual.values, expected.values)
    assert actual.extrapolation_amount == 0
