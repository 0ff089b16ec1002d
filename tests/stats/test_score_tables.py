"""Which rows and columns of a table are scores. The expected ones are those of `make_scores`."""

import io

import numpy as np
import pandas as pd
import pytest

import sizeup
from tests.stats.support import make_descending_scores
from tests.support import run_command

ROW_COUNT = 12
COUNTER = np.arange(1, ROW_COUNT + 1)


def make_scores():
    values = np.random.default_rng(0).uniform(0.6, 0.9, (ROW_COUNT, 3))
    index = pd.Index([f"set_{letter}" for letter in "abcdefghijkl"], name="name")
    return pd.DataFrame(values, index, ["svm", "knn", "tree"])


def compare_csv(frame, **options):
    text = frame.to_csv(index=frame.index.name is not None, float_format="%.3f")
    return sizeup.compare(io.StringIO(text), "higher", **options)


def assert_scores(result, expected):
    assert result.scores.columns.tolist() == expected.columns.tolist()
    assert result.scores.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(result.scores, expected.round(3))


NON_SCORES = {
    "No.": COUNTER,
    "#": COUNTER - 1,
    "": COUNTER - 1,
    "S/N": COUNTER[::-1] + 20,
    "Sıra": COUNTER,
    "Year": 2000 + COUNTER % 3,
    "instances": 100 * (COUNTER % 5 + 1),
    "n_features": COUNTER % 4 + 3,
    "# Classes": [2] * ROW_COUNT,
    "Number of trees": 10 * COUNTER,
    "p-value": COUNTER / 100,
    "Remarks": ["checked", "2", ""] * 4,
}


@pytest.mark.parametrize("position", [0, 1, 4])
@pytest.mark.parametrize("name", NON_SCORES)
def test_non_score_column_is_skipped(name, position):
    frame = make_scores().reset_index()
    frame.insert(position, name, NON_SCORES[name])
    result = compare_csv(frame)
    assert_scores(result, make_scores())
    assert (name or f"Unnamed: {position}") in [note.column for note in result.notes]


@pytest.mark.parametrize(
    "values",
    [
        ["checked", "rerun with seed 2", "", "3"] * 3,
        ["yes", "no"] * 6,
        pd.date_range("2020-01-13", periods=ROW_COUNT).strftime("%d.%m.%Y"),
        COUNTER / 1000,
    ],
    ids=["remarks", "flags", "dates", "deviations"],
)
def test_trailing_column_is_skipped_by_its_values(values):
    assert_scores(compare_csv(make_scores().assign(tree_sd=values)), make_scores())


def test_trailing_text_does_not_label_integer_scores():
    scores = (100 * make_scores()).round().astype(int).reset_index(drop=True)
    assert_scores(compare_csv(scores.assign(status=["old", "new"] * 6)), scores)


def test_unique_text_column_labels_datasets():
    frame = make_scores().reset_index()
    frame.insert(0, "domain", ["text", "image"] * 6)
    assert_scores(compare_csv(frame), make_scores())


@pytest.mark.parametrize("values", [7 * COUNTER + 3, 1.5 * COUNTER], ids=["integers", "fractions"])
def test_column_on_another_scale_raises_unless_columns_are_listed(values, tmp_path):
    frame = make_scores().assign(Merkmale=values)
    with pytest.raises(sizeup.InputError, match=r"Column 'Merkmale'.*--columns"):
        compare_csv(frame)
    assert_scores(compare_csv(frame, columns=["svm", "knn", "tree", "svm"]), make_scores())
    path = tmp_path / "scores.csv"
    frame.to_csv(path)
    result = run_command("compare", path, "--better", "higher", "--columns", "svm,Merkmale")
    assert result.stdout.startswith("2 algorithms on 12 datasets")


@pytest.mark.parametrize(
    "scores",
    [
        {"a": COUNTER, "b": COUNTER + 20, "c": COUNTER + 40},
        {"a": COUNTER, "b": COUNTER + 0.5, "c": COUNTER - 0.25},
        {"a": 0 * COUNTER, "b": COUNTER / 20, "c": COUNTER / 30},
        {"knn": COUNTER / 20, "knn_std": COUNTER / 19},
    ],
)
def test_scores_that_resemble_other_columns_are_retained(scores):
    assert sizeup.compare(scores, "higher").scores.columns.tolist() == list(scores)


@pytest.mark.parametrize(("word", "count"), [("timeout", 2), ("OOM", 11), ("abgebrochen", 7)])
@pytest.mark.parametrize("has_names", [True, False])
def test_words_among_scores_are_failures(word, count, has_names):
    frame = make_scores().round(3).astype(object).reset_index(drop=not has_names)
    frame.loc[ROW_COUNT - count :, "svm"] = word
    result = compare_csv(frame)
    assert result.summary["failures"].to_dict() == {"svm": count, "knn": 0, "tree": 0}


@pytest.mark.parametrize("template", ["{} ± 0.02", "{} (2)", "{}*", "**{}**", r"\textbf{{{}}}"])
def test_annotated_score_is_not_a_failure(template):
    frame = make_scores().round(3).astype(object)
    frame["svm"] = frame["svm"].map(template.format)
    frame.iloc[3, 1] = template.format(frame.iloc[3, 1])
    assert_scores(compare_csv(frame), make_scores())


def test_mistyped_score_raises_outside_summary_rows():
    frame = make_scores().round(3).astype(object)
    frame.loc["p-value"] = ["<0.001", 0.2, 0.3]
    assert_scores(compare_csv(frame), make_scores())
    frame.loc["set_b", "knn"] = "timeout after 1.5 h"
    assert compare_csv(frame).summary.loc["knn", "failures"] == 1
    frame.loc["set_b", "knn"] = "ca. 0.85"
    with pytest.raises(sizeup.InputError, match=r"Column 'knn' holds 'ca\. 0\.85'"):
        compare_csv(frame)


def test_table_without_numbers_raises():
    with pytest.raises(sizeup.InputError, match="at least two algorithms"):
        sizeup.compare(pd.DataFrame({"name": ["x", "x"]}), "higher")


def test_empty_dataset_column_does_not_merge_rows():
    scores = make_scores().reset_index(drop=True)
    assert_scores(compare_csv(scores.assign(dataset=None)), scores)


ROW_SUMMARIES = {
    "Average": lambda scores: scores.mean().round(2),
    "Mean accuracy": lambda scores: scores.mean(),
    "median": lambda scores: scores.median(),
    "TOTAL": lambda scores: scores.sum(),
    "Best": lambda scores: scores.max(),
    "Std. dev.": lambda scores: scores.std(),
    "Avg. rank": lambda scores: scores.rank(axis=1, ascending=False).mean().round(2),
    "rank": lambda scores: scores.mean().rank(ascending=False),
    "# wins": lambda scores: scores.eq(scores.max(axis=1), axis=0).sum(),
}


@pytest.mark.parametrize("name", ROW_SUMMARIES)
def test_summary_row_and_column_are_skipped(name):
    scores = make_scores()
    frame = scores.assign(**{name: ROW_SUMMARIES[name](scores.T)})
    frame.loc[name] = ROW_SUMMARIES[name](scores)
    assert_scores(compare_csv(frame), scores)


def test_several_summary_rows_are_skipped_beside_row_numbers():
    scores = make_scores()
    summaries = pd.DataFrame(
        {name: summarise(scores) for name, summarise in ROW_SUMMARIES.items()}
    ).T
    frame = pd.concat([scores.assign(Nr=COUNTER), summaries]).rename_axis("name")
    assert_scores(compare_csv(frame), scores)


def test_section_means_and_unlabelled_mean_are_skipped():
    scores = make_scores()
    parts = []
    for section in (scores[:6], scores[6:]):
        parts += [section, section.mean().to_frame("mean").T]
    assert_scores(compare_csv(pd.concat(parts).rename_axis("name")), scores)
    unlabelled = pd.concat([scores, scores.mean().to_frame("").T]).rename_axis("name")
    assert_scores(compare_csv(unlabelled), scores)


@pytest.mark.parametrize("name", ["average", "mean", "total", "rank", "best", "wins", "std"])
def test_algorithm_and_dataset_named_as_summary_are_retained(name):
    scores = make_scores().rename(columns={"tree": name}, index={"set_l": name})
    assert_scores(sizeup.compare(scores.round(3), "higher"), scores)


def test_mean_of_algorithms_includes_one_named_average():
    scores = make_scores().rename(columns={"tree": "average"})
    assert_scores(compare_csv(scores.assign(mean=scores.mean(axis=1))), scores)


def test_unverifiable_rank_row_raises():
    scores = make_scores()
    scores.loc["Average rank"] = [17.5, 11.25, 26.75]
    with pytest.raises(sizeup.InputError, match="Row 'Average rank'"):
        compare_csv(scores)


def test_long_table_skips_row_numbers_and_summaries():
    wide = make_scores().rename_axis("dataset")
    wide.loc["Average"] = wide.mean()
    long = wide.reset_index().melt("dataset", var_name="model")
    assert_scores(compare_csv(long.assign(**{"No.": long.index + 1})), make_scores())


def test_long_table_with_folds_equals_wide_table():
    wide = make_descending_scores(4).rename("d{}".format).rename_axis("Dataset")
    long = wide.reset_index().melt("Dataset", var_name="Model", value_name="acc")
    folds = pd.concat(
        [long.assign(fold=fold, acc=long["acc"] + shift) for fold, shift in enumerate((-0.1, 0.1))]
    )
    text = folds.sample(frac=1, random_state=0).to_csv(sep=";", decimal=",", index=False)
    actual = sizeup.compare(io.StringIO(text), "higher")
    expected = sizeup.compare(wide, "higher")
    assert actual.groups == expected.groups
    assert actual.p_value == pytest.approx(expected.p_value)
    with pytest.raises(sizeup.InputError, match="differ in 'metric'"):
        sizeup.compare(pd.concat([long.assign(metric=metric) for metric in "ab"]), "higher")


def test_unparsable_score_column_raises():
    text = "data,a,b,c\nx,0.9/0.1,0.8,0.7\ny,0.7/0.2,0.6,0.5\n"
    with pytest.raises(sizeup.InputError, match="Column 'a' cannot be read as numbers"):
        sizeup.compare(io.StringIO(text), "higher")


def test_named_dataset_column_is_not_an_algorithm():
    scores = make_descending_scores(2).assign(year=range(1980, 2020))
    result = sizeup.compare(scores, "higher", dataset="year")
    assert set(result.ranks.index) == {"m0", "m1"}


def test_mean_column_is_skipped_but_baseline_named_mean_is_retained():
    scores = make_descending_scores(3)
    for name in ("Average", "mean"):
        scores_with_mean = scores.assign(**{name: scores.mean(axis=1).round(3)})
        assert len(sizeup.compare(scores_with_mean, "higher").ranks) == 3
    assert len(sizeup.compare(scores.assign(mean=0.5), "higher").ranks) == 4


def test_folds_of_one_table_add_a_note():
    wide = make_descending_scores(2, 10).rename_axis("fold").reset_index()
    for scores in (wide, wide.melt("fold", var_name="model")):
        assert "folds" in [note.kind for note in sizeup.compare(scores, "higher").notes]
