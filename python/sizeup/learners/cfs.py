"""Correlation-based feature selection as a scikit-learn selector."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sizeup.data.target import check_task
from sizeup.learners.base import Learner, validate_training_arrays
from sizeup.learners.cfs_search import select_columns
from sizeup.utils.arrays import BoolArray
from sizeup.utils.validation import check_count


class CFSSelector(SelectorMixin, Learner):
    """Select columns that correlate with the target and little with each other (Hall 1999).

    It uses the paper's merit, which is scale-invariant. Weka's weights columns by their standard
    deviation, and agrees on standardised ones. For classes, relevance is the correlation ratio.

    Parameters
    ----------
    max_stale_steps : int, default=5
        The best-first search stops after this many steps without an improvement.
    locally_predictive : bool, default=True
        Whether to add each column that correlates more with the target than with any selected one.
    task : {"classification", "regression"}, default=None
        If None, only text and boolean targets are classes. Two classes give the same result in
        either task.

    Attributes
    ----------
    support_ : ndarray of bool
        Whether each column is selected.
    merit_ : float
        The merit of the subset that the search found.
    """

    def __init__(
        self, *, max_stale_steps: int = 5, locally_predictive: bool = True, task: str | None = None
    ) -> None:
        self.max_stale_steps = max_stale_steps
        self.locally_predictive = locally_predictive
        self.task = task

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Select the columns."""
        check_count("max_stale_steps", self.max_stale_steps, 1)
        X, y = validate_training_arrays(self, X, y)
        default_task = "regression" if y.dtype.kind in "fiu" else "classification"
        task = check_task(self.task) or default_task
        targets = (
            np.unique(y, return_inverse=True)[1] if task == "classification" else y.astype(float)
        )
        selected_columns, self.merit_ = select_columns(
            X, targets, self.max_stale_steps, self.locally_predictive
        )
        self.support_ = np.isin(np.arange(X.shape[1]), selected_columns)
        return self

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        selected_names = np.array(feature_names)[self.support_]
        return [f"keeps {', '.join(selected_names)} (merit {self.merit_:.3f})"]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
