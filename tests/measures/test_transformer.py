"""`MetaFeatures` as a scikit-learn transformer."""

import pickle

import numpy as np
from sklearn.base import clone

import sizeup
from tests.support import make_mixed_table


def test_meta_features_matches_profile_after_clone_and_pickle():
    classification_table = make_mixed_table(seed=0)
    regression_pair = (make_mixed_table(seed=1).drop(columns="price"), np.arange(60) ** 0.5)
    tables = [classification_table, regression_pair]
    transformer = sizeup.MetaFeatures(["general", "landmarks.linear"], target="sold")
    frame = clone(transformer).fit_transform(tables)
    expected = sizeup.profile(classification_table, target="sold", measures="landmarks.linear")
    assert frame.loc[0, "landmarks.linear"] == expected.values.item()
    assert frame["general.n_classes"].isna().tolist() == [False, True]
    fitted = pickle.loads(pickle.dumps(transformer.fit(tables)))
    assert fitted.transform(tables).equals(frame)
    assert fitted.get_feature_names_out().tolist() == frame.columns.tolist()
