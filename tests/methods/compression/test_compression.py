from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.methods.compression.dedensify import compress
from explorer.summaries.directed import arc_matrix
from tests.methods.arcs import graph_of, links_of
from tests.support import needs_shared, shared_graph

both_methods = pytest.mark.parametrize("method", ["dedensify", "virtual-nodes"])


def from_lists(lists):
    return graph_of([(source, target) for source, own in lists.items() for target in own])


@st.composite
def copying_graphs(draw):
    """Nodes that copy parts of a few lists, so that patterns nest and overlap."""
    n = draw(st.integers(2, 90))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    models = rng.random((3, n)) < 0.25
    matrix = models[rng.integers(0, 3, n)] ^ (rng.random((n, n)) < draw(st.sampled_from([0, 0.03])))
    direction = draw(st.sampled_from(["directed", "unstated", "undirected"]))
    return graph_of([(0, 1), *np.argwhere(matrix).tolist()], direction=direction)


def network_of(graph):
    network = nx.DiGraph(link[:2] for link in links_of(graph))
    network.add_nodes_from(graph.ids.to_pylist())
    return network.to_undirected().to_directed() if graph.direction == "undirected" else network


def paths_in(saved):
    """How many paths join each two real nodes, from the saved file alone."""
    stored = nx.DiGraph(map(tuple, saved["arcs"]))

    def ends(node):
        return [e for to in stored[node] for e in ([to] if isinstance(to, str) else ends(to))]

    return Counter((node, end) for node in stored if isinstance(node, str) for end in ends(node))


def test_the_worked_example_of_dedensification():
    graph = from_lists(
        {"1": "BC", "2": "ABC", "3": "AB6", "4": "ABC", "5": "AB", "6": "5", "A": "6"}
    )
    summary = explorer.summarize(graph, "dedensify", hub_degree=3)
    assert (summary.metrics["arcs_before"], summary.metrics["arcs_after"]) == (15, 14)
    assert summary.items.id_parts(graph) == [[["2", "4"], ["A", "B", "C"]]]
    assert graph.ids_of(summary.compressed.pointing_to(graph.index_of("AB")).nodes) == list("2345")


def test_the_worked_example_of_virtual_nodes():
    common = [1, 2, 3, 5, 6, 10]
    graph = from_lists(
        {13: [1, 2, 3, 8], 23: [*common, 12, 15], 64: [*common, 12, 15], 43: [*common, 22, 31]}
        | {55: [1, 2, 3, 5], 102: [1, 2, 3, 20], 204: [1, 7, 8, 9], 431: [*common, 21, 31, 67]}
    )
    summary = explorer.summarize(graph, "virtual-nodes")
    first, second, third = summary.items.id_parts(graph)
    assert first == [["23", "43", "64", "431"], list(map(str, common))]
    assert second[1] == ["1", "2", "3"]
    # Those two leave 30 of the 49. The twins 23 and 64 then still share three links.
    assert third[0] == ["23", "64"]
    assert summary.columns["arcs_saved"].tolist() == [14, 5, 1]
    assert (summary.metrics["arcs_before"], summary.metrics["arcs_after"]) == (49, 29)


@both_methods
@given(graph=copying_graphs())
def test_every_arc_is_exactly_one_path(method, graph):
    summary, network = explorer.summarize(graph, method), network_of(graph)
    saved = summary.to_dict()
    assert paths_in(saved) == Counter(list(network.edges))
    assert not (summary.compressed.rebuilt() != arc_matrix(graph)).nnz
    assert sum(own["arcs_saved"] for own in saved["added_nodes"]) == network.size() - len(
        saved["arcs"]
    )
    routed = set()
    for own in saved["added_nodes"]:
        assert own["arcs_saved"] > 0
        assert all(network.has_edge(u, v) for u in own["sources"] for v in own["targets"])
        routed |= {frozenset((u, v)) for u in own["sources"] for v in own["targets"]}
    assert {frozenset(graph.ids_of(e)) for e in graph.edges[summary.explained_edges()]} == routed


@both_methods
@given(graph=copying_graphs())
def test_queries_on_the_compressed_graph_give_the_true_answers(method, graph):
    compressed, network = explorer.summarize(graph, method).compressed, network_of(graph)
    ids, true = graph.ids.to_pylist(), nx.pagerank(network, tol=1e-12, max_iter=500)
    assert compressed.pagerank() == pytest.approx([true[node] for node in ids], abs=1e-6)
    for centre, name in enumerate(ids):
        targets = compressed.targets_of(centre)
        assert sorted(graph.ids_of(targets)) == sorted(network[name])
        hubs = graph.ids_of(targets[::3])
        pointing = [node for node in ids if all(hub in network[node] for hub in hubs)]
        assert graph.ids_of(compressed.pointing_to(targets[::3]).nodes) == pointing


@given(graph=copying_graphs(), degree=st.integers(3, 20))
def test_dedensify_finds_the_groups_that_networkx_finds(graph, degree):
    network = nx.relabel_nodes(network_of(graph), lambda node: f"{node},")
    theirs, compressors = nx.dedensify(network, degree - 1)  # its hubs are above its threshold
    summary = explorer.summarize(graph, "dedensify", hub_degree=degree)
    ours = {frozenset(f"{n}," for n in parts[0]) for parts in summary.items.id_parts(graph)}
    assert ours == {frozenset(theirs.predecessors(node)) for node in compressors}
    assert len(summary.arcs) == theirs.size()


@given(graph=copying_graphs())
def test_the_open_hub_degree_is_the_best_tried_and_is_recorded(graph):
    summary = explorer.summarize(graph, "dedensify")
    sizes = [
        len(compress(arc_matrix(graph), d)[0]) for d in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
    ]
    assert len(summary.arcs) == min(sizes)
    assert explorer.summarize(graph, "dedensify", **summary.options).to_dict() == summary.to_dict()


@needs_shared
@both_methods
def test_a_real_graph_is_rebuilt_exactly(method):
    graph = shared_graph("reactome")
    summary = explorer.summarize(graph, method)
    assert summary.metrics["arc_ratio"] < 0.95
    assert not (summary.compressed.rebuilt() != graph.adjacency).nnz
    assert summary.metrics["pagerank_difference"] < 1e-12
    assert {row[2] for row in summary.exhibits[0]["rows"]} == {"yes"}
