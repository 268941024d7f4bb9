"""Counting paths by the types of their steps, without listing them.

A path never steps straight back to the node that it came from. Up to two steps, these are exactly
the simple paths.
"""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np

from explorer.graph import Graph
from explorer.methods.patterns.labels import both_ways, typed_links
from explorer.progress import Progress

BUDGET_STEPS = 100_000_000
MOST_PATH_TYPES = 2_000


class PathType(NamedTuple):
    steps: tuple[int, ...]
    own: float
    """The paths from the ego."""
    overall: float
    """The paths from any node."""


class Walker:
    """Each link is a step either way. Steps are sorted by type: a move, and the head's label."""

    def __init__(self, graph: Graph, labels: np.ndarray) -> None:
        self.links, self.node_count = typed_links(graph), graph.node_count
        tail, head, move = both_ways(self.links, graph.direction != "undirected")
        label_count = int(labels.max()) + 1
        keys = move * label_count + labels[head]
        order = np.argsort(keys, kind="stable")
        types, self.starts, self.type = np.unique(
            keys[order], return_index=True, return_inverse=True
        )
        self.moves, self.labels = np.divmod(types, label_count)
        self.starts = np.append(self.starts, len(order))
        self.tail, self.head, self.link = tail[order], head[order], order % max(len(self.links), 1)
        # A lane is an edge in one direction, whatever the type. `lane ^ 1` is the way back.
        self.lane = 2 * graph.edge_of_link[self.link] + (self.tail > self.head)
        self.lane_count = 2 * graph.edge_count

    def of_type(self, type_: int) -> slice:
        return slice(self.starts[type_], self.starts[type_ + 1])

    def _onward(self, last: slice, paths: np.ndarray, new: slice, back: bool = False) -> np.ndarray:
        """From the paths that end in each of the `last` steps, those that end in each `new` one.

        With `back`, paths grow at their start instead.
        """
        arrive, leave = (self.tail, self.head) if back else (self.head, self.tail)
        at_node = np.bincount(arrive[last], paths, self.node_count)
        in_lane = np.zeros(self.lane_count)
        in_lane[self.lane[last] ^ 1] = paths
        return at_node[leave[new]] - in_lane[self.lane[new]]

    def path_types(self, ego: int, depth: int, progress: Progress) -> tuple[list[PathType], bool]:
        """The types of path from the ego, shortest first, and whether that is all of them."""
        found: list[PathType] = []
        waiting: deque[tuple[tuple[int, ...], list[np.ndarray]]] = deque([((), [])])
        spent, done = 0, 0.0
        while waiting and spent <= BUDGET_STEPS and len(found) < MOST_PATH_TYPES:
            done = max(done, spent / max(spent + 2 * len(waiting) * len(self.tail), 1))
            progress(done, "Counting paths")
            steps, counts = waiting.popleft()
            if steps:
                counts = [self._onward(self.of_type(steps[-1]), c, slice(None)) for c in counts]
            else:
                counts = [(self.tail == ego).astype(np.float64), np.ones(len(self.tail))]
            own, overall = (np.bincount(self.type, c, len(self.moves)) for c in counts)
            spent += 2 * len(self.tail)
            for type_ in np.flatnonzero(own).tolist():
                found.append(PathType((*steps, type_), own[type_], overall[type_]))
                if len(steps) + 1 < depth:
                    waiting.append(
                        (found[-1].steps, [c[self.of_type(type_)].copy() for c in counts])
                    )
        return found, not waiting

    def along(self, ego: int, steps: tuple[int, ...]) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each place in the ego's paths of this type: the steps, and the paths along each."""
        spans = [self.of_type(type_) for type_ in steps]
        before = [(self.tail[spans[0]] == ego).astype(np.float64)]
        after = [np.ones(spans[-1].stop - spans[-1].start)]
        for at in range(1, len(spans)):
            before.append(self._onward(spans[at - 1], before[-1], spans[at]))
            after.append(self._onward(spans[-at], after[-1], spans[-at - 1], back=True))
        through = (b * a for b, a in zip(before, reversed(after), strict=True))
        return [
            (span.start + np.flatnonzero(paths), paths[paths > 0])
            for span, paths in zip(spans, through, strict=True)
        ]
