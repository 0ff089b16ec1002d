"""The notes on reading each table of a collection."""

import json
import pickle

import pytest

import sizeup
from tests.experiment.support import run_fast_benchmark
from tests.support import make_mixed_table, run_command


@pytest.fixture
def dirty_directory(tmp_path):
    """Two tables with the same three unreadable cells, in a column with an escape in its name."""
    directory = tmp_path / "dirty"
    directory.mkdir()
    for seed in range(2):
        frame = make_mixed_table(seed=seed).astype({"price": object})
        frame.loc[[20, 30, 40], "price"] = "overflow"
        frame = frame.rename(columns={"price": "price\x1b[2J"})
        frame.to_csv(directory / f"shop{seed}.csv", index=False)
    return directory


@pytest.mark.usefixtures("in_process_jobs")
@pytest.mark.parametrize("arguments", [("benchmark", "--algorithms", "lda"), ("profile",)])
def test_collection_command_prints_shared_note_once(dirty_directory, knowledge_path, arguments):
    result = run_command(
        *arguments, dirty_directory, "--out", knowledge_path, "-m", "general.n_rows", "-j", 1
    )
    assert result.exit_code == 0
    assert "In 'shop0', 'shop1':" in result.stderr
    assert result.stderr.count("overflow") == 1
    assert "\x1b" not in result.stderr


@pytest.mark.usefixtures("in_process_jobs")
def test_results_have_table_notes_after_pickling(dirty_directory, knowledge_path):
    expected = sizeup.read(dirty_directory / "shop0.csv", target="sold").notes[0]
    knowledge, _ = run_fast_benchmark(dirty_directory, knowledge_path, algorithms=[])
    restored = pickle.loads(pickle.dumps(knowledge))
    assert restored.table_notes["shop0"][0].message == expected.message
    assert restored.measures().equals(knowledge.measures())
    frame = sizeup.profile_many(dirty_directory, measures="general.n_rows", n_jobs=1)
    attributes = json.loads(json.dumps(pickle.loads(pickle.dumps(frame)).attrs))
    assert attributes["table_notes"]["shop0"][0]["message"] == expected.message
