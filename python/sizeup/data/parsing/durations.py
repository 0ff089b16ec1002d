"""Parsing durations and times of day, which become seconds."""

import re
from collections.abc import Sequence

import numpy as np

from sizeup.utils.arrays import FloatArray

HOURS_MINUTES = "h:mm"
MINUTES_SECONDS = "m:ss"
DURATION_UNITS = (HOURS_MINUTES, MINUTES_SECONDS)
"""The `unit` of a column of durations. It says what a text of two fields, such as 12:30, means."""

SECONDS_PER_UNIT = {
    spelling: seconds
    for spellings, seconds in (
        ("w wk wks week weeks", 604800.0),
        ("d day days", 86400.0),
        ("h hr hrs hour hours", 3600.0),
        ("m min mins minute minutes", 60.0),
        ("s sec secs second seconds", 1.0),
        ("ms", 0.001),
    )
    for spelling in spellings.split()
}

_CLOCK = re.compile(
    r"(?:(?P<days>-?\d+)(?: days?,? \+?|d |\.(?=\d\d:\d\d:)))?(?P<sign>-)?"
    r"(?P<first>\d+):(?P<middle>[0-5]\d)(?::(?P<last>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    r"(?: ?(?P<meridiem>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
_AMOUNT = r"\d+(?:\.\d+)?"
_UNIT = "|".join(sorted(SECONDS_PER_UNIT, key=len, reverse=True))
_COMPONENT = re.compile(rf"({_AMOUNT}) ?({_UNIT})", re.IGNORECASE)
_SPELLED = re.compile(rf"-?(?:{_AMOUNT} ?(?:{_UNIT})(?:,? (?:and )?)?){{1,6}}", re.IGNORECASE)
# An M before the T would be months, which have no fixed length.
_ISO_8601 = re.compile(rf"-?P(?=.*\d)(?:{_AMOUNT}[WD]){{0,2}}(?:T(?:{_AMOUNT}[HMS]){{1,3}})?")


def looks_like_clock(text: str) -> bool:
    """Whether a text has a shape such as 9:30, 144:19:00 or 1 days 02:03:04."""
    return ":" in text and _CLOCK.fullmatch(text) is not None


def infer_duration_unit(texts: Sequence[str]) -> str | None:
    """Return the `unit` if most texts are durations, and otherwise None.

    Values that all have one unit, such as '45 min', are parsed as ordinary numbers instead.
    """
    clocks = list(filter(None, map(_CLOCK.fullmatch, texts)))
    spelled_texts = [
        text for text in texts if _SPELLED.fullmatch(text) or _ISO_8601.fullmatch(text)
    ]
    if 2 * (len(clocks) + len(spelled_texts)) <= len(texts):
        return None
    units = {unit.lower() for text in spelled_texts for _, unit in _COMPONENT.findall(text)}
    if not clocks and len(units) == 1 and not spelled_texts[0].startswith("P"):
        return None
    # Short codes such as 3D, 2H and 5S are labels.
    if not clocks and all(re.fullmatch(r"\d+[A-Z]", text) for text in spelled_texts):
        return None
    two_field_starts = [int(clock["first"]) for clock in clocks if not clock["last"]]
    three_field_starts = [int(clock["first"]) for clock in clocks if clock["last"]]
    # Race times pass from 59:59 to 1:00:00.
    has_both_forms = bool(two_field_starts and three_field_starts)
    if has_both_forms and max(three_field_starts) < max(two_field_starts) < 60:
        return MINUTES_SECONDS if min(three_field_starts) == 1 else HOURS_MINUTES
    return HOURS_MINUTES


def parse_durations(texts: Sequence[str], unit: str) -> FloatArray:
    """Parse texts as seconds; NaN for one that is not a duration."""
    return np.array([_parse_duration(text, unit) for text in texts], dtype=float)


def _parse_duration(text: str, unit: str) -> float:
    if clock := _CLOCK.fullmatch(text):
        return _compute_clock_seconds(clock, unit)
    if not (_SPELLED.fullmatch(text) or _ISO_8601.fullmatch(text)):
        return np.nan
    components = _COMPONENT.findall(text)
    seconds = sum(float(amount) * SECONDS_PER_UNIT[name.lower()] for amount, name in components)
    return -seconds if text.startswith("-") else seconds


def _compute_clock_seconds(clock: re.Match[str], unit: str) -> float:
    first = int(clock["first"])
    if meridiem := clock["meridiem"]:
        first = first % 12 + (12 if meridiem.lower() == "p" else 0)
    seconds: float = 60 * first + int(clock["middle"])
    if clock["last"] or not (clock["fraction"] or unit == MINUTES_SECONDS):
        seconds = 60 * seconds + int(clock["last"] or 0)
    seconds += float((clock["fraction"] or "0").replace(",", "."))
    if clock["sign"]:
        seconds = -seconds
    return 86400 * int(clock["days"] or 0) + seconds
