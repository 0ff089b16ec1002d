"""Merging knowledge bases, and reading format 1."""

import shutil
from pathlib import Path

import pytest

import sizeup
from sizeup.knowledge.writer import Writer
from tests.support import make_mixed_table, run_command

FAST_SETTINGS = {"measures": "general.n_rows", "n_jobs": 1}
pytestmark = pytest.mark.usefixtures("in_process_jobs")


@pytest.fixture
def format_1(tmp_path):
    """Written in format 1, by `ridge` and one failing estimator on two generated tables."""
    return sizeup.KnowledgeBase.open(shutil.copy(Path(__file__).with_name("format_1.db"), tmp_path))


def test_format_1_file_is_fully_readable(format_1):
    assert format_1.datasets()["task"].to_dict() == {"linear": "regression", "steps": "regression"}
    assert format_1.measures()["general.n_rows"].tolist() == [50, 50]
    assert format_1.fold_scores().groupby("metric").size().to_dict() == dict.fromkeys(
        ["fit_seconds", "mae", "r2", "rmse"], 10
    )
    assert format_1.scores()["ridge"].between(0.1, 1).all()
    assert format_1.failures()["reason"].tolist() == ["ZeroDivisionError: on purpose"] * 2


def test_merge_of_one_source_copies_all_results(format_1, knowledge_path):
    merged = sizeup.merge(format_1, knowledge_path)
    for method in ("datasets", "measures", "fold_scores", "failures"):
        assert getattr(merged, method)().equals(getattr(format_1, method)())
    with pytest.raises(sizeup.InputError, match="exists"):
        sizeup.merge(format_1, knowledge_path)


def test_merge_joins_results_and_keeps_different_tables_of_one_name(
    format_1, tables_directory, tmp_path
):
    ridge, pls = (
        sizeup.benchmark(tables_directory, tmp_path / name, algorithms=name, **FAST_SETTINGS)
        for name in ("ridge", "pls")
    )
    with pytest.warns(UserWarning, match="'linear' is stored as 'linear_"):
        merged = sizeup.merge([ridge, pls, format_1], tmp_path / "all.db", exclude="steps").scores()
    assert merged.index.str[:7].tolist() == ["linear", "linear_", "smooth"]
    assert merged.loc["smooth", ["ridge", "pls"]].tolist() == [
        source.scores().loc["smooth"].item() for source in (ridge, pls)
    ]
    with pytest.raises(sizeup.InputError, match="Did you mean 'steps'"):
        sizeup.merge(format_1, tmp_path / "less.db", exclude_families="step")


def test_benchmark_extends_copy_of_shipped_file(tables_directory, knowledge_path):
    shipped = sizeup.KnowledgeBase.open()
    before = shipped.path.read_bytes()
    extended = sizeup.benchmark(
        tables_directory, knowledge_path, extend=True, algorithms="ridge", **FAST_SETTINGS
    )
    assert len(extended.datasets()) == len(shipped.datasets()) + 3
    assert shipped.path.read_bytes() == before


def test_merge_excludes_clustering_results_with_their_table(
    tables_directory, knowledge_path, tmp_path
):
    tables = {"shop": make_mixed_table(), "other": make_mixed_table(seed=1)}
    for settings in ({"algorithms": "lda"}, {"algorithms": "kmeans", "task": "clustering"}):
        sizeup.benchmark(tables, knowledge_path, **settings, **FAST_SETTINGS)
    remaining = sizeup.merge(knowledge_path, tmp_path / "less.db", exclude="shop").datasets().index
    assert remaining.tolist() == ["other", "other:clustering"]


def test_interrupted_merge_leaves_no_file(format_1, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    files_before = set(tmp_path.iterdir())
    monkeypatch.setattr(Writer, "add_results", interrupt)
    with pytest.raises(KeyboardInterrupt):
        sizeup.merge(format_1, tmp_path / "merged.db")
    assert set(tmp_path.iterdir()) == files_before


def test_export_keeps_existing_file(format_1, tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("mine")
    assert run_command("export", format_1.path, "--out", path).exit_code == 2
    assert path.read_text() == "mine"
