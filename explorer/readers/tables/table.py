"""A grid with named columns, and what each column holds."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.numbers import MISSING, is_number
from explorer.columns.pieces import AnyColumn
from explorer.columns.text import evenly, spread
from explorer.columns.times import is_date
from explorer.options import option
from explorer.phrases import listed, quoted
from explorer.readers.context import ReadContext
from explorer.readers.tables import headings
from explorer.readers.tables.grid import Grid

MOST_COLUMNS = 1000
_COMPARED_ROWS = 50_000
_MOST_TYPES = 50
_ADDRESS = r"(\d+\.){3,}\d+|.*\.\d\d?\..*"
_FRACTION = r"[.,]\d*[1-9]|[eE]-|[^-+\d.eE]"


@dataclass(frozen=True, eq=False)
class Table:
    body: Grid
    header: list[str] | None

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        header = self.header or []
        width = min(max(len(header), int(self.body.widths.max(initial=0))), MOST_COLUMNS)
        names: list[str] = []
        for number, name in enumerate((header + [""] * width)[:width], 1):
            name = name.lstrip("#% ") or name or f"column {number}"
            names.append(f"{name} ({number})" if name in names else name)
        return names

    @cached_property
    def columns(self) -> list[Column]:
        titles = (self.header or []) + [""] * len(self.names)
        return [
            Column(index, name, headings.words(titles[index]), self.body.stored(index))
            for index, name in enumerate(self.names)
        ]

    def find(self, wanted: str, role: str, context: ReadContext) -> int:
        """The column that an option names or numbers."""
        folded = [name.casefold() for name in self.names]
        numbers = [str(number) for number in range(1, len(folded) + 1)]
        for among, key in [
            (self.names, wanted),
            (folded, wanted.lstrip("#% ").rstrip().casefold()),
            (numbers, wanted.strip()),
        ]:
            if key in among:
                return among.index(key)
        raise context.error(
            f"there is no column {quoted(wanted)}. Set {option(role)} to one of "
            f"{listed(self.names)}, or to a number from 1."
        )

    def named(self, role: str, context: ReadContext) -> list[Column]:
        """The columns that the option of this role names. Target and time may name several."""
        wanted = getattr(context.options, role)
        if not wanted or (wanted.lower() == "none" and role not in ("source", "target")):
            return []
        whole = role not in ("target", "time") or wanted.lower() in map(str.lower, self.names)
        found = (
            self.find(name, role, context) for name in ([wanted] if whole else wanted.split(","))
        )
        return [self.columns[index] for index in dict.fromkeys(found)]


@dataclass(frozen=True, eq=False)
class Column:
    """It is judged by cells from all over the table, since files are often sorted."""

    index: int
    name: str
    words: list[str]
    """Of its heading, if it has one."""
    stored: AnyColumn

    @cached_property
    def cells(self) -> list[str]:
        cells = spread(self.stored)
        return [cell for cell in cells if not re.match(MISSING, cell)] or cells

    @cached_property
    def sample(self) -> pa.StringArray:
        return evenly(self.stored, _COMPARED_ROWS)

    @cached_property
    def values(self) -> set[str]:
        return set(pc.unique(self.sample).to_pylist()) - {"-"}

    @cached_property
    def kind(self) -> Literal["date", "nested", "whole", "fraction", "text"]:
        if mostly(self.cells, is_date, 0.7):
            return "date"
        if mostly(self.cells, lambda cell: re.match(r"""\[?\{["']""", cell), 0.3):
            return "nested"
        if not mostly(self.cells, _is_amount, 0.8):
            return "text"
        measured = mostly(self.cells, lambda c: _is_amount(c) and re.search(_FRACTION, c), 0.1)
        return "fraction" if measured else "whole"

    @property
    def may_name_nodes(self) -> bool:
        describes = self.says(headings.MEASURES if self.is_numeric else headings.EDGE_KINDS)
        return self.kind in ("text", "whole") and (not describes or "id" in self.words)

    @property
    def may_weigh(self) -> bool:
        is_clock = self.is_unix_time and not self.says(headings.WEIGHT)
        return self.is_numeric and not is_clock and not self.says(headings.NO_WEIGHT)

    @property
    def is_entity(self) -> bool:
        """Text, or numbers under a heading such as `user` or `order_id`."""
        last = [word for word in self.words if not word.isdigit()][-1:]
        return self.kind == "text" or not headings.THINGS.isdisjoint(last)

    @cached_property
    def is_numeric(self) -> bool:
        """Enough of its cells are numbers that the others are slips."""
        return self.kind != "date" and mostly(self.cells, _is_amount, 0.5)

    @property
    def is_unix_time(self) -> bool:
        """In seconds or their thousandths, from 1982 to 2036."""
        unix = r"([4-9]\d{8}|1\d{9}|20\d{8})(\d{3}){0,3}([.,]\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{6})?"
        return mostly(self.cells, lambda cell: re.fullmatch(unix, cell))

    @property
    def is_unique(self) -> bool:
        return len(self.values) == len(self.sample) > 2

    @property
    def is_category(self) -> bool:
        return self.kind == "text" and len(self.values) <= min(_MOST_TYPES, len(self.sample) - 1)

    @property
    def is_class(self) -> bool:
        """A handful of values, as of a status or a protocol."""
        return len(self.values) <= min(5, len(self.sample) / 3)

    @property
    def gives_direction(self) -> bool:
        """Gephi's Type column says Directed or Undirected."""
        return mostly(self.cells, lambda c: c.lower() in ("directed", "undirected", "mutual"), 1)

    def says(self, vocabulary: Iterable[str]) -> bool:
        return not set(self.words).isdisjoint(vocabulary)

    def overlap(self, other: Column) -> float:
        """The share of their values that both have."""
        return len(self.values & other.values) / max(len(self.values | other.values), 1)


def mostly(cells: list[str], test: Callable[[str], object], share: float = 0.9) -> bool:
    cells = [cell for cell in cells[:200] if not re.match(MISSING, cell)]
    return bool(cells) and sum(bool(test(cell)) for cell in cells) >= share * len(cells)


def counts_rows(rows: list[list[str]]) -> bool:
    """Whether their first cells run 0, 1, 2… or 1, 2, 3…"""
    cells = values_of(rows, 0)
    start = int(cells[:1] == ["1"])
    return len(cells) > 1 and cells == [str(n) for n in range(start, start + len(cells))]


def values_of(rows: list[list[str]], column: int) -> list[str]:
    return [row[column] for row in rows if len(row) > column and row[column]]


def shape(cell: str) -> list[str]:
    """Its runs of capitals, small letters, digits and signs: `YKR026C` has those of `A1B`."""
    return [kind for kind, _ in groupby(map(unicodedata.category, cell[:100]))]


def _is_amount(cell: str) -> bool:
    """An address such as 192.000.002.010 is none."""
    return is_number(cell) and not re.fullmatch(_ADDRESS, cell)
