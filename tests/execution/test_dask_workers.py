"""Failures of a Dask cluster, which runs in this process."""

import pickle
import socket

import pytest
from distributed import Client, LocalCluster

import sizeup
from sizeup.execution import dask_workers
from sizeup.experiment import runner
from tests.experiment.support import make_frame, run_benchmark


def start_cluster(worker_count):
    return LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )


@pytest.mark.usefixtures("in_process_jobs")
def test_failed_task_skips_one_table_and_is_resumed(knowledge_path, monkeypatch):
    def fail_on_short_table(job, limits, run_id):
        call = pickle.loads(job)[1]
        if len(call.args[1]) == 20:
            raise OSError("cannot fork")
        return call()

    tables = {"short": make_frame().head(20), "long": make_frame()}
    with monkeypatch.context() as patch, start_cluster(1) as cluster, Client(cluster) as client:
        patch.setattr(runner, "run_with_limits", fail_on_short_table)
        with pytest.warns(UserWarning, match="Skipped 'short': A worker failed"):
            knowledge, _ = run_benchmark(tables, knowledge_path, scheduler=client)

    assert knowledge.scores().index.tolist() == ["long"]
    assert knowledge.failures().empty
    assert run_benchmark(tables, knowledge_path)[1] == 2


def test_lost_scheduler_raises_input_error(knowledge_path):
    with start_cluster(0) as cluster:
        settings = {"scheduler": cluster.scheduler_address, "progress": lambda _: cluster.close()}
        with pytest.raises(sizeup.InputError, match="Dask scheduler was lost"):
            sizeup.benchmark([make_frame()], knowledge_path, algorithms="ridge", **settings)


def test_closed_client_raises_input_error(knowledge_path):
    with start_cluster(0) as cluster:
        client = Client(cluster)
        client.close()
        with pytest.raises(sizeup.InputError, match="Dask scheduler was lost"):
            run_benchmark([make_frame()], knowledge_path, scheduler=client)


def test_unreachable_scheduler_raises_input_error(knowledge_path, monkeypatch):
    monkeypatch.setattr(dask_workers, "_CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}"
        with pytest.raises(sizeup.InputError, match="No Dask scheduler answers"):
            run_benchmark([make_frame()], knowledge_path, scheduler=address)
