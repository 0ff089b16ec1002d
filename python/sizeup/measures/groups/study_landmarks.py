"""The study's RMSE group: the ten-fold errors of its learners, and the same for classes."""

from functools import partial

import numpy as np

from sizeup import learners
from sizeup.data.sample import Sample
from sizeup.learners.linear_svm import fit_linear_svr
from sizeup.measures.engine.citations import AMASYALI
from sizeup.measures.engine.histograms import OVERFLOW_REASON
from sizeup.measures.engine.registry import (
    CLASSIFICATION,
    REGRESSION,
    Intermediate,
    Undefined,
    measure,
)
from sizeup.measures.groups.trees import select_modelled_classes
from sizeup.measures.landmarking.folds import LandmarkFolds, landmark_rows, study_folds
from sizeup.measures.landmarking.landmarkers import Fold
from sizeup.utils.arrays import FloatArray, UnitRange, compute_std
from sizeup.utils.warning_filters import ignore_warnings

STUDY_LEARNERS = {
    "m5rules": "M5Rules",
    "m5p": "a model tree",
    "stump": "a single split",
    "pls1": "partial least squares with one component",
    "pls2": "partial least squares with two components",
    "slr": "a line in the best column",
    "smo": "a linear support vector machine",
    "svm": "a support vector machine with a Gaussian kernel",
    "ibk": "the nearest neighbour",
    "zeror": "a constant",
    "reptree": "a tree pruned on held-out rows",
    "rbf": "a network of two radial basis functions",
    "conjunctive_rule": "one rule",
    "lms": "least median of squares",
    "kstar": "K*",
    "isotonic": "a monotone curve in the best column",
    "linear": "stepwise linear regression",
    "pls3": "partial least squares with three components",
    "pls4": "partial least squares with four components",
    "pls5": "partial least squares with five components",
    "bagging": "ten pruned trees on resampled rows",
    "random_subspace": "ten pruned trees on half of the columns each",
    "attribute_selected": "a model tree on the columns that CFS keeps",
}
"""The title of each learner, by name."""


def get_error_measure_name(learner: str, task: str) -> str:
    """Return the name of the measure that holds the error of one of `STUDY_LEARNERS`."""
    prefix = "rmse" if task == "regression" else "error"
    return f"landmarks.{prefix}_{learner}"


def _predict_estimator(name: str, fold: Fold, y: FloatArray) -> FloatArray:
    model = learners.study_learners(fold.train.shape[1], fold.seed)[name]
    if hasattr(model, "n_jobs"):
        model.n_jobs = 1  # The folds already run in parallel.
    return model.fit(fold.train, y).predict(fold.test)


def _predict_pls(name: str, fold: Fold, y: FloatArray) -> FloatArray:
    """Predict from the columns in their original units, since Weka's PLS only centres them."""
    relative_stds = fold.stds / (fold.stds.max() or 1.0)
    centred = (fold.train - fold.train.mean(axis=0)) * relative_stds
    largest_columns = np.argsort(-relative_stds, kind="stable")[:30]
    rank = np.linalg.matrix_rank(centred[:, largest_columns], rtol=1e-7)
    if not rank or np.abs((y - y.mean()) @ centred).max() < 1e-9:
        return np.full(len(fold.test), y.mean())
    model = learners.study_learners(int(rank))[name]
    return model.fit(fold.train * relative_stds, y).predict(fold.test * relative_stds)


def _predict_smo(fold: Fold, y: FloatArray) -> FloatArray:
    """Predict as the study's "smo" does, with a solver that is not quadratic in the row count."""
    input_range = UnitRange.from_values(fold.train)
    target_range = UnitRange.from_values(y)
    plane = fit_linear_svr(input_range.apply(fold.train), target_range.apply(y), 0.001)
    return target_range.invert(input_range.apply(fold.test) @ plane[:-1] + plane[-1])


def _predict_regression(name: str, fold: Fold, y: FloatArray) -> FloatArray:
    """Fit the learner `name` to the training targets `y`, and predict the test rows."""
    if name == "smo":
        return _predict_smo(fold, y)
    if name.startswith("pls"):
        return _predict_pls(name, fold, y)
    return _predict_estimator(name, fold, y)


def _predict_fold(name: str, fold: Fold) -> FloatArray:
    """Predict the target, or a score for each class."""
    targets = fold.targets
    if targets.shape[1] == 1:
        return _predict_regression(name, fold, targets[:, 0])[:, None]
    scores = np.full((len(fold.test), targets.shape[1]), -np.inf)
    if name in ("reptree", "kstar"):
        classifiers = {
            "reptree": learners.REPTreeClassifier(random_state=fold.seed),
            "kstar": learners.KStarClassifier(n_jobs=1),
        }
        classifier = classifiers[name].fit(fold.train, targets.argmax(axis=1))
        scores[:, classifier.classes_] = classifier.predict_proba(fold.test)
        return scores
    if targets.shape[1] == 2:
        scores[:] = 0.5  # Only one class is modelled, and it is predicted above this threshold.
    for label in select_modelled_classes(targets.sum(axis=0)):
        scores[:, label] = _predict_regression(name, fold, targets[:, label])
    return scores


def _compute_error(name: str, folds: LandmarkFolds) -> float:
    with ignore_warnings():  # For example, PLS warns on an exact fit.
        predictions = folds.map_folds(partial(_predict_fold, name))
        return folds.compute_error(predictions)


def _convert_to_target_units(error: float, sample: Sample) -> float:
    rmse = error * compute_std(sample.y)
    if not np.isfinite(rmse):
        raise Undefined(OVERFLOW_REASON)
    return rmse


def _declare_error_measures(name: str, title: str) -> None:
    error = Intermediate(partial(_compute_error, name), (study_folds,))
    measure(
        get_error_measure_name(name, "regression"),
        error,
        landmark_rows,
        meaning=f"The ten-fold RMSE, in the target's units, of {title}.",
        tasks=REGRESSION,
        citation=AMASYALI,
        unit_free=False,
    )(_convert_to_target_units)
    measure(
        get_error_measure_name(name, "classification"),
        error,
        meaning=f"The ten-fold error rate of {title}.",
        tasks=CLASSIFICATION,
        citation=AMASYALI,
        unit_free=not name.startswith("pls"),
    )(lambda error_rate: error_rate)


for _name, _title in STUDY_LEARNERS.items():
    _declare_error_measures(_name, _title)
