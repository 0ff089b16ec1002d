"""Splitting the lines of a basket file into cells.

A table's separator gives every line the same number of fields. Baskets differ in length, so
their separator is detected from the adjacent words.
"""

import csv
import io
import re

from sizeup.io.readers.dialect import EXCEL_HINT
from sizeup.io.readers.options import parse_separator
from sizeup.utils.errors import InputError

type Rows = list[list[str]]

_SEPARATORS = "\t;,|"
_SAMPLE_CHARACTER_COUNT = 100_000
_QUOTED_CELL = re.compile(r'(?<![^\s;,|])"(?:[^"]|"")*"(?![^\s;,|])')
_WORD_BOUNDARY = re.compile(r"([\s;,|]+)")


def split_lines(text: str, sep: str | None) -> Rows:
    """Split each line of `text` into stripped cells. If `sep` is None, it is detected."""
    if hint := EXCEL_HINT.match(text[:20].encode()):
        text = text.partition("\n")[2]
        sep = sep or hint[1].decode()
    sep = parse_separator(sep) or _detect_separator(text[:_SAMPLE_CHARACTER_COUNT])
    if sep == " " and '"' not in text:
        return [line.split() for line in text.splitlines()]
    try:
        rows = list(
            csv.reader(io.StringIO(text, newline=None), delimiter=sep, skipinitialspace=True)
        )
    except csv.Error as error:
        raise InputError(f"The baskets cannot be read: {error}.") from error
    if sep != " " and all(len(row) < 2 for row in rows):  # A sheet of one column quotes each line.
        rows = [row[0].split(sep) if row else row for row in rows]
    return [[cell.strip() for cell in row] for row in rows]


def _detect_separator(text: str) -> str:
    """Choose the character that separates the most distinct pairs of words.

    A character inside an item separates only one pair, however frequent that item is.
    """
    lines = _QUOTED_CELL.sub(_mask_quoted_cell, text).splitlines()
    quotes_whole_lines = all(
        _QUOTED_CELL.fullmatch(line) for line in text.splitlines() if '"' in line
    )
    has_unquoted_separator = any(mark in line for line in lines for mark in _SEPARATORS)
    if quotes_whole_lines and not has_unquoted_separator:
        lines = text.replace('"', "").splitlines()
    distinct_lines = set(map(str.strip, lines))
    word_pairs = _collect_word_pairs(distinct_lines)
    line_counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    best = max(_SEPARATORS, key=lambda mark: (len(word_pairs[mark]), line_counts[mark]))
    if not line_counts[best]:
        return " "
    # Spaces are common inside items, so they separate only where `best` is rare.
    has_few_pairs = 4 * len(word_pairs[best]) <= len(word_pairs[" "])
    is_rare = has_few_pairs and 2 * line_counts[best] < len(lines)
    cells = {cell.strip() for line in distinct_lines if best in line for cell in line.split(best)}
    yields_known_item = bool(cells & distinct_lines - {""})
    return " " if is_rare and not yields_known_item else best


def _mask_quoted_cell(match: re.Match[str]) -> str:
    return _WORD_BOUNDARY.sub("_", match[0])


def _collect_word_pairs(lines: set[str]) -> dict[str, set[tuple[str, str]]]:
    """Return the pairs of adjacent words on either side of each candidate separator."""
    word_pairs: dict[str, set[tuple[str, str]]] = {mark: set() for mark in _SEPARATORS + " "}
    for line in lines:
        tokens = _WORD_BOUNDARY.split(line)
        for left, boundary, right in zip(tokens[::2], tokens[1::2], tokens[2::2], strict=False):
            for mark in set(boundary).intersection(_SEPARATORS) or " ":
                word_pairs[mark].add((left, right))
    return word_pairs
