"""Each variant of a basket file gives the same lists of items."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from sizeup import InputError
from sizeup.io.baskets.reader import read_baskets
from sizeup.io.readers.options import FileOptions

BASKETS = [["café", "milk"], ["milk"], ["jam", "café", "bread"], ["bread", "milk"], ["café", "jam"]]
TEXT = "".join(",".join(basket) + "\n" for basket in BASKETS)
PADDED = pd.DataFrame([[*basket, None, None][:3] for basket in BASKETS])
FILE_VARIANTS = {
    "plain": TEXT,
    "spaces": TEXT.replace(",", " "),
    "blank lines": TEXT.replace("\n", "\n\n"),
    "hint": "sep=|\n" + TEXT.replace(",", "|"),
    "title": f"Till report,,\n,,\n{TEXT}",
    "remarks": f"# Exported: 2026-05-11\n# Shop: north\n{TEXT}Source: the till\n",
    "fence": f"```csv\n{TEXT}```\n",
    "names": f"item1,item2,item3\n{TEXT}",
    "heading": f"Items\n{TEXT}",
    "one column": pd.DataFrame({"Products": map(", ".join, BASKETS)}).to_csv(index=False),
    "pipes": TEXT.replace(",", "|"),
    "pandas": PADDED.to_csv(index=False),
    "pandas with index": PADDED.to_csv(),
    "key column": PADDED.add_prefix("Item ").to_csv(index_label="order"),
    "remarks column": PADDED.add_prefix("item").assign(remarks="checked").to_csv(index=False),
    "comment": TEXT.replace("\n", "\n# Next day\n", 1),
    "R": PADDED.set_axis(["V1", "V2", "V3"], axis=1).to_csv(index=False, na_rep="NA"),
    "case": TEXT.replace("milk", "Milk", 1),
    "split accent": TEXT.replace("é", "e\u0301", 1),
}


def read_lists(text, is_declared=True, **options):
    baskets = read_baskets(io.StringIO(text), FileOptions(**options), is_declared)
    return None if baskets is None else baskets.transactions


def join_lines(baskets, sep=","):
    return "".join(sep.join(basket) + "\n" for basket in baskets)


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_read_baskets_reads_each_file_variant(variant, is_declared):
    assert read_lists(FILE_VARIANTS[variant], is_declared) == BASKETS


def test_read_baskets_keeps_first_basket_of_rare_items():
    assert read_lists(f"saffron,sumac\n{TEXT}")[0] == ["saffron", "sumac"]


def test_header_option_skips_any_first_row():
    assert read_lists(f"first,second,third\n{TEXT}", header=True) == BASKETS


def test_ragged_lines_with_empty_cell_need_baskets_option():
    text = f"{TEXT}tea,,jam,milk\n"
    with pytest.raises(InputError, match="--baskets or --table"):
        read_lists(text, is_declared=False)
    assert read_lists(text) == [*BASKETS, ["tea", "jam", "milk"]]


@pytest.mark.parametrize("is_quoted", [False, True])
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(
    ("sep", "item"), [(",", "tea; green"), (",", "a|b"), (";", "milk 1,5%"), ("\t", "a, b; c")]
)
def test_punctuation_in_one_item_keeps_the_separator(sep, item, count, is_quoted):
    cell = f'"{item}"' if is_quoted else item
    text = join_lines([*[[cell, "jam"]] * count, *BASKETS], sep)
    assert read_lists(text) == [*[[item, "jam"]] * count, *BASKETS]


def test_punctuation_in_one_item_keeps_spaces_as_the_separator():
    baskets = [*BASKETS, ["jam", "a;b"]]
    assert read_lists(join_lines(baskets, " ")) == baskets


@pytest.mark.parametrize("is_padded", [False, True])
def test_mostly_single_items_are_detected(is_padded):
    baskets = [["oat milk"], ["sea salt"], ["jam"], ["green tea"]] * 100 + BASKETS
    rows = [[*basket, "", ""][:3] for basket in baskets] if is_padded else baskets
    assert read_lists(join_lines(rows), is_declared=False) == baskets


def test_codes_are_not_altered_or_merged():
    baskets = [["007", "7", "7.0"], ["2.1", "2.10"], ["NA"], ["na", "null", "NULL", "1e3", "m²"]]
    assert read_lists(join_lines(baskets)) == baskets


def test_read_baskets_restores_integers_that_pandas_wrote_as_floats():
    text = pd.DataFrame([[7, 8, 9], [8, None, None], [9, 7, None]]).to_csv(
        index=False, header=False
    )
    assert read_lists(text) == [["7", "8", "9"], ["8"], ["9", "7"]]


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize("is_joined", [False, True], ids=["a cell an item", "a cell a basket"])
def test_read_baskets_reads_workbook(tmp_path, is_joined, is_declared):
    book = openpyxl.Workbook()
    for basket in [["milk"], *BASKETS, ["007", 7]]:
        book.active.append([", ".join(map(str, basket))] if is_joined else basket)
    book.save(tmp_path / "sales.xlsx")
    baskets = read_baskets(tmp_path / "sales.xlsx", FileOptions(), is_declared)
    assert baskets.transactions == [["milk"], *BASKETS, ["007", "7"]]


DROPOUT_VALUES = {
    "measurements": lambda rng: rng.normal(5, 1, (60, 4)).round(1),
    "answers": lambda rng: rng.choice(["agree", "disagree"], (60, 4)),
    "categories": lambda rng: np.char.add(rng.choice([*"abc"], (60, 4)), [*"wxyz"]),
}


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("values", DROPOUT_VALUES)
def test_table_whose_missing_values_come_last_is_not_baskets(values, header):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(DROPOUT_VALUES[values](rng), columns=["q1", "q2", "q3", "q4"])
    frame = frame.where(np.arange(4) <= rng.integers(4, size=(60, 1)))
    assert read_lists(frame.to_csv(index=False, header=header), is_declared=False) is None


def test_table_with_a_truncated_line_is_not_baskets():
    text = "home,away\n" + "Leeds,York\nYork,Hull\nHull,Leeds\n" * 5 + "York\n"
    assert read_lists(text, is_declared=False) is None


@pytest.mark.parametrize(
    ("text", "is_baskets"),
    [("1 3 5\n2 3 6\n", True), ("age cars\n31 1\n45 2\n", False), ("5.1 3.5\n4.9 3.0\n", False)],
)
def test_dat_file_with_equal_row_lengths_is_classified_by_content(tmp_path, text, is_baskets):
    (tmp_path / "rows.dat").write_text(text)
    baskets = read_baskets(tmp_path / "rows.dat", FileOptions(), is_declared=False)
    assert (baskets is not None) == is_baskets
