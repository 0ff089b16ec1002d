"""`study`."""

import pickle

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

import sizeup
from scripts.generated import SHAPES, generate_table


def test_study_attributes_match_their_definitions(small_study):
    study = small_study
    assert study.measures.shape == (12, 295)
    assert study.best == study.errors.mean().idxmin()
    expected = np.corrcoef(study.predictions["m5p"], study.errors["m5p"])[0, 1]
    assert study.algorithms.loc["m5p", "all"] == pytest.approx(expected)
    assert study.algorithms["all"].max() < 0.999  # A leaked error would exceed this.
    assert not study.usage.index.str.contains("rmse_(?:m5|reptree)").any()
    first, second, correlation = study.correlated.iloc[-1]
    assert study.measures[first].corr(study.measures[second]) == pytest.approx(correlation)
    assert abs(correlation) >= 0.8
    assert np.triu(study.correlated_groups).sum() == len(study.correlated)
    assert (len(study.algorithm_linkage), len(study.table_linkage)) == (22, 11)


def test_study_errors_refer_to_scaled_target(small_study):
    y = sizeup.friedman(100, 5, 0, 0)["y"]
    y = (y - y.min()) / (y.max() - y.min())
    scores = cross_val_score(
        DummyRegressor(), y.to_frame(), y, cv=10, scoring="neg_root_mean_squared_error"
    )
    assert small_study.errors.loc["fri_c0_100_5", "zeror"] == pytest.approx(
        -scores.mean(), rel=0.05
    )


def test_study_predicts_collinearity_degree_from_moments(small_study):
    assert small_study.collinearity["correlation"] > 0.6
    assert small_study.collinearity["majority"] == 0.5


@pytest.mark.slow
def test_study_excludes_tables_of_less_frequent_task():
    tables = [
        generate_table("classification", shape, 45, seed) for seed, shape in enumerate(SHAPES * 2)
    ]
    tables.append(generate_table("regression", "linear", 30))
    study = sizeup.study(tables, learner=Ridge(), n_jobs=2)
    assert study.task == "classification"
    assert study.measures.shape == (6, 295)
    assert study.collinearity is None
    assert "1 table" in str(study.notes[0])
    assert study.algorithms["mean_error"].iloc[0] < study.algorithms.loc["zeror", "mean_error"] < 1
    with pytest.raises(sizeup.InputError, match="needs 5 regression tables, not 1"):
        sizeup.study(tables[-1:], n_jobs=1)


def test_study_pickles(small_study):
    restored = pickle.loads(pickle.dumps(small_study))
    assert repr(restored) == repr(small_study)
    assert str(restored.rules) == str(small_study.rules)
