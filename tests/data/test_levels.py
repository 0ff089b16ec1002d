"""Labels and codes keep their spelling."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from tests.support import get_feature_labels, get_feature_values, get_note_columns, read_csv_text

LONG_CODES = [str(1234567890123456780 + digit) for digit in range(1, 5)]


def read_csv_column(cells, name="a", **options):
    lines = [f"{index % 7}.5,{cell}" for index, cell in enumerate(cells)]
    return read_csv_text("\n".join([f"x,{name}", *lines]), **options)


@pytest.mark.parametrize("task", [None, "classification"])
@pytest.mark.parametrize(
    "classes",
    [
        ["1", "2", "3", "5", "1", "2", "3", "5", "1", "2", "3", "U"],
        ["0", "1", "2", "none"],
        ["yes", "no", "none"],
        ["null", "low", "high"],
        ["01", "02", "1"],
        ["m²", "m2", "1º"],
        LONG_CODES,
    ],
)
def test_target_keeps_each_class(classes, task):
    assert read_csv_column(classes * 6, target="a", task=task).split()[1].tolist() == classes * 6


@pytest.mark.parametrize("classes", [["2.1", "2.10", "2.2"], ["250", "250.0", "250.00", "250.1"]])
def test_numeric_spellings_are_distinct_classes_and_levels(classes):
    assert read_csv_column(classes * 6, target="a", task="classification").classes == tuple(classes)
    table = read_csv_column(classes * 6, types={"a": "category"})
    assert get_feature_labels(table, "a") == classes * 6


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["cat", "dog", "NULL", "?"], {"cat", "dog"}),
        (["True", "False", "None", "null"], {"True", "False"}),
        (["0.0", "1.0", "", "NA"], {"0", "1"}),
        (["1", "2", "-", "?"], {"1", "2"}),
    ],
)
def test_missing_marker_in_target_is_not_a_class(cells, expected):
    table = read_csv_column(cells * 6, target="a")
    assert set(table.classes) == expected
    assert table.n_rows == 12


@given(st.lists(st.text(max_size=5) | st.sampled_from(["null", "?", "low", "LOW"]), unique=True))
def test_declared_levels_are_kept_exactly(drawn_levels):
    levels = list(dict.fromkeys(["NA", "nan", *(level.strip("\0") for level in drawn_levels)]))
    declared = pd.Categorical(levels * 3)
    X, y = sizeup.read(pd.DataFrame({"a": declared}), pd.Series(declared)).split()
    assert X["a"].tolist() == levels * 3
    assert y.tolist() == levels * 3


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_declared_order_is_kept(convert):
    order = ["low", "medium", "high"]
    frame = pd.DataFrame({"a": pd.Categorical(["high", "low", "medium"] * 4, order, ordered=True)})
    if convert is pl.from_pandas:
        frame = pl.DataFrame({"a": pl.Series(frame["a"].tolist(), dtype=pl.Enum(order))})
    assert sizeup.read(frame).split()[0]["a"].dtype == pd.CategoricalDtype(order, ordered=True)


@pytest.mark.parametrize(
    "codes", [["02116", "07307", "10001", "94110"], ["01", "02", "11", "12"], LONG_CODES]
)
def test_numeric_codes_are_a_category(codes):
    assert get_feature_labels(read_csv_column(codes * 10), "a") == codes * 10


@pytest.mark.parametrize(
    "convert",
    [
        lambda codes: pd.DataFrame({"a": pd.array(codes, "Int64")}),
        lambda codes: pd.DataFrame({"a": pd.Series(codes, dtype=object)}),
        lambda codes: pl.DataFrame({"a": codes}),
    ],
)
def test_long_codes_beside_missing_values_stay_distinct(convert):
    table = sizeup.read(convert([*map(int, LONG_CODES), None] * 5))
    assert get_feature_labels(table, "a") == [*LONG_CODES, None] * 5


def test_padded_quantities_and_nanosecond_timestamps_are_numbers():
    quantities = np.random.default_rng(0).choice(5000, 60, replace=False)
    table = read_csv_column([f"{quantity:05}" for quantity in quantities])
    assert get_feature_values(table, "a").tolist() == quantities.tolist()
    assert get_note_columns(table, "padding") == ["a"]
    assert read_csv_column(17 * 10**17 + quantities * 10**9).types["a"] == "number"


def test_codes_with_some_letter_prefixes_are_not_numbers():
    tickets = [f"{'PC ' * (index % 4 == 0)}{index * 7919 % 40 + 1000}" for index in range(120)]
    assert get_feature_labels(read_csv_column(tickets), "a") == tickets


@pytest.mark.parametrize(
    ("name", "task"), [("class", "classification"), ("month_count", "regression")]
)
def test_target_of_twelve_integers_gets_a_note(name, task):
    table = read_csv_column(np.arange(60) % 12 + 1, name, target=name)
    assert table.task == task
    assert get_note_columns(table, "task") == [name]


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_saved_index_of_concatenated_frames_is_excluded(is_shuffled):
    frame = pd.DataFrame({"x": np.linspace(0, 1, 120)}, index=np.arange(120) % 40)
    frame = frame.sample(frac=1, random_state=0) if is_shuffled else frame
    assert list(read_csv_text(frame.to_csv()).split()[0]) == ["x"]
