"""Naming any set of nodes by the structure that describes its own edges in the fewest bits."""

import math

import numpy as np

from explorer.compiled import int64, kernel
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.methods.vog.bit_rows import bit_rows, inner_row_starts
from explorer.progress import Progress, silent
from explorer.summaries.items import Items
from explorer.summaries.lists import Rows, batches, cells_among
from explorer.summaries.structures.codes import (
    BIPARTITE,
    CHAIN,
    CLIQUE,
    NEAR_BIPARTITE,
    NEAR_CLIQUE,
    STAR,
    naming_bits,
    pattern_bits,
    shape_cells,
)

_LABEL = np.dtype(
    [*((name, np.int64) for name in ("kind", "first", "nodes", "edges")), ("bits", np.float64)]
)

# Belief propagation with a slight dislike between neighbours.
_HOMOPHILY = -0.01
_DEGREE_WEIGHT = 4 * _HOMOPHILY**2 / (1 - 4 * _HOMOPHILY**2)
_NEIGHBOUR_WEIGHT = 2 * _HOMOPHILY / (1 - 4 * _HOMOPHILY**2)
_BELIEF_SWEEPS = 10


def label(
    graph: Graph,
    node_sets: Rows,
    min_density: float = 0.5,
    around_hub: np.ndarray | None = None,
    progress: Progress = silent,
) -> Items:
    """The structure of each set of distinct nodes, by descending benefit over coding it as noise.

    A set that no type fits at `min_density` is left out, and a chain may leave out nodes. The sets
    that `around_hub` marks are tried only as stars and cliques.
    """
    n, sizes = graph.node_count, node_sets.lengths
    starts, members = node_sets.indptr.astype(np.int64), node_sets.indices.astype(np.int32)
    hub_mask = np.zeros(len(sizes), bool) if around_hub is None else around_hub
    labels, places = np.zeros(len(sizes), _LABEL), np.full(n, -1, np.int32)
    labels["bits"] = np.inf
    bits = bit_rows(graph, is_wanted=bool(hub_mask.any()))
    for start, end in batches(starts):
        progress(start / len(sizes), "Naming the candidates")
        sets = starts[start : end + 1], members, hub_mask[start:end]
        _label_sets(
            graph.indptr, graph.indices, bits, places, *sets, labels[start:end], float(min_density)
        )

    # As noise, a set's cells cost what the empty model pays for them.
    density = min((graph.edge_count + 0.5) / (n * (n - 1) // 2 + 1), 1 - 1e-12)
    gaps = sizes * (sizes - 1) // 2 - labels["edges"]
    noise = -labels["edges"] * math.log2(density) - gaps * math.log2(1 - density)
    ranking = np.argsort(labels["bits"] - noise, kind="stable")
    ranking = ranking[labels["nodes"][ranking] > 0]
    best = labels[ranking]
    members = members[ranges(starts[ranking], best["nodes"])]
    return Items.packed(best["kind"], best["first"], best["nodes"], members)


@kernel
def _subgraph(
    indptr: np.ndarray, indices: np.ndarray, places: np.ndarray, nodes: np.ndarray
) -> Rows:
    """The edges among these nodes, which are renumbered by their places."""
    found = cells_among(indptr, indices, places, nodes, len(nodes))
    for place, node in enumerate(nodes):
        places[node] = place
    starts = np.zeros(len(nodes) + 1, np.int64)
    at = 0
    for place, node in enumerate(nodes):
        while at < len(found) and indptr[node] <= found[at] >> 1 < indptr[node + 1]:
            found[at] = places[indices[found[at] >> 1]]
            at += 1
        starts[place + 1] = at
    for node in nodes:
        places[node] = -1
    return Rows(starts, found)


@kernel
def _row(rows: Rows, node: int) -> np.ndarray:
    return rows.indices[rows.indptr[node] : rows.indptr[node + 1]]


@kernel
def _degree(rows: Rows, node: int) -> int:
    return rows.indptr[node + 1] - rows.indptr[node]


@kernel
def _sides(rows: Rows, hub: int) -> tuple[np.ndarray, int, int]:
    """The nodes with the hub's side first, that side's size, and the edges across."""
    size = len(rows.indptr) - 1
    prior, belief = np.zeros(size), np.zeros(size)
    prior[hub] = -_HOMOPHILY
    for other in _row(rows, hub):
        prior[other] = _HOMOPHILY
    for _ in range(_BELIEF_SWEEPS):
        for node in range(size):
            heard = 0.0
            for other in _row(rows, node):
                heard += float(belief[other])
            weight = 1 + _DEGREE_WEIGHT * len(_row(rows, node))
            belief[node] = (prior[node] + _NEIGHBOUR_WEIGHT * heard) / weight
    order = np.empty(size, np.int64)
    first = across = 0
    for node in range(size):
        if belief[node] > 0:
            order[first] = node
            first += 1
            for other in _row(rows, node):
                across += 1 if belief[other] <= 0 else 0
        else:
            order[size - 1 - (node - first)] = node
    return order, first, across


@kernel
def _farthest(rows: Rows, origin: int) -> tuple[int, np.ndarray]:
    """The node that a breadth-first search reaches last, and each node's step back."""
    size = len(rows.indptr) - 1
    back, queue = np.full(size, -1), np.full(size, origin)
    back[origin] = origin
    head, tail = 0, 1
    while head < tail:
        for other in _row(rows, queue[head]):
            if back[other] < 0:
                back[other], queue[tail] = queue[head], other
                tail += 1
        head += 1
    return queue[tail - 1], back


@kernel
def _long_path(rows: Rows, origin: int) -> np.ndarray:
    """The path between two far ends, extended at both by any nodes that are off it."""
    end, _ = _farthest(rows, origin)
    node, back = _farthest(rows, end)
    path, is_on = np.full(len(back), node), np.zeros(len(back), np.int64)
    length = is_on[node] = 1
    while node != end:
        node = path[length] = back[node]
        is_on[node] = 1
        length += 1
    for _ in range(2):
        at = length - 1
        while at < length:
            for other in _row(rows, path[at]):
                if not is_on[other]:
                    path[length], is_on[other] = other, 1
                    length += 1
                    break
            at += 1
        path[:length] = path[:length][::-1].copy()
    return path[:length]


@kernel
def _bits(
    kind: int, first: int, second: int, drawn: int, label: np.record, size: int, n: int
) -> float:
    """To name a structure that has `drawn` of a set's edges, and to correct the rest of the set."""
    shape, cells = shape_cells(kind, first, second), size * (size - 1) // 2
    bits, errors = naming_bits(kind, first, second, n), label.edges - drawn
    if kind == NEAR_CLIQUE or kind == NEAR_BIPARTITE:  # noqa: SIM109
        bits += pattern_bits(shape, drawn)
        cells -= shape
    else:
        errors += shape - drawn
    return bits + (pattern_bits(cells, errors) if errors else 0.0)


@kernel
def _label_set(
    rows: Rows, label: np.record, around_hub: bool, min_density: float, n: int
) -> np.ndarray:
    """Fill in the label, and return the set's places in the order of its parts.

    Around a hub, only the lengths of the rows are read.
    """
    size, edges = len(rows.indptr) - 1, rows.indptr[-1] // 2
    label.edges = edges
    hub = leaf = int64(0)
    for node in range(size):
        hub = node if _degree(rows, node) > _degree(rows, hub) else hub
        leaf = node if 0 < _degree(rows, node) < _degree(rows, leaf) else leaf
    best = hub_first = np.arange(size)
    hub_first[0], hub_first[hub] = hub, 0
    is_full = edges == size * (size - 1) // 2
    trials = [
        (int64(CLIQUE if is_full else NEAR_CLIQUE), hub_first, size, edges),
        (int64(STAR), hub_first, int64(1), _degree(rows, hub)),
    ]
    if not around_hub:
        order, first, across = _sides(rows, hub)
        if 2 <= first <= size - 2:
            is_full = across == first * (size - first)
            trials.append((int64(BIPARTITE if is_full else NEAR_BIPARTITE), order, first, across))
        if edges < 1.5 * size:
            path = _long_path(rows, leaf if len(_row(rows, leaf)) else hub)
            trials.append((int64(CHAIN), path, len(path), len(path) - 1))
    for kind, order, first, drawn in trials:
        second = len(order) - first
        bits = _bits(kind, first, second, drawn, label, size, n)
        if bits < label.bits and drawn / shape_cells(kind, first, second) >= min_density:
            label.kind, label.first, label.nodes, label.bits = kind, first, len(order), bits
            best = order
    return best


@kernel
def _label_sets(
    indptr: np.ndarray,
    indices: np.ndarray,
    bits: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    around_hub: np.ndarray,
    labels: np.ndarray,
    min_density: float,
) -> None:
    """Label each set that has an edge, and put its members in the order of its parts."""
    for item in range(len(labels)):
        nodes = members[starts[item] : starts[item + 1]].copy()
        if around_hub[item] and len(bits):
            rows = Rows(inner_row_starts(bits, nodes), np.empty(0, np.int64))
        else:
            rows = _subgraph(indptr, indices, places, nodes)
        if rows.indptr[-1]:
            order = _label_set(rows, labels[item], around_hub[item], min_density, len(places))
            for at, place in enumerate(order):
                members[starts[item] + at] = nodes[place]
