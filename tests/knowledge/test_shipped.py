"""The shipped knowledge base against the current code. `make knowledge` brings it up to date."""

import numpy as np
import pandas as pd
import pytest

import sizeup
from scripts.generated import write_generated
from sizeup.metamodels.serialisation import read_stored_model
from sizeup.metamodels.training_data import list_input_measures
from sizeup.portfolio.registry import get_portfolio

TASKS = ["classification", "regression"]


@pytest.fixture(scope="module")
def shipped():
    return sizeup.KnowledgeBase.open()


@pytest.fixture(scope="module")
def recomputed(tmp_path_factory):
    """The generated tables, which are in the shipped file too, benchmarked again."""
    directory = tmp_path_factory.mktemp("generated")
    write_generated(directory)
    return sizeup.benchmark(directory, tmp_path_factory.mktemp("out") / "recomputed.db")


@pytest.mark.parametrize("task", TASKS)
def test_shipped_file_has_current_versions(shipped, task):
    current = [*get_portfolio(task).values(), *list_input_measures(task)]
    assert shipped.read_versions(task) == {
        (declared.name, str(declared.version)) for declared in current
    }
    assert read_stored_model(shipped, task) is not None
    assert len(get_portfolio(task)) >= 12


@pytest.mark.parametrize("task", TASKS)
def test_shipped_measures_match_recomputed_values(shipped, recomputed, task):
    actual = recomputed.measures(task)
    is_close = np.isclose(
        actual, shipped.measures(task).loc[actual.index, actual.columns], rtol=1e-6
    )
    assert actual.columns[~is_close.all(axis=0)].tolist() == []


@pytest.mark.parametrize("task", TASKS)
def test_shipped_scores_match_recomputed_values(shipped, recomputed, task):
    metric = "error" if task == "regression" else "log_loss"
    actual = recomputed.scores(metric, task)
    drift = (actual / shipped.scores(metric, task).loc[actual.index] - 1).abs().mean(skipna=False)
    # The MLP's solver amplifies the rounding that differs between processors.
    tolerances = pd.Series(0.01, drift.index).mask(drift.index == "mlp", 0.1)
    assert drift.index[~(drift < tolerances)].tolist() == []


def test_shipped_file_covers_manifest(shipped, shared_directory):
    manifest = pd.read_csv(shared_directory / "data/manifest.csv", index_col="name")
    tables = shipped.datasets().query("source != 'sizeup' and task != 'clustering'")
    assert tables[["task", "family"]].to_dict() == manifest[["task", "family"]].to_dict()
    assert shipped.scores().loc[manifest.index].notna().sum(axis=1).min() >= 12


def test_compare_averages_real_families_but_not_generated_tables():
    knowledge = sizeup.KnowledgeBase.open()
    tables = knowledge.datasets("regression")
    scores = knowledge.scores(task="regression")
    is_generated = tables["collection"].isin(["friedman", "synthetic"])
    families = tables["family"][~is_generated]
    compared = sizeup.compare(knowledge, task="regression").scores
    assert len(compared) == is_generated.sum() + families.nunique() < len(tables)
    largest_family = families.mode()[0]
    family_scores = scores["ridge"][families.index[families == largest_family]]
    assert compared.loc[largest_family, "ridge"] == pytest.approx(family_scores.mean())
