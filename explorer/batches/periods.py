"""A log's time cut into periods, each of which is what `--since` and `--until` would keep."""

from typing import NamedTuple

import numpy as np

from explorer.batches.options import Length
from explorer.errors import UserError
from explorer.graph import Graph, Rows
from explorer.graph.conditions import rows_where, rows_within, span_of
from explorer.graph.timed import timed_rows
from explorer.options import option
from explorer.phrases import counted
from explorer.readers.options import Narrowing
from explorer.time_phrases import DAY, FIRST_MONDAY, MINUTE, Clock

MOST_PERIODS = 10_000


class Period(NamedTuple):
    name: str
    """Its start, as in 2024-03, for the names of files."""
    title: str
    since: str
    until: str


def periods_of(graph: Graph, length: Length, narrowing: Narrowing) -> tuple[list[Period], str]:
    """Those that hold any of the rows that `narrowing` keeps; and a remark on rows in none."""
    rows, time = timed_rows(graph, "Periods")
    clock = Clock.of(rows)
    _check(length, clock, graph.name)
    kept = np.ones(len(time), bool)
    if narrowing.rows_where:
        kept &= rows_where(rows, narrowing.rows_where)
    untimed = rows.number_in(rows.once_each(np.flatnonzero(kept & np.isnan(time))))
    if narrowing.since or narrowing.until:
        kept &= rows_within(rows, narrowing.since, narrowing.until)
    times = np.unique(time[kept & ~np.isnan(time)])
    if not len(times):
        raise UserError(f"No row of {graph.name} with a time is kept. Narrow it less.")
    starts, ends = _bounds(times + clock.utc_offset, length, clock)
    if len(starts) > MOST_PERIODS:
        raise UserError(
            f"{graph.name} has rows in {len(starts):,} such periods, and the most is "
            f"{MOST_PERIODS:,}. Make {option('every')} longer, or set {option('since')}."
        )
    starts, ends = starts - clock.utc_offset, ends - clock.utc_offset
    lasts = times[np.searchsorted(times, ends) - 1] + rows.bin_reach
    if (lasts >= ends).any():
        raise UserError(
            f"These periods would cut the bins of {clock.duration(rows.time_bin)} in which "
            f"{graph.name} is counted. Set {option('time_bin')} to a length that divides them."
        )
    periods = [
        _period(rows, length, *own)
        for own in zip(starts.tolist(), ends.tolist(), lasts.tolist(), strict=True)
    ]
    if narrowing.since and span_of(narrowing.since, rows)[0] > starts[0]:
        periods[0] = periods[0]._replace(since=narrowing.since)
    if narrowing.until and span_of(narrowing.until, rows)[1] < span_of(periods[-1].until, rows)[1]:
        periods[-1] = periods[-1]._replace(until=narrowing.until)
    return periods, f"In no period: {counted(untimed, 'row')} without a time." * bool(untimed)


def _check(length: Length, clock: Clock, name: str) -> None:
    if clock.dates and length.unit == "step":
        raise UserError(f"The times of {name} are dates. Give {option('every')} a unit, as in 7d.")
    if not clock.dates and length.unit == "month":
        raise UserError(f"The times of {name} are not dates, so they have no months or years.")
    if not clock.has_units and length.unit == "second":
        raise UserError(
            f"The times of {name} are step numbers. Give {option('every')} as a number of steps "
            f"or, if they count seconds, set {option('time_unit')} to seconds."
        )


def _bounds(local: np.ndarray, length: Length, clock: Clock) -> tuple[np.ndarray, np.ndarray]:
    """Where the periods of these ascending times start and end."""
    width = length.count_of_units
    if length.unit == "month":
        months = np.floor(local).astype("M8[s]").astype("M8[M]").astype(np.int64)
        first = np.unique(months - months % width)
        start, end = (m.astype("M8[M]").astype("M8[s]") for m in (first, first + width))
        return start.astype(float), end.astype(float)
    origin = 0.0
    if clock.dates:  # the midnight before the first row; for weeks, that of its Monday
        origin = local[0] - (local[0] - FIRST_MONDAY) % (DAY if width % (7 * DAY) else 7 * DAY)
    starts = origin + np.unique((local - origin) // width) * width
    return starts, starts + width


def _period(rows: Rows, length: Length, start: float, end: float, last: float) -> Period:
    clock, width = Clock.of(rows), length.count_of_units
    if not clock.dates:
        since, untils = f"{start:.0f}", [f"{end - 1:.0f}"]
        name, title = f"step{since}", clock.period(start, end - 1)
        if clock.in_seconds and not width % DAY:
            title = clock.period(start, end - DAY)
    else:
        if clock.local(start).year + (end - start) / (365 * DAY) > 9999:
            raise UserError(f"Such a period ends after the year 9999. Shorten {option('every')}.")
        first, final = clock.local(start), clock.local(end - 1)
        if length.unit == "month" or not width % DAY:
            name = since = f"{first:%Y-%m-%d}"
            untils, title = [f"{final:%Y-%m-%d}"], clock.period(start, end - DAY)
        else:
            name, since = f"{first:%Y-%m-%dT%H%M%S}", f"{first:%Y-%m-%d %H:%M:%S}"
            untils = [f"{final:%Y-%m-%d %H:%M:%S}{fraction}" for fraction in ("", ".999999")]
            title = clock.moment(start, "second" if width % MINUTE else "minute")
        if length.unit == "month":
            name = f"{first:%Y-%m}" if width % 12 else str(first.year)
            opening, closing = (clock.moment(time, "month") for time in (start, end - 1))
            title = f"{opening.removesuffix(f' {final.year}')} to {closing}"
            title = {1: opening, 12: str(first.year)}.get(width, title)
    # `until` includes its time. The plainest way to write it must not miss a fraction of a second.
    until = next((text for text in untils if last <= span_of(text, rows)[1] < end), repr(last))
    return Period(
        name, title.removeprefix("on ").removeprefix("at ").removeprefix("from "), since, until
    )
