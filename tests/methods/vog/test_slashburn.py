import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from explorer.methods.vog import labelling
from explorer.methods.vog.hubs import peel_hubs
from explorer.methods.vog.labelling import label
from explorer.methods.vog.slashburn import slashburn
from explorer.summaries.items import Kind
from explorer.summaries.lists import Rows
from tests.methods.vog.shapes import one_of_each, structure
from tests.summaries import structure_oracle as oracle
from tests.support import from_networkx, small_graphs, to_networkx


@given(small_graphs())
def test_each_hub_has_the_most_neighbours_left(graph):
    order, spokes = peel_hubs(Rows(graph.indptr, graph.indices))
    rest = to_networkx(graph)
    for hub in order.tolist():
        assert rest.degree[hub] == max(degree for _, degree in rest.degree)
        assert set(spokes.indices[spokes.indptr[hub] : spokes.indptr[hub + 1]]) == set(rest[hub])
        rest.remove_node(hub)
    assert len(rest) == 0


@pytest.mark.parametrize("seed", range(10))
def test_candidates_are_those_of_burning_round_by_round(seed):
    graph = from_networkx(nx.gnm_random_graph(300, 250 + 20 * seed, seed=seed))
    order = peel_hubs(Rows(graph.indptr, graph.indices))[0].tolist()
    rest, stars, pieces = to_networkx(graph), [], []
    while len(rest) > 2:
        for hub in sorted(rest, key=order.index)[:2]:
            stars.append({hub, *rest[hub]})
            rest.remove_node(hub)
        components = sorted(nx.connected_components(rest), key=len)
        if len(components) > 1 and len(components[-1]) == len(components[-2]):
            break  # either may go on
        pieces += components[:-1]
        rest = rest.subgraph(components[-1]).copy()
    node_sets, around_hub = slashburn(graph)
    sets = [set(nodes) for nodes in np.split(node_sets.indices, node_sets.indptr[1:-1])]
    hubs = np.count_nonzero(around_hub)
    stars, pieces = ([s for s in family if len(s) > 3] for family in (stars, pieces))
    assert stars and sets[: len(stars)] == stars
    assert sorted(map(sorted, sets[hubs : hubs + len(pieces)])) == sorted(map(sorted, pieces))


def test_a_large_clique_is_one_candidate():
    node_sets, _ = slashburn(from_networkx(nx.complete_graph(50)))
    assert node_sets.lengths.tolist() == [50]


def test_sets_are_named_by_their_shape():
    graph, structures = one_of_each()
    rng = np.random.default_rng(0)
    sets = [rng.permutation(sorted(set().union(*parts))) for _, parts in structures]
    items = label(graph, Rows.of([*sets, [], [390], [391, 392]]))
    assert {structure(kind, *parts) for kind, parts in oracle.listed(items)} == structures
    for kind, parts in oracle.listed(items):
        if kind in (Kind.STAR, Kind.CHAIN):
            assert oracle.drawn_cells(kind, parts) <= oracle.edge_set(graph)


def test_a_set_that_fits_no_type_is_left_out():
    graph = from_networkx(nx.random_regular_graph(4, 40, seed=0))
    assert len(label(graph, Rows.of([range(40)]), min_density=0.5)) == 0
    assert len(label(graph, Rows.of([range(40)]), min_density=0)) == 1


def test_a_dense_graph_gets_the_same_labels_from_its_bits(monkeypatch):
    graph = from_networkx(nx.planted_partition_graph(3, 50, 0.9, 0.2, seed=0))
    sets, around_hub = slashburn(graph)
    assert len(labelling.bit_rows(graph, is_wanted=True))
    from_bits = oracle.listed(label(graph, sets, 0.5, around_hub))
    monkeypatch.setattr(labelling, "bit_rows", lambda *_, **__: np.zeros((0, 1), np.uint64))
    assert from_bits == oracle.listed(label(graph, sets, 0.5, around_hub))
    assert {Kind.STAR, Kind.NEAR_CLIQUE} <= {kind for kind, _ in from_bits}
