"""The edges and links around some nodes. Nothing here reads those of the other nodes."""

import numpy as np
import scipy.sparse as sp

from explorer.answers import kept
from explorer.graph.index import Index, places_in, starts_of
from explorer.graph.model import Graph


def neighbour_lists(graph: Graph) -> Index:
    return Index(graph.indptr, graph.indices)


def adjacency_between(graph: Graph, rows: np.ndarray, columns: np.ndarray) -> sp.csr_array:
    """`graph.adjacency[rows][:, columns]`, in int32. Neither list repeats a node."""
    places = neighbour_lists(graph).places_between(rows, columns)
    order = np.argsort(rows)
    starts = np.append(np.searchsorted(places, graph.indptr[rows[order]]), len(places))
    cells = np.ones(len(places), np.int32), places_in(columns, graph.indices[places]), starts
    return sp.csr_array(cells, (len(rows), len(columns)))[np.argsort(order)].sorted_indices()


def edges_into(graph: Graph, nodes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """How many of the group each of these nodes is linked to."""
    places = neighbour_lists(graph).places_between(nodes, group)
    low, high = np.searchsorted(places, neighbour_lists(graph).bounds(nodes))
    return high - low


@kept
def link_lists(graph: Graph) -> Index:
    """The targets of each node's links. A place in it is the number of a link."""
    return Index(starts_of(graph.links.source), graph.links.target)
