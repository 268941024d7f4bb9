import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from explorer import UserError, executors
from explorer.executors import cluster_executor
from tests.cluster import LOOPBACK


def test_a_task_outlives_its_worker(cluster):
    with cluster_executor(cluster.address) as executor:
        future = executor.submit(time.sleep, 0.5)
        killed = cluster.kill_busy_worker()
        assert future.result(60) is None
        assert list(executor.map(abs, [-1, -2])) == [1, 2]
    assert killed not in cluster.pids()


def test_an_executor_tells_its_slots_and_its_place(cluster):
    with cluster_executor(cluster.address) as remote, ThreadPoolExecutor(7) as local:
        remote._client.wait_for_workers(2, 60)  # one may have been killed
        assert list(map(executors.slots_of, (remote, local))) == [2, 7]
        assert list(map(executors.is_on_this_machine, (remote, local))) == [False, True]


def test_the_tests_cluster_listens_on_loopback_only(cluster):
    with cluster_executor(cluster.address):
        processes = [psutil.Process(), *map(psutil.Process, filter(None, cluster.pids()))]
        sockets = [s for process in processes for s in process.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {LOOPBACK}


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer_is_one_message(monkeypatch, listens):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind((LOOPBACK, 0))
        if listens:
            silent.listen()
        address = f"tcp://{LOOPBACK}:{silent.getsockname()[1]}"
        with pytest.raises(UserError, match="No Dask scheduler answers"), cluster_executor(address):
            pass


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"\[cluster\]"), cluster_executor("unused"):
        pass
