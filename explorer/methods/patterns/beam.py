"""The beam search for the one pattern that compresses a labelled graph most."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.compiled import parallel_map
from explorer.methods.patterns.extension import Steps, extend
from explorer.methods.patterns.labels import both_ways
from explorer.progress import Progress

OVERLAP_STEPS = 100_000
"""The steps that one pattern may spend on instances beyond its disjoint ones."""
BUDGET_STEPS = 2_500_000
BUDGET_PER_LINK = 10
"""For one search, and each place in the beam."""


class Pattern(NamedTuple):
    labels: tuple[int, ...]
    links: tuple[tuple[int, int, int], ...]
    """(node, node, type)."""
    count: int  # type: ignore[assignment]
    """Of node-disjoint instances."""

    @property
    def size(self) -> int:
        return len(self.labels) + len(self.links)

    @property
    def saving(self) -> int:
        """Each instance shrinks to one node, and the pattern is written once."""
        return self.count * (self.size - 1) - self.size


class Found(NamedTuple):
    pattern: Pattern
    instances: np.ndarray
    """A row of nodes for each, the disjoint ones first."""


class Child(NamedTuple):
    pattern: Pattern
    parent: Found
    rows: np.ndarray

    @property
    def promise(self) -> float:
        """High if most of the parent's instances grew this way, as those of a real pattern do."""
        return self.pattern.saving * (self.pattern.count / self.parent.pattern.count) ** 2


@dataclass
class Search:
    labels: np.ndarray
    links: np.ndarray
    directed: bool
    beam: int
    ran_out: bool = False
    """Whether the budget ended the search."""
    dropped: bool = False
    """Whether some overlapping instances were not followed."""

    def __post_init__(self) -> None:
        tail, head, move = both_ways(self.links, self.directed)
        self.degree = np.bincount(tail, minlength=len(self.labels))
        # Quiet nodes come first everywhere: they block fewest other instances.
        order = np.argsort(
            tail * (self.degree.max(initial=0) + 1) + self.degree[head], kind="stable"
        )
        head, move, moves = head[order], move[order], int(move.max(initial=0)) + 1
        sorts, sort = np.unique(self.labels[head] * moves + move, return_inverse=True)
        starts = np.append(0, np.cumsum(self.degree))
        self.steps = Steps(starts, head, move, sort, moves, len(sorts))

    def best(self, most_links: int, progress: Progress) -> Found | None:
        """The pattern that saves most, with its disjoint instances; None if none saves."""
        budget = self.beam * (BUDGET_STEPS + BUDGET_PER_LINK * len(self.links))
        parents, best, spent = list(self._single_nodes()), None, 0
        for size in range(most_links):
            self.ran_out = spent > budget and bool(parents)
            if self.ran_out or not parents:
                break
            progress(size / most_links, f"Growing patterns of {size + 1} links")
            spent += sum(int(self.degree[parent.instances].sum()) for parent in parents)
            children = [c for family in parallel_map(self._children, parents) for c in family]
            chosen = self._distinct(children, lambda child: child.pattern.saving)
            chosen = self._distinct(children, lambda child: child.promise) | chosen
            parents = [self._grown(child) for child in chosen.values()]
            for found in parents:
                if found.pattern.saving > (best.pattern.saving if best else 0):
                    best = Found(found.pattern, found.instances[: found.pattern.count])
        return best

    def _single_nodes(self) -> Iterator[Found]:
        order = np.lexsort((self.degree, self.labels))
        order = order[self.degree[order] > 0]
        for nodes in np.split(order, np.flatnonzero(np.diff(self.labels[order])) + 1):
            if len(nodes) > 1:
                yield Found(
                    Pattern((int(self.labels[nodes[0]]),), (), len(nodes)), nodes[:, None].copy()
                )

    def _children(self, parent: Found) -> list[Child]:
        """The commonest ways to add a node, and to add a link between two of its nodes."""
        steps, (labels, links, _) = self.steps, parent.pattern
        rows, bounds, counts = extend(steps, parent.instances)
        width = len(counts) // len(labels)
        ways = np.flatnonzero(counts > 1)
        ways = ways[np.argsort(-counts[ways], kind="stable")]
        adds_node, room = ways % width < steps.sort_count, 2 * self.beam + len(links)
        children = []
        for way in [*ways[~adds_node][:room].tolist(), *ways[adds_node][:room].tolist()]:
            a, rest = divmod(way, width)
            step, grown = rows[bounds[way], 1], labels
            if rest < steps.sort_count:
                b, grown = len(labels), (*labels, int(self.labels[steps.head[step]]))
            else:
                b = (rest - steps.sort_count) // steps.move_count
            type_, backwards = divmod(int(steps.move[step]), 2)
            link = (b, a, type_) if backwards else (a, b, type_)
            if link not in links:
                pattern = Pattern(grown, (*links, link), int(counts[way]))
                children.append(Child(pattern, parent, rows[bounds[way] : bounds[way + 1]]))
        return children

    def _distinct(self, children: list[Child], key: Callable[[Child], float]) -> dict[int, Child]:
        """The best by this key, of which no two are the same pattern."""
        chosen: dict[int, Child] = {}
        for child in sorted(children, key=key, reverse=True):
            chosen.setdefault(signature(child.pattern, self.directed), child)
            if len(chosen) == self.beam:
                break
        return chosen

    def _grown(self, child: Child) -> Found:
        rows, old = child.rows, child.parent.instances
        disjoint, others = np.flatnonzero(rows[:, 2]), np.flatnonzero(rows[:, 2] == 0)
        load = self.degree[old].sum(axis=1)[rows[others, 0]]
        load += self.degree[self.steps.head[rows[others, 1]]]
        if load.sum() > OVERLAP_STEPS:
            self.dropped = True
            light = np.argsort(load, kind="stable")
            others = others[light[np.cumsum(load[light]) <= OVERLAP_STEPS]]
        rows = rows[np.concatenate([disjoint, others])]
        instances = old[rows[:, 0]]
        if len(child.pattern.labels) > old.shape[1]:
            instances = np.column_stack([instances, self.steps.head[rows[:, 1]]])
        return Found(child.pattern, instances)


def signature(pattern: Pattern, directed: bool) -> int:
    """Equal for isomorphic patterns, by colour refinement."""
    colours = list(pattern.labels)
    for _ in range(len(colours) // 2 + 1):
        around: list[list[tuple[int, int]]] = [[] for _ in colours]
        for a, b, type_ in pattern.links:
            around[a].append((2 * type_, colours[b]))
            around[b].append((2 * type_ + directed, colours[a]))
        colours = [hash((c, *sorted(near))) for c, near in zip(colours, around, strict=True)]
    return hash(tuple(sorted(colours)))
