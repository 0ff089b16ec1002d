"""Weka's ARFF, dense and sparse, and KEEL's variant of it."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from sizeup.data import limits
from sizeup.data.frames import make_unique_names
from sizeup.data.notes import Note
from sizeup.data.raw_table import RawTable, declare_roles
from sizeup.io.readers.integers import is_large_integer
from sizeup.io.readers.records import Dialect, check_field_count, count_line_feeds
from sizeup.utils.arrays import MAX_EXACT_INTEGER
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote, quote_list

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_QUOTED_TOKEN = rf"(?<![^\s,{{])(?:{_QUOTED})"
# An unquoted field may have blanks, but a quote after a blank starts another value.
_FIELD = re.compile(rf"""\s*+({_QUOTED}|[^,'"\s](?:[^,\s]++|\s++(?!['"]))*+|)\s*+(,|$)""")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_SPARSE_ENTRY = re.compile(
    rf"""[\s,]*+(\d{{1,9}})[\s,]++({_QUOTED}|[^,'"\s][^,]*?)(?=\s*+(?:,|$)|\s++\d++\s++[^\s,])"""
)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE | re.DOTALL)
_LEVELS = re.compile(rf"\{{((?:{_QUOTED_TOKEN}|[^}}])*+)\}}")
_COMMENT = re.compile(rf"({_QUOTED_TOKEN})|%.*")
_SPACED_COMMENT = re.compile(rf"({_QUOTED_TOKEN})|\s%.*")
_WEIGHT = re.compile(r"""(?<=[\s,}'"])\{\s*[\d.eE+-]+\s*\}$""")
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|[0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_MISSING_MARKERS = ("?", "<null>", "")
_DATE_FIELD = re.compile(r"'((?:[^']|'')*+)'|([A-Za-z])\2*|%")
# The fields of Java's SimpleDateFormat, as strftime's. Four or more letters mean the full name.
_DATE_FIELDS = {"y": "%Y", "yy": "%y", "Y": "%Y", "YY": "%y", "d": "%d", "D": "%j", "u": "%u"}
_DATE_FIELDS |= {"M": "%m", "MMM": "%b", "MMMM": "%B", "L": "%m", "LLL": "%b", "LLLL": "%B"}
_DATE_FIELDS |= {"E": "%a", "EEEE": "%A", "H": "%H", "k": "%H", "h": "%I", "K": "%I", "a": "%p"}
_DATE_FIELDS |= {"m": "%M", "s": "%S", "S": "%f", "Z": "%z", "X": "%z", "z": "%Z", "%": "%%"}

type NumberedLines = Iterator[tuple[int, str]]


class _LineSyntaxError(Exception):
    """A syntax error. The message is a predicate, to follow "Line N"."""


@dataclass(frozen=True)
class _Attribute:
    name: str
    value_type: Literal["number", "nominal", "string", "date"]
    levels: tuple[str, ...] = ()
    date_format: str = "ISO8601"
    token_levels: tuple[str, ...] = ()
    """The levels as Weka splits them, at blanks too. Other writers leave blanks unquoted."""


@dataclass
class _Header:
    attributes: list[_Attribute] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    line_count: int = 0
    comment: re.Pattern[str] = _COMMENT
    """In Weka any unquoted "%" starts a comment, but other writers leave "50%" unquoted."""


@dataclass
class _DataSection:
    """The unparsed values of each column, with their row indices since sparse rows omit some."""

    texts: list[list[str]]
    row_indices: list[list[int]]
    line_numbers: list[int]
    has_weights: bool


def is_arff(data: bytes) -> bool:
    return bool(re.match(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", data, re.IGNORECASE))


def read_table(data: bytes) -> RawTable:
    """Read UTF-8 text."""
    lines = _iterate_lines(data)
    header = _parse_header(lines)
    attributes = header.attributes
    limits.check_shape(count_line_feeds(data) - header.line_count, len(attributes))
    section = _parse_data_section(lines, header)
    if not section.line_numbers:
        raise InputError("The file declares attributes but has no rows.")
    names = make_unique_names(attribute.name for attribute in attributes)
    columns = {
        name: _build_column(attribute, texts, row_indices, section.line_numbers)
        for name, attribute, texts, row_indices in zip(
            names, attributes, section.texts, section.row_indices, strict=True
        )
    }
    notes = []
    if section.has_weights:
        notes.append(Note("layout", "The rows have weights, which are ignored."))
    return _apply_roles(RawTable(pd.DataFrame(columns), None, notes), header)


def measure_header(data: bytes) -> tuple[int, int]:
    """Return the number of lines above the data rows, and the number of attributes."""
    header = _parse_header(_iterate_lines(data))
    return header.line_count, len(header.attributes)


def _apply_roles(raw: RawTable, header: _Header) -> RawTable:
    """Apply KEEL's @inputs and @outputs. If one is absent, it means all other attributes."""
    if not header.inputs and not header.outputs:
        return raw
    columns = list(raw.frame.columns)
    declared_names = [attribute.name for attribute in header.attributes]
    column_by_name = dict(zip(map(str.casefold, declared_names), columns, strict=True))
    column_by_name |= dict(zip(declared_names, columns, strict=True))
    resolved = {
        name: column_by_name.get(name) or column_by_name.get(name.casefold(), "")
        for name in (*header.inputs, *header.outputs)
    }
    unknown_names = [name for name, column in resolved.items() if not column]
    if unknown_names:
        message = (
            f"@inputs and @outputs are ignored: no attribute is named {quote_list(unknown_names)}."
        )
        return replace(raw, notes=[*raw.notes, Note("layout", message)])
    listed_columns = set(resolved.values())
    unlisted_columns = [column for column in columns if column not in listed_columns]
    if not header.outputs:
        return declare_roles(raw, unlisted_columns, [])
    outputs = [resolved[name] for name in header.outputs]
    return declare_roles(raw, outputs, unlisted_columns if header.inputs else [])


def _iterate_lines(data: bytes) -> NumberedLines:
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", errors="replace")
    for line_number, line in enumerate(map(str.strip, stream), start=1):
        if line and not line.startswith("%"):
            yield line_number, line


def _strip_comment(line: str, comment: re.Pattern[str]) -> str:
    return comment.sub(lambda match: match[1] or "", line).rstrip() if "%" in line else line


def _unquote_text(text: str) -> str:
    text = text.strip()
    if len(text) < 2 or text[0] not in "'\"":
        return text
    return _ESCAPE.sub(_decode_escape, text[1:-1])


def _decode_escape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:
        return chr(int(code[1:], 16)).encode(errors="replace").decode()
    return _ESCAPES.get(code, code)


def _split_at_commas(line: str) -> list[str] | None:
    """Return the values between commas, still quoted, or None if a quote ends elsewhere."""
    if "'" not in line and '"' not in line:
        return line.split(",")
    fields = []
    offset = 0
    while match := _FIELD.match(line, offset):
        fields.append(match[1])
        if not match[2]:
            return fields
        offset = match.end()
    return None


def _split_tokens(line: str) -> list[str]:
    """Return the values as Weka splits them, at commas and blanks alike, still quoted."""
    tokens: list[str] = _TOKEN.findall(line)
    if any(token[0] in "'\"" and token[1:][-1:] != token[0] for token in tokens):
        raise _LineSyntaxError("has a quote that is not closed")
    return tokens


def _split_list(text: str) -> list[str]:
    """Split a list of unknown length: at commas if it has any, and otherwise at blanks."""
    fields = _split_at_commas(text) if "," in text else None
    return fields or _split_tokens(text)


def _parse_header(lines: NumberedLines) -> _Header:
    header = _Header()
    for line_number, line in lines:
        keyword, *arguments = _strip_comment(line, _COMMENT).split(maxsplit=1)
        keyword = keyword.lower()
        if keyword == "@data" and header.attributes:
            header.line_count = line_number
            return header
        try:
            if keyword in ("@inputs", "@input", "@outputs", "@output"):
                names = header.inputs if keyword.startswith("@in") else header.outputs
                names += filter(None, map(_unquote_text, _split_list("".join(arguments))))
            elif keyword != "@relation":
                header.attributes.append(_parse_attribute(line, lines, header))
                limits.check_shape(1, len(header.attributes), is_partial=True)
        except _LineSyntaxError as error:
            raise InputError(f"Line {line_number:,} {error}: {quote(line)}.") from None
    raise InputError("The file ends before its @data line: it may be truncated.")


def _parse_attribute(line: str, following_lines: NumberedLines, header: _Header) -> _Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise _LineSyntaxError("should declare an attribute")
    name = _unquote_text(match[1])
    if match[2].startswith("{"):
        text = _read_level_list(match[2], following_lines, header)
        levels = _unquote_levels(_split_list(text))
        token_levels = _unquote_levels(_TOKEN.findall(text))
        return _Attribute(name, "nominal", levels, token_levels=token_levels)
    declaration = _WEIGHT.sub("", _strip_comment(match[2], _COMMENT))
    # KEEL appends a range to the name of the type.
    type_name = re.split(r"""[\s\[('"]""", declaration.lower(), maxsplit=1)[0]
    if type_name in ("numeric", "real", "integer"):
        return _Attribute(name, "number")
    if type_name == "string":
        return _Attribute(name, "string")
    if type_name == "date":
        java_pattern = _unquote_text(declaration[len("date") :])
        return _Attribute(name, "date", date_format=_to_strftime_format(java_pattern) or "ISO8601")
    raise _LineSyntaxError("has a type other than numeric, nominal, string or date")


def _read_level_list(first_line: str, following_lines: NumberedLines, header: _Header) -> str:
    """Return the text between the braces of a list, which may continue over several lines."""
    text = _strip_comment(first_line, _COMMENT)
    if not _LEVELS.match(text) and _LEVELS.fullmatch(_strip_comment(first_line, _SPACED_COMMENT)):
        header.comment = _SPACED_COMMENT
        text = _strip_comment(first_line, _SPACED_COMMENT)
    parts = [text]
    while True:
        match = _LEVELS.match(" ".join(parts)) if "}" in parts[-1] else None
        if match:
            return match[1]
        _, line = next(following_lines, (0, ""))
        if not line:
            raise _LineSyntaxError("has no closing brace, so the file may be truncated")
        parts.append(_strip_comment(line, header.comment))


def _unquote_levels(fields: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_unquote_text(text) for text in fields if text.strip()))


def _to_strftime_format(pattern: str) -> str:
    """Translate a pattern of Java's SimpleDateFormat."""

    def translate_field(match: re.Match[str]) -> str:
        if match[1] is not None:
            return match[1].replace("''", "'").replace("%", "%%") or "'"
        directive = _DATE_FIELDS.get(match[0][:4]) or _DATE_FIELDS.get(match[0][0])
        if not directive:
            raise _LineSyntaxError(f"has the date field {quote(match[0])}, which is not supported")
        return directive

    return _DATE_FIELD.sub(translate_field, pattern)


def _parse_data_section(lines: NumberedLines, header: _Header) -> _DataSection:
    attribute_count = len(header.attributes)
    texts: list[list[str]] = [[] for _ in header.attributes]
    row_indices: list[list[int]] = [[] for _ in header.attributes]
    line_numbers: list[int] = []
    has_weights = False
    for line_number, raw_line in lines:
        line = _strip_comment(raw_line, header.comment)
        if not line.strip(","):
            continue
        row_text = line
        weight = _WEIGHT.search(line) if line.endswith("}") else None
        if weight:
            row_text = line[: weight.start()].rstrip().removesuffix(",").rstrip()
            has_weights = True
        split_row = _split_sparse_row if row_text.startswith("{") else _split_dense_row
        row_index = len(line_numbers)
        try:
            for column_index, text in split_row(row_text, attribute_count):
                texts[column_index].append(text)
                row_indices[column_index].append(row_index)
        except _LineSyntaxError as error:
            raise InputError(f"Line {line_number:,} {error}: {quote(line)}.") from None
        line_numbers.append(line_number)
    return _DataSection(texts, row_indices, line_numbers, has_weights)


def _split_dense_row(line: str, attribute_count: int) -> Iterator[tuple[int, str]]:
    if len(line) > limits.MAX_COLUMNS:
        check_field_count(line.encode(), Dialect(",", "'"))
    fields = _split_at_commas(line) or []
    if len(fields) == attribute_count + 1 and not fields[-1].strip():
        fields.pop()
    if len(fields) != attribute_count:
        fields = _split_tokens(line)
    if len(fields) != attribute_count:
        count_text = format_count(len(fields), "value")
        raise _LineSyntaxError(f"has {count_text} for {attribute_count} attributes")
    return enumerate(fields)


def _split_sparse_row(line: str, attribute_count: int) -> Iterator[tuple[int, str]]:
    if not line.endswith("}"):
        raise _LineSyntaxError("has no closing brace, so the file may be truncated")
    entries = line[1:-1].strip(" \t,")
    offset = 0
    while offset < len(entries):
        match = _SPARSE_ENTRY.match(entries, offset)
        if not match or int(match[1]) >= attribute_count:
            raise _LineSyntaxError(f"should pair attributes 0 to {attribute_count - 1} with values")
        yield int(match[1]), match[2]
        offset = match.end()


def _build_column(
    attribute: _Attribute, texts: list[str], row_indices: list[int], line_numbers: list[int]
) -> pd.Series:
    """Parse each distinct text once, and expand the values to one for each data row."""
    is_numeric = attribute.value_type == "number"
    missing_markers = set(_MISSING_MARKERS)
    if is_numeric:
        missing_markers |= {"NaN", "nan"}
    if "<null>" in attribute.levels:
        missing_markers.remove("<null>")
    codes, distinct_texts = pd.factorize(np.array(texts, dtype=object))
    unquoted_texts = pd.Series(
        [
            None if text.strip() in missing_markers else _unquote_text(text)
            for text in distinct_texts
        ],
        dtype=object,
    )
    values, sparse_default = _parse_values(attribute, unquoted_texts)
    invalid_mask = (unquoted_texts.notna() & values.isna()).to_numpy()
    if invalid_mask.any():
        index = int(np.flatnonzero(invalid_mask[codes])[0])
        expected = "declared level" if attribute.value_type == "nominal" else attribute.value_type
        raise InputError(
            f"Line {line_numbers[row_indices[index]]:,} has {quote(texts[index].strip())} for "
            f"{quote(attribute.name)}, which is not a {expected}."
        )
    has_large_value = is_numeric and values.abs().max() >= MAX_EXACT_INTEGER
    if has_large_value and any(map(is_large_integer, unquoted_texts.dropna())):
        values = unquoted_texts
        sparse_default = pd.Series(["0"], dtype=object)
    value_indices = np.full(len(line_numbers), len(values))
    value_indices[row_indices] = codes
    return pd.concat([values, sparse_default]).iloc[value_indices].reset_index(drop=True)


def _parse_values(attribute: _Attribute, texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return `texts` as the declared type, and the value of an entry that a sparse row omits."""
    if attribute.value_type == "number":
        return pd.to_numeric(texts, errors="coerce").astype(float), pd.Series([0.0])
    if attribute.value_type == "nominal":
        levels = attribute.levels
        if texts.isin(attribute.token_levels).sum() > texts.isin(levels).sum():
            levels = attribute.token_levels
        dtype = pd.CategoricalDtype(list(levels))
        first_level = pd.Series(levels[:1] or [None], dtype=dtype)
        return texts.where(texts.isin(levels)).astype(dtype), first_level
    if attribute.value_type == "string":
        return texts, pd.Series([None], dtype=object)
    try:
        dates = pd.to_datetime(texts, format=attribute.date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(
            f"The date format of {quote(attribute.name)} is unusable: {error}"
        ) from error
    return dates, pd.Series([0], dtype=dates.dtype)
