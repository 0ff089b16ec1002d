"""Fitting and scoring the portfolio's algorithms."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import sizeup
from scripts.generated import generate_table
from sizeup.model_selection.folds import assign_folds, iter_splits
from sizeup.portfolio.cross_validation import compute_classification_scores, cross_validate
from sizeup.portfolio.registry import get_portfolio

SUPERVISED_ALGORITHMS = [
    *get_portfolio("classification").values(),
    *get_portfolio("regression").values(),
]


def make_sample(frame, task=None):
    full_sample = sizeup.read(frame, target="y", task=task).to_sample()
    return full_sample.subsample_in_canonical_order(None, 0)


@pytest.mark.parametrize(
    "algorithm", SUPERVISED_ALGORITHMS, ids=lambda algorithm: f"{algorithm.task}-{algorithm.name}"
)
@pytest.mark.filterwarnings("ignore")
def test_pipeline_fits_tiny_table_with_singleton_class(algorithm):
    frame = pd.DataFrame({"x": [0.1, 0.5, np.nan, 0.7, 0.2, 0.9, 0.4], "y": [0, 0, 0, 1, 1, 1, 2]})
    sample = make_sample(frame, task=algorithm.task)
    predicted = (
        algorithm.build_pipeline(sample).fit(sample.values, sample.y).predict([[0.3], [np.nan]])
    )
    assert predicted.shape == (2,)
    assert np.isfinite(predicted).all()


def test_cross_validate_scores_only_holdout_rows():
    sample = make_sample(generate_table("regression", "linear"))
    ridge = get_portfolio("regression")["ridge"]
    folds = zip(cross_validate(ridge, sample), iter_splits(assign_folds(sample)), strict=True)
    for scores, (train, test) in folds:
        model = ridge.build_pipeline(sample).fit(sample.values[train], sample.y[train])
        residuals = model.predict(sample.values[test]) - sample.y[test]
        assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(residuals**2)))
        assert scores["mae"] == pytest.approx(np.abs(residuals).mean())


def test_classification_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y_true = rng.integers(3, size=80)
    probabilities = rng.dirichlet([2, 2, 2], 80)
    y_pred = probabilities.argmax(axis=1)
    assert compute_classification_scores(y_true, y_pred, probabilities) == pytest.approx(
        {
            "error_rate": metrics.zero_one_loss(y_true, y_pred),
            "balanced_accuracy": metrics.balanced_accuracy_score(y_true, y_pred),
            "log_loss": metrics.log_loss(y_true, probabilities),
            "roc_auc": metrics.roc_auc_score(y_true, probabilities, multi_class="ovr"),
        }
    )


def test_cross_validate_does_not_leak_duplicate_rows():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 4))).assign(y=rng.choice(["a", "b"], 150))
    folds = cross_validate(
        get_portfolio("classification")["knn"], make_sample(pd.concat([noise] * 3))
    )
    assert np.mean([fold["error_rate"] for fold in folds]) > 0.38
