"""Columns that numeric parsing would alter are read as the text that was written."""

import pytest

from tests.io.readers.support import read_source


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
@pytest.mark.parametrize(
    ("code", "filler"),
    [
        ("02116", "10001"),
        ('"01"', "2.5"),
        ("00", "?"),
        ("0000000000000000000007", "1"),
        ("9007199254740993", "?"),
        ("123456789012345678901234", "1"),
    ],
)
def test_read_file_keeps_lossy_integer_in_last_row(code, filler, sep):
    rows = ["count,code", *["1,5", f"7,{filler}"] * 150, f"2116,{code}"]
    frame = read_source("\n".join(rows).replace(",", sep)).frame
    assert frame["code"].tolist()[-3:] == ["5", filler, code.strip('"')]
    assert frame["count"].dtype.kind == "i"


def test_read_file_parses_zeros_and_large_floats_as_numbers():
    frame = read_source("a,b,c\n0,0.05,1e20\n10,1.007,2.5\n").frame
    assert frame.to_numpy().tolist() == [[0, 0.05, 1e20], [10, 1.007, 2.5]]


def test_read_text_returns_written_text_for_rows_of_frame():
    raw = read_source(",a,b\n,2.10,1\n,,\n,?,2\n,2.1,\n")
    texts = raw.read_text(["b", "a"])
    assert texts.index.equals(raw.frame.index)
    assert texts.fillna("empty").to_numpy().tolist() == [
        ["1", "2.10"],
        ["2", "?"],
        ["empty", "2.1"],
    ]
