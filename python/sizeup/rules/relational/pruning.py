"""Removal of the literals and clauses that are redundant on the training examples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sizeup.rules.relational.clauses import Body, Clause, Literal
from sizeup.rules.relational.problem import Problem
from sizeup.utils.arrays import BoolArray


def prune_literals(problem: Problem, clause: Clause) -> Clause:
    """Remove literals, the last first, while no positive is lost and no negative is gained."""
    covered = clause.covers(problem.facts, problem.examples)
    for index in reversed(range(len(clause.body))):
        remaining_literals = clause.body[:index] + clause.body[index + 1 :]
        shorter = replace(clause, body=_link_literals(remaining_literals, clause.arity))
        shorter_covered = shorter.covers(problem.facts, problem.examples)
        is_changed = shorter_covered != covered
        if np.array_equal(shorter_covered[is_changed], problem.is_positive[is_changed]):
            return prune_literals(problem, shorter)
    return clause


def _link_literals(literals: Sequence[Literal], arity: int) -> Body:
    """Order literals so that each can be evaluated, without those not linked to the head."""
    head_variables = set(range(arity))
    bindable_variables = head_variables.union(
        *(literal.variables for literal in literals if literal.binds_variables)
    )
    bound_variables = set(head_variables)

    def is_ready(literal: Literal) -> bool:
        variables = set(literal.variables)
        if literal.is_comparison:
            return variables <= bound_variables
        if literal.is_negated and not variables & bindable_variables <= bound_variables:
            return False
        return bool(variables & bound_variables)

    pending = list(literals)
    ordered = []
    while literal := next(filter(is_ready, pending), None):
        pending.remove(literal)
        ordered.append(literal)
        if literal.binds_variables:
            bound_variables.update(literal.variables)
    return tuple(ordered)


def select_necessary_clauses(coverages: Sequence[BoolArray], is_positive: BoolArray) -> list[int]:
    """Select clauses that cover the same positives as all do, each with one that no other covers.

    `coverages` has a mask of the examples for each clause. The clauses with the most negatives,
    and then the fewest positives, are removed first. The result is their ascending indices.
    """
    positives = [covered[is_positive] for covered in coverages]
    clause_counts = np.sum(positives, axis=0)

    def compute_removal_order(index: int) -> tuple[int, int, int]:
        negative_count = int(coverages[index][~is_positive].sum())
        return -negative_count, int(positives[index].sum()), -index

    selected_indices = []
    for index in sorted(range(len(coverages)), key=compute_removal_order):
        if (clause_counts[positives[index]] > 1).all():
            clause_counts -= positives[index]
        else:
            selected_indices.append(index)
    return sorted(selected_indices)
