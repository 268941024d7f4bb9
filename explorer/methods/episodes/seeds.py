"""Where to look: the windows, at every scale, in which a node does far more than usual."""

from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import compacted
from explorer.methods.episodes.episode import LEAST_BITS
from explorer.methods.episodes.habits import Habits, excess_bits
from explorer.methods.episodes.kernels import FEW, lockstep_bits
from explorer.summaries.items import Kind

MOST_LOCKSTEP = 150_000
"""At each scale, so many of the most unusual windows are searched for others in lockstep."""


class Seed(NamedTuple):
    bits: float
    """A guess at what its episode is worth."""
    kind: Kind
    node: int
    partner: int
    start: float
    end: float


def seeds_at(habits: Habits, scale: int, side: int, most: int) -> list[Seed]:
    """The best of each kind, among sources (side 0) or targets. It learns everyone's habits too."""
    nodes = habits.log.sides[side].active
    peaks, table = habits.scan(side, nodes, habits.rhythm.widths[scale], True)
    habits.learn(side, scale, peaks)
    if not len(table):
        return []
    windows = _Windows(habits, scale, side, peaks, table)
    if side == 1:
        return windows.best(Kind.FAN_IN, windows.as_fans(), most)
    return [
        *windows.best(Kind.FAN_OUT, windows.as_fans() + windows.repeat_bits(), most),
        *windows.best(Kind.BURST, windows.as_bursts(), most),
        *windows.best(Kind.BIPARTITE, windows.as_lockstep(), most),
    ]


class _Windows:
    """The windows of one scale and side, with a guess at each one's bits as each kind."""

    def __init__(
        self, habits: Habits, scale: int, side: int, peaks: np.ndarray, table: np.ndarray
    ) -> None:
        self.habits, self.log, self.own = habits, habits.log, habits.log.sides[side]
        rhythm, own, self.everyone = habits.rhythm, self.own, habits.everyone[scale, side]
        self.width = width = rhythm.widths[scale]
        self.partners, self.repeats, self.moments, self.rows, self.odd_bits = table.T[:5]
        self.echoes, peak, starts, self.place, busiest = table.T[5:]
        self.peak, self.busiest = peak.astype(np.int64), busiest.astype(np.int64)
        self.peaks, self.peak_node = peaks, peaks[:, 3].copy()
        self.node = node = self.peak_node[self.peak].astype(np.int64)

        # Many windows have the same interval, which is looked up once.
        self.interval = compacted(np.rint((starts - starts.min()) / width).astype(np.int64))
        self.intervals = np.empty((self.interval.max() + 1, 2))
        self.intervals[self.interval, 0] = starts
        self.intervals[:, 1] = self.intervals[:, 0] + width - rhythm.tick / 2
        totals = own.sums(own.rows, node)
        self.share = habits.shares(self.intervals, self.rows, totals, self.interval)
        self.when_bits, self.name_bits = (
            np.log2(rhythm.span / width),
            habits.naming_bits[side][node],
        )
        usual = self.share * own.sums(own.time - own.before >= width, node)
        self.wide_bits = excess_bits(self.partners, usual) * (self.partners >= FEW)
        self.fan_clump, self.other_rows = self._clump(0), totals - self.rows
        self.row_clump = np.empty(0) if side else self._clump(1)

    def _clump(self, size: int) -> np.ndarray:
        own = self.peak_node, self.peaks[:, size].copy(), self.everyone[size]
        return self.habits.usual_peaks(*own, self.width)[self.peak]

    def best(self, kind: Kind, bits: np.ndarray, most: int) -> list[Seed]:
        at = _highest(bits, LEAST_BITS, most)
        partner, (starts, ends) = (
            self.own.other[self.busiest[at]],
            self.intervals[self.interval[at]].T,
        )
        columns = (column.tolist() for column in (bits[at], self.node[at], partner, starts, ends))
        return [Seed(guess, kind, *rest) for guess, *rest in zip(*columns, strict=True)]

    def as_fans(self) -> np.ndarray:
        bits = (self.wide_bits + self.odd_bits * (self.partners >= FEW)) / self.fan_clump
        bits -= self.when_bits
        # A fan that recurs is part of its hub's habits, and may pay only with all its times.
        again = self.wide_bits / self.everyone[0] - self.when_bits
        again *= (self.partners >= self.fan_clump / 2) & (self.echoes >= self.partners / 2)
        at = _highest(again, 0, len(again))
        _, first, node, times = np.unique(self.node[at], True, True, True)
        together = np.bincount(node, again[at])[times > 1]
        first = at[first[times > 1]]
        bits[first] = np.maximum(bits[first], together)
        return bits - self.name_bits

    def repeat_bits(self) -> np.ndarray:
        """Each of a source's partners may be as busy as a burst. The busiest is left to be one."""
        usual = self.row_clump * self.partners + self.share * self.other_rows
        return (
            excess_bits(self.rows - self.repeats, usual) / self.row_clump * (self.partners >= FEW)
        )

    def as_bursts(self) -> np.ndarray:
        log, at = self.log, np.flatnonzero(self.repeats >= FEW)
        pair, repeats, share = (
            log.pair[self.own.event[self.busiest[at]]],
            self.repeats[at],
            self.share[at],
        )
        other_events = (log.pair_starts[pair + 1] - log.pair_starts[pair] - repeats).clip(0)
        deep, long = self.row_clump[at], self._clump(2)[at]
        by_rows = excess_bits(repeats, deep + share * (log.pair_rows[pair] - repeats))
        by_rows += self.odd_bits[at] * repeats / self.rows[at]
        by_moments = excess_bits(self.moments[at], long + share * other_events)
        bits = np.zeros(len(self.node))
        bits[at] = np.maximum(by_rows / deep, by_moments / long)
        bits[at] -= np.log2(share * len(log.pair_source)) + self.when_bits
        return bits

    def as_lockstep(self) -> np.ndarray:
        at = np.sort(_highest(self.wide_bits, FEW, MOST_LOCKSTEP))
        firsts, interval = self.log.bounds(self.intervals)[0], self.interval[at]
        # In a short log, hours of quiet are long.
        pause = max(min(64 * self.width, self.habits.rhythm.span / 8), self.width)
        where = self.node[at], self.place[at].astype(np.int64), firsts[interval]
        bits = np.zeros(len(self.node))
        bits[at] = lockstep_bits(
            *self.log.sides, *where, self.intervals[interval, 0], self.width, pause, self.share[at]
        )
        bits += (bits > 0) * self.wide_bits
        return bits / self.fan_clump - self.when_bits - self.name_bits


def _highest(values: np.ndarray, above: float, most: int) -> np.ndarray:
    """Where the highest values are, in falling order."""
    at = np.flatnonzero(values > above)
    return at[np.argsort(-values[at], kind="stable")[:most]]
