"""Literals and clauses, and the join engine that computes which examples they cover."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple, Self, cast

import numpy as np

from sizeup.rules.relational.facts import BindingLimitError, Facts
from sizeup.rules.relational.prolog import format_constant
from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.errors import InputError

MAX_BINDING_COUNT = 2_000_000
LESS_OR_EQUAL = "=<"
GREATER = ">"
EQUAL = "=="


class Constant(NamedTuple):
    value: Hashable


class Literal(NamedTuple):
    """A relation or a comparison, whose arguments are variables (integers) or constants.

    The new variables of a negated literal match any value, and remain unbound.
    """

    name: str
    arguments: tuple[int | Constant, ...]
    is_negated: bool = False

    @property
    def variables(self) -> list[int]:
        return [argument for argument in self.arguments if isinstance(argument, int)]

    @property
    def is_comparison(self) -> bool:
        return self.name in (LESS_OR_EQUAL, GREATER, EQUAL)

    @property
    def binds_variables(self) -> bool:
        return not (self.is_comparison or self.is_negated)


type Body = tuple[Literal, ...]


@dataclass(frozen=True, eq=False)
class Bindings:
    """A table with a row for each substitution under which an example satisfies some literals."""

    facts: Facts
    example_indices: IntArray
    values: dict[int, IntArray]
    """By variable, the code of its constant in each row."""

    @classmethod
    def from_examples(cls, facts: Facts, examples: IntArray) -> Self:
        """Bind the head variables to the arguments of each example."""
        return cls(facts, np.arange(len(examples)), dict(enumerate(examples.T)))

    def __len__(self) -> int:
        return len(self.example_indices)

    def take_rows(
        self, rows: IntArray | BoolArray, variables: Iterable[int] | None = None
    ) -> Bindings:
        if variables is None:
            variables = self.values
        values = {variable: self.values[variable][rows] for variable in variables}
        return Bindings(self.facts, self.example_indices[rows], values)

    def join_relation(self, literal: Literal) -> tuple[IntArray, dict[int, IntArray]]:
        """Return the row that each matching fact extends, and the values of the new variables."""
        bound_values: dict[int, IntArray] = {}  # By argument position.
        new_variables: dict[int, int] = {}  # By argument position.
        for position, argument in enumerate(literal.arguments):
            if isinstance(argument, Constant):
                bound_values[position] = self.facts.encode([(argument.value,)])[0, 0]
            elif argument in self.values:
                bound_values[position] = self.values[argument]
            else:
                new_variables[position] = argument
        relation = self.facts.relations.get(literal.name)
        if relation is None:
            no_rows = np.empty(0, np.int64)
            return no_rows, dict.fromkeys(new_variables.values(), no_rows)
        if relation.shape[1] != len(literal.arguments):
            raise InputError(
                f"{literal.name!r} had {len(literal.arguments)} arguments in training, "
                f"but has {relation.shape[1]} in facts."
            )

        keys = np.empty((len(self), len(bound_values)), np.int64)
        for key_column, values in zip(keys.T, bound_values.values(), strict=True):
            key_column[:] = values
        row_indices, matches = self.facts.find_matches(
            literal.name, tuple(bound_values), keys, MAX_BINDING_COUNT
        )
        last_positions = {variable: position for position, variable in new_variables.items()}
        if len(last_positions) < len(new_variables):  # A new variable is repeated.
            repeats = [last_positions[variable] for variable in new_variables.values()]
            is_consistent = (matches[:, list(new_variables)] == matches[:, repeats]).all(axis=1)
            row_indices = row_indices[is_consistent]
            matches = matches[is_consistent]
        new_values = {
            variable: matches[:, position] for variable, position in last_positions.items()
        }
        return row_indices, new_values

    def apply_literal(self, literal: Literal) -> Bindings:
        """Return the bindings that also satisfy `literal`, with its new variables."""
        if literal.is_comparison:
            return self.take_rows(self._evaluate_comparison(literal) != literal.is_negated)
        row_indices, new_values = self.join_relation(literal)
        if literal.is_negated:
            return self.take_rows(np.bincount(row_indices, minlength=len(self)) == 0)
        extended = self.take_rows(row_indices)
        extended.values.update(new_values)
        return extended

    def project_onto(self, variables: Iterable[int]) -> Bindings:
        """Remove all other variables, and the rows that thereby become duplicates."""
        retained_variables = [variable for variable in variables if variable in self.values]
        if len(retained_variables) == len(self.values):
            return self
        columns = [self.values[variable] for variable in retained_variables]
        rows = np.column_stack([self.example_indices, *columns])
        order = np.lexsort(rows.T[::-1])
        is_first = np.diff(rows[order], axis=0, prepend=-1).any(axis=1)
        return self.take_rows(order[is_first], retained_variables)

    def _evaluate_comparison(self, literal: Literal) -> BoolArray:
        codes = self.values[literal.variables[0]]
        operand = literal.arguments[1]
        if isinstance(operand, int):
            return codes == self.values[operand]
        numbers = self.facts.decode_numbers(codes)
        threshold = cast(float, operand.value)
        return numbers <= threshold if literal.name == LESS_OR_EQUAL else numbers > threshold


@dataclass(frozen=True)
class Clause:
    """A clause for the predicate `target`, whose head has the variables 0 to `arity` - 1."""

    target: str
    arity: int
    body: Body

    def covers(self, facts: Facts, examples: IntArray) -> BoolArray:
        """Return whether each encoded example satisfies the body under some substitution."""
        bindings = Bindings.from_examples(facts, examples)
        try:
            for index, literal in enumerate(self.body):
                later_variables = {
                    variable for later in self.body[index + 1 :] for variable in later.variables
                }
                bindings = bindings.apply_literal(literal).project_onto(later_variables)
        except BindingLimitError:
            if len(examples) == 1:
                raise InputError(
                    f"One example has more than {MAX_BINDING_COUNT:,} bindings for {self}"
                ) from None
            halves = np.array_split(examples, 2)
            return np.concatenate([self.covers(facts, half) for half in halves])
        return np.bincount(bindings.example_indices, minlength=len(examples)) > 0

    def format_literals(self, anonymous: bool = True) -> list[str]:
        """Format the head and each literal as Prolog. With `anonymous`, singletons are `_`."""
        literals = (Literal(self.target, tuple(range(self.arity))), *self.body)
        use_counts = Counter(variable for literal in literals for variable in literal.variables)
        variables = [
            variable for variable in use_counts if use_counts[variable] > 1 or not anonymous
        ]
        names = {variable: _make_variable_name(index) for index, variable in enumerate(variables)}
        return [_format_literal(literal, names) for literal in literals]

    def __str__(self) -> str:
        head, *body = self.format_literals()
        return f"{head} :- {', '.join(body)}." if body else f"{head}."


def _make_variable_name(index: int) -> str:
    """Return A to Z, then A1 to Z1, and so on."""
    suffix, letter_index = divmod(index, len(ascii_uppercase))
    return f"{ascii_uppercase[letter_index]}{suffix or ''}"


def _format_literal(literal: Literal, variable_names: Mapping[int, str]) -> str:
    arguments = [
        variable_names.get(argument, "_")
        if isinstance(argument, int)
        else format_constant(argument.value)
        for argument in literal.arguments
    ]
    if literal.is_comparison:
        operator = "\\==" if literal.is_negated else literal.name
        return f" {operator} ".join(arguments)
    atom = f"{format_constant(literal.name)}({','.join(arguments)})"
    return f"\\+ {atom}" if literal.is_negated else atom
