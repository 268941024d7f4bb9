"""What is usual: how often each pair meets, and in how large clumps each node's rows come.

Rows are far from independent: one visit to a web site is a hundred of them, and one sitting at a
keyboard a dozen messages. So evidence is counted in *clumps*, a node's usual daily peak at that
scale, as a quasi-Poisson model divides it by the dispersion.
"""

from typing import NamedTuple

import numpy as np

from explorer.methods.episodes.kernels import (
    clump_sizes,
    log_sums_by_period,
    pair_habits,
    scan_windows,
)
from explorer.methods.episodes.log import Log
from explorer.methods.episodes.rhythm import Rhythm

OFTEN, OFTEN_SHARE, SLACK = 5, 0.1, 16.0
"""A flood on three days is still a flood: a peak far above what the node reaches on five days, and
on a tenth of all, is a habit only if it comes at regular times."""


class Stretch(NamedTuple):
    """From an episode's first row to its last. Habits are learnt outside it; what lies inside
    counts by the share of the log that it covers, for what goes on all the time is a habit."""

    start: float
    end: float
    inside: float
    width: float
    """The mean length of its intervals."""
    is_regular: bool = False


def excess_bits(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The likelihood ratio of a Poisson count at its own rate to that at the expected one."""
    seen = np.maximum(seen, expected)
    return seen * np.log2(seen / expected) - (seen - expected) / np.log(2)


class Habits:
    def __init__(self, log: Log, rhythm: Rhythm) -> None:
        self.log, self.rhythm = log, rhythm
        self.everyone = np.zeros((len(rhythm.widths), 2, 3))
        """By scale and side, a typical node's peak in each size of `scan_windows`."""
        self.naming_bits = [
            np.log2(len(log.pair_source) / np.maximum(side.partners, 1)) for side in log.sides
        ]
        """Of each node as a source, and as a target. Well-linked nodes have short names."""

    def _grid(self, width: float) -> tuple[float, float, float, float]:
        """Windows begin elsewhere at each width, so that no moment is a boundary in all."""
        rhythm = self.rhythm
        origin = rhythm.start - width // (3 * rhythm.tick) * rhythm.tick
        return origin, width, max(rhythm.day, width), rhythm.widths[0]

    def scan(
        self, side: int, nodes: np.ndarray, width: float, keep: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        return scan_windows(self.log.sides[side], nodes.astype(np.int64), self._grid(width), keep)

    def learn(self, side: int, scale: int, peaks: np.ndarray) -> None:
        """From all nodes' peaks. Each period has one vote, so a crowd on a few days has few."""
        origin, _, length, _ = self._grid(self.rhythm.widths[scale])
        peaks = np.ascontiguousarray(peaks[:: len(peaks) // 1_000_000 + 1])
        sums = log_sums_by_period(peaks, origin, length)
        active = sums[sums[:, 3] > 0]
        self.everyone[scale, side] = np.exp(np.median(active[:, :3] / active[:, 3:], axis=0))

    def usual_peaks(
        self,
        node: np.ndarray,
        peak: np.ndarray,
        everyone: float,
        width: float,
        is_regular: bool = False,
    ) -> np.ndarray:
        often = max(OFTEN, int(OFTEN_SHARE * self.rhythm.span / max(self.rhythm.day, width)))
        return clump_sizes(node, peak, everyone, often, np.inf if is_regular else SLACK)

    def stretch(self, intervals: np.ndarray) -> Stretch:
        start, end = intervals[0, 0], intervals[-1, 1]
        inside = (end - start + self.rhythm.tick) / self.rhythm.span
        return Stretch(start, end, inside, self.rhythm.lengths(intervals).mean())

    def clumps(self, side: int, nodes: np.ndarray, stretch: Stretch) -> np.ndarray:
        """These nodes' usual peak in partners, and in rows and moments on one pair.

        Partners who come back together are news each time. Mere volume is not: a pair that is
        busy day after day has a clump a day.
        """
        clumps = self._clumps(side, nodes, stretch)
        if stretch.width > self.rhythm.day:
            daily = self._clumps(side, nodes, stretch._replace(width=self.rhythm.day))
            clumps = np.maximum(clumps, daily)
        return clumps

    def _clumps(self, side: int, nodes: np.ndarray, stretch: Stretch) -> np.ndarray:
        start, end, inside, width, is_regular = stretch
        peaks = self.scan(side, nodes, width, False)[0]
        known = np.maximum.accumulate(self.everyone[:, side])
        everyone = [np.interp(width, self.rhythm.widths, column) for column in known.T]
        is_inside = (peaks[:, 4] <= end) & (peaks[:, 4] + max(self.rhythm.day, width) > start)
        peaks[is_inside, 0] = everyone[0] * (peaks[is_inside, 0] / everyone[0]) ** inside
        *sizes, node, _ = peaks.T.copy()
        is_last = np.append(node[1:] != node[:-1], True)
        usual = [
            self.usual_peaks(node, *pair, width, is_regular)[is_last]
            for pair in zip(sizes, everyone, strict=True)
        ]
        return np.exp(np.log(usual).mean(1))

    def of_pairs(self, pairs: np.ndarray, stretch: Stretch) -> np.ndarray:
        """The visits, rows and moments that these pairs' habits would give in the whole log.

        Beside its own, each has the chance of any two such nodes to become partners.
        """
        log, (start, end, inside, width, _) = self.log, stretch
        arrays = log.pair_starts, log.by_pair, log.time, log.count
        own = pair_habits(
            arrays, pairs.astype(np.int64), start, end, inside, (width, self.rhythm.widths[0])
        )
        out, into = (side.partners for side in log.sides)
        new = out[log.pair_source[pairs]] * into[log.pair_target[pairs]] / len(log.pair_source)
        return own / (1 - inside + inside**2) + new

    def shares(
        self, intervals: np.ndarray, own: np.ndarray, own_total: np.ndarray, at: np.ndarray
    ) -> np.ndarray:
        """The part of anyone's activity that is expected in `intervals[at]`: by the rhythm or, if
        the rest of the log was busier then, by that. `own` rows are not part of the rest."""
        log, starts = self.log, intervals[:, 0]
        first, after = log.bounds(intervals)
        others = (log.rows_before[after] - log.rows_before[first])[at] - own
        rest = others / np.maximum(log.rows_before[-1] - own_total, 1)
        usual = self.rhythm.share(starts, starts + self.rhythm.lengths(intervals))
        return np.maximum(usual[at], rest)
