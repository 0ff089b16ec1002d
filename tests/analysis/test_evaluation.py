"""`evaluate` and its bootstrap."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.analysis.evaluation import bootstrap_ratio
from sizeup.metamodels.training_data import MetaTrainingData


def test_evaluate_meets_gap_closed_thresholds_on_shipped_knowledge_base():
    summary = sizeup.evaluate(repeats=1)
    # The project's minimum requirements.
    assert (summary.loc["regression", ["gap_closed", "gap_closed_top3"]] > [0.65, 0.9]).all()
    assert (summary.loc["classification", ["gap_closed", "gap_closed_top3"]] > [0.5, 0.8]).all()
    assert (summary["gap_closed_top3"] > summary["gap_closed_fixed3"]).drop("clustering").all()
    clustering = summary.loc["clustering"]
    assert clustering["gap_closed"] > max(0.15, clustering["gap_closed_silhouette"])
    assert summary["coverage"].between(0.85, 0.95).all()


def test_evaluate_closes_no_gap_if_errors_are_random(monkeypatch):
    """Duplicates in one family share random errors, which only leakage could predict."""
    data = MetaTrainingData.build_for_advice(sizeup.KnowledgeBase.open(), "classification")
    subset = data.take_rows(data.scored_mask & (np.arange(len(data)) % 3 == 0))
    noise = np.random.default_rng(0).uniform(0.2, 0.3, subset.errors.shape)
    subset = replace(subset, raw_errors=subset.errors * 0 + noise)
    frames = (subset.tables, subset.measures, subset.errors, subset.fit_seconds)
    doubled_frames = (pd.concat([frame, frame.rename("{} copy".format)]) for frame in frames)
    doubled = MetaTrainingData(subset.task, subset.error_scale, *doubled_frames)
    monkeypatch.setattr(MetaTrainingData, "build_for_advice", lambda *_: doubled)
    monkeypatch.setattr(sizeup.KnowledgeBase, "datasets", lambda *_: doubled.tables)
    assert sizeup.evaluate(repeats=1)["gap_closed"].item() < 0.2


def test_bootstrap_keeps_resamples_where_advice_loses_to_perfect_baseline():
    gains = pd.Series([1.0, -0.1, -0.1])
    regrets = pd.Series([1.0, 0.0, 0.0])
    # (2/3) ** 3 of the resamples lack the first family.
    ratio, low, _ = bootstrap_ratio(gains, regrets, pd.Series(list("abc")), 0)
    assert ratio == pytest.approx(0.8)
    assert low == -np.inf


def test_evaluate_suggests_correction_of_misspelt_task():
    with pytest.raises(sizeup.InputError, match="Did you mean 'regression'"):
        sizeup.evaluate(task="regresion")
