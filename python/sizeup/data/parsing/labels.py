"""Parsing labels: text normalisation, equivalent spellings and missing-value markers."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sizeup.utils.arrays import FloatArray, IntArray

TRUE_WORDS = frozenset({"true", "yes"})
FALSE_WORDS = frozenset({"false", "no"})
BOOLEAN_WORDS = TRUE_WORDS | FALSE_WORDS

_NEVER_LABELS = frozenset(
    {"", "?", "nan", "<na>", "nat", "null", "<null>", "n/a", "n.a.", "\\n"}
    | {"#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"}
)
_PLACEHOLDERS = frozenset({"na", "missing", "-", "--", "—", "–", "."})
# Among numbers or dates these mark a missing value. Among words, 'none' or '-' is a label.
MISSING_MARKERS = _NEVER_LABELS | _PLACEHOLDERS | {"none", "nil", "unknown"}

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u200b\ufeff]")
_INTEGER_WITH_POINT = re.compile(r"-?\d+\.0+")
_NUMERAL = re.compile(r"[-+]?\d+(?:[.,]\d+)?")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
_FULL_WIDTH = re.compile(r"[\uff01-\uffee]+")
_CODE = re.compile(r"[A-Z]{2,5}")


def normalise_text(cell: object, form: Literal["NFC", "NFKC"] = "NFKC") -> str:
    """Convert a cell to text, with one spelling for spaces, accents and full-width forms.

    With `form="NFC"`, compatibility characters such as ², º and full-width forms are kept.
    """
    text = _convert_to_string(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize(form, _INVISIBLE.sub("", text))
    return " ".join(text.split())


def normalise_texts(cells: Sequence[str]) -> list[str]:
    """Apply `normalise_text` to each cell, unless one check of them all shows no need."""
    joined = "".join(cells)
    is_normalised = joined.isascii() and joined.isprintable() and " " not in joined
    return list(cells if is_normalised else map(normalise_text, cells))


def compute_label_key(text: str) -> str:
    """Compute the key that the spellings of one label share: 'Male', 'MALE' and 'male.'.

    Short and mixed-case codes keep their case, since 'Aa' and 'AA' differ.
    """
    if not text.isascii():
        text = _FULL_WIDTH.sub(lambda match: normalise_text(match[0]), text)
        text = text.translate(_PLAIN_PUNCTUATION)
    if text.endswith(".") and text[-2:-1].isalpha():
        text = text[:-1]
    lower = text.lower()
    is_word = len(text) > 2 and text in (text.upper(), text.title(), text.capitalize())
    return lower if is_word or lower in BOOLEAN_WORDS else text


def compute_label_keys(texts: Sequence[str]) -> list[str]:
    """Compute each text's key. '1.0' equals '1', unless a code such as '1.5' has a fraction."""
    keys = list(map(compute_label_key, texts))
    decimal_keys = [key for key in keys if "." in key and _NUMERAL.fullmatch(key)]
    if decimal_keys and all(map(_INTEGER_WITH_POINT.fullmatch, decimal_keys)):
        integers = {key: key.partition(".")[0] for key in decimal_keys}
        return [integers.get(key, key) for key in keys]
    return keys


def is_missing_marker(text: str) -> bool:
    """Whether a text marks a missing value in a column of numbers or dates."""
    return text.lower() in MISSING_MARKERS


def find_missing_labels(texts: Collection[str], has_blanks: bool, is_target: bool) -> set[str]:
    """Return the texts in a column of labels that mark a missing value.

    'NA' is a label among other codes ('EU', 'NA'), or where missing cells are blank instead. A
    target loses the rows of a missing label, so there 'null' is a class if it is spelled like the
    other classes.
    """
    missing = {text for text in texts if text.lower() in _NEVER_LABELS}
    labels = [text for text in texts if not is_missing_marker(text)]
    folded_labels = {label.lower() for label in labels}
    if labels and folded_labels <= {"true", "false"}:
        return missing | {text for text in texts if text.lower() in ("na", "none")}
    if labels and folded_labels <= BOOLEAN_WORDS:
        python_nulls = {"None"} if all(map(str.islower, labels)) else set()
        return missing | python_nulls | {text for text in texts if text.lower() == "na"}
    if labels and all(map(_NUMERAL.fullmatch, labels)):
        return missing | {text for text in texts if text.lower() in _PLACEHOLDERS or text == "None"}
    if "NA" in texts and not has_blanks and not all(map(_CODE.fullmatch, labels)):
        missing.add("NA")
    if is_target:
        missing -= {text for text in missing if _is_null_class(text, labels, has_blanks)}
    return missing


def _is_null_class(text: str, labels: list[str], has_blanks: bool) -> bool:
    if text.lower() != "null":
        return False
    # SQL exports write NULL in capitals, so that spelling needs the evidence of blank cells.
    is_spelled_alike = all(label[:1].isupper() == text[0].isupper() for label in labels)
    return has_blanks or (is_spelled_alike and text != "NULL")


@dataclass(frozen=True)
class FactorisedColumn:
    """A column as its distinct values, so that each is parsed once. Code -1 is an empty cell."""

    codes: IntArray
    texts: list[str]
    """Normalised by `normalise_text`."""
    originals: list[object]

    @classmethod
    def from_series(cls, series: pd.Series) -> FactorisedColumn:
        if series.dtype == object:  # It may hold lists, which cannot be hashed.
            series = series.map(_convert_to_string, na_action="ignore")
        codes, distinct_values = pd.factorize(series)
        originals = distinct_values.tolist()
        texts = list(map(normalise_text, originals))
        return cls(codes.astype(np.int64, copy=False), texts, originals)

    @property
    def counts(self) -> IntArray:
        """The number of cells that hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    @property
    def has_blanks(self) -> bool:
        return bool((self.codes < 0).any()) or "" in self.texts

    def expand_to_rows(self, text_values: FloatArray) -> FloatArray:
        """Map one value for each text to one for each row. An empty cell gets NaN."""
        return np.append(text_values, np.nan)[self.codes]


def _convert_to_string(cell: object) -> str:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
