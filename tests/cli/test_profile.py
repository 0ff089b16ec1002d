import json

import pytest
from scipy.stats import percentileofscore

import sizeup
from tests.support import run_command


def test_profile_json_reflects_table_options(table_path):
    options = ["--type", "stock=category", "--drop", "town", "-m", "general,ho.f1", "--json"]
    actual = json.loads(run_command("profile", table_path, *options).stdout)
    assert actual["values"]["general.n_features"] == 4
    assert actual["types"]["stock"] == "category"
    assert actual["values"]["ho.f1"] is None
    assert "target" in actual["undefined"]["ho.f1"]


def test_profile_prints_percentiles_among_real_tables(table_path):
    datasets = sizeup.KnowledgeBase.open().datasets("classification")
    is_real = ~datasets["collection"].isin(["friedman", "synthetic"])
    expected = percentileofscore(datasets["n_rows"][is_real], 60, kind="mean")
    arguments = ["profile", table_path, "-t", "sold", "--hardest", 2]

    actual = json.loads(run_command(*arguments, "--json").stdout)
    assert actual["percentiles"]["general.n_rows"] == pytest.approx(expected)
    assert len(actual["hardest"]) == 2

    text = run_command(*arguments, "-m", "all").stdout
    assert f" {expected:.0f}%  The number of rows." in text
    assert max(map(len, text.splitlines())) <= 100


def test_profile_list_prints_measure_names():
    assert "complexity.cls_coef" in run_command("profile", "--list").stdout


def test_profile_of_collection_skips_unreadable_file(table_path):
    table_path.with_name("broken.csv").write_text("")
    directory = table_path.parent
    output_path = directory / "features.csv"
    result = run_command(
        "profile", directory, "--out", output_path, "-m", "general.n_rows", "-j", 1
    )
    assert result.exit_code == 1
    assert output_path.read_text() == "dataset,general.n_rows\nshop,60.0\n"
    assert "Skipped 'broken': The file is empty." in result.stderr
    assert "--out" in run_command("profile", directory).stderr
