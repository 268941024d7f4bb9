"""The engine as the methods see it: a grouping that they merge and refine under an objective."""

from __future__ import annotations

from math import log

import numpy as np

from explorer.algorithms.coarsening import Level, contract, contract_nodes
from explorer.algorithms.grouping import compacted
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.sides import sides_of
from explorer.methods.supernodes.candidates import NEIGHBOUR, lookalikes
from explorer.methods.supernodes.levels import node_order, twin_leaders
from explorer.methods.supernodes.merging import best_partners, cheapest_merges
from explorer.methods.supernodes.moves import Mover
from explorer.methods.supernodes.objectives import Objective
from explorer.methods.supernodes.shortlists import closest
from explorer.progress import Progress, stage, steps

LARGE_WORK = 4_000_000
"""From here on, the methods take fewer and longer steps."""

_PLATEAU = 0.001  # lets a unit move at no gain, which often opens the way to one


def round_of(progress: Progress, start: int, count: int, goal: int) -> Progress:
    """The callback for a round of merging at `count` groups, on the way from `start` to `goal`."""
    # The early rounds are the slow ones. A round may merge a single pair, so it fills no more bar.
    done = (1 - count / start) / 2 + log(start / count) / log(start / goal) / 2
    return lambda part, _: progress(done, f"Merging {count:,} groups ({part:.0%} of this step)")


class Search:
    """Sets of twins are the units, which are never split. At first each is a group.

    No group mixes the sides of two-mode data.
    """

    def __init__(self, graph: Graph, seed: int, by_degree: bool = False, at_least: int = 0) -> None:
        if at_least > (n := graph.node_count):
            raise UserError(f"The graph has only {n:,} nodes, too few for {at_least:,} groups.")
        self.rng = np.random.default_rng(seed)
        side = sides_of(graph)
        self.side_count = int(side.max(initial=0)) + 1
        leader = twin_leaders(graph, side, at_least)
        is_leader = leader == np.arange(len(leader))
        order = node_order(graph)
        self._node_in_group = order[is_leader[order]]
        self.group = np.arange(len(self._node_in_group), dtype=np.int32)
        unit_of_leader = np.empty(len(leader), np.int32)
        unit_of_leader[self._node_in_group] = self.group
        self.unit_of = unit_of_leader[leader]
        self.unit_side = side[self._node_in_group]
        self.units = contract_nodes(graph, self.unit_of, by_degree)
        self._level: Level | None = self.units
        followers = np.flatnonzero(~is_leader)
        self._merges = [np.column_stack([leader[followers], followers])]
        self._shortlist = np.empty((len(self.group), 0), np.int32)
        self._listed = 0
        self._ties: np.ndarray | None = None

    @property
    def level(self) -> Level:
        """The graph of the groups."""
        if self._level is None:
            self._level = contract(self.units, self.group)
        return self._level

    @property
    def count(self) -> int:
        return len(self._level.size) if self._level else int(self.group.max(initial=-1)) + 1

    @property
    def work(self) -> int:
        """What a sweep costs, in arcs. A unit costs about as much as six."""
        return len(self.units.indices) + 6 * len(self.group)

    @property
    def mean_degree(self) -> float:
        """Of the units, and at least 1. The lower it is, the sooner all good partners are tried."""
        return max(len(self.units.indices) / max(len(self.group), 1), 1)

    @property
    def is_large(self) -> bool:
        return self.work > LARGE_WORK

    def sweeps(self, fewest: int, most: int) -> int:
        """As many as fit a fixed budget of work: six at ten million edges."""
        return int(np.clip(40 * LARGE_WORK / max(self.work, 1), fewest, most))

    def labels(self) -> np.ndarray:
        """The group of each node."""
        return self.group[self.unit_of]

    def group_sides(self) -> np.ndarray:
        side = np.zeros(self.count, np.int32)
        if self.side_count > 1:
            side[self.group] = self.unit_side
        return side

    def merges(self) -> np.ndarray:
        """A node from each side of every merge so far. Of use only if nothing was moved."""
        return np.concatenate(self._merges).astype(np.int32)

    def regroup(self, group: np.ndarray) -> None:
        """Put the units in these groups, numbered 0..k-1."""
        self.group, self._level = group, None

    def proposals(self, hashes: int) -> np.ndarray:
        """Partners for each group. The last, its side's largest, takes in what fits nowhere."""
        level = self.level
        largest = self._largest(level.size, self.group_sides())
        return np.column_stack([*(lookalikes(level, self.rng) for _ in range(hashes)), largest])

    def merge(
        self,
        objective: Objective,
        partners: np.ndarray,
        share: float,
        most: int,
        progress: Progress,
        may_hurry: bool = False,
    ) -> None:
        """One round: the best `share` of the groups' best merges, and at most `most`.

        A round that may hurry merges about twice as much, and less well, while the level is large.
        """
        level, partners = self.level, self._on_side(partners, self.group_sides())
        partner, gain = best_partners(level, objective, partners, progress)
        chains = may_hurry and len(level.indices) > LARGE_WORK
        self._join(cheapest_merges(level, partner, gain, share, most, chains))

    def pair_up(self, objective: Objective, rounds: int, progress: Progress) -> None:
        """Merge the pairs that save the largest share, before poorer ones can take their place."""
        self._list_closest(stage(progress, 0, 0.6))
        for part in steps(stage(progress, 0.6, 1), rounds):
            part(0, "Merging the most alike nodes")
            if not self._pair_once(objective, part):
                break

    def _pair_once(self, objective: Objective, progress: Progress) -> bool:
        level = self.level
        partners = self._on_side(self._listed_groups(2), self.group_sides())
        partner, gain = best_partners(level, objective, partners, progress)
        if gaining := int(np.count_nonzero(gain > 0)):
            cost = np.diff(level.indptr) + 3.0  # so that the tiniest pairs do not always lead
            saved = gain / (cost + cost[partner])
            self._join(cheapest_merges(level, partner, saved, 0.6 * gaining / len(gain), gaining))
        return gaining > 0

    def _join(self, pairs: np.ndarray) -> None:
        level = self.level
        host = np.arange(self.count, dtype=np.int32)
        host[pairs[:, 0]] = pairs[:, 1]
        self._merges.append(self._node_in_group[pairs[:, ::-1]])
        self._node_in_group = np.delete(self._node_in_group, pairs[:, 0])
        host = compacted(host)
        self.regroup(host[self.group])
        # Three large levels at once would set the peak of memory, and the units serve as well.
        if not self.is_large or 4 * len(level.indices) < 3 * len(self.units.indices):
            self._level = contract(level, host)

    def refine(self, objective: Objective, sweeps: int, heat: float, progress: Progress) -> None:
        """Move units between the groups that there are, at a temperature that falls to 0."""
        self._level = None  # its memory is needed
        mover = Mover(self.units, self.group, keeps_count=True)
        for turn, part in enumerate(steps(progress, sweeps), 1):
            partners, groups = lookalikes(self.units, self.rng), mover.groups
            # Among very many groups, the largest is no home for what fits nowhere.
            if not self.is_large or groups.size.max() > self.units.size.sum() / 100:
                rank = (groups.size[groups.of].astype(np.int64) << 32) - groups.of
                partners = np.column_stack([partners, self._largest(rank, self.unit_side)])
            partners = self._on_side(partners, self.unit_side)
            mover.sweep(objective, partners, self._slack(heat * (1 - turn / sweeps)), part)
        self.regroup(mover.group())

    def gather(
        self, objective: Objective, heats: np.ndarray, progress: Progress, listed: int = 2
    ) -> None:
        """Let units form and leave groups freely, in one sweep at each of these temperatures.

        A sweep offers each unit `listed` partners from its shortlist in turn, and three by chance.
        """
        if not self._shortlist.size:
            self._list_closest(stage(progress, 0, 0.25))
            progress = stage(progress, 0.25, 1)
        group = None if self._level is self.units else self.group
        self._level = None  # its memory is needed
        mover = Mover(self.units, group, ties=self._ties)
        for heat, part in zip(heats, steps(progress, len(heats)), strict=True):
            near = self._shortlist[:, self._listed : self._listed + listed]
            self._listed = (self._listed + listed) % self._shortlist.shape[1]
            partners = np.hstack([near, lookalikes(self.units, self.rng)[:, :NEIGHBOUR]])
            partners = self._on_side(partners, self.unit_side)
            mover.sweep(objective, partners, self._slack(heat) + _PLATEAU, part)
        self.regroup(self._parted(mover.group()))
        self._ties = mover.ties()

    def fuse(self, objective: Objective, progress: Progress, listed: int = 0) -> None:
        """Merge whole groups wherever that gains, which no move of one unit might.

        With `listed`, that many partners from the shortlist take the place of a second MinHash.
        """
        level = self.level
        hashed = [lookalikes(level, self.rng) for _ in range(1 if self.is_large or listed else 2)]
        partners = np.hstack([self._listed_groups(listed), *hashed])
        partners = self._on_side(partners, self.group_sides())
        mover = Mover(level)
        mover.sweep(objective, partners, np.zeros(self.count), progress)
        self.regroup(self._parted(mover.group()[self.group]))

    def _parted(self, group: np.ndarray) -> np.ndarray:
        """By side too. A sweep may give an emptied group's number to a unit of another side."""
        return (
            group if self.side_count == 1 else compacted(group * self.side_count + self.unit_side)
        )

    def _on_side(self, partners: np.ndarray, side: np.ndarray) -> np.ndarray:
        """Whoever is offered a partner of another side is given itself."""
        if self.side_count == 1:
            return partners
        itself = np.arange(len(side), dtype=np.int32)[:, None]
        return np.where(side[partners] == side[:, None], partners, itself)

    def _largest(self, size: np.ndarray, side: np.ndarray) -> np.ndarray:
        """For each, the first of the largest on its side."""
        firsts = [np.where(side == own, size, -1).argmax() for own in range(self.side_count)]
        return np.array(firsts, np.int32)[side]

    def _list_closest(self, progress: Progress) -> None:
        window = int(np.clip(200 * LARGE_WORK // max(self.work, 1), 32, 256))
        self._shortlist = closest(self.units, self.rng, 8, window, progress)

    def _listed_groups(self, count: int) -> np.ndarray:
        """For each group, the groups of the first `count` on one member's shortlist."""
        member = np.empty(self.count, np.int32)
        member[self.group] = np.arange(len(self.group), dtype=np.int32)
        return self.group[self._shortlist[member, :count]]

    def _slack(self, heat: float) -> np.ndarray:
        return heat * self.rng.standard_exponential(len(self.group))
