"""Parsing dates, which become days since 1970."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.data.parsing.durations import looks_like_clock
from sizeup.utils.arrays import FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES, 1)
    for spelling in (name, name[:3], "sept" if number == 9 else name)
}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\.?"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"(?: ?(?P<meridiem>[ap])\.?m\.?)?"
)
_ZONE = r"(?: ?(?:z|[a-z]{3,4}))?(?: ?(?P<offset>[-+]\d\d(?::?\d\d)?))?(?: \(?[a-z ]+\)?)?"
_TIME = rf"(?:(?:[t:_]|,? (?:at |- )?){_CLOCK}{_ZONE})?"
_COMPACT_CLOCK = r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d(?:\.\d+)?)?"

_AMBIGUOUS_ORDER = re.compile(
    rf"{_WEEKDAY}(?P<first>\d{{1,2}})(?P<separator>[-/.]) ?(?P<middle>\d{{1,2}})(?P=separator) ?"
    rf"{_ANY_YEAR}{_TIME}",
    re.IGNORECASE,
)
_FORMATS = (
    _AMBIGUOUS_ORDER,
    *(
        re.compile(pattern, re.IGNORECASE)
        for pattern in (
            rf"{_YEAR}[-/.](?P<month>\d{{1,2}})[-/.](?P<day>\d{{1,2}})(?:{_TIME}|t\d\d)",
            rf"{_WEEKDAY}{_DAY}(?:[-/. ]|\. | of )?{_MONTH}(?:[-/ ]|, )?{_ANY_YEAR}{_TIME}",
            rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}(?:[-/ ]|, ?){_ANY_YEAR}{_TIME}",
            rf"{_WEEKDAY}{_MONTH} {_DAY} {_CLOCK}{_ZONE} {_YEAR}",
            rf"{_YEAR}[-/. ]?{_MONTH}(?:[-/ ]?{_DAY}{_TIME})?",
            rf"{_MONTH}(?:[-/ ]|, )?{_YEAR}",
            rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)[t_-]{_COMPACT_CLOCK}{_ZONE}",
            rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)[t ]{_CLOCK}{_ZONE}",
            rf"{_YEAR}(?:[-/]|-?m)(?P<month>0[1-9]|1[0-2])",
            r"(?P<month>0?[1-9]|1[0-2])[-/](?P<year>(?:19|20)\d\d)",
            rf"{_YEAR}[-/ ]?q(?P<quarter>[1-4])",
            rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
            rf"{_YEAR}-?w(?P<week>[0-5]\d)(?:-?(?P<day>[1-7]))?",
            rf"{_YEAR}[年년] ?(?P<month>\d{{1,2}})[月월](?: ?(?P<day>\d{{1,2}})[日일]{_TIME})?",
        )
    ),
)
_ISO_PREFIX = re.compile(r"[12]\d{3}-\d\d-\d\d(?:$|[T ]\d\d)")
_DIGIT_PAIR = re.compile(r"\d\d")
_VERSION_NAME = re.compile(r"vers|release|build|firmware|revision", re.IGNORECASE)

_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
_EPOCH_ORDINAL = datetime.date(1970, 1, 1).toordinal()
_ONE_DAY = pd.Timedelta(days=1).as_unit("s")
_MAX_OUTLIER_FRACTION = 0.02
"""A column may have this fraction of dates that contradict its field order. They are missing."""
_MIN_UNUSED_YEAR_COUNT = 30
"""Two-digit years that leave this many consecutive years unused are one contiguous range."""
_MAX_YEARS_AHEAD = 15


@dataclass(frozen=True)
class DateFormat:
    """The parts of a column's format that a single date does not show. None means unknown."""

    dayfirst: bool | None = None
    max_year: int | None = None
    """A two-digit year is the latest that has those digits and does not exceed this year."""


def _match_date(text: str) -> re.Match[str] | None:
    if len(text) > 80 or not _DIGIT_PAIR.search(text):
        return None
    return next(filter(None, (pattern.fullmatch(text) for pattern in _FORMATS)), None)


def looks_like_date(text: str) -> bool:
    """Whether a text has the shape of a date, a time of day or a duration such as 1:30:00."""
    return _match_date(text) is not None or looks_like_clock(text)


def are_version_numbers(name: str, texts: Iterable[str]) -> bool:
    """Whether texts such as 1.2.10, which have the shape of d.m.yy, are version numbers."""
    matches = list(filter(None, map(_match_date, texts)))
    is_dotted = (
        match.re is _AMBIGUOUS_ORDER and match["separator"] == "." and len(match["year"]) == 2
        for match in matches
    )
    if not all(is_dotted) or any(match["hour"] for match in matches):
        return False
    if _VERSION_NAME.search(name):
        return True
    is_padded = all(len(match["first"]) == len(match["middle"]) == 2 for match in matches)
    has_valid_months = all(1 <= int(match["middle"]) <= 12 for match in matches)
    has_late_day = any(int(match["first"]) > 12 for match in matches)
    return not (is_padded or (has_valid_months and has_late_day))


def infer_date_format(
    name: str, texts: Sequence[str], default: DateFormat, is_training: bool = True
) -> DateFormat:
    """Infer one field order and one century window for a whole column.

    In training, an order that the texts prove overrides `default`. New rows may be too few to
    show a convention, so they only fill in what `default` lacks, and only by proof.
    """
    matches = [_match_date(text) for text in texts if not _ISO_PREFIX.match(text)]
    ambiguous_matches = [match for match in matches if match and match.re is _AMBIGUOUS_ORDER]
    dayfirst = default.dayfirst
    if ambiguous_matches:
        dayfirst = _infer_dayfirst(name, ambiguous_matches, dayfirst, is_training)
    short_years = {int(match["year"]) for match in matches if match and len(match["year"]) == 2}
    max_year = default.max_year
    if short_years and max_year is None:
        max_year = _infer_max_year(sorted(short_years))
    return DateFormat(dayfirst, max_year)


def _infer_dayfirst(
    name: str, matches: list[re.Match[str]], default: bool | None, is_training: bool
) -> bool:
    first_fields = [int(match["first"]) for match in matches]
    middle_fields = [int(match["middle"]) for match in matches]
    day_first_texts = []
    month_first_texts = []
    for match, first, middle in zip(matches, first_fields, middle_fields, strict=True):
        if middle <= 12 < first:
            day_first_texts.append(match[0])
        elif first <= 12 < middle:
            month_first_texts.append(match[0])
    if day_first_texts or month_first_texts:
        minority_count = min(len(day_first_texts), len(month_first_texts))
        if minority_count > _MAX_OUTLIER_FRACTION * len(matches):
            raise InputError(
                f"Column {quote(name)} mixes day-first dates such as {quote(day_first_texts[0])} "
                f"with month-first dates such as {quote(month_first_texts[0])}. "
                "Write them in one order."
            )
        dayfirst = len(day_first_texts) > len(month_first_texts)
        if not is_training and default not in (None, dayfirst):
            leading_field = "day" if default else "month"
            example = day_first_texts[0] if dayfirst else month_first_texts[0]
            raise InputError(
                f"Column {quote(name)} held dates with the {leading_field} first, "
                f"and now holds {quote(example)}."
            )
        return dayfirst
    if default is not None:
        return default
    if matches[0]["separator"] == ".":  # No locale writes month.day.year.
        return True
    if is_training and {1} in (set(first_fields), set(middle_fields)):
        return set(first_fields) == {1}  # A monthly series is dated on the first.
    if first_fields == middle_fields:
        return True
    remedy = (
        "Set dayfirst=True or False (--dayfirst, --no-dayfirst)."
        if is_training
        else "Write them as 2020-01-13, or set dayfirst when the training table is read."
    )
    raise InputError(
        f"Column {quote(name)} holds dates such as {quote(matches[0][0])}, which may start with "
        f"the day or the month. {remedy}"
    )


def _infer_max_year(short_years: list[int]) -> int:
    """End the century window in the longest run of unused years, or else in the current year."""
    current_year = datetime.date.today().year
    year_differences = np.diff([*short_years, short_years[0] + 100])
    if year_differences.max() < _MIN_UNUSED_YEAR_COUNT:
        return current_year
    last_short_year = short_years[year_differences.argmax()]
    last_year = _expand_year(last_short_year, current_year + _MAX_YEARS_AHEAD)
    return last_year + int(year_differences.max()) // 2


def _expand_year(short_year: int, max_year: int) -> int:
    return max_year - (max_year - short_year) % 100


def to_days(timestamps: pd.Series) -> FloatArray:
    """Convert timestamps to days since 1970. Those without a time zone are treated as UTC."""
    days = (pd.to_datetime(timestamps, utc=True) - _EPOCH) / _ONE_DAY
    return np.asarray(days.to_numpy(na_value=np.nan), dtype=np.float64)


def parse_dates(texts: Sequence[str], date_format: DateFormat) -> FloatArray:
    """Parse texts as days since 1970; NaN for one that is not a date in `date_format`."""
    is_iso = np.array([_ISO_PREFIX.match(text) is not None for text in texts], dtype=bool)
    iso_texts = pd.Series(texts, dtype=object)[is_iso]
    days = np.full(len(texts), np.nan)
    days[is_iso] = to_days(pd.to_datetime(iso_texts, format="ISO8601", errors="coerce", utc=True))
    for index in np.flatnonzero(np.isnan(days)).tolist():
        if match := _match_date(texts[index]):
            fields = match.groupdict()
            try:
                ordinal = _build_date(fields, date_format).toordinal()
                days[index] = ordinal - _EPOCH_ORDINAL + _compute_utc_seconds(fields) / 86400
            except ValueError:  # Such as 31 February.
                continue
    return days


def _build_date(fields: dict[str, str], date_format: DateFormat) -> datetime.date:
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year = _expand_year(year, date_format.max_year or datetime.date.today().year)
    if "first" in fields:
        first = int(fields["first"])
        middle = int(fields["middle"])
        if date_format.dayfirst:
            return datetime.date(year, middle, first)
        return datetime.date(year, first, middle)
    day = int(fields.get("day") or 1)
    if "week" in fields:
        return datetime.date.fromisocalendar(year, int(fields["week"]), day)
    if "quarter" in fields:
        return datetime.date(year, 3 * int(fields["quarter"]) - 2, 1)
    month = _MONTH_NUMBERS.get(fields["month"].lower()) or int(fields["month"])
    return datetime.date(year, month, day)


def _compute_utc_seconds(fields: dict[str, str]) -> float:
    """Compute seconds since midnight, less the UTC offset. Ambiguous zone names are ignored."""
    if not fields.get("hour"):
        return 0.0
    hour = int(fields["hour"])
    minute = int(fields["minute"])
    second = float((fields["second"] or "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise ValueError("the time of day is out of range")
    if meridiem := fields.get("meridiem"):
        hour = hour % 12 + (12 if meridiem.lower() == "p" else 0)
    offset = (fields["offset"] or "+00").replace(":", "")
    offset_minutes = 60 * int(offset[1:3]) + int(offset[3:] or 0)
    minute += offset_minutes if offset[0] == "-" else -offset_minutes
    return 3600 * hour + 60 * minute + second
