"""The preset `study`: its size, and the groups `trees`, `landmarks`, `clusters` and `shapes`."""

import numpy as np
import pytest
from scipy import stats
from sklearn import datasets
from sklearn.model_selection import KFold, cross_val_score

import sizeup
from sizeup import learners
from sizeup.measures import SHAPES, histogram_shape, select_measures
from sizeup.measures.study_names import STUDY_NAMES


@pytest.fixture(scope="module")
def table():
    frame = sizeup.friedman(600, 6, 2)
    return frame.drop(columns="y").to_numpy(), 10 * frame["y"].to_numpy()


@pytest.fixture(scope="module")
def values(table):
    return sizeup.profile(*table, measures="study").values


def test_study_preset_has_295_measures(values):
    groups = values.dropna().index.str.partition(".").get_level_values(0)
    expected = {
        "general": 15,
        "distribution": 220,
        "clusters": 5,
        "trees": 18,
        "landmarks": 15,
        "pca": 22,
    }
    assert groups.value_counts().to_dict() == expected
    assert set(values.index) == set(STUDY_NAMES)
    assert len(select_measures("study", "classification")) == 295


def test_tree_sizes_match_fitted_estimators(table, values):
    # Small nodes tie between columns, so the columns must be in canonical order.
    sample = sizeup.read(*table).to_sample().subsample_in_canonical_order(None, 0)
    tree = learners.M5PRegressor().fit(sample.values, sample.y)
    rule_list = learners.M5RulesRegressor().fit(sample.values, sample.y)
    cfs_count = learners.CFSSelector().fit(sample.values, sample.y).support_.sum()
    assert values["general.n_cfs"] == cfs_count
    assert values["trees.m5p_leaves_per_cfs"] == tree.n_leaves_ / cfs_count
    assert values["trees.m5p_used"] == tree.coef_.any(axis=0).sum()
    assert values["trees.m5rules_rules_per_row"] == rule_list.n_rules_ / 600


@pytest.mark.parametrize(
    "name", [name.removeprefix("landmarks.rmse_") for name in STUDY_NAMES if "rmse_" in name]
)
def test_study_landmark_matches_cross_validated_learner(table, values, name):
    model = learners.study_learners(6)[name]
    folds = KFold(10, shuffle=True, random_state=0)
    scores = cross_val_score(model, *table, cv=folds, scoring="neg_root_mean_squared_error")
    expected = -scores.mean()
    # The folds differ.
    assert values[f"landmarks.rmse_{name}"] == pytest.approx(expected, rel=0.08)


def test_study_measures_recover_two_separated_classes():
    X, y = datasets.make_blobs([150, 50], centers=[[0, 0], [20, 20]], random_state=0)
    values = sizeup.profile(X, y, measures=["clusters", "trees", "landmarks"]).values
    assert values["clusters.em_n_clusters"] == 2
    for name in ("em", "farthest_first", "kmeans"):
        assert values[f"clusters.{name}_entropy"] == pytest.approx(stats.entropy([3, 1], base=2))
        assert values[f"clusters.{name}_agreement"] == pytest.approx(1)
    assert values["trees.reptree_nodes"] == 3
    errors = values.filter(like="landmarks.error_")
    assert errors.pop("landmarks.error_zeror") == 0.25
    assert errors.drop("landmarks.error_lms").eq(0).all()


@pytest.mark.parametrize(
    ("shape", "distribution"),
    [
        ("normal", stats.norm()),
        ("normal", stats.binom(400, 0.5)),
        ("uniform", stats.uniform()),
        ("poisson", stats.gamma(2)),
        ("left-tailed", stats.beta(8, 1)),
        ("peaked", stats.laplace()),
        ("two-peaked", stats.beta(0.3, 0.3)),
    ],
)
def test_histogram_shape_classifies_distribution(shape, distribution):
    y = distribution.ppf(np.linspace(0.001, 0.999, 999))
    assert histogram_shape(np.histogram(y)[0]) == shape
    shape_index = sizeup.profile(np.sin(np.arange(999)), y, measures="shapes.y").values.item()
    assert SHAPES[int(shape_index)] == shape
