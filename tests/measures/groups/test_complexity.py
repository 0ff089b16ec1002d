"""The groups `complexity`, `ho` and `regression_complexity`, against references and oracles."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

import sizeup
from sizeup import _core
from tests.measures import oracles

seeds = st.integers(0, 10_000)
few_examples = settings(max_examples=10)


def compute_measures(X, y, measures, **options):
    """Return the values, indexed by name without the group."""
    values = sizeup.profile(X, y, measures=measures, **options).values
    return values.rename(lambda name: name.partition(".")[2])


def normalise_names(reference_values):
    return {
        name.replace("clsCoef", "cls_coef").lower(): value
        for name, value in reference_values.items()
    }


def make_blobs(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(rng.integers(40, 150)) % rng.integers(2, 5)
    column_count = rng.integers(1, 7)
    noise = rng.normal(size=(len(y), column_count))
    centres = rng.normal(size=(5, column_count))
    return noise + centres[y], y


def assert_values_match(actual, expected, tolerance=1e-6):
    assert actual[list(expected)].to_dict() == pytest.approx(expected, rel=tolerance, abs=1e-9)


@pytest.fixture(scope="module")
def reference(shared_directory):
    return json.loads((shared_directory / "reference/complexity_reference.json").read_text())[
        "values"
    ]


@pytest.fixture(scope="module")
def brute_force(shared_directory):
    return runpy.run_path(shared_directory / "reference/complexity_bruteforce.py")


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_complexity_matches_reference_values(reference, name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    actual = compute_measures(X, y, "complexity")
    expected = normalise_names(reference[name]["ours"])
    # Ties between equally full spheres are broken by the row order, which sizeup shuffles.
    assert actual["t1"] == pytest.approx(expected.pop("t1"), abs=0.015)
    if name == "iris":  # It has many equal distances too.
        tie_sensitive = {key: expected.pop(key) for key in ("lsc", "density", "hubs", "cls_coef")}
        assert_values_match(actual, tie_sensitive, 0.005)
    assert_values_match(actual, expected)

    points = _core.Points(oracles.scale_to_unit_range(X), X.shape[1], "manhattan", 1)
    _, (enemy_indices, _), _ = points.find_nearest_by_class(y)
    spheres = points.find_covering_spheres(y, enemy_indices)
    assert len(spheres) / len(y) == pytest.approx(reference[name]["ours"]["T1"])


def test_regression_complexity_matches_reference_values(reference):
    actual = compute_measures(*datasets.load_diabetes(return_X_y=True), "regression_complexity")
    expected = normalise_names(reference["diabetes"]["ours"])
    assert actual["s2"] == pytest.approx(expected.pop("s2"), abs=0.02)  # Tied targets are shuffled.
    assert_values_match(actual, expected)
    # Random: the means over seeds of a brute-force version, within three standard deviations.
    assert actual["l3"] == pytest.approx(0.0232, abs=0.0021)
    assert actual["s4"] == pytest.approx(0.0165, abs=0.0057)


def test_ho_matches_dcol():
    # The output of DCoL (Orriols-Puig et al. 2010) on breast cancer.
    expected = {"f1": 3.405, "f3": 0.517, "n1": 0.072, "n2": 0.558, "n3": 0.047, "t2": 18.967}
    actual = compute_measures(*datasets.load_breast_cancer(return_X_y=True), "ho")
    assert actual[list(expected)].round(3).to_dict() == expected
    assert actual[["l1", "l2", "l3"]].eq(0).all()  # The table is known to be linearly separable.


@few_examples
@given(seeds)
def test_overlap_measures_match_oracles(seed):
    X, y = make_blobs(seed)
    pairs = oracles.list_class_pairs(X, y)
    classes = [X[y == label] for label in set(y)]
    within_squares = sum(((rows - rows.mean(axis=0)) ** 2).sum(axis=0) for rows in classes)
    expected = {
        "f1": (within_squares / (len(y) * X.var(axis=0))).min(),
        "f1v": np.mean([1 / (1 + oracles.compute_directional_ratio(*pair)) for pair in pairs]),
        "f2": np.mean([oracles.compute_overlap_volume(*pair) for pair in pairs]),
        "f3": np.mean([oracles.compute_overlap_mask(*pair).mean(axis=0).min() for pair in pairs]),
    }
    actual = compute_measures(X, y, "complexity")
    assert_values_match(actual, expected)
    # sizeup breaks ties between columns by its canonical order.
    expected_f4 = np.mean([oracles.compute_collective_overlap(*pair) for pair in pairs])
    assert actual["f4"] == pytest.approx(expected_f4, abs=0.06)


@few_examples
@given(seeds)
def test_neighbourhood_measures_match_oracles_with_categories(seed):
    X, y = make_blobs(seed)
    levels = np.random.default_rng(seed).choice(list("pqr"), (len(y), 2))
    frame = pd.DataFrame(X).assign(first=levels[:, 0], second=levels[:, 1])
    gower_distances = oracles.compute_distances(X, levels)
    expected = oracles.compute_neighbourhood_measures(gower_distances, y)
    actual = compute_measures(frame, y, "complexity")
    assert_values_match(actual, {name: expected[name] for name in ("n2", "n3")})
    assert actual["n1"] == pytest.approx(expected["n1"], abs=1e-9 if X.shape[1] > 1 else 0.05)

    euclidean_distances = oracles.compute_distances(X, levels, "euclidean")
    expected = oracles.compute_neighbourhood_measures(euclidean_distances, y)
    expected["n2"] /= 1 - expected["n2"]
    assert_values_match(compute_measures(frame, y, "ho"), expected)


@few_examples
@given(seeds)
def test_ho_l1_matches_primal_programme(seed):
    X, y = make_blobs(seed)
    pairs = oracles.list_class_pairs(X, y)
    expected = np.mean([oracles.compute_min_slack(*pair) for pair in pairs])
    assert compute_measures(X, y, "ho.l1")["l1"] == pytest.approx(expected, abs=1e-5)


@few_examples
@given(seeds)
def test_smoothness_measures_match_oracles(seed):
    X, _ = make_blobs(seed)
    y = oracles.scale_to_unit_range(np.sin(X.sum(axis=1)))
    distances = oracles.compute_distances(X, metric="euclidean")
    starts, ends = oracles.find_tree_edges(distances)
    expected = {
        "s1": np.abs(y[starts] - y[ends]).sum() / len(y),
        "s3": ((y[distances.argmin(axis=1)] - y) ** 2).mean(),
    }
    assert_values_match(compute_measures(X, y, "regression_complexity"), expected)


def test_spanning_tree_joins_duplicate_rows():
    # Two points with ten duplicates each: one edge crosses, and it has two endpoints.
    y = np.repeat([0, 1], 10)
    assert compute_measures(y[:, None] * 1.0, y, "complexity.n1")["n1"] == 2 / 20


def test_n4_detects_non_convex_class():
    X, y = datasets.make_circles(400, noise=0.02, factor=0.4, random_state=0)
    assert compute_measures(X, y, "complexity.n4")["n4"] > 0.1
    assert compute_measures(X + 5 * y[:, None], y, "complexity.n4")["n4"] == 0


def test_rows_used_records_sample_size():
    X, y = datasets.make_classification(500, random_state=0)
    profile = sizeup.profile(X, y, measures=["complexity.n3", "general.n_rows"], max_rows=100)
    assert profile.rows_used == {"complexity.n3": 100, "general.n_rows": 500}


@pytest.mark.parametrize("distance", ["gower", "euclidean"])
@pytest.mark.parametrize("seed", range(6))
def test_complexity_matches_brute_force_reference(brute_force, seed, distance):
    X, y = make_blobs(seed)
    expected = normalise_names(brute_force["classification"](X, y, distance))
    actual = compute_measures(X, y, "complexity", distance=distance)
    for tie_sensitive in ("t1", "f4"):
        assert actual[tie_sensitive] == pytest.approx(expected.pop(tie_sensitive), abs=0.06)
    assert_values_match(actual, expected)

    y = np.sin(X.sum(axis=1)) + X[:, 0]
    expected = normalise_names(brute_force["regression"](X, y))
    actual = compute_measures(X, y, "regression_complexity")
    assert actual["c3"] == pytest.approx(expected.pop("c3"), abs=0.02)
    assert_values_match(actual, expected)


@few_examples
@given(seeds)
def test_graph_measures_match_adjacency_matrix(seed):
    X, y = make_blobs(seed)
    distances = oracles.compute_distances(X)
    same_class_mask = y[:, None] == y
    neighbour_mask = distances.argsort(axis=1).argsort(axis=1) < round(0.15 * len(y))
    A = ((neighbour_mask | neighbour_mask.T) & same_class_mask).astype(float)
    hub_scores = np.abs(np.linalg.eigh(A).eigenvectors[:, -1])
    enemy_distances = np.where(same_class_mask, np.inf, distances).min(axis=1)
    local_set_total = (distances < enemy_distances[:, None]).sum() + len(y)
    expected = {
        "density": 1 - A.sum() / (len(y) * (len(y) - 1)),
        "cls_coef": 1 - np.trace(A @ A @ A) / ((A @ A).sum() - A.sum()),
        "hubs": 1 - hub_scores.mean() / hub_scores.max(),
        "lsc": 1 - local_set_total / distances.size,
    }
    assert_values_match(compute_measures(X, y, "complexity"), expected)


def count_majority(labels):
    return max(labels.sum(), (~labels).sum())


def count_correct_by_best_split(x, labels):
    counts = (
        count_majority(labels[x <= threshold]) + count_majority(labels[x > threshold])
        for threshold in x
    )
    return max(counts, default=0)


@few_examples
@given(seeds)
def test_split_accuracies_match_exhaustive_search(seed):
    X, y = make_blobs(seed)
    X = X[:30, :3].round(1)
    y = y[:30] == 0
    left_masks = [column <= threshold for column in X.T for threshold in column]
    tree_counts = (
        count_correct_by_best_split(column[mask], y[mask])
        + count_correct_by_best_split(column[~mask], y[~mask])
        for mask in left_masks
        for column in X.T
    )
    expected = {
        "best_cut": max(count_correct_by_best_split(column, y) for column in X.T) / 30,
        "best_pair": max(tree_counts) / 30,
    }
    assert_values_match(compute_measures(X, y, "ho"), expected)


def test_fullest_spheres_matches_worked_example():
    # The sphere around 0 reaches 5 and holds four rows; that around 20 reaches 3.5 and holds three.
    X = np.array([0, 1, 2, 3.5, 5, 20, 21, 50])
    y = list("aaaabbba")
    assert compute_measures(X, y, "ho.fullest_spheres")["fullest_spheres"] == (4 + 3) / 8
