"""The inferred type of each column, and the task that the target determines."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from tests.support import get_feature_labels, get_feature_values, get_note_columns, make_mixed_table

NAN = np.nan
NUMBERS = [f"{n * 1.25}" for n in range(20)]


def read_cells(cells, **options):
    return sizeup.read(pd.DataFrame({"b": np.arange(len(cells)) % 3, "a": cells}), **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "?", "NA", "-", " 2 ", "null", "#N/A"], [1.5, NAN, NAN, NAN, 2, NAN, NAN]),
        (["1,234.5", "(12)", "$7", "−3", "1e3"], [1234.5, -12, 7, -3, 1000]),
        (["$(63.12)", "($1,200)", "$ (5)", "$ -", "-$2"], [-63.12, -1200, -5, 0, -2]),
        (["(1,5) €", "2,25 €", "- 3 €"], [-1.5, 2.25, -3]),
        (["USD 1,200.50", "USD (3.25)", "7"], [1200.5, -3.25, 7]),
        (["1.234,5", "0,25", "7"], [1234.5, 0.25, 7]),
        (["12 %", "7.5%", "3"], [12, 7.5, 3]),
        (["3 kg", "4.5 kg", "10kg"], [3, 4.5, 10]),
        (["1", "inf", "-Infinity", "2"], [1, NAN, NAN, 2]),
        ([*NUMBERS, "n.d."], [*map(float, NUMBERS), NAN]),
    ],
)
def test_formatted_numbers_are_parsed(cells, expected):
    table = read_cells(cells)
    assert table.types["a"] == "number"
    np.testing.assert_array_equal(get_feature_values(table, "a"), expected)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=3, max_size=20, unique=True), st.booleans())
def test_numbers_are_parsed_with_either_decimal_mark(cents, uses_decimal_comma):
    texts = [f"{amount / 100:,.2f}" for amount in cents]
    if uses_decimal_comma:
        texts = [text.translate(str.maketrans(",.", ".,")) for text in texts]
    np.testing.assert_array_equal(get_feature_values(read_cells(texts), "a"), np.array(cents) / 100)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", "Some", "Many"], ["None", "Some", "Many"]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["red", "NA", "blue", "?"], ["red", None, "blue", None]),
        (["red", "NA", "blue", ""], ["red", "NA", "blue", None]),
        (["Male", "MALE ", "female"], ["Male", "Male", "female"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
        (["1st", "2nd", "3rd"], ["1st", "2nd", "3rd"]),
    ],
)
def test_labels_merge_spellings_and_drop_missing_markers(cells, expected):
    assert get_feature_labels(read_cells(cells * 10), "a") == expected * 10


def test_boolean_words_are_parsed_as_one_and_zero():
    table = read_cells(["TRUE", "false", "True", "NA"] * 3)
    assert table.types["a"] == "boolean"
    np.testing.assert_array_equal(get_feature_values(table, "a")[:4], [1, 0, 1, NAN])


def test_ambiguous_dates_and_mixed_units_raise():
    cells = ["03/04/1970", "05/02/1970", "02/06/1970"]
    with pytest.raises(sizeup.InputError, match="dayfirst"):
        read_cells(cells)
    assert get_feature_values(read_cells(cells, dayfirst=True), "a")[1] == 35
    with pytest.raises(sizeup.InputError, match="mixes the units"):
        read_cells([f"{n} kg" for n in range(30)] + ["500 g"])


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "expected_type"),
    [
        ("n", np.arange(1, 201), "identifier"),
        ("ticket", np.arange(5000, 5200), "identifier"),
        ("ticket", np.sort(RNG.choice(300, 200, replace=False)), "identifier"),
        ("customerID", RNG.choice(10**7, 200, replace=False), "identifier"),
        ("code", [f"A-{n:04}" for n in range(200)], "identifier"),
        ("remark", [f"the parcel number {n} came late" for n in range(200)], "text"),
        ("income", RNG.choice(10**7, 200, replace=False), "number"),
        ("income", np.sort(RNG.choice(10**7, 200, replace=False)), "number"),
        ("reading", np.sort(RNG.normal(size=200)), "number"),
        ("year", np.arange(1820, 2020), "number"),
        ("shop_id", RNG.integers(0, 8, 200), "number"),
        ("acid", RNG.choice(10**4, 200, replace=False), "number"),
    ],
)
def test_identifiers_are_excluded_and_unique_measurements_retained(name, values, expected_type):
    table = sizeup.read(make_mixed_table(200).assign(**{name: values}), target="sold")
    assert table.types[name] == expected_type
    assert table.n_features == (5 if expected_type == "number" else 4)


def test_types_and_drop_override_inference_and_are_validated():
    frame = make_mixed_table().assign(n=range(60))
    types = {"N": "number", "stock": "category", "town": "text"}
    table = sizeup.read(frame, target="sold", types=types, drop="price")
    assert {feature.name: feature.column_type for feature in table.schema.features} == {
        "weight": "number",
        "stock": "category",
        "n": "number",
    }
    for options, message in [
        ({"types": {"town": "number"}}, "cannot be read as numbers"),
        ({"types": {"town": "categorical"}}, "Did you mean 'category'"),
        ({"drop": ["prize"]}, "Did you mean 'price'"),
        ({"drop": "sold"}, "cannot be dropped"),
        ({"task": "regression"}, "cannot be read as numbers"),
        ({"task": "clasification"}, "Did you mean 'classification'"),
    ]:
        with pytest.raises(sizeup.InputError, match=message):
            sizeup.read(frame, target="sold", **options)


def test_target_name_ignores_case_and_spaces_unless_ambiguous():
    assert sizeup.read(make_mixed_table(), target=" SOLD ").target == "sold"
    with pytest.raises(sizeup.InputError, match="Did you mean 'sold'"):
        sizeup.read(make_mixed_table(), target="sould")
    with pytest.raises(sizeup.InputError, match="could mean any of"):
        sizeup.read(make_mixed_table().rename(columns={"town": "Sold"}), target="SOLD")


@pytest.mark.parametrize(
    ("y", "task", "has_note"),
    [
        (np.arange(60) % 2 == 0, "classification", False),
        (np.arange(60) % 2, "classification", False),
        (np.arange(60) % 10, "classification", True),
        (np.arange(60) % 11, "regression", True),
        (np.arange(60) % 30 * 7, "regression", False),
        (np.arange(60) % 3 / 2, "regression", False),
    ],
)
def test_target_values_determine_task_unless_overridden(y, task, has_note):
    table = sizeup.read(make_mixed_table(), y)
    assert table.task == task
    assert bool(get_note_columns(table, "task")) == has_note
    other_task = "regression" if task == "classification" else "classification"
    assert sizeup.read(make_mixed_table(), y, task=other_task).task == other_task
