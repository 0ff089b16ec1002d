"""The preset `pymfe` against pymfe itself, and against other oracles where pymfe is incorrect."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pymfe.mfe import MFE
from scipy import linalg
from scipy.spatial.distance import cdist, pdist
from sklearn import datasets
from sklearn.linear_model import LinearRegression
from sklearn.metrics import silhouette_score
from sklearn.tree import DecisionTreeClassifier

import sizeup
from sizeup.measures import select_measures
from sizeup.measures.pymfe_names import PYMFE_NAMES

# docs/switching.md says why each differs. The tests below, or those of its group, cover them.
DIFFERENT = {"sd_ratio", "nre", "vdu", "c1", "f1", "f1v", "l1", "l2", "l3", "n2", "n4", "t1"}
# pymfe iterates towards canonical correlations, and adds 1e-8 to each cell of a contingency table.
INEXACT = {"can_cor", "lh_trace", "roy_root", "w_lambda", "p_trace"}
INEXACT |= {"eq_num_attr", "joint_ent", "mut_inf", "ns_ratio", "attr_conc", "class_conc"}

LOADERS = {"wine": datasets.load_wine, "cancer": datasets.load_breast_cancer}


def load_table(name):
    X, y = LOADERS[name](return_X_y=True)
    return X[:, :12], y


def extract_with_pymfe(X, y, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        names, values = MFE(random_state=0, **options).fit(X, y).extract()
    return pd.Series(values, names, dtype=float)


def iter_value_pairs(pymfe_values, sizeup_values, groups, excluded_features=()):
    """Yield each feature of `groups` that pymfe computed, with pymfe's and sizeup's value."""
    for qualified_name, name in PYMFE_NAMES.items():
        group, feature = qualified_name.split(".")
        if group not in groups or feature in excluded_features:
            continue
        if name in sizeup_values:
            scalar_name = feature if feature in pymfe_values else f"{feature}.mean"
            name_pairs = [(scalar_name, name)]
        else:
            name_pairs = [(f"{feature}.{suffix}", f"{name}_{suffix}") for suffix in ("mean", "sd")]
        for pymfe_name, sizeup_name in name_pairs:
            if not np.isnan(pymfe_values[pymfe_name]):
                yield feature, pymfe_values[pymfe_name], sizeup_values[sizeup_name]


def test_every_pymfe_feature_has_counterpart():
    groups = [group for group in MFE.valid_groups() if group != "relative"]
    features = {
        f"{group}.{feature}" for group in groups for feature in MFE.valid_metafeatures(group)
    }
    assert len(features) == 105
    assert features == {name for name in PYMFE_NAMES if not name.startswith("relative")}
    preset_names = {measure.stem or measure.name for measure in select_measures("pymfe")}
    assert preset_names == set(PYMFE_NAMES.values())


@pytest.mark.parametrize("name", LOADERS)
def test_values_match_pymfe(name):
    X, y = load_table(name)
    groups = set(MFE.valid_groups()) - {"landmarking", "relative", "model-based"}
    pymfe_values = extract_with_pymfe(X, y, groups=groups)
    sizeup_values = sizeup.profile(X, y, measures="pymfe").values
    pairs = list(iter_value_pairs(pymfe_values, sizeup_values, groups, DIFFERENT))
    assert len(pairs) > 90
    for feature, expected, actual in pairs:
        assert actual == pytest.approx(expected, rel=2e-4 if feature in INEXACT else 1e-6), feature


def test_model_measures_match_pymfe_if_tree_has_no_ties():
    X = np.random.default_rng(0).random((300, 1))
    y = np.searchsorted([0.1, 0.32, 0.4, 0.77, 0.83], X[:, 0]) % 3
    assert DecisionTreeClassifier().fit(X, y).get_n_leaves() == 6
    pymfe_values = extract_with_pymfe(X, y, groups=["model-based"])
    sizeup_values = sizeup.profile(X, y, measures="model").values
    for feature, expected, actual in iter_value_pairs(pymfe_values, sizeup_values, ["model-based"]):
        assert actual == pytest.approx(expected), feature


def test_values_match_definitions_where_pymfe_is_incorrect_or_inexact():
    X, y = load_table("wine")
    actual = sizeup.profile(X, y, measures="pymfe").values
    row_count, column_count = X.shape
    classes = [X[y == label] for label in range(3)]
    within_scatter = sum((len(rows) - 1) * np.cov(rows.T) for rows in classes)
    between_scatter = (row_count - 1) * np.cov(X.T) - within_scatter
    roots = linalg.eigvalsh(between_scatter, within_scatter)[-2:]
    pooled_determinant = linalg.det(within_scatter / (row_count - 3))
    box_m = sum(
        (len(rows) - 1) * np.log(pooled_determinant / linalg.det(np.cov(rows.T)))
        for rows in classes
    )
    bias = sum(1 / (len(rows) - 1) for rows in classes) - 1 / (row_count - 3)
    bias *= (2 * column_count**2 + 3 * column_count - 1) / (12 * (column_count + 1))
    distances = cdist(X, X)
    same_class_mask = y[:, None] == y
    expected = {
        "statistics.roy_root": roots[1],
        "statistics.lh_trace": roots.sum(),
        "statistics.w_lambda": 1 / np.prod(1 + roots),
        "statistics.sd_ratio": np.exp((1 - bias) * box_m / (column_count * (row_count - 3))),
        "separation.dunn": distances[~same_class_mask].min() / distances[same_class_mask].max(),
    }
    assert actual[list(expected)].to_dict() == pytest.approx(expected)

    landmark_names = [PYMFE_NAMES[name] for name in PYMFE_NAMES if "landmarking" in name]
    expected_ranks = 8 - actual[landmark_names].round(12).rank()
    actual_ranks = actual[expected_ranks.index.str.replace("landmarks", "relative")]
    assert actual_ranks.tolist() == expected_ranks.tolist()


def test_complexity_does_not_reproduce_pymfe_bugs():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    profile = sizeup.profile(np.column_stack([X, np.ones(len(X))]), y, measures="complexity")
    assert not profile.undefined  # pymfe's F1v raises, and a constant column makes its F2 NaN.
    assert profile.values["complexity.n4"] < 0.03  # pymfe mirrors the distances, and gets 0.16.


@pytest.mark.parametrize("scale_factor", [1e-3, 1, 1e150])
def test_separation_encodes_categories_as_indicators(scale_factor):
    """The oracles get one column for a category of two levels, and else one for each level."""
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=200)
    X = pd.DataFrame()
    for name, level_count in {"two": 2, "three": 3, "nine": 9}.items():
        noise = rng.integers(2, size=200) * rng.integers(level_count, size=200)
        X[name] = pd.Categorical((y + noise) % level_count)
    X["number"] = scale_factor * rng.normal(y)
    points = pd.get_dummies(X, dtype=float).drop(columns="two_0").to_numpy()
    class_distances = [
        cdist(points[y == first], points[y == second]).mean()
        for first, second in combinations(range(3), 2)
    ]
    actual = sizeup.profile(X, y, measures="separation").values
    assert actual["separation.silhouette"] == pytest.approx(silhouette_score(points, y))
    assert actual["separation.between_classes"] == pytest.approx(np.mean(class_distances))


def test_gravity_averages_over_tied_classes():
    X, y = datasets.load_iris(return_X_y=True)
    means = pd.DataFrame(X).groupby(y).mean()
    actual = sizeup.profile(X, y, measures="statistics.gravity", seed=3).values.item()
    assert actual == pytest.approx(pdist(means).mean())
    # Without 10 rows of the last class, the first two tie for the majority.
    means = pd.DataFrame(X[:140]).groupby(y[:140]).mean()
    actual = sizeup.profile(X[:140], y[:140], measures="statistics.gravity").values.item()
    assert actual == pytest.approx(cdist(means[:2], means[2:]).mean())


@pytest.mark.parametrize("true_count", [12, 30, 48])
def test_statistics_treat_booleans_as_zeros_and_ones(true_count):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"flag": rng.permutation(60) < true_count, "number": rng.normal(size=60)})
    y = X["flag"] + rng.normal(size=60)
    names = ["statistics.mean", "statistics.skewness", "statistics.median", "distribution"]
    actual = sizeup.profile(X, y, measures=names, seed=2).values
    expected = sizeup.profile(X.astype({"flag": float}), y, measures=names, seed=2).values
    pd.testing.assert_series_equal(actual, expected, atol=1e-9)
    pymfe_values = extract_with_pymfe(X.to_numpy(float), (y > 0).to_numpy(), features=["mean"])
    assert actual["statistics.mean_mean"] == pytest.approx(pymfe_values["mean.mean"])


def test_mean_of_boolean_ignores_missing_values():
    X = pd.DataFrame({"flag": ["yes", "yes", "no", "yes", None] * 8})
    actual = sizeup.profile(X, np.arange(40) % 2, measures="statistics.mean_mean").values.item()
    assert actual == pytest.approx(3 / 4)


def test_pymfe_preset_supports_numeric_target():
    X, y = datasets.load_diabetes(return_X_y=True)
    actual = sizeup.profile(X, y, measures="pymfe").values
    assert actual["statistics.p_trace"] == pytest.approx(LinearRegression().fit(X, y).score(X, y))
    shuffled = sizeup.profile(X, np.random.default_rng(0).permutation(y), measures="pymfe").values
    assert actual["information.mut_inf_mean"] > 2 * shuffled["information.mut_inf_mean"]
    assert actual["concept.conceptvar_mean"] < shuffled["concept.conceptvar_mean"]


def test_quantile_and_histogram_summaries_match_numpy():
    X, y = load_table("wine")
    summaries = ["quantiles", "histogram"]
    actual = sizeup.profile(X, y, measures="statistics.max", summaries=summaries).values
    np.testing.assert_allclose(actual[:5], np.quantile(X.max(axis=0), [0, 0.25, 0.5, 0.75, 1]))
    np.testing.assert_allclose(actual[5:], np.histogram(X.max(axis=0))[0] / 12)
