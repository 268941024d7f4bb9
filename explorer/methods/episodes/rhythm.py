"""The log's own time: the scales to search, and how busy each moment is expected to be."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from explorer.methods.episodes.log import Log
from explorer.time_phrases import DAY, HOUR

STEP = 4
"""Each scale is this many times the last."""


@dataclass(frozen=True, eq=False)
class Rhythm:
    start: float
    span: float
    tick: float
    """The least difference between two times."""
    widths: np.ndarray
    """The scales, from minutes to weeks."""
    day: float
    """A day, or less in a log of few days: the period in which a node shows its habits once."""
    knots: np.ndarray
    elapsed: np.ndarray
    """The share of the log's activity that its rhythm puts before each knot."""

    @classmethod
    def of(cls, log: Log) -> "Rhythm":
        start, gaps = log.time[0], np.diff(log.time)
        tick = gaps[gaps > 0].min()
        span = log.time[-1] - start + tick
        # Plain numbers that could be seconds are taken so. If they are not, no daily rhythm shows.
        hour = HOUR if DAY <= span <= 36500 * DAY else span / 1000
        finest = max(tick, min(hour / 60, span / 4096))
        widths = finest * float(STEP) ** np.arange(12)
        widest = max(finest, min(span / STEP, max(1100 * hour, 16 * tick)))
        knots = start + hour * np.arange(np.ceil(span / hour) + 1)
        elapsed = np.r_[0, np.cumsum(_rhythm(_activity(log, knots)))]
        day = min(24 * hour, span / 16)
        return cls(start, span, tick, widths[widths <= widest], day, knots, elapsed / elapsed[-1])

    def share(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Of the log's activity, by its rhythm."""
        return np.interp(end, self.knots, self.elapsed) - np.interp(start, self.knots, self.elapsed)

    def lengths(self, intervals: np.ndarray) -> np.ndarray:
        """Nothing counts as shorter than the finest scale."""
        return np.maximum(intervals[:, 1] - intervals[:, 0] + self.tick, self.widths[0])

    def naming_bits(self, length: np.ndarray, within: float) -> np.ndarray:
        """To say how long an interval is, and where it lies in a stretch of time."""
        return np.log2(STEP * len(self.widths) * np.maximum(within / length, 1))


def _activity(log: Log, knots: np.ndarray) -> np.ndarray:
    """Each hour's active sources or targets, whichever are fewer, so that no fan shows in it."""
    active = []
    for side in log.sides:
        hours = ((side.time - knots[0]) / (knots[1] - knots[0])).astype(np.int64)
        is_first = np.r_[True, hours[1:] != hours[:-1], True]
        is_first[side.starts] = True
        active.append(np.bincount(hours[is_first[:-1]], minlength=len(knots))[: len(knots) - 1])
    return np.minimum(*active).astype(float)


def _rhythm(activity: np.ndarray) -> np.ndarray:
    """The level of the week around each hour, times a factor for its hour of the day and one for
    its hour of the week. A factor that rests on little activity stays near 1."""
    expected = uniform_filter1d(activity, 168, mode="reflect").clip(0) + activity.mean() / 100
    for period in (24, 168):
        phase = np.arange(len(activity)) % period
        expected *= ((np.bincount(phase, activity) + 1) / (np.bincount(phase, expected) + 1))[phase]
    return expected
