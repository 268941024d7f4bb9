"""On threads, which start at once. `test_workers.py` has processes and the cluster."""

import csv
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

import explorer
from explorer import UserError
from explorer.batches import folder, inputs, tasks
from explorer.compiled import thread_count
from explorer.methods.registry import METHODS
from tests.batches.logs import alone, log_text, saved


@pytest.fixture
def batch(tmp_path):
    def run(files, workers=1, **options):
        with ThreadPoolExecutor(workers) as threads:
            options = {"write": "json"} | options
            return explorer.batch(files, tmp_path / "out", executor=threads, **options)

    return run


@pytest.fixture
def log(write):
    return write(log_text(), "log.csv")


def statuses(done):
    return [result.status for result in done.results]


def page_of(done):
    return BeautifulSoup(done.index.read_text(encoding="utf-8"), "html.parser")


def test_each_result_is_what_summarize_gives(batch, log):
    done = batch(log, 2, methods=["vog", "s2l"], seeds="0-1", every="month", k=4, k_core=2)
    expected = product(["2024-01", "2024-02"], ["vog", "s2l"], [0, 1])
    assert [(r.period.name, r.method, r.seed) for r in done.results] == list(expected)
    for result in done.results:
        own = {"k": 4} if result.method == "s2l" else {}
        assert saved(result) == alone(result, {"k_core": 2}, **own)
    frame = done.to_frame()
    assert frame["vog_ratio"].notna().sum() == frame["l1_per_edge"].notna().sum() == 4


def test_a_file_is_read_once_by_a_worker_and_not_at_all_when_finished(batch, write, monkeypatch):
    files, reads, read = [write(log_text(seed), f"{seed}.csv") for seed in (1, 2)], [], tasks.read
    monkeypatch.setattr(
        tasks, "read", lambda path, options: reads.append(path) or read(path, options)
    )
    for expected in ("made", "skipped"):
        assert statuses(batch(files, seeds=[0, 1], every="month")) == [expected] * 8
        assert reads == files


def test_finished_means_the_same_content_options_and_revision(batch, log, monkeypatch):
    def again(**options):
        return statuses(batch(log, method="s2l", **{"k": 4} | options))

    assert again() == ["made"]
    log.touch()
    assert again(k="4", max_edges=10**6) == ["skipped"]
    assert again(seeds=[0, 1]) == ["skipped", "made"]
    before = log.stat()
    log.write_text(log_text().replace("n1,", "n9,"))
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert again() == ["made"]
    for change in ({"k": 3}, {"direction": "directed"}, {"k_core": 2}, {"glyphs": 5}):
        assert again(**change) == again() == ["made"]
    monkeypatch.setitem(METHODS, "s2l", replace(METHODS["s2l"], revision=99))
    assert again() == ["made"]


def test_a_changed_node_table_is_redone(batch, log, write):
    for team, expected in [("red", "made"), ("red", "skipped"), ("blue", "made")]:
        nodes = write(f"id,team\nn1,{team}\nn2,green\n", "nodes.csv")
        assert statuses(batch(log, nodes=nodes)) == [expected]


def test_lost_files_are_made_again_and_outdated_ones_go(batch, log):
    files = batch(log, write="json,.CSV").results[0].files
    assert statuses(batch(log)) == ["skipped"]
    files["json"].unlink()
    assert statuses(batch(log)) == ["made"] and files["csv"].exists()
    (record,) = files["json"].parents[1].glob(".batch/*/*.json")
    record.write_text(record.read_text()[:50])
    assert statuses(batch(log, write="json,csv")) == ["made"]
    assert statuses(batch(log, k_core=2)) == ["made"] and not files["csv"].exists()


def test_a_write_that_fails_leaves_no_record_of_a_mixture(batch, log, monkeypatch):
    batch(log, write="json,csv")
    write_file = folder.write_file

    def full(content, path):
        if path.suffix == ".csv":
            raise UserError("No space left")
        write_file(content, path)

    monkeypatch.setattr(folder, "write_file", full)
    with pytest.raises(UserError, match="No space"):
        batch(log, write="json,csv", k_core=3)
    monkeypatch.undo()
    (result,) = batch(log, write="json,csv").results
    assert saved(result) == alone(result)


def test_it_goes_on_past_bad_inputs_and_tries_them_again(batch, log, write, tmp_path):
    bad, plain = write("junk\n", "bad.csv"), write("a b\nb c\n", "plain.txt")
    files = [bad, tmp_path / "absent.csv", plain, log]
    done = batch(files, methods="episodes,vog")
    assert statuses(done) == ["failed"] * 4 + ["made"] * 3
    rows = [row.text for row in page_of(done).select("#failures tr")]
    assert len(rows) == 3
    assert "only one column" in rows[0] and "No such file" in rows[1] and "with times" in rows[2]
    bad.write_text(log_text())
    assert statuses(batch(files, methods="episodes,vog"))[:2] == ["made"] * 2


def test_a_fault_of_ours_costs_one_result(batch, log, monkeypatch):
    monkeypatch.setitem(METHODS, "s2l", replace(METHODS["s2l"], function="builtins:len"))
    done = batch(log, methods="s2l,vog")
    assert statuses(done) == ["failed", "made"] and "TypeError" in done.failures[0].cause


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_collide_with_nothing_and_stay_text(batch, tmp_path):
    names = ["a/log.csv", "b/log.csv", "a/LOG.csv", "=1+1.csv", "<img src=x>#?%41.csv", "..."]
    names += ["é" * 120, os.fsdecode(b"\xff.csv")]
    for seed, name in enumerate(names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(log_text(seed).replace("n", "=<script>"))
    done = batch([tmp_path / name for name in [*names, "b/../a/log.csv"]], write="html,json")
    assert statuses(done) == ["made"] * len(names), done.causes()
    assert len({str(r.files["json"]).lower() for r in done.results}) == len(names)
    page = page_of(done)
    assert [h.text for h in page.select(".input")][:5] == [*names[:2], "LOG.csv", *names[3:5]]
    assert not page.select("script") and len(page.select("img")) == len(names)
    links = [unquote(a["href"]) for a in page.select("td a, p a")]
    assert links and all((done.index.parent / link).is_file() for link in links)
    with done.index.with_suffix(".csv").open(encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1.csv" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_blurred_summarys_seed_and_counts_stay_out_of_the_folder(batch):
    done = batch("sample:karate", method="noisy-groups", seed=987654, write="html,json")
    assert statuses(done) == ["made"] and "78 edges" not in page_of(done).text
    for path in done.index.parent.rglob("*.*"):
        assert "987654" not in path.name + (path.read_text("utf-8") if path.is_file() else "")


def test_a_worker_without_the_files_is_sent_them(batch, log, write, monkeypatch):
    monkeypatch.setattr(inputs.File, "is_here", lambda file: False)
    nodes = write("id,team\nn1,red\nn2,blue\n", "nodes.csv")
    for result in batch(log, nodes=nodes, seeds=[0, 1]).results:
        assert saved(result) == alone(result, {"nodes": nodes})
    monkeypatch.setattr(inputs, "MOST_SENT_MB", 0)
    assert "is not sent" in batch(log).failures[0].cause


@pytest.mark.parametrize("counting", [{}, {"time_bin": "1h"}])
def test_a_folder_is_one_log(batch, tmp_path, counting):
    (logs := tmp_path / "logs").mkdir()
    for seed in (1, 2):
        (logs / f"{seed}.csv").write_text(log_text(seed))
    options = {"rows_where": "source!=n1", "k_core": 2} | counting
    done = batch(logs, every="month", since="2024-01-31", write="json,html", **options)
    assert statuses(done) == ["made"] * 2 and "2 files are read as one" in page_of(done).text
    assert done.results[0].period.since == "2024-01-31"
    for result in done.results:
        ours, theirs = saved(result), alone(result, options)
        assert ours["graph"].pop("narrowing") and theirs["graph"].pop("narrowing")
        assert ours == theirs
    assert statuses(batch(logs, **options)) + statuses(batch(logs, **options)) == [
        "made",
        "skipped",
    ]
    (logs / "3.csv").write_text(log_text(3))
    assert statuses(batch(logs, **options)) == ["made"]
    assert "would cut" in batch(logs, every="6h", time_bin="1d").failures[0].cause
    assert "part of this log" in batch(tmp_path).failures[0].cause


def test_a_file_that_changes_midway_is_not_filed_under_its_old_content(batch, log):
    def change(done, step):
        if step.startswith("Starting"):
            log.write_text(log_text(1))

    assert "changed while" in batch(log, progress=change).failures[0].cause


def test_workers_share_the_cores(batch, log, monkeypatch):
    seen, together, run = [], threading.Barrier(2, timeout=30), tasks.run_with_controls
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 6)

    def watched(*arguments):
        together.wait()
        seen.append(thread_count())
        return run(*arguments)

    monkeypatch.setattr(tasks, "run_with_controls", watched)
    batch(log, 2, seeds=[0, 1])
    assert seen == [3, 3] and thread_count() == 6


def test_an_executor_that_is_gone_fails_each_result(log, tmp_path):
    (threads := ThreadPoolExecutor(1)).shutdown()
    done = explorer.batch(log, tmp_path / "out", executor=threads, seeds=[0, 1])
    assert statuses(done) == ["failed"] * 2 and "executor" in done.failures[0].cause


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "vog,nope"}, "no method 'nope'"),
        ({"k": 4}, "'k' is not one of vog"),
        ({"kk": 4}, "no option 'kk'"),
        ({"method": "s2l", "k": 0}, "'k' cannot be 0"),
        ({"seeds": "5-1"}, "'seeds' cannot"),
        ({"seeds": "0-999999999"}, "at most"),
        ({"seeds": []}, "empty"),
        ({"every": "fortnight"}, "'every' cannot"),
        ({"write": "png"}, "cannot write 'png'"),
        ({"write": "rows.csv"}, "'rank'"),
        ({"method": "motifs", "chance": True}, "no ratio"),
        ({"direction": "up"}, "'direction' cannot"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(batch, log, tmp_path, options, message):
    with pytest.raises(UserError, match=message):
        batch(log, **options)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_is_in_use_is_left_alone(batch, log, tmp_path):
    with folder.claimed(tmp_path / "out"), pytest.raises(UserError, match="Another batch"):
        batch(log)
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UserError, match="not a batch's"):
        explorer.batch(log, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_its_own_index_is_no_input(batch, log):
    table = batch(log).index.with_suffix(".csv")
    assert statuses(batch([log, table])) == ["skipped"]


def test_steps_and_causes_tell_each_thing_once(batch, log, write):
    steps = []
    files = [write("hello\n", "broken.csv"), log]
    done = batch(files, every="month", seeds="0,1", progress=lambda _, step: steps.append(step))
    assert "1 of 2 or more: broken.csv (failed)" in steps
    assert "2 of 5: log.csv · January 2024 · vog · seed 0" in steps
    ((what, cause),) = done.causes()
    assert what == "broken.csv" and cause.startswith("it has only one column")
