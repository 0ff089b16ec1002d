"""The headers of Orange's files, which declare each column's type and role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import pandas as pd

from sizeup.data.raw_table import RawTable, declare_roles
from sizeup.io.readers.cells import format_cell

_TYPES = {
    **dict.fromkeys(("continuous", "numeric", "c", "n"), "number"),
    **dict.fromkeys(("discrete", "categorical", "d"), "category"),
    **dict.fromkeys(("string", "text", "s"), "text"),
    **dict.fromkeys(("time", "t"), "date"),
}
_ROLE = re.compile(r"class|ignore|meta|weight|[cimw]|[^=]+=.*")
_FLAGS = re.compile(r"[cimw]?[CDST]?|[CDST][cimw]")
_PREFIXED_NAME = re.compile(rf"(?=\w)({_FLAGS.pattern})#(\S.*)")
_MISSING_VALUES = ("", "?", "~", ".", "nan", "NA")


@dataclass(frozen=True)
class Declaration:
    """One column's name, its type in sizeup's terms, its levels, and its roles' initials."""

    name: str
    column_type: str | None = None
    levels: tuple[str, ...] = ()
    roles: str = ""


def parse_header(rows: Sequence[Sequence[str]]) -> tuple[list[Declaration], int] | None:
    """Parse an Orange header at the start of `rows`, and return its number of rows too."""
    names = rows[0]
    if len(rows) > 3 and _is_type_and_role_rows(rows[1], rows[2]):
        columns = zip_longest(*rows[:3], fillvalue="")
        return [_parse_declaration(*column) for column in columns], 3
    if len(rows) > 2 and _is_flag_row(rows[1], rows[2]):
        pairs = zip_longest(names, rows[1], fillvalue="")
        return [_parse_flags(name, flags) for name, flags in pairs], 2
    matches = [_PREFIXED_NAME.fullmatch(name) for name in names]
    prefixes = [match[1] for match in matches if match and not match[2].isdecimal()]
    # A single name such as "C#Developer" is no evidence of an Orange file.
    if len(prefixes) <= 1 and all(map(str.isupper, prefixes)):
        return None
    declarations = [
        _parse_flags(match[2], match[1]) if match else Declaration(name)
        for name, match in zip(names, matches, strict=True)
    ]
    return declarations, 1


def _split_words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]


def _is_flag_row(row: Sequence[str], next_row: Sequence[str]) -> bool:
    """Return whether `row` has flags such as "C" and "cD", unlike the data row below it."""
    has_role = len(row) > 1 and any(len(cell) == 2 for cell in row)
    return has_role and all(map(_FLAGS.fullmatch, row)) and not all(map(_FLAGS.fullmatch, next_row))


def _is_type_and_role_rows(types: Sequence[str], roles: Sequence[str]) -> bool:
    if len(types) < 2 or not all(cell in _TYPES or " " in cell or not cell for cell in types):
        return False
    words = [word for cell in roles for word in _split_words(cell)]
    if not all(map(_ROLE.fullmatch, words)):
        return False
    if "class" in words:
        return True
    # Two data rows of one-letter labels have no empty cells.
    keywords = [cell for cell in types if cell in _TYPES]
    return bool(keywords) and sum(map(bool, roles)) < len(types)


def _parse_declaration(name: str, type_cell: str, role_cell: str) -> Declaration:
    roles = "".join(word[0] for word in _split_words(role_cell) if "=" not in word)
    if " " in type_cell:
        return Declaration(name, "category", tuple(_split_words(type_cell)), roles)
    return Declaration(name, _TYPES.get(type_cell), (), roles)


def _parse_flags(name: str, flags: str) -> Declaration:
    type_initial = "".join(filter(str.isupper, flags)).lower()
    roles = "".join(filter(str.islower, flags))
    return Declaration(name, _TYPES.get(type_initial), (), roles)


def apply_declarations(
    raw: RawTable, declarations: Sequence[Declaration], column_indices: Mapping[str, int]
) -> RawTable:
    """Return `raw` with the declared levels, types and roles."""
    if not declarations:
        return raw
    declarations_by_name = {
        name: declarations[index]
        for name, index in column_indices.items()
        if index < len(declarations)
    }
    nominal_names = [
        name for name, column in declarations_by_name.items() if column.column_type == "category"
    ]
    texts = raw.read_text(nominal_names) if raw.read_text else raw.frame
    frame = raw.frame.copy(deep=False)
    types = {}
    outputs = []
    excluded = []
    for name, column in declarations_by_name.items():
        if column.column_type == "category":
            frame[name] = _build_categorical(texts[name], column.levels)
        # Orange also writes times as seconds since 1970, which stay numbers.
        elif column.column_type and frame[name].dtype.kind not in "iufM":
            types[name] = column.column_type
        if "c" in column.roles:
            outputs.append(name)
            if column.column_type == "number":
                types[name] = "number"
        elif column.roles or column.column_type == "text":
            excluded.append(name)
    return declare_roles(replace(raw, frame=frame, types=types), outputs, excluded)


def _build_categorical(cells: pd.Series, levels: tuple[str, ...]) -> pd.Categorical:
    """Use the declared levels in order, followed by any other value that is not missing."""
    texts = cells.map({cell: format_cell(cell) for cell in cells.dropna().unique()})
    undeclared = sorted(set(texts.dropna()) - {*levels, *_MISSING_VALUES})
    categories = list(dict.fromkeys([*levels, *undeclared]))
    return pd.Categorical(texts.where(texts.isin(categories)), categories)
