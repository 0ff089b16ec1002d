"""Distinguishing identifiers, codes and free text from measurements with unique values."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from sizeup.data.parsing.labels import FactorisedColumn, is_missing_marker
from sizeup.utils.arrays import MAX_EXACT_INTEGER, FloatArray

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ID_SUFFIXES = frozenset({"id", "uid", "uuid", "guid", "idx", "identifier"})
# 'price_index' and 'room_no' may be measurements, so these count only as the whole name.
_ID_NAMES = frozenset({"index", "row", "rownumber", "rownames", "serial", "key", "unnamed"})
_SAVED_INDEX = re.compile(r"Unnamed: \d+(?:\.\d+)?|index|level_0|__index_level_\d+__")
_CODE_WORDS = frozenset(
    {"code", "zip", "zipcode", "postal", "postcode", "plz", "fips", "phone", "account", "sku"}
)
# Quantities that are measured or set at even intervals, so they increase like an identifier.
_EVENLY_SPACED_WORDS = frozenset(
    {"year", "yr", "month", "week", "day", "days", "date", "hour", "minute", "second", "seconds"}
    | {"time", "timestamp", "epoch", "period", "age", "dose", "temperature", "temp", "depth"}
    | {"weight", "height", "length", "size", "distance", "speed", "price", "rank", "score"}
)


def split_words(name: str) -> list[str]:
    """Split a name such as 'customerID' or 'zip_code' into words in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def is_named_as_identifier(name: str) -> bool:
    """Whether a name is such as 'id', 'customerID' or 'Unnamed: 0'."""
    words = split_words(name)
    return bool(words) and (words[-1] in _ID_SUFFIXES or "".join(words) in _ID_NAMES)


def is_numeric_identifier(name: str, values: FloatArray, is_first_column: bool) -> bool:
    """Whether a numeric column is a row identifier rather than a measurement."""
    head = values[:1000]
    if not np.array_equal(head, np.floor(head), equal_nan=True):
        return False
    # Concatenated frames save an index that restarts, so its values repeat.
    is_saved_index = _SAVED_INDEX.fullmatch(name) is not None and len(head) > 1
    if is_saved_index and np.mean(np.diff(head) == 1) > 0.6:
        return True
    is_unnamed = is_saved_index and is_first_column and name.startswith("Unnamed")
    if is_unnamed and len(pd.unique(head)) > 20 and np.nanmin(values) in (0, 1):
        return True
    if is_named_as_identifier(name):
        non_missing_count = int(np.count_nonzero(~np.isnan(values)))
        return len(pd.unique(values)) > non_missing_count / 2
    if len(pd.unique(head)) < 0.9 * len(head):
        return False
    if not _EVENLY_SPACED_WORDS.isdisjoint(split_words(name)):
        return False
    return _is_counter(values, is_first_column)


def _is_counter(values: FloatArray, is_first_column: bool) -> bool:
    """Whether values are sequential integers, or a permutation or dense subset of such."""
    # In order of first appearance, so that a few duplicate rows do not hide a counter.
    distinct_values = pd.unique(values[~np.isnan(values)])
    count = len(distinct_values)
    if count < max(10, 0.9 * len(values)) or (distinct_values != np.floor(distinct_values)).any():
        return False
    minimum = float(distinct_values.min())
    maximum = float(distinct_values.max())
    span = maximum - minimum + 1
    # A permutation of 1 to n may be the ranks of a measurement, unless it is the first column.
    if is_first_column and minimum in (0, 1) and span == count >= 20:
        return True
    if minimum >= 1800 and maximum <= 2100:  # Calendar years.
        return False
    # Measurements this dense would have ties: the probability of none is below e^-12.
    is_too_dense = count == len(values) and count * count / (2 * span) > 12
    steps = np.diff(distinct_values)
    return bool((steps == 1).all() or (is_too_dense and (steps > 0).all()))


def classify_unique_text(
    name: str, levels: Sequence[str], non_missing_count: int, is_declared: bool
) -> Literal["text", "identifier"] | None:
    """Return the type of a column whose labels repeat too rarely for a category; otherwise None."""
    distinct_fraction = len(levels) / non_missing_count
    # A declared category keeps its type unless almost every row has its own level.
    if is_declared and distinct_fraction < 0.95:
        return None
    is_mostly_distinct = distinct_fraction > 0.5
    if len(levels) < 4 or (not is_mostly_distinct and len(levels) < 1000):
        return None
    mean_word_count = float(np.mean([level.count(" ") + 1 for level in levels[:1000]]))
    min_word_count = 3 if is_mostly_distinct else 6
    if mean_word_count >= min_word_count:
        return "text"
    min_distinct_fraction = 0.5 if is_named_as_identifier(name) else 0.8
    return "identifier" if distinct_fraction > min_distinct_fraction else None


def has_leading_zero(text: str) -> bool:
    """Whether a text is an integer such as '007'."""
    return len(text) > 1 and text[0] == "0" and text.isdecimal()


def is_alphanumeric_code(text: str) -> bool:
    """Whether a text such as 'PC 17599' has digits and capitals, and is not a phrase."""
    return text.isupper() and any(map(str.isdecimal, text)) and text[0].isalnum()


def are_numeric_codes(name: str, cells: FactorisedColumn) -> bool:
    """Whether integers are codes that parsing would alter: zero-padded, or too long for a float."""
    is_code = np.array([has_leading_zero(text) or _is_long_integer(text) for text in cells.texts])
    if not is_code.any():
        return False
    texts = [text for text in cells.texts if not is_missing_marker(text)]
    if 2 * sum(map(str.isdecimal, texts)) <= len(texts):
        return False
    if is_named_as_identifier(name) or not _CODE_WORDS.isdisjoint(split_words(name)):
        return True
    counts = cells.counts
    # Zero-padded quantities rarely repeat, and one '07' among ages is a typing error.
    are_repeated = 2 * len(texts) <= counts.sum()
    lengths = set(map(len, texts))
    is_fixed_width = len(lengths) == 1 and min(lengths) >= 4
    are_codes_frequent = counts[is_code].sum() > counts.sum() / 50
    return bool(are_repeated and (is_fixed_width or are_codes_frequent))


def _is_long_integer(text: str) -> bool:
    return (
        len(text) >= 16 and text.isdecimal() and (len(text) > 16 or int(text) > MAX_EXACT_INTEGER)
    )


def are_long_codes(series: pd.Series, values: FloatArray) -> bool:
    """Whether integers beyond a float's precision are codes, and not quantities or timestamps."""
    if series.dtype.kind not in "iu" or not np.fmax.reduce(np.abs(values)) >= MAX_EXACT_INTEGER:
        return False
    distinct_count = series.nunique()
    are_repeated = 2 * distinct_count <= series.count()
    return are_repeated or pd.Series(values).nunique() < 0.99 * distinct_count
