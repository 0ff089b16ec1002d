"""The edge cases in tests/cases. cases.csv lists the expected result for each file."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.measures.engine.registry import CATALOGUE
from tests.support import CASES, get_feature_labels, get_feature_values, get_note_columns

CASE_INDEX = pd.read_csv(CASES / "cases.csv", keep_default_na=False).set_index("file")
READABLE_CASES = CASE_INDEX.drop("one_class.csv").query("task != 'comparison'")
RESCALED_FILES = ("huge_offset.csv", "huge_magnitude.csv")


@cache
def profile_case(file):
    return sizeup.profile(
        CASES / file, target=CASE_INDEX.loc[file, "target"] or None, measures="all"
    )


# These need a column type, or a minimum class size, that an ordinary table may lack.
CONDITIONAL_MEASURES = re.compile(
    "_per_(numeric|categorical)|[gh]_mean|sd_ratio|lh_trace|roy_root|cls_coef|eq_num_attr|ns_ratio"
    "|structure.dimension"
)


def test_case_index_lists_every_file():
    assert {path.name for path in CASES.iterdir()} == {*CASE_INDEX.index, "cases.csv"}


@pytest.mark.parametrize("file", READABLE_CASES.index)
def test_task_is_detected_and_only_undefined_values_are_missing(file):
    profile = profile_case(file)
    assert profile.table.task == CASE_INDEX.loc[file, "task"]
    assert set(profile.values.index[~np.isfinite(profile.values)]) == set(profile.undefined)
    if file not in ("huge_magnitude.csv", "leaky_column.csv", "one_feature.csv", "no_target.csv"):
        exempt_prefixes = ("curves.", "structure.") if file == "six_rows.csv" else ()
        undefined = (name for name in profile.undefined if not name.startswith(exempt_prefixes))
        assert [name for name in undefined if not CONDITIONAL_MEASURES.search(name)] == []


@pytest.mark.parametrize("file", READABLE_CASES.index[READABLE_CASES["same_as"] != ""])
def test_measures_equal_the_control(file):
    actual = profile_case(file).values
    control = profile_case(CASE_INDEX.loc[file, "same_as"]).values
    names = [
        name for name in control.index if CATALOGUE[name].unit_free or file not in RESCALED_FILES
    ]
    # An offset of 1.7e9 leaves about seven decimal digits of a float64.
    tolerance = 1e-4 if file == "huge_offset.csv" else 1e-9
    pd.testing.assert_series_equal(actual[names], control[names], rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("file", READABLE_CASES.index[READABLE_CASES["target"] != ""])
def test_recommend_returns_finite_ranking_and_usable_estimator(file):
    advice = sizeup.recommend(profile_case(file).table)
    assert np.isfinite(advice.ranking.to_numpy()).all()
    if file.endswith(".csv") and "semicolon" not in file:
        frame = pd.read_csv(CASES / file).dropna(subset="y")
        predicted = advice.estimator().fit(frame.drop(columns="y"), frame["y"]).predict(frame)
        assert len(predicted) == len(frame)


def test_control_has_no_notes_and_is_deterministic():
    repeated_profile = sizeup.profile(CASES / "baseline.csv", target="y", measures="all")
    assert repeated_profile.notes == []
    pd.testing.assert_series_equal(
        repeated_profile.values, profile_case("baseline.csv").values, check_exact=True
    )


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("constant_column.csv", "constant"),
        ("all_missing_column.csv", "empty"),
        ("duplicate_column.csv", "copy"),
        ("leaky_column.csv", "leak"),
        ("id_column.csv", "identifier"),
        ("free_text.csv", "text"),
        ("dates.csv", "date"),
    ],
)
def test_note_names_extra_column(file, kind):
    (extra,) = set(profile_case(file).table.types) - set(profile_case("baseline.csv").table.types)
    assert [(note.kind, note.column) for note in profile_case(file).notes] == [(kind, extra)]
    assert repr(extra) in str(profile_case(file).notes[0])


def test_leaking_column_is_kept_and_separates_classes():
    assert profile_case("leaky_column.csv").values["complexity.f1"] == 0


def test_dates_are_one_ordered_column():
    table = profile_case("dates.csv").table
    raw = pd.read_csv(CASES / "dates.csv")
    (name,) = get_note_columns(table, "date")
    days = (pd.to_datetime(raw[name]) - pd.Timestamp("1970-01-01")).dt.days
    np.testing.assert_array_equal(get_feature_values(table, name), days)


@pytest.mark.parametrize("name", ["missing_numeric", "missing_markers", "missing_categorical"])
def test_missing_values_are_counted_and_rows_are_kept(name):
    profile = profile_case(f"{name}.csv")
    raw = pd.read_csv(CASES / f"{name}.csv", na_values="?").drop(columns="y")
    assert profile.table.n_rows == 90
    assert profile.values["general.missing_fraction"] == pytest.approx(raw.isna().mean(axis=None))
    assert get_note_columns(profile, "missing") == raw.columns[raw.isna().any()].tolist()
    assert list(profile.table.types.values()).count("number") == 4


def test_unlabelled_rows_are_dropped_with_a_note():
    profile = profile_case("nan_in_target.csv")
    assert (profile.table.n_rows, len(profile.table.classes)) == (90, 2)
    assert "5 rows" in str(profile.notes[0])


def test_rare_class_reduces_fold_count():
    profile = profile_case("rare_class.csv")
    assert get_note_columns(profile, "imbalance") == ["y"]
    assert "Folds are reduced to 3" in str(profile.notes[-1])


def test_read_rejects_target_with_one_class():
    with pytest.raises(sizeup.InputError, match="has a single value"):
        sizeup.read(CASES / "one_class.csv", target="y")


def test_measures_are_invariant_to_level_names():
    frame = pd.read_csv(CASES / "all_categorical.csv")
    relabelled = frame.map(lambda cell: f"level {hash(str(cell)) % 10**9}")
    actual = sizeup.profile(relabelled, target="y", measures="all").values
    pd.testing.assert_series_equal(actual, profile_case("all_categorical.csv").values)


def test_small_and_wide_tables_have_notes():
    assert any("separability is automatic" in str(note) for note in profile_case("wide.csv").notes)
    messages = " ".join(map(str, profile_case("six_rows.csv").notes))
    assert "unreliable" in messages
    assert "Folds are reduced" in messages


def test_one_column_lacks_only_measures_between_columns():
    undefined = profile_case("one_feature.csv").undefined
    reasons = {
        reason for name, reason in undefined.items() if not CONDITIONAL_MEASURES.search(name)
    }
    assert reasons == {"it needs two columns"}


def test_supervised_measures_are_not_applicable_without_target():
    profile = profile_case("no_target.csv")
    supervised_names = {
        name for name in profile.values.index if "unsupervised" not in CATALOGUE[name].tasks
    }
    assert {
        name for name, reason in profile.undefined.items() if "not applicable" in reason
    } == supervised_names
    assert all(
        CONDITIONAL_MEASURES.search(name) for name in set(profile.undefined) - supervised_names
    )


def test_regression_table_has_only_regression_measures():
    names = profile_case("regression.csv").values.index
    assert "regression_complexity.s1" in names
    assert "general.n_classes" not in names


def test_sparse_arff_fills_omitted_entries_with_zero():
    table = profile_case("sparse.arff").table
    assert table.n_rows == 90
    assert not np.isnan(table.values).any()
    assert (table.values[:, ~table.schema.categorical] == 0).any()


def test_arff_dates_strings_and_accents_load():
    assert "date" in profile_case("date_string.arff").table.types.values()
    assert not all(map(str.isascii, profile_case("utf8_levels.arff").table.classes))


def test_mixed_table_keeps_category_labels():
    table = profile_case("mixed_types.csv").table
    raw = pd.read_csv(CASES / "mixed_types.csv")
    (name,) = [name for name, column_type in table.types.items() if column_type == "category"]
    assert get_feature_labels(table, name) == raw[name].tolist()
