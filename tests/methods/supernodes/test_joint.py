"""AGSUMMARY and the LSH search, which lower one cost."""

from collections import Counter
from itertools import combinations, product

import networkx as nx
import numba
import numpy as np
import pytest
from hypothesis import given, settings

import explorer
from explorer.graph import graph_of_pairs
from explorer.methods.node_attributes import coded
from explorer.methods.supernodes.joint import buckets, lsh
from explorer.methods.supernodes.joint.agsummary import best_merge
from explorer.methods.supernodes.joint.cost import new_tally
from explorer.methods.supernodes.lossless_cost import load_nearby, merge, most_saved, new_state
from tests.methods.attributes.labelled import id_groups, labelled_graphs, with_attributes
from tests.support import from_networkx

both_methods = pytest.mark.parametrize("method", ["agsummary", "lsh"])


def slow_cost(graph, group):
    sizes = Counter(group.tolist())
    blocks = Counter(tuple(sorted(pair)) for pair in group[graph.edges].tolist())
    cost = 0
    for (p, q), edges in blocks.items():
        cells = sizes[p] * (sizes[p] - 1) // 2 if p == q else sizes[p] * sizes[q]
        cost += min(edges, 1 + cells - edges)
    for column, p in product(graph.attributes.values(), sizes):
        cost += 1 + sizes[p] - max(Counter(column.filter(group == p).to_pylist()).values())
    return cost


def falls(graph, group):
    """Of merging each two groups within two hops of each other."""
    near = nx.empty_graph(set(group.tolist()))
    near.add_edges_from((p, q) for p, q in group[graph.edges].tolist() if p != q)
    cost = slow_cost(graph, group)
    pairs = nx.power(near, 2).edges
    return [cost - slow_cost(graph, np.where(group == p, q, group)) for p, q in pairs]


@both_methods
@settings(max_examples=40)
@given(labelled_graphs())
def test_the_saved_file_gives_back_edges_and_attributes(method, graph):
    summary = explorer.summarize(graph, method, attributes="team,floor")
    saved, network = summary.to_dict(), nx.Graph()
    groups = saved["supernodes"]
    for p, q, _ in saved["superedges"]:
        network.add_edges_from(
            combinations(groups[p], 2) if p == q else product(groups[p], groups[q])
        )
    network.add_edges_from(saved["corrections"]["add"])
    network.remove_edges_from(saved["corrections"]["remove"])
    assert sorted(sorted(map(int, edge)) for edge in network.edges) == graph.edges.tolist()

    values = {
        (node, title): own[p]
        for title, own in saved["attribute_values"].items()
        for p, group in enumerate(groups)
        for node in group
    }
    values |= {(node, title): value for node, title, value in saved["attribute_corrections"]}
    for title, column in graph.attributes.items():
        assert [values[node, title] for node in graph.ids.to_pylist()] == column.to_pylist()
    assert summary.metrics["attribute_corrections"] == len(saved["attribute_corrections"])
    assert summary.metrics["joint_cost"] == slow_cost(graph, summary.group)
    assert summary.metrics["joint_ratio"] <= 1


@settings(max_examples=25)
@given(labelled_graphs())
def test_agsummary_starts_with_the_largest_fall_and_ends_when_there_is_none(graph):
    n = graph.node_count
    state, tally = new_state(graph), new_tally([coded(graph, t) for t in graph.attributes], n)
    first = max(best_merge(state, tally, u)[0] for u in range(n))
    assert first == max([0, *falls(graph, np.arange(n))])
    summary = explorer.summarize(graph, "agsummary", attributes="team,floor")
    assert max(falls(graph, summary.group), default=0) <= 0


@pytest.mark.parametrize("density", [0.15, 0.5, 0.85])
def test_no_merge_saves_more_than_its_bound(density):
    graph, rng = from_networkx(nx.gnp_random_graph(16, density, 0)), np.random.default_rng(0)
    state = new_state(graph)
    while len(live := np.unique(state.groups.of).tolist()) > 1:
        group = state.groups.of
        for u in live:
            load_nearby(state, u, 0.0)
            for v in set(state.nearby.touched[: state.nearby.lengths[0]].tolist()) - {u}:
                after = slow_cost(graph, np.where(group == v, u, group))
                assert slow_cost(graph, group) - after <= most_saved(state, u, v)
        merge(state, *rng.choice(live, 2, replace=False))


@settings(max_examples=40)
@given(labelled_graphs())
def test_lsh_merges_the_prefix_that_lowers_the_cost_most(graph):
    n = graph.node_count
    state, tally = new_state(graph), new_tally([coded(graph, t) for t in graph.attributes], n)
    count = min(n, 7)
    length, _ = lsh._best_prefix(state, tally, np.arange(n), count, np.zeros(n, np.int32))
    costs = [slow_cost(graph, np.maximum(np.arange(n), last)) for last in range(count)]
    assert length == 1 + np.argmin(costs)


@both_methods
def test_without_attributes_the_cost_is_the_lossless_cost(method):
    graph = from_networkx(nx.les_miserables_graph())
    summary = explorer.summarize(graph, method)
    assert summary.metrics["joint_cost"] == round(summary.metrics["lossless_ratio"] * 254) < 190
    assert "no node attributes" in summary.notes[0]


@both_methods
def test_attributes_part_nodes_whose_links_are_the_same(method):
    graph = with_attributes(from_networkx(nx.star_graph(20)), team=["hub", *["red", "blue"] * 10])
    graph = with_attributes(graph, **dict.fromkeys("abc", graph.attributes["team"].to_pylist()))
    summary = explorer.summarize(graph, method)
    teams = [range(1), range(1, 21, 2), range(2, 21, 2)]
    assert id_groups(summary) == {frozenset(map(str, team)) for team in teams}


def test_agsummary_refuses_a_large_hub_and_names_the_way_on():
    graph = graph_of_pairs([(0, leaf) for leaf in range(1, 12_001)], 12_001)
    with pytest.raises(explorer.UserError, match=r"12,000 edges at one node.*lsh"):
        explorer.summarize(graph, "agsummary")


def test_lsh_groups_many_unlinked_nodes_by_their_values():
    graph = with_attributes(graph_of_pairs([(0, 1)], 302), team=["a", "b", *["c", "d", "e"] * 100])
    groups = id_groups(explorer.summarize(graph, "lsh"))
    assert {frozenset(map(str, range(first, 302, 3))) for first in (2, 3, 4)} <= groups


def test_lsh_gives_one_result_when_threads_look_for_the_turns(monkeypatch):
    graph, found = from_networkx(nx.relaxed_caveman_graph(60, 8, 0.2, seed=0)), []
    alone = explorer.summarize(graph, "lsh").metrics["joint_cost"]
    monkeypatch.setattr(lsh, "_GROUPS_PER_STEP", 50)
    monkeypatch.setattr(lsh, "_GROUPS_PER_TASK", 10)
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        found.append(explorer.summarize(graph, "lsh").to_dict())
    assert found[0] == found[1]
    assert found[0]["metrics"]["joint_cost"] <= 1.05 * alone


@pytest.mark.parametrize("shared", [4, 8, 12])
def test_sets_share_a_band_as_often_as_their_similarity_says(shared):
    """In each of many copies, two nodes have `shared` of 12 neighbours in common."""
    copies, own = 1500, (12 - shared) // 2
    one = [(0, 2 + v) for v in range(12 - own)] + [(1, 2 + v) for v in range(own, 12)]
    pairs = np.array(one) + 14 * np.arange(copies)[:, None, None]
    graph, nodes = graph_of_pairs(pairs, 14 * copies), np.arange(14 * copies)
    tally, rng = new_tally([], len(nodes)), np.random.default_rng(0)
    hashed = buckets.hashed(new_state(graph), tally, nodes, rng)
    keys = np.take_along_axis(hashed.entries >> 32, hashed.place, 1)[:, hashed.groups.argsort()]
    expected = 1 - (1 - (shared / 12) ** buckets.ROWS) ** buckets.BANDS
    found = (keys[:, ::14] == keys[:, 1::14]).any(0).mean()
    assert found == pytest.approx(expected, abs=0.04 * (shared < 12))
