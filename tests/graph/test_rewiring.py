import networkx as nx
import numpy as np
import pandas as pd
import pytest

import explorer
from explorer.graph.rewiring import rewired
from explorer.graph.sides import apparent_sides


def pairs(graph):
    return set(map(tuple, graph.edges.tolist()))


@pytest.mark.parametrize("seed", range(3))
def test_every_degree_stays_and_the_edges_move(seed):
    graph = explorer.load(nx.powerlaw_cluster_graph(300, 3, 0.8, seed=seed))
    other = rewired(graph, seed)
    assert (other.degrees == graph.degrees).all() and not apparent_sides(graph).any()
    assert len(pairs(other) & pairs(graph)) < 0.15 * graph.edge_count
    assert pairs(other) == pairs(rewired(graph, seed)) != pairs(rewired(graph, seed + 1))


@pytest.mark.parametrize("mixed", [False, True])
def test_sides_stay_whichever_way_the_rows_are_written(mixed):
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.integers(100, size=600), rng.integers(100, 130, size=600)])
    graph = explorer.load(rng.permuted(rows, axis=1) if mixed else rows)
    other = rewired(graph)
    is_shop = np.array(other.ids.to_pylist(), int) >= 100
    assert (is_shop[other.edges].sum(1) == 1).all() and (other.degrees == graph.degrees).all()
    assert len(pairs(other) & pairs(graph)) < 0.4 * graph.edge_count


def test_each_node_keeps_its_links_to_each_mode():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({c: [f"{c}{v}" for v in rng.integers(40, size=200)] for c in "abc"})
    graph = explorer.load(frame, source="a", target="b,c")
    is_b = np.array(graph.attributes["mode"].to_pylist()) == "b"
    assert (rewired(graph).adjacency @ (is_b * 1) == graph.adjacency @ (is_b * 1)).all()


def test_a_directed_graph_keeps_links_in_and_out():
    graph = explorer.load(nx.gnp_random_graph(60, 0.15, seed=1, directed=True))
    other = rewired(graph)
    for end in ("source", "target"):
        assert sorted(getattr(other.links, end)) == sorted(getattr(graph.links, end))
    assert (other.degrees == graph.degrees).all() and pairs(other) != pairs(graph)


@pytest.mark.parametrize("network", [nx.empty_graph(3), nx.path_graph(2), nx.complete_graph(5)])
def test_a_graph_that_its_degrees_fix_stays_as_it_is(network):
    graph = explorer.load(network)
    assert pairs(rewired(graph)) == pairs(graph)
