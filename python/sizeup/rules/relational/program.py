"""Logic programs, and the sequential covering loop that learns them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.rules.relational.clauses import Clause
from sizeup.rules.relational.facts import FactsLike, normalise_rows, resolve_facts
from sizeup.rules.relational.problem import Problem
from sizeup.rules.relational.pruning import select_necessary_clauses
from sizeup.rules.rule import ContingencyTable, Rule, Rules
from sizeup.utils.arrays import BoolArray
from sizeup.utils.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    """The clauses of one predicate. `print` shows them as Prolog.

    Attributes
    ----------
    clauses : list of Clause
    arity : int
        The number of arguments of the predicate.
    rules : Rules
        The clauses as rules, with their counts on the training examples.
    """

    clauses: list[Clause]
    arity: int
    rules: Rules

    @property
    def notes(self) -> Sequence[Note]:
        """The notes about the examples and the search."""
        return self.rules.notes

    def predict(
        self, facts: FactsLike, examples: Sequence[object] | pd.DataFrame | pd.Index | np.ndarray
    ) -> BoolArray:
        """Evaluate the predicate.

        Parameters
        ----------
        facts : Facts, mapping or paths
            The background facts, as in `foil`.
        examples : frame or sequence
            Tuples of arguments, or single values for a unary predicate.

        Returns
        -------
        is_covered : ndarray of bool
            Whether some clause covers each example.
        """
        rows = normalise_rows(examples)
        facts = resolve_facts(facts)
        if len(rows) != len(examples) or any(len(row) != self.arity for row in rows):
            raise InputError(f"Each example needs {self.arity} values, none of them missing.")
        encoded_examples = facts.encode(rows).reshape(-1, self.arity)
        is_covered = np.zeros(len(rows), bool)
        for clause in self.clauses:
            is_covered |= clause.covers(facts, encoded_examples)
        return is_covered

    def __str__(self) -> str:
        return "\n".join(map(str, self.clauses))

    def __repr__(self) -> str:
        return repr(self.rules)


def learn_program(
    problem: Problem, learn_clause: Callable[[BoolArray], Clause | None], title: str
) -> Program:
    """Add clauses until all positives are covered, time runs out or `learn_clause` returns None.

    `learn_clause` receives the mask of the active examples: the negatives and uncovered positives.
    """
    is_positive = problem.is_positive
    active_mask = np.ones(len(problem.examples), bool)
    candidates = []
    coverages = []
    while (active_mask & is_positive).any() and not problem.is_timed_out:
        clause = learn_clause(active_mask)
        if clause is None:
            break
        candidates.append(clause)
        coverages.append(clause.covers(problem.facts, problem.examples))
        active_mask &= ~(coverages[-1] & is_positive)

    clauses = []
    rules = []
    is_covered = np.zeros(len(problem.examples), bool)
    for index in select_necessary_clauses(coverages, is_positive):
        clauses.append(candidates[index])
        rules.append(_build_rule(problem, candidates[index], coverages[index]))
        is_covered |= coverages[index]
    finding = (
        f"The clauses cover {(is_covered & is_positive).sum():,} of {is_positive.sum():,} positive "
        f"examples, and {(is_covered & ~is_positive).sum():,} of {(~is_positive).sum():,} "
        "negative ones."
    )
    notes = list(problem.notes)
    if problem.is_timed_out:
        notes.append(Note("time", "The time limit ended the search. A longer one may find more."))
    return Program(clauses, problem.arity, Rules(rules, title, [finding], notes))


def _build_rule(problem: Problem, clause: Clause, is_covered: BoolArray) -> Rule:
    head, *body = clause.format_literals()
    support_mask = is_covered & problem.is_positive
    cells = ContingencyTable.from_totals(
        support_mask.sum(), is_covered.sum(), problem.is_positive.sum(), len(is_covered)
    )
    find_rows = partial(_decode_examples, problem, support_mask)
    return Rule(tuple(body), (head,), cells, find_rows, text=str(clause))


def _decode_examples(problem: Problem, example_mask: BoolArray) -> pd.Index:
    rows = problem.facts.decode(problem.examples[example_mask])
    return pd.Index([row[0] for row in rows] if problem.arity == 1 else rows)
