"""The options of a log that is read in a stream. The page never takes them from a visitor."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from pydantic import Field, field_validator

from explorer.options import Options
from explorer.time_phrases import DAY, HOUR, MINUTE

EXACT = "exact"
_UNITS = {"seconds": 1, "secs": 1, "minutes": MINUTE, "mins": MINUTE, "hours": HOUR}
_UNITS |= {"days": DAY, "weeks": 7 * DAY}


class Streaming(Options):
    time_bin: str | None = Field(
        None,
        title="Time bin",
        description="Count the rows in bins of this width: 15min, 1h, 1d, a number, or 'exact'.",
    )
    scheduler: str | None = Field(
        None, title="Scheduler", description="Count the rows on the Dask cluster at this address."
    )

    @field_validator("time_bin", mode="before")
    @classmethod
    def _is_width(cls, value: Any) -> Any:
        if value is not None:
            value = str(value.total_seconds() if isinstance(value, timedelta) else value)
            width_of(value)
        return value


def split_streaming(values: Mapping[str, Any]) -> tuple[Streaming, dict[str, Any]]:
    """These options, and the others."""
    own = {name: values.get(name) for name in Streaming.model_fields}
    given = {name: value for name, value in own.items() if value not in (None, "")}
    return Streaming.parse(given), {name: v for name, v in values.items() if name not in own}


def width_of(text: str) -> float:
    """In seconds or steps. 0 keeps each time as it is."""
    if text == EXACT:
        return 0.0
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)? *([a-z]*)", text.strip().lower())
    if found and found[0]:
        unit = next((size for name, size in _UNITS.items() if name.startswith(found[2])), 0)
        if (width := float(found[1] or 1) * unit) >= 1 and width.is_integer():
            return width
    raise ValueError(
        f"write a whole number of steps or seconds, a length such as 15min, 1h or 7d, or {EXACT}"
    )
