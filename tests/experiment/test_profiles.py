"""`profile_many`, and the options that the `profile` command records."""

import json

import pandas as pd
import pytest

import sizeup
from sizeup.utils.parallel import resolve_thread_count
from tests.support import make_mixed_table, run_command


def test_profile_many_matches_profile_and_resumes(tables_directory):
    (tables_directory / "=odd.csv").write_text(make_mixed_table().to_csv(index=False))
    file = tables_directory / "features.csv"
    reports = []
    settings = {"measures": ["general", "complexity.n3"], "max_rows": 40}
    frame = sizeup.profile_many(tables_directory, file, n_jobs=1, **settings)
    expected = sizeup.profile(tables_directory / "=odd.csv", target="sold", **settings).values
    pd.testing.assert_series_equal(frame.loc["=odd"].dropna(), expected.dropna(), check_names=False)
    assert pd.read_csv(file)["dataset"].tolist() == ["'=odd", "linear", "smooth", "steps"]
    assert sizeup.profile_many(tables_directory, file, progress=reports.append, **settings).equals(
        frame
    )
    assert reports[-1].jobs_done == 0
    with pytest.raises(sizeup.InputError, match="not from an earlier run"):
        sizeup.profile_many(tables_directory, tables_directory / "steps.csv")


@pytest.mark.usefixtures("in_process_jobs")
def test_n_jobs_limits_threads_while_reading(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    thread_counts = []

    def generate_tables():
        thread_counts.append(resolve_thread_count())
        yield make_mixed_table()

    sizeup.profile_many(generate_tables(), measures="general.n_rows", n_jobs=1)
    assert thread_counts == [1]


def test_profile_json_records_version_and_options(tables_directory):
    arguments = ("-t", "y", "-m", "general.n_rows", "--seed", 4711, "--json")
    actual = json.loads(run_command("profile", tables_directory / "linear.csv", *arguments).stdout)
    assert actual["sizeup_version"] == sizeup.__version__
    assert actual["options"]["seed"] == 4711
    assert actual["options"]["measures"] == ["general.n_rows"]
