"""Every form of the same baskets gives the itemsets of the plain lists."""

import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import sizeup
from sizeup.rules import frequent_itemsets, sequential_patterns
from sizeup.rules.transactions import read_taxonomy
from tests.rules.tables import get_counts

ITEMS = ["007", "2.10", "NA", "tea"]
BASKETS = [["007", "2.10"], ["NA"], ["tea", "007", "2.10"], ["NA", "tea"], ITEMS] * 4
MATRIX = pd.DataFrame({item: [item in basket for basket in BASKETS] for item in ITEMS})
WORDS = {"007": "ale", "2.10": "bun", "NA": "jam", "tea": "tea"}
WORD_BASKETS = [[WORDS[item] for item in basket] for basket in BASKETS]


def count_itemsets(source, **options):
    return get_counts(frequent_itemsets(source, 0.2, **options))


def pad_baskets(baskets):
    return pd.DataFrame([basket + [None] * (4 - len(basket)) for basket in baskets])


MATRICES = {
    "int": lambda: MATRIX.astype(int),
    "float": lambda: MATRIX.astype(float),
    "nullable": lambda: MATRIX.astype("Int8").where(MATRIX),
    "nullable boolean": lambda: MATRIX.astype("boolean").where(MATRIX),
    "object": lambda: MATRIX.astype(object).where(MATRIX),
    "sparse": lambda: MATRIX.astype(int).astype(pd.SparseDtype(int, 0)),
    "sparse boolean": lambda: MATRIX.astype(pd.SparseDtype(bool, False)),
    "polars": lambda: pl.DataFrame(MATRIX.astype(int).to_dict("list")),
    "key column": lambda: MATRIX.astype(int).reset_index(names="order_id"),
    "remarks column": lambda: io.StringIO(MATRIX.astype(int).assign(remarks="seen").to_csv()),
    "csv": lambda: io.StringIO(MATRIX.astype(int).to_csv(index=False)),
    "csv with index": lambda: io.StringIO(MATRIX.astype(float).to_csv()),
    "csv of booleans": lambda: io.StringIO(MATRIX.to_csv(index=False, sep=";")),
    "csv with blanks": lambda: io.StringIO(MATRIX.astype("Int8").where(MATRIX).to_csv(index=False)),
}


@pytest.mark.parametrize("baskets", [None, True])
@pytest.mark.parametrize("form", MATRICES)
def test_indicator_matrix_equals_baskets(form, baskets):
    assert count_itemsets(MATRICES[form](), baskets=baskets) == count_itemsets(BASKETS)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".dat"])
def test_indicator_matrix_in_a_file_equals_baskets(tmp_path, suffix):
    path = (tmp_path / "till").with_suffix(suffix)
    writer = {".xlsx": "to_excel", ".parquet": "to_parquet", ".dat": "to_csv"}[suffix]
    getattr(MATRIX.astype(int), writer)(path, index=False)
    assert count_itemsets(path) == count_itemsets(BASKETS)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("dtype", [bool, int, float])
def test_items_of_an_array_are_its_column_indices(convert, dtype):
    expected = count_itemsets([list(map(ITEMS.index, basket)) for basket in BASKETS])
    assert count_itemsets(convert(MATRIX.to_numpy(dtype))) == expected


@pytest.mark.parametrize("options", [{"baskets": False}, {"bins": 2}])
def test_binary_matrix_is_a_table_given_a_table_option(options):
    assert count_itemsets(MATRIX.astype(int), **options)["tea = 0",] == 8


def test_table_with_one_other_column_is_not_an_indicator_matrix():
    frame = MATRIX.astype(int)
    frame.insert(0, "age", np.random.default_rng(0).choice(90, len(frame), replace=False))
    assert count_itemsets(frame)["tea = 0",] == 8


@pytest.mark.parametrize(
    "baskets", [WORD_BASKETS, [list(map(ITEMS.index, basket)) for basket in BASKETS]]
)
def test_padded_frame_equals_baskets(baskets):
    padded = pad_baskets(baskets)
    for source in (padded, padded.add_prefix("item"), padded.to_numpy(), padded.convert_dtypes()):
        assert repr(count_itemsets(source)) == repr(count_itemsets(baskets))


def test_padded_frame_with_blank_cells_and_other_names_equals_baskets():
    padded = (
        pad_baskets(WORD_BASKETS)
        .set_axis(["first", "second", "third", "fourth"], axis=1)
        .fillna("")
    )
    assert count_itemsets(padded) == count_itemsets(WORD_BASKETS)


def test_table_with_missing_values_in_its_last_columns_stays_a_table():
    frame = pd.DataFrame([["red", "S", "new"], ["blue", "M", None], ["red", None, None]] * 5)
    assert count_itemsets(frame)["x0 = red",] == 10


def test_questionnaire_items_stay_a_table():
    answers = np.random.default_rng(0).integers(1, 10, (60, 2))
    frame = pd.DataFrame(answers, columns=["item1", "item2"])
    for source in (frame, io.StringIO(frame.to_csv(index=False))):
        assert all("item" in itemset[0] for itemset in count_itemsets(source))


def test_declared_matrix_with_another_value_raises():
    text = MATRIX.astype(int).to_csv(index=False) + "0,1,0,about 1\n"
    with pytest.raises(sizeup.InputError, match="column 'tea' must hold only 0 and 1"):
        frequent_itemsets(io.StringIO(text), baskets=True)


def test_declared_baskets_of_quantities_raise():
    with pytest.raises(sizeup.InputError, match="frame > 0"):
        frequent_itemsets(MATRIX * 2, baskets=True)


@pytest.mark.parametrize("items", [["007", "7"], ["2.1", "2.10"], ["5", "NA"]])
def test_items_of_a_long_file_stay_text(items):
    text = "order,day,item\n" + "".join(
        f"{order},1,{item}\n" for order in range(9) for item in items
    )
    assert count_itemsets(io.StringIO(text), long=("order", "item"))[tuple(items)] == 9
    patterns = sequential_patterns(io.StringIO(text), long=("order", "day", "item"))
    assert (tuple(items),) in patterns["pattern"].tolist()


def test_sets_frames_and_text_files_equal_baskets(tmp_path):
    baskets = [
        ["oat milk", "tea"],
        ["tea"],
        ["jam", "oat milk", "tea", "tea"],
        ["jam"],
        ["tea", "jam", "é"],
    ]
    expected = count_itemsets(baskets)
    (tmp_path / "ragged.csv").write_text("\r\n".join(map(",".join, baskets)), "utf-8-sig")
    padded_lines = [";".join([*basket, "", "", ""][:4]) for basket in baskets]
    (tmp_path / "padded.csv").write_text("\n".join(padded_lines), "utf-8")
    with gzip.open(tmp_path / "a.dat.gz", "wt", encoding="utf-8") as file:
        file.write("\n\n".join(map("\t".join, baskets)))
    indicators = pd.DataFrame([dict.fromkeys(basket, True) for basket in baskets]).notna()
    sources = [
        indicators.sort_index(axis=1),
        map(set, baskets),
        [[*basket, None, np.nan] for basket in baskets],
        *tmp_path.iterdir(),
    ]
    for source in sources:
        assert count_itemsets(source) == expected, source
    rows = [(index, item) for index, basket in enumerate(baskets) for item in basket]
    long_frame = pd.DataFrame(rows, columns=["id", "item"])
    assert count_itemsets(long_frame, long=("id", "item")) == expected


def test_context_is_aligned_with_baskets_by_index():
    orders = pd.DataFrame({"order": [2, 2, 1, 3], "item": ["tea", "jam", "ale", "ale"]})
    days = pd.DataFrame({"day": ["fri", "mon", "fri"]}, index=[1, 2, 3])
    counts = get_counts(frequent_itemsets(orders, 2, long=("order", "item"), context=days))
    assert counts[("ale", "day = fri")] == 2


def test_first_line_of_a_taxonomy_is_not_skipped_as_a_title(tmp_path):
    path = tmp_path / "taxonomy.txt"
    path.write_text("shirt,clothes\n\nshoes,footwear\nboots,footwear\n")
    assert read_taxonomy(path)["shirt"] == ["clothes"]
