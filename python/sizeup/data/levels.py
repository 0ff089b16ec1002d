"""The levels of a category: inferring them from a column, and matching new values to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from sizeup.data.parsing.labels import (
    BOOLEAN_WORDS,
    FALSE_WORDS,
    TRUE_WORDS,
    FactorisedColumn,
    compute_label_key,
    compute_label_keys,
    find_missing_labels,
    is_missing_marker,
    normalise_text,
)
from sizeup.utils.arrays import FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote, quote_list

_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:e[-+]?\d{1,3})?")
_TRUTH_VALUES = dict.fromkeys([*TRUE_WORDS, "y", "t", "on", "1", "1.0"], True)
_TRUTH_VALUES |= dict.fromkeys([*FALSE_WORDS, "n", "f", "off", "0", "0.0"], False)


@dataclass(frozen=True)
class LabelledColumn:
    """A column's levels, each row's level code (NaN if missing), and the merged spellings."""

    levels: tuple[str, ...]
    values: FloatArray
    merged_spellings: dict[str, str]

    @property
    def is_boolean(self) -> bool:
        return _are_boolean(self.levels)


def _are_boolean(levels: Sequence[str]) -> bool:
    words = [level.lower() for level in levels]
    truth_values = {word in TRUE_WORDS for word in words}
    return bool(words) and BOOLEAN_WORDS.issuperset(words) and len(truth_values) == len(words)


def _order_booleans(column: LabelledColumn) -> LabelledColumn:
    """Give false the code 0 and true the code 1."""
    if len(column.levels) == 2 and column.is_boolean and column.levels[0].lower() in TRUE_WORDS:
        return LabelledColumn(column.levels[::-1], 1 - column.values, column.merged_spellings)
    return column


def read_declared_levels(series: pd.Series) -> LabelledColumn:
    """Read a categorical's levels as declared, without merging any or treating any as missing."""
    row_codes, categories = pd.factorize(series, sort=bool(series.cat.ordered))
    category_codes, levels = pd.factorize(pd.Series(list(map(str, categories))))
    values = np.append(category_codes, np.nan)[row_codes]
    column = LabelledColumn(tuple(levels), values, {})
    return column if series.cat.ordered else _order_booleans(column)


def infer_levels(cells: FactorisedColumn, is_target: bool) -> LabelledColumn:
    """Merge the spellings of each label into its most frequent, and drop missing-value markers."""
    missing_labels = find_missing_labels(cells.texts, cells.has_blanks, is_target)
    key_codes: dict[str, int] = {}
    codes = np.full(len(cells.texts), np.nan)
    levels: list[str] = []
    level_counts: list[int] = []
    spellings = [
        text if original == text else normalise_text(original, "NFC")
        for text, original in zip(cells.texts, cells.originals, strict=True)
    ]
    keys = compute_label_keys(spellings)
    for index, count in enumerate(cells.counts.tolist()):
        if cells.texts[index] in missing_labels:
            continue
        code = key_codes.setdefault(keys[index], len(key_codes))
        codes[index] = code
        if code == len(levels):
            levels.append(spellings[index])
            level_counts.append(count)
        elif count > level_counts[code]:
            levels[code] = spellings[index]
            level_counts[code] = count
    merged_spellings = {
        spelling: levels[int(code)]
        for spelling, code in zip(spellings, codes.tolist(), strict=True)
        if code >= 0 and spelling != levels[int(code)]
    }
    column = LabelledColumn(tuple(levels), cells.expand_to_rows(codes), merged_spellings)
    return _order_booleans(column)


def match_levels(name: str, levels: Sequence[str], cells: FactorisedColumn) -> FloatArray:
    """Return the level code of each distinct cell. An unseen label gets the code `len(levels)`.

    A cell matches the level that it equals, else one that is spelled alike, else one of the same
    value: 1 matches '01', and True matches 'yes' or '1'.
    """
    exact_codes = {level: code for code, level in enumerate(levels)}
    codes = np.array([exact_codes.get(str(cell), np.nan) for cell in cells.originals], dtype=float)
    unmatched_indices = np.flatnonzero(np.isnan(codes)).tolist()
    lookup_indices = range(len(codes)) if _has_float(cells) else unmatched_indices
    if not lookup_indices:
        return codes
    level_index = _LevelIndex(levels)
    for cell_index in lookup_indices:
        text = cells.texts[cell_index]
        is_float = isinstance(cells.originals[cell_index], float)
        candidates = level_index.find_candidates(text, is_float)
        if len(candidates) > 1:
            raise InputError(
                f"Column {quote(name)} holds {quote(text)}, which could be any of the levels "
                f"{quote_list(levels[code] for code in candidates)}. Pass the column as text, "
                "spelled as it was in training."
            )
        if candidates:
            codes[cell_index] = candidates[0]
        elif np.isnan(codes[cell_index]) and not is_missing_marker(text):
            codes[cell_index] = len(levels)
    return codes


def _has_float(cells: FactorisedColumn) -> bool:
    """A float has lost its spelling: 2.1 may have been '2.10', although it prints as '2.1'."""
    return bool(cells.originals) and isinstance(cells.originals[0], float)


def is_numeral(text: str) -> bool:
    """Whether a label is a plain number."""
    return _NUMBER.fullmatch(text) is not None


class _LevelIndex:
    """Level codes by each key that another spelling of the level would share."""

    def __init__(self, levels: Sequence[str]) -> None:
        texts = list(map(normalise_text, levels))
        self._codes: dict[tuple[str, object], list[int]] = defaultdict(list)
        truth_counts = Counter(_TRUTH_VALUES.get(text.lower()) for text in texts)
        is_binary = None not in truth_counts and set(truth_counts.values()) == {1}
        for code, text in enumerate(texts):
            self._codes["text", text].append(code)
            self._codes["spelling", compute_label_key(text)].append(code)
            if is_numeral(text):
                self._codes["exact", Decimal(text)].append(code)
                self._codes["float", float(text)].append(code)
            if is_binary:
                self._codes["truth", _TRUTH_VALUES[text.lower()]].append(code)

    def find_candidates(self, text: str, is_float: bool) -> list[int]:
        """Return the codes under the strictest key that has any."""
        keys: list[tuple[str, object]] = [("text", text), ("spelling", compute_label_key(text))]
        if is_float:
            keys = [("float", float(text))]
        elif is_numeral(text) and float(text).is_integer():  # The text '2.10' is not '2.1'.
            keys.append(("exact", Decimal(text)))
        keys.append(("truth", _TRUTH_VALUES.get(text.lower())))
        return next((self._codes[key] for key in keys if key in self._codes), [])
