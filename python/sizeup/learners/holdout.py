"""The base of the estimators that are pruned on a holdout set."""

import numpy as np
from numpy.typing import ArrayLike

from sizeup.learners.base import Learner, ScaledTrainingData, resolve_random_state
from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import BoolArray
from sizeup.utils.validation import check_count


class HoldoutPrunedLearner(Learner):
    """A model that is grown on all folds but one, and pruned on the remaining fold."""

    splits_columns = True

    def __init__(
        self, *, min_samples_leaf: int = 2, n_folds: int = 3, random_state: RandomStateLike = None
    ) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.n_folds = n_folds
        self.random_state = random_state

    def _split_training_data(
        self, X: ArrayLike, y: ArrayLike
    ) -> tuple[ScaledTrainingData, BoolArray]:
        """Return the data and the mask of one random fold, stratified in classification."""
        check_count("min_samples_leaf", self.min_samples_leaf, 1)
        data = self._prepare_training_data(X, y)
        check_count("n_folds", self.n_folds, 2)
        order = resolve_random_state(self.random_state).permutation(len(data.y))
        if data.y.dtype.kind == "i":
            order = order[np.argsort(data.y[order], kind="stable")]
        holdout_mask = np.zeros(len(order), bool)
        holdout_mask[order[self.n_folds - 1 :: self.n_folds]] = True
        return data, holdout_mask
