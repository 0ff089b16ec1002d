"""The bottom clause: the most specific one that the modes allow for an example (Muggleton 1995)."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, product

import numpy as np

from sizeup.rules.relational.clauses import EQUAL, MAX_BINDING_COUNT, Clause, Constant, Literal
from sizeup.rules.relational.facts import FactsLike, normalise_rows
from sizeup.rules.relational.modes import CONSTANT, INPUT, Mode, resolve_modes
from sizeup.rules.relational.problem import Problem
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError

_MAX_LITERALS_PER_MODE = 400
_MAX_INPUT_TUPLES = 100_000
_MAX_MATCH_COUNT = 50 * MAX_BINDING_COUNT

type _TypedConstant = tuple[int, int]
"""A domain, and the code of a constant."""


@dataclass(frozen=True, eq=False)
class BottomClause:
    """The literals that a generalisation of one example may use."""

    input_sets: dict[Literal, list[frozenset[int]]] = field(default_factory=dict)
    """By literal, the alternative sets of variables that must be bound before it is used."""
    numeric_values: dict[int, float] = field(default_factory=dict)
    """By numeric variable, its value in the example."""


@entry_point
def bottom_clause(
    facts: FactsLike,
    target: str,
    example: object,
    modes: Iterable[str] | None = None,
    depth: int = 2,
) -> Clause:
    """Build the clause that Progol generalises for one example.

    Parameters
    ----------
    facts, target, modes, depth
        As in `progol`.
    example : tuple or single value
        The arguments of the target.

    Returns
    -------
    clause : Clause
    """
    problem = Problem.from_facts(facts, target, None, (), np.inf)
    codes = problem.facts.encode(normalise_rows([example])).ravel().tolist()
    if len(codes) != problem.arity:
        raise InputError(f"The example needs {problem.arity} values, none of them missing.")
    bottom = saturate_example(problem, codes, resolve_modes(problem, modes), depth)
    body = tuple(literal for literal in bottom.input_sets if not literal.is_comparison)
    return problem.build_clause(body)


def saturate_example(
    problem: Problem, example: Sequence[int], modes: list[Mode], depth: int
) -> BottomClause:
    """Apply every mode to the constants that are known so far, `depth` times."""
    builder = _BottomClauseBuilder(problem, example)
    for _ in range(depth):
        known_constants = list(builder.shared_variables)
        for mode in modes:
            builder.apply_mode(mode, known_constants)
    return builder.bottom


class _BottomClauseBuilder:
    def __init__(self, problem: Problem, example: Sequence[int]) -> None:
        self._problem = problem
        self.bottom = BottomClause()
        # The variable of each constant on which literals are joined.
        self.shared_variables: dict[_TypedConstant, int] = {}
        # The variable of each argument of each fact. The first numbers are those of the head.
        self._argument_variables: dict[Hashable, int] = {
            position: position for position in range(problem.arity)
        }
        domains = [role.domain for role in problem.head_roles]
        for position, typed_constant in enumerate(zip(domains, example, strict=True)):
            self.shared_variables.setdefault(typed_constant, position)
        for i, j in combinations(range(problem.arity), 2):
            if domains[i] == domains[j]:
                comparison = Literal(EQUAL, (i, j), is_negated=example[i] != example[j])
                self.bottom.input_sets[comparison] = [frozenset((i, j))]

    def apply_mode(self, mode: Mode, known_constants: list[_TypedConstant]) -> None:
        """Add a literal for each fact whose input arguments are among `known_constants`."""
        roles = self._problem.body_roles[mode.name]
        input_positions = tuple(
            position for position, sign in enumerate(mode.signs) if sign == INPUT
        )
        choices = [
            [code for domain, code in known_constants if domain == roles[position].domain]
            for position in input_positions
        ]
        input_tuples = list(islice(product(*choices), _MAX_INPUT_TUPLES))
        keys = np.array(input_tuples, np.int64).reshape(len(input_tuples), len(input_positions))
        _, matches = self._problem.facts.find_matches(
            mode.name, input_positions, keys, _MAX_MATCH_COUNT
        )
        for fact in matches[:_MAX_LITERALS_PER_MODE].tolist():
            arguments = tuple(
                self._build_argument(mode, fact, position) for position in range(len(fact))
            )
            inputs = (arguments[position] for position in input_positions)
            input_set = frozenset(argument for argument in inputs if isinstance(argument, int))
            input_sets = self.bottom.input_sets.setdefault(Literal(mode.name, arguments), [])
            if input_set not in input_sets:
                input_sets.append(input_set)

    def _build_argument(self, mode: Mode, fact: list[int], position: int) -> int | Constant:
        """Return the constant, shared variable or new variable for one argument of `fact`."""
        facts = self._problem.facts
        sign = mode.signs[position]
        code = fact[position]
        if sign == CONSTANT:
            return Constant(facts.constants[code])
        role = self._problem.body_roles[mode.name][position]
        # Two facts that have the same numeric or categorical value by chance are not joined on it.
        is_join_key = role.is_entity and (self._problem.arity > 1 or not role.is_categorical)
        is_shared = sign == INPUT or is_join_key
        if is_shared and (role.domain, code) in self.shared_variables:
            return self.shared_variables[role.domain, code]
        variables = self._argument_variables
        variable = variables.setdefault((mode.name, *fact, position), len(variables))
        if role.is_numeric:
            self.bottom.numeric_values[variable] = float(facts.numeric_values[code])
        if is_shared:
            self.shared_variables[role.domain, code] = variable
        return variable
