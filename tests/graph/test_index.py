"""Each look-up gives what a pass over everything gives."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.graph import graph_of_pairs, index, nearby, search
from explorer.graph.lookup import node_with_id

numbers = st.lists(st.integers(0, 12), max_size=200).map(lambda own: np.array(own, np.int32))
some_nodes = st.lists(st.integers(0, 39), unique=True).map(lambda own: np.array(own, np.int64))


@pytest.fixture(autouse=True, scope="module")
def _as_if_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "_SEARCHED_FROM", 2)
        patch.setattr(search, "NODES_AT_ONCE", 3)
        yield


@given(numbers, st.integers(-3, 60), st.integers(0, 60))
def test_a_stretch_of_the_least_is_that_of_a_stable_sort(keys, start, end):
    expected = np.argsort(keys, kind="stable")[start:end]
    assert index.least(keys, end, start).tolist() == expected.tolist()


@given(some_nodes, numbers, st.sampled_from([1, 1000]))
def test_places_are_found_among_few_nodes_and_many(nodes, drawn, spacing):
    wanted = nodes[drawn[drawn < len(nodes)]] * spacing
    assert (nodes[index.places_in(nodes * spacing, wanted)] * spacing == wanted).all()


@given(st.integers(0, 99), some_nodes, some_nodes, st.integers(1, 40))
def test_what_is_near_some_nodes_is_what_the_whole_matrix_has(seed, rows, columns, most):
    pairs = np.random.default_rng(seed).integers(0, 37, (150, 2))
    graph = graph_of_pairs(np.vstack([pairs, [[5, node] for node in range(37)]]), 40)
    columns = columns[:most]  # a hub's list is searched for a few
    block = graph.adjacency.toarray()[rows][:, columns]
    assert np.array_equal(nearby.adjacency_between(graph, rows, columns).toarray(), block)
    assert np.array_equal(nearby.edges_into(graph, rows, columns), block.sum(1))
    first, second = np.indices((40, 40)).reshape(2, -1)
    linked = nearby.link_lists(graph).holds(first, second)
    assert np.array_equal(np.column_stack([first, second])[linked], graph.edges)


names = st.text("abİÉé10 ", min_size=1, max_size=4).filter(lambda name: name == name.strip())


@given(st.lists(st.tuples(names, names), min_size=1, max_size=20), names | st.just(""))
def test_a_search_finds_every_name_that_holds_the_text(pairs, text):
    network = nx.Graph(pairs)
    nx.set_node_attributes(network, {node: f"{node[::-1]}b" for node in network}, "label")
    graph, text = explorer.load(network), text.replace("İ", "i").lower()
    every = np.arange(graph.node_count)
    called = [
        {name.replace("İ", "i").lower() for name in own}
        for own in zip(graph.ids_of(every), graph.names_of(every), strict=True)
    ]
    found = [node for node in every if any(text in name for name in called[node])]
    found.sort(key=lambda node: -graph.degrees[node])
    assert search.all_matches(graph, text).tolist() == found
    found.sort(key=lambda node: text not in called[node])
    best = search.best_matches(graph, text)
    assert (best.nodes.tolist(), best.is_all) == (found, True)
    assert [node_with_id(graph, own) for own in graph.ids_of(every)] == every.tolist()
    assert node_with_id(graph, "2") is None


def test_of_very_many_matches_the_exact_one_is_still_first(monkeypatch):
    monkeypatch.setattr(search, "ENOUGH", 2)
    graph = explorer.load(nx.Graph([*nx.complete_graph(range(10, 20)).edges, (1, 10)]))
    found = search.best_matches(graph, "1")
    assert (graph.ids_of(found.nodes[:2]), found.is_all) == (["1", "10"], False)
