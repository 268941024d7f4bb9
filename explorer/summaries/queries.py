"""Questions about a graph, answered from its supernode summary alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.prefetch import prefetch_rows
from explorer.compiled import kernel, map_on_threads, row_spans, thread_count
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.summaries.reconstruction import (
    Decoding,
    Reconstructed,
    inverse,
    original,
    reconstruct,
)
from explorer.summaries.supernodes import SupernodeSummary

DAMPING = 0.85
_KRYLOV_SIZE, _MOST_RESTARTS, _TOLERANCE = 16, 60, 1e-9
_LINKS_PER_TASK = 100_000
NODES_NEEDED = {
    "adjacency": 2,
    "degree": 1,
    "neighbours": 1,
    "centrality": 1,
    "eigenvector": 1,
    "pagerank": 1,
    "triangles": 0,
}
"""Each query, which is a method of `Queries`, and how many nodes it is asked about."""


class Neighbours(NamedTuple):
    """The nodes that may be neighbours, likeliest first, and the expected edges to each."""

    nodes: np.ndarray
    expected: np.ndarray


class Answer(NamedTuple):
    from_summary: Any
    true: Any


@dataclass(frozen=True, eq=False)
class Queries:
    """Answers by node index. Keep the object: what concerns all nodes is worked out once."""

    matrix: Reconstructed

    @classmethod
    def of(cls, summary: SupernodeSummary, decoding: Decoding = "stored") -> Queries:
        """The answers from the summary alone.

        Args:
            summary: Any supernode summary.
            decoding: "stored", "uniform", "degree" or "s2l": how it is turned back into a matrix.

        >>> summary = explorer.summarize("sample:karate", "s2l", k=4)
        >>> round(sum(Queries.of(summary).degree(node) for node in range(34)))
        156
        """
        return cls(reconstruct(summary, decoding))

    @classmethod
    def of_graph(cls, graph: Graph) -> Queries:
        """The true answers.

        Args:
            graph: Its direction and weights are ignored.

        >>> Queries.of_graph(explorer.load("sample:karate")).triangles()
        45.0
        """
        return cls(original(graph))

    def adjacency(self, first: int, second: int) -> float:
        """The expected edges between two nodes. Spread by degree, it can pass 1 between hubs."""
        return float(self.matrix.at(np.array([first]), np.array([second]))[0])

    def degree(self, node: int) -> float:
        return float(self.matrix.degrees[node])

    def neighbours(self, node: int) -> Neighbours:
        row = self.matrix.row(node)
        row[node] = 0
        nodes = np.flatnonzero(row)
        nodes = nodes[np.argsort(-row[nodes], kind="stable")]
        return Neighbours(nodes, row[nodes])

    def centrality(self, node: int) -> float:
        return float(self.centralities[node])

    def eigenvector(self, node: int) -> float:
        return float(self.eigenvector_centralities[node])

    def pagerank(self, node: int) -> float:
        return float(self.pageranks[node])

    def triangles(self) -> float:
        """The expected number among distinct nodes: trace(A'³) / 6, with the diagonal zeroed."""
        matrix, quotient = self.matrix, self.matrix.quotient()
        inner, diagonal = quotient.diagonal(), matrix.diagonal
        squares = quotient.power(2).sum(axis=1)
        trace = 6 * _sum_over_triangles(quotient) + inner @ (3 * squares - 2 * inner**2)
        # Take out the closed walks that use a diagonal entry.
        two_steps = matrix.share**2 * (squares * inverse(matrix.squared_shares))[matrix.group]
        trace -= diagonal @ (3 * two_steps - 2 * diagonal**2)
        return max(float(trace) / 6, 0.0)

    @cached_property
    def centralities(self) -> np.ndarray:
        """GraSS's centrality: degree / 2m, which is a random walk's long-run share of each node."""
        return self.matrix.degrees / (self.matrix.degrees.sum() or 1)

    @cached_property
    def eigenvector_centralities(self) -> np.ndarray:
        """The leading eigenvector, of length 1 as in networkx. All are 0 if there is no edge."""
        degrees = self.matrix.degrees
        return _leading_eigenvector(self.matrix) if degrees.any() else np.zeros(len(degrees))

    @cached_property
    def pageranks(self) -> np.ndarray:
        """They sum to 1. A walk at a node without edges jumps anywhere."""
        per_edge = inverse(self.matrix.degrees)
        n = max(len(per_edge), 1)
        ranks, change = np.full(len(per_edge), 1 / n), 1.0
        while change > 1e-7:
            walked = DAMPING * (self.matrix @ (ranks * per_edge))
            walked += (1 - walked.sum()) / n
            ranks, change = walked, np.abs(walked - ranks).sum()
        return ranks


def beside_truth(
    summary: SupernodeSummary, query: str, *ids: object, decoding: Decoding = "stored"
) -> Answer:
    """One query about the nodes with these ids, put to the summary and to the graph.

    Args:
        summary: Any supernode summary.
        query: A key of `NODES_NEEDED`.
        ids: As many nodes as the query needs.
        decoding: "stored", "uniform", "degree" or "s2l": how it is turned back into a matrix.

    >>> exact = explorer.summarize("sample:karate", "lossless")
    >>> beside_truth(exact, "triangles")
    Answer(from_summary=45.0, true=45.0)
    """
    if query not in NODES_NEEDED:
        raise UserError(f"There is no query {query!r}. Choose from: {', '.join(NODES_NEEDED)}.")
    if len(ids) != NODES_NEEDED[query]:
        needed = ("no node", "one node", "two nodes")[NODES_NEEDED[query]]
        raise UserError(f"The {query} query takes {needed}, but was given {len(ids)}.")
    nodes = summary.graph.index_of(ids)
    sources = Queries.of(summary, decoding), Queries.of_graph(summary.graph)
    return Answer(*(getattr(source, query)(*nodes) for source in sources))


def _leading_eigenvector(matrix: Reconstructed) -> np.ndarray:
    """By restarted Lanczos from the vector of ones.

    `eigsh` brings in random vectors, and so shares the weight out by chance among equal components.
    """
    vector = np.full(len(matrix.group), len(matrix.group) ** -0.5)
    for _ in range(_MOST_RESTARTS):
        basis, products = np.zeros((_KRYLOV_SIZE, len(vector))), np.zeros((_KRYLOV_SIZE,) * 2)
        for size in range(1, _KRYLOV_SIZE + 1):
            basis[size - 1] = vector
            rest = matrix @ vector
            products[size - 1] = basis @ rest
            rest -= products[size - 1] @ basis
            rest -= (basis @ rest) @ basis  # what rounding left
            length = np.linalg.norm(rest)
            if length <= _TOLERANCE * np.abs(products).max():
                break
            vector = rest / length
        values, mixes = np.linalg.eigh(products[:size, :size])
        vector = mixes[:, -1] @ basis[:size]
        if length * abs(mixes[-1, -1]) <= _TOLERANCE * values[-1]:
            break
    return np.abs(vector).round(12)


def _sum_over_triangles(matrix: sp.csr_array) -> float:
    """The products of the three weights of every triangle of distinct rows, added up."""
    # With each link kept at its end of lower degree, no row is longer than √(2m).
    order = np.argsort(np.diff(matrix.indptr), kind="stable")
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    rows = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    upper = _upward_rows(*rows, matrix.data, order, rank)
    scratch = np.zeros((thread_count(), len(order)))
    sums = map_on_threads(
        lambda thread, span: _close_wedges(*upper, scratch[thread], *span),
        row_spans(upper[0], _LINKS_PER_TASK),
    )
    return sum(sums)


@kernel
def _upward_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    rank: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A symmetric matrix renumbered by `rank`, with only the entries above its diagonal."""
    starts, count = np.zeros(len(indptr), np.int64), 0
    columns, values = np.empty(len(indices) + 1, np.int32), np.empty(len(indices) + 1)
    for row, node in enumerate(order):
        for at in range(indptr[node], indptr[node + 1]):
            columns[count], values[count] = rank[indices[at]], weights[at]
            count += columns[count] > row
        starts[row + 1] = count
    return starts, columns[:count], values[:count]


@kernel
def _close_wedges(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    weight_to: np.ndarray,
    first: int,
    last: int,
) -> float:
    """Of the triangles whose lowest row is in this range. `weight_to` is zero before and after."""
    total = 0.0
    for node in range(first, last):
        for at in range(indptr[node], indptr[node + 1]):
            weight_to[indices[at]] = weights[at]
        for at in range(indptr[node], indptr[node + 1]):
            prefetch_rows(indptr, indices, indices, at)
            closing = 0.0
            for onward in range(indptr[indices[at]], indptr[indices[at] + 1]):
                closing += weights[onward] * weight_to[indices[onward]]
            total += weights[at] * closing
        for at in range(indptr[node], indptr[node + 1]):
            weight_to[indices[at]] = 0.0
    return total
