"""Which existing files `profile_many` replaces."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import sizeup
from tests.experiment.support import make_frame, run_benchmark

pytestmark = pytest.mark.usefixtures("in_process_jobs")


def write_profiles(path, table_count=2):
    tables = {f"={seed}": make_frame(seed) for seed in range(table_count)}
    return sizeup.profile_many(tables, path, measures=["general", "complexity.n3"], n_jobs=1)


@pytest.fixture(params=["current", "0.1.0"])
def output_path(tmp_path, request):
    path = tmp_path / "features.csv"
    write_profiles(path)
    if request.param == "0.1.0":
        with closing(sqlite3.connect(f"{path}.db")) as connection:
            connection.execute("DROP TABLE outputs")
    return path


def test_unedited_output_is_replaced(output_path):
    write_profiles(output_path, table_count=3)
    assert pd.read_csv(output_path)["dataset"].tolist() == ["'=0", "'=1", "'=2"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda content: b"customer,revenue\nacme,100\n",
        lambda content: b"\xff\xfe\x00",
        lambda content: content.replace(b",30.0,", b",31.0,", 1),
        lambda content: content.replace(b"\n", b",1\n"),
        lambda content: content + b"checked by me\n",
    ],
    ids=["other_table", "binary", "cell", "added_column", "added_row"],
)
def test_edited_output_is_kept(output_path, edit):
    content = edit(output_path.read_bytes())
    output_path.write_bytes(content)
    with pytest.raises(sizeup.InputError, match="edited since"):
        write_profiles(output_path)
    assert output_path.read_bytes() == content


def test_benchmark_is_not_used_as_store(knowledge_path):
    run_benchmark([make_frame()], knowledge_path)
    content = knowledge_path.read_bytes()
    with pytest.raises(sizeup.InputError, match="holds a benchmark"):
        write_profiles(knowledge_path.with_suffix(""))
    assert knowledge_path.read_bytes() == content
