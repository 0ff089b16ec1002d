import json
import pickle

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.stats.procedure_selection import PROCEDURES
from tests.stats.support import compare_case, make_descending_scores
from tests.support import CASES, run_command


def test_compare_ranks_by_direction():
    result = compare_case("plain")
    assert result.ranks.index[0] == result.groups[0][0] == "m1"
    assert result.p_value < 0.05
    assert sizeup.compare(CASES / "scores_plain.csv", better="lower").ranks.index[-1] == "m1"


def test_compare_finds_no_difference_if_all_scores_tie():
    result = compare_case("all_tied")
    assert result.ranks.tolist() == [2.5] * 4
    assert result.p_value == 1
    assert len(result.groups) == 1
    assert "No difference" in result.sentences[1]


def test_compare_ranks_missing_score_last_or_drops_its_dataset():
    table = pd.read_csv(CASES / "scores_missing_cell.csv", index_col=0)
    result = compare_case("missing_cell")
    expected = table.rank(axis=1, ascending=False, na_option="bottom").mean()
    assert result.ranks.to_dict() == pytest.approx(expected.to_dict())
    assert "rank last" in str(result.notes[0])
    assert len(compare_case("missing_cell", missing="drop").scores) == len(table.dropna())


def test_compare_rejects_null_if_every_dataset_has_same_order():
    assert compare_case("same_order").p_value < 0.001


def test_compare_ranks_constant_baseline_last():
    result = compare_case("constant_method")
    assert result.scores[result.ranks.index[-1]].eq(0.5).all()


def test_compare_notes_low_power_with_three_datasets():
    result = compare_case("three_datasets")
    assert "little power" in str(result.notes[0])
    assert len(result.groups) == 1


@pytest.mark.parametrize("procedure", [None, *PROCEDURES])
def test_compare_groups_identical_algorithms(procedure):
    scores = make_descending_scores(3, step=0.2)
    scores["duplicate"] = scores["m0"] * 3 / 3 + 0.1 - 0.1
    paired = procedure not in ("tamhane", "mann_whitney")
    result = sizeup.compare(scores, "higher", procedure=procedure, paired=paired)
    assert [set(group) for group in result.groups] == [{"m0", "duplicate"}, {"m1"}, {"m2"}]
    assert result.ranks["duplicate"] == result.ranks["m0"]


def test_compare_groups_pair_if_wilcoxon_contradicts_mean_ranks():
    # "often" wins more datasets by a small margin, and "much" wins fewer by a large one.
    rng = np.random.default_rng(0)
    margins = np.where(np.arange(400) % 100 < 52, 0.01, -1) * rng.uniform(1, 2, 400)
    result = sizeup.compare({"often": margins, "much": 0 * margins, "poor": margins - 9}, "higher")
    assert result.groups == [["often", "much"], ["poor"]]
    assert "'much' beats 'often' head to head" in result.sentences[-1]


def test_compare_raises_without_direction():
    with pytest.raises(sizeup.InputError, match="--better"):
        sizeup.compare(make_descending_scores(3))


def test_compare_takes_direction_from_knowledge_base():
    knowledge = sizeup.KnowledgeBase.open()
    for metric, ascending in (("error", True), ("roc_auc", False)):
        result = sizeup.compare(knowledge, task="classification", metric=metric)
        expected_scores = knowledge.scores(metric).loc["anneal", result.scores.columns]
        assert result.scores.loc["anneal"].equals(expected_scores)
        expected_ranks = result.scores.round(11).rank(axis=1, ascending=ascending).mean()
        assert result.ranks.to_dict() == pytest.approx(expected_ranks.to_dict())
    assert "ridge" not in sizeup.compare(knowledge).ranks


NOISE_GENERATORS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(size=shape),
    "tied": lambda rng, shape: rng.binomial(2, 0.8, shape) / 10,
}


@pytest.mark.parametrize(
    "noise",
    [
        pytest.param("normal", marks=pytest.mark.slow),
        pytest.param("tied", marks=pytest.mark.slow),
        "skewed",
    ],
)
@pytest.mark.parametrize(
    ("paired", "shape"),
    [(True, (12, 2)), (True, (25, 5)), pytest.param(False, (10, 4), marks=pytest.mark.slow)],
)
def test_compare_controls_family_wise_error(noise, paired, shape):
    rng = np.random.default_rng(0)
    trial_count = 400
    rejection_count = 0
    for _ in range(trial_count):
        scores = NOISE_GENERATORS[noise](rng, shape)
        dataset_effects = rng.integers(9, size=(shape[0], 1))
        if paired:
            scores += dataset_effects
        rejection_count += sizeup.compare(scores, "lower", paired=paired).p_value <= 0.05
    rate = rejection_count / trial_count
    print(f"{noise}, {paired=}, {shape}: {rate:.3f}")
    assert rate < 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / trial_count)


@pytest.mark.parametrize("procedure", ["t", "nemenyi", "snk", "wilcoxon"])
def test_comparison_round_trips_through_pickle(procedure):
    expected = sizeup.compare(make_descending_scores(3), "higher", procedure=procedure)
    actual = pickle.loads(pickle.dumps(expected))
    assert str(actual) == str(expected)
    pd.testing.assert_frame_equal(actual.posthoc.p_values, expected.posthoc.p_values)


def test_compare_command_reads_files_and_knowledge_bases():
    path = CASES / "scores_missing_cell.csv"
    json_output = run_command("compare", path, "--better", "higher", "--json").stdout
    assert json.loads(json_output)["groups"] == compare_case("missing_cell").groups
    latex_output = run_command("compare", path, "--better", "higher", "--format", "latex").stdout
    assert latex_output.startswith(r"\begin{tabular}")
    assert run_command("compare", path).exit_code == 2
    knowledge_path = sizeup.KnowledgeBase.open().path
    assert "bagged_m5p" in run_command("compare", knowledge_path, "--task", "regression").stdout
