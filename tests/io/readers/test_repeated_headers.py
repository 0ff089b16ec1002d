"""Header rows that recur in concatenated files."""

import pandas as pd
import pytest

from sizeup.io.readers import chunks
from sizeup.io.readers.options import FileOptions
from tests.io.readers.support import read_source


def make_rows(first, count):
    indices = range(first, first + count)
    return "".join(f"{row * 7 % 11}.5,{row % 5},{'pq'[row % 2]}\n" for row in indices)


@pytest.mark.parametrize("rows_per_file", [1, 20])
@pytest.mark.parametrize(
    ("header", "copy"),
    [
        ("size,count,y\n", "size,count,y\n"),
        ("size,count,y\n", '\ufeff"size","count","y"\r\n'),
        ("вес,число,класс\n", "вес,число,класс\n"),
        ("Export\n\nsize,count,y\n(kg),(m),\n", "Export\n\nsize,count,y\n(kg),(m),\n"),
    ],
)
def test_read_file_skips_repeated_headers(header, copy, rows_per_file):
    files = [make_rows(first, rows_per_file) for first in range(0, 60, rows_per_file)]
    raw = read_source(header + copy.join(files))
    pd.testing.assert_frame_equal(raw.frame, read_source(header + "".join(files)).frame)
    assert f"Skipped {len(files) - 1} repeated header rows." in map(str, raw.notes)


def test_read_file_skips_repeated_header_among_labels():
    rows = "red,yes\nblue,no\nred,no\n" * 5
    frame = read_source(f"colour,sold\n{rows}" * 2).frame
    assert (list(frame), len(frame)) == (["colour", "sold"], 30)


def test_read_file_keeps_data_row_that_equals_numeric_header():
    assert len(read_source("0,1,2\n5,3,1\n0,1,2\n4,4,9\n", header=True).frame) == 3


def test_read_chunks_skips_repeated_headers_and_keeps_dialect(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_CHARACTER_COUNT", 150)
    text = "size,count,y\n" + make_rows(0, 20).replace("p", "'p,\nr'")
    (tmp_path / "table.csv").write_text(text * 8)
    frames = [chunk.frame for chunk in chunks.read_chunks(tmp_path / "table.csv", FileOptions())]
    expected = pd.concat([read_source(text).frame] * 8, ignore_index=True)
    pd.testing.assert_frame_equal(pd.concat(frames, ignore_index=True), expected)
