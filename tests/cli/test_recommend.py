import json

import pytest

import sizeup
from tests.support import make_mixed_table, run_command, run_python


def test_recommend_reads_standard_input_in_child_process(table_path):
    csv_text = table_path.read_text("utf-8")
    result = run_python("-m", "sizeup", "recommend", "-", "-t", "Sold", stdin=csv_text)
    assert result.returncode == 0
    assert "classification of 'sold' (2 classes)" in result.stdout
    assert "model = make_pipeline(" in result.stdout
    assert f"Best choice: {sizeup.recommend(table_path, target='sold').best}" in result.stdout
    assert "'order_id' looks like an identifier" in result.stderr
    assert max(map(len, result.stdout.splitlines())) <= 100


def test_recommend_json_matches_function(table_path):
    actual = json.loads(run_command("recommend", table_path, "--target", "price", "--json").stdout)
    expected = sizeup.recommend(table_path, target="price").ranking
    assert [row["algorithm"] for row in actual["ranking"]] == expected.index.tolist()
    assert [row["error"] for row in actual["ranking"]] == expected["error"].tolist()
    assert actual["left_out"] == {"order_id": "identifier"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "prize"], "Did you mean 'price'"),
        (["--target", "sold", "--verify", "-1"], "verify"),
        (["--target", "sold", "--knowledge", "nowhere.db"], "no knowledge base"),
        (["--target", "sold", "--task", "regression"], "sold"),
        (["--target", "sold", "--budget", "nan"], "budget"),
        (["--target", "sold", "--metric", "auc"], "Did you mean 'roc_auc'"),
        ([], "--target"),
    ],
)
def test_recommend_prints_one_line_and_exits_with_2_for_invalid_input(table_path, options, message):
    result = run_command("recommend", table_path, *options)
    assert result.exit_code == 2
    assert result.stdout == ""
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_recommend_escapes_control_characters_in_names(tmp_path):
    target = "sold\x1b]0;x\x07"
    frame = make_mixed_table().rename(columns={"sold": target})
    frame["same\x1b[2J"] = 1
    path = tmp_path / "odd\x1b[31m.csv"
    frame.to_csv(path, index=False)
    result = run_command("recommend", path, "--target", target, color=True)
    assert result.exit_code == 0
    assert result.output.replace("\n", "").isprintable()
