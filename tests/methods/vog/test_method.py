import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.graph import graph_of_pairs
from explorer.summaries.items import Kind
from tests.methods.vog.shapes import one_of_each, structure
from tests.summaries import structure_oracle as oracle
from tests.support import from_networkx, needs_shared, shared_graph, shared_module, small_graphs

SEARCHES = ("thorough", "slashburn")


def found(summary):
    """Each structure's kind and parts, whatever their order."""
    return {
        (kind, frozenset(map(frozenset, parts))) for kind, parts in oracle.listed(summary.items)
    }


def test_all_six_types_are_found():
    graph, structures = one_of_each()
    summary = explorer.summarize(graph)
    assert found(summary) == structures
    assert summary.metrics["explained_share"] == 1


@given(
    small_graphs(max_nodes=40),
    st.sampled_from(SEARCHES),
    st.sampled_from([0.0, 0.5, 0.8, 1.0]),
    st.integers(0, 9),
)
def test_names_are_true_and_every_structure_pays(graph, search, min_density, seed):
    summary = explorer.summarize(graph, search=search, min_density=min_density, seed=seed)
    structures, edges = oracle.listed(summary.items), oracle.edge_set(graph)
    for kind, parts in structures:
        cells = oracle.drawn_cells(kind, parts)
        assert len(set().union(*parts)) == sum(map(len, parts))
        assert len(cells & edges) / len(cells) >= min_density
        if kind not in (Kind.STAR, Kind.CHAIN):
            assert (kind in oracle.NEAR) == bool(cells - edges)
    assert (summary.columns["bits_saved"] > 0).all()
    assert summary.metrics["total_bits"] == pytest.approx(oracle.total_bits(graph, structures))


@pytest.mark.parametrize("selection", ["greedy", "top-k", "plain"])
@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "graph", [nx.empty_graph(0), nx.empty_graph(1), nx.empty_graph(5), nx.path_graph(2)]
)
def test_graphs_with_nothing_to_find(graph, search, selection):
    summary = explorer.summarize(from_networkx(graph), search=search, selection=selection)
    assert summary.metrics["vog_ratio"] == 1
    assert summary.to_dict()["structures"] == []
    assert summary.verdict() and summary.headlines()


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.star_graph(5000), {structure(Kind.STAR, [0], range(1, 5001))}),
        (nx.path_graph(5000), {structure(Kind.CHAIN, range(5000))}),
        (
            nx.complete_bipartite_graph(30, 50),
            {structure(Kind.BIPARTITE, range(30), range(30, 80))},
        ),
        (
            nx.disjoint_union(nx.complete_graph(40), nx.complete_graph(30)),
            {structure(Kind.CLIQUE, range(40)), structure(Kind.CLIQUE, range(40, 70))},
        ),
        (nx.complete_graph(60), set()),  # its edge count alone describes it
    ],
)
def test_pure_shapes(graph, expected):
    assert found(explorer.summarize(from_networkx(graph))) == expected


def test_communities_stand_out_of_dense_noise():
    graph = from_networkx(nx.planted_partition_graph(3, 50, 0.9, 0.3, seed=1))
    assert found(explorer.summarize(graph)) == {
        structure(Kind.NEAR_CLIQUE, range(start, start + 50)) for start in (0, 50, 100)
    }


def test_cliques_on_one_hub_are_told_apart():
    summary = explorer.summarize(from_networkx(nx.windmill_graph(400, 7)))
    cliques = [set(p[0]) - {0} for kind, p in oracle.listed(summary.items) if kind == Kind.CLIQUE]
    assert sorted(map(sorted, cliques)) == np.arange(1, 2401).reshape(400, 6).tolist()
    assert summary.metrics["missing_edges"] == 0


@pytest.mark.parametrize(("nodes", "edges"), [(2000, 2000), (1000, 10_000), (150, 5600)])
def test_a_random_graph_is_called_one(nodes, edges):
    summary = explorer.summarize(from_networkx(nx.gnm_random_graph(nodes, edges, seed=1)))
    assert 0.995 < summary.metrics["vog_ratio"] <= 1
    assert summary.verdict()


@pytest.mark.parametrize("search", SEARCHES)
def test_selections(search):
    graph = from_networkx(nx.powerlaw_cluster_graph(1500, 4, 0.6, seed=0))
    greedy, plain, top = (
        explorer.summarize(graph, search=search, selection=selection, top_k=3)
        for selection in ("greedy", "plain", "top-k")
    )
    assert len(top.items) == 3 < len(greedy.items) < len(plain.items)
    assert found(top) | found(greedy) <= found(plain)
    assert greedy.metrics["vog_ratio"] < top.metrics["vog_ratio"] < 1


def test_the_seed_fixes_the_result_and_effort_improves_it():
    graph = from_networkx(nx.gaussian_random_partition_graph(500, 20, 3, 0.45, 0.02, seed=0))
    first, again, longer = (explorer.summarize(graph, seed=3, effort=e) for e in (1, 1, 8))
    assert first.to_dict() == again.to_dict()
    assert longer.metrics["total_bits"] < first.metrics["total_bits"]


@pytest.mark.parametrize("search", SEARCHES)
def test_progress_only_rises(search):
    shares = []
    graph = from_networkx(nx.les_miserables_graph())
    explorer.summarize(graph, search=search, progress=lambda done, _: shares.append(done))
    assert len(set(shares)) > 4
    assert np.diff([0, *shares, 1]).min() > -1e-12


@needs_shared
@pytest.mark.parametrize(
    ("name", "ours", "authors"),
    [
        ("choc", 0.860, 0.8814),
        ("powergrid", 0.992, 0.999),
        ("oregon", 0.625, 0.7132),
        ("facebook", 0.440, 0.8426),
        ("reactome", 0.285, 0.7124),
    ],
)
def test_real_graphs(name, ours, authors):
    graph = shared_graph(name)
    summary = explorer.summarize(graph)
    structures = [(kind.key, parts) for kind, parts in oracle.listed(summary.items)]
    refereed = shared_module("referee").vog_bits(graph.edges, graph.node_count, structures)
    saved = summary.columns["bits_saved"]
    assert summary.metrics["total_bits"] == pytest.approx(refereed, rel=1e-9)
    assert summary.metrics["vog_ratio"] < ours
    assert np.mean(np.diff(saved) > 0.05 * saved[1:] + 3) < 0.01  # best first
    assert explorer.summarize(graph, search="slashburn").metrics["vog_ratio"] < authors + 0.001


@needs_shared
@pytest.mark.parametrize("name", ["oregon", "facebook"])
def test_planted_groups_come_back(name):
    planted, graph = shared_module("planted"), shared_graph(name)
    recalled = 0
    for seed in range(5):
        edges, truth = planted.plant(graph.edges, seed)
        summary = explorer.summarize(graph_of_pairs(edges, graph.node_count))
        recalled += planted.recall(truth, summary.shape_fields())
    assert recalled >= 95
