"""Which members stand for their item. The list and the picture both name an item by them."""

import numpy as np

from explorer.algorithms.prefetch import prefetch_rows
from explorer.compiled import kernel, map_on_threads, row_spans, thread_count
from explorer.graph import Graph
from explorer.graph.index import least
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import lower_bound

CANDIDATES = 200
"""Of a larger item, only so many of the best-linked members are looked at."""
_MEMBERS_PER_TASK = 200_000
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
    rows, lists = (graph.indptr, graph.indices), (items.starts, items.members)
    power = np.where(items.kinds == Kind.SUPERNODE, 0.5, 1.0) * is_group
    score, is_in = degrees * 1e-9, np.zeros((thread_count(), graph.node_count), bool)
    map_on_threads(
        lambda thread, span: _add_scores(
            *rows, *lists, power, is_tried, score, is_in[thread], *span
        ),
        row_spans(items.starts, _MEMBERS_PER_TASK),
    )
    steps = np.flatnonzero(is_line.repeat(items.sizes))
    score[steps] = len(score) - steps
    return score


@kernel
def _add_scores(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    power: np.ndarray,
    is_tried: np.ndarray,
    score: np.ndarray,
    is_in: np.ndarray,
    first_item: int,
    last_item: int,
) -> None:
    """(links inside)² / links ** power, in the items whose power is not 0."""
    gains = np.empty(CANDIDATES)
    for item in range(first_item, last_item):
        if not power[item]:
            continue
        first, last, tried, total = starts[item], starts[item + 1], 0, 0
        for at in range(first, last):
            is_in[members[at]] = True
        for at in range(first, last):
            if not is_tried[at]:
                continue
            prefetch_rows(indptr, indices, members, at)
            low, high, count = indptr[members[at]], indptr[members[at] + 1], 0
            if high - low > 16 * (last - first):  # a hub is in many small items
                for other in range(first, last):
                    found = lower_bound(indices, low, high, np.int64(members[other]))
                    count += found < high and indices[found] == members[other]
            else:
                for arc in range(low, high):
                    count += is_in[indices[arc]]
            links = max(high - low, 1)
            gains[tried] = count * count / (links if power[item] == 1 else links ** power[item])
            tried, total = tried + 1, total + count
        # Where members are hardly linked to each other, the busiest stands for them.
        is_linked, tried = total >= tried, 0
        for at in range(first, last):
            is_in[members[at]] = False
            if is_linked and is_tried[at]:
                score[at] += gains[tried]
                tried += 1


@kernel
def leading(score: np.ndarray, members: np.ndarray, sizes: np.ndarray, most: int) -> np.ndarray:
    """Of each part of these sizes, so many members of the highest scores, which it uses up. Of
    equals, the lowest node comes first."""
    found, done, start = np.empty(most * len(sizes), np.int64), 0, 0
    for size in sizes:
        for _ in range(min(most, size)):
            best = start
            for at in range(start + 1, start + size):
                is_tie = score[at] == score[best] and members[at] < members[best]
                if score[at] > score[best] or is_tie:
                    best = at
            found[done], score[best] = members[best], -1
            done += 1
        start += size
    return found[:done]
