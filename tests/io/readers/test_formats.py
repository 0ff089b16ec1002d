"""Published files, compared with the results of other readers."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

import sizeup
from tests.support import get_feature_labels, get_feature_values


@pytest.mark.parametrize(
    "file",
    ["autompg", "breast-cancer", "cpu.with.vendor", "iris", "labor", "analcatdata_bondrate"],
)
def test_arff_agrees_with_scipy(shared_directory, file):
    path = shared_directory / f"data/formats/{file}.arff"
    table = sizeup.read(path)
    rows, metadata = arff.loadarff(path)
    assert len(table.types) == len(metadata.names())
    names = dict(zip(table.types, metadata.names(), strict=True))
    for feature in table.schema.features:
        expected = rows[names[feature.name]]
        if feature.is_categorical:
            texts = [cell.decode().strip("'") for cell in expected]
            assert get_feature_labels(table, feature.name) == [
                None if text == "?" else text for text in texts
            ]
        else:
            np.testing.assert_array_equal(get_feature_values(table, feature.name), expected)


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("ele-1.dat", {"comment": "@", "header": None}),
        ("saheart.dat", {"comment": "@", "header": None}),
        ("servo.data", {"header": None}),
        ("synchronous_machine.csv", {"sep": ";", "decimal": ","}),
        ("winequality-red.csv", {"sep": ";"}),
    ],
)
def test_text_agrees_with_pandas_given_explicit_dialect(shared_directory, file, options):
    path = shared_directory / "data/formats" / file
    table = sizeup.read(path)
    expected = pd.read_csv(path, **options)
    assert table.values.shape == expected.shape
    numbers = table.values[:, ~table.schema.categorical]
    np.testing.assert_allclose(numbers, expected.loc[:, ~table.schema.categorical], rtol=1e-14)
    assert expected.loc[:, table.schema.categorical].nunique().le(5).all()


@pytest.mark.parametrize("file", ["airline", "appleStocks2011"])
def test_arff_dates_are_days_since_epoch(shared_directory, file):
    path = shared_directory / f"data/formats/{file}.arff"
    table = sizeup.read(path)
    body = path.read_text().lower().partition("@data")[2].split()
    column_types = enumerate(table.types.values())
    (index,) = [index for index, column_type in column_types if column_type == "date"]
    days = pd.to_datetime([line.split(",")[index] for line in body]) - pd.Timestamp("1970-01-01")
    np.testing.assert_array_equal(table.values[:, index], days.days)


def test_sparse_arff_agrees_with_listed_entries(shared_directory):
    path = shared_directory / "data/formats/medical-train.arff"
    table = sizeup.read(path)
    body = path.read_text().partition("@data")[2].strip().splitlines()
    for index, name in list(enumerate(table.types))[::10]:
        expected = [f"{index} 1" in line.strip("{}").split(",") for line in body]
        if 0 < sum(expected) < len(expected):
            assert [label == "1" for label in get_feature_labels(table, name)] == expected
