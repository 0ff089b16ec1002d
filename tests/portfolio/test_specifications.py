"""Every module path that the portfolio holds in a string resolves."""

from importlib import import_module

import pytest

import sizeup
from sizeup.portfolio.code_generation import generate_source
from sizeup.portfolio.evaluation import FITTING_MODULES
from sizeup.portfolio.registry import get_portfolio
from tests.support import make_mixed_table

TARGETS = {"classification": "sold", "regression": "price", "clustering": "sold"}
ALGORITHMS = [algorithm for task in TARGETS for algorithm in get_portfolio(task).values()]


@pytest.fixture(scope="module")
def tables():
    frame = make_mixed_table()
    return {task: sizeup.read(frame, target=target) for task, target in TARGETS.items()}


@pytest.mark.parametrize(
    "algorithm", ALGORITHMS, ids=lambda algorithm: f"{algorithm.task}-{algorithm.name}"
)
def test_specification_and_generated_source_resolve(tables, algorithm):
    table = tables[algorithm.task]
    assert hasattr(algorithm.build_estimator(table.to_sample(), seed=0), "fit")

    source = generate_source(algorithm, table, seed=0, read_call=None)
    namespace = {}
    exec(source, namespace)
    assert hasattr(namespace["model"], "fit")
    assert "sizeup.model_selection" not in source
    assert "sizeup.learners.mlp" not in source


@pytest.mark.parametrize("module_name", FITTING_MODULES)
def test_fitting_module_resolves(module_name):
    assert import_module(module_name).__name__ == module_name
