"""The parser of raw rows for scikit-learn's encoders."""

import pandas as pd

import sizeup
from sizeup.learners import ColumnParser
from tests.learners.support import make_sales


def test_column_parser_takes_raw_and_typed_rows():
    X, _ = make_sales()
    typed_X = sizeup.read(X).split()[0]
    parser = ColumnParser({"sold": "date", "branch": "category"}, drop=["order_id", "y"])
    pd.testing.assert_frame_equal(parser.fit_transform(X), typed_X)
    pd.testing.assert_frame_equal(parser.fit(typed_X).transform(typed_X), typed_X)
