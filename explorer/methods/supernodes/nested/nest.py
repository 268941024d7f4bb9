"""A hierarchy of groups, and the steps that change one of its levels. No step alters its input."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np

from explorer.algorithms.grouping import compacted, members_by_group
from explorer.compiled import even_spans
from explorer.methods.supernodes.levels import descending
from explorer.methods.supernodes.merging import compatible
from explorer.methods.supernodes.nested.costs import Prices, fill_prices, level_nats, tables
from explorer.methods.supernodes.nested.cuts import smoothed
from explorer.methods.supernodes.nested.moves import (
    Batch,
    Sweep,
    choose_targets,
    make_moves,
    volume_nats_of,
)
from explorer.methods.supernodes.nested.sharing import in_ranges
from explorer.methods.supernodes.nested.tallies import Tally, Units, as_members, tally_of, units_of
from explorer.progress import Progress, silent, steps

_FREE = Prices(np.zeros(1, np.int32), np.zeros((1, 1)), np.zeros(1))
_SHARED_WORK = 1_500_000
"""From this work on, a sweep chooses moves a batch at a time, on every core."""
_STRIDE = 8
"""Neighbours are near in number, and should not choose at the same time."""


@dataclass
class Ground:
    """What all hierarchies of one search share."""

    units: Units
    distinct_degrees: int
    rng: np.random.Generator
    work: int = 0
    """The table entries read so far, roughly. Unlike a clock, it is the same on every run."""


class Nest:
    """One level of a hierarchy, with all that lies above it. The last level is a single group."""

    def __init__(
        self,
        ground: Ground,
        members: Units,
        group: np.ndarray,
        groups: Units,
        parents: Sequence[np.ndarray],
    ) -> None:
        """`members` are in `group`, and add up to `groups`. `parents` may have unused numbers."""
        self.ground, self.members, self.group, self.groups = ground, members, group, groups
        self.count, self.parents = len(groups.size), parents
        self.is_lowest = members is ground.units
        self._width = ground.distinct_degrees if self.is_lowest else 0

    @classmethod
    def of(cls, ground: Ground, members: Units, levels: Sequence[np.ndarray]) -> Nest:
        """From the members' groups, those groups' groups, and so on. A root is added."""
        width = ground.distinct_degrees if members is ground.units else 0
        group = levels[0] if levels else np.zeros(len(members.size), np.int32)
        return cls._from_tally(ground, members, group, tally_of(members, group, width), levels[1:])

    @classmethod
    def _from_tally(
        cls,
        ground: Ground,
        members: Units,
        group: np.ndarray,
        tally: Tally,
        parents: Sequence[np.ndarray],
    ) -> Nest:
        groups = units_of(tally)
        used = tally.size.nonzero()[0]
        if len(used) < len(tally.size):
            group = compacted(group)
        return cls(
            ground, members, group, groups, _of_groups(parents, used) if len(used) > 1 else []
        )

    @cached_property
    def above(self) -> Nest | None:
        return (
            Nest.of(self.ground, as_members(self.groups), self.parents) if self.count > 1 else None
        )

    def under(self, above: Nest) -> Nest:
        """The same groups, with other levels above them."""
        nest = Nest(self.ground, self.members, self.group, self.groups, above.levels)
        nest.__dict__["above"] = above
        return nest

    def without_level(self) -> Nest:
        """With the members right in the groups of the level above."""
        if not self.above:
            return self
        return Nest.of(self.ground, self.members, [self.above.group[self.group], *self.levels[2:]])

    @property
    def levels(self) -> list[np.ndarray]:
        """As `of` takes them, without the root."""
        return [self.group, *self.above.levels] if self.above else []

    @cached_property
    def nats(self) -> float:
        own = level_nats(self.groups, self.is_lowest)
        return own + (self.above.nats if self.above else 0.0)

    @cached_property
    def _prices_of_members(self) -> Prices:
        prices = Prices(self.group, np.empty((self.count, self.count)), np.empty(self.count))
        known = tables(), self.groups, self._prices
        in_ranges(self.count, 2 * self.count**2, fill_prices, *known, prices)
        return prices

    @cached_property
    def _prices(self) -> Prices:
        if not self.above:
            return _FREE
        prices, spare = self.above._prices_of_members, self.groups.size.sum() - self.count + 1
        return prices._replace(child=prices.child + log(spare / (self.count - 1)))

    def _tally(self) -> Tally:
        return tally_of(self.groups, np.arange(self.count, dtype=np.int32), self._width)

    def _sweep(self, group: np.ndarray, tally: Tally, sibling: np.ndarray, tries: int) -> Sweep:
        lists, nats = members_by_group(group, self.count), volume_nats_of(tables(), tally)
        return Sweep(
            group, *lists, sibling, nats, group.copy(), np.empty(0), tries, 0.0, np.uint64(0)
        )

    def _begin(self, units: Units, sweep: Sweep, heat: float) -> tuple[Sweep, int]:
        """The sweep with its heat and fresh random numbers, and its work, which is counted."""
        entries = len(units.indices) if self.is_lowest else len(units.size) * self.count
        self.ground.work += sweep.tries * entries
        salt = np.uint64(self.ground.rng.bit_generator.random_raw())
        return sweep._replace(heat=float(heat), salt=salt), sweep.tries * entries

    def best_moves(
        self, units: Units, group: np.ndarray, sibling: np.ndarray, tries: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """For the members or the groups themselves, each one's best offer and its gain."""
        tally, count = self._tally(), len(group)
        sweep = self._sweep(group, tally, sibling, tries)._replace(gain=np.full(count, -np.inf))
        sweep, work = self._begin(units, sweep, np.inf)
        known = tables(), units, tally, self._prices, sweep
        in_ranges(count, work, choose_targets, *known, Batch(0, 1, count), False)
        return sweep.target, sweep.gain

    def _visit(self, tally: Tally, sweep: Sweep, heat: float, progress: Progress) -> None:
        units, count = self.members, len(self.group)
        sweep, work = self._begin(units, sweep, heat)
        known = tables(), units, tally, self._prices, sweep
        if work < _SHARED_WORK:
            choose_targets(*known, Batch(0, 1, count), True, 0, count)
            progress(1, "")
            return
        for batch in _batches(count, work):
            share = work * batch.size // count
            in_ranges(batch.size, share, choose_targets, *known, batch, False)
            make_moves(tables(), units, tally, sweep, batch)
            progress(batch.start / count, "")

    def moved(
        self,
        heats: Sequence[float] | np.ndarray,
        tries: int,
        sibling: np.ndarray | None = None,
        progress: Progress = silent,
    ) -> Nest:
        """After a sweep over the members at each of these temperatures."""
        if self.count == 1:
            return self
        tally, group = self._tally(), self.group.copy()
        sibling = np.arange(self.count, dtype=np.int32) if sibling is None else sibling
        sweep = self._sweep(group, tally, sibling, tries)
        for heat, part in zip(heats, steps(progress, len(heats)), strict=True):
            self._visit(tally, sweep, heat, part)
        return self._from_tally(self.ground, self.members, group, tally, self.parents)

    def merged(self, tries: int, share: float, forced: bool = False) -> Nest:
        """After the best `share` of the merges that gain, or of all if `forced`; else itself."""
        each = np.arange(self.count, dtype=np.int32)
        # Halves of one group are neighbours in number, and so are the groups of one parent.
        order = np.lexsort((self._prices.parent, self.groups.side)).astype(np.int32)
        sibling = np.empty_like(each)
        sibling[order] = np.roll(order, -1)
        target, gain = self.best_moves(self.groups, each, sibling, tries)
        wanted = np.count_nonzero(gain > (-np.inf if forced else 0))
        if not wanted:
            return self
        best = descending(gain)[: int(np.ceil(share * wanted))]
        pairs = compatible(best, target, self.groups.size, len(best), False)
        # The gain was rated under the parent of the group that was joined.
        joins = target[pairs[:, 0]] == pairs[:, 1]
        source = each.copy()
        source[pairs[~joins, 1]] = pairs[~joins, 0]
        each[pairs[:, 0]] = pairs[:, 1]
        tally, parents = tally_of(self.groups, each, self._width), _of_groups(self.parents, source)
        return self._from_tally(self.ground, self.members, each[self.group], tally, parents)

    def halved(self, smoothing: int, share: float) -> tuple[Nest, np.ndarray]:
        """With that share of the groups cut in two, and the other half of each new group."""
        rng = self.ground.rng
        values = rng.standard_normal(len(self.group))
        for _ in range(smoothing):
            values = smoothed(self.members, self.group, self.count, values)
        is_cut = rng.random(self.count) < share
        half = 2 * self.group + ((values > 0) & is_cut[self.group])
        used = np.flatnonzero(np.bincount(half))
        sibling = np.arange(len(used), dtype=np.int32)
        second = np.flatnonzero(np.diff(used // 2) == 0) + 1
        sibling[second], sibling[second - 1] = second - 1, second
        levels = [compacted(half), *_of_groups(self.parents, used // 2)]
        return Nest.of(self.ground, self.members, levels), sibling


def _batches(count: int, work: int) -> list[Batch]:
    """The units in a few runs, each dealt out to several batches. The cuts depend on no machine."""
    runs = int(np.clip(sqrt(work / _SHARED_WORK), 1, 32))
    return [
        Batch(start, _STRIDE, len(range(start, last, _STRIDE)))
        for first, last in even_spans(count, runs)
        for start in range(first, min(first + _STRIDE, last))
    ]


def _of_groups(parents: Sequence[np.ndarray], groups: np.ndarray) -> list[np.ndarray]:
    """The levels above, for a new level whose groups take the places of these."""
    return [parents[0][groups], *parents[1:]] if parents else []
