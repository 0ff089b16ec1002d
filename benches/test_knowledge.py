"""The functions that take no table, but a knowledge base, parameters, sequences or molecules."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import sizeup
from benches.support import read_mutagenesis_smiles
from sizeup import rules
from sizeup.rules import relational, sequential_patterns


def check_variants():
    assert len(sizeup.variants("r", Ridge(), alpha=range(100))) == 100


def check_sums_of_squares():
    counts = np.random.default_rng(0).integers(1, 100, size=(10**6, 3))
    total_counts = counts.sum(axis=0)
    parts = rules.sum_of_squares(counts) + rules.between_squares(counts, total_counts)
    assert parts.sum() == pytest.approx(rules.sum_of_squares(total_counts))


def check_scores():
    assert len(sizeup.KnowledgeBase.open().scores()) > 400


def check_meta_dataset():
    dataset = sizeup.meta_dataset(kind="error", task="regression", algorithm="svm")
    assert dataset.fit(Ridge(30)).losses.notna().all(axis=None)


def check_winning_rules():
    assert len(sizeup.winning_rules()) > 10


def check_friedman():
    assert sizeup.friedman(10**6, 20).shape == (10**6, 21)


def check_sequential_patterns():
    """Every sequence has item 1, and later item 2, among 18 random items."""
    noise = np.random.default_rng(0).integers(3, 200, size=(10_000, 18)).tolist()
    patterns = sequential_patterns([[[1], items[:9], [2], items[9:]] for items in noise], 0.5)
    assert ((1,), (2,)) in patterns.iloc[:, 0].tolist()


WORKLOADS = {
    "variants, 100 of Ridge": check_variants,
    "sum_of_squares and between_squares, 1,000,000 × 3": check_sums_of_squares,
    "KnowledgeBase.scores, shipped": check_scores,
    "meta_dataset and its fit": check_meta_dataset,
    "winning_rules": check_winning_rules,
    "friedman, 1,000,000 × 20": check_friedman,
    "sequential_patterns, 10,000 × 20": check_sequential_patterns,
}
GRAPH_FUNCTIONS = {
    "chunk": relational.chunk,
    "GraphPatterns": lambda graphs: relational.GraphPatterns().fit_transform(graphs).columns,
    "graph_rules": relational.graph_rules,
}


@pytest.mark.parametrize("workload", WORKLOADS)
def test_function(time_call, workload):
    time_call(workload, "sizeup", WORKLOADS[workload], rounds=1)


@pytest.fixture(scope="module")
def compounds(shared_directory):
    return read_mutagenesis_smiles(shared_directory).drop(
        [82, 187]
    )  # RDKit cannot parse these two.


@pytest.mark.parametrize("name", GRAPH_FUNCTIONS)
def test_graphs(time_call, compounds, name):
    def find_patterns():
        molecules = relational.read_molecules(compounds, "smiles")[0]
        return GRAPH_FUNCTIONS[name](list(map(relational.molecule_graph, molecules)))

    assert len(time_call(f"{name}, 186 molecules", "sizeup", find_patterns, rounds=1)) >= 10


def test_fragments(time_call, compounds):
    def find_fragments():
        return relational.LinearFragments().fit_transform(compounds["smiles"])

    indicators = time_call("LinearFragments, 186 molecules", "sizeup", find_fragments, rounds=1)
    assert indicators.any().all()


def test_bottom_clause(time_call, shared_directory):
    directory = shared_directory / "data/mutagenesis"
    facts = relational.Facts.read(directory / "atom_bond.pl", directory / "examples_188_s1.pl")
    example = facts.decode(facts.relations["active"])[0]
    workload = "bottom_clause of a molecule"
    clause = time_call(
        workload, "sizeup", lambda: relational.bottom_clause(facts, "active", example)
    )
    assert len(clause.texts()) > 10
