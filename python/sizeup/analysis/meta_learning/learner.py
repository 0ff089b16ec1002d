"""A scikit-learn estimator as a meta-learner, together with its fitted preprocessing."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.ensemble import BaggingRegressor, ExtraTreesRegressor, VotingRegressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.utils import get_tags

from sizeup.analysis.meta_learning.targets import ErrorTarget, MetaTarget
from sizeup.learners.base import clone_with_seed
from sizeup.learners.cfs import CFSSelector
from sizeup.learners.m5 import M5PRegressor
from sizeup.preprocessing.encoding import Encoding
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_exception
from sizeup.utils.warning_filters import ignore_warnings


def resolve_learner(learner: BaseEstimator | None, target: MetaTarget, seed: int) -> BaseEstimator:
    """Return a seeded clone of `learner`, or of the default learner for `target`."""
    if learner is None:
        learner = _build_default_learner(target)
    if not hasattr(learner, "__sklearn_tags__") or isinstance(learner, type):
        raise InputError(f"learner must be a scikit-learn estimator; got {learner!r}.")
    if not (is_regressor(learner) or (is_classifier(learner) and target.has_classes)):
        expected = "a classifier or a regressor" if target.has_classes else "a regressor"
        raise InputError(
            f"This kind of meta-dataset needs {expected} as learner; got {type(learner).__name__}."
        )
    return clone_with_seed(learner, seed)


@dataclass(frozen=True, eq=False)
class FittedMetaLearner:
    """Imputation, standardisation, clipping to the training range, selection, and a model."""

    encoding: Encoding
    bounds: tuple[FloatArray, FloatArray]
    selected_mask: BoolArray
    model: BaseEstimator | None
    """None if the training tables have a single class."""
    constant_outputs: FloatArray
    """The first training table's targets, which are predicted if `model` is None."""

    @classmethod
    def fit(
        cls,
        learner: BaseEstimator,
        X: FloatArray,
        target: MetaTarget,
        row_mask: BoolArray,
        select: bool,
    ) -> FittedMetaLearner:
        X = X[row_mask]
        targets = target.training_targets[row_mask]
        column_count = X.shape[1]
        encoding = Encoding.fit(X, np.zeros(column_count, bool))
        inputs = encoding.apply(X)[:, :column_count]
        if select:
            selected_mask = _select_columns(inputs, targets, target.has_classes)
        else:
            selected_mask = np.ones(column_count, bool)
        model = _fit_model(clone(learner), inputs[:, selected_mask], targets)
        bounds = (inputs.min(axis=0), inputs.max(axis=0))
        return cls(encoding, bounds, selected_mask, model, targets[0])

    def predict_outputs(self, X: FloatArray) -> FloatArray:
        """Return the predicted training targets; for a classifier, 1 minus each probability."""
        row_count, column_count = X.shape
        if self.model is None:
            return np.tile(self.constant_outputs, (row_count, 1))
        encoded = self.encoding.apply(X)[:, :column_count]
        inputs = encoded.clip(*self.bounds)[:, self.selected_mask]
        if not is_classifier(self.model):
            return np.reshape(self.model.predict(inputs), (row_count, -1))
        outputs = np.ones((row_count, len(self.constant_outputs)))
        if hasattr(self.model, "predict_proba"):
            outputs[:, self.model.classes_] -= self.model.predict_proba(inputs)
        else:
            outputs[np.arange(row_count), self.model.predict(inputs)] = 0
        return outputs


def _build_default_learner(target: MetaTarget) -> BaseEstimator:
    """Return extra trees; for an error, averaged with model trees, which fit linear trends."""
    trees = ExtraTreesRegressor(50, max_features=0.3)
    if not isinstance(target, ErrorTarget):
        return trees
    model_trees = BaggingRegressor(M5PRegressor(), 20, max_features=0.5, bootstrap=False)
    return VotingRegressor([("trees", trees), ("model_trees", model_trees)])


def _select_columns(inputs: FloatArray, targets: FloatArray, has_classes: bool) -> BoolArray:
    """Return the mask of the columns that CFS selects for any target, or of all if none is."""
    task = "classification" if has_classes else "regression"
    target_vectors = [targets.argmin(axis=1)] if has_classes else list(targets.T)
    masks = [CFSSelector(task=task).fit(inputs, y).support_ for y in target_vectors]
    return np.any(masks, axis=0) if np.any(masks) else np.ones(inputs.shape[1], bool)


def _fit_model(
    model: BaseEstimator, inputs: FloatArray, targets: FloatArray
) -> BaseEstimator | None:
    if is_classifier(model):
        y = targets.argmin(axis=1)
        if np.ptp(y) == 0:
            return None
    else:
        y = targets if targets.shape[1] > 1 else targets[:, 0]
        if y.ndim > 1 and not get_tags(model).target_tags.multi_output:
            model = MultiOutputRegressor(model)
    try:
        with ignore_warnings():  # A poor fit shows in the held-out score.
            return model.fit(inputs, y)
    except ValueError as error:
        raise InputError(
            f"The learner failed on {len(y)} tables: {format_exception(error)}"
        ) from error
