"""What `benchmark` stores, resumes and rejects."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

import sizeup
from scripts.generated import SHAPES, generate_table
from sizeup.portfolio.cross_validation import cross_validate
from sizeup.portfolio.registry import get_portfolio
from tests.experiment.support import FAST_SETTINGS, run_fast_benchmark
from tests.support import make_mixed_table


def test_benchmark_stores_scores_and_measures_once(tables_directory, knowledge_path):
    knowledge, job_count = run_fast_benchmark(tables_directory, knowledge_path, n_jobs=2)
    full_sample = sizeup.read(tables_directory / "smooth.csv", target="y").to_sample()
    sample = full_sample.subsample_in_canonical_order(None, 0)
    rmse = pd.DataFrame(cross_validate(get_portfolio("regression")["pls"], sample))["rmse"].mean()
    assert knowledge.scores("rmse").loc["smooth", "pls"] == pytest.approx(rmse)
    assert knowledge.scores().loc["smooth", "pls"] == pytest.approx(rmse / sample.y.std())
    assert knowledge.measures()["general.n_rows"].to_dict() == dict.fromkeys(SHAPES, 60)
    assert job_count == 9
    assert run_fast_benchmark(tables_directory, knowledge_path)[1] == 0

    generate_table("regression", "steps", 50).to_csv(tables_directory / "steps.csv", index=False)
    with pytest.warns(UserWarning, match="'steps' is stored as 'steps_"):
        knowledge, job_count = run_fast_benchmark(tables_directory, knowledge_path)
    assert knowledge.datasets()["n_rows"].tolist() == [60, 60, 60, 50]
    assert job_count == 3


@pytest.mark.usefixtures("in_process_jobs")
def test_benchmark_stores_separate_results_for_other_settings(tables_directory, knowledge_path):
    table = [tables_directory / "linear.csv"]
    first = run_fast_benchmark(table, knowledge_path)[0].fold_scores()
    for settings, fold_count in (({"folds": 3, "repeats": 2}, 6), ({"max_rows": 30}, 5)):
        knowledge, job_count = run_fast_benchmark(table, knowledge_path, **settings)
        rmse = knowledge.fold_scores().query("metric == 'rmse' and algorithm == 'pls'")["value"]
        assert job_count == 3
        assert rmse.nunique() == fold_count
        assert not rmse.isin(first["value"]).any()
    knowledge, job_count = run_fast_benchmark(table, knowledge_path)
    assert job_count == 0
    assert knowledge.fold_scores().equals(first)


@pytest.mark.usefixtures("in_process_jobs")
def test_benchmark_reruns_changed_algorithm_or_metric(tables_directory, knowledge_path):
    def run_custom(alpha, power):
        scorer = metrics.make_scorer(
            lambda y_true, y_pred: np.mean(np.abs(y_true - y_pred) ** power)
        )
        settings = {
            "algorithms": ["pls", {"mine": Ridge(alpha)}],
            "metrics": {"power_loss": scorer},
        }
        return run_fast_benchmark([tables_directory / "linear.csv"], knowledge_path, **settings)

    knowledge, _ = run_custom(1, 1)
    before = knowledge.scores("power_loss")
    pd.testing.assert_frame_equal(before, knowledge.scores("mae"))
    assert run_custom(1, 1)[1] == 0
    knowledge, job_count = run_custom(500, 1)
    assert job_count == 1
    assert (knowledge.scores("power_loss") == before).iloc[0].tolist() == [False, True]
    knowledge, job_count = run_custom(500, 0)
    assert job_count == 2
    assert knowledge.scores("power_loss").iloc[0].tolist() == [1, 1]


def test_benchmark_scores_user_classifiers_with_user_metrics(knowledge_path):
    frame = make_mixed_table(90).assign(sold=["rare"] * 20 + ["common"] * 70)
    algorithms = {
        "always_1": DummyClassifier(strategy="constant", constant=1),
        "no_probabilities": LinearSVC(),
    }
    knowledge, _ = run_fast_benchmark(
        {"shop": frame},
        knowledge_path,
        algorithms=algorithms,
        metrics=["recall", "neg_brier_score"],
    )
    assert knowledge.scores().loc["shop", "always_1"] == pytest.approx(70 / 90)
    assert knowledge.scores("recall").loc["shop", "always_1"] == 1
    assert knowledge.scores("roc_auc").isna().loc["shop"].tolist() == [False, True]
    (failure,) = knowledge.failures().itertuples()
    assert failure.algorithm == "no_probabilities"
    assert failure.reason.startswith("metric neg_brier_score:")


def test_benchmark_skips_unreadable_table(tables_directory, knowledge_path):
    (tables_directory / "broken.csv").write_text("")
    with pytest.warns(UserWarning, match="broken"):
        knowledge, _ = run_fast_benchmark(tables_directory, knowledge_path, algorithms=[])
    assert list(knowledge.skipped) == ["broken"]
    assert len(knowledge.datasets()) == 3


@pytest.mark.parametrize("file_type", ["text", "database", "newer"])
def test_benchmark_rejects_foreign_file_without_modifying_it(
    tables_directory, knowledge_path, file_type
):
    if file_type == "text":
        knowledge_path.write_text("a year of notes\n" * 100)
    else:
        if file_type == "newer":
            knowledge_path.write_bytes(
                (Path(__file__).parents[1] / "knowledge/format_1.db").read_bytes()
            )
        with closing(sqlite3.connect(knowledge_path)) as connection:
            connection.executescript("CREATE TABLE orders (id); PRAGMA user_version = 99")
    before = knowledge_path.read_bytes()
    with pytest.raises(
        sizeup.InputError, match="Upgrade" if file_type == "newer" else "knowledge base"
    ):
        run_fast_benchmark(tables_directory, knowledge_path)
    assert knowledge_path.read_bytes() == before


def test_benchmark_rejects_concurrent_writer(tables_directory, knowledge_path):
    errors = []

    def start_second_writer(_):
        with pytest.raises(sizeup.InputError, match="Another run is writing") as error:
            run_fast_benchmark(tables_directory, knowledge_path)
        errors.append(error)

    sizeup.benchmark(
        tables_directory,
        knowledge_path,
        progress=start_second_writer,
        **FAST_SETTINGS | {"algorithms": []},
    )
    assert errors
