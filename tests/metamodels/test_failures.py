"""Failed runs in advice, verification, evaluation and meta-datasets."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge

import sizeup
from sizeup.metamodels.failures import penalise_failures
from sizeup.reports.dispatch import render_result_json, render_result_text

ALGORITHMS = {"broken": Ridge(alpha=-1), "line": LinearRegression(), "mean": DummyRegressor()}


def make_table(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(40, 3)), columns=["a", "b", "c"])
    return frame.assign(y=frame["a"] - frame["b"] + rng.normal(0, 0.3, 40))


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory):
    """`broken` fails on all nine tables, and `line` is best on all."""
    tables = {f"table_{seed}": make_table(seed) for seed in range(9)}
    path = tmp_path_factory.mktemp("failures") / "runs.db"
    return sizeup.benchmark(tables, path, algorithms=ALGORITHMS, folds=2, n_jobs=1)


def copy_with_failures(knowledge, directory, algorithm, table_count):
    """Copy the knowledge base, with `algorithm` failed on its first `table_count` tables."""
    path = shutil.copy(knowledge.path, directory / "copy.db")
    run_ids = "SELECT id FROM runs WHERE algorithm = ? ORDER BY sample LIMIT ?"
    with closing(sqlite3.connect(path)) as connection, connection:
        for statement in (
            "DELETE FROM scores WHERE run",
            "UPDATE runs SET failure = 'ValueError' WHERE id",
        ):
            connection.execute(f"{statement} IN ({run_ids})", (algorithm, table_count))
    return path


def test_penalty_is_twice_the_highest_error_and_at_least_one():
    errors = pd.DataFrame([[0.1, 0.2, np.inf], [np.inf, 3.0, 0.5], [0.0, np.inf, np.inf]])
    expected = [[0.1, 0.2, 1.0], [6.0, 3.0, 0.5], [0.0, 1.0, 1.0]]
    assert penalise_failures(errors).to_numpy().tolist() == expected


def test_recommend_ranks_algorithm_that_always_fails_last(knowledge, tmp_path):
    advice = sizeup.recommend(make_table(20), target="y", knowledge=knowledge)
    assert advice.ranking.index.tolist() == ["line", "mean", "broken"]
    assert advice.single_best == "line"
    assert advice.ranking.loc["broken", :"p_best"].tolist() == [np.inf, np.inf, np.inf, 0]
    assert "most similar ones: broken." in " ".join(advice.cautions)
    assert "broken fails" in " ".join(render_result_text(advice).split())
    assert json.loads(render_result_json(advice))["ranking"][-1]["error"] is None
    sizeup.write_report(advice, tmp_path / "advice.html")


def test_recommend_prefers_weak_algorithm_to_one_that_mostly_fails(knowledge, tmp_path):
    path = copy_with_failures(knowledge, tmp_path, "line", 8)
    advice = sizeup.recommend(make_table(20), target="y", knowledge=path)
    assert advice.best == advice.single_best == "mean"
    assert advice.ranking["p_best"].tolist() == [1, 0, 0]


def test_recommend_warns_if_best_algorithm_has_failed(knowledge, tmp_path):
    path = copy_with_failures(knowledge, tmp_path, "line", 1)
    advice = sizeup.recommend(make_table(20), target="y", knowledge=path)
    assert "line failed on 1 of the 9 known tables. Verify it on this one." in advice.cautions


def test_verification_demotes_failure_and_verifies_its_replacement(knowledge):
    algorithms = ALGORITHMS | {"line": Ridge(alpha=-1)}
    advice = sizeup.recommend(
        make_table(20), target="y", knowledge=knowledge, algorithms=algorithms, verify=1, n_jobs=1
    )
    assert advice.best == "mean"
    assert advice.verified == ["mean"]
    assert advice.ranking.loc["line", ["error", "p_best"]].tolist() == [np.inf, 0]


def test_verification_overrides_predicted_failure(knowledge):
    algorithms = ALGORITHMS | {"broken": Ridge()}
    advice = sizeup.recommend(
        make_table(20), target="y", knowledge=knowledge, algorithms=algorithms, verify=3, n_jobs=1
    )
    assert np.isfinite(advice.ranking["error"]).all()


def test_recommend_raises_if_every_algorithm_fails(knowledge):
    algorithms = dict.fromkeys(ALGORITHMS, Ridge(alpha=-1))
    with pytest.raises(sizeup.InputError, match=r"No algorithm is left.*alpha"):
        sizeup.recommend(
            make_table(20), target="y", knowledge=knowledge, algorithms=algorithms, verify=1
        )


def test_meta_dataset_never_labels_failure_best_or_suitable(knowledge):
    pair = ["broken", "mean"]
    assert set(sizeup.meta_dataset(knowledge, algorithms=pair).y) == {"mean"}
    assert set(sizeup.meta_dataset(knowledge, "ranking", algorithms=pair).y["broken"]) == {2}
    assert not sizeup.meta_dataset(knowledge, "suitable", algorithm="broken", tolerance=99).y.any()


def test_meta_dataset_excludes_tables_where_all_selected_algorithms_fail(knowledge, tmp_path):
    path = copy_with_failures(knowledge, tmp_path, "line", 4)
    assert sizeup.meta_dataset(path, algorithms=["broken", "line"]).y.tolist() == ["line"] * 5
    with pytest.raises(sizeup.InputError, match="Every run of 'broken' failed"):
        sizeup.meta_dataset(path, algorithms="broken")


def test_winning_rules_omit_algorithm_that_always_fails(knowledge, tmp_path):
    path = copy_with_failures(knowledge, tmp_path, "line", 9)
    assert "broken" not in str(sizeup.winning_rules(path, method="foil"))


def test_evaluate_reports_error_of_named_single_best(knowledge, tmp_path):
    path = copy_with_failures(knowledge, tmp_path, "line", 4)
    scores = sizeup.KnowledgeBase.open(path).scores()
    mean_errors = scores.assign(line=scores["line"].fillna(2 * scores["mean"])).mean()
    evaluation = sizeup.evaluate(path, repeats=1, n_jobs=1)
    summary = evaluation.loc["regression"]
    assert summary["single_best"] == mean_errors.idxmin()
    assert summary["single_best_error"] == pytest.approx(mean_errors.min())
    single_best_regret = mean_errors.min() - scores.min(axis=1).mean()
    assert summary["gap_closed"] == pytest.approx(
        (mean_errors.min() - summary["error"]) / single_best_regret
    )
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(evaluation)), evaluation)
    sizeup.write_report(evaluation, tmp_path / "evaluation.html")
