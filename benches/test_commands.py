"""Each command in its own process. Those that take a table run on each common table, as CSV."""

import json
from itertools import count

import pandas as pd
import pytest

from benches.support import run_command
from benches.tables import SHAPES, compute_majority_accuracy, load_table

JSON_CHECKS = {
    "recommend": lambda result, shape: (
        result["ranking"][0]["error"] < 1 - compute_majority_accuracy(shape)
    ),
    "profile": lambda result, shape: result["values"]["general.n_rows"] == len(load_table(shape)),
    "cluster": lambda result, shape: result["quality"]["explained"] > 0,
    "rules": lambda result, shape: result["rules"][0]["lift"] > 1.1,
}
EXPECTED_OUTPUTS = {
    "--help": "recommend",
    "compare shipped --task regression": "Friedman",
    "evaluate --task regression --repeats 1": "closed",
    "export shipped": "random_forest",
    "rules --knowledge": "wins in regression",
    "study friedman": "m5p",
}


@pytest.fixture(scope="module", params=SHAPES)
def shape_and_path(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"
    load_table(request.param).to_csv(path, index=False, float_format="%.5g")
    yield request.param, path
    path.unlink()


@pytest.mark.parametrize("command", JSON_CHECKS)
def test_command_on_table(time_on_table, shape_and_path, command):
    shape, path = shape_and_path
    arguments = [command, path, "--target", "y", "--json"]
    result = time_on_table(command, shape, lambda: run_command(*arguments))
    assert JSON_CHECKS[command](json.loads(result.stdout), shape)


def test_benchmark(time_on_table, shape_and_path, tmp_path):
    shape, path = shape_and_path
    # Each round needs a new file, since an existing one would be resumed.
    output_paths = (tmp_path / f"{index}.db" for index in count())

    def run_benchmark():
        arguments = ["benchmark", path, "--algorithms", "lda,tree", "--out", next(output_paths)]
        return run_command(*arguments)

    assert "lda" in time_on_table("benchmark, 2 algorithms", shape, run_benchmark).stdout


@pytest.mark.parametrize("command_line", EXPECTED_OUTPUTS)
def test_command_without_table(time_call, command_line):
    result = time_call(command_line, "sizeup", lambda: run_command(*command_line.split()), rounds=1)
    assert EXPECTED_OUTPUTS[command_line] in result.stdout


def test_generate(time_call, tmp_path):
    arguments = ["generate", "friedman", tmp_path]
    time_call("generate friedman", "sizeup", lambda: run_command(*arguments), rounds=1)
    assert pd.read_csv(tmp_path / "fri_c2_500_25.csv").shape == (500, 26)


def test_merge(time_call, tmp_path):
    merged_path = tmp_path / "merged.db"
    arguments = ["merge", "shipped", "--exclude", "iris", "--out", merged_path]
    time_call("merge shipped", "sizeup", lambda: run_command(*arguments), rounds=1)
    assert "\niris," not in run_command("export", merged_path).stdout
