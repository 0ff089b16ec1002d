"""Each variant of a delimited file gives the same table as the frame that it was written from."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from tests.support import (
    assert_same_table,
    get_feature_labels,
    get_feature_values,
    get_note_columns,
    make_mixed_table,
    read_csv_text,
)

FRAME = make_mixed_table()
EXPECTED_TABLE = sizeup.read(FRAME, target="sold")
TEXT = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = TEXT.splitlines()


def format_with_thousands(thousands, decimal, sep):
    marks = str.maketrans({",": thousands, ".": decimal})
    formatted = FRAME.assign(
        price=FRAME["price"].map(lambda value: f"{value:,.2f}".translate(marks))
    )
    return formatted.to_csv(index=False, sep=sep, decimal=decimal)


FILE_VARIANTS = {
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "pipes": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "decimal commas and tabs": FRAME.to_csv(index=False, sep="\t", decimal=","),
    "thousands commas": format_with_thousands(",", ".", ","),
    "thousands points": format_with_thousands(".", ",", ";"),
    "thousands spaces": format_with_thousands("\u00a0", ",", ";"),
    "thousands apostrophes": format_with_thousands("'", ".", ";"),
    "currency": FRAME.assign(price=FRAME["price"].map("${:,.2f}".format)).to_csv(index=False),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces after commas": TEXT.replace(",", ", "),
    "windows line ends": TEXT.replace("\n", "\r\n"),
    "old mac line ends": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "blank rows": "\n\n".join(["", HEADER, *ROWS, ""]),
    "separator-only rows": "\n".join([HEADER, *ROWS[:9], ",,,,", *ROWS[9:], ",,,,", ",,,,"]),
    "title": f"Sales in 2026\n\n{TEXT}",
    "padded title": f"Sales in 2026,,,,\nExported by Accounts,,,,\n,,,,\n{TEXT}",
    "comments": f"# made by a script, version 2\n# second line\n{TEXT}",
    "units row": "\n".join([HEADER, "(EUR),(kg),,,", *ROWS]),
    "total row": f"{TEXT}Total,1,2,,\n",
    "footnote": f"{TEXT}\nSource: the till\n",
    "excel's hint": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "trailing separators": TEXT.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in [HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", FILE_VARIANTS)
def test_read_gives_same_table_for_each_file_variant(name):
    assert_same_table(read_csv_text(FILE_VARIANTS[name], target="sold"), EXPECTED_TABLE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_read_detects_encoding(encoding):
    table = read_csv_text(TEXT, encoding, target="sold")
    assert_same_table(table, EXPECTED_TABLE)
    assert get_feature_labels(table, "town")[FRAME["town"].tolist().index("Köln")] == "Köln"


def test_non_ascii_labels_in_last_rows_stay_distinct():
    text = "a,y\n" + "".join(f"{row % 7},x\n" for row in range(100_000)) + "1,é\n2,è\n"
    assert len(read_csv_text(text, "cp1252", target="y").classes) == 3


def test_explicit_encoding_is_used_or_raises_input_error():
    table = read_csv_text("a,y\n1,Łódź\n3,Köln\n", "cp852", target="y", encoding="cp852")
    assert table.classes == ("Łódź", "Köln")
    with pytest.raises(sizeup.InputError, match="not text in the encoding 'utf-8'"):
        read_csv_text(TEXT, "cp1252", encoding="utf-8")
    with pytest.raises(sizeup.InputError, match="encoding 'klingon'"):
        read_csv_text(TEXT, encoding="klingon")


def test_read_keeps_first_row_without_header():
    table = read_csv_text("\n".join(ROWS), target=-1)
    assert list(table.types) == ["x0", "x1", "x2", "x3"]
    np.testing.assert_array_equal(table.values, EXPECTED_TABLE.values)


def test_read_detects_numeric_column_names():
    values = np.random.default_rng(0).normal(size=(30, 4))
    for names in (range(4), range(2019, 2023)):
        table = read_csv_text(pd.DataFrame(values, columns=names).to_csv(index=False))
        assert (list(table.types), table.n_rows) == (list(map(str, names)), 30)


def test_row_names_from_pandas_and_r_are_excluded():
    for text in (FRAME.to_csv(), FRAME.to_csv(index_label=False)):
        table = read_csv_text(text, target="sold")
        assert get_note_columns(table, "identifier") == ["Unnamed: 0"]
        np.testing.assert_array_equal(table.values, EXPECTED_TABLE.values)


def test_repeated_names_keep_both_columns():
    table = read_csv_text(TEXT.replace("weight", "price", 1), target="sold")
    np.testing.assert_array_equal(get_feature_values(table, "price.1"), FRAME["weight"])


def test_column_with_text_in_last_row_stays_numeric():
    row_count = 300_000
    text = "a,b\n" + "".join(f"{row % 97}.5,{row % 3}\n" for row in range(row_count)) + "oops,1\n"
    table = read_csv_text(text)
    np.testing.assert_array_equal(
        get_feature_values(table, "a")[:-1], np.arange(row_count) % 97 + 0.5
    )
    assert get_note_columns(table, "unreadable") == ["a"]


MALFORMED_FILES = {
    "": "empty",
    " \n\n": "empty",
    HEADER: "no rows",
    "\n".join([HEADER, *ROWS[:20], "1,2,3,Köln,often,extra", *ROWS[20:]]): "Line 22 has 6 fields",
    "\n".join([HEADER, *ROWS[:20], "1,2,3", *ROWS[20:]]): "Line 22 has 3 fields",
    "\n".join([HEADER, ROWS[0] + ",extra", *ROWS[1:]]): "Line 2 has 6 fields",
    TEXT + "12.5,3": "Line 62 .* truncated",
    TEXT + '1,2,3,"New': "Line 62 ",
    "\n".join([HEADER, *ROWS[:5], '1,2,3,"Köln,often', *ROWS[5:]]): "Line 7 has a quote",
    '[{"a": 1}, {"a": 2}]': "JSON",
    "<!DOCTYPE html><html></html>": "web page",
}


@pytest.mark.parametrize(
    ("text", "expected_message"), MALFORMED_FILES.items(), ids=range(len(MALFORMED_FILES))
)
def test_malformed_file_error_reports_cause(text, expected_message):
    with pytest.raises(sizeup.InputError, match=expected_message):
        read_csv_text(text, target="sold")


@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize("last_cell", ['"often', '"often\n', '"of""ten\nand\n\n'])
def test_unclosed_quote_in_last_field_reports_line_number(last_cell, sep):
    text = f"{TEXT}1,2,3,Köln,{last_cell}".replace(",", sep)
    with pytest.raises(sizeup.InputError, match="Line 62 has a quote that is never closed"):
        read_csv_text(text, target="sold")


@given(st.lists(st.text('ab ,;"\n\té', min_size=1, max_size=6), min_size=3, max_size=3))
def test_quoted_labels_round_trip(parts):
    names = [f"level{index}{part}z" for index, part in enumerate(parts)]
    frame = FRAME.assign(town=np.resize(names, len(FRAME)))
    table = read_csv_text(frame.to_csv(index=False), target="sold")
    assert get_feature_labels(table, "town") == [" ".join(name.split()) for name in frame["town"]]
    np.testing.assert_array_equal(get_feature_values(table, "price"), FRAME["price"])


def test_class_label_that_resembles_total_is_kept():
    grades = ["Good"] * 150 + ["Poor"] * 100 + ["Average"] * 40
    text = "grade,x\n" + "".join(f"{grade},{row % 17}\n" for row, grade in enumerate(grades))
    assert read_csv_text(text, target="grade").n_rows == 290


def test_row_indices_are_kept_after_blank_row():
    table = read_csv_text("a,b\n1,5\nNA,NA\n3,7\n4,2\n6,1\n9,9\n")
    assert table.index.tolist() == [0, 2, 3, 4, 5]
    assert "Skipped 1 row without any value." in map(str, table.notes)


def test_read_rejects_mixed_currencies():
    prices = [f"${amount}" for amount in range(100, 130)] + ["¥173", "¥9000"]
    with pytest.raises(sizeup.InputError, match="mixes the units"):
        sizeup.read(pd.DataFrame({"price": prices}))


def test_types_that_the_values_contradict_are_reported():
    with pytest.raises(sizeup.InputError, match="holds numbers"):
        read_csv_text("d,x\n20200113,1\n20200114,5\n", types={"d": "date"})
    table = read_csv_text("a;b\n1.234;1\n2.500;7\n3.5;2\n", decimal=",")
    assert get_note_columns(table, "decimal") == ["a"]
