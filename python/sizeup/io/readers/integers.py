"""Integers that numeric parsing would alter: zero-padded ones, and those beyond 2**53."""

import re

import numpy as np
import pandas as pd

from sizeup.utils.arrays import MAX_EXACT_INTEGER, FloatArray

_MAX_DIGIT_COUNT = 300
_BLOCK_BYTES = 2**18
_PADDED_INTEGER = re.compile(r"\s*0[0-9]+\s*")
_LONG_INTEGER = re.compile(rf"\s*[-+]?[0-9]{{16,{_MAX_DIGIT_COUNT}}}\s*")


def is_large_integer(text: str) -> bool:
    """Return whether `text` is an integer beyond the range in which float64 is exact."""
    return _LONG_INTEGER.fullmatch(text) is not None and abs(int(text)) > MAX_EXACT_INTEGER


def has_lossy_integer(texts: pd.Series) -> bool:
    """Return whether any of `texts` is a zero-padded or a large integer."""
    distinct_texts = texts.dropna().unique()
    return any(_PADDED_INTEGER.fullmatch(text) or is_large_integer(text) for text in distinct_texts)


def find_candidate_columns(frame: pd.DataFrame, data: bytes, start: int, sep: str) -> list[int]:
    """Find the numeric columns, parsed from `data[start:]`, that may have a lossy integer."""
    padded_values = _find_padded_values(data, start, sep)
    has_padded_values = len(padded_values) > 0
    candidates = []
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind != "f" and not (dtype.kind in "iu" and has_padded_values):
            continue
        values = frame[index].to_numpy()
        magnitude = max(float(np.fmax.reduce(values)), -float(np.fmin.reduce(values)))
        has_large_value = magnitude >= MAX_EXACT_INTEGER
        if has_large_value or (has_padded_values and np.isin(values, padded_values).any()):
            candidates.append(index)
    return candidates


def _find_padded_values(data: bytes, start: int, sep: str) -> FloatArray:
    """Return the distinct values of the fields that look like zero-padded integers."""
    is_boundary = np.zeros(256, bool)
    is_boundary[list(f"{sep}\r\n\t \"'".encode())] = True
    values = [np.empty(0)]
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        block = np.frombuffer(b"\n" + data[start:end] + b"\n", np.uint8)
        start = end
        # Blanks, line ends and quotes sort before "(". A comparison is faster than a lookup.
        follows_boundary = (block[:-2] < ord("(")) | (block[:-2] == ord(sep))
        is_padded = follows_boundary & (block[1:-1] == ord("0"))
        is_padded &= block[2:] - ord("0") < 10  # The next character is a digit.
        offsets = np.flatnonzero(is_padded) + 2
        prefixes = np.zeros(len(offsets))
        # Each step consumes one digit of every field that has not ended.
        for _ in range(_MAX_DIGIT_COUNT):
            if not len(offsets):
                break
            characters = block[offsets]
            values.append(np.unique(prefixes[is_boundary[characters]]))
            digits = characters - ord("0")
            is_digit = digits < 10
            prefixes = 10 * prefixes[is_digit] + digits[is_digit]
            offsets = offsets[is_digit] + 1
    return np.unique(np.concatenate(values))
