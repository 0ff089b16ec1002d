"""Error and time against lazypredict and FLAML: python -m benches.advice_peers DIRECTORY

Each tool gets 1,000 rows of 40 real tables, one thread and warm imports, and returns a fitted
model. sizeup's knowledge base excludes the tables' families. Results are cached in `build/peers`.
"""

import contextlib
import io
import json
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from flaml import AutoML
from joblib import Parallel, delayed, parallel_config
from lazypredict.Supervised import LazyClassifier, LazyRegressor
from sklearn.model_selection import train_test_split

import sizeup
from benches import halves
from sizeup.datasets.collection import ARTIFICIAL_COLLECTIONS
from sizeup.metamodels.serialisation import store_models
from sizeup.portfolio.evaluation import ValidationSettings, evaluate_algorithm
from sizeup.portfolio.registry import get_portfolio

CACHE_DIRECTORY = halves.CACHE_DIRECTORY.with_name("peers")
TRAINING_ROW_COUNT = 1000
TABLES_PER_TASK = 20


def sample_tables():
    """Draw real tables at random, at most one of each family."""
    tables = sizeup.KnowledgeBase.open().datasets().sample(frac=1, random_state=0)
    is_real = ~tables["collection"].isin(ARTIFICIAL_COLLECTIONS)
    is_large = tables["n_rows"] >= 2 * TRAINING_ROW_COUNT
    candidates = tables[is_real & is_large].drop_duplicates("family")
    return candidates.groupby("task").head(TABLES_PER_TASK)


def fit_lazypredict(X, y, is_classification):
    """Select lazypredict's best model on a quarter of the rows, and fit it to all."""
    search_class = LazyClassifier if is_classification else LazyRegressor
    search = search_class(random_state=0, n_jobs=1)
    scores, _ = search.fit(*train_test_split(X, y, random_state=0))
    best = scores["Accuracy"].idxmax() if is_classification else scores["RMSE"].idxmin()
    return search.models[best].fit(X, y)


def fit_flaml(X, y, is_classification, seconds):
    search = AutoML(time_budget=seconds, n_jobs=1, seed=0, verbose=0)
    if is_classification:
        search.fit(X, y, task="classification", metric="accuracy")
    else:
        search.fit(X, y, task="regression", metric="rmse")
    return search


def compare_tools(entry, knowledge):
    """Return each tool's time and test error on one table."""
    table = entry.read()
    training_indices, test_indices = halves.split_rows(table, TRAINING_ROW_COUNT)
    training_table = halves.take_rows(table, training_indices)
    is_classification = bool(table.classes)
    X, _ = table.split()
    y = table.y[training_indices].astype(int if is_classification else float)
    # lazypredict detects categories by the dtype object, and LightGBM rejects some column names.
    X_plain = X.astype(dict.fromkeys(X.select_dtypes("category"), object))
    X_plain.columns = [f"x{index}" for index in range(X.shape[1])]
    results = {}

    def score_tool(name, fit_model, rows):
        start_time = time.perf_counter()
        model = fit_model(rows.iloc[training_indices])
        seconds = time.perf_counter() - start_time
        predictions = np.asarray(model.predict(rows.iloc[test_indices]), float)
        error = halves.compute_error(table, test_indices, predictions)
        results[name] = {"seconds": seconds, "error": error}

    def select_by_advice(name, verify):
        start_time = time.perf_counter()
        advice = sizeup.recommend(training_table, verify=verify, knowledge=knowledge)
        results[f"{name}, choosing"] = {"seconds": time.perf_counter() - start_time}
        return advice.estimator()

    def select_exhaustively():
        start_time = time.perf_counter()
        sample = training_table.to_sample().subsample_in_canonical_order(None, 0)
        portfolio = get_portfolio(table.task)
        runs = [
            evaluate_algorithm(algorithm, sample, ValidationSettings())
            for algorithm in portfolio.values()
        ]
        results["everything, choosing"] = {"seconds": time.perf_counter() - start_time}
        metric = "error_rate" if is_classification else "rmse"
        successful_runs = [run for run in runs if run.folds]
        best_run = min(successful_runs, key=lambda run: sum(fold[metric] for fold in run.folds))
        return portfolio[best_run.algorithm].build_pipeline(
            training_table.to_sample(), 0, table.schema
        )

    score_tool("everything", lambda rows: select_exhaustively().fit(rows, y), X)
    score_tool("sizeup", lambda rows: select_by_advice("sizeup", 0).fit(rows, y), X)
    score_tool("verify=3", lambda rows: select_by_advice("verify=3", 3).fit(rows, y), X)
    flaml_seconds = results["verify=3"]["seconds"]
    score_tool("FLAML", lambda rows: fit_flaml(rows, y, is_classification, flaml_seconds), X_plain)
    score_tool("lazypredict", lambda rows: fit_lazypredict(rows, y, is_classification), X_plain)
    return results


def load_comparison(entry, knowledge):
    """Return the result of `compare_tools` as a series, from the cache if it is there."""
    path = CACHE_DIRECTORY / f"{entry.name}.json"
    if not path.exists():
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            warnings.simplefilter("ignore")
            path.write_text(json.dumps(compare_tools(entry, knowledge)))
    return pd.DataFrame(json.loads(path.read_text())).stack()


def main(directory):
    tables = sample_tables()
    entries = {entry.name: entry for entry in halves.list_real_tables(directory)}
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as temporary_directory,
        parallel_config("loky", inner_max_num_threads=1),
    ):
        path = Path(temporary_directory, "training.db")
        store_models(sizeup.merge([None], path, exclude_families=tables["family"]))
        runs = Parallel(2)(delayed(load_comparison)(entries[name], path) for name in tables.index)
    results = pd.DataFrame(runs, tables.index)
    seconds = results["seconds"]
    errors = results["error"].dropna(axis=1)
    print(errors.groupby(tables["task"]).mean().T.round(4))
    print(seconds.median().round(2).to_string())
    print(errors.gt(errors["verify=3"], axis=0).sum().rename("worse than verify=3").to_frame())
    print(errors.lt(errors["verify=3"], axis=0).sum().rename("better").to_frame())
    time_fractions = seconds.filter(like="choosing").div(seconds["everything, choosing"], axis=0)
    print(time_fractions.quantile([0.1, 0.5, 0.9]).round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
