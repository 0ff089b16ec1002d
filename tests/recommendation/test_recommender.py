"""The arguments and the ranking of `recommend`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.model_selection import cross_val_score

import sizeup
from sizeup.portfolio.registry import get_portfolio
from tests.support import make_mixed_table

LINEAR_ALGORITHMS = {"ridge", "lasso", "huber", "pls"}


def test_ranking_has_every_algorithm_in_ascending_order_of_error(advice):
    ranking = advice.ranking
    assert ranking.columns.tolist() == ["error", "low", "high", "p_best", "seconds"]
    assert set(ranking.index) == set(get_portfolio(advice.table.task))
    assert ranking["error"].is_monotonic_increasing
    assert ranking["error"].between(ranking["low"], ranking["high"]).all()
    assert ranking["p_best"].sum() == pytest.approx(1)
    assert (ranking["seconds"] > 0).all()
    assert advice.best == ranking.index[0]
    assert advice.single_best in ranking.index
    assert all(reason.endswith(".") for reason in advice.reasons)


def test_recommend_prefers_linear_algorithms_only_on_linear_data():
    X, y = datasets.make_regression(300, 20, noise=20, random_state=0)
    assert sizeup.recommend(X, y).best in LINEAR_ALGORITHMS
    nonlinear_advice = sizeup.recommend(*datasets.make_friedman1(800, random_state=0))
    assert set(nonlinear_advice.ranking.index[:4]).isdisjoint(LINEAR_ALGORITHMS)
    circle_advice = sizeup.recommend(
        *datasets.make_circles(400, noise=0.08, factor=0.5, random_state=0)
    )
    assert {"logistic", "lda"} <= set(circle_advice.ranking.index[-3:])


def test_ranking_is_independent_of_row_order_column_order_and_n_jobs():
    frame = make_mixed_table(200)
    expected = sizeup.recommend(frame, target="sold", n_jobs=1).ranking
    actual = sizeup.recommend(frame.sort_values("sold").iloc[:, ::-1], target="sold", n_jobs=3)
    pd.testing.assert_frame_equal(actual.ranking, expected)


def test_recommend_raises_without_target():
    with pytest.raises(sizeup.InputError, match=r"--target.*'sold'"):
        sizeup.recommend(make_mixed_table())


@pytest.mark.parametrize(
    ("target", "metric", "scoring"),
    [
        ("sold", "accuracy", "accuracy"),
        ("sold", "balanced_accuracy", "balanced_accuracy"),
        ("sold", "roc_auc", "roc_auc"),
        ("sold", "log_loss", "neg_log_loss"),
        ("weight", "rmse", "neg_root_mean_squared_error"),
        ("weight", "mae", "neg_mean_absolute_error"),
    ],
)
def test_ranking_score_matches_cross_validated_metric(target, metric, scoring):
    frame = make_mixed_table(400)
    advice = sizeup.recommend(frame, target=target, metric=metric)
    name = "logistic" if target == "sold" else "ridge"
    scores = cross_val_score(advice.estimator(name), frame, frame[target], scoring=scoring)
    assert advice.ranking.loc[name, "score"] == pytest.approx(abs(scores.mean()), rel=0.12)
    assert advice.ranking["error"].is_monotonic_increasing


def test_recommend_raises_for_metric_of_other_task():
    with pytest.raises(sizeup.InputError, match="no metric 'mae'"):
        sizeup.recommend(make_mixed_table(), target="sold", metric="mae")


def test_recommend_extrapolates_errors_to_full_size_of_large_table():
    frame = sizeup.friedman(120_000, 6, seed=1)
    small_advice = sizeup.recommend(frame[:1000], target="y")
    full_advice = sizeup.recommend(frame, target="y")
    model = full_advice.estimator("hist_boosting").fit(frame[:100_000], frame["y"][:100_000])
    true_error = np.sqrt(1 - model.score(frame[100_000:], frame["y"][100_000:]))
    row = full_advice.ranking.loc["hist_boosting"]
    assert (
        row["low"] < true_error < row["high"] < small_advice.ranking.loc["hist_boosting", "error"]
    )
    # A linear model does not improve with more rows.
    assert full_advice.ranking.loc["ridge", "error"] == pytest.approx(0.52, abs=0.04)


@pytest.mark.parametrize("convert", [pd.Index, np.array, set, iter, pd.Series])
def test_drop_accepts_any_iterable_and_gives_valid_source(tmp_path, convert):
    path = tmp_path / "shop.csv"
    make_mixed_table().to_csv(path, index=False)
    advice = sizeup.recommend(path, target=np.int64(-1), drop=convert(["stock", "town"]))
    assert (
        advice.read_call_source
        == f"sizeup.read({str(path)!r}, target='sold', drop=['stock', 'town'])"
    )
    assert advice.table.n_features == 2


def test_numpy_integers_and_metric_none_equal_builtin_arguments():
    expected = sizeup.recommend(make_mixed_table(), target="sold", verify=1, seed=3, n_jobs=1)
    actual = sizeup.recommend(
        make_mixed_table(),
        target="sold",
        metric=None,
        verify=np.int8(1),
        seed=np.int64(3),
        n_jobs=np.int64(1),
    )
    pd.testing.assert_frame_equal(actual.ranking, expected.ranking)
    assert actual.code("random_forest") == expected.code("random_forest")
