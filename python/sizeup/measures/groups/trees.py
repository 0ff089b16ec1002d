"""The study's REGT: the sizes of pruned trees and rule lists, fitted to all the rows."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sizeup import learners
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.measures.engine.cache import MeasureRequest, request
from sizeup.measures.engine.citations import AMASYALI
from sizeup.measures.engine.registry import Intermediate, intermediate, measure
from sizeup.measures.groups.general import count_cfs_columns
from sizeup.measures.intermediates.columns import normalise_columns, normalise_target
from sizeup.utils.arrays import FloatArray, IntArray

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

study_measure = partial(measure, tasks=SUPERVISED_TASKS, citation=AMASYALI)

_MAX_MODELLED_CLASSES = 10


def select_modelled_classes(class_sizes: IntArray | FloatArray) -> IntArray:
    """Select the most frequent classes, to whose indicators regressors are fitted.

    The method is that of Frank et al. (1998). With two classes, one indicator is enough.
    """
    class_count = _MAX_MODELLED_CLASSES if len(class_sizes) > 2 else 1
    return np.argsort(-class_sizes, kind="stable")[:class_count]


def _fit_regressors(
    estimator_class: type[BaseEstimator], X: FloatArray, y: FloatArray | IntArray
) -> list[BaseEstimator]:
    """Fit one regressor to a numeric target, or one to the indicator of each modelled class."""
    targets = [y]
    if y.dtype.kind == "i":
        labels = select_modelled_classes(np.bincount(y.astype(int)))
        targets = [(y == label).astype(np.float64) for label in labels]
    return [estimator_class().fit(X, target) for target in targets]


@intermediate(normalise_columns, normalise_target)
def fit_m5p(X: FloatArray, y: FloatArray | IntArray) -> list[BaseEstimator]:
    return _fit_regressors(learners.M5PRegressor, X, y)


@intermediate(normalise_columns, normalise_target)
def fit_m5rules(X: FloatArray, y: FloatArray | IntArray) -> list[BaseEstimator]:
    return _fit_regressors(learners.M5RulesRegressor, X, y)


@intermediate(normalise_columns, normalise_target, request)
def fit_reptree(
    X: FloatArray, y: FloatArray | IntArray, request: MeasureRequest
) -> list[BaseEstimator]:
    has_classes = y.dtype.kind == "i"
    estimator_class = learners.REPTreeClassifier if has_classes else learners.REPTreeRegressor
    return [estimator_class(random_state=request.seed).fit(X, y)]


def _count_used_columns(model: BaseEstimator) -> int:
    return int(np.count_nonzero(model.coef_.any(axis=0)))


_DIVISORS = {
    "row": ("rows", Intermediate(len, (normalise_columns,))),
    "feature": ("columns", Intermediate(lambda X: X.shape[1], (normalise_columns,))),
    "cfs": ("columns that CFS keeps", count_cfs_columns),
}
"""The title and value of each count by which a size is divided, by the suffix of the measure."""


def _declare_size_measures(
    name: str,
    models: Intermediate[list[BaseEstimator]],
    get_size: Callable[[BaseEstimator], int],
    subject: str,
    divisor_names: Iterable[str] = _DIVISORS,
) -> None:
    """Declare the mean size of `models`, and its ratio to each of `divisor_names`."""

    @intermediate(models)
    def compute_mean_size(fitted_models: list[BaseEstimator]) -> float:
        return float(np.mean([get_size(model) for model in fitted_models]))

    study_measure(f"trees.{name}", compute_mean_size, meaning=f"The number of {subject}.")(
        lambda size: size
    )
    for divisor_name in divisor_names:
        title, divisor = _DIVISORS[divisor_name]
        study_measure(
            f"trees.{name}_per_{divisor_name}",
            compute_mean_size,
            divisor,
            meaning=f"The {subject}, over the {title}.",
        )(lambda size, count: size / count)


_declare_size_measures(
    "m5p_leaves", fit_m5p, lambda model: model.n_leaves_, "leaves of a model tree"
)
_declare_size_measures(
    "m5p_used",
    fit_m5p,
    _count_used_columns,
    "columns in a model tree's equations",
    ("feature", "cfs"),
)
_declare_size_measures(
    "m5rules_rules", fit_m5rules, lambda model: model.n_rules_, "rules of M5Rules"
)
_declare_size_measures(
    "m5rules_used",
    fit_m5rules,
    _count_used_columns,
    "columns in M5Rules' equations",
    ("feature", "cfs"),
)
_declare_size_measures(
    "reptree_nodes", fit_reptree, lambda model: model.n_nodes_, "nodes of a pruned tree"
)
