import numpy as np
import pytest

import sizeup
from sizeup.rules.relational import foil
from sizeup.rules.relational.clauses import Literal
from sizeup.rules.relational.foil_search import SearchNode
from sizeup.rules.relational.problem import Problem
from tests.rules.relational.examples import FAMILY


def compute_parent_gain(node, *arguments):
    return next(node.iter_refinements([Literal("parent", arguments)], allow_negation=False)).gain


def test_gain_matches_quinlans_formula():
    """The expected values apply Quinlan's (1990) formula to the 25 pairs."""
    problem = Problem.from_facts(FAMILY, "grandparent", None, (), 60)
    root = SearchNode.from_problem(problem, np.ones(25, bool))
    assert compute_parent_gain(root, 0, 2) == pytest.approx(2.643856)
    assert compute_parent_gain(root, 2, 1) == pytest.approx(0.643856)
    child = root.add_literals((Literal("parent", (0, 2)),))
    assert child.is_positive.sum() == 4
    assert (~child.is_positive).sum() == 16
    assert compute_parent_gain(child, 2, 1) == pytest.approx(4.643856)
    assert compute_parent_gain(child, 2, 3) == pytest.approx(4.0)


def test_foil_learns_a_negated_literal():
    facts = {
        "bird": list("abcdefgh"),
        "penguin": list("gh"),
        "cat": list("ijkl"),
        "flies": list("abcdef"),
    }
    assert str(foil(facts, "flies", list("ghijkl"))) == "flies(A) :- bird(A), \\+ penguin(A)."


def test_encoding_length_criterion_rejects_a_clause_for_noise():
    rng = np.random.default_rng(0)
    facts = {f"p{index}": np.flatnonzero(rng.random(40) < 0.5) for index in range(30)}
    # One example of 40 takes 10.6 bits and a literal 5.9, which with 1 bit for their order allows
    # at most two literals.
    assert foil(facts | {"odd": [7]}, "odd", np.delete(np.arange(40), 7)).clauses == []


def test_winning_rules_by_foil_are_scored_on_held_out_families():
    rules = sizeup.winning_rules(method="foil", task="regression")
    assert all("_wins(A) :- " in str(rule) for rule in rules)
    assert rules.frame()["held_out_rows"].sum() > 10
