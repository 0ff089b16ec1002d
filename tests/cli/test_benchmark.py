import json

from scripts.generated import SHAPES, generate_table
from tests.support import run_command


def test_benchmark_output_serves_evaluate_study_and_recommend(tmp_path, table_path):
    directory = tmp_path / "tables"
    directory.mkdir()
    for seed, shape in enumerate(SHAPES * 2):
        generate_table("regression", shape, 80, seed).to_csv(directory / f"{seed}.csv", index=False)
    knowledge_path = tmp_path / "runs.db"
    report_path = tmp_path / "page.html"

    result = run_command(
        "benchmark", directory, "--out", knowledge_path, "--algorithms", "ridge,tree", "-j", 1
    )
    assert "Regression, 6 tables" in result.stdout

    result = run_command("evaluate", knowledge_path, "--repeats", 1, "--json")
    assert json.loads(result.stdout)["regression"]
    result = run_command("evaluate", knowledge_path, "--repeats", 1, "--report", report_path)
    assert "gap closed" in result.stdout
    assert "gap closed" in report_path.read_text("utf-8")

    options = ["--kind", "best", "--learner", "sklearn.svm.SVC", "--select"]
    assert "SVC after CFS" in run_command("evaluate", knowledge_path, *options).stdout
    assert "--kind" in run_command("evaluate", knowledge_path, "--select").stderr

    options = ["--learner", "sklearn.linear_model.Ridge", "--report", report_path]
    assert "Best algorithm" in run_command("study", directory, *options).stdout
    assert "A study of 6 regression tables" in report_path.read_text("utf-8")

    result = run_command("recommend", table_path, "-t", "price", "--knowledge", knowledge_path)
    assert "only 6 such tables" in result.stdout
