"""A log that is counted: all that is said of its rows is true of the real ones."""

import os

import numpy as np
import pyarrow as pa
import pytest

import explorer
from explorer.errors import UserError
from explorer.jobs.execute import read_options
from explorer.readers.load import read, save_log
from explorer.readers.options import Limits
from explorer.readers.streaming import gather
from explorer.store import shares
from explorer.store.checks import check_graph
from explorer.store.graph_files import write_tables
from explorer.store.recipes import Recipe, Source, View
from explorer.store.regained_rows import read_as_then
from explorer.views.reports.rows import row_evidence
from explorer.views.shapes import view_of
from explorer.views.timeline import timeline_of
from tests.readers.streaming.logs import DAY, START, entries_of, write_parts, write_table


@pytest.fixture(scope="module")
def by_day(folder):
    return explorer.load(folder, time_bin="1d")


@pytest.fixture(scope="module")
def rounded(table):
    """The same rows, one by one, each at the start of its day."""
    days = table["time"].cast(pa.int64()).to_numpy() // DAY * DAY
    return explorer.load(table.set_column(2, "time", pa.array(days, pa.timestamp("s"))))


def test_the_bins_are_the_finest_that_fit_however_the_log_is_cut(
    table, tmp_path, as_large, monkeypatch
):
    as_large(entries=2400)
    graph, report = read(write_parts(table, tmp_path / "a", [1500]), {})
    assert report.time_bin == 7 * DAY and "time bins of 7 days" in report.notes[0]
    assert (
        len(graph.rows.source)
        <= 2400
        < len(explorer.load(tmp_path / "a", time_bin="1d").rows.source)
    )
    assert report.rows == 3000 and set((graph.rows.time - START) % (7 * DAY)) == {0}
    assert report.period == read(table, {})[1].period
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    shuffled = table.take(np.random.default_rng(0).permutation(len(table)))
    other = explorer.load(write_parts(shuffled, tmp_path / "b", range(100, 3000, 290)))
    assert other.sha256 == graph.sha256 and entries_of(other) == entries_of(graph)


def test_links_that_leave_no_room_for_times_are_still_counted(folder, one_file, as_large):
    as_large(entries=100)
    graph, report = read(folder, {})
    one = explorer.load(one_file)
    assert graph.rows.time is None and "no room for times" in report.notes[0]
    assert len(graph.rows) == 3000 and graph.edges_sha256 == one.edges_sha256
    np.testing.assert_allclose(graph.links.weight, one.links.weight, rtol=1e-12)
    assert len(explorer.summarize(graph).rows(0)) == len(explorer.summarize(one).rows(0))
    with pytest.raises(UserError, match="over the limit of 50"):
        explorer.load(folder, max_edges=50)


@pytest.mark.parametrize("method", ["vog", "episodes", "changes"])
def test_summaries_count_the_real_rows(by_day, rounded, method, tmp_path):
    assert len(by_day.rows.source) < len(by_day.rows) == 3000
    counted, plain = (explorer.summarize(graph, method) for graph in (by_day, rounded))
    assert counted.metrics == pytest.approx(plain.metrics)
    assert counted.items.id_parts(by_day) == plain.items.id_parts(rounded)
    np.testing.assert_allclose(counted.totals.weight, plain.totals.weight)
    for selection in ["node-0", "node-39", *["item-0"] * bool(len(plain.items))]:
        own, expected = (row_evidence(summary, selection) for summary in (counted, plain))
        assert (own.count, own.totals) == (expected.count, expected.totals)
        assert own.sentences.split(",")[:2] == expected.sentences.split(",")[:2]
        assert (own.timeline and own.timeline[:2]) == (expected.timeline and expected.timeline[:2])
    lines = [timeline_of(view_of(summary)).counts for summary in (counted, plain)]
    assert lines[0] == lines[1]
    for ending in ("json", "html"):
        counted.save(tmp_path / f"summary.{ending}")
    assert explorer.open_summary(tmp_path / "summary.json", by_day).metrics == counted.metrics


def test_an_episode_holds_the_rows_within_its_saved_intervals(by_day, table):
    summary = explorer.summarize(by_day, "episodes")
    first, frame = summary.to_dict()["structures"][0], table.to_pandas()
    (start, end), time = first["intervals"][0], table["time"].cast(pa.int64()).to_numpy()
    held = frame[(time >= start) & (time <= end) & (frame.source == 39)]
    held = held[held.target.astype(str).isin(first["parts"][1])]
    assert first["rows"] == len(held) >= 200
    assert first["signature"] == "one_shot"
    assert summary.rows(0).memo.tolist() == held.memo.tolist()
    assert f"{len(held)} rows within 1 day" in summary.evidence(0).replace("\n", " ")


def test_narrowing_afterwards_is_right_or_refused(by_day, one_file):
    period = {"since": "2026-01-20", "until": "2026-02-10", "rows_where": "source!=3"}
    part, one = explorer.load(by_day, **period), explorer.load(one_file, **period)
    assert (len(part.rows), part.edges_sha256) == (len(one.rows), one.edges_sha256)
    assert set(explorer.summarize(part).rows(0).memo) == set(explorer.summarize(one).rows(0).memo)
    for options in ({"since": "2026-01-20 12:00"}, {"until": "2026-01-20 12:00"}):
        with pytest.raises(UserError, match=r"within a time bin.*2026-01-20 00:00"):
            explorer.load(by_day, **options)
    with pytest.raises(UserError, match="within a time bin"):
        explorer.summarize(by_day, "changes", split="2026-02-01 06:00")
    with pytest.raises(UserError, match="'amount' were left in the log's files"):
        explorer.load(by_day, rows_where="amount>5")
    with pytest.raises(UserError, match="probability"):
        explorer.summarize(by_day, "probabilistic")


def test_rows_with_several_targets_count_once(folder, one_file):
    options = {"target": "target,channel", "rows_where": "amount<60"}
    graphs = explorer.load(folder, time_bin="1w", **options), explorer.load(one_file, **options)
    assert len(graphs[0].rows) == len(graphs[1].rows)
    counted, plain = map(explorer.summarize, graphs)
    assert counted.rows(0).memo.tolist() == plain.rows(0).memo.tolist()
    assert row_evidence(counted, "item-0").totals == row_evidence(plain, "item-0").totals


def test_an_earlier_log_is_compared_by_its_counts(table, tmp_path):
    early, late = (
        write_table(t, tmp_path / n / "a.csv")
        for t, n in [(table[:1400], "a"), (table[1400:], "b")]
    )
    graphs = (
        explorer.load(late.parent, before=early.parent, time_bin="1w"),
        explorer.load(late, before=early),
    )
    counted, plain = (explorer.summarize(graph, "changes").metrics for graph in graphs)
    assert counted == plain and counted["rows_after"] > 1400


def test_fetching_says_what_became_of_the_files(table, tmp_path):
    folder = write_parts(table, tmp_path / "logs", [1500], ["csv"])
    summary, path = explorer.summarize(explorer.load(folder, time_bin="1d")), folder / "part-1.csv"
    before, text = path.stat(), path.read_text()
    path.write_text(text.replace("\n0,", "\n9,"))
    os.utime(path, ns=(0, before.st_mtime_ns))
    with pytest.raises(UserError, match="logs has changed since it was read"):
        summary.rows(0)
    path.write_text(text + "1,2\n")
    with pytest.raises(UserError, match=r"part-1\.csv has changed"):
        summary.rows(0)
    path.unlink()
    with pytest.raises(UserError, match=r"part-1\.csv has moved or gone"):
        summary.rows(0)
    assert "rows" in summary.evidence(0)  # which reads no file


def test_what_is_stored_or_shared_has_the_counts_and_no_path(by_day, folder, store, tmp_path):
    store.add_graph(recipe := Recipe(source=Source(file="0" * 24)), by_day, read(folder, {})[1])
    summary = explorer.summarize(by_day)
    path, options = write_tables(shares.graph_in_view(summary, View(summary="0" * 24)), tmp_path)
    save_log(folder, {"time_bin": "1d"}, saved := tmp_path / "saved")
    copies = [store.graph(recipe.key), explorer.load(path, **options), explorer.load(saved)]
    for copy in copies:
        check_graph(copy, Limits())
        assert copy.rows.columns == by_day.rows.columns
        assert (copy.sha256, len(copy.rows), copy.rows.fetch) == (by_day.sha256, 3000, None)
        with pytest.raises(UserError, match="only the counts"):
            explorer.summarize(copy).rows(0)
    for file in (store.path("graphs", recipe.key), path, saved):
        assert str(folder.parent).encode() not in file.read_bytes()


def test_saved_counts_that_are_unsound_are_refused(folder, tmp_path):
    import pyarrow.parquet as pq

    save_log(folder, {"time_bin": "1d"}, path := tmp_path / "saved")
    table = pq.read_table(path)
    last = table.num_columns - 1
    for bad in (
        table.set_column(last, "\trows", pa.repeat(-1, len(table))),
        table.remove_column(0),
    ):
        pq.write_table(bad, path)
        with pytest.raises(UserError, match="damaged"):
            explorer.load(path)


@pytest.mark.parametrize("width", ["0", "soon", "1.5", "1 month", ""])
def test_a_width_that_is_none_is_refused(folder, width):
    with pytest.raises(UserError, match="time-bin"):
        explorer.load(folder, time_bin=width + " ")


def test_stored_options_name_no_folder_and_no_scheduler(store, folder, one_file, monkeypatch):
    monkeypatch.setattr(gather, "gather", lambda *_: pytest.fail("a log was read"))
    options = {"before": str(folder), "scheduler": "nowhere", "time_bin": "1d"}
    source = Source(file=store.copy_file(one_file), options=options)
    assert len(read_as_then(store, source, {}, {}).rows) == 3000
    with pytest.raises(UserError, match="no option"):
        read_options(source, store)
