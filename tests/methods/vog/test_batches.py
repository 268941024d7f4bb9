"""The search and the selection in batches, as on a large graph."""

import numba
import numpy as np
import pytest

import explorer
from explorer.graph import graph_of_pairs
from explorer.methods.vog import sharing, thorough
from explorer.methods.vog.prices import ONE_BLOCK
from explorer.methods.vog.selection import best_first_summary
from explorer.progress import silent
from explorer.summaries.items import Kind
from explorer.summaries.structures import StructureSummary
from tests.summaries import structure_oracle as oracle


def communities(count=400, nodes=6000, largest=24):
    """Groups of close numbers that overlap, with hubs and noise."""
    rng = np.random.default_rng(0)
    pairs = [rng.integers(nodes, size=(6000, 2)), rng.integers([5, nodes], size=(3000, 2))]
    for start in rng.integers(nodes - largest, size=count):
        size = rng.integers(6, largest)
        pairs.append(start + np.argwhere(rng.random((size, size)) < 0.5))
    return graph_of_pairs(np.vstack(pairs), nodes)


@pytest.fixture
def in_batches(monkeypatch):
    monkeypatch.setattr(sharing, "LEAST_EDGES", 0)


def test_batches_give_one_result_on_any_threads_and_as_good_a_score(monkeypatch):
    graph, shared, share = communities(300, 12_000, 60), [], thorough.parallel_map
    one_by_one = explorer.summarize(graph).metrics["vog_ratio"]
    monkeypatch.setattr(sharing, "LEAST_EDGES", 0)
    monkeypatch.setattr(thorough, "parallel_map", lambda *a: shared.append(len(share(*a))))
    results = []
    for threads in (1, 2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        summary = explorer.summarize(graph)
        results.append((oracle.listed(summary.items), summary.metrics))
        assert shared.count(threads) > 10
    assert results[0] == results[1] == results[2]
    assert summary.metrics["vog_ratio"] < 1.003 * one_by_one


@pytest.mark.parametrize("room", [None, 4000])
def test_the_cover_counts_the_blocks_even_if_batches_overflow(in_batches, room):
    graph = communities()
    search = thorough.Search(graph, 0.5, 0)
    search._batch = search._batch._replace(listings=search._batch.listings[:room])
    counts = np.zeros((graph.node_count,) * 2, np.uint8)
    for kind, parts in oracle.listed(search.attempt(silent)):
        if kind not in (Kind.STAR, Kind.CHAIN):
            counts[np.ix_(parts[0], parts[-1])] += 1
            counts[np.ix_(parts[-1], parts[0])] += len(parts) == 2
    tails = np.repeat(np.arange(graph.node_count), graph.degrees)
    expected = counts[tails, graph.indices]
    assert expected.mean() > 0.5
    assert np.array_equal(search._priced.cover // ONE_BLOCK, expected)
    assert np.array_equal(search._priced.open_degree, np.bincount(tails, expected == 0, 6000))


@pytest.mark.parametrize("seed", range(20))
def test_assessing_ahead_keeps_the_scores_exact(in_batches, seed):
    rng = np.random.default_rng(seed)
    graph = graph_of_pairs(rng.integers(60, size=(400, 2)), 60)
    ranked = best_first_summary(graph, oracle.random_items(60, seed), keep_all=True)
    replayed = StructureSummary.of(graph, ranked.items)
    assert ranked.metrics == replayed.metrics
    assert np.array_equal(ranked.edge_owner, replayed.edge_owner)
    for key, column in replayed.columns.items():
        assert np.array_equal(ranked.columns[key], column)


def test_leaving_out_isolated_nodes_changes_nothing(monkeypatch):
    graph = graph_of_pairs(communities(60, 1000).edges * 256, 256_000)
    without = explorer.summarize(graph)
    rows = thorough.Rows(graph.indptr, graph.indices)
    monkeypatch.setattr(thorough, "_linked", lambda _: (None, rows))
    assert oracle.listed(explorer.summarize(graph).items) == oracle.listed(without.items) != []
