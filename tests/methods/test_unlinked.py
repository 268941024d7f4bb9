"""Leaving the unlinked nodes out changes no answer."""

import numpy as np
import pytest
import scipy.sparse as sp

import explorer
from explorer.algorithms.refinement import stable_classes
from explorer.graph import graph_of_pairs
from explorer.methods.unlinked import bisimilar
from explorer.progress import silent
from explorer.summaries.added.compressed import CompressedGraph


def test_stand_ins_give_the_same_classes():
    rng = np.random.default_rng(0)
    for n in range(1, 50):
        matrix, labels = sp.csr_array(rng.random((n, n)) < 0.5 / n), rng.integers(3, size=n)
        found = bisimilar(matrix, labels, silent)
        assert found.tolist() == stable_classes(matrix, labels, silent).tolist()


def test_pagerank_counts_every_unlinked_node():
    graph = graph_of_pairs([(hub, node) for hub in (3, 9, 20) for node in range(10, 16)], 30)
    rows = explorer.summarize(graph, "dedensify").exhibits[1]["rows"]
    true = CompressedGraph(30, graph.adjacency).pagerank()
    for node, *ranks in rows:
        assert ranks == pytest.approx([true[int(node)]] * 2, abs=1e-6)
