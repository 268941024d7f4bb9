"""What the columns of a log mean. The readers of tables settle it on a sample, and the plan then
turns each batch into codes, times and weights."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from explorer.columns.numbers import Numbers, parse_numbers
from explorer.columns.pieces import AnyColumn, cell_at, coded, uniform
from explorer.columns.text import filled, texts
from explorer.columns.times import parse_times
from explorer.graph import Rows
from explorer.graph.conditions import RowCondition, equal_texts, row_conditions
from explorer.phrases import quoted
from explorer.progress import silent
from explorer.readers.context import ReadContext
from explorer.readers.options import Narrowing
from explorer.readers.streaming.batches import Batch
from explorer.readers.streaming.extract import Counting, Extract, refuse_lacking_ends
from explorer.readers.streaming.names import DIGITS, Names
from explorer.readers.streaming.pieces import Wanted
from explorer.readers.tables.column_roles import choose_roles
from explorer.readers.tables.edge_list import gap_marks, label_columns, read_edge_list, time_cells
from explorer.readers.tables.values import (
    ambiguous_date,
    ask_about_weight,
    read_times,
    strict_numbers,
)
from explorer.time_phrases import FIRST_MONDAY

_OF_ALL_ROWS = ("No weights", "The rows were read without", "Read the numbers", "The dates have")
"""How the notes begin that tell of a column, and not of the sample's own rows."""


class Condition(NamedTuple):
    own: RowCondition
    decimal: str | None = None
    is_exact: bool = True
    """A text is matched in any letter case if no row of the log has it as it was typed."""


@dataclass(frozen=True, eq=False)
class Plan:
    counting: Counting
    cells: tuple[str, ...]
    """The columns that tell links apart: their ends, and any type, direction and labels."""
    gaps: tuple[str, ...]
    """Cells that name no node."""
    weight: str | None
    decimal: str | None
    time: tuple[str, ...]
    conditions: tuple[Condition, ...]

    @classmethod
    def of(cls, sample: Extract, narrowing: Narrowing, context: ReadContext) -> tuple[Plan, Rows]:
        """Also gives the sample's rows."""
        notes, context = context.notes, replace(context, skipped=[], notes=[], progress=silent)
        table = sample.as_table(context)
        roles, parsed = choose_roles(table, context), read_edge_list(table, context)
        columns, times, delimiter = parsed.columns, parsed.times, table.body.delimiter
        if roles.time and times is None:  # the sample may hold too few days to tell their order
            cells = time_cells([column.stored for column in roles.time])
            if (found := parse_times(cells, context.options.date_order)).doubtful is not None:
                raise ambiguous_date(found, cells, table.body.lines, context)
        notes += [note for note in context.notes if note.startswith(_OF_ALL_ROWS)]
        named = [roles.source, *roles.targets, *roles.type]
        named += label_columns(table, roles) if parsed.row is None else ()
        named += [column for column in table.columns if column.name == columns.get("direction")]
        rows = Rows(
            pa.table([uniform(column.stored) for column in table.columns], table.names),
            parsed.links.source,
            parsed.links.target,
            time=None if times is None else times.values,
            columns=columns,
            time_kind=times and times.kind,
            utc_offset=times and times.utc_offset,
            date_order=times and times.order,
            decimal=context.options.decimal,
            delimiter=delimiter,
        )
        unit = context.options.time_unit
        counting = Counting(
            source=roles.source.name,
            targets=[column.name for column in roles.targets],
            type=[column.name for column in roles.type],
            columns=columns,
            unused=parsed.unused,
            file_columns=table.names,
            time_kind=rows.time_kind,
            utc_offset=rows.utc_offset,
            date_order=rows.date_order,
            in_seconds=unit == "seconds" if unit else bool(times and times.in_seconds),
        )
        weight = columns.get("weight")
        plan = cls(
            counting,
            tuple(column.name for column in table.columns if column in named),
            tuple(gap_marks(roles, table.body)),
            weight,
            weight and _decimal(rows, weight),
            tuple(column.name for column in roles.time) if times else (),
            tuple(_condition(own, rows) for own in row_conditions(rows, narrowing)),
        )
        return plan, rows

    @property
    def wanted(self) -> Wanted:
        compared = [c.own.column for c in self.conditions if c.own.kind != "time"]
        columns = {*self.cells, *self.time, *compared, *filter(None, [self.weight])}
        return Wanted(columns, {*self.cells, *compared})

    @property
    def origin(self) -> float:
        """Days begin at the log's midnight, and weeks on a Monday."""
        counting = self.counting
        return float(FIRST_MONDAY * (counting.time_kind == "dates") - (counting.utc_offset or 0))

    def chosen(self, batch: Batch, seen: set[tuple[int, bool]]) -> tuple[Batch, np.ndarray | None]:
        """The rows that meet the conditions, and their times. `seen` gains the number of each
        condition whose text occurs, and whether as it was typed."""
        meets = np.ones(len(batch), bool)
        time = self.times(batch) if any(c.own.kind == "time" for c in self.conditions) else None
        for number, (own, decimal, is_exact) in enumerate(self.conditions):
            if own.kind == "time" and time is not None:
                meets &= own.holds(time)
            elif own.kind == "number":
                meets &= own.holds(_numbers(batch, own.column, decimal).values)
            else:
                values, (row,) = coded(batch.column(own.column))
                same = {exact: equal_texts(values, own.value, exact) for exact in (True, False)}
                seen.update((number, exact) for exact in same if same[exact].any())
                is_other = filled(values) & ~same[is_exact]
                meets &= (same[is_exact] if own.comparison == "equal" else is_other)[row]
        batch = batch.where(meets)
        return batch, self.times(batch) if time is None else time[meets]

    def codes(self, batch: Batch, names: Names, adds: bool = True) -> list[np.ndarray]:
        return [_codes(batch.column(name), names, adds) for name in self.cells]

    def has_ends(self, batch: Batch, codes: list[np.ndarray], names: Names) -> np.ndarray:
        """A mask of the rows."""
        source, targets = self.counting.source, self.counting.targets
        lacking = [name for name in self.cells if name not in batch.names]
        refuse_lacking_ends("it", lacking, source, targets, batch.context)
        gaps = names.codes(texts(self.gaps))

        def is_named(name: str) -> np.ndarray:
            own = codes[self.cells.index(name)]
            return own != gaps[0] if len(gaps) == 1 else ~np.isin(own, gaps)

        return is_named(source) & np.logical_or.reduce([*map(is_named, targets)])

    def weights(self, batch: Batch) -> np.ndarray | None:
        """A cell that is no number gives none, once the user has named the column."""
        if self.weight is None:
            return None
        numbers = _numbers(batch, self.weight, self.decimal)
        if len(bad := numbers.bad) and not batch.context.options.weight:
            odd = cell_at(batch.column(self.weight), bad[0])
            raise ask_about_weight(self.weight, odd, batch.lines[bad[0]], batch.context)
        return numbers.values

    def times(self, batch: Batch) -> np.ndarray | None:
        if not self.time or not len(batch):
            return np.zeros(0) if self.time else None
        cells = time_cells([batch.column(name) for name in self.time])
        order = self.counting.date_order or batch.context.options.date_order
        options = batch.context.options.model_copy(update={"date_order": order, "time": None})
        aside = replace(batch.context, options=options, notes=[])
        times = read_times(self.time[0], cells, batch.lines, aside, batch.delimiter)
        times = times or parse_times(cells, order, options.decimal, batch.delimiter)
        if times.doubtful is not None:
            raise ambiguous_date(times, cells, batch.lines, aside)
        if times.kind != self.counting.time_kind and (known := np.isfinite(times.values)).any():
            row, like = known.argmax(), "dates" if times.kind == "steps" else "step numbers"
            cause = f"the time {quoted(cell_at(cells, row))} is unlike the log's others, {like}."
            raise batch.context.error(cause, batch.lines[row])
        return times.values


def _condition(own: RowCondition, sample: Rows) -> Condition:
    if own.kind != "text":
        return Condition(own, _decimal(sample, own.column) if own.kind == "number" else None)
    cells = sample.text(own.column)
    exact, alike = (equal_texts(cells, own.value, is_exact).any() for is_exact in (True, False))
    return Condition(own, is_exact=bool(exact or not alike))


def _decimal(sample: Rows, name: str) -> str | None:
    """The mark by which the sample's numbers were read, if it matters."""
    cells = sample.text(name)
    values = sample.numbers(cells).values
    fitting = [
        mark
        for mark in ("point", "comma")
        if np.array_equal(parse_numbers(cells, mark, ",").values, values, equal_nan=True)
    ]
    return fitting[0] if len(fitting) == 1 else sample.decimal


def _numbers(batch: Batch, name: str, decimal: str | None) -> Numbers:
    column = batch.column(name)
    # A mark holds only in delimited text, and one that the sample has settled holds everywhere.
    numbers = parse_numbers(column, decimal, batch.delimiter or (decimal and ","))
    strict_numbers(numbers._replace(bad=numbers.bad[:0]), column, batch.lines, batch.context, "")
    numbers.values[numbers.bad] = np.nan
    return numbers


def _codes(column: AnyColumn, names: Names, adds: bool) -> np.ndarray:
    column = uniform(column)
    if pa.types.is_integer(column.type) and not column.null_count and len(column):
        values = column.to_numpy()
        if values.min() >= 0 and values.max() < 10**DIGITS:
            return values
    cells, (row,) = coded(column)
    return names.codes(cells, adds)[row]
