"""`meta_dataset`, `MetaDataset` and `MetaFit`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_squared_error
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVR, LinearSVC

import sizeup
from scripts.generated import SHAPES, generate_table
from sizeup import MetaDataset


def make_meta_data(table_count=90, noise_count=10):
    """`a` is best where g.signal is low, and `b` where it is high."""
    rng = np.random.default_rng(0)
    names = ["g.signal", *(f"noise.n{index}" for index in range(noise_count))]
    measures = pd.DataFrame(rng.random((table_count, noise_count + 1)), columns=names)
    signal = measures["g.signal"]
    errors = pd.DataFrame({"a": 0.2 + 0.2 * signal, "b": 0.4 - 0.2 * signal, "c": 0.5})
    return measures, errors + rng.normal(0, 0.004, errors.shape)


@pytest.mark.parametrize(
    ("kind", "algorithm", "learner"),
    [
        ("best", None, None),
        ("best", None, LogisticRegression(alpha=0.01)),
        ("best", None, LinearSVC()),
        ("error", "a", None),
        ("error", "a", Ridge()),
        ("ranking", None, SVR(kernel="linear", epsilon=0.01)),
        ("suitable", "a", None),
        ("suitable", "b", LogisticRegression(alpha=0.01)),
    ],
)
def test_fit_beats_baseline_and_identifies_informative_measure(kind, algorithm, learner):
    fit = MetaDataset.of(*make_meta_data(), kind, algorithm).fit(learner, folds=4)
    assert fit.score > max(0.85, fit.baseline + 0.1)
    assert fit.importance.index[0] == "g.signal"
    assert fit.group_importance["g"] > 5 * abs(fit.group_importance["noise"])
    assert fit.predictions.shape == fit.data.y.shape


def test_targets_and_scores_match_their_definitions():
    measures, errors = make_meta_data()
    assert MetaDataset.of(measures, errors).y.tolist() == errors.idxmin(axis=1).tolist()
    is_suitable = MetaDataset.of(measures, errors, "suitable", "a", tolerance=0.2).y
    assert is_suitable.tolist() == (errors["a"] <= 1.2 * errors.min(axis=1)).tolist()
    fit = MetaDataset.of(measures, errors, "ranking").fit(Ridge())
    pd.testing.assert_frame_equal(fit.data.y, errors.rank(axis=1))
    row_pairs = zip(fit.predictions.values, errors.values, strict=True)
    correlations = [spearmanr(predicted, actual)[0] for predicted, actual in row_pairs]
    assert fit.score == pytest.approx(np.mean(correlations))


def test_holdout_predictions_match_cross_val_predict_by_family():
    measures, errors = make_meta_data(noise_count=2)
    measures = measures.round(0)
    families = pd.Series(np.arange(90) % 5)
    fit = MetaDataset.of(measures, errors, "error", "a", families).fit(LinearRegression())
    expected = cross_val_predict(
        LinearRegression(), measures, errors["a"], cv=PredefinedSplit(families)
    )
    np.testing.assert_allclose(fit.predictions, expected)
    assert len(fit.losses) == 5


def test_selection_inside_folds_finds_no_signal_in_noise():
    measures, errors = make_meta_data(80, noise_count=600)
    measures = measures.drop(columns="g.signal")
    fit = MetaDataset.of(measures, errors, "error", "a").fit(Ridge(), select=True)
    selector = sizeup.learners.CFSSelector().fit(measures, errors["a"])
    preselected = measures.loc[:, selector.support_]
    leaked = MetaDataset.of(preselected, errors, "error", "a").fit(Ridge())
    assert fit.score < 0.3 < 0.7 < leaked.score
    assert 0 < fit.selected.sum() < 100


def test_meta_dataset_excludes_target_errors_from_inputs():
    measures, errors = make_meta_data()
    measures["landmarks.rmse_a"] = errors["a"]
    measures["landmarks.rmse_b"] = errors["b"]
    assert MetaDataset.of(measures, errors, "error", "a").X.filter(like="rmse").shape[1] == 1
    assert MetaDataset.of(measures, errors, "best").X.filter(like="rmse").empty


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Name a task"),
        ({"task": "regression", "kind": "error"}, "needs an algorithm"),
        ({"task": "regression", "algorithm": "svm"}, "takes no algorithm"),
        ({"task": "regression", "kind": "error", "algorithm": "svn"}, "Did you mean 'svm'"),
        ({"task": "regression", "measures": "ho"}, "None of those measures"),
    ],
)
def test_meta_dataset_raises_for_invalid_arguments(settings, message):
    with pytest.raises(sizeup.InputError, match=message):
        sizeup.meta_dataset(**settings)


def test_predict_estimates_error_of_new_table_from_shipped_knowledge_base():
    data = sizeup.meta_dataset(kind="error", task="regression", algorithm="ridge")
    fit = data.fit(Ridge(), folds=3)
    # The generator's noise is a quarter of a linear signal.
    prediction = fit.predict(generate_table("regression", "linear", 500, seed=5), target="y")
    assert prediction == pytest.approx(0.25 / np.hypot(1, 0.25), abs=0.06)
    with pytest.raises(sizeup.InputError, match="task"):
        fit.predict(generate_table("classification", "linear"), target="y")
    with pytest.raises(sizeup.InputError, match="needs a regressor"):
        data.fit(LogisticRegression())


def test_meta_dataset_and_recommend_support_variants_and_user_metric(tmp_path):
    tables = [
        generate_table("regression", shape, 90, seed) for seed, shape in enumerate(SHAPES * 3)
    ]
    tables = [table.assign(y=table["y"] * 10.0**index) for index, table in enumerate(tables)]
    ridges = sizeup.variants("penalised", Ridge(), alpha=[1, 1e5])
    metric = {"neg_mse": make_scorer(mean_squared_error, greater_is_better=False)}
    settings = {"algorithms": [ridges, "m5p"], "metrics": metric, "n_jobs": 1}
    knowledge = sizeup.benchmark(tables, tmp_path / "runs.db", **settings)
    data = sizeup.meta_dataset(knowledge, algorithms="penalised", metric="neg_mse")
    assert set(data.meta_target.errors) == set(ridges)
    assert data.fit(folds=3).predict(tables[0], target="y") == "penalised(alpha=1)"

    new_table = generate_table("regression", "linear", 90, seed=20)
    advice = sizeup.recommend(
        new_table, target="y", metric=metric, knowledge=knowledge, algorithms=ridges, verify=3
    )
    assert advice.metric.endswith("over its variance")
    # So large a penalty leaves the mean, whose squared error is the variance.
    assert advice.ranking.loc["penalised(alpha=100000.0)", "score"] == pytest.approx(
        -new_table["y"].var(), rel=0.3
    )
    namespace = {}
    exec(advice.code("penalised(alpha=1)"), namespace)
    assert namespace["model"][-1].get_params() == Ridge(alpha=1, random_state=0).get_params()


def test_errors_families_and_scored_are_paired_by_index():
    measures, errors = (frame.rename("table_{}".format) for frame in make_meta_data(12, 1))
    families = pd.Series(np.arange(12) // 3, measures.index)
    scored = families > 0
    more_families = pd.concat([families, pd.Series({"other": 9})])
    for shuffled_families in (families[::-1], more_families[::-1]):
        data = MetaDataset.of(measures, errors[::-1], "error", "a", shuffled_families, scored[::-1])
        pd.testing.assert_series_equal(data.families, families)
        pd.testing.assert_series_equal(data.y, errors["a"])
        assert data.scored.tolist() == scored.tolist()
    positional = MetaDataset.of(measures, errors, families=families.tolist())
    pd.testing.assert_series_equal(positional.families, families)
    for invalid_families in (families[1:], families.add_suffix("!"), [0, 1]):
        with pytest.raises(sizeup.InputError, match="families"):
            MetaDataset.of(measures, errors, families=invalid_families)


def test_baseline_is_same_constant_in_all_folds():
    """Each is best on half of the tables, so a fold's majority is wrong on its held-out one."""
    errors = pd.DataFrame({"a": [0.1, 0.2] * 3, "b": [0.2, 0.1] * 3})
    assert MetaDataset.of(make_meta_data(6, 1)[0], errors).fit(Ridge(), folds=6).baseline == 0.5


def test_meta_dataset_and_fit_pickle():
    fit = MetaDataset.of(*make_meta_data(20, 2)).fit(Ridge(), folds=2)
    restored = pickle.loads(pickle.dumps(fit))
    pd.testing.assert_frame_equal(restored.scores, fit.scores)
    pd.testing.assert_series_equal(restored.data.y, fit.data.y)
