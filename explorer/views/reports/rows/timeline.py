"""When some rows fall: counts in equal periods, from the first of them to the last."""

from typing import NamedTuple

import numpy as np

from explorer.graph.rows import Rows
from explorer.phrases import counted
from explorer.time_phrases import DAY, HOUR, MINUTE, Clock, Unit

MOST_BARS = 60


class Timeline(NamedTuple):
    counts: list[int]
    negative: list[int]
    """How many of each count have a weight below zero."""
    starts: list[str]
    """Of each period."""
    first: str
    last: str
    caption: str


def timeline(rows: Rows, entries: np.ndarray) -> Timeline | None:
    """None unless the rows have at least two times."""
    if rows.time is None:
        return None
    dated = entries[~np.isnan(rows.time[entries])]
    times, clock = rows.time[dated], Clock.of(rows)
    if not len(times) or not (span := np.ptp(times)):
        return None
    local = times + clock.utc_offset
    grain = rows.time_bin or _grain(local, span, clock)
    width = grain * np.ceil((span + grain) / (MOST_BARS - 1) / grain)
    origin = local.min() if rows.time_bin else local.min() // grain * grain
    bars = ((local - origin) / width).astype(np.int64)
    counts = rows.histogram(bars, dated)
    below = slice(0) if rows.weight is None else rows.weight[dated] < 0
    unit: Unit = "day" if grain >= DAY else "minute" if grain >= MINUTE else "second"
    starts = origin - clock.utc_offset + width * np.arange(len(counts))
    caption = f"up to {counts.max():,} in {clock.length(width)}" + f" · {clock.zone}" * clock.dates
    if undated := rows.number_in(entries) - int(counts.sum()):
        caption += f" · {counted(undated, 'row')} without a time"
    return Timeline(
        counts.tolist(),
        rows.histogram(bars[below], dated[below], len(counts)).tolist(),
        [clock.moment(start, unit) for start in starts],
        clock.moment(times.min(), unit),
        clock.moment(times.max() + rows.bin_reach, unit),
        caption,
    )


def _grain(local: np.ndarray, span: float, clock: Clock) -> float:
    """A bar is a whole number of these, or some bars would take in more dates than others."""
    some = local[:: len(local) // 1000 + 1]
    for grain in (DAY, HOUR, MINUTE, 1) if clock.has_units else (1,):
        if span >= MOST_BARS / 3 * grain or not (some % grain).any():
            return grain
    return 10 ** np.floor(np.log10(span / MOST_BARS))
