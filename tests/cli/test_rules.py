import json

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.analysis.selection_rules import find_selection_rules
from tests.support import make_mixed_table, run_command


@pytest.fixture
def table_path(tmp_path):
    path = tmp_path / "shop.csv"
    make_mixed_table(300).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("method", ["tree", "roughset", "association", "cascade"])
def test_rules_finds_informative_column_with_each_method(table_path, method):
    arguments = ["rules", table_path, "--method", method]
    rules = json.loads(run_command(*arguments, "-t", "sold", "--json").stdout)["rules"]
    assert 2 <= len(rules) <= 15
    assert "weight" in rules[0]["text"]
    assert rules[0]["confidence"] > 0.8

    report_path = table_path.with_name("rules.html")
    result = run_command(*arguments, "-t", "weight", "--cuts", "0", "--report", report_path)
    assert "THEN weight <= 0" in result.stdout
    assert "THEN weight &lt;= 0" in report_path.read_text("utf-8")


def test_rules_applies_taxonomy_to_basket_file(tmp_path):
    baskets_path = tmp_path / "baskets.csv"
    baskets = ["cow,tea", "oat,tea,jam", "jam", "bun,jam,egg,ham", "egg"] * 8
    baskets_path.write_text("\n".join(baskets))
    taxonomy_path = tmp_path / "taxonomy.csv"
    taxonomy_path.write_text("cow,milk\noat,milk")

    result = run_command("rules", baskets_path, "--taxonomy", taxonomy_path)
    assert "40 baskets" in result.stderr
    assert "IF milk THEN tea" in result.stdout

    result = run_command("rules", baskets_path, "--min-support", 0.99)
    assert result.exit_code == 0
    assert "No rule" in result.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "tree"], "--target"),
        (["-t", "sold", "--interest", "2"], "takes no --interest"),
        (["-t", "sold", "--sort", "lifts"], "'lift'"),
        (["--method", "association", "--limit", "5"], "raise limit"),
        (["-t", "sold", "--cuts", "1"], "categories"),
    ],
)
def test_rules_exits_with_2_for_invalid_options(table_path, options, message):
    result = run_command("rules", table_path, *options)
    assert result.exit_code == 2, result.stderr
    assert message in result.stderr


def test_rules_of_shipped_knowledge_base_generalise_to_held_out_families():
    rules = sizeup.winning_rules(task="regression").frame()
    correct_count = (rules["held_out_accuracy"] * rules["held_out_rows"]).sum()
    baseline_count = (rules["held_out_base"] * rules["held_out_rows"]).sum()
    assert correct_count > 1.4 * baseline_count
    unwrapped_output = " ".join(run_command("rules", "--knowledge").stdout.split())
    assert "wins in regression" in unwrapped_output


def test_selection_rules_from_noise_fail_on_held_out_families():
    rng = np.random.default_rng(0)
    measures = pd.DataFrame(rng.random((150, 40))).add_prefix("m")
    errors = pd.DataFrame(rng.random((150, 6))).add_prefix("a")
    families = pd.Series(range(150))
    rules = find_selection_rules(measures, errors, families, 0).frame()
    assert rules["held_out_accuracy"].mean() < 0.3 < rules["confidence"].mean()
