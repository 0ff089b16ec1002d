"""`evaluate`: the quality of advice on tables whose family was held out."""

from itertools import combinations

import numpy as np
import pandas as pd

from sizeup.knowledge.reader import KnowledgeBase
from sizeup.metamodels.error_scale import find_tasks_with_metric
from sizeup.metamodels.serialisation import get_model_class
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.model_selection.folds import assign_family_folds
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import BoolArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_seed

FAMILY_FOLD_COUNT = 10
_RESAMPLE_COUNT = 2000
_MIN_FAMILY_COUNT = 3
_MAX_SERIAL_TABLES = 50
"""Up to this many tables, starting processes costs more time than it saves."""
_STRATEGY_BY_COLUMN = {
    "gap_closed": "top",
    "gap_closed_top3": "top3",
    "gap_closed_fixed3": "fixed3",
    "gap_closed_silhouette": "silhouette",
}


@entry_point
def evaluate(
    knowledge: PathLike | KnowledgeBase | None = None,
    *,
    task: str | None = None,
    metric: str = "error",
    repeats: int = 3,
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test the advice from a knowledge base, by default the shipped one, in ten folds of families.

    Generated tables are used only for training. Gap closed is 1 minus the ratio of the advice's
    mean regret to that of the single best: the algorithm with the lowest mean error on the scored
    tables. A failed run counts as twice the highest error on its table, and at least 1.

    Parameters
    ----------
    knowledge : str, path-like or KnowledgeBase, default=None
        A file from `sizeup.benchmark`. If None, the shipped one is used.
    task : str, default=None
        The task to evaluate. If None, every task of the knowledge base.
    metric : str, default="error"
        The score that the errors come from.
    repeats : int, default=3
        How many times the families are split into folds.
    seed : int, default=0
        The seed of the folds, the meta-models and the bootstrap.
    n_jobs : int, default=None
        The number of processes. If None, `OMP_NUM_THREADS` or every core.

    Returns
    -------
    evaluation : pandas.DataFrame
        A row for each task. `gap_closed` is for the top choice, `gap_closed_top3` for the best of
        the top three, and `gap_closed_fixed3` for the best of the three that complement each other
        best in training. Where the single best leaves no gap they are NaN, or -inf for a strategy
        that is worse than it. `coverage` is the fraction of errors inside their 90% intervals.
        Each has a 90% bootstrap interval over families (`_low`, `_high`). The columns that end in
        `error` are the mean errors behind them. For clustering, `gap_closed_silhouette` is for
        running everything and choosing by silhouette.

    Raises
    ------
    InputError
        If an argument is invalid, or if no task has tables of 3 families.
    """
    check_count("repeats", repeats, 1)
    check_seed(seed)
    seed = int(seed)
    knowledge_base = KnowledgeBase.open(knowledge)
    summaries = {}
    for task_name in find_tasks_with_metric(knowledge_base, task, metric):
        if knowledge_base.datasets(task_name)["family"].nunique() < _MIN_FAMILY_COUNT:
            continue
        data = MetaTrainingData.build_for_advice(knowledge_base, task_name, metric)
        fold_results = _evaluate_folds(data, repeats, seed, n_jobs)
        if not fold_results:
            continue
        results = pd.concat(fold_results)
        results["single"] = data.errors[data.single_best]
        if task_name == "clustering":
            results["silhouette"] = _compute_silhouette_errors(knowledge_base, data)
        summaries[task_name] = _summarise_results(data, results, seed)
    if not summaries:
        raise InputError(
            f"{quote(knowledge_base.path, 200)} has too few tables to hold any out: "
            f"a task requires {_MIN_FAMILY_COUNT} families."
        )
    return pd.DataFrame.from_dict(summaries, orient="index").rename_axis("task")


def select_best_triple(errors: pd.DataFrame) -> list[str]:
    """Return the three algorithms whose row-wise minimum error has the lowest mean."""
    values = errors.to_numpy()
    algorithm_count = values.shape[1]
    triples = combinations(range(algorithm_count), min(3, algorithm_count))
    best_triple = min(triples, key=lambda triple: values[:, triple].min(axis=1).mean())
    return errors.columns[list(best_triple)].tolist()


def bootstrap_ratio(
    numerators: pd.Series, denominators: pd.Series, families: pd.Series, seed: int
) -> tuple[float, float, float]:
    """Return the ratio of two sums over tables, and its 90% interval from resampling families.

    If the denominator is not positive, the ratio is -inf for a negative numerator, and else NaN.
    """
    family_sums = pd.concat([numerators, denominators], axis=1).groupby(families).sum().to_numpy()
    family_count = len(family_sums)
    rng = np.random.default_rng(seed)
    resamples = rng.integers(family_count, size=(_RESAMPLE_COUNT, family_count))
    # The first row is the original sample.
    totals = np.vstack([family_sums.sum(axis=0), family_sums[resamples].sum(axis=1)])
    numerator, denominator = totals.T
    ratios = pd.Series(numerator / np.where(denominator > 0, denominator, np.nan))
    ratios[(denominator <= 0) & (numerator < 0)] = -np.inf
    low, high = ratios[1:].quantile([0.05, 0.95], interpolation="nearest")
    return float(ratios[0]), low, high


def _evaluate_folds(
    data: MetaTrainingData, repeat_count: int, seed: int, n_jobs: int | None
) -> list[pd.DataFrame]:
    """Return the result of each fold of families that has a scored table."""
    from joblib import Parallel, delayed

    holdout_masks = []
    for repeat in range(repeat_count):
        rng = np.random.default_rng([seed, repeat])
        folds = assign_family_folds(data.tables["family"], FAMILY_FOLD_COUNT, rng)
        holdout_masks += [mask for mask in folds if data.scored_mask[mask].any()]
    worker_count = resolve_thread_count(n_jobs) if len(data) > _MAX_SERIAL_TABLES else 1
    jobs = (delayed(_evaluate_fold)(data, mask, seed) for mask in holdout_masks)
    return Parallel(worker_count)(jobs)


def _evaluate_fold(data: MetaTrainingData, holdout_mask: BoolArray, seed: int) -> pd.DataFrame:
    """Return each strategy's error, and the intervals' coverage, on each held-out table."""
    training_data = data.take_rows(~holdout_mask)
    test_data = data.take_rows(holdout_mask & data.scored_mask)
    model = get_model_class(data.task).fit(training_data, seed)
    fixed_triple = select_best_triple(training_data.errors[training_data.scored_mask])
    rows = {}
    for name, errors in test_data.errors.iterrows():
        measures = test_data.measures.loc[[name]].iloc[0]
        ranking = model.predict_distribution(measures).compute_ranking()
        ranked_errors = errors[ranking.index]
        raw_errors = test_data.raw_errors.loc[[name], ranking.index].iloc[0]
        is_covered = raw_errors.between(ranking["low"] - 1e-9, ranking["high"] + 1e-9)
        # A failure that was predicted has no interval to test.
        has_interval = np.isfinite(raw_errors) | np.isfinite(ranking["error"])
        rows[name] = {
            "oracle": errors.min(),
            "top": ranked_errors.iloc[0],
            "top3": ranked_errors.iloc[:3].min(),
            "fixed3": errors[fixed_triple].min(),
            "covered": is_covered[has_interval].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _compute_silhouette_errors(knowledge: KnowledgeBase, data: MetaTrainingData) -> pd.Series:
    """Return each table's error of the clusterer with the highest silhouette."""
    errors = data.errors[data.scored_mask]
    silhouettes = knowledge.scores("silhouette", "clustering").reindex_like(errors).fillna(-1)
    is_highest = silhouettes.eq(silhouettes.max(axis=1), axis=0)
    return errors.where(is_highest).mean(axis=1)


def _summarise_results(
    data: MetaTrainingData, results: pd.DataFrame, seed: int
) -> dict[str, object]:
    table_results = results.groupby(level=0).mean()
    families = data.tables["family"]
    summary: dict[str, object] = {
        "tables": len(table_results),
        "families": families[table_results.index].nunique(),
        "single_best": data.single_best,
        "single_best_error": table_results["single"].mean(),
        "error": table_results["top"].mean(),
        "top3_error": table_results["top3"].mean(),
        "fixed3_error": table_results["fixed3"].mean(),
        "oracle_error": table_results["oracle"].mean(),
    }
    if "silhouette" in table_results:
        summary["silhouette_error"] = table_results["silhouette"].mean()
    single_best_regrets = table_results["single"] - table_results["oracle"]
    ratio_terms = {
        column: (table_results["single"] - table_results[strategy], single_best_regrets)
        for column, strategy in _STRATEGY_BY_COLUMN.items()
        if strategy in table_results
    }
    ratio_terms["coverage"] = (table_results["covered"], pd.Series(1.0, table_results.index))
    for column, (numerators, denominators) in ratio_terms.items():
        ratio, low, high = bootstrap_ratio(numerators, denominators, families, seed)
        summary |= {column: ratio, f"{column}_low": low, f"{column}_high": high}
    return summary
