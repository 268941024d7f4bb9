"""Graphs and outside material for the tests."""

import importlib
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import strategies as st

from explorer.graph import graph_of_pairs

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def shared_module(name):
    """`referee`, `planted` or `synthetic`."""
    if str(SHARED) not in sys.path:
        sys.path.append(str(SHARED))
    return importlib.import_module(name)


def shared_graph(name):
    pairs = np.loadtxt(SHARED / "graphs" / f"{name}.tsv.gz", dtype=np.int64)
    ids, index = np.unique(pairs, return_inverse=True)
    return graph_of_pairs(index, len(ids), name)


def from_networkx(graph):
    """Node i is the i-th node of the networkx graph."""
    numbered = nx.convert_node_labels_to_integers(graph)
    return graph_of_pairs(np.array(numbered.edges), len(numbered))


def to_networkx(graph):
    """The simple undirected graph, on the node indices."""
    return nx.from_scipy_sparse_array(graph.adjacency)


@st.composite
def small_graphs(draw, max_nodes=24):
    """Noise with a few dense blocks in it; isolated nodes and no edges at all do occur."""
    n = draw(st.integers(1, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    matrix = rng.random((n, n)) < draw(st.sampled_from([0.0, 0.03, 0.1, 0.3]))
    for _ in range(draw(st.integers(0, 3))):
        rows = rng.random(n) < 0.4
        columns = rows if rng.random() < 0.5 else rng.random(n) < 0.3
        matrix |= np.outer(rows, columns) & (rng.random((n, n)) < rng.choice([0.7, 1.0]))
    return graph_of_pairs(np.argwhere(matrix), n)
