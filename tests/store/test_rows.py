"""Rows in the store, in a share, and for graphs that were stored without them."""

from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

import explorer
from explorer.readers.load import read
from explorer.store import records, shares
from explorer.store.graph_files import write_tables
from explorer.store.migrations import migrate
from explorer.store.recipes import Recipe, View
from tests.readers.test_long_and_typed import typed_log
from tests.store.stock import opened, plain, saved, summarized

LOG = "userId,filmId,rating,when,memo\n" + "".join(
    f"{u},{v},{u + v},2024-03-{v:02} 10:00+02:00,secret{u}\n"
    for u in range(1, 5)
    for v in range(u + 1, 9)
)


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    return tmp_path / "log.csv"


def test_a_graph_of_format_1_gains_its_rows_though_its_file_is_now_a_question(
    store, log, monkeypatch
):
    graph, report = read(log, {"two_mode": False})
    recipe = Recipe(source=store.source_of(log, {}))
    heavy = recipe.narrowed({"min_weight": 9})
    graphs = {recipe.key: graph, heavy.key: explorer.load(log, two_mode=False, min_weight=9)}
    with monkeypatch.context() as earlier:
        earlier.setattr(records, "STORE_VERSION", 1)
        for own in (recipe, heavy):
            store.add_graph(own, replace(graphs[own.key], rows=None), report)
    migrate(store, {})
    assert {key: plain(store.graph(key)) for key in graphs} == {
        k: plain(g) for k, g in graphs.items()
    }


def test_bare_pairs_take_no_more_room_with_their_rows(store, tmp_path):
    pairs = np.random.default_rng(0).integers(1000, size=(20_000, 2))
    np.savetxt(tmp_path / "pairs.txt", pairs, "%d")
    graph, report = read(tmp_path / "pairs.txt", {})
    recipe, sizes = Recipe(source=store.source_of(tmp_path / "pairs.txt", {})), []
    for own in (replace(graph, rows=None), graph):
        store.add_graph(recipe, own, report)
        sizes.append(store.path("graphs", recipe.key).stat().st_size)
    assert sizes[1] < 1.02 * sizes[0] and plain(store.graph(recipe.key)) == plain(graph)


def test_written_tables_read_back_with_times_and_other_columns(log, tmp_path):
    graph = explorer.load(log, two_mode=True)
    again = read(*write_tables(graph, tmp_path)).graph
    assert (again.sha256, again.rows.utc_offset) == (graph.sha256, 7200)
    assert again.rows.text("memo") == graph.rows.text("memo")


def test_a_shares_rows_keep_their_times_and_lose_their_other_columns(stores, log):
    ann, bob = stores("ann"), stores("bob")
    key = summarized(ann, recipe=Recipe(source=ann.source_of(log, {"two_mode": True})))
    path = ann.path("shares", shares.share(ann, View(summary=key)))
    rows = bob.summary(opened(bob, path)).graph.rows
    assert rows.table.column_names == ["userId", "filmId", "rating", "when"]
    assert rows.time.tolist() == ann.summary(key).graph.rows.time.tolist()


def test_a_share_keeps_the_column_that_its_method_went_by(stores, write):
    ann, bob = stores("ann"), stores("bob")
    rows = "".join(f"a{run},b{i},run{run},secret\n" for run in range(4) for i in range(3))
    path = write("source,target,run,memo\n" + rows, "runs.csv")
    key = summarized(ann, "randomized", Recipe(source=ann.source_of(path, {})), graphs_by="run")
    copy = bob.summary(opened(bob, ann.path("shares", shares.share(ann, View(summary=key)))))
    assert copy.graph.rows.table.column_names == ["source", "target", "run"]
    assert explorer.summarize(copy.graph, "randomized", graphs_by="run").metrics == copy.metrics


def test_typed_rows_pass_through_a_workspace(stores, tmp_path):
    ann, bob = stores("ann"), stores("bob")
    pq.write_table(typed_log(), path := tmp_path / "log.parquet")
    key = summarized(ann, recipe=Recipe(source=ann.source_of(path, {})))
    rows = bob.summary(opened(bob, saved(ann, tmp_path / "all.graphwork", key))).graph.rows
    assert rows.table.equals(explorer.load(path).rows.table)
