"""Frames, arrays and sparse matrices."""

from types import MappingProxyType

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import sizeup
from tests.support import assert_same_table, get_feature_values, make_mixed_table

INCOMPLETE_FRAME = make_mixed_table().assign(
    weight=lambda frame: frame["weight"].mask(frame.index % 9 == 0),
    town=lambda frame: frame["town"].mask(frame.index % 7 == 0),
    day=pd.date_range("2020-01-01", periods=60, freq="3D"),
    fresh=np.arange(60) % 3 == 0,
)
X = np.random.default_rng(0).integers(0, 50, (40, 3)).astype(float)
Y = np.arange(40) % 2


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).lazy(),
        lambda frame: pl.from_pandas(frame).with_columns(pl.col("town").cast(pl.Categorical)),
        pa.Table.from_pandas,
        pd.DataFrame.convert_dtypes,
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"town": "category", "sold": "category"}),
        lambda frame: frame.set_axis(["same"] * 60),
        lambda frame: frame.to_dict("list"),
        lambda frame: MappingProxyType(frame.to_dict("list")),
    ],
)
def test_read_gives_same_table_for_each_frame_type(convert):
    actual = sizeup.read(convert(INCOMPLETE_FRAME), target="sold")
    assert_same_table(actual, sizeup.read(INCOMPLETE_FRAME, target="sold"))


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: x[::-1].copy()[::-1],
        *(lambda x, dtype=dtype: x.astype(dtype) for dtype in ("f2", "f4", "u1", ">f8", "O", "U")),
        lambda x: x.astype(np.longdouble),
        np.ma.masked_invalid,
        np.ndarray.tolist,
        sparse.csr_matrix,
        sparse.coo_array,
        lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 0)),
    ],
)
def test_read_gives_same_values_for_each_array_type(convert):
    np.testing.assert_array_equal(sizeup.read(convert(X), Y).values, X)


def test_masked_cells_are_missing():
    assert np.isnan(sizeup.read(np.ma.masked_equal(X, X[0, 0]), Y).values[0, 0])


def test_read_uses_field_names_of_structured_array():
    records = INCOMPLETE_FRAME[["price", "stock"]].to_records(index=False)
    np.testing.assert_array_equal(
        get_feature_values(sizeup.read(records), "price"), INCOMPLETE_FRAME["price"]
    )


def test_recommend_and_profile_do_not_modify_their_input():
    frame = INCOMPLETE_FRAME.copy()
    array = X.copy()
    sizeup.recommend(frame, target="sold")
    sizeup.profile(array, Y, measures="all")
    pd.testing.assert_frame_equal(frame, INCOMPLETE_FRAME)
    np.testing.assert_array_equal(array, X)


def test_y_is_matched_by_position_and_rows_keep_their_index():
    frame = INCOMPLETE_FRAME.set_axis(range(100, 160))
    y = pd.Series([None, *frame.pop("sold")[1:]])
    assert sizeup.read(frame, y).index.tolist() == list(range(101, 160))


def test_y_is_aligned_by_index_labels():
    frame = make_mixed_table().set_axis(range(100, 160))
    y = frame.pop("sold")
    assert sizeup.read(frame, y[::-1]).split()[1].tolist() == y.tolist()


def test_read_raises_if_default_index_is_permuted():
    frame = make_mixed_table()
    y = frame.pop("sold")
    for X, permuted_y in [(frame[::-1], y), (frame, y[::-1])]:
        with pytest.raises(sizeup.InputError, match="index of y"):
            sizeup.read(X, permuted_y)


@pytest.mark.parametrize(
    ("array", "expected_type"),
    [
        (pa.array([n * n for n in range(60)], pa.duration("s")), "number"),
        (pa.array([n * n for n in range(60)], pa.int32()).cast(pa.date32()), "date"),
        (pa.array([n * n for n in range(60)], pa.time32("s")), "number"),
        (pa.array([n % 7 for n in range(60)], pa.decimal128(20, 1)), "number"),
        (pa.array([[n % 3] for n in range(60)]), "category"),
        (pa.array([{"key": n % 3} for n in range(60)]), "category"),
        (pa.array(["p", "q", None] * 20, pa.string_view()), "category"),
        (pa.array([b"p", b"q"] * 30, pa.large_binary()), "category"),
        (pa.array(["p", "q", None] * 20).dictionary_encode(), "category"),
        (pa.array([True, False, None] * 20), "boolean"),
        (pa.nulls(60), "number"),
    ],
    ids=lambda value: str(getattr(value, "type", value)),
)
def test_arrow_type_is_inferred_alike_in_arrow_and_pandas(array, expected_type):
    arrow_table = pa.table(make_mixed_table()).append_column("c", array)
    table = sizeup.read(arrow_table, target="sold")
    assert table.types["c"] == expected_type
    frame = arrow_table.to_pandas(types_mapper=pd.ArrowDtype)
    assert_same_table(sizeup.read(frame, target="sold"), table)


def test_polars_128_bit_integers_are_numbers():
    frame = pl.DataFrame({"a": pl.Series([3, None, 1, 3], dtype=pl.Int128)})
    np.testing.assert_array_equal(get_feature_values(sizeup.read(frame), "a"), [3, np.nan, 1, 3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, Y[:-1]), "one for each row"),
        ((X, np.c_[Y, Y]), "one column"),
        ((X.reshape(20, 2, 3),), "shape"),
        ((X + 1j,), "complex"),
        (([[1, 2], [3]],), "differ in length"),
        ((X[:0],), "no rows"),
        ((X[:, :0],), "no columns"),
        ((X[:1],), "one row"),
        ((None,), "Expected a path"),
        ((np.ones((40, 2)), Y), "No column is left"),
        ((sparse.coo_array((10**6, 10**4)),), "limit is 1,000,000,000"),
        ((np.broadcast_to(0.0, (6 * 10**7, 1)),), "limit is 50,000,000"),
        ((np.broadcast_to(0.0, (2, 10**6)),), "limit is 100,000"),
        ((np.zeros((9000, 1)), [f"c{n % 1500}" for n in range(9000)]), "limit is 1,000"),
    ],
)
def test_read_raises_for_invalid_or_oversized_input(arguments, message):
    with pytest.raises(sizeup.InputError, match=message):
        sizeup.read(*arguments)
