"""Faulty algorithms, killed runs and lost workers."""

import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from distributed import Client, LocalCluster

import sizeup
from scripts.generated import generate_table
from tests.experiment.estimators import FaultyRegressor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's signals")
SETTINGS = {"algorithms": ["ridge", "m5p"], "measures": "general"}


def test_benchmark_records_each_fault_as_one_failed_run(tables_directory, knowledge_path):
    faults = [
        "raises",
        "segfaults",
        "exits",
        "hangs",
        "allocates",
        "prints",
        "sleeps",
        "none",
        "calls_exit",
    ]
    settings = {
        "algorithms": {fault: FaultyRegressor(fault) for fault in faults},
        "measures": "general",
    }
    table = tables_directory / "linear.csv"
    knowledge = sizeup.benchmark(table, knowledge_path, time_limit=4, memory_limit=400, **settings)
    assert knowledge.failures().set_index("algorithm")["reason"].to_dict() == {
        "raises": "ZeroDivisionError: on purpose",
        "segfaults": "crashed: Segmentation fault",
        "exits": "crashed: exit status 7",
        "calls_exit": "SystemExit: the job called sys.exit(0)",
        "hangs": "over the limit of 4 seconds",
        "sleeps": "over the limit of 4 seconds",
        "allocates": "over the limit of 400 MB",
    }
    assert knowledge.scores().dropna(axis=1).columns.tolist() == ["none", "prints"]
    assert not [
        child
        for child in psutil.Process().children()
        if "sizeup.execution.worker" in child.cmdline()
    ]

    settings["algorithms"] = {"sleeps": FaultyRegressor("sleeps")}
    assert "sleeps" in sizeup.benchmark(table, knowledge_path, **settings).scores().dropna(axis=1)


def test_time_limit_excludes_process_startup(tables_directory, knowledge_path):
    assert (
        sizeup.benchmark(tables_directory, knowledge_path, time_limit=0.7, n_jobs=1, **SETTINGS)
        .failures()
        .empty
    )


@pytest.fixture(scope="module")
def large_collection(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")
    for seed in range(60):
        generate_table("regression", "smooth", 40, seed).to_csv(
            directory / f"{seed}.csv", index=False
        )
    return directory


def read_results(path):
    knowledge = sizeup.KnowledgeBase.open(path)
    scores = knowledge.fold_scores().query("metric != 'fit_seconds'")
    return scores.to_csv(index=False), knowledge.measures().to_csv(), len(knowledge.failures())


@pytest.fixture(scope="module")
def expected_results(large_collection, tmp_path_factory):
    return read_results(
        sizeup.benchmark(
            large_collection, tmp_path_factory.mktemp("out") / "uninterrupted.db", **SETTINGS
        ).path
    )


def start_benchmark(large_collection, out, setup=""):
    """Start a process that runs a benchmark and prints its finished job count."""
    report = "lambda progress: print(progress.jobs_done, flush=True)"
    arguments = f"'{large_collection}', '{out}', n_jobs=2, progress={report}, **{SETTINGS}"
    call = f"sizeup.benchmark({arguments})"
    code = f"{setup}\nimport sizeup; {call}"
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def assert_intact(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def wait_for_exit(process):
    """Return whether the process exits within 20 seconds."""
    with suppress(psutil.NoSuchProcess):
        deadline = time.monotonic() + 20
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


@pytest.mark.parametrize("kill_count", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_benchmark_resumes_after_kills(
    large_collection, knowledge_path, expected_results, kill_count
):
    rng = random.Random(0)
    for kill_index in range(kill_count):
        with start_benchmark(large_collection, knowledge_path) as process:
            job_count = rng.randrange(6)
            next(line for line in process.stdout if int(line) >= job_count)
            time.sleep(rng.uniform(0, 0.01))
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGKILL if kill_index % 4 else signal.SIGINT)
            process.communicate(timeout=60)
        assert process.returncode != 0
        assert all(map(wait_for_exit, children))
        assert_intact(knowledge_path)
    reports = []
    sizeup.benchmark(large_collection, knowledge_path, progress=reports.append, **SETTINGS)
    assert 0 < reports[-1].jobs_done < 60 * 3 - kill_count
    assert read_results(knowledge_path) == expected_results


def test_benchmark_resumes_after_full_disk(large_collection, knowledge_path, expected_results):
    setup = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    with start_benchmark(large_collection, knowledge_path, setup) as process:
        assert b"InputError: Cannot use" in process.communicate()[1]
    assert 0 < len(sizeup.KnowledgeBase.open(knowledge_path).scores()) < 60
    assert_intact(knowledge_path)
    assert (
        read_results(sizeup.benchmark(large_collection, knowledge_path, **SETTINGS).path)
        == expected_results
    )


@pytest.mark.slow
def test_benchmark_resumes_after_losing_worker_and_client(
    large_collection, knowledge_path, expected_results
):
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        pids_to_kill = [cluster.workers[0].pid]

        def inject_faults(progress):
            if progress.jobs_done >= 30 and pids_to_kill:
                psutil.Process(pids_to_kill.pop()).kill()
            if progress.jobs_done >= 120:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            sizeup.benchmark(
                large_collection,
                knowledge_path,
                scheduler=client,
                progress=inject_faults,
                **SETTINGS,
            )
        assert len(sizeup.KnowledgeBase.open(knowledge_path).scores()) < 60
        sizeup.benchmark(
            large_collection, knowledge_path, scheduler=cluster.scheduler_address, **SETTINGS
        )
    assert read_results(knowledge_path) == expected_results
