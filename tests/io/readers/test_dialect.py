"""Separators, quotes, escapes and encodings. Expected values are those that were written."""

import csv

import clevercsv
import pytest

import sizeup
from tests.io.readers.support import read_source


def make_text(cells, sep=",", row_count=40):
    rows = (f"{row}.5{sep}{cells[row % len(cells)]}{sep}{row % 7}\n" for row in range(row_count))
    return f"a{sep}label{sep}y\n" + "".join(rows)


@pytest.mark.parametrize("sep", [None, ","])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["'Paris, TX'", "'O''Brien'"], ["Paris, TX", "O'Brien"]),
        (["'red'", "'blue'"], ["red", "blue"]),
        ([r"'O\'Brien, Pat'", "'Lee'"], ["O'Brien, Pat", "Lee"]),
        ([r'"a \"b\", c"', r'"C:\data"', r"\N"], ['a "b", c', r"C:\data", r"\N"]),
        ([r"Paris\, TX", "Rome", "Oslo"], ["Paris, TX", "Rome", "Oslo"]),
        ([r"Paris\, TX", r"Rome\, GA"], ["Paris, TX", "Rome, GA"]),
        (["O'Brien", "D'Arcy"], ["O'Brien", "D'Arcy"]),
        (["'t Zand", "dogs'"], ["'t Zand", "dogs'"]),
        (["\"'a', 'b'\"", "c"], ["'a', 'b'", "c"]),
        (['"C:\\data\\"', "D:\\"], ["C:\\data\\", "D:\\"]),
        (["plain"] * 150 + ["'late, rare'"], ["plain"] * 150 + ["late, rare"]),
    ],
)
def test_read_file_detects_quote_and_escape(cells, expected, sep):
    frame = read_source(make_text(cells, row_count=160), sep=sep).frame
    assert list(frame) == ["a", "label", "y"]
    assert frame["label"].tolist()[: len(expected)] == expected


def make_aligned_text(name):
    return "".join(f"{row}.5   {row % 4}   {row * 3}.\t{name}\n" for row in range(30))


def test_read_file_splits_aligned_columns_before_tab():
    assert read_source(make_aligned_text('"a b"')).frame.iloc[2].tolist() == [2.5, 2, 6, "a b"]


def test_read_file_rejects_aligned_columns_with_unquoted_text():
    with pytest.raises(sizeup.InputError, match="both spaces and tabs"):
        read_source(make_aligned_text("a b").replace("a b", "a b c", 20))


@pytest.mark.parametrize("template", ["{}", '"{},\n"'])
def test_read_file_reads_long_cell_and_keeps_csv_field_limit(template):
    limit = csv.field_size_limit()
    cell = template.format("word " * 40_000)
    frame = read_source(make_text([cell, *["short"] * 39])).frame
    assert frame["label"].tolist() == [cell.strip('"'), *["short"] * 39]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
def test_separator_detection_gets_short_sample_of_wide_table(sep, monkeypatch):
    samples = []
    detect = clevercsv.Detector.detect

    def record_sample(self, sample, **options):
        samples.append(sample)
        return detect(self, sample, **options)

    monkeypatch.setattr(clevercsv.Detector, "detect", record_sample)
    value = "123,456789" if sep == ";" else "123.456789"
    rows = [[f"name{index}" for index in range(300)], *[[value] * 300] * 6]
    frame = read_source("\n".join(map(sep.join, rows))).frame
    assert frame.shape == (6, 300)
    assert (frame == 123.456789).all(axis=None)
    assert max(map(len, samples[0].splitlines())) <= 2000


def test_read_file_rejects_long_line_without_separator():
    with pytest.raises(sizeup.InputError, match="no rows"):
        read_source(b"a" * 1_000_000)


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ["München", "Gießen", "5 €"]),
        ("cp1253", ["Αθήνα", "Θεσσαλονίκη", "Ηράκλειο Κρήτης"]),
        ("cp1255", ["ירושלים", "תל אביב", "באר שבע"]),
        ("iso8859-2", ["Łódź", "Śląsk", "Gdańsk"]),
        ("koi8-r", ["Москва", "Казань"]),
        ("big5", ["臺北市信義區", "高雄市前鎮區", "臺中市西屯區"]),
    ],
)
def test_read_file_detects_encoding(encoding, labels):
    frame = read_source(make_text(labels).encode(encoding)).frame
    assert frame["label"].unique().tolist() == labels
