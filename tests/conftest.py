"""The Hypothesis profile, and fixtures that several test packages use."""

import pickle
from itertools import product
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from sklearn.linear_model import Ridge

import sizeup
from scripts.generated import SHAPES, generate_table
from sizeup.experiment import runner

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_directory():
    """The directory of public tables and reference results, which is not part of the project."""
    directory = Path(__file__).parents[2] / "shared"
    if not directory.is_dir():
        pytest.skip("there is no directory 'shared' of public data beside the checkout")
    return directory


@pytest.fixture(scope="session")
def small_study():
    """A study of twelve small Friedman tables."""
    tables = {}
    for row_count, column_count, degree in product((60, 100, 150), (5, 7), (0, 3)):
        name = f"fri_c{degree}_{row_count}_{column_count}"
        tables[name] = sizeup.friedman(row_count, column_count, degree)
    return sizeup.study(tables, learner=Ridge(30))


@pytest.fixture
def tables_directory(tmp_path):
    """A directory with one regression table of each generated shape."""
    directory = tmp_path / "tables"
    directory.mkdir()
    for shape in SHAPES:
        generate_table("regression", shape, 60).to_csv(directory / f"{shape}.csv", index=False)
    return directory


@pytest.fixture
def knowledge_path(tmp_path):
    """The path of a knowledge base that does not exist yet."""
    return tmp_path / "runs.db"


@pytest.fixture
def in_process_jobs(monkeypatch):
    """Run jobs in this process, which avoids the import time of a child process."""

    def run_without_limits(job, *_):
        _modules, function = pickle.loads(job)
        return function()

    monkeypatch.setattr(runner, "run_with_limits", run_without_limits)
