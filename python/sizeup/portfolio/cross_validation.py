"""Cross-validating one algorithm on one sample, with every metric from the same fits."""

import time
from collections.abc import Sequence
from itertools import islice

import numpy as np
from sklearn import config_context, metrics
from sklearn.base import BaseEstimator

from sizeup.data.sample import Sample
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT, iter_repeated_splits
from sizeup.model_selection.metrics import Metric
from sizeup.portfolio.registry import Algorithm
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.formatting import format_exception
from sizeup.utils.warning_filters import ignore_warnings

_MIN_PROBABILITY = 1e-4
"""Log loss clips probabilities to this, or one wrong pure leaf would dominate it."""

type _Targets = FloatArray | IntArray


def cross_validate(
    algorithm: Algorithm,
    sample: Sample,
    seed: int = 0,
    fold_count: int = DEFAULT_FOLD_COUNT,
    repeat_count: int = 1,
    user_metrics: Sequence[Metric] = (),
    metric_failures: dict[str, str] | None = None,
    test_fold_count: int | None = None,
) -> list[dict[str, float]]:
    """Return each fold's scores and fit time. Imputation, scaling and tuning are fitted per fold.

    A user metric that fails on any fold has no scores, and its reason is put in `metric_failures`.
    """
    if metric_failures is None:
        metric_failures = {}
    is_built_in = algorithm.is_built_in
    y = _encode_targets(sample, order_by_frequency=bool(user_metrics) or not is_built_in)
    # Built-in algorithms use one thread, whose CPU time does not depend on the machine's load.
    clock = time.process_time if is_built_in else time.perf_counter
    splits = iter_repeated_splits(sample, fold_count, repeat_count, seed)
    fold_scores = []
    for train_indices, test_indices in islice(splits, test_fold_count):
        with (
            ignore_warnings(),  # A solver that does not converge is judged by its score.
            config_context(skip_parameter_validation=is_built_in, transform_output="default"),
        ):
            model = algorithm.build_pipeline(sample, seed)
            start_time = clock()
            model.fit(sample.values[train_indices], y[train_indices])
            scores = {"fit_seconds": clock() - start_time}
            scores |= _score_model(
                model, sample.values[test_indices], y[test_indices], sample.n_classes, is_built_in
            )
            for metric in user_metrics:
                try:  # Indexing copies the arrays, so a scorer that modifies them affects no other.
                    scores[metric.name] = _apply_metric(
                        metric, model, sample.values[test_indices], y[test_indices]
                    )
                except Exception as error:
                    metric_failures.setdefault(metric.name, format_exception(error))
        fold_scores.append(scores)
    return [
        {name: score for name, score in scores.items() if name not in metric_failures}
        for scores in fold_scores
    ]


def compute_regression_scores(y_true: _Targets, y_pred: FloatArray) -> dict[str, float]:
    """Return the RMSE and MAE, in the target's unit."""
    return {
        "rmse": float(metrics.root_mean_squared_error(y_true, y_pred)),
        "mae": float(metrics.mean_absolute_error(y_true, y_pred)),
    }


def compute_classification_scores(
    y_true: IntArray, y_pred: IntArray, probabilities: FloatArray | None
) -> dict[str, float]:
    """Score predictions. Balanced accuracy and one-vs-rest AUC cover the classes in `y_true`."""
    is_correct = y_pred == y_true
    present_classes = np.unique(y_true)
    recalls = [is_correct[y_true == label].mean() for label in present_classes]
    scores = {
        "error_rate": 1 - float(is_correct.mean()),
        "balanced_accuracy": float(np.mean(recalls)),
    }
    if probabilities is None:
        return scores
    if not np.isfinite(probabilities).all():
        raise ValueError("the predicted probabilities are not finite")
    true_probabilities = probabilities[np.arange(len(y_true)), y_true]
    scores["log_loss"] = -float(np.log(np.maximum(true_probabilities, _MIN_PROBABILITY)).mean())
    if len(present_classes) > 1:
        indicators = y_true[:, None] == present_classes
        auc = metrics.roc_auc_score(indicators, probabilities[:, present_classes])
        scores["roc_auc"] = float(auc)
    return scores


def _encode_targets(sample: Sample, order_by_frequency: bool) -> _Targets:
    if sample.task != "classification":
        return sample.y
    labels = sample.labels
    if not order_by_frequency:
        return labels
    # Scorers and class weights treat 1 as the positive class, so the most frequent class is 0.
    classes_by_frequency = np.argsort(-np.bincount(labels), kind="stable")
    frequency_ranks = np.argsort(classes_by_frequency)
    return frequency_ranks[labels]


def _score_model(
    model: BaseEstimator, X: FloatArray, y_true: _Targets, class_count: int, is_built_in: bool
) -> dict[str, float]:
    if class_count == 0:
        return compute_regression_scores(y_true, model.predict(X))
    probabilities = None
    if hasattr(model, "predict_proba"):
        probabilities = np.zeros((len(X), class_count))
        probabilities[:, model.classes_] = model.predict_proba(X)
    # Built-in algorithms predict their most probable class, which a user's estimator need not.
    if is_built_in and probabilities is not None:
        y_pred = probabilities.argmax(axis=1)
    else:
        y_pred = np.ravel(model.predict(X))
    return compute_classification_scores(np.asarray(y_true, np.int64), y_pred, probabilities)


def _apply_metric(metric: Metric, model: BaseEstimator, X: FloatArray, y_true: _Targets) -> float:
    score = float(metric.scorer(model, X, y_true))
    if not np.isfinite(score):
        raise ValueError("the score is not finite")
    return score
