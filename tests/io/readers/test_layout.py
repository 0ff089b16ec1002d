"""Data rows that resemble a header, and headers that resemble data."""

import pytest

from tests.io.readers.support import read_source


@pytest.mark.parametrize("marker", ["<5", "*", "[c]", "suppressed", "x"])
def test_read_file_keeps_leading_rows_with_suppression_marker(marker):
    counts = [f"{marker},{marker}"] * 2 + [f"{row + 5},{row * 3}" for row in range(30)]
    rows = [f"{'NS'[index % 2]},{cells}" for index, cells in enumerate(counts)]
    frame = read_source("\n".join(["region,cases,deaths", *rows])).frame
    assert (list(frame), len(frame)) == (["region", "cases", "deaths"], 32)


def test_read_file_keeps_age_bands_as_names():
    frame = read_source("<5,>65\n" + "".join(f"{row},{row % 4}\n" for row in range(20))).frame
    assert (list(frame), len(frame)) == (["<5", ">65"], 20)
