from collections import defaultdict
from itertools import combinations

import networkx as nx
import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer import UserError, summarize
from explorer.graph import graph_of_pairs
from explorer.methods.motifs import cliques
from tests.support import SHARED, from_networkx, needs_shared, small_graphs, to_networkx


def motifs_of(summary):
    items = summary.items
    return [(items.kind(i).key, [p.tolist() for p in items.parts(i)]) for i in range(len(items))]


def slow_motifs(graph, fans, connectors, cliques, min_leaves, min_spans, min_clique):
    """The rules as they are written, in the order in which they apply."""
    twins = defaultdict(list)
    for node in sorted(graph):
        twins[tuple(sorted(graph[node]))].append(node)
    found, taken = [], set()
    for around, nodes in sorted(twins.items()):
        if fans and len(around) == 1 and len(nodes) >= min_leaves:
            found.append(("fan", [list(around), nodes]))
            taken.update(nodes)
    for around, nodes in sorted(twins.items(), key=lambda t: (-len(t[1]), -len(t[0]), t[1])):
        if connectors and len(around) > 1 and len(nodes) >= min_spans and taken.isdisjoint(around):
            found.append(("connector", [list(around), nodes]))
            taken.update(nodes)
    while cliques:
        left = map(sorted, nx.find_cliques(graph.subgraph(set(graph) - taken)))
        best = min(left, key=lambda clique: (-len(clique), clique), default=[])
        if len(best) < min_clique:
            break
        found.append(("clique", [best]))
        taken.update(best)
    return found


DEFAULTS = {"fans": True, "connectors": True, "cliques": True}
DEFAULTS |= {"min_leaves": 2, "min_spans": 2, "min_clique": 4}
option_sets = st.fixed_dictionaries(
    dict.fromkeys(["fans", "connectors", "cliques"], st.sampled_from([True, True, False]))
    | dict.fromkeys(["min_leaves", "min_spans"], st.integers(2, 3))
    | {"min_clique": st.integers(3, 5)}
)


@settings(max_examples=200)
@given(small_graphs(), option_sets)
def test_motifs_and_savings_are_those_of_the_written_rules(graph, options):
    summary, drawing = summarize(graph, "motifs", **options), to_networkx(graph)
    expected, claimed, glyph_of = [], set(), np.full(graph.node_count, -1)
    for kind, parts in slow_motifs(drawing, **options):
        nodes, edges = len(drawing), drawing.number_of_edges()
        drawing = nx.relabel_nodes(drawing, dict.fromkeys(parts[-1], parts[-1][0]))
        drawing.remove_edges_from(list(nx.selfloop_edges(drawing)))
        expected.append(((kind, parts), nodes - len(drawing), edges - drawing.number_of_edges()))
        claimed |= {(min(u, v), max(u, v)) for u in parts[0] for v in parts[-1] if u != v}
    expected.sort(key=lambda row: (-row[1], -row[2]))
    for rank, ((_, parts), _, _) in enumerate(expected):
        glyph_of[parts[-1]] = rank

    saved = summary.columns["nodes_saved"], summary.columns["edges_saved"]
    assert list(zip(motifs_of(summary), *saved, strict=True)) == expected
    assert summary.glyph_of.tolist() == glyph_of.tolist()
    assert summary.metrics["nodes_after"] == len(drawing)
    assert summary.metrics["edges_after"] == drawing.number_of_edges()
    assert set(map(tuple, graph.edges[summary.explained_edges()].tolist())) == claimed
    assert summary.notes == ()


def test_cliques_are_exact_when_the_bit_sets_span_several_words():
    network = nx.gnp_random_graph(150, 0.15, seed=1)
    network.add_edges_from(combinations(range(0, 150, 2), 2))
    network.remove_edges_from([(0, 2), (4, 140), (4, 146), (70, 148)])
    found = motifs_of(summarize(from_networkx(network), "motifs"))
    assert sorted(found) == sorted(slow_motifs(network, **DEFAULTS))


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        (nx.complete_bipartite_graph(2, 3), [("connector", [[0, 1], [2, 3, 4]])]),
        (nx.path_graph(2), []),
        (nx.complete_graph(5), [("clique", [[0, 1, 2, 3, 4]])]),
        (nx.star_graph(3), [("fan", [[0], [1, 2, 3]])]),
    ],
)
def test_worked_examples(network, expected):
    summary = summarize(from_networkx(network), "motifs")
    assert motifs_of(summary) == expected
    assert (summary.verdict() is None) == bool(expected)


def test_a_head_may_be_in_a_clique_and_the_saved_form_uses_ids():
    graph = graph_of_pairs([*combinations(range(4), 2), (0, 4), (0, 5)], 6)
    summary = summarize(graph, "motifs")
    assert summary.to_dict()["structures"] == [
        {"type": "clique", "parts": [["0", "1", "2", "3"]], "nodes_saved": 3, "edges_saved": 6},
        {"type": "fan", "parts": [["0"], ["4", "5"]], "nodes_saved": 1, "edges_saved": 1},
    ]
    assert [headline.value for headline in summary.headlines()] == ["67%", "88%", "2"]


@pytest.mark.parametrize(
    "limits",
    [{"STEPS_PER_SEARCH": 1}, {"STEPS_PER_GRAPH": 50_000, "STEPS_PER_EDGE": 0}],
)
def test_a_bounded_search_says_so_and_still_gives_true_cliques(monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(cliques, name, value)
    network = nx.gnp_random_graph(120, 0.8, seed=0)
    summary = summarize(from_networkx(network), "motifs")
    assert "reached its bound" in summary.notes[0]
    assert summary.items.sizes.max() >= 14
    assert summary.items.sizes.min() >= 4
    assert len(set(summary.items.members.tolist())) == len(summary.items.members) > 100
    for _, (members,) in motifs_of(summary):
        assert all(network.has_edge(*pair) for pair in combinations(members, 2))


@given(small_graphs())
def test_sharing_the_owners_among_threads_keeps_the_rules(graph):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cliques, "LEAST_SHARED", 1)
        found = motifs_of(summarize(graph, "motifs"))
    assert sorted(found) == sorted(slow_motifs(to_networkx(graph), **DEFAULTS))


def test_cliques_are_exact_when_nodes_share_their_low_bits():
    """In order of degree, the members of each clique lie 8,192 apart."""
    nodes = np.arange(5 * 8192).reshape(5, -1)
    pairs = np.vstack([nodes[list(pair)].T for pair in combinations(range(5), 2)])
    summary = summarize(graph_of_pairs(pairs, nodes.size), "motifs")
    assert np.array_equal(summary.items.members.reshape(-1, 5), nodes.T)


def test_a_bounded_search_is_the_same_on_any_number_of_threads(monkeypatch):
    for name, value in {"STEPS_PER_GRAPH": 0, "STEPS_PER_TASK": 20_000, "LEAST_SHARED": 16}.items():
        monkeypatch.setattr(cliques, name, value)
    graph, results = (
        graph_of_pairs(np.random.default_rng(0).integers(300, size=(20_000, 2)), 300),
        [],
    )
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        summary = summarize(graph, "motifs")
        results.append(motifs_of(summary))
    assert summary.notes and results[0] == results[1]


def test_a_large_clique_does_not_reach_the_bound():
    summary = summarize(graph_of_pairs(np.argwhere(np.tri(1500, k=-1)), 1500), "motifs")
    assert (summary.items.sizes.tolist(), summary.notes) == ([1500], ())


def test_sizes_are_checked_and_a_huge_one_finds_nothing():
    graph = from_networkx(nx.complete_graph(5))
    with pytest.raises(UserError, match="min-clique"):
        summarize(graph, "motifs", min_clique=2)
    huge = dict.fromkeys(["min_leaves", "min_spans", "min_clique"], 10**30)
    assert len(summarize(graph, "motifs", **huge).items) == 0


@needs_shared
def test_the_senate_splits_into_its_parties_as_the_threshold_rises():
    votes = pd.read_csv(SHARED / "labelled" / "senate2007.edges.csv")
    senators = pd.read_csv(SHARED / "labelled" / "senate2007.nodes.csv", index_col="id")
    pairs = np.column_stack([senators.index.get_indexer(votes[end]) for end in votes.columns[:2]])
    republican = (senators["party"] == "Republican").to_numpy()

    def blocs(threshold):
        graph = graph_of_pairs(pairs[votes["weight"] >= threshold], len(senators))
        summary = summarize(graph, "motifs")
        assert summary.notes == ()
        return [republican[parts[0]] for kind, parts in motifs_of(summary) if kind == "clique"]

    by_threshold = {percent: blocs(percent / 100) for percent in range(0, 101, 5)}
    assert len(by_threshold[0][0]) > 90
    first, second = by_threshold[70][:2]
    assert min(len(first), len(second)) > 30
    assert sorted([first.mean(), second.mean()]) == [0, 1]
