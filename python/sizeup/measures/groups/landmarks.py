"""Landmarks: the cross-validated errors of fast learners, and their ranks, curves and ratios."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations

import numpy as np

from sizeup import _core
from sizeup.data.target import SUPERVISED_TASKS, Task
from sizeup.measures.engine.citations import LANDMARKING, RELATIVE
from sizeup.measures.engine.registry import CLASSIFICATION, Intermediate, intermediate, measure
from sizeup.measures.landmarking import landmarkers
from sizeup.measures.landmarking.folds import LandmarkFolds, landmark_folds, thin_training_rows
from sizeup.measures.landmarking.landmarkers import Fold, TreeEnsembleParameters
from sizeup.measures.landmarking.losses import ERROR_OFFSET, OTHER_LOSSES, to_log_error
from sizeup.utils.arrays import FloatArray

type Predictions = Intermediate[list[FloatArray]]
"""A landmarker's predictions for the test rows of each fold."""


@intermediate(landmark_folds)
def bin_folds(folds: LandmarkFolds) -> _core.TreeFolds:
    arrays = [(fold.train, fold.targets, fold.test) for fold in folds.folds]
    return _core.TreeFolds(arrays, folds.thread_count)


def _declare_predictions(
    predict: Callable[[Fold], FloatArray], is_cheap: bool = False
) -> Predictions:
    return Intermediate(lambda folds: folds.map_folds(predict, is_cheap), (landmark_folds,))


def _declare_tree_predictions(
    configure: Callable[[LandmarkFolds], TreeEnsembleParameters],
) -> Predictions:
    def predict_trees(binned_folds: _core.TreeFolds, folds: LandmarkFolds) -> list[FloatArray]:
        return binned_folds.predict(configure(folds), folds.folds[0].seed)

    return Intermediate(predict_trees, (bin_folds, landmark_folds))


def _declare_univariate_predictions(
    select_column: Callable[[Fold], int], predict: Callable[[Fold], FloatArray]
) -> Predictions:
    def predict_from_column(fold: Fold) -> FloatArray:
        column_indices = [select_column(fold)]
        train = fold.train[:, column_indices].copy()
        test = fold.test[:, column_indices].copy()
        return predict(replace(fold, train=train, test=test))

    return _declare_predictions(predict_from_column, is_cheap=True)


def _select_random_column(fold: Fold) -> int:
    rng = np.random.default_rng([fold.seed, 5])
    return int(rng.integers(fold.train.shape[1]))


def _compute_max_features(folds: LandmarkFolds, regression_fraction: float) -> int:
    """Return the portfolio forests' `max_features`, with a limit that keeps wide tables fast."""
    column_count = folds.folds[0].train.shape[1]
    if folds.is_classification:
        max_features = np.sqrt(column_count)
    else:
        max_features = column_count * regression_fraction
    return int(np.clip(max_features, 1, 40))


def _configure_extra_trees(folds: LandmarkFolds) -> TreeEnsembleParameters:
    return TreeEnsembleParameters(
        tree_count=24, max_features=_compute_max_features(folds, 1.0), random_thresholds=True
    )


def _configure_forest(folds: LandmarkFolds) -> TreeEnsembleParameters:
    return TreeEnsembleParameters(
        tree_count=24,
        min_samples_leaf=1 if folds.is_classification else 2,
        max_features=_compute_max_features(folds, 0.5),
        bootstrap=True,
    )


def _configure_boosting(folds: LandmarkFolds, max_depth: int) -> TreeEnsembleParameters:
    row_count, column_count = folds.folds[0].train.shape
    return TreeEnsembleParameters(
        tree_count=60,
        max_depth=max_depth,
        min_samples_leaf=int(np.clip(row_count // 25, 2, 10)),
        max_features=int(np.clip((column_count + 1) // 2, 1, 30)),
        learning_rate=0.6 / max_depth,
    )


@dataclass(frozen=True)
class Landmarker:
    """A fast learner. Its `title` completes the meanings of its measures."""

    title: str
    predictions: Predictions
    tasks: tuple[Task, ...] = SUPERVISED_TASKS


LANDMARKERS = {
    "guess": Landmarker(
        "always predicting the mean or the most frequent class",
        _declare_predictions(landmarkers.predict_baseline, is_cheap=True),
    ),
    "linear": Landmarker(
        "a linear model", _declare_predictions(landmarkers.predict_linear, is_cheap=True)
    ),
    "sparse_linear": Landmarker(
        "a linear model of five columns",
        _declare_predictions(landmarkers.predict_sparse_linear, is_cheap=True),
    ),
    "lda": Landmarker(
        "a linear discriminant",
        _declare_predictions(landmarkers.predict_lda, is_cheap=True),
        CLASSIFICATION,
    ),
    "naive_bayes": Landmarker(
        "naive Bayes",
        _declare_predictions(landmarkers.predict_naive_bayes, is_cheap=True),
        CLASSIFICATION,
    ),
    "additive": Landmarker(
        "a sum of one curve for each column", _declare_predictions(landmarkers.predict_additive)
    ),
    "quadratic": Landmarker(
        "a quadratic model", _declare_predictions(landmarkers.predict_quadratic)
    ),
    "kernel": Landmarker(
        "a Gaussian kernel", _declare_predictions(landmarkers.predict_kernel_ridge)
    ),
    "network": Landmarker(
        "a network with a random hidden layer",
        _declare_predictions(landmarkers.predict_random_network),
    ),
    "one_nn": Landmarker(
        "the nearest neighbour", _declare_predictions(landmarkers.predict_one_nn, is_cheap=True)
    ),
    "knn": Landmarker(
        "the ten nearest neighbours", _declare_predictions(landmarkers.predict_ten_nn)
    ),
    "stump": Landmarker(
        "a single split",
        _declare_tree_predictions(lambda folds: TreeEnsembleParameters(max_depth=1)),
    ),
    "tree": Landmarker(
        "one tree",
        _declare_tree_predictions(lambda folds: TreeEnsembleParameters(min_samples_leaf=4)),
    ),
    "extra_trees": Landmarker(
        "a few extra trees", _declare_tree_predictions(_configure_extra_trees)
    ),
    "forest": Landmarker("a small random forest", _declare_tree_predictions(_configure_forest)),
    "shallow_boosting": Landmarker(
        "boosted trees of depth 2",
        _declare_tree_predictions(partial(_configure_boosting, max_depth=2)),
    ),
    "boosting": Landmarker(
        "boosted trees of depth 5",
        _declare_tree_predictions(partial(_configure_boosting, max_depth=5)),
    ),
}
_UNIVARIATE_LANDMARKERS = {
    "worst_stump": Landmarker(
        "a single split of the least relevant column",
        _declare_univariate_predictions(lambda fold: -1, landmarkers.predict_stump),
    ),
    "random_stump": Landmarker(
        "a single split of a random column",
        _declare_univariate_predictions(_select_random_column, landmarkers.predict_stump),
    ),
    "elite_nn": Landmarker(
        "the nearest neighbour in the most relevant column",
        _declare_univariate_predictions(lambda fold: 0, landmarkers.predict_one_nn),
    ),
}
_ALL_LANDMARKERS = LANDMARKERS | _UNIVARIATE_LANDMARKERS
_RANKED_NAMES = ("stump", "lda", "naive_bayes", "one_nn", *_UNIVARIATE_LANDMARKERS)
_ERRORS = {
    name: Intermediate(LandmarkFolds.compute_error, (landmark_folds, landmarker.predictions))
    for name, landmarker in _ALL_LANDMARKERS.items()
}
_LOSS_FUNCTIONS = {
    "brier": LandmarkFolds.compute_brier_loss,
    "balanced": LandmarkFolds.compute_balanced_error,
    "auc": LandmarkFolds.compute_auc_loss,
    "mae": LandmarkFolds.compute_mae,
}
"""The function for each of `OTHER_LOSSES`."""


def _declare_errors() -> None:
    for name, landmarker in _ALL_LANDMARKERS.items():
        measure(
            f"landmarks.{name}",
            _ERRORS[name],
            meaning=f"The cross-validated error of {landmarker.title}.",
            tasks=landmarker.tasks,
            citation=LANDMARKING,
            default=name in LANDMARKERS,
        )(float)


def _declare_ranks() -> None:
    rounded_errors = Intermediate(
        lambda *errors: np.round(errors, 12), tuple(_ERRORS[name] for name in _RANKED_NAMES)
    )
    for index, name in enumerate(_RANKED_NAMES):
        measure(
            f"relative.{name}",
            rounded_errors,
            meaning=f"The rank of {_ALL_LANDMARKERS[name].title} among seven landmarks; 7 is best.",
            tasks=CLASSIFICATION,
            citation=RELATIVE,
            origin=__name__,
        )(partial(_compute_rank, index=index))


def _compute_rank(errors: FloatArray, index: int) -> float:
    """Rank `errors[index]`, with 1 for the largest error. Ties get their average rank."""
    worse_count = (errors > errors[index]).sum()
    tied_count = (errors == errors[index]).sum()
    return worse_count + (tied_count + 1) / 2


def _declare_other_losses(name: str, landmarker: Landmarker) -> None:
    for loss, (meaning, tasks) in OTHER_LOSSES.items():
        if tasks[0] in landmarker.tasks:
            measure(
                f"landmarks.{name}_{loss}",
                landmark_folds,
                landmarker.predictions,
                meaning=meaning.format(landmarker.title),
                tasks=tasks,
                citation=LANDMARKING,
                default=True,
            )(_LOSS_FUNCTIONS[loss])


def _declare_curve(name: str, landmarker: Landmarker) -> None:
    measure(
        f"curves.{name}",
        landmark_folds,
        landmarker.predictions,
        _substitute_thinned_folds(landmarker.predictions),
        meaning=f"The decrease in the log RMSE or Brier score of {landmarker.title}, "
        "from a quarter of the training rows to all.",
        tasks=landmarker.tasks,
        citation=RELATIVE,
    )(_compute_log_loss_decrease)


@cache
def _substitute_thinned_folds(node: Intermediate[object]) -> Intermediate[object]:
    """Copy the dependency graph of `node`, with `thin_training_rows` for `landmark_folds`."""
    if node is landmark_folds:
        return thin_training_rows
    return Intermediate(node.compute, tuple(map(_substitute_thinned_folds, node.dependencies)))


def _compute_log_loss_decrease(
    folds: LandmarkFolds, predictions: list[FloatArray], thinned_predictions: list[FloatArray]
) -> float:
    compute_loss = folds.compute_brier_loss if folds.is_classification else folds.compute_error
    losses = np.array([compute_loss(thinned_predictions), compute_loss(predictions)])
    thinned_log_loss, full_log_loss = to_log_error(losses)
    return float(thinned_log_loss - full_log_loss)


def _declare_ratios() -> None:
    meaning = f"The logarithm of one landmark's error over another's, each plus {ERROR_OFFSET}."
    for first, second in combinations(LANDMARKERS, 2):
        measure(
            f"ratios.{first}_to_{second}",
            _ERRORS[first],
            _ERRORS[second],
            meaning=meaning,
            tasks=[task for task in LANDMARKERS[first].tasks if task in LANDMARKERS[second].tasks],
            citation=RELATIVE,
        )(_compute_log_ratio)


def _compute_log_ratio(numerator: FloatArray, denominator: FloatArray) -> float:
    return float(to_log_error(numerator) - to_log_error(denominator))


_declare_errors()
_declare_ranks()
for _name, _landmarker in LANDMARKERS.items():
    _declare_other_losses(_name, _landmarker)
    _declare_curve(_name, _landmarker)
_declare_ratios()
