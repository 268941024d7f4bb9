from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.graph import graph_of_pairs
from explorer.methods.supernodes import navlakha
from explorer.methods.supernodes.apxmdl import within_error
from explorer.methods.supernodes.lossless_cost import new_state
from explorer.methods.supernodes.objectives import ENTRIES, Objective
from explorer.methods.supernodes.search import Search
from explorer.progress import silent
from explorer.summaries.supernodes import SupernodeSummary
from tests.methods.supernodes.examples import G8, G8_NODE, blocks, groups_of, lettered, replayed
from tests.support import from_networkx, small_graphs

STRATEGIES = ["fast", "greedy", "randomized"]


def lossless(graph, **options):
    return explorer.summarize(graph, "lossless", **options)


def size(summary):
    return summary.metrics["superedges"] + summary.metrics["corrections"]


def pair(letters, node=G8_NODE):
    return [node[letter] for letter in letters]


def slow_saving(graph, labels, u, v):
    def cost(labels, node):
        every = blocks(graph, groups_of(labels))
        return sum(min(e, 1 + c - e) for p, q, e, c in every if node in p or node in q)

    apart = cost(labels, u) + cost(labels, v)
    return (apart - cost(np.where(labels == labels[v], labels[u], labels), u)) / apart


def slow_best_saving(graph, labels):
    member = (labels[:, None] == labels).astype(int)
    step = member @ graph.adjacency.toarray() @ member
    near = step + step @ step
    pairs = combinations([group[0] for group in groups_of(labels)], 2)
    return max((slow_saving(graph, labels, u, v) for u, v in pairs if near[u, v]), default=0)


def g8_after(merges):
    return list(replayed(8, lossless(G8, strategy="greedy").merges))[merges]


def test_greedy_on_the_papers_example():
    merges = lossless(G8, strategy="greedy").merges
    assert np.sort(merges[:3]).tolist() == [pair("bc"), pair("gh"), pair("ef")]
    steps = list(replayed(8, merges))
    assert steps[4][G8_NODE["a"]] == steps[4][G8_NODE["b"]]
    savings = [
        slow_saving(G8, labels, *merge) for labels, merge in zip(steps, merges, strict=False)
    ]
    assert savings == pytest.approx([1 / 2, 3 / 7, 1 / 3, 1 / 5])
    summaries = [SupernodeSummary.of(G8, labels, "lossless") for labels in steps]
    assert [size(summary) for summary in summaries] == [11, 10, 7, 6, 6]
    assert sorted(summaries[3].added.tolist()) == [pair("ae"), pair("dh")]
    assert len(summaries[3].removed) == 0
    best = navlakha.best_partner(new_state(G8), G8_NODE["f"], 8)
    assert best == (2 / 5, G8_NODE["e"])


def test_pairing_up_takes_the_better_partner():
    # Node 1 gains with 0, but more with 2. A leaf each keeps their neighbours from being twins.
    around = {0: range(3, 9), 1: range(5, 17), 2: range(7, 17)}
    edges = [(u, v) for u in around for v in around[u]] + [(v, v + 14) for v in range(3, 17)]
    search = Search(graph_of_pairs(edges, 31), 0)
    search.pair_up(Objective(ENTRIES, 1.0, -0.01), 1, silent)
    labels = search.labels()
    assert labels[0] != labels[1] == labels[2]


def test_nine_edges_cost_three():
    graph, node = lettered("1a 1d 1f 2c 3a 3d 3f 6d 6f")
    assert size(lossless(graph)) == 3
    summary = SupernodeSummary.of(graph, np.array([0, 1, 0, 0, 2, 3, 2, 2]), "lossless")
    assert summary.removed.tolist() == [pair("6a", node)]
    assert summary.added.tolist() == [pair("2c", node)]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_complete_bipartite_graph_costs_one(strategy):
    summary = lossless(from_networkx(nx.complete_bipartite_graph(5, 5)), strategy=strategy)
    assert (len(summary.items), size(summary)) == (2, 1)


@given(small_graphs(), st.sampled_from(STRATEGIES))
def test_the_graph_is_rebuilt_exactly(graph, strategy):
    summary = lossless(graph, strategy=strategy)
    assert np.array_equal(summary.rebuilt_edges(), graph.edges)
    assert size(summary) <= graph.edge_count


@given(small_graphs(9))
def test_greedy_always_takes_the_best_pair(graph):
    merges = lossless(graph, strategy="greedy").merges
    steps = list(replayed(graph.node_count, merges))
    for labels, merge in zip(steps, merges, strict=False):
        assert slow_saving(graph, labels, *merge) == slow_best_saving(graph, labels) > 0
    assert slow_best_saving(graph, steps[-1]) <= 0


@given(small_graphs(10), st.integers(0, 9))
def test_randomized_merges_only_at_a_saving(graph, seed):
    summary = lossless(graph, strategy="randomized", seed=seed)
    steps = list(replayed(graph.node_count, summary.merges))
    for labels, merge in zip(steps, summary.merges, strict=False):
        assert slow_saving(graph, labels, *merge) > 0
    assert sorted(groups_of(steps[-1])) == sorted(groups_of(summary.group))


def test_no_group_of_randomized_swallows_the_graph():
    graph = from_networkx(nx.powerlaw_cluster_graph(1500, 4, 0.3, 0))
    assert lossless(graph, strategy="randomized").items.sizes.max() < 100


def test_apxmdl_on_the_papers_example():
    summary = SupernodeSummary.of(
        G8, g8_after(3), "lossless", store=partial(within_error, epsilon=0.5)
    )
    assert summary.added.tolist() == [pair("dh")]


@given(small_graphs(), st.sampled_from([0.1, 0.34, 0.5, 0.8, 1.0]))
def test_no_node_errs_by_more_than_epsilon(graph, epsilon):
    summary, exact = lossless(graph, epsilon=epsilon), lossless(graph)
    rebuilt = graph_of_pairs(summary.rebuilt_edges(), graph.node_count)
    wrong = abs(rebuilt.adjacency - graph.adjacency).toarray().sum(axis=1)
    assert (wrong <= epsilon * graph.degrees).all()
    assert summary.metrics["wrong_pairs"] == wrong.sum() / 2
    assert summary.metrics["stored_ratio"] * graph.edge_count == pytest.approx(size(summary))
    assert size(summary) <= size(exact)


def test_a_superedge_goes_if_all_its_members_can_spare_it():
    summary = lossless(from_networkx(nx.complete_bipartite_graph(3, 3)), epsilon=1)
    assert (size(summary), summary.metrics["wrong_pairs"]) == (0, 9)


@pytest.mark.parametrize("strategy", ["greedy", "randomized"])
def test_the_published_searches_state_their_limit(strategy):
    with pytest.raises(explorer.UserError, match=r"limited to .* 'strategy' to fast"):
        lossless(graph_of_pairs([(0, v) for v in range(1, 30_000)], 30_000), strategy=strategy)


def test_groups_around_hubs_get_more_rounds(monkeypatch):
    rng = np.random.default_rng(0)
    odds = np.arange(1, 4001) ** -1.1
    ends = rng.integers(4000, size=25_000), rng.choice(4000, 25_000, p=odds / odds.sum())
    graph = graph_of_pairs(np.column_stack(ends), 4000)
    with_more = explorer.summarize(graph, "lossless").metrics["lossless_ratio"]
    monkeypatch.setattr("explorer.methods.supernodes.lossless._STILL_GROWING", 1)
    assert with_more < explorer.summarize(graph, "lossless").metrics["lossless_ratio"]
