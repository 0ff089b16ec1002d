"""Estimators that call `recommend` inside `fit`, and fit the best algorithm."""

from collections.abc import Mapping
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from sizeup.knowledge.reader import KnowledgeBase
from sizeup.learners.base import resolve_random_state
from sizeup.learners.raw_input import RawInputEstimator
from sizeup.portfolio.user_algorithms import AlgorithmsLike
from sizeup.recommendation.explanation.cautions import MAX_FIT_SECONDS
from sizeup.recommendation.recommender import recommend
from sizeup.recommendation.result import Advice
from sizeup.utils.argument_types import FrameLike, PathLike, RandomStateLike, VectorLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_exception
from sizeup.utils.validation import check_number
from sizeup.utils.warning_filters import warn_user

_SHARED_DOCSTRING = """

    It takes raw rows: text, dates and missing values are parsed as by `sizeup.read`, and rows
    without a target are excluded. The fitted object retains no more rows than its model does.

    Parameters
    ----------
    metric, verify, budget, knowledge, algorithms, n_jobs
        As for `sizeup.recommend`, except that `verify` defaults to 3.
    fit_limit : float, default=3600
        An algorithm whose expected fit time in seconds exceeds this is skipped.
    random_state : int, RandomState or None, default=0
        The seed of samples, folds and the fitted model.

    Attributes
    ----------
    best_ : str
        The algorithm that was fitted.
    estimator_ : sklearn.pipeline.Pipeline
        Its fitted pipeline.
    ranking_, reasons_, notes_
        Those of the `Advice`.
    """


class _AutoEstimator(RawInputEstimator):
    def __init__(
        self,
        *,
        metric: str | Mapping[str, object] | None = "error",
        verify: int = 3,
        budget: float | None = None,
        fit_limit: float = MAX_FIT_SECONDS,
        knowledge: PathLike | KnowledgeBase | None = None,
        algorithms: AlgorithmsLike = (),
        random_state: RandomStateLike = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.verify = verify
        self.budget = budget
        self.fit_limit = fit_limit
        self.knowledge = knowledge
        self.algorithms = algorithms
        self.random_state = random_state
        self.n_jobs = n_jobs

    @entry_point
    def fit(self, X: FrameLike, y: VectorLike) -> Self:
        """Rank the algorithms, verify the top ones, and fit the best to all rows.

        Parameters
        ----------
        X : frame or array
            The raw rows.
        y : array-like
            The target of each row.

        Returns
        -------
        self : object
            The fitted estimator.

        Raises
        ------
        InputError
            If a parameter or the data is invalid, or if no ranked algorithm can be fitted.
        """
        check_number("fit_limit", self.fit_limit, 0)
        table, targets = self._read_training_table(X, y)
        advice = recommend(
            table,
            metric=self.metric,
            verify=self.verify,
            budget=self.budget,
            knowledge=self.knowledge,
            algorithms=self.algorithms,
            seed=self._resolve_seed(),
            n_jobs=self.n_jobs,
        )
        self.ranking_ = advice.ranking
        self.reasons_ = advice.reasons
        self.notes_ = advice.notes
        is_imbalanced = any(note.kind == "imbalance" for note in table.notes)
        if is_imbalanced and not advice.hardness.beats_baseline:
            warn_user(" ".join(advice.cautions))  # Its high accuracy would be misleading.
        self._fit_best_algorithm(advice, targets)
        return self

    def _resolve_seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(resolve_random_state(self.random_state).randint(2**31))

    def _fit_best_algorithm(self, advice: Advice, y: ArrayLike) -> None:
        """Fit the first ranked algorithm that is within `fit_limit` and does not raise."""
        ranking = advice.ranking
        table = advice.table
        is_usable = ranking.index.isin(advice.algorithms) & np.isfinite(ranking["error"])
        fit_seconds = ranking.loc[is_usable, "seconds"]
        max_seconds = max(self.fit_limit, fit_seconds.min())
        failures = []
        for name in fit_seconds.index[fit_seconds <= max_seconds]:
            pipeline = advice.estimator(name)
            try:
                pipeline[1:].fit(table.values, y)  # The values are parsed already.
            except ValueError as error:
                failures.append(f"{name}: {format_exception(error)}")
                warn_user(f"Skipped {failures[-1]}")
            else:
                pipeline[0].fit(table.schema.build_frame(table.values[:0], None))
                self.best_ = name
                self.estimator_ = pipeline
                return
        raise InputError(f"No ranked algorithm could be fitted. {' '.join(failures[:1])}")


class AutoRegressor(RegressorMixin, _AutoEstimator):
    __doc__ = "The regressor that sizeup recommends for the training data." + _SHARED_DOCSTRING

    @entry_point
    def predict(self, X: FrameLike) -> FloatArray:
        """Predict the target with the fitted algorithm.

        Parameters
        ----------
        X : frame or array
            The raw rows.

        Returns
        -------
        y : ndarray of shape (n_rows,)
            The predictions.
        """
        rows = self._validate_rows(X, "estimator_")
        return np.ravel(self.estimator_.predict(rows))


class AutoClassifier(ClassifierMixin, _AutoEstimator):
    __doc__ = "The classifier that sizeup recommends for the training data." + _SHARED_DOCSTRING

    @entry_point
    def predict(self, X: FrameLike) -> NDArray[np.generic]:
        """Predict the class with the fitted algorithm.

        Parameters
        ----------
        X : frame or array
            The raw rows.

        Returns
        -------
        y : ndarray of shape (n_rows,)
            Labels from `classes_`.
        """
        rows = self._validate_rows(X, "estimator_")
        return self.classes_[self.estimator_.predict(rows)]

    @entry_point
    def predict_proba(self, X: FrameLike) -> FloatArray:
        """Predict the class probabilities with the fitted algorithm.

        Parameters
        ----------
        X : frame or array
            The raw rows.

        Returns
        -------
        probabilities : ndarray of shape (n_rows, n_classes)
            The columns are in the order of `classes_`.
        """
        rows = self._validate_rows(X, "estimator_")
        return self.estimator_.predict_proba(rows)
