"""OpenML, through a mock that returns what scikit-learn 1.10's `fetch_openml` does."""

import http.client
import zlib
from urllib.error import URLError

import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.utils import Bunch

import sizeup
from sizeup.datasets.collection import list_tables
from tests.support import get_feature_labels, make_mixed_table


def mock_openml(monkeypatch, default_targets=("sold",), is_sparse=False):
    def fetch_openml(*, data_id, as_frame, target_column="default-target"):
        assert as_frame == "auto"
        frame = make_mixed_table().astype({"town": "category", "sold": "category"})
        names = [] if target_column is None else list(default_targets)
        features = frame.drop(columns=names)
        target = frame[names].squeeze(axis=1) if names else None
        bunch = Bunch(data=features, target=target, target_names=names, categories=None)
        if is_sparse:
            nominal = features.select_dtypes("category")
            bunch.categories = {name: list(nominal[name].cat.categories) for name in nominal}
            codes = {name: nominal[name].cat.codes for name in nominal}
            bunch.data = sparse.csr_array(features.assign(**codes).to_numpy(float))
            bunch.target = None if target is None else target.to_numpy(object)
        bunch.feature_names = list(features)
        return bunch

    monkeypatch.setattr(datasets, "fetch_openml", fetch_openml)


def read_entry(**options):
    (entry,) = list_tables("openml:61", **options)
    assert entry.name == "openml_61"
    return entry.read()


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("target", [None, "price", "town", 1])
def test_data_set_equals_its_frame(monkeypatch, is_sparse, target):
    mock_openml(monkeypatch, is_sparse=is_sparse)
    expected = sizeup.read(make_mixed_table(), target=target or "sold")

    actual = read_entry(target=target)

    assert actual.target == expected.target
    assert actual.types == expected.types
    np.testing.assert_array_equal(actual.split()[1], expected.split()[1])
    if target != "town":
        assert get_feature_labels(actual, "town") == make_mixed_table()["town"].tolist()


@pytest.mark.parametrize(
    ("default_targets", "expected_message"),
    [((), "no default target"), (("price", "weight"), "several")],
)
def test_data_set_without_single_default_needs_target(
    monkeypatch, default_targets, expected_message
):
    mock_openml(monkeypatch, default_targets)
    with pytest.raises(sizeup.InputError, match=expected_message):
        read_entry()
    assert read_entry(target="sold").n_features == 4


@pytest.mark.parametrize(
    "error",
    [URLError("no route"), http.client.IncompleteRead(b""), EOFError(), zlib.error(), KeyError()],
)
def test_failed_download_is_input_error(monkeypatch, error):
    def raise_error(**options):
        raise error

    monkeypatch.setattr(datasets, "fetch_openml", raise_error)
    with pytest.raises(sizeup.InputError, match=type(error).__name__):
        read_entry()
