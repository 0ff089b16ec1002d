"""Orange's headers, which declare types and roles."""

import pytest

from tests.io.readers.support import read_source

ORANGE_ROWS = "".join(f"{row}.5\t2.1{'0' * (row % 2)}\tn{row}\t{row % 3}\n" for row in range(12))


# The forms are those of Orange's reader, Orange/data/io_base.py.
@pytest.mark.parametrize(
    "header",
    [
        "x\tgrade\tname\tw\ncontinuous\tdiscrete\tstring\tcontinuous\n\tclass\tmeta\tweight\n",
        "x\tgrade\tname\tw\nc\t2.1 2.10\ts\tc\nunit=cm\tc\t\ti\n",
        "x\tgrade\tname\tw\nC\tcD\tmS\tiC\n",
        "C#x\tcD#grade\tmS#name\ti#w\n",
    ],
)
def test_read_file_applies_orange_header(header):
    raw = read_source(header + ORANGE_ROWS)
    assert list(raw.frame) == ["x", "grade", "name", "w"]
    assert raw.frame["grade"].tolist() == ["2.1", "2.10"] * 6
    assert (raw.target, raw.excluded) == ("grade", ("name", "w"))
    assert raw.types == {"name": "text"}


def test_read_file_keeps_order_of_orange_levels():
    text = "x\tsize\nc\tsmall very\\ big NA\n\n1\tNA\n2\tvery big\n3\t?\n4\tsmall\n"
    sizes = read_source(text).frame["size"]
    assert sizes.cat.categories.tolist() == ["small", "very big", "NA"]
    assert sizes.cat.codes.tolist() == [2, 1, -1, 0]


def test_read_file_keeps_ordinary_table_that_resembles_orange():
    frame = read_source("C#Developer,grade\nc,d\nm,c\nc,c\nd,d\n").frame
    assert (list(frame), len(frame)) == (["C#Developer", "grade"], 4)
