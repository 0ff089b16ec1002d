import numpy as np

from sizeup.rules.relational import Facts, bottom_clause, progol
from sizeup.rules.relational.clauses import Clause
from sizeup.rules.relational.foil_search import count_covered_examples
from sizeup.rules.relational.problem import Problem
from tests.rules.relational.examples import FAMILY, GRANDPARENT_CLAUSE


def test_bottom_clause_and_the_coverage_of_its_generalisations():
    bottom = bottom_clause(FAMILY, "grandparent", (1, 4), ["parent(+p, -p)"])
    expected = "grandparent(A,B) parent(A,C) parent(A,D) parent(C,B) parent(D,E)"
    assert bottom.format_literals(anonymous=False) == expected.split()
    problem = Problem.from_facts(FAMILY, "grandparent", None, (), 60)
    for indices, expected_counts in {(0,): (2, 13), (1, 3): (2, 3), (0, 2): (2, 0)}.items():
        clause = Clause("g", 2, tuple(bottom.body[index] for index in indices))
        assert count_covered_examples(problem, clause, np.ones(25, bool)) == expected_counts


def test_declared_mode_without_facts_is_skipped():
    facts = Facts(FAMILY, modes=["parent(+p, -p)", "lteq(+n, #n)"])
    assert str(progol(facts, "grandparent")) == GRANDPARENT_CLAUSE
