"""The paper's search: remove two hubs, take the pieces that fall off, and go on with the largest.

Finding the pieces afresh each time would be quadratic. But a piece that falls off changes no degree
in the rest, so the hubs come in one order that can be fixed first. Putting the nodes back in the
reverse order then gives every piece at once, as a tree in which a hub's children are its pieces.
"""

import numpy as np

from explorer.compiled import int64, kernel
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.methods.vog.hubs import peel_hubs, stars_of
from explorer.summaries.lists import Rows

_HUBS_PER_ROUND = 2
_LEAST_NODES = 4


def slashburn(graph: Graph) -> tuple[Rows, np.ndarray]:
    """The candidate node sets, and a mask of those that are a hub with its neighbours."""
    order, spokes = peel_hubs(Rows(graph.indptr, graph.indices))
    layout, sizes, turns = _piece_tree(order, *spokes)
    hub_places, piece_places = _burn(sizes, turns)
    hubs = _telling_hubs(layout[hub_places], spokes)
    stars, piece_sizes = stars_of(hubs, spokes, hubs), sizes[piece_places]
    members = np.concatenate([stars.members, layout[ranges(piece_places, piece_sizes)]])
    starts = np.concatenate([stars.starts, stars.starts[-1] + np.cumsum(piece_sizes)])
    return Rows(starts, members.astype(np.int32)), np.arange(len(starts) - 1) < len(hubs)


def _telling_hubs(hubs: np.ndarray, spokes: Rows) -> np.ndarray:
    """Those with enough neighbours, unless they repeat the last hub's, as in a large clique."""
    tags = np.random.default_rng(0).integers(2**63, size=len(spokes.lengths), dtype=np.uint64)
    sums = np.diff(np.insert(np.cumsum(tags[spokes.indices]), 0, 0)[spokes.indptr])[hubs]
    telling = spokes.lengths[hubs] >= _LEAST_NODES - 1
    telling[1:] &= (sums + tags[hubs])[1:] != sums[:-1]
    return hubs[telling]


@kernel
def _piece_tree(
    order: np.ndarray, indptr: np.ndarray, spokes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The nodes in preorder, and for each place its piece's size and its turn to be removed."""
    n = len(order)
    leader, parent, size = np.arange(n), np.full(n, n), np.ones(n, np.int64)
    for hub in order[::-1]:
        for slot in range(indptr[hub], indptr[hub + 1]):
            piece = int64(spokes[slot])
            while leader[piece] != piece:
                leader[piece] = leader[leader[piece]]
                piece = leader[piece]
            if piece != hub:
                leader[piece] = parent[piece] = hub
                size[hub] += size[piece]
    layout, sizes, turns = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    next_place = np.zeros(n + 1, np.int64)
    for turn, node in enumerate(order):
        place = next_place[parent[node]]
        next_place[parent[node]] += size[node]
        next_place[node] = place + 1
        layout[place], sizes[place], turns[place] = node, size[node], turn
    return layout, sizes, turns


@kernel
def _add_pieces(pieces: list[int], sizes: np.ndarray, place: int, end: int) -> None:
    while place < end:
        pieces.append(place)
        place += sizes[place]


@kernel
def _burn(sizes: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of the hubs that are removed, and of the pieces that fall off."""
    hubs, fallen = np.empty(len(sizes), np.int64), np.empty(len(sizes), np.int64)
    hub_count = fallen_count = 0
    start, end = int64(0), len(sizes)
    while end - start > _HUBS_PER_ROUND:
        pieces = [start][:0]
        _add_pieces(pieces, sizes, start, end)
        for _ in range(_HUBS_PER_ROUND):
            first = 0
            for at in range(len(pieces)):
                first = at if turns[pieces[at]] < turns[pieces[first]] else first
            hub = pieces.pop(first)
            hubs[hub_count] = hub
            hub_count += 1
            _add_pieces(pieces, sizes, hub + 1, hub + sizes[hub])
        start = pieces[0]
        for piece in pieces:
            start = piece if sizes[piece] > sizes[start] else start
        end = start + sizes[start]
        for piece in pieces:
            if piece != start and sizes[piece] >= _LEAST_NODES:
                fallen[fallen_count] = piece
                fallen_count += 1
    return hubs[:hub_count], fallen[:fallen_count]
