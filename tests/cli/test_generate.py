import sizeup
from tests.support import run_command


def test_generate_writes_one_table_of_requested_shape(tmp_path):
    result = run_command("generate", "friedman", tmp_path, "--rows", 30, "--degree", 2)
    assert sizeup.read(result.stdout.strip(), target="y").values.shape == (30, 10)


def test_generate_exits_with_2_for_too_few_columns(tmp_path):
    assert run_command("generate", "friedman", tmp_path, "--columns", 3).exit_code == 2
