"""Runs over collections: throughput, memory and overhead."""

import time

import pandas as pd
import pytest
from joblib import Parallel, delayed

import sizeup
from benches.support import run_code, run_pymfe
from benches.tables import DATA_DIRECTORY
from scripts.generated import SHAPES, generate_table
from sizeup.execution.process_pool import run_with_limits
from sizeup.experiment import runner

OPTIONS_BY_LOAD = {
    "least": {"algorithms": ["m5p"], "measures": "general"},
    "light": {"algorithms": ["ridge", "m5p"]},
}


@pytest.fixture(scope="module")
def table_paths(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")
    for seed in range(2000):
        table = generate_table("regression", SHAPES[seed % 3], 100, seed)
        table.to_csv(directory / f"{seed:04}.csv", index=False)
    return sorted(directory.iterdir())


@pytest.mark.parametrize(("implementation", "n_jobs"), [("sizeup, two jobs", 2), ("one job", 1)])
@pytest.mark.parametrize("load", OPTIONS_BY_LOAD)
def test_throughput(time_call, table_paths, tmp_path, load, implementation, n_jobs):
    def run_benchmark():
        options = OPTIONS_BY_LOAD[load]
        return sizeup.benchmark(table_paths, tmp_path / "runs.db", n_jobs=n_jobs, **options)

    workload = f"2,000 small tables, {load} work"
    knowledge = time_call(workload, implementation, run_benchmark, rounds=1)
    assert knowledge.scores()["m5p"].count() == 2000


def test_memory_is_independent_of_table_count(table_paths, tmp_path):
    def measure_peak_megabytes(pattern, output_name):
        source = table_paths[0].parent / pattern
        options = OPTIONS_BY_LOAD["least"]
        code = f"sizeup.benchmark('{source}', '{tmp_path / output_name}', **{options})"
        return run_code(code).peak_megabytes

    subset_peak = measure_peak_megabytes("0[01]*", "subset.db")
    full_peak = measure_peak_megabytes("*", "full.db")
    print(f"\nThe parent process: {subset_peak} MB for 200 tables, {full_peak} MB for 2,000")
    assert full_peak < 1.1 * subset_peak


def test_bookkeeping_overhead(table_paths, tmp_path, monkeypatch):
    """Print the fraction of a run of the portfolio, with `n_jobs=1`, that is spent outside jobs."""
    job_seconds = []

    def run_and_time_job(*arguments):
        job_start_time = time.perf_counter()
        result = run_with_limits(*arguments)
        job_seconds.append(time.perf_counter() - job_start_time)
        return result

    monkeypatch.setattr(runner, "run_with_limits", run_and_time_job)
    start_time = time.perf_counter()
    knowledge = sizeup.benchmark(table_paths[:10], tmp_path / "runs.db", n_jobs=1)
    total_seconds = time.perf_counter() - start_time
    print(f"\nReading and bookkeeping: {1 - sum(job_seconds) / total_seconds:.1%}")
    assert knowledge.failures().empty


def profile_with_pymfe(path):
    """Compute all of pymfe's measures, and return its row count."""
    table = sizeup.read(path, target=-1, task="classification")
    # pymfe accepts neither missing values nor text, so it gets the table that sizeup parsed.
    X = pd.DataFrame(table.values).fillna(0).to_numpy()
    return run_pymfe(X, table.y.astype(int), groups="all", summary=["mean", "sd"])["nr_inst"]


@pytest.mark.skipif(
    not DATA_DIRECTORY.is_dir(), reason="there is no public data beside the checkout"
)
@pytest.mark.parametrize("implementation", ["sizeup", "pymfe"])
def test_profiling_real_tables(time_call, implementation):
    manifest = pd.read_csv(DATA_DIRECTORY / "manifest.csv").query(
        "task == 'classification' and rows <= 2000 and collection != 'synthetic'"
    )
    paths = [DATA_DIRECTORY / f"classification/{name}.csv.gz" for name in manifest["name"]]

    def run_sizeup():
        return sizeup.profile_many(paths, measures="pymfe", task="classification")["general.n_rows"]

    def run_peer():
        return Parallel(-1)(map(delayed(profile_with_pymfe), paths))

    function = run_sizeup if implementation == "sizeup" else run_peer
    workload = f"preset pymfe, {len(paths)} real tables"
    row_counts = time_call(workload, implementation, function, rounds=1)
    assert list(row_counts) == manifest["rows"].tolist()
