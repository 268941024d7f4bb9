"""CONDENSE's seven sources of candidates."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from explorer.graph import graph_of_pairs
from explorer.methods.vog.condense import SOURCES
from explorer.methods.vog.condense.bigclam import bigclam
from explorer.methods.vog.condense.hyperbolic import area
from explorer.methods.vog.condense.kcbc import kcbc
from explorer.methods.vog.condense.method import clusters_of
from explorer.methods.vog.condense.partitions import metis_parts
from explorer.progress import silent
from tests.support import from_networkx


def as_sets(rows):
    return [set(nodes.tolist()) for nodes in np.split(rows.indices, rows.indptr[1:-1])]


def likeness(wanted, sets):
    return max(len(wanted & found) / len(wanted | found) for found in sets)


@pytest.mark.parametrize("name", [name for name in SOURCES if name != "slashburn"])
def test_each_source_finds_a_ring_of_cliques(name):
    # 200 nodes make ten parts for the sources that fix their number.
    network = nx.ring_of_cliques(10, 20)
    if name == "kcbc":  # it takes cores that touch as one piece
        network = nx.caveman_graph(10, 20)
    sets = as_sets(clusters_of(from_networkx(network), name, 0, silent)[0])
    found = [likeness(set(range(at, at + 20)), sets) for at in range(0, 200, 20)]
    assert min(found) > 0.85


def test_metis_cuts_a_grid_nearly_as_well_as_squares():
    graph = from_networkx(nx.grid_2d_graph(36, 36))
    part = metis_parts(graph, np.random.default_rng(0))
    sizes = np.bincount(part)
    assert len(sizes) == 25 and sizes.max() <= 1.25 * sizes.mean()
    squares = 2 * 4 * 36
    assert np.count_nonzero(np.diff(part[graph.edges])) < 1.5 * squares


def test_bigclam_puts_shared_nodes_in_both_communities():
    groups = [set(range(at, at + 24)) for at in range(0, 200, 20)]
    network = nx.Graph(pair for group in groups for pair in combinations(sorted(group), 2))
    sets = as_sets(bigclam(from_networkx(network)))
    assert min(likeness(group, sets) for group in groups) > 0.9


def test_kcbc_takes_the_highest_core_first_and_stops_at_two():
    parts = [nx.complete_graph(5), nx.complete_graph(7), nx.cycle_graph(9)]
    sets, cut_short = kcbc(from_networkx(nx.disjoint_union_all(parts)))
    assert as_sets(sets) == [set(range(5, 12)), set(range(5))] and not cut_short


def test_the_hyperbolic_area_is_the_pairs_under_the_curve():
    assert area(6, 6) == 6
    for size in range(2, 12):
        for theta in range(1, 130, 3):
            pairs = combinations(range(1, size + 1), 2)
            assert area(size, theta) == sum(i * j <= theta for i, j in pairs)


def test_metis_follows_the_seed():
    graph = from_networkx(nx.gnm_random_graph(3000, 9000, seed=0))
    first, other, again = (metis_parts(graph, np.random.default_rng(seed)) for seed in (0, 1, 0))
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("name", ["louvain", "spectral", "bigclam", "kcbc"])
def test_isolated_nodes_change_no_clustering(name):
    graph = from_networkx(nx.connected_caveman_graph(6, 8))
    sets = clusters_of(graph, name, 0, silent)[0]
    spread = clusters_of(graph_of_pairs(100 * graph.edges, 5000), name, 0, silent)[0]
    assert spread.indptr.tolist() == sets.indptr.tolist()
    assert spread.indices.tolist() == (100 * sets.indices).tolist() != []
