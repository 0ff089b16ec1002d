"""FOIL (Quinlan 1990): a clause is specialised by the literal with the highest gain."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from math import comb, lgamma, log, log2
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sizeup.rules.relational.argument_roles import ArgumentRole
from sizeup.rules.relational.clauses import EQUAL, Bindings, Body, Clause, Constant, Literal
from sizeup.rules.relational.facts import BindingLimitError, FactsLike, RelationLike
from sizeup.rules.relational.problem import Problem
from sizeup.rules.relational.program import Program, learn_program
from sizeup.rules.relational.pruning import prune_literals
from sizeup.rules.relational.thresholds import iter_thresholds
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.validation import check_count, check_number

_MAX_TEMPLATES_PER_RELATION = 500
_GAIN_TOLERANCE = 1e-9

type _Counts = NDArray[np.number] | np.integer


class Refinement(NamedTuple):
    """Literals to append: one, or one with a threshold or lookahead on a variable that it binds."""

    gain: float
    literals: Body


@entry_point
def foil(
    facts: FactsLike,
    target: str,
    negatives: RelationLike | None = None,
    *,
    noise: float = 0.2,
    max_length: int = 6,
    negation: bool = True,
    drop: str | Iterable[str] = (),
    time_limit: float = 60,
) -> Program:
    """Learn clauses for a predicate by general-to-specific search.

    Parameters
    ----------
    facts : Facts, mapping or paths
        `Facts`, relations by name, or one or more Prolog files.
    target : str
        The predicate. Its facts are the positive examples.
    negatives : frame or iterable, default=None
        Tuples for which it is false. If None, those that `facts` denies, or if there are none,
        all unlisted tuples.
    noise : float, default=0.2
        The maximum fraction of negatives among the examples that a clause covers.
    max_length : int, default=6
        The maximum number of literals in a body.
    negation : bool, default=True
        Whether a clause may use negation, where it scores higher than a clause without.
    drop : str or iterable of str, default=()
        Predicates to exclude.
    time_limit : float, default=60
        The number of seconds after which the clauses found so far are returned.

    Returns
    -------
    program : Program
    """
    check_number("noise", noise, 0, 1)
    check_count("max_length", max_length, 1)
    problem = Problem.from_facts(facts, target, negatives, drop, time_limit)
    # Negated literals often gain by chance, so the clause without them is first and wins ties.
    negation_settings = (False, True) if negation else (False,)

    def learn_clause(active_mask: BoolArray) -> Clause | None:
        best_clause = None
        best_score = 0
        for allow_negation in negation_settings:
            clause = _grow_clause(problem, active_mask, allow_negation, max_length)
            clause = prune_literals(problem, clause)
            positive_count, negative_count = count_covered_examples(problem, clause, active_mask)
            is_accurate = negative_count <= noise * (positive_count + negative_count)
            score = positive_count - negative_count
            if clause.body and is_accurate and score > best_score:
                best_clause = clause
                best_score = score
        return best_clause

    return learn_program(problem, learn_clause, "Clauses by FOIL")


def count_covered_examples(
    problem: Problem, clause: Clause, active_mask: BoolArray
) -> tuple[int, int]:
    """Count the active positive and negative examples that `clause` covers."""
    is_covered = clause.covers(problem.facts, problem.examples[active_mask])
    is_positive = problem.is_positive[active_mask][is_covered]
    return int(is_positive.sum()), int((~is_positive).sum())


def _grow_clause(
    problem: Problem, active_mask: BoolArray, allow_negation: bool, max_length: int
) -> Clause:
    """Add literals until no negative is covered, or the encoding-length criterion stops it."""
    node = SearchNode.from_problem(problem, active_mask)
    active_count = int(active_mask.sum())
    literal_bits = 0.0
    while not node.is_positive.all() and len(node.body) < max_length and not problem.is_timed_out:
        templates = list(node.iter_templates())
        refinement = node.find_best_refinement(templates, allow_negation)
        if refinement is None:
            refinement = node.find_lookahead_refinement(templates, allow_negation)
        if refinement is None or len(node.body) + len(refinement.literals) > max_length:
            break
        child = node.add_literals(refinement.literals)
        # A clause must not take more bits to encode than the list of the positives that it covers.
        literal_bits += len(refinement.literals) * (1 + log2(len(templates)))
        ordering_bits = lgamma(len(child.body) + 1) / log(2)  # All orders are equivalent.
        covered_count = len(np.unique(child.bindings.example_indices[child.is_positive]))
        example_bits = log2(active_count) + log2(comb(active_count, covered_count))
        if literal_bits - ordering_bits > example_bits:
            break
        node = child
    return problem.build_clause(node.body)


@dataclass(frozen=True, eq=False)
class SearchNode:
    """A partial body, with the bindings that satisfy it.

    A template is a literal whose arguments are all variables. Refinements are derived from it.
    """

    problem: Problem
    body: Body
    bindings: Bindings
    variable_roles: dict[int, ArgumentRole]

    @classmethod
    def from_problem(cls, problem: Problem, active_mask: BoolArray) -> Self:
        """Build the root, whose body is empty."""
        bindings = Bindings.from_examples(problem.facts, problem.examples).take_rows(active_mask)
        return cls(problem, (), bindings, dict(enumerate(problem.head_roles)))

    @property
    def is_positive(self) -> BoolArray:
        """Whether each binding belongs to a positive example."""
        return self.problem.is_positive[self.bindings.example_indices]

    def add_literals(self, literals: Body) -> Self:
        bindings = self.bindings
        roles = self.variable_roles
        for literal in literals:
            bindings = bindings.apply_literal(literal)
            if literal.binds_variables:
                pairs = zip(literal.arguments, self.problem.body_roles[literal.name], strict=True)
                new_roles = {
                    argument: role for argument, role in pairs if isinstance(argument, int)
                }
                roles = new_roles | roles
        return replace(self, body=self.body + literals, bindings=bindings, variable_roles=roles)

    def iter_templates(self) -> Iterator[Literal]:
        """Yield each relation over bound and new variables, of which at least one is bound."""
        body_variables = [variable for literal in self.body for variable in literal.variables]
        first_new_variable = 1 + max([*self.variable_roles, *body_variables])
        for name, roles in self.problem.body_roles.items():
            choices = [
                [*self._list_joinable_variables(role), new_variable]
                for new_variable, role in enumerate(roles, first_new_variable)
            ]
            for arguments in islice(product(*choices), _MAX_TEMPLATES_PER_RELATION):
                if min(arguments) < first_new_variable:
                    yield Literal(name, arguments)

    def iter_refinements(
        self, templates: list[Literal], allow_negation: bool
    ) -> Iterator[Refinement]:
        """Yield the best refinement of each form, the simpler forms first."""
        for template in templates:
            if not self.problem.is_timed_out:
                with suppress(BindingLimitError):
                    yield from self._iter_template_refinements(template, allow_negation)
        yield from self._iter_equality_refinements()
        for variable, role in self.variable_roles.items():
            if role.is_numeric:
                codes = self.bindings.values[variable]
                yield from self._iter_threshold_refinements(
                    (), variable, codes, np.arange(len(codes))
                )

    def find_best_refinement(
        self, templates: list[Literal], allow_negation: bool
    ) -> Refinement | None:
        """Find the first refinement with the highest gain, or None if no gain is positive."""
        best_refinement = None
        best_gain = 0.0
        for refinement in self.iter_refinements(templates, allow_negation):
            if refinement.gain > best_gain + _GAIN_TOLERANCE:
                best_refinement = refinement
                best_gain = refinement.gain
        return best_refinement

    def find_lookahead_refinement(
        self, templates: list[Literal], allow_negation: bool
    ) -> Refinement | None:
        """Find a literal without gain that binds an entity, followed by the best refinement."""
        refinements = []
        for template in templates:
            with suppress(BindingLimitError):
                child = self.add_literals((template,))
                new_entities = {
                    variable
                    for variable, role in child.variable_roles.items()
                    if role.is_entity and variable not in self.variable_roles
                }
                if not (new_entities and child.is_positive.any()):
                    continue
                linked_templates = [
                    literal
                    for literal in child.iter_templates()
                    if new_entities.intersection(literal.variables)
                ]
                best = child.find_best_refinement(linked_templates, allow_negation)
                if best is not None:
                    refinements.append(Refinement(best.gain, (template, *best.literals)))
        return max(refinements, key=lambda refinement: refinement.gain, default=None)

    def _list_joinable_variables(self, role: ArgumentRole) -> list[int]:
        return [
            variable
            for variable, variable_role in self.variable_roles.items()
            if role.is_entity and variable_role.domain == role.domain
        ]

    def _compute_gains(
        self, retained_counts: _Counts, positive_counts: _Counts, negative_counts: _Counts
    ) -> FloatArray:
        """Compute FOIL's information gain.

        `retained_counts` are of this node's positive bindings that have an extension, and the
        other counts are of the extended bindings.
        """
        totals = np.add(positive_counts, negative_counts)
        precisions = np.maximum(positive_counts, 1e-9) / np.maximum(totals, 1e-9)
        bits_gained = np.log2(precisions) - log2(self.is_positive.mean())
        return np.atleast_1d(retained_counts * bits_gained)

    def _iter_equality_refinements(self) -> Iterator[Refinement]:
        is_positive = self.is_positive
        roles = self.variable_roles
        for first, second in combinations(sorted(roles), 2):
            if not (roles[first].is_entity and roles[first].domain == roles[second].domain):
                continue
            is_equal = self.bindings.values[first] == self.bindings.values[second]
            for is_negated, mask in ((False, is_equal), (True, ~is_equal)):
                positive_count = (mask & is_positive).sum()
                negative_count = (mask & ~is_positive).sum()
                gain = self._compute_gains(positive_count, positive_count, negative_count)[0]
                yield Refinement(gain, (Literal(EQUAL, (first, second), is_negated),))

    def _iter_template_refinements(
        self, template: Literal, allow_negation: bool
    ) -> Iterator[Refinement]:
        """Yield the template itself, and then with a constant or a threshold for a new variable."""
        row_indices, new_values = self.bindings.join_relation(template)
        uniform_codes = np.zeros(len(row_indices), np.int64)
        yield from self._iter_constant_refinements(
            template, None, uniform_codes, row_indices, allow_negation
        )
        for position, role in enumerate(self.problem.body_roles[template.name]):
            variable = template.arguments[position]
            if not (isinstance(variable, int) and variable in new_values):
                continue
            codes = new_values[variable]
            if role.is_categorical:
                yield from self._iter_constant_refinements(
                    template, position, codes, row_indices, allow_negation
                )
            if role.is_numeric:
                yield from self._iter_threshold_refinements(
                    (template,), variable, codes, row_indices
                )

    def _iter_constant_refinements(
        self,
        template: Literal,
        position: int | None,
        codes: IntArray,
        row_indices: IntArray,
        allow_negation: bool,
    ) -> Iterator[Refinement]:
        """Yield the template and its negation, each with its best constant at `position`, if any.

        `codes` and `row_indices` give the constant and the extended binding of each match.
        """
        if not len(row_indices):
            return
        distinct_codes, code_indices = np.unique(codes, return_inverse=True)
        code_count = len(distinct_codes)
        is_positive = self.is_positive
        is_negative = ~is_positive
        positive_counts = np.bincount(code_indices, is_positive[row_indices], code_count)
        negative_counts = np.bincount(code_indices, is_negative[row_indices], code_count)
        # These count each of this node's bindings once for each constant that it matches.
        distinct_pairs = np.unique(row_indices * code_count + code_indices)
        pair_rows, pair_codes = np.divmod(distinct_pairs, code_count)
        matched_positives = np.bincount(pair_codes, is_positive[pair_rows], code_count)
        matched_negatives = np.bincount(pair_codes, is_negative[pair_rows], code_count)

        def build_refinement(gains: FloatArray, is_negated: bool) -> Refinement:
            arguments = list(template.arguments)
            if position is not None:
                best_code = distinct_codes[gains.argmax()]
                arguments[position] = Constant(self.problem.facts.constants[best_code])
            return Refinement(gains.max(), (Literal(template.name, tuple(arguments), is_negated),))

        gains = self._compute_gains(matched_positives, positive_counts, negative_counts)
        yield build_refinement(gains, is_negated=False)
        if allow_negation:
            other_positives = is_positive.sum() - matched_positives
            other_negatives = is_negative.sum() - matched_negatives
            gains = self._compute_gains(other_positives, other_positives, other_negatives)
            yield build_refinement(gains, is_negated=True)

    def _iter_threshold_refinements(
        self, prefix: Body, variable: int, codes: IntArray, row_indices: IntArray
    ) -> Iterator[Refinement]:
        """Yield `prefix` followed by the best threshold on `variable`, for each comparison."""
        is_positive = self.is_positive[row_indices]
        for thresholds in iter_thresholds(self.problem.facts.decode_numbers(codes)):
            gains = self._compute_gains(
                thresholds.count_passing(is_positive, row_indices),
                thresholds.count_passing(is_positive),
                thresholds.count_passing(~is_positive),
            )
            comparison = thresholds.build_literal(variable, int(gains.argmax()))
            yield Refinement(gains.max(), (*prefix, comparison))
