import numpy as np

from explorer.algorithms import eigenvectors
from explorer.graph import graph_of_pairs


def test_the_vectors_span_the_leading_ones_as_on_a_large_graph(monkeypatch):
    monkeypatch.setattr(eigenvectors, "_CACHED_ENTRIES", 512)
    monkeypatch.setattr(eigenvectors, "_ARCS_PER_TASK", 1000)
    rng = np.random.default_rng(0)
    groups = 40 * rng.integers(8, size=(4000, 1)) + rng.integers(40, size=(4000, 2))
    graph = graph_of_pairs(np.vstack([groups, rng.integers(320, size=(100, 2))]), 320)
    found = eigenvectors.leading_vectors(graph.adjacency, 8, 6, rng)
    normalised = graph.adjacency.toarray() / np.sqrt(np.outer(graph.degrees, graph.degrees))
    exact = np.linalg.eigh(normalised)[1][:, -8:]
    assert np.allclose(found @ found.T, exact @ exact.T, atol=1e-4)
