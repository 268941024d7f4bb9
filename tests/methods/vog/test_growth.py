import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.graph import graph_of_pairs
from explorer.methods.vog.growth import grow, new_growing_block
from explorer.methods.vog.prices import Rates, new_tables, priced_graph, reprice
from explorer.summaries.items import Kind
from explorer.summaries.lists import Rows
from tests.summaries import structure_oracle as oracle

EDGE_BITS = 9.0


@given(st.integers(0, 999), st.booleans())
def test_a_grown_block_knows_its_edges_and_its_gain(seed, is_core):
    """Nodes 0 to 2 are hubs, whose rows are searched instead of read."""
    rng, n = np.random.default_rng(seed), 4000
    pairs = [
        np.argwhere(rng.random((3, n)) < 0.7),
        np.argwhere(rng.random((7 if is_core else 16, 16)) < 0.6),
        rng.integers(n, size=(3000, 2)),
    ]
    graph = graph_of_pairs(np.vstack(pairs), n)
    priced, growing = priced_graph(Rows(graph.indptr, graph.indices)), new_growing_block(n)
    rates = Rates(edge=EDGE_BITS, gap=0.0, spoke_markup=99.0, min_density=0.5)
    reprice(priced, rates, n)
    members = np.zeros(n, np.int32)
    members[:6] = 0, 4, 9, 10, 11, 1
    size = grow(priced, growing, new_tables(n, n), rates, members, 6, 2 if is_core else 6)

    block = growing.block[0]
    parts = [p.tolist() for p in np.split(members[:size], [block["first"]]) if len(p)]
    kind = Kind.BIPARTITE if len(parts) == 2 else Kind.CLIQUE
    are_edges = [max(c) in graph.neighbours(min(c)) for c in oracle.drawn_cells(kind, parts)]
    bits = oracle.naming_bits(kind, parts, n) + 1
    if not all(are_edges):
        bits += np.log2(len(are_edges)) + oracle.entropy_bits(are_edges)
    assert block["edges"] == sum(are_edges)
    expected = EDGE_BITS * sum(are_edges) - bits if np.mean(are_edges) >= 0.5 else -np.inf
    assert block["gain"] == pytest.approx(expected, abs=1e-5)
    assert not growing.marks.any() and not growing.movable.any()
