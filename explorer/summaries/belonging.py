"""Which members stand for their item. The list and the picture both name an item by them."""

import numpy as np

from explorer.compiled import kernel
from explorer.graph import Graph
from explorer.graph.index import least
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import lower_bound

CANDIDATES = 200
"""Of a larger item, only so many of the best-linked members are looked at."""
_IN_ORDER = (Kind.CHAIN, Kind.RELAY, Kind.LOOP)
_AROUND_A_HUB = (Kind.STAR, Kind.FAN, Kind.CONNECTOR, Kind.FAN_OUT, Kind.FAN_IN, Kind.INFLUENCER)


def belonging(graph: Graph, items: Items) -> np.ndarray:
    """For each of `items.members`, from 0 up. It is high if many of its links are in the item, and
    few are not. Of a line of steps the first is highest, and around a hub the busiest.

    In a partition a node is in no other group, so its links outside count against it less.
    """
    degrees, is_line = graph.degrees[items.members], np.isin(items.kinds, _IN_ORDER)
    is_group = ~is_line & ~np.isin(items.kinds, _AROUND_A_HUB) & (items.sizes > 1)
    is_tried = is_group.repeat(items.sizes)
    for item in np.flatnonzero(is_group & (items.sizes > CANDIDATES)).tolist():
        start, end = items.starts[item : item + 2]
        by_degree = (-degrees[start:end].astype(np.int64) << 32) + items.members[start:end]
        is_tried[start:end] = False
        is_tried[start + least(by_degree, CANDIDATES)] = True
    rows = _read_only(graph.indptr), _read_only(graph.indices)
    lists = _read_only(items.starts), _read_only(items.members)
    inside = _links_inside(*rows, *lists, is_group, is_tried, np.zeros(graph.node_count, bool))
    tried = np.flatnonzero(is_tried)
    owner = np.searchsorted(items.starts, tried, "right") - 1
    # Where members are hardly linked to each other, the busiest stands for them.
    is_linked = np.bincount(owner, inside, len(items)) >= np.minimum(items.sizes, CANDIDATES)
    cost = np.maximum(degrees[tried], 1.0)
    cost = np.where(items.kinds[owner] == Kind.SUPERNODE, np.sqrt(cost), cost)
    score = degrees * 1e-9
    score[tried] += is_linked[owner] * inside**2 / cost
    steps = np.flatnonzero(is_line.repeat(items.sizes))
    score[steps] = len(score) - steps
    return score


def _read_only(array: np.ndarray) -> np.ndarray:
    """As a stored graph's arrays are, so that the kernel is compiled once."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel
def _links_inside(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    is_group: np.ndarray,
    is_tried: np.ndarray,
    is_in: np.ndarray,
) -> np.ndarray:
    """For each member that is tried, in turn."""
    inside, done = np.empty(len(members)), 0
    for item in range(len(starts) - 1):
        if not is_group[item]:
            continue
        first, last = starts[item], starts[item + 1]
        for at in range(first, last):
            is_in[members[at]] = True
        for at in range(first, last):
            if not is_tried[at]:
                continue
            low, high, count = indptr[members[at]], indptr[members[at] + 1], 0
            if high - low > 32 * (last - first):  # a hub is in many small items
                for other in range(first, last):
                    found = lower_bound(indices, low, high, np.int64(members[other]))
                    count += found < high and indices[found] == members[other]
            else:
                for arc in range(low, high):
                    count += is_in[indices[arc]]
            inside[done] = count
            done += 1
        for at in range(first, last):
            is_in[members[at]] = False
    return inside[:done]
