"""`study`: the analysis of Amasyalı and Ersoy (2009), for any collection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.cluster.hierarchy import linkage
from sklearn.base import BaseEstimator

from sizeup.analysis.meta_learning.dataset import MetaDataset
from sizeup.analysis.selection_rules import find_selection_rules
from sizeup.analysis.study import view
from sizeup.analysis.study.constants import HIGH_CORRELATION
from sizeup.analysis.study.inputs import StudyInputs, list_entries, measure_tables
from sizeup.data.notes import Note
from sizeup.data.target import check_task
from sizeup.datasets.collection import CollectionLike, get_dependent_families
from sizeup.execution.dask_workers import SchedulerLike
from sizeup.execution.executor import ExecutionSettings, Progress
from sizeup.execution.limits import DEFAULT_TIME_LIMIT
from sizeup.experiment.defaults import DEFAULT_MAX_ROWS
from sizeup.io.read_options import ReadOptions
from sizeup.measures.groups.study_landmarks import get_error_measure_name
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import Renderable
from sizeup.rules.rule import Rules
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import FloatArray, standardise_columns
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_seed

_LEAKING_LANDMARKS = ("m5p", "m5rules", "reptree")
"""Their errors are not inputs, as they would leak those of the ensembles built from them."""
_MAX_SERIAL_TABLES = 15
"""Up to this many tables, starting processes costs more time than it saves."""
_FRIEDMAN_NAME_PATTERN = r"^fri_c([0-4])_\d+_\d+(?:_[0-9a-f]{8})?$"
_MOMENT_PATTERN = r"^distribution\.x_(skew|kurt|mom3|mom4)_"


@dataclass(frozen=True, eq=False, repr=False)
class Study(Renderable):
    """The result of `sizeup.study`. Every prediction is for tables whose family was held out.

    Attributes
    ----------
    task : str
        The task of the tables.
    measures : pandas.DataFrame
        The 295 meta-features of each table.
    errors : pandas.DataFrame
        Each algorithm's ten-fold error on each table.
    algorithms : pandas.DataFrame
        A row for each, best first: its `mean_error` and `wins`; the correlation of predicted with
        true errors from `all` measures, from the `selected` ones (`n_selected` on average), and
        from the `trivial` ones; and the accuracy of predicting whether it is `suitable`, and that
        of the `majority` class.
    predictions : pandas.DataFrame
        The errors as predicted from all measures.
    best_accuracy, best_majority : float
        The accuracy of predicting the best algorithm, and that of the majority class.
    usage : pandas.Series
        The fraction of the folds and algorithms for which CFS selected each measure.
    group_importance : pandas.Series
        The importance of each group of measures for predicting the best algorithm.
    correlated : pandas.DataFrame
        The highly correlated pairs of measures.
    rules : Rules
        Rules that predict when each algorithm is best.
    collinearity : dict or None
        On Friedman's tables, the scores of predicting their degree from the moments; else None.
    skipped : dict of str to str
        The reason for each table that was skipped.
    notes : list of Note
        Diagnostics from reading the tables, and the number excluded for their task.
    """

    task: str
    measures: pd.DataFrame
    errors: pd.DataFrame
    algorithms: pd.DataFrame
    predictions: pd.DataFrame
    best_accuracy: float
    best_majority: float
    usage: pd.Series
    group_importance: pd.Series
    correlated: pd.DataFrame
    rules: Rules
    collinearity: dict[str, float] | None
    skipped: dict[str, str]
    notes: list[Note]

    @property
    def best(self) -> str:
        """The algorithm with the lowest mean error."""
        return str(self.algorithms.index[0])

    @property
    def correlated_groups(self) -> pd.DataFrame:
        """The number of highly correlated pairs between each two groups of measures."""
        groups = self.measures.columns.map(_get_group).unique()
        counts = pd.DataFrame(0, groups, groups)
        for first, second in self.correlated[["first", "second"]].map(_get_group).to_numpy():
            counts.loc[first, second] += 1
        return counts + counts.T - np.diag(np.diag(counts))

    @property
    def algorithm_linkage(self) -> FloatArray:
        """SciPy's average linkage of the columns of `errors`."""
        return linkage(self.errors.T, "average")

    @property
    def table_linkage(self) -> FloatArray:
        """SciPy's average linkage of the rows of `errors`."""
        return linkage(self.errors, "average")

    def __repr__(self) -> str:
        return f"Study of {len(self.errors):,} tables\n{self.algorithms.round(3).to_string()}"

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)


@entry_point
def study(
    tables: CollectionLike = "friedman",
    out: PathLike | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    collection: str | None = None,
    learner: BaseEstimator | None = None,
    max_rows: int | None = DEFAULT_MAX_ROWS,
    seed: int = 0,
    n_jobs: int | None = None,
    scheduler: SchedulerLike | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    memory_limit: float | None = None,
    progress: Callable[[Progress], None] | None = None,
    **read_options: Unpack[ReadOptions],
) -> Study:
    """Run the study's 23 learners and 295 meta-features on a collection, and relate them.

    Parameters
    ----------
    tables : str, path-like, list, dict or iterator, default="friedman"
        "friedman" generates the study's 80 tables. Others are as for `sizeup.benchmark`, and their
        numeric columns are scaled to [0, 1].
    out : str or path-like, default=None
        A file in which the measures are stored, so that a second call resumes.
    target : str or int, default=None
        The column to predict in every table, by name or by index.
    task : {"classification", "regression"}, default=None
        Only tables of this task are studied. If None, those of the most frequent task.
    collection : str, default=None
        Only the tables of this collection in the manifest are studied.
    learner : estimator, default=None
        The meta-learner, a scikit-learn regressor. If None, that of `MetaDataset.fit`.
    max_rows : int or None
        Learners and trees use a sample of this many rows of a larger table.
    seed : int, default=0
        The seed of the generated tables, samples and folds.
    n_jobs, scheduler, time_limit, memory_limit, progress
        As for `sizeup.benchmark`.
    **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    study : Study
        The measures, the errors and their analysis.

    Raises
    ------
    InputError
        If an argument is invalid, or if fewer than 5 tables or 3 families can be studied.
    """
    check_seed(seed)
    if max_rows is not None:
        check_count("max_rows", max_rows, 10)
    entries = list_entries(
        tables, collection, seed, target=target, task=check_task(task), **read_options
    )
    execution = ExecutionSettings(n_jobs, scheduler, time_limit, memory_limit, progress)
    inputs = measure_tables(entries, task, out, max_rows, seed, execution)
    return _analyse_inputs(inputs, learner, seed, n_jobs)


def _analyse_inputs(
    inputs: StudyInputs, learner: BaseEstimator | None, seed: int, n_jobs: int | None
) -> Study:
    errors = inputs.errors
    families = get_dependent_families(inputs.tables)
    if families.nunique() < 3:
        raise InputError(f"A study needs tables of 3 families; got {families.nunique()}.")
    leaking_names = [get_error_measure_name(name, inputs.task) for name in _LEAKING_LANDMARKS]
    X = inputs.measures.drop(columns=leaking_names)

    worker_count = resolve_thread_count(n_jobs) if len(errors) > _MAX_SERIAL_TABLES else 1
    jobs = (
        delayed(_analyse_algorithm)(X, errors, name, families, learner, seed) for name in errors
    )
    scores, predictions, selections = zip(*Parallel(worker_count)(jobs), strict=True)
    win_counts = errors.eq(errors.min(axis=1), axis=0).sum()
    summary = pd.DataFrame({"mean_error": errors.mean(), "wins": win_counts})
    summary = summary.join(pd.DataFrame(scores, errors.columns))
    usage = pd.concat(selections, axis=1).fillna(0).mean(axis=1)
    best_fit = MetaDataset.of(X, errors, "best", None, families).fit(learner, seed=seed)
    return Study(
        task=inputs.task,
        measures=inputs.measures,
        errors=errors,
        algorithms=summary.sort_values("mean_error"),
        predictions=pd.concat(predictions, axis=1),
        best_accuracy=best_fit.score,
        best_majority=best_fit.baseline,
        usage=usage.sort_values(ascending=False),
        group_importance=best_fit.group_importance,
        correlated=_find_correlated_pairs(inputs.measures),
        rules=find_selection_rules(best_fit.data.X, errors, families, seed),
        collinearity=_score_collinearity_prediction(inputs.measures, learner, seed),
        skipped=inputs.skipped,
        notes=inputs.notes,
    )


def _analyse_algorithm(
    X: pd.DataFrame,
    errors: pd.DataFrame,
    algorithm: str,
    families: pd.Series,
    learner: BaseEstimator | None,
    seed: int,
) -> tuple[dict[str, float], pd.Series | pd.DataFrame, pd.Series]:
    """Return the scores, the predicted errors, and each measure's frequency of selection."""
    error_data = MetaDataset.of(X, errors, "error", algorithm, families)
    full_fit = error_data.fit(learner, seed=seed)
    selective_fit = error_data.fit(learner, select=True, seed=seed)
    suitability_data = MetaDataset.of(X, errors, "suitable", algorithm, families)
    suitability_fit = suitability_data.fit(learner, seed=seed)
    scores = {
        "all": full_fit.score,
        "selected": selective_fit.score,
        "n_selected": selective_fit.selected.sum(),
        "trivial": full_fit.baseline,
        "suitable": suitability_fit.score,
        "majority": suitability_fit.baseline,
    }
    return scores, full_fit.predictions, selective_fit.selected


def _get_group(measure: str) -> str:
    return measure.partition(".")[0]


def _find_correlated_pairs(measures: pd.DataFrame) -> pd.DataFrame:
    values = measures.fillna(measures.median()).fillna(0)
    # A measure that scaling has made constant varies only by rounding.
    is_variable = values.std() > 1e-6 * values.abs().max().clip(lower=1)
    values = values.loc[:, is_variable]
    standardised = standardise_columns(values.to_numpy())
    correlations = standardised.T @ standardised
    first, second = np.nonzero(np.triu(np.abs(correlations) >= HIGH_CORRELATION, 1))
    pairs = pd.DataFrame(
        {
            "first": values.columns[first],
            "second": values.columns[second],
            "correlation": correlations[first, second].clip(-1, 1),
        }
    )
    return pairs.sort_values("correlation", key=np.abs, ascending=False, ignore_index=True)


def _score_collinearity_prediction(
    measures: pd.DataFrame, learner: BaseEstimator | None, seed: int
) -> dict[str, float] | None:
    """Predict the degree in the names of Friedman's tables; return None for other tables."""
    names = measures.index.to_series()
    degrees = names.str.extract(_FRIEDMAN_NAME_PATTERN, expand=False).astype(float)
    if degrees.isna().any() or degrees.nunique() < 2:
        return None
    moments = measures.filter(regex=_MOMENT_PATTERN)
    data = MetaDataset.of(moments, degrees.to_frame("degree"), "error", "degree")
    fit = data.fit(learner, seed=seed)
    return {
        "correlation": fit.score,
        "accuracy": float(np.mean(fit.predictions.round().to_numpy() == degrees.to_numpy())),
        "majority": float(degrees.value_counts(normalize=True).max()),
    }
