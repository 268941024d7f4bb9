"""The engine as the methods see it: a grouping that they merge and refine under an objective."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from explorer.graph import Graph
from explorer.methods.supernodes.candidates import NEIGHBOUR, closest, lookalikes
from explorer.methods.supernodes.levels import Level, contract, node_level, twin_leaders
from explorer.methods.supernodes.merging import best_partners, cheapest_merges
from explorer.methods.supernodes.moves import Mover
from explorer.methods.supernodes.objectives import Objective
from explorer.progress import Progress, stage
from explorer.summaries.partition import compacted

LARGE_ARCS = 4_000_000
"""From here on, the methods take fewer and longer steps."""

_SHORTLIST = 8
_PLATEAU = 0.001  # lets a unit move at no gain, which often opens the way to one


class Search:
    """Sets of twins are the units, which are never split. At first each is a group."""

    def __init__(self, graph: Graph, seed: int, by_degree: bool = False, at_least: int = 0) -> None:
        self.rng = np.random.default_rng(seed)
        leader = twin_leaders(graph, at_least)
        self.unit_of = compacted(leader)
        self.units = contract(node_level(graph, by_degree), self.unit_of)
        self.group = np.arange(len(self.units.size), dtype=np.int32)
        self._level: Level | None = self.units
        is_leader = leader == np.arange(len(leader))
        followers = np.flatnonzero(~is_leader)
        self._merges = [np.column_stack([leader[followers], followers])]
        self._node_in_group = np.flatnonzero(is_leader)

    @property
    def level(self) -> Level:
        """The graph of the groups."""
        if self._level is None:
            self._level = contract(self.units, self.group)
        return self._level

    @property
    def count(self) -> int:
        return len(self.level.size)

    @property
    def is_large(self) -> bool:
        return len(self.units.indices) > LARGE_ARCS

    def labels(self) -> np.ndarray:
        """The group of each node."""
        return self.group[self.unit_of]

    def merges(self) -> np.ndarray:
        """A node from each side of every merge so far. Of use only if nothing was moved."""
        return np.concatenate(self._merges).astype(np.int32)

    def regroup(self, group: np.ndarray) -> None:
        """Put the units in these groups, numbered 0..k-1."""
        self.group, self._level = group, None

    def proposals(self, hashes: int) -> np.ndarray:
        """Partners for each group. The last is the largest, which takes in what fits nowhere."""
        level = self.level
        largest = np.full(self.count, level.size.argmax(), np.int32)
        return np.column_stack([*(lookalikes(level, self.rng) for _ in range(hashes)), largest])

    def merge(self, objective: Objective, partners: np.ndarray, share: float, most: int) -> None:
        """One round: the best `share` of the groups' best merges, and at most `most`."""
        level = self.level
        pairs = cheapest_merges(level, *best_partners(level, objective, partners), share, most)
        host = np.arange(self.count, dtype=np.int32)
        host[pairs[:, 0]] = pairs[:, 1]
        self._merges.append(self._node_in_group[pairs[:, ::-1]])
        self._node_in_group = np.delete(self._node_in_group, pairs[:, 0])
        host = compacted(host)
        self.group, self._level = host[self.group], contract(level, host)

    def refine(self, objective: Objective, sweeps: int, heat: float, progress: Progress) -> None:
        """Move units between the groups that there are, at a falling temperature."""
        mover = Mover(self.units, self.group, keeps_count=True)
        for turn in range(sweeps):
            in_largest = np.argmax(mover.groups.of == mover.groups.size.argmax())
            largest = np.full(len(self.group), in_largest, np.int32)
            partners = np.column_stack([lookalikes(self.units, self.rng), largest])
            slack = self._slack(heat * (1 - (turn + 1) / sweeps))
            mover.sweep(
                objective, partners, slack, stage(progress, turn / sweeps, (turn + 1) / sweeps)
            )
        self.regroup(mover.group())

    def gather(self, objective: Objective, heats: np.ndarray, progress: Progress) -> None:
        """Let units form and leave groups freely, in one sweep at each of these temperatures."""
        mover = Mover(self.units, None if self._level is self.units else self.group)
        for turn, heat in enumerate(heats):
            pair = 2 * (turn % (_SHORTLIST // 2))
            partners = lookalikes(self.units, self.rng)[:, :NEIGHBOUR]
            partners = np.hstack([self._shortlist[:, pair : pair + 2], partners])
            part = stage(progress, turn / len(heats), (turn + 1) / len(heats))
            mover.sweep(objective, partners, self._slack(heat) + _PLATEAU, part)
        self.regroup(mover.group())

    def fuse(self, objective: Objective) -> None:
        """Merge whole groups wherever that gains, which no move of one unit might."""
        mover, level = Mover(self.level), self.level
        partners = np.hstack([lookalikes(level, self.rng) for _ in range(2)])
        mover.sweep(objective, partners, np.zeros(self.count))
        self.regroup(mover.group()[self.group])

    @cached_property
    def _shortlist(self) -> np.ndarray:
        return closest(self.units, self.rng, _SHORTLIST, 32 if self.is_large else 256)

    def _slack(self, heat: float) -> np.ndarray:
        return heat * self.rng.standard_exponential(len(self.group))
