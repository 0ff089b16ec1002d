"""Dates and durations as text. Expected values are those that pandas formatted into the texts."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from tests.support import get_feature_values, get_note_columns

TIMESTAMPS = pd.date_range("2019-11-02 00:05:09", periods=40, freq="257h")


def read_cells(cells, name="a", **options):
    return sizeup.read(pd.DataFrame({"b": np.arange(len(cells)) % 3, name: cells}), **options)


def convert_to_days(timestamps):
    return np.asarray((timestamps - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1))


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y"),
        *("%d %b %Y", "%B %d, %Y", "%d%b%Y", "%d%b%y", "%Y-%b-%d", "%d/%b/%Y", "%d-%b-%y"),
        *("%b-%d-%Y", "%A, %d %B %Y", "%a %m/%d/%Y", "%d. %B %Y", "%Y年%m月%d日", "%G-W%V-%u"),
    ],
)
def test_date_format_is_parsed(date_format):
    table = read_cells(TIMESTAMPS.strftime(date_format))
    np.testing.assert_array_equal(
        get_feature_values(table, "a"), convert_to_days(TIMESTAMPS.normalize())
    )


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S UTC", "%Y%m%dT%H%M%S", "%Y%m%d_%H%M%S"),
        *("%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S +0000 %Y", "%d%b%Y:%H:%M:%S"),
        *("%d/%b/%Y:%H:%M:%S +0000", "%m/%d/%Y %I:%M:%S %p", "%a, %d %b %Y %H:%M:%S GMT"),
        *("%B %d, %Y at %I:%M:%S %p", "%Y-%m-%d %I:%M:%S %p", "%d.%m.%Y, %H:%M:%S"),
    ],
)
def test_timestamp_format_is_parsed(date_format):
    table = read_cells(TIMESTAMPS.strftime(date_format))
    np.testing.assert_allclose(
        get_feature_values(table, "a"), convert_to_days(TIMESTAMPS), rtol=1e-12
    )


def test_utc_offset_is_subtracted():
    local_timestamps = TIMESTAMPS - pd.Timedelta(hours=5, minutes=30)
    table = read_cells(local_timestamps.strftime("%d %b %Y %H:%M:%S -05:30"))
    np.testing.assert_allclose(
        get_feature_values(table, "a"), convert_to_days(TIMESTAMPS), rtol=1e-12
    )


@pytest.mark.parametrize(
    ("frequency", "period_format"),
    [
        ("M", "%Y-%m"),
        ("M", "%m/%Y"),
        ("M", "%b %Y"),
        ("M", "%YM%m"),
        ("Q", "%YQ%q"),
        ("Q", "Q%q %Y"),
    ],
)
def test_period_is_parsed_as_its_first_day(frequency, period_format):
    periods = pd.period_range("2015-01", periods=30, freq=frequency)
    table = read_cells(periods.strftime(period_format))
    np.testing.assert_array_equal(
        get_feature_values(table, "a"), convert_to_days(periods.to_timestamp())
    )


@pytest.mark.parametrize(
    ("first", "last"), [(1940, 1997), (1990, 2024), (1935, 2020), (2020, 2035)]
)
def test_two_digit_years_form_one_range(first, last):
    timestamps = pd.date_range(f"{first}-01-20", f"{last}-12-20", periods=150).normalize()
    table = read_cells(timestamps.strftime("%d/%m/%y"))
    np.testing.assert_array_equal(get_feature_values(table, "a"), convert_to_days(timestamps))
    century_note = next(note for note in table.notes if note.kind == "century")
    assert f"{first} to {last}" in str(century_note)


def test_mixed_field_orders_raise():
    with pytest.raises(sizeup.InputError, match=r"'a' mixes day-first .* month-first"):
        read_cells([*TIMESTAMPS.strftime("%d/%m/%Y"), *TIMESTAMPS.strftime("%m/%d/%Y")])


def test_proven_field_order_overrides_dayfirst():
    table = read_cells(TIMESTAMPS.strftime("%m/%d/%Y"), dayfirst=True)
    np.testing.assert_array_equal(
        get_feature_values(table, "a"), convert_to_days(TIMESTAMPS.normalize())
    )
    assert get_note_columns(table, "dayfirst") == ["a"]


@pytest.mark.parametrize(
    ("name", "versions"),
    [("a", ["1.2.10", "1.2.11", "2.1.10"]), ("app_version", ["10.11.12", "13.10.11", "14.10.12"])],
)
def test_version_numbers_are_labels(name, versions):
    assert read_cells(versions * 10, name).types[name] == "category"


def format_clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


@given(
    st.lists(st.integers(0, 10**7), min_size=3, max_size=12, unique=True),
    st.sampled_from(
        [
            format_clock,
            lambda seconds: str(pd.Timedelta(seconds=seconds)),
            lambda seconds: str(datetime.timedelta(seconds=seconds)),
            lambda seconds: pd.Timedelta(seconds=seconds).isoformat(),
            lambda seconds: f"{seconds // 3600}h {seconds // 60 % 60}m {seconds % 60}s",
            lambda seconds: f"{seconds // 60} minutes, {seconds % 60} seconds",
        ]
    ),
)
def test_duration_is_parsed_as_seconds(seconds, format_duration):
    table = read_cells(list(map(format_duration, seconds)))
    assert get_feature_values(table, "a").tolist() == seconds


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["9:30", "12:05 AM", "1:00 pm"], [34200, 300, 46800]),
        (["58:10", "59:59", "1:02:03"], [3490, 3599, 3723]),
        (["3:45.5", "4:00.0", "0:09.25"], [225.5, 240, 9.25]),
        (["-1 days +23:00:00", "0 days 00:00:01", "-0:10:00"], [-3600, 1, -600]),
        (["1 day", "2 days", "3 hours"], [86400, 172800, 10800]),
        (["45 min", "5 min", "90 min"], [45, 5, 90]),
    ],
)
def test_clock_and_unit_spellings_are_parsed(cells, expected):
    assert get_feature_values(read_cells(cells), "a").tolist() == expected
