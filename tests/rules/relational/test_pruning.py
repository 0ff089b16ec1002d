"""Learnt programs are checked against the definition of redundancy, by exhaustive removal."""

from dataclasses import replace

import numpy as np
import pytest

from sizeup.rules.relational import foil, progol
from sizeup.rules.relational.clauses import Clause, Literal
from sizeup.rules.relational.problem import Problem
from sizeup.rules.relational.pruning import prune_literals, select_necessary_clauses


def make_library(seed):
    """A book is in its author's language, except for the first `seed % 3` books."""
    rng = np.random.default_rng(seed)
    authors = {f"b{index}": f"a{rng.integers(7)}" for index in range(28)}
    spoken_languages = {f"a{index}": f"l{index % 4}" for index in range(7)}
    languages = {book: spoken_languages[author] for book, author in authors.items()}
    languages |= dict.fromkeys(list(authors)[: seed % 3], "l0")
    return {
        "written_by": list(authors.items()),
        "speaks": list(spoken_languages.items()),
        "translated_into": [(book, f"l{rng.integers(4)}") for book in authors],
        "target": list(languages.items()),
    }


def make_disjunction(seed):
    rng = np.random.default_rng(seed)
    a, b, c, d, e = rng.random((5, 120)) < 0.5
    masks = {"a": a, "b": b, "c": c, "d": d, "e": e, "target": a & b | ~a & c | d & e & ~b}
    return {name: [f"x{row}" for row in np.flatnonzero(mask)] for name, mask in masks.items()}


@pytest.mark.parametrize("learn", [foil, progol])
@pytest.mark.parametrize("make_facts", [make_library, make_disjunction])
@pytest.mark.parametrize("seed", range(9, 14))
def test_no_clause_or_literal_is_redundant(learn, make_facts, seed):
    facts = make_facts(seed)
    problem = Problem.from_facts(facts, "target", None, (), 60)
    program = learn(facts, "target")
    assert program.clauses
    positives = [set(rule.rows) for rule in program.rules]
    for index, clause in enumerate(program.clauses):
        assert positives[index].difference(*positives[:index], *positives[index + 1 :])
        covered = clause.covers(problem.facts, problem.examples)
        for literal in clause.body:
            body = tuple(other for other in clause.body if other != literal)
            bound_variables = set(range(clause.arity)).union(
                *(other.variables for other in body if other.binds_variables)
            )
            if any(
                other.is_comparison and set(other.variables) - bound_variables for other in body
            ):
                continue
            body = tuple(sorted(body, key=lambda other: not other.binds_variables))
            shorter_covered = replace(clause, body=body).covers(problem.facts, problem.examples)
            gains_negative = (shorter_covered & ~covered & ~problem.is_positive).any()
            loses_positive = (covered & ~shorter_covered & problem.is_positive).any()
            assert gains_negative or loses_positive, str(clause)


def test_literal_is_removed_if_a_later_one_binds_its_variable():
    facts = {"knows": [("a", "x"), ("b", "y"), ("c", "z")], "likes": [("a", "x"), ("b", "y")]}
    problem = Problem.from_facts(facts | {"happy": ["a", "b"]}, "happy", ["c"], (), 60)
    clause = Clause("happy", 1, (Literal("knows", (0, 1)), Literal("likes", (0, 1))))
    assert str(prune_literals(problem, clause)) == "happy(A) :- likes(A,_)."


def test_clause_selection_prefers_fewer_negatives_among_equivalent_clauses():
    coverages = np.array([[1, 1, 0, 1], [1, 1, 0, 0], [0, 1, 1, 0]], bool)
    assert select_necessary_clauses(list(coverages), np.array([1, 1, 1, 0], bool)) == [1, 2]
