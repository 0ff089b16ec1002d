"""Properties that every measure in the catalogue must have, according to its declaration."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sizeup
from sizeup.measures import select_measures

TASKS = ["classification", "regression"]
UNIT_FREE_NAMES = [measure.name for measure in select_measures("all") if measure.unit_free]
seeds = st.integers(0, 10_000)
few_examples = settings(max_examples=4)


def make_frame(task, seed, row_count=70):
    """Make numbers with ties and missing values, a boolean, a category, and the target `y`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "smooth": rng.normal(size=row_count),
            "skewed": rng.lognormal(size=row_count),
            "steps": rng.integers(0, 5, row_count).astype(float),
            "incomplete": np.where(rng.random(row_count) < 0.15, np.nan, rng.random(row_count)),
            "flag": rng.random(row_count) < 0.4,
            "colour": rng.choice(["red", "green", "blue", "grey"], row_count),
        }
    )
    signal = frame["smooth"] + frame["steps"] / 2 + rng.normal(size=row_count)
    frame["y"] = signal if task == "regression" else pd.qcut(signal, 3, list("abc")).astype(str)
    return frame


def compute_all_measures(frame, **options):
    return sizeup.profile(frame, target="y", measures="all", **options).values


def assert_values_close(actual, expected):
    mismatch_mask = ~np.isclose(actual, expected, rtol=1e-6, atol=1e-7, equal_nan=True)
    mismatches = pd.concat([actual[mismatch_mask], expected[mismatch_mask]], axis=1)
    assert not mismatch_mask.any(), mismatches


@pytest.mark.parametrize("measure", select_measures("all"), ids=lambda measure: measure.name)
def test_measure_declares_meaning_and_citation(measure):
    assert measure.meaning.endswith(".")
    assert measure.citation


@pytest.mark.parametrize("task", TASKS)
@few_examples
@given(seed=seeds)
def test_measures_are_invariant_to_renaming_labels_and_levels(task, seed):
    frame = make_frame(task, seed)
    names = {"red": "z", "green": "a", "blue": "m", "grey": "b", "a": "9", "b": "x", "c": "3"}
    renamed = frame.replace(names).rename(columns={"smooth": "zz", "colour": "aa"})
    renamed["flag"] = np.where(frame["flag"], "yes", "no")
    assert_values_close(compute_all_measures(renamed), compute_all_measures(frame))


@pytest.mark.parametrize("task", TASKS)
@few_examples
@given(seed=seeds)
def test_measures_are_invariant_to_row_and_column_order(task, seed):
    frame = make_frame(task, seed)
    reordered = frame.sort_values("y").sample(frac=1, axis=1, random_state=seed)
    assert_values_close(compute_all_measures(reordered), compute_all_measures(frame))


@pytest.mark.parametrize("task", TASKS)
@few_examples
@given(seed=seeds)
def test_unit_free_measures_are_invariant_to_units(task, seed):
    frame = make_frame(task, seed)
    rng = np.random.default_rng(seed)
    converted = frame.copy()
    for name in frame.select_dtypes(float):
        converted[name] = (frame[name] + rng.uniform(-100, 100)) * 10 ** rng.uniform(-6, 6)
    expected = compute_all_measures(frame)
    actual = compute_all_measures(converted)
    names = expected.index.intersection(UNIT_FREE_NAMES)
    assert_values_close(actual[names], expected[names])
    assert not np.isclose(actual["pca.first"], expected["pca.first"])


# Folds, clusterings and interpolated points are random, and the seed breaks ties between distances.
SEEDED_PATTERN = (
    r"(landmarks|ratios|curves|relative|structure|clusters|concept)\.|trees\.reptree_"
    r"|(complexity|ho)\.(l3|n[1-4]|t1)$|regression_complexity\.(l3|s[1-4])$"
)


@pytest.mark.parametrize("task", TASKS)
def test_seed_changes_only_randomised_measures(task):
    """Classes and levels tie in size, also at the limit of 32 indicators."""
    rng = np.random.default_rng(0)
    frame = make_frame(task, 1, row_count=72)
    for level_count in (2, 3, 36):
        frame[f"tied_{level_count}"] = pd.Categorical(rng.permutation(72) % level_count)
    expected = compute_all_measures(frame)
    actual = compute_all_measures(frame.iloc[::-1, ::-1], seed=1)
    is_seeded = expected.index.str.match(SEEDED_PATTERN)
    assert_values_close(actual[~is_seeded], expected[~is_seeded])
    for name in ("landmarks.linear", "clusters.kmeans_entropy"):
        assert actual[name] != expected[name]


@pytest.mark.parametrize("task", TASKS)
def test_measures_are_invariant_to_thread_count(task):
    frame = make_frame(task, 1, row_count=400)
    expected = compute_all_measures(frame, n_jobs=1)
    actual = compute_all_measures(frame, n_jobs=3)
    pd.testing.assert_series_equal(actual, expected, rtol=0, atol=0)


@pytest.mark.parametrize("task", TASKS)
def test_measure_is_independent_of_other_requested_measures(task):
    table = sizeup.read(make_frame(task, 2), target="y")
    expected = sizeup.profile(table, measures="all").values
    for name in expected.index[::23]:
        actual = sizeup.profile(table, measures=name).values[name]
        np.testing.assert_equal(actual, expected[name], name)


def test_profile_preserves_global_random_state():
    expected = np.random.get_state()[1].copy()  # noqa: NPY002
    compute_all_measures(make_frame("classification", 3))
    np.testing.assert_array_equal(np.random.get_state()[1], expected)  # noqa: NPY002


EDGE_CASES = {
    "three rows": lambda frame: frame.groupby(pd.factorize(frame["y"])[0] % 3).head(1),
    "one column": lambda frame: frame[["smooth", "y"]],
    "only categories": lambda frame: frame[["flag", "colour", "y"]],
    "duplicate rows": lambda frame: pd.concat([frame, frame]),
    "duplicate column": lambda frame: frame.assign(duplicate=frame["smooth"]),
    "target as a column": lambda frame: frame.assign(leak=frame["y"]),
    "huge values": lambda frame: frame.assign(smooth=frame["smooth"] * 1e300),
    "tiny values": lambda frame: frame.assign(smooth=frame["smooth"] * 1e-300),
    "outlying cell": lambda frame: frame.assign(smooth=[1e30, *frame["smooth"][1:]]),
    "outlying target": lambda frame: frame.assign(y=[frame["y"][0] * 9, *frame["y"][1:]]),
    "more columns than rows": lambda frame: frame.head(12).join(
        pd.DataFrame(np.random.default_rng(0).random((12, 40))).add_prefix("x")
    ),
}


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("case", EDGE_CASES)
def test_each_measure_has_value_or_reason_on_edge_case(task, case):
    frame = EDGE_CASES[case](make_frame(task, 4))
    profile = sizeup.profile(frame, target="y", task=task, measures="all")
    assert set(profile.values.index[~np.isfinite(profile.values)]) == set(profile.undefined)
    assert all(profile.undefined.values())
    assert len(profile.undefined) < len(profile.values) / 2


def test_only_supervised_measures_are_undefined_without_target():
    profile = sizeup.profile(make_frame("regression", 5), measures="all")
    expected = {
        measure.name for measure in select_measures("all") if "unsupervised" not in measure.tasks
    }
    assert set(profile.undefined) == expected
