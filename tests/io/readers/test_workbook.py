import datetime
import io

import numpy as np
import pytest
from openpyxl import Workbook

import sizeup
from tests.io.readers.support import read_source
from tests.support import assert_same_table, get_feature_values, get_note_columns, make_mixed_table

FRAME = make_mixed_table()
EXPECTED_TABLE = sizeup.read(FRAME, target="sold")
ROWS = [FRAME.columns.tolist(), *FRAME.to_numpy().tolist()]


def build_workbook(outlier_cell=None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if outlier_cell:
        sheet[outlier_cell] = "x"
    file = io.BytesIO()
    book.save(file)
    return io.BytesIO(file.getvalue())


SHEET_LAYOUTS = {
    "plain": {"data": ROWS},
    "title and total": {"data": [["Sales"], [], *ROWS, [], ["Total", 1, 2]]},
    "indented": {"data": [[], *([None, None, *row] for row in ROWS)]},
    "numbers as text": {"data": [list(map(str, row)) for row in ROWS]},
    "cover sheet": {"about": [["Read me"]], "data": ROWS, "blank": []},
}


@pytest.mark.parametrize("name", SHEET_LAYOUTS)
def test_read_gives_same_table_for_each_sheet_layout(name):
    assert_same_table(
        sizeup.read(build_workbook(**SHEET_LAYOUTS[name]), target="sold"), EXPECTED_TABLE
    )


def test_second_sheet_has_note_and_can_be_selected():
    sheets = {"old": ROWS[:31], "new": ROWS}
    assert "'old'" in str(sizeup.read(build_workbook(**sheets)).notes[0])
    assert sizeup.read(build_workbook(**sheets), sheet="old").n_rows == 30
    with pytest.raises(sizeup.InputError, match="Did you mean 'old'"):
        sizeup.read(build_workbook(**sheets), sheet="olde")


def test_read_converts_date_boolean_and_error_cells():
    rows = [
        [datetime.date(1970, 1, 1 + n), n % 2 == 0, "#N/A" if n == 3 else n / 2] for n in range(9)
    ]
    table = sizeup.read(build_workbook(data=[["day", "open", "amount"], *rows]))
    assert table.types == {"day": "date", "open": "boolean", "amount": "number"}
    np.testing.assert_array_equal(get_feature_values(table, "day"), range(9))
    assert get_note_columns(table, "missing") == ["amount"]


def test_damaged_empty_and_oversized_sheets_are_rejected():
    content = build_workbook(data=ROWS).getvalue()
    for file, expected_message in [
        (io.BytesIO(content[:-100]), "truncated"),
        (build_workbook(data=[]), "empty"),
        (build_workbook("XFD1000000", data=ROWS), "stray cell"),
    ]:
        with pytest.raises(sizeup.InputError, match=expected_message):
            sizeup.read(file)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([0.1, "12%", 0.18, "0.5 %"], [0.1, 0.12, 0.18, 0.005]),
        ([1.5, "120%", 2.5, "300%"], [1.5, 1.2, 2.5, 3]),
        ([10, "12%", 18, "25%"], [10, 12, 18, 25]),
    ],
)
def test_percent_text_gets_scale_of_numeric_cells(cells, expected):
    table = sizeup.read(build_workbook(data=[["rate"], *([cell] for cell in cells)]))
    np.testing.assert_allclose(get_feature_values(table, "rate"), expected)


def test_repeated_header_rows_are_skipped():
    rows = [*ROWS[:20], ROWS[0], *ROWS[20:]]
    assert_same_table(sizeup.read(build_workbook(data=rows), target="sold"), EXPECTED_TABLE)


def test_codes_in_text_cells_stay_text():
    codes = ["1234567890123456781", "1234567890123456782", "02116", "m²"]
    frame = read_source(build_workbook(data=[["code"], *([code] for code in codes)])).frame
    assert frame["code"].tolist() == codes
