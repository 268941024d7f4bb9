"""The worked examples, and slow scores to check against."""

from itertools import combinations, combinations_with_replacement

import numpy as np

from explorer.graph import graph_of_pairs


def lettered(edges):
    """A graph from two-letter edges, and each letter's node."""
    node = {letter: at for at, letter in enumerate(sorted(set(edges) - {" "}))}
    return graph_of_pairs([(node[u], node[v]) for u, v in edges.split()], len(node)), node


G5, _ = lettered("12 23 24 25 45")
G5_GROUPS = np.array([0, 0, 0, 1, 1])
G8, G8_NODE = lettered("ab ac bc ae ag ah dh eg eh fg fh")
G10, _ = lettered("ad ag be cd cf cg dh di eh ej fh fi fj gh gi")
G10_GROUPS = np.array([0, 0, 0, 1, 1, 1, 1, 2, 2, 2])


def blocks(graph, groups):
    """(first group, second group, edges, node pairs) for every pair of these node lists."""
    matrix = graph.adjacency.toarray()
    for p, q in combinations_with_replacement(groups, 2):
        pairs = list(combinations(p, 2)) if p is q else [(u, v) for u in p for v in q]
        yield p, q, sum(int(matrix[pair]) for pair in pairs), len(pairs)


def groups_of(labels):
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


def replayed(node_count, merges):
    """The labels before any merge, and after each."""
    labels = np.arange(node_count)
    yield labels
    for u, v in merges:
        assert labels[u] != labels[v]
        labels = np.where(labels == labels[v], labels[u], labels)
        yield labels


def dense_uniform(graph, labels, with_diagonal=False):
    member = np.eye(labels.max() + 1)[labels]
    counted = np.ones((len(labels), len(labels))) - (not with_diagonal) * np.eye(len(labels))
    density = member.T @ graph.adjacency.toarray() @ member / (member.T @ counted @ member).clip(1)
    return member @ density @ member.T * counted
