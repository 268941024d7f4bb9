"""Real processes, and a real cluster, that die midway."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import explorer
from explorer.batches import dispatch
from explorer.batches.processes import LocalProcesses, WorkerDiedError
from explorer.batches.tasks import perform
from tests.batches.logs import alone, log_text, saved
from tests.cluster import local_cluster

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends signals")


def test_on_a_cluster_with_a_worker_killed_the_results_are_the_same(cluster, write, tmp_path):
    files = [write(log_text(seed), f"{seed}.csv") for seed in (1, 2)] + [write("junk", "bad.csv")]
    options = {"every": "day", "seeds": [0, 1], "write": "json,html,svg,csv"}
    killed = []

    def kill_midway(done, step):
        if done > 0.2 and not killed:
            killed.append(aside.submit(cluster.kill_busy_worker))

    with ThreadPoolExecutor(1) as aside:
        single = explorer.batch(files, tmp_path / "one", executor=aside, **options)
        done = explorer.batch(
            files, tmp_path / "all", scheduler=cluster.address, progress=kill_midway, **options
        )
    assert killed[0].result() not in cluster.pids()
    assert done.tally() == "12 made, 1 failed"
    assert done.index.read_bytes() == single.index.read_bytes()
    for ours, theirs in zip(done.results[:-1], single.results, strict=False):
        assert saved(ours) == alone(ours)
        for ending, path in ours.files.items():
            assert path.read_bytes() == theirs.files[ending].read_bytes()


def test_a_lost_scheduler_ends_the_batch_and_keeps_what_is_finished(write, tmp_path):
    distributed = pytest.importorskip("distributed")
    log, out = write(log_text(), "log.csv"), tmp_path / "out"
    with (
        local_cluster(tmp_path, processes=False) as own,
        distributed.Client(own.address, set_as_default=False, timeout=1) as client,
    ):

        def lose(done, step):
            if done and client.status == "running":
                own.stop()

        with pytest.raises(explorer.UserError, match="scheduler was lost"):
            explorer.batch(log, out, seeds="0-9", executor=client.get_executor(), progress=lose)
    assert "has not finished" in (out / "index.html").read_text(encoding="utf-8")
    assert list(out.glob("*/*.json"))


def test_a_process_that_dies_fails_only_its_own_task():
    with LocalProcesses(2, 1) as processes:
        slow, dying = processes.submit(time.sleep, 0.3), processes.submit(os._exit, 1)
        assert isinstance(dying.exception(), WorkerDiedError) and slow.result() is None
        assert processes.submit(print, "noise", flush=True).result() is None
        pid = processes.submit(os.getpid).result()
        processes.submit(time.sleep, 600)
    assert not psutil.pid_exists(pid)


def dying(source, work, threads):
    """As if memory ran out: on reading huge.csv, always with seed 1, and once with seed 2."""
    path = Path(source.files["file"].path)
    seed = work and work.options["seed"]
    with path.with_suffix(".tries").open("a") as tries:
        is_first = tries.tell() == 0
        tries.write("x")
    if path.name == "huge.csv" or seed == 1 or (seed == 2 and is_first):
        os.kill(os.getpid(), signal.SIGKILL)
    return perform(source, work, threads)


def test_a_local_task_whose_worker_dies_is_tried_again_alone(write, tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "perform", dying)
    files = [write(log_text(), name) for name in ("huge.csv", "log.csv")]
    done = explorer.batch(files, tmp_path / "out", seeds=[2, 0, 1], write="json", workers=1)
    assert [result.status for result in done.results] == ["failed"] * 3 + ["made", "made", "failed"]
    assert all("memory ran out" in result.cause for result in done.failures)
    assert (tmp_path / "huge.tries").read_text() == "xx"
    assert saved(done.results[3]) == alone(done.results[3])


def test_ctrl_c_keeps_what_is_finished_and_the_same_command_goes_on(write, tmp_path):
    write(log_text(), "log.csv")
    command = [sys.executable, "-m", "explorer", "batch", "log.csv", "absent.csv", "--out", "out"]
    command += ["--seeds", "0-11", "--method", "vog", "--workers", "1"]
    root = {"PYTHONPATH": str(Path(explorer.__file__).parents[1])}
    how = {"cwd": tmp_path, "env": os.environ | root, "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **how) as first:
        next(line for line in first.stderr if line.startswith("2 of 12"))
        workers = psutil.Process(first.pid).children()
        first.terminate()  # handled as Ctrl-C is, which a test run in the background ignores
        rest = first.stderr.read()
    assert first.returncode == 130 and "Stopped" in rest and "Traceback" not in rest
    assert workers and not any(worker.is_running() for worker in workers)
    assert "has not finished" in (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    kept = len(list(tmp_path.glob("out/.batch/*/*.json")))
    second = subprocess.run(command, capture_output=True, **how)
    assert second.returncode == 1 and "Failed: absent.csv" in second.stderr
    assert kept >= 2 and f"{12 - kept} made, {kept} finished before, 1 failed" in second.stdout
