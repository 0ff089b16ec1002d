import pytest

from tests.support import run_command


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["profile", "--time-limit", "5"], "--time-limit is for a collection"),
        (["profile", "--hardest", "3", "--out", "never.csv"], "--hardest is for one table"),
        (["profile", "--report", "never.html", "--out", "never.csv"], "--report is for one table"),
        (["rules", "-t", "sold", "--mode", "p(+a)"], "tree takes no --mode."),
    ],
)
def test_command_rejects_option_without_effect(table_path, arguments, message):
    result = run_command(*arguments, table_path)
    assert result.exit_code == 2
    assert message in result.stderr
