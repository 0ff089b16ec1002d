"""Facts: relations over integer-coded constants, indexed for joins."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd

from sizeup.io.readers.files import load_file, to_utf8
from sizeup.rules.relational.prolog import Term, parse_statements
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_IGNORED_DIRECTIVES = {
    "consult",
    "determination",
    "ensure_loaded",
    "include",
    "modeh",
    "set",
    "use_module",
}

type Rows = list[tuple[Hashable, ...]]
type RelationLike = pd.DataFrame | Iterable[object]
"""A frame, or tuples, or the single values of a unary relation."""


class BindingLimitError(Exception):
    """A join would produce more rows than its limit."""


class Facts:
    """A database of ground facts, as named relations.

    Parameters
    ----------
    relations : mapping
        By predicate name, a frame or a list of tuples. A row with a missing value is ignored.
    denied : mapping, default=None
        In the same form, tuples that are known to be false: the negative examples of a target.
    modes : iterable of str, default=()
        Mode declarations for Progol, such as "parent(+person, -person)".

    Attributes
    ----------
    constants : list
        The distinct constants. The code of a constant is its index.
    relations, denied : dict of ndarray
        By predicate name, the distinct tuples as codes.
    modes : list of str
    """

    def __init__(
        self,
        relations: Mapping[str, RelationLike],
        denied: Mapping[str, RelationLike] | None = None,
        modes: Iterable[str] = (),
    ) -> None:
        self.constants: list[Hashable] = []
        self._codes: dict[Hashable, int] = {}
        self._indexes: dict[tuple[str, tuple[int, ...]], tuple[IntArray, IntArray]] = {}
        self.modes = list(modes)
        self.relations = self._register_relations(relations)
        self.denied = self._register_relations(denied or {})

    @classmethod
    def read(cls, *files: PathLike) -> Self:
        """Read Prolog files.

        Parameters
        ----------
        *files : str or path-like
            Files of ground facts. `:- p(a).` and `neg(p(a)).` deny a fact, and `:- modeb(…).`
            declares a mode.

        Returns
        -------
        facts : Facts

        Raises
        ------
        InputError
            If a file has a syntax error, a rule or a variable.
        """
        relations: defaultdict[str, Rows] = defaultdict(list)
        denied: defaultdict[str, Rows] = defaultdict(list)
        modes = []
        for file in files:
            for is_denied, term in _read_statements(file):
                if term.name in ("pos", "neg") and isinstance(term.arguments[0], Term):
                    is_denied = term.name == "neg"
                    term = term.arguments[0]
                if not is_denied:
                    relations[term.name].append(term.arguments)
                elif term.name == "modeb" and isinstance(term.arguments[-1], Term):
                    name, arguments = term.arguments[-1]
                    modes.append(f"{name}({', '.join(map(str, arguments))})")
                elif term.name not in _IGNORED_DIRECTIVES:
                    denied[term.name].append(term.arguments)
        return cls(relations, denied, modes)

    def encode(self, rows: Iterable[Sequence[Hashable]]) -> IntArray:
        """Convert tuples of constants to codes. Unknown constants get codes above the others."""
        unknown_codes: dict[Hashable, int] = {}

        def encode_constant(constant: Hashable) -> int:
            code = self._codes.get(constant)
            if code is None:
                return unknown_codes.setdefault(constant, len(self.constants) + len(unknown_codes))
            return code

        return np.array([list(map(encode_constant, row)) for row in rows], np.int64)

    def decode(self, rows: IntArray) -> Rows:
        """Convert rows of codes to tuples of constants."""
        return [tuple(self.constants[code] for code in row) for row in rows.tolist()]

    def decode_numbers(self, codes: IntArray) -> FloatArray:
        """Convert codes to the values of numeric constants, and to NaN for other constants."""
        return self.numeric_values.take(codes, mode="clip")

    def find_matches(
        self, name: str, positions: tuple[int, ...], keys: IntArray, max_count: int
    ) -> tuple[IntArray, IntArray]:
        """Join the rows of `keys` with the arguments at `positions` of the relation `name`.

        Return the key index and the fact of each match. Raise `BindingLimitError` if there are
        more than `max_count`.
        """
        relation = self.relations[name]
        # As many positions as fit in one integer are indexed, and the others are compared.
        base = len(self.constants) + 1
        indexed_count = min(len(positions), 62 // base.bit_length())
        weights = base ** np.arange(indexed_count)
        if (name, positions) not in self._indexes:
            packed_facts = relation[:, list(positions[:indexed_count])] @ weights
            fact_order = np.argsort(packed_facts, kind="stable")
            self._indexes[name, positions] = packed_facts[fact_order], fact_order
        sorted_facts, fact_order = self._indexes[name, positions]

        packed_keys = np.minimum(keys[:, :indexed_count], base - 1) @ weights
        starts = sorted_facts.searchsorted(packed_keys)
        counts = sorted_facts.searchsorted(packed_keys, "right") - starts
        match_count = counts.sum()
        if match_count > max_count:
            raise BindingLimitError
        key_indices = np.repeat(np.arange(len(keys)), counts)
        offsets = starts + counts - counts.cumsum()
        matches = relation[fact_order[np.arange(match_count) + offsets[key_indices]]]
        if indexed_count < len(positions):
            is_match = (matches[:, list(positions)] == keys[key_indices]).all(axis=1)
            return key_indices[is_match], matches[is_match]
        return key_indices, matches

    def __repr__(self) -> str:
        sizes = (f"{name}/{rows.shape[1]}: {len(rows):,}" for name, rows in self.relations.items())
        return f"Facts({', '.join(sizes)})"

    @cached_property
    def numeric_values(self) -> FloatArray:
        """The value of each code, or NaN. The last entry is for unknown constants."""
        values = (constant if isinstance(constant, Real) else np.nan for constant in self.constants)
        return np.array([*values, np.nan], float)

    def _register_relations(self, relations: Mapping[str, RelationLike]) -> dict[str, IntArray]:
        """Assign codes to new constants, and encode the distinct rows of non-empty relations."""
        encoded_relations = {}
        for name, relation in relations.items():
            rows = normalise_rows(relation)
            if not rows:
                continue
            arities = sorted(set(map(len, rows)))
            if len(arities) > 1:
                raise InputError(f"{quote(name)} has both {arities[0]} and {arities[1]} arguments.")
            for row in rows:
                for constant in row:
                    if constant not in self._codes:
                        self._codes[constant] = len(self.constants)
                        self.constants.append(constant)
            encoded_relations[name] = self.encode(dict.fromkeys(rows))
        return encoded_relations


type FactsLike = Facts | Mapping[str, RelationLike] | PathLike | Iterable[PathLike]


def resolve_facts(source: FactsLike) -> Facts:
    """Return `Facts` from relations by name, or from one or more Prolog files."""
    if isinstance(source, Facts):
        return source
    if isinstance(source, Mapping):
        return Facts(source)
    if isinstance(source, str) or not isinstance(source, Iterable):
        return Facts.read(source)
    return Facts.read(*source)


def normalise_rows(relation: RelationLike) -> Rows:
    """Convert a relation to tuples of Python values, without the rows that have a missing value."""
    if isinstance(relation, pd.DataFrame):
        relation = relation.itertuples(index=False, name=None)
    if not isinstance(relation, Iterable):
        raise InputError(f"A relation must be a frame or a list of tuples, not {quote(relation)}.")
    raw_rows = (row if isinstance(row, tuple | list) else (row,) for row in relation)
    rows = (tuple(map(_normalise_constant, row)) for row in raw_rows)
    return [row for row in rows if not any(pd.isna(constant) is True for constant in row)]


def _normalise_constant(value: Hashable) -> Hashable:
    if isinstance(value, np.generic):
        value = value.item()
    # In Python True equals 1, and in Prolog it is a variable.
    return str(value).lower() if isinstance(value, bool) else value


def _read_statements(file: PathLike) -> list[tuple[bool, Term]]:
    try:
        text = to_utf8(load_file(file)[0], None).decode()
        return list(parse_statements(text))
    except InputError as error:
        raise InputError(f"In {quote(file, 200)}: {error}") from error
