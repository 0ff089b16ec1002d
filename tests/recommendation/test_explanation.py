"""The cautions, explanations and hardness of advice."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.metrics import roc_auc_score

import sizeup
from sizeup.reports.dispatch import render_result_text


def test_recommend_reports_no_signal_on_random_target():
    rng = np.random.default_rng(0)
    advice = sizeup.recommend(rng.normal(size=(500, 8)), rng.normal(size=500))
    assert advice.hardness.summary.startswith("Very hard")
    assert advice.reasons[0].startswith("Nothing is expected to beat")


def test_recommend_warns_if_no_better_than_majority_class():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 5))
    y = np.where(rng.random(2000) < 1 / (1 + np.exp(3.6 - X[:, 0])), "ill", "well")
    advice = sizeup.recommend(X, y)
    assert not advice.hardness.beats_baseline
    assert "guessing the majority, 'well'" in advice.reasons[0]
    assert "little or no better" in advice.reasons[0]
    text_before_cautions = render_result_text(advice).partition("!")[0]
    assert "no better than guessing" in " ".join(text_before_cautions.split())
    # The first column ranks the rows, and its AUC is an upper bound on any model's.
    auc_advice = sizeup.recommend(X, y, metric="roc_auc")
    assert auc_advice.hardness.beats_baseline
    expected = roc_auc_score(y == "ill", X[:, 0])
    assert auc_advice.ranking["score"].iloc[0] == pytest.approx(expected, abs=0.05)


def test_cautions_report_table_outside_reference_range():
    X, y = datasets.make_blobs(1500, 4, centers=250, random_state=0)
    novel_advice = sizeup.recommend(X, y, task="classification")
    assert any(
        "unlike any known one: it has 250 classes" in sentence for sentence in novel_advice.cautions
    )
    assert sizeup.recommend(*datasets.load_wine(return_X_y=True)).cautions == []


def test_reasons_name_measures_with_largest_attribution():
    X, y = datasets.make_regression(300, 20, noise=20, random_state=0)
    advice = sizeup.recommend(X, y)
    assert advice.comparison_pair == (advice.best, advice.single_best)
    assert "landmarks.forest" in advice.attributions.index[:3]
    assert any("random forest fell further behind" in sentence for sentence in advice.reasons)
