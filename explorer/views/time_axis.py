"""A stretch of time cut into bins that begin at round times, and the words for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.graph.rows import Rows
from explorer.time_phrases import DAY, FIRST_MONDAY, HOUR, MINUTE, Clock

_DATE_WIDTHS = (
    *(1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR),
    *(DAY, 2 * DAY),
)


@dataclass(frozen=True)
class TimeAxis:
    clock: Clock
    start: float
    width: float
    count: int

    @classmethod
    def over(
        cls, clock: Clock, first: float, last: float, most: int, tick: float = 0
    ) -> "TimeAxis":
        """At most about so many bins, none narrower than a `tick`."""
        least = max((last - first) / most, tick) or 1
        if clock.has_units:
            weeks = np.ceil(least / (7 * DAY)) * 7 * DAY
            width = next((width for width in _DATE_WIDTHS if width >= least), weeks)
        else:
            power = 10 ** np.floor(np.log10(least))
            width = next(step * power for step in (1, 2, 5, 10) if step * power >= least)
        if clock.time_bin:
            width = np.ceil(width / clock.time_bin) * clock.time_bin
        start = first - (first + clock.utc_offset - FIRST_MONDAY * clock.dates) % width
        return cls(clock, float(start), float(width), int((last - start) // width) + 1)

    @cached_property
    def edges(self) -> np.ndarray:
        return self.start + self.width * np.arange(self.count + 1)

    def bins(self, times: np.ndarray) -> np.ndarray:
        """The bin of each time, or `count` for one that is missing or outside."""
        bins = (times - self.start) // self.width
        return np.where((bins >= 0) & (bins < self.count), bins, self.count).astype(np.int16)

    def counts(self, rows: Rows, entries: np.ndarray) -> np.ndarray:
        assert rows.time is not None
        return rows.histogram(self.bins(rows.time[entries]), entries, self.count + 1)[:-1]

    def words(self, time: float) -> str:
        """As exactly as the bins are."""
        unit = "day" if self.width >= DAY else "minute" if self.width >= MINUTE else "second"
        return self.clock.moment(time, unit)  # type: ignore[arg-type]

    def end_words(self, time: float) -> str:
        """Of the bins that end here. Whole days end on their last."""
        return self.words(time - (self.clock.has_units and self.width >= DAY))

    def ticks(self, most: int = 6) -> list[tuple[float, str]]:
        """Round times, each with its place from 0 to 1 and a short name."""
        start, end, offset = self.start, self.edges[-1], self.clock.utc_offset
        if self.clock.dates and end - start > 75 * DAY:
            months = np.arange(
                *np.array([start, end], np.int64).astype("M8[s]").astype("M8[M]") + 1
            )
            step = next(
                (s for s in (1, 3, 6) if len(months) <= s * most),
                12 * -(-len(months) // (12 * most)),
            )
            times = months[months.astype(int) % step == 0].astype("M8[s]").astype(float) - offset
            names = [self.clock.moment(time, "year" if step >= 12 else "month") for time in times]
        else:
            coarse = TimeAxis.over(self.clock, start, end, most, self.width)
            times = coarse.edges[(coarse.edges >= start) & (coarse.edges < end)]
            names = [coarse._short(time) for time in times]
        return [
            ((time - start) / (end - start), name) for time, name in zip(times, names, strict=True)
        ]

    def _short(self, time: float) -> str:
        if not self.clock.has_units:
            return f"{time:,.15g}"
        if (time + self.clock.utc_offset) % DAY:
            return self.words(time).split()[-1]
        day = self.clock.moment(time)
        return day.rpartition(" ")[0] if self.clock.dates else day


def tick_of(times: np.ndarray) -> float:
    """The least difference between two of the times, going by some of them."""
    some = np.unique(times[:: len(times) // 20_000 + 1])
    gaps = np.diff(some[np.isfinite(some)])
    return float(gaps.min()) if len(gaps) else 0.0
