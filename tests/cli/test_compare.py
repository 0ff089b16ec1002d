from tests.support import CASES, run_command


def test_compare_diagram_does_not_overwrite_existing_file(tmp_path):
    arguments = ["compare", CASES / "scores_plain.csv", "--better", "lower", "--diagram"]
    assert run_command(*arguments, tmp_path / "new.pdf").exit_code == 0
    existing_path = tmp_path / "existing.pdf"
    existing_path.write_text("user content")
    assert run_command(*arguments, existing_path).exit_code == 2
    assert existing_path.read_text() == "user content"
