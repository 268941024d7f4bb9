"""Supernode summaries to test on, and their reconstructions written out cell by cell."""

from dataclasses import replace
from itertools import product

import numpy as np
from hypothesis import strategies as st

from explorer.graph import graph_of_pairs
from explorer.summaries.partition import Stored
from explorer.summaries.supernodes import SupernodeSummary
from tests.support import small_graphs

decodings = st.sampled_from(["stored", "uniform", "degree", "s2l"])


def _worked(edges, groups, reconstruction):
    """The method sheet numbers its nodes from 1; here they start at 0."""
    pairs = np.array([edge.split("-") for edge in edges.split()], int) - 1
    return SupernodeSummary.of(graph_of_pairs(pairs, len(groups)), np.array(groups), reconstruction)


def g5():
    return _worked("1-2 2-3 2-4 2-5 4-5", [0, 0, 0, 1, 1], "uniform")


def g10():
    edges = "1-4 1-7 2-5 3-4 3-6 3-7 4-8 4-9 5-8 5-10 6-8 6-9 6-10 7-8 7-9"
    return _worked(edges, [0, 0, 0, 1, 1, 1, 1, 2, 2, 2], "degree")


def empty():
    return SupernodeSummary.of(graph_of_pairs([], 0), np.zeros(0, int), "uniform")


@st.composite
def summaries(draw, max_nodes=16):
    """Any partition of a small graph, at times with superedges or corrections dropped."""
    graph = draw(small_graphs(max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    group = rng.integers(0, draw(st.integers(1, 8)), graph.node_count)
    reconstruction = draw(st.sampled_from(["lossless", "uniform", "degree"]))
    share = draw(st.sampled_from([1, 0.6]))

    def store(partition):
        return Stored(rng.random(len(partition.blocks)) < share)

    if reconstruction != "lossless":
        return SupernodeSummary.of(graph, group, reconstruction, store=store)
    exact = SupernodeSummary.of(graph, group, "lossless")
    added, removed = (c[rng.random(len(c)) < share] for c in (exact.added, exact.removed))
    return replace(exact, added=added, removed=removed)


def adjacency_of(summary):
    return summary.graph.adjacency.toarray().astype(float)


def dense(summary, decoding):
    adjacency, group = adjacency_of(summary), summary.group
    degrees, matrix = adjacency.sum(axis=1), np.zeros_like(adjacency)
    rule = summary.reconstruction if decoding == "stored" else decoding
    stored = {(p, q) for p, q, _ in summary.superedges.tolist()}
    for i, j in product(range(len(group)), repeat=2):
        rows, columns = group == group[i], group == group[j]
        total = adjacency[rows][:, columns].sum()
        if not total or (decoding == "stored" and tuple(sorted(group[[i, j]])) not in stored):
            continue
        if rule == "degree":
            shares = degrees[i] / degrees[rows].sum() * degrees[j] / degrees[columns].sum()
            matrix[i, j] = total * shares
        elif rule == "s2l":
            matrix[i, j] = total / rows.sum() / columns.sum()
        elif i != j:
            cells = rows.sum() * columns.sum() - (rows & columns).sum()
            matrix[i, j] = 1 if rule == "lossless" else total / cells
    if rule == "lossless":
        for pairs, value in ((summary.added, 1), (summary.removed, 0)):
            matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = value
    return matrix


def normalised(matrix):
    scale = np.array([degree**-0.5 if degree else 0 for degree in matrix.sum(axis=1)])
    return matrix * np.outer(scale, scale)
