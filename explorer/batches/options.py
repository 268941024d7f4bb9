"""What a batch is asked to do. Light to import: these are flags of the command line."""

import re
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from explorer.errors import UserError
from explorer.options import Options, option
from explorer.phrases import quoted
from explorer.time_phrases import DAY, HOUR, MINUTE

MOST_RESULTS = 100_000
"""Of one input."""
_SECONDS = {"second": 1, "minute": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_SHORT = {"s": "second", "min": "minute", "h": "hour", "d": "day", "w": "week", "": "step"}


class Length(NamedTuple):
    """Of a period: so many seconds, calendar months or steps."""

    count_of_units: int
    unit: str

    @classmethod
    def parse(cls, text: str) -> "Length":
        if found := re.fullmatch(r"([1-9]\d{0,11})?\s*([a-z]*)", text.strip().lower()):
            count, unit = int(found[1] or 1), _SHORT.get(found[2], found[2].removesuffix("s"))
            if unit in _SECONDS:
                return cls(count * _SECONDS[unit], "second")
            if unit in _MONTHS:
                return cls(count * _MONTHS[unit], "month")
            if unit == "step" and found[0]:
                return cls(count, "step")
        raise UserError(
            f"{option('every').capitalize()} cannot be {quoted(text)}. Write it like day, week, "
            "month, quarter, year, 6h, 15min or '2 weeks'; or as a number, if times are steps."
        )


class BatchOptions(Options):
    methods: str = Field(
        "vog", title="Methods", description="The methods, with commas between them."
    )
    seeds: str = Field("0", title="Seeds", description="The seeds, such as 0,1,2 or 0-9.")
    every: str | None = Field(
        None,
        title="Every",
        description="Summarize each period apart: day, week, month, or a length such as 6h.",
    )
    write: str = Field(
        "html,json",
        title="Write",
        description="The endings of the files to write for each summary: see docs/exports.md.",
    )
    rank: int | None = Field(
        None, ge=1, title="Rank", description="The one item whose members or rows are written."
    )
    chance: bool = Field(
        False, title="Chance", description="Also score a copy that is rewired at random."
    )
    reruns: int = Field(0, title="Reruns", description="See what comes back with N other seeds.")
    workers: int | None = Field(
        None,
        ge=1,
        title="Workers",
        description="How many summaries are made at once. Left open: one for each core, as far as "
        "memory allows, or for each thread of the cluster.",
    )
    threads: int | None = Field(
        None,
        ge=1,
        le=1024,
        title="Threads",
        description="The threads of each. Left open: its share of the cores, or 1 on a cluster.",
    )

    @field_validator("methods", "seeds", "write", "every", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if isinstance(value, list | tuple | range):
            return ",".join(map(str, value))
        return str(value) if type(value) is int else value

    def listed(self, name: str) -> list[str]:
        """The distinct words of one option."""
        if not (words := getattr(self, name).replace(",", " ").split()):
            raise UserError(f"{option(name).capitalize()} is empty. Give at least one.")
        return list(dict.fromkeys(words))

    def seed_list(self) -> list[int]:
        seeds: dict[int, None] = {}
        for word in self.listed("seeds"):
            found = re.fullmatch(r"(\d{1,10})(?:-(\d{1,10}))?", word)
            span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
            if not 0 < len(span) <= MOST_RESULTS - len(seeds):
                raise UserError(
                    f"{option('seeds').capitalize()} cannot be {quoted(word)}. Write it like "
                    f"0,1,2 or 0-9, with at most {MOST_RESULTS:,} in all."
                )
            seeds |= dict.fromkeys(span)
        return list(seeds)
