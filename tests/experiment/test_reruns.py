"""What a changed library or estimator reruns, and what a failed rerun keeps."""

import sqlite3
from contextlib import closing
from importlib import metadata

import pytest

import sizeup
from sizeup.experiment import runner
from tests.experiment.estimators import FaultyRegressor
from tests.experiment.support import make_frame, run_benchmark

pytestmark = pytest.mark.usefixtures("in_process_jobs")
TABLES = {"train": make_frame()}


def upgrade_library(monkeypatch, library="scikit-learn"):
    get_version = metadata.version
    monkeypatch.setattr(
        metadata, "version", lambda name: "99.0" if name == library else get_version(name)
    )


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def remove_library_versions(path):
    """Store the version as sizeup 0.1.0 does."""
    execute_sql(path, "UPDATE runs SET version = '1'")


@pytest.mark.parametrize(
    ("library", "expected_job_count"),
    [("scikit-learn", 1), ("numpy", 1), ("scipy", 1), ("click", 0)],
)
def test_library_upgrade_reruns_once(knowledge_path, monkeypatch, library, expected_job_count):
    run_benchmark(TABLES, knowledge_path)
    execute_sql(knowledge_path, "UPDATE scores SET value = 77")
    upgrade_library(monkeypatch, library)

    knowledge, job_count = run_benchmark(TABLES, knowledge_path)

    assert job_count == expected_job_count
    assert (knowledge.fold_scores()["value"] == 77).tolist() == [job_count == 0] * 6
    assert ("ridge", "1") in knowledge.read_versions()
    assert run_benchmark(TABLES, knowledge_path)[1] == 0


def test_run_without_library_versions_resumes_unchanged(knowledge_path, monkeypatch):
    run_benchmark(TABLES, knowledge_path)
    remove_library_versions(knowledge_path)
    content = knowledge_path.read_bytes()
    upgrade_library(monkeypatch)
    assert run_benchmark(TABLES, knowledge_path)[1] == 0
    assert knowledge_path.read_bytes() == content


def test_library_upgrade_keeps_other_sizes_and_metrics(knowledge_path, monkeypatch):
    run_benchmark(TABLES, knowledge_path, max_rows=20)
    expected = run_benchmark(TABLES, knowledge_path, metrics="r2")[0].scores("r2")
    upgrade_library(monkeypatch)

    knowledge, _ = run_benchmark(TABLES, knowledge_path)

    assert knowledge.include_all_sizes().datasets().index.tolist() == ["train", "train @ 20"]
    assert knowledge.scores("r2").equals(expected)
    assert run_benchmark(TABLES, knowledge_path, metrics="r2")[1] == 1


def test_failed_rerun_keeps_scores_and_is_reported(knowledge_path):
    expected = run_benchmark(TABLES, knowledge_path, algorithms={"mine": FaultyRegressor()})[
        0
    ].fold_scores()
    broken = {"mine": FaultyRegressor("raises")}

    with pytest.warns(UserWarning, match="earlier scores are kept"):
        knowledge, _ = run_benchmark(TABLES, knowledge_path, algorithms=broken)

    assert knowledge.fold_scores().equals(expected)
    reasons = knowledge.failures()["reason"].tolist()
    assert reasons == ["rerun (earlier scores kept): ZeroDivisionError: on purpose"]
    assert run_benchmark(TABLES, knowledge_path, algorithms=broken)[1] == 0
    with pytest.warns(UserWarning, match="earlier scores are kept"):
        assert run_benchmark(TABLES, knowledge_path, algorithms=broken, retry=True)[1] == 1
    knowledge, job_count = run_benchmark(
        TABLES, knowledge_path, algorithms={"mine": FaultyRegressor()}
    )
    assert job_count == 0
    assert knowledge.failures().empty


def test_failed_rerun_of_metric_keeps_its_scores(knowledge_path):
    run_benchmark(TABLES, knowledge_path, metrics={"mine": lambda model, X, y: 5.0})
    broken = {"mine": lambda model, X, y: 1 / 0}

    knowledge, _ = run_benchmark(TABLES, knowledge_path, metrics=broken)

    assert knowledge.scores("mine").loc["train", "ridge"] == 5
    assert "metric mine: ZeroDivisionError" in knowledge.failures()["reason"].item()
    assert run_benchmark(TABLES, knowledge_path, metrics=broken)[1] == 0


def test_interrupted_rerun_keeps_scores(knowledge_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    knowledge, _ = run_benchmark(TABLES, knowledge_path)
    expected = knowledge.fold_scores()
    upgrade_library(monkeypatch)
    monkeypatch.setattr(runner, "run_with_limits", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run_benchmark(TABLES, knowledge_path)
    assert knowledge.fold_scores().equals(expected)


@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_merge_prefers_run_with_library_versions(tmp_path, order):
    run_benchmark(TABLES, tmp_path / "old", metrics="r2")
    remove_library_versions(tmp_path / "old")
    execute_sql(tmp_path / "old", "UPDATE scores SET value = 77")
    new, _ = run_benchmark(TABLES, tmp_path / "new")

    merged = sizeup.merge([tmp_path / name for name in order], tmp_path / "merged")

    assert merged.scores().equals(new.scores())
    assert merged.scores("r2").loc["train", "ridge"] == 77
