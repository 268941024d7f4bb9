"""A Dask cluster on loopback, for the fixture `cluster`."""

import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

LOOPBACK = "127.0.0.1"


class Cluster:
    """Two worker processes of one thread each. One that is killed is replaced."""

    def __init__(self, local):
        self._local = local
        self.address = local.scheduler_address

    def pids(self):
        return [nanny.pid for nanny in self._local.workers.values()]

    def stop(self):
        self._local.close()

    def kill_busy_worker(self):
        """Wait until a worker has a task, and kill its process. Returns the process's id."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            for worker in list(self._local.scheduler.workers.values()):
                if worker.processing and (pid := self._local.workers[worker.name].pid):
                    psutil.Process(pid).kill()
                    return pid
            time.sleep(0.005)
        raise TimeoutError("No worker got a task.")


@contextmanager
def local_cluster(folder, processes=True):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host=LOOPBACK,
        # Scheduler and workers serve a few HTTP routes even without a dashboard.
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(folder),
        processes=processes,
        protocol="tcp",
        **({"env": {"PYTHONPATH": str(Path(__file__).parents[1])}} if processes else {}),
    ) as local:
        yield Cluster(local)
