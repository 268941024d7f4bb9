"""The nested block model: its moves against the exact length, and what it finds."""

import csv

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.algorithms.grouping import compacted
from explorer.graph import graph_of_pairs
from explorer.methods.supernodes.nested import nest as nest_module
from explorer.methods.supernodes.nested import search, sharing
from explorer.methods.supernodes.nested.nest import Nest
from explorer.methods.supernodes.search import Search
from explorer.summaries.hierarchy import HierarchySummary
from explorer.summaries.hierarchy.outline import outline
from tests.summaries.hierarchy_oracle import plain_nats
from tests.support import SHARED, needs_shared, shared_module, small_graphs


def planted(widths, degrees, seed=0):
    """Nodes in nested runs of these widths, with about so many links within each."""
    rng, n, pairs = np.random.default_rng(seed), widths[-1], []
    for width, degree in zip(widths, degrees, strict=True):
        u = rng.integers(n, size=int(n * degree / 2))
        pairs.append(np.column_stack([u, u // width * width + rng.integers(width, size=len(u))]))
    return graph_of_pairs(np.vstack(pairs), n)


def random_nest(seed):
    graph = planted((15, 60), (5, 3), seed)
    engine, rng = Search(graph, seed, by_degree=True), np.random.default_rng(seed)
    ground = search._ground(engine, engine.units.size > 0)
    levels = [compacted(rng.integers(12, size=len(ground.units.size))), rng.integers(4, size=12)]
    nest = Nest.of(ground, ground.units, [levels[0], levels[1].astype(np.int32)])
    return graph, np.cumsum(engine.units.size > 0)[engine.unit_of] - 1, nest


@pytest.mark.parametrize("seed", range(5))
def test_the_search_measures_as_the_exact_length_does(seed):
    graph, unit_of, before = random_nest(seed)
    after = before.halved(2, 1)[0].moved([0, 0], 6)
    exact = [plain_nats(graph.edges, [n.group[unit_of], *n.levels[1:]]) for n in (before, after)]
    # Szekeres's estimate is a little off for each small group.
    assert before.nats - after.nats == pytest.approx(exact[0] - exact[1], abs=0.15 * after.count)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_lowest", [True, False])
def test_a_move_among_siblings_gains_what_it_was_rated(seed, is_lowest):
    nest = random_nest(seed)[2]
    nest = nest if is_lowest else nest.above
    each = np.arange(nest.count, dtype=np.int32)
    target, gain = nest.best_moves(nest.members, nest.group, each, 3)
    parent, is_last = nest.above.group, np.bincount(nest.group)[nest.group] == 1
    tried = np.flatnonzero(
        (target != nest.group) & (parent[target] == parent[nest.group]) & ~is_last
    )
    assert len(tried)
    for v in tried:
        group = nest.group.copy()
        group[v] = target[v]
        moved = Nest.of(nest.ground, nest.members, [group, *nest.levels[1:]])
        assert gain[v] == pytest.approx(nest.nats - moved.nats, abs=1e-6)


@pytest.fixture
def in_batches(monkeypatch):
    """As on a large graph."""
    monkeypatch.setattr(nest_module, "_SHARED_WORK", 2000)
    monkeypatch.setattr(sharing, "LEAST_WORK", 500)


@pytest.mark.parametrize("seed", range(3))
def test_moves_in_batches_keep_the_counts_exact(seed, in_batches):
    before = random_nest(seed)[2]
    after = before.moved([3, 1, 0], 6)
    recounted = Nest.of(after.ground, after.members, after.levels)
    assert (after.group != before.group).mean() > 0.3
    assert all(map(np.array_equal, after.groups, recounted.groups))


def test_batches_find_the_groups_and_the_same_on_any_number_of_threads(in_batches, monkeypatch):
    graph, found = planted((30, 120, 480), (12, 4, 1)), []
    for threads in (1, 2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        found.append(explorer.summarize(graph, "map").to_dict())
    assert found[0] == found[1] == found[2]
    truth = HierarchySummary.of(graph, np.arange(480) // 30, [np.arange(16) // 4])
    assert found[0]["metrics"]["map_nats"] <= truth.metrics["map_nats"] + 1e-6


@pytest.mark.parametrize(("nodes", "degree"), [(100, 4), (1000, 3), (1000, 12), (150, 60)])
def test_a_random_graph_is_one_group_and_says_so(nodes, degree):
    summary = explorer.summarize(planted((nodes,), (degree,)), "map")
    assert len(summary.to_dict()["supernodes"]) == 1
    assert summary.metrics["map_ratio"] == 1
    assert "one group" in summary.verdict()


def test_a_planted_hierarchy_comes_back():
    summary = explorer.summarize(planted((30, 120, 480, 1920), (12, 4, 1.5, 0.3)), "map")
    group = summary.group
    for width, parent in zip((30, 120, 480), [None, *summary.parents], strict=False):
        group = group if parent is None else np.array(parent)[group]
        runs = group.reshape(-1, width)
        usual = [np.bincount(run).argmax() for run in runs]
        assert len(set(usual)) == len(runs) == group.max() + 1
        assert (runs == np.array(usual)[:, None]).mean() > 0.99
    assert len(summary.parents) >= 2 and summary.verdict() is None


@pytest.mark.parametrize("seed", range(3))
def test_faint_groups_are_found(seed):
    graph = planted((500, 2000), (4, 1.5), seed)
    truth = HierarchySummary.of(graph, np.arange(2000) // 500, [])
    assert explorer.summarize(graph, "map").metrics["map_nats"] <= truth.metrics["map_nats"]


def test_nodes_without_edges_stay_apart_and_cost_nothing():
    graph = planted((30, 120, 480), (12, 4, 1))
    padded = explorer.summarize(graph_of_pairs(graph.edges, 490), "map")
    assert np.flatnonzero(padded.group == padded.group[-1]).tolist() == list(range(480, 490))
    assert padded.metrics["map_nats"] == pytest.approx(
        plain_nats(graph.edges, [padded.group, *map(np.array, padded.parents)])
    )


@given(st.integers(1, 1500), st.integers(1, 60), st.integers(0, 99))
def test_any_hierarchy_opens_on_ten_to_forty_regions(count, branching, seed):
    rng, parents, below = np.random.default_rng(seed), [], count
    for _ in range(rng.integers(4)):
        parents.append(compacted(rng.integers(max(below // branching, 1), size=below)))
        below = parents[-1].max() + 1
    above, leaf = outline(rng.integers(1, 1000, count), parents)
    parts = np.bincount(above + 1, minlength=len(above) + 1)
    assert min(count, 10) <= parts[0] and parts.max() <= 40
    assert sorted(leaf) == np.flatnonzero(parts[1:] == 0).tolist()


@given(small_graphs(), st.integers(0, 99))
def test_any_hierarchy_has_the_exact_length(graph, seed):
    rng = np.random.default_rng(seed)
    group, parents = rng.integers(6, size=graph.node_count), [rng.integers(3, size=6)]
    summary = HierarchySummary.of(graph, group, parents)
    assert summary.is_sound()
    for item, share in enumerate(summary.columns["inner_share"]):
        inside = np.isin(graph.edges, summary.items.nodes(item))
        assert share == pytest.approx(2 * inside.all(1).sum() / max(inside.sum(), 1))
    assert summary.metrics["map_nats"] == pytest.approx(plain_nats(graph.edges, [group, *parents]))


@needs_shared
@pytest.mark.parametrize("name", ["choc", "powergrid", "facebook"])
def test_real_graphs_are_described_as_briefly_as_by_graph_tool(name):
    path = SHARED / "graphs" / f"{name}.tsv.gz"
    summary = explorer.summarize(explorer.load(path), "map")
    scores = shared_module("map_referee").score(path, summary.to_dict())
    assert {key: summary.metrics[key] for key in scores} == pytest.approx(scores, rel=1e-7)
    with (SHARED / "peers.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        (peer,) = (row for row in rows if (row["method"], row["graph"]) == ("map", name))
    assert scores["map_ratio"] <= float(peer["score"])
