"""Parsing formatted numbers: '1.234,5', '(12)', '$1,200', '45 %', '3 kg'."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sizeup.utils.arrays import FloatArray

_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₺₽₩]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|BRL|SEK|NOK|DKK|PLN|Rs\.?"
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY})\s?[-–]|[-–]\s?({_CURRENCY})")
# A single letter needs a space before it: '3 g' is a quantity, but '3A' is a label.
_UNIT = r"\s?[%‰$€£¥₹₺₽₩]|\s?°[CF]?|\s?[a-zμ]{2,3}[23]?|\s[A-Za-zμ][A-Za-z/23]{0,7}"
_ORDINALS = ("st", "nd", "rd", "th")
_INFINITIES = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}


def _compile_grammar(decimal: str, grouping: str) -> re.Pattern[str]:
    integer_part = rf"[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{2,3}})*[{grouping} '’]\d{{3}}|\d+"
    return re.compile(
        rf"(?:(?P<outer_currency>{_CURRENCY})\s?(?=\())?(?P<open>\(\s?)?(?P<sign>[-+−–]\s?)?"
        rf"(?:(?P<currency>{_CURRENCY})\s?)?(?P<late_sign>[-−–])?"
        rf"(?P<digits>(?:{integer_part})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?P<power>[eE][-+]?\d+)?"
        rf"(?P<unit>{_UNIT})?(?(open)\s?\)(?P<outer_unit>{_UNIT})?|(?P<trailing>-)?)"
    )


_GRAMMARS = {".": _compile_grammar(".", ","), ",": _compile_grammar(",", ".")}
_TO_FLOAT_SYNTAX = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def parse_number(text: str, decimal: str) -> tuple[float, str]:
    """Parse a text into its value and its unit or currency. The value is NaN if it fails."""
    match = _GRAMMARS[decimal].fullmatch(text)
    if match is None and text.count(".") + text.count(",") == 1:
        # A '1,5' among numbers with decimal points has only one valid reading.
        decimal = "," if decimal == "." else "."
        match = _GRAMMARS[decimal].fullmatch(text)
    if match is None:
        if text.lower() in _INFINITIES:
            infinity = -np.inf if text[0] == "-" else np.inf
            return infinity, ""
        if zero := _ACCOUNTING_ZERO.fullmatch(text):
            return 0.0, zero[1] or zero[2]
        return np.nan, ""
    prefix = match["currency"] or match["outer_currency"] or ""
    symbol = prefix if prefix[-1:].isascii() and not prefix.endswith("$") else prefix[-1:]
    unit = (match["unit"] or match["outer_unit"] or symbol).strip()
    if unit in _ORDINALS:
        return np.nan, ""
    mantissa = match["digits"].translate(_TO_FLOAT_SYNTAX[decimal])
    value = float(mantissa + (match["power"] or ""))
    sign_marker = match["open"] or match["trailing"] or match["late_sign"] or match["sign"]
    if sign_marker and sign_marker[0] != "+":
        value = -value
    return value, unit


def parse_numbers(texts: Sequence[str], decimal: str, unit: str) -> FloatArray:
    """Parse texts as numbers; NaN for one that is not a number, or has another unit."""
    parsed = (parse_number(text, decimal) for text in texts)
    values = [value if text_unit in ("", unit) else np.nan for value, text_unit in parsed]
    return np.array(values, dtype=float)


def find_units(texts: Iterable[str], decimal: str) -> list[str]:
    """Find the units and currencies of numbers, the most frequent first."""
    unit_counts = Counter(parse_number(text, decimal)[1] for text in texts)
    return [unit for unit, _ in unit_counts.most_common() if unit]


def infer_decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark under which more texts parse. '1,5' proves one; '1,500' does not."""
    match_counts = dict.fromkeys(_GRAMMARS, 0)
    for text, count in Counter(texts).items():
        if "," in text or 0 < text.count(".") < 3:  # With more it may be an IP address.
            for mark, grammar in _GRAMMARS.items():
                if grammar.fullmatch(text):
                    match_counts[mark] += count
    if match_counts["."] == match_counts[","]:
        return None
    return "." if match_counts["."] > match_counts[","] else ","


def is_thousands_separator(texts: Sequence[str], mark: str) -> bool:
    """Whether a mark that always has three digits after it groups thousands, as in '987', '1,234'.

    A writer that drops the fraction of 987.000 would shorten 1.230 too, so integers prove it.
    """
    has_integers = any(text.lstrip("-").isdecimal() and text != "0" for text in texts)
    return has_integers and sum(mark in text for text in texts) >= 3
