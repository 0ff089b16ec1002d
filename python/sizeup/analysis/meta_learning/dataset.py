"""`meta_dataset`: a knowledge base as a learning problem."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from sizeup.analysis.meta_learning.learner import FittedMetaLearner, resolve_learner
from sizeup.analysis.meta_learning.result import MetaFit
from sizeup.analysis.meta_learning.targets import TARGET_CLASSES, ErrorTarget, MetaTarget
from sizeup.data.frames import align_rows
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.groups.study_landmarks import get_error_measure_name
from sizeup.measures.landmarking.losses import ALL_LOSSES, to_log_error
from sizeup.measures.presets import select_measures as select_measures
from sizeup.metamodels.error_scale import find_tasks_with_metric
from sizeup.metamodels.features import compute_base_log_error, select_landmarks
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.model_selection.folds import assign_family_folds
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote_list
from sizeup.utils.parallel import limit_blas_threads
from sizeup.utils.validation import check_count, check_number, check_seed, to_list

DEFAULT_TOLERANCE = 0.05


@entry_point
def meta_dataset(
    knowledge: PathLike | KnowledgeBase | None = None,
    kind: str = "best",
    *,
    task: str | None = None,
    algorithm: str | None = None,
    algorithms: str | Iterable[str] | None = None,
    measures: str | Iterable[str] | None = None,
    metric: str = "error",
    tolerance: float = DEFAULT_TOLERANCE,
) -> MetaDataset:
    """Build a meta-dataset with a row for each table of a knowledge base.

    Parameters
    ----------
    knowledge : str, path-like or KnowledgeBase, default=None
        A file from `sizeup.benchmark`. If None, the shipped one is used.
    kind : {"best", "error", "ranking", "suitable"}, default="best"
        The target: the best algorithm, one algorithm's error, the ranks of all, or whether one
        algorithm is suitable.
    task : str, default=None
        Required if the knowledge base has several tasks.
    algorithm : str, default=None
        The algorithm that "error" and "suitable" refer to.
    algorithms : str or iterable of str, default=None
        The algorithms to include; a name passed to `sizeup.variants` includes all of its variants.
        If None, all.
    measures : str or iterable of str, default=None
        The inputs: presets, groups or names. If None, all stored measures.
    metric : str, default="error"
        The score that the errors come from.
    tolerance : float, default=0.05
        A suitable algorithm's error exceeds the lowest by at most this fraction.

    Returns
    -------
    dataset : MetaDataset
        The measures and the target.

    Raises
    ------
    InputError
        If an argument is invalid, or if the task is ambiguous.
    """
    knowledge_base = KnowledgeBase.open(knowledge)
    tasks = find_tasks_with_metric(knowledge_base, task, metric)
    if len(tasks) != 1:
        raise InputError(f"Name a task (--task): the knowledge base has {quote_list(tasks)}.")
    data = MetaTrainingData.from_knowledge_base(knowledge_base, tasks[0], metric)
    errors = data.raw_errors
    if algorithms is not None:
        errors = errors[_expand_variants(to_list(algorithms), errors.columns)]
    inputs = data.measures.rename_axis(columns=None)
    if measures is not None:
        requested_names = [measure.name for measure in select_measures(measures)]
        inputs = inputs[inputs.columns.intersection(requested_names)]
    families = data.tables["family"]
    return MetaDataset.of(inputs, errors, kind, algorithm, families, data.real_mask, tolerance)


def _expand_variants(requested_names: list[str], stored_names: pd.Index) -> list[str]:
    """Replace the name of each set of variants by those of its members, without duplicates."""
    names = []
    for name in requested_names:
        variants = stored_names[stored_names.str.startswith(f"{name}(")].tolist() or [name]
        if variants[0] not in stored_names:
            raise build_unknown_name_error("algorithm", name, stored_names)
        names += variants
    return list(dict.fromkeys(names))


def _remove_unusable_measures(measures: pd.DataFrame, algorithms: Iterable[str]) -> pd.DataFrame:
    """Drop the measures without any value, and those that are the errors of `algorithms`."""
    leaking_names = [
        get_error_measure_name(algorithm, task)
        for algorithm in algorithms
        for task in ("regression", "classification")
    ]
    usable = measures.drop(columns=leaking_names, errors="ignore").dropna(axis=1, how="all")
    if usable.empty:
        raise InputError("None of those measures has a value for these tables.")
    return usable


def _align_to_tables(values: ArrayLike, index: pd.Index, name: str) -> pd.Series:
    """Return one value for each table: by label from a labelled Series, and else by position."""
    series = pd.Series(align_rows(values, index, name))
    is_positional = series.index.equals(pd.RangeIndex(len(series)))
    if not is_positional and not series.index.equals(index):
        if series.index.is_unique and index.isin(series.index).all():
            series = series.reindex(index)
        elif not index.equals(pd.RangeIndex(len(index))):
            raise InputError(f"The index of {name} must hold each label of measures once.")
    if len(series) != len(index) or series.isna().any():
        raise InputError(
            f"{name} must have a value for each of the {len(index):,} tables; "
            f"got {series.count():,}."
        )
    return series.set_axis(index)


@dataclass(frozen=True, eq=False, repr=False)
class MetaDataset:
    """A supervised learning problem with a row for each table.

    Attributes
    ----------
    kind : {"best", "error", "ranking", "suitable"}
        The target.
    X : pandas.DataFrame
        The measures, NaN where undefined. It excludes those that are errors in the target.
    families : pandas.Series
        The tables of one family are held out together.
    scored : ndarray of bool
        The tables that count in a score. The others are generated, and used only for training.
    meta_target : MetaTarget
        The errors, and how predictions are encoded and scored.
    """

    kind: str
    X: pd.DataFrame
    families: pd.Series
    scored: BoolArray
    meta_target: MetaTarget

    @classmethod
    @entry_point
    def of(
        cls,
        measures: pd.DataFrame,
        errors: pd.DataFrame,
        kind: str = "best",
        algorithm: str | None = None,
        families: ArrayLike | None = None,
        scored: ArrayLike | None = None,
        tolerance: float = DEFAULT_TOLERANCE,
    ) -> MetaDataset:
        """Build a meta-dataset from frames with a row for each table, paired by their indexes.

        Parameters
        ----------
        measures : pandas.DataFrame
            A column for each measure.
        errors : pandas.DataFrame
            A column for each algorithm, with inf for a failed run. A table on which every
            algorithm failed is excluded.
        kind, algorithm, tolerance
            As for `sizeup.meta_dataset`.
        families : array-like, default=None
            Each table's family. If None, each table is its own.
        scored : array-like of bool, default=None
            Whether each table counts in a score. If None, all do.

        Returns
        -------
        dataset : MetaDataset
            Its rows are in the order of `measures`.
        """
        if kind not in TARGET_CLASSES:
            raise build_unknown_name_error("kind", kind, TARGET_CLASSES)
        check_number("tolerance", tolerance, 0)
        target_class = TARGET_CLASSES[kind]
        if target_class.requires_algorithm and algorithm is None:
            raise InputError(f"{kind=} needs an algorithm (--algorithm).")
        if not target_class.requires_algorithm and algorithm is not None:
            raise InputError(f"{kind=} takes no algorithm (--algorithm); got {algorithm=}.")
        if algorithm is not None and algorithm not in errors:
            raise build_unknown_name_error("algorithm", algorithm, errors.columns)
        errors = align_rows(errors, measures.index, "errors")
        if not measures.index.equals(errors.index):
            raise InputError("measures and errors must have the same index labels.")
        if errors.isna().any(axis=None):
            raise InputError("errors must have no missing value; use inf for a failed run.")
        success_mask = np.isfinite(errors.to_numpy(float)).any(axis=1)
        if not success_mask.any():
            raise InputError(f"Every run of {quote_list(errors.columns)} failed.")
        target_algorithms = errors.columns if algorithm is None else [algorithm]
        X = _remove_unusable_measures(measures[success_mask], target_algorithms)
        families = errors.index.to_flat_index() if families is None else families
        scored = np.ones(len(errors), bool) if scored is None else scored
        family_series = _align_to_tables(families, errors.index, "families")[success_mask]
        scored_mask = _align_to_tables(scored, errors.index, "scored").to_numpy(bool)[success_mask]
        meta_target = target_class(errors[success_mask], algorithm, tolerance)
        return cls(kind, X, family_series, scored_mask, meta_target)

    @property
    def y(self) -> pd.Series | pd.DataFrame:
        """The true target values: a series, or for a ranking a frame."""
        return self.meta_target.decode_outputs(self.meta_target.training_targets, self.X.index)

    @entry_point
    def fit(
        self,
        learner: BaseEstimator | None = None,
        *,
        select: bool = False,
        folds: int = 10,
        seed: int = 0,
    ) -> MetaFit:
        """Fit a meta-model, and score it on held-out families.

        Parameters
        ----------
        learner : estimator, default=None
            A scikit-learn regressor, which learns ranks for "best" and "ranking", or for "best" and
            "suitable" a classifier. If None, extra trees.
        select : bool, default=False
            Whether CFS selects the measures, inside each fold.
        folds : int, default=10
            The number of folds of families.
        seed : int, default=0
            The seed of the folds, and of the learner if it has none.

        Returns
        -------
        fit : MetaFit
            The scores, predictions and importances.

        Raises
        ------
        InputError
            If an argument is invalid, there are fewer than 3 families, or the learner fails.
        """
        check_count("folds", folds, 2)
        check_seed(seed)
        seed = int(seed)
        family_count = self.families.nunique()
        if family_count < 3:
            raise InputError(f"Cross-validation requires tables of 3 families; got {family_count}.")
        learner = resolve_learner(learner, self.meta_target, seed)
        X = self.build_inputs(self.X)
        holdout_masks = assign_family_folds(self.families, folds, np.random.default_rng([seed, 0]))
        with limit_blas_threads():
            fold_models = [
                FittedMetaLearner.fit(learner, X, self.meta_target, ~holdout_mask, select)
                for holdout_mask in holdout_masks
            ]
        return MetaFit(self, learner, select, seed, holdout_masks, fold_models)

    def build_inputs(self, measures: pd.DataFrame) -> FloatArray:
        """Convert measures to the learner's inputs.

        Parameters
        ----------
        measures : pandas.DataFrame
            A row for each table, with at least the columns of `X`.

        Returns
        -------
        inputs : ndarray
            Unless the target is an error, each landmark is its log offset from the best ones, which
            is what predicts the order of the algorithms.
        """
        names = self.X.columns
        values = measures[names].to_numpy(float, copy=True)
        if isinstance(self.meta_target, ErrorTarget):
            return values
        for loss in ALL_LOSSES:
            landmark_mask = names.isin(select_landmarks(names, loss))
            if landmark_mask.sum() > 3:
                log_errors = to_log_error(values[:, landmark_mask])
                values[:, landmark_mask] = log_errors - compute_base_log_error(log_errors)
        return values

    def __repr__(self) -> str:
        return f"MetaDataset({self.kind!r}, {len(self.X):,} tables × {self.X.shape[1]:,} measures)"
