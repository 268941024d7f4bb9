"""Times and periods as people read them, in the zone in which the file writes them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal

from explorer.phrases import counted

if TYPE_CHECKING:
    from explorer.graph.rows import Rows

MINUTE, HOUR, DAY = 60, 3600, 86400
FIRST_MONDAY = 4 * DAY
YEAR = 365.25 * DAY
Unit = Literal["year", "month", "day", "minute", "second"]
_LENGTHS = {"year": YEAR, "month": YEAR / 12, "day": DAY, "hour": HOUR, "minute": MINUTE}
_MONTHS = (  # not the locale's, as the sentences around them are English
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


@dataclass(frozen=True)
class Clock:
    """Words for the times of one file: seconds since 1970 if it has `dates`, or else steps."""

    dates: bool = True
    utc_offset: int = 0
    in_seconds: bool = False
    """The steps are seconds since the midnight at which day 1 begins."""
    time_bin: float = 0.0
    """The width of the bins, if the rows were counted in any."""

    @classmethod
    def of(cls, rows: Rows) -> Clock:
        return cls(rows.time_kind == "dates", rows.utc_offset or 0, rows.in_seconds, rows.time_bin)

    @property
    def has_units(self) -> bool:
        """Whether its lengths are minutes, hours and days."""
        return self.dates or self.in_seconds

    @property
    def zone(self) -> str:
        """Such as "UTC" or "UTC+2"; "" for steps. Dates that name no zone count as UTC."""
        if not self.dates or not self.utc_offset:
            return "UTC" * self.dates
        hours, minutes = divmod(abs(self.utc_offset) // MINUTE, 60)
        return f"UTC{'+' if self.utc_offset > 0 else '−'}{hours}" + f":{minutes:02}" * bool(minutes)

    def local(self, time: float) -> datetime:
        return datetime(1970, 1, 1) + timedelta(seconds=float(time) + self.utc_offset)

    def moment(self, time: float, unit: Unit = "day") -> str:
        """Such as "August 2013", "15 August 2013", "15 August 2013, 14:05", "day 2, 14:05" or
        "step 12"."""
        if not self.has_units:
            return f"step {time:.15g}"
        at = self.local(time if self.dates else time % DAY)
        words = [str(at.day), _MONTHS[at.month - 1], str(at.year)]
        date = " ".join(words[{"year": 2, "month": 1}.get(unit, 0) :])
        date = date if self.dates else f"day {time // DAY + 1:.0f}"
        return date + {"minute": f", {at:%H:%M}", "second": f", {at:%H:%M:%S}"}.get(unit, "")

    def duration(self, length: float) -> str:
        """Such as "6 minutes" or "12 steps", in the largest unit of which there are two."""
        if not self.has_units:
            return f"{length:,.10g} step{'' if length == 1 else 's'}"
        for name, unit in _LENGTHS.items():
            if length >= 2 * unit or length == unit:
                return counted(length / unit, name)
        return f"{length:.2g} seconds" if 0 < length < 1 else counted(length, "second")

    def length(self, width: float) -> str:
        """Exactly, where `duration` would round."""
        for noun, unit in (("day", DAY), ("hour", HOUR), ("minute", MINUTE), ("second", 1)):
            if self.has_units and not width % unit:
                return counted(width / unit, noun)
        return self.duration(width)

    def period(self, start: float, end: float) -> str:
        """With its preposition: "on 15 August 2013, 14:05 to 14:11", "from 3 to 9 May 2013",
        "at step 12". Times of day are told if it is shorter than two days."""
        if not self.has_units:
            first = self.moment(start)
            return f"at {first}" if start == end else f"from {first} to {end:.15g}"
        whole_days = not any((time + self.utc_offset) % DAY for time in (start, end))
        first, last = self.moment(start), self.moment(end)
        is_one_day = first == last
        if whole_days or end - start >= 2 * DAY:
            if is_one_day:
                return f"on {first}"
            if self.dates:
                a, b = self.local(start), self.local(end)
                own = 3 if a.year != b.year else 2 if a.month != b.month else 1
                first = " ".join(first.split()[:own])
            return f"from {first} to {last}"
        unit: Unit = "second" if 0 < end - start < 2 * MINUTE else "minute"
        first, last = self.moment(start, unit), self.moment(end, unit)
        if not is_one_day:
            return f"from {first} to {last}"
        return f"on {first}" + f" to {last.split()[-1]}" * (first != last)
