"""Progol's search (Muggleton 1995): the best generalisation of one example's bottom clause."""

import heapq
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np

from sizeup.rules.relational.bottom import BottomClause, saturate_example
from sizeup.rules.relational.clauses import LESS_OR_EQUAL, Bindings, Body, Clause
from sizeup.rules.relational.facts import BindingLimitError, FactsLike, RelationLike
from sizeup.rules.relational.modes import resolve_modes
from sizeup.rules.relational.problem import Problem
from sizeup.rules.relational.program import Program, learn_program
from sizeup.rules.relational.pruning import prune_literals
from sizeup.rules.relational.thresholds import iter_thresholds
from sizeup.utils.arrays import BoolArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.validation import check_count, check_number

_SEED_COUNT = 3
"""The best clauses of this many examples are compared, so that an outlier does not decide."""
_MAX_FAILED_SEEDS = 15


@entry_point
def progol(
    facts: FactsLike,
    target: str,
    negatives: RelationLike | None = None,
    *,
    modes: Iterable[str] | None = None,
    noise: float = 0.1,
    max_length: int = 4,
    depth: int = 2,
    limit: int = 600,
    drop: str | Iterable[str] = (),
    time_limit: float = 60,
) -> Program:
    """Learn the clauses with the highest compression: positives - negatives - body length.

    Parameters
    ----------
    facts, target, negatives, noise, max_length, drop, time_limit
        As in `foil`.
    modes : iterable of str, default=None
        Declarations such as "bond(+molecule, -atom, -atom, #kind)": + is an input, - an output and
        # a constant. If None, those of `facts` are used, or else they are inferred.
    depth : int, default=2
        The maximum number of literals that link a variable to the head.
    limit : int, default=600
        The maximum number of clauses to evaluate for one example.

    Returns
    -------
    program : Program
    """
    check_number("noise", noise, 0, 1)
    check_count("max_length", max_length, 1)
    check_count("depth", depth, 1)
    check_count("limit", limit, 1)
    problem = Problem.from_facts(facts, target, negatives, drop, time_limit)
    body_modes = resolve_modes(problem, modes)
    is_usable_seed = problem.is_positive.copy()
    seed_order = np.random.default_rng(0).permutation(len(problem.examples))

    def learn_clause(active_mask: BoolArray) -> Clause | None:
        seeds = seed_order[(active_mask & is_usable_seed)[seed_order]]
        hypotheses = []
        for seed in seeds[: _SEED_COUNT + _MAX_FAILED_SEEDS]:
            bottom = saturate_example(problem, problem.examples[seed].tolist(), body_modes, depth)
            search = _ClauseSearch(problem, bottom, noise, max_length)
            hypothesis = search.find_best_hypothesis(active_mask, limit)
            if hypothesis is None:
                is_usable_seed[seed] = False
            else:
                hypotheses.append(hypothesis)
            if len(hypotheses) == _SEED_COUNT or problem.is_timed_out:
                break
        if not hypotheses:
            return None
        best = max(hypotheses, key=lambda hypothesis: hypothesis.score)
        return prune_literals(problem, problem.build_clause(best.body))

    return learn_program(problem, learn_clause, "Clauses by Progol's search")


@dataclass(frozen=True)
class _Hypothesis:
    """A body, with the numbers of active examples that it covers."""

    body: Body
    positive_count: int
    negative_count: int

    @property
    def compression(self) -> int:
        return self.positive_count - self.negative_count - len(self.body)

    @property
    def score(self) -> tuple[int, int]:
        return self.compression, -self.negative_count


@dataclass(frozen=True, eq=False)
class _ClauseSearch:
    problem: Problem
    bottom: BottomClause
    noise: float
    max_length: int

    def find_best_hypothesis(self, active_mask: BoolArray, limit: int) -> _Hypothesis | None:
        """Search best first. To save memory, a body's bindings are recomputed when it is popped."""
        all_bindings = Bindings.from_examples(self.problem.facts, self.problem.examples)
        root_bindings = all_bindings.take_rows(active_mask)
        negative_weight = self._compute_negative_weight(root_bindings)
        best: _Hypothesis | None = None
        visited: set[Hashable] = set()
        tie_breaker = count()
        queue = [(0.0, next(tie_breaker), self._evaluate_body((), root_bindings))]
        while queue and len(visited) < limit and not self.problem.is_timed_out:
            _, _, parent = heapq.heappop(queue)
            compression_bound = parent.positive_count - len(parent.body) - 1
            best_compression = best.compression if best else 0
            if compression_bound < best_compression:
                continue
            bindings = root_bindings
            for literal in parent.body:
                bindings = bindings.apply_literal(literal)
            for child in self._iter_children(parent.body, bindings, visited):
                if self._is_acceptable(child) and (best is None or child.score > best.score):
                    best = child
                if child.negative_count and len(child.body) < self.max_length:
                    penalty = child.negative_count * negative_weight
                    priority = child.positive_count - len(child.body) - penalty
                    heapq.heappush(queue, (-priority, next(tie_breaker), child))
        return best

    def _is_acceptable(self, hypothesis: _Hypothesis) -> bool:
        covered_count = hypothesis.positive_count + hypothesis.negative_count
        if hypothesis.negative_count > self.noise * covered_count or hypothesis.compression < 0:
            return False
        return hypothesis.positive_count > 1 or self.problem.is_positive.sum() == 1

    def _compute_negative_weight(self, root_bindings: Bindings) -> float:
        """Down-weight negatives if they are the majority, as any first literal then covers many."""
        positive_fraction = self.problem.is_positive[root_bindings.example_indices].mean()
        return float(min(1, positive_fraction / max(1 - positive_fraction, 1e-9)))

    def _evaluate_body(self, body: Body, bindings: Bindings) -> _Hypothesis:
        is_covered = np.bincount(bindings.example_indices, minlength=len(self.problem.examples)) > 0
        positive_count = int((is_covered & self.problem.is_positive).sum())
        return _Hypothesis(body, positive_count, int(is_covered.sum()) - positive_count)

    def _iter_children(
        self, body: Body, bindings: Bindings, visited: set[Hashable]
    ) -> Iterator[_Hypothesis]:
        """Extend `body` by a threshold, or by a literal of the bottom clause, or by both."""
        bound_variables = bindings.values.keys()
        yield from self._iter_threshold_children(body, bindings, bound_variables)
        for literal, input_sets in self.bottom.input_sets.items():
            if literal in body or not any(inputs <= bound_variables for inputs in input_sets):
                continue
            child_body = (*body, literal)
            key = self._compute_canonical_key(child_body)
            if key in visited or self.problem.is_timed_out:
                continue
            visited.add(key)
            with suppress(BindingLimitError):
                child_bindings = bindings.apply_literal(literal)
                yield self._evaluate_body(child_body, child_bindings)
                new_variables = child_bindings.values.keys() - bound_variables
                yield from self._iter_threshold_children(child_body, child_bindings, new_variables)

    def _compute_canonical_key(self, body: Body) -> Hashable:
        """Compute a key that is equal for bodies that differ only in their variables' numbers."""
        numbers = {variable: variable for variable in range(self.problem.arity)}
        renumbered_literals = []
        for name, arguments, is_negated in body:
            renumbered_arguments = [
                numbers.setdefault(argument, len(numbers))
                if isinstance(argument, int)
                else argument
                for argument in arguments
            ]
            renumbered_literals.append((name, is_negated, *renumbered_arguments))
        return frozenset(renumbered_literals)

    def _iter_threshold_children(
        self, body: Body, bindings: Bindings, variables: Iterable[int]
    ) -> Iterator[_Hypothesis]:
        """For each numeric variable and comparison, add the best threshold that the seed passes.

        If that exceeds `noise`, also add the best threshold that does not.
        """
        if len(body) >= self.max_length:
            return
        example_indices = bindings.example_indices
        is_positive = self.problem.is_positive[example_indices]
        for variable in sorted(self.bottom.numeric_values.keys() & variables):
            seed_value = self.bottom.numeric_values[variable]
            values = self.problem.facts.decode_numbers(bindings.values[variable])
            for thresholds in iter_thresholds(values):
                positive_counts = thresholds.count_passing(is_positive, example_indices)
                negative_counts = thresholds.count_passing(~is_positive, example_indices)
                sign = 1 if thresholds.comparison == LESS_OR_EQUAL else -1
                covers_seed = sign * thresholds.distinct_values[:-1] >= sign * seed_value
                is_accurate = negative_counts <= self.noise * (positive_counts + negative_counts)
                for is_allowed in (covers_seed, covers_seed & is_accurate):
                    if not is_allowed.any():
                        break
                    scores = np.where(is_allowed, positive_counts - negative_counts, -np.inf)
                    best_index = int(scores.argmax())
                    yield _Hypothesis(
                        (*body, thresholds.build_literal(variable, best_index)),
                        int(positive_counts[best_index]),
                        int(negative_counts[best_index]),
                    )
                    if is_accurate[best_index]:
                        break
