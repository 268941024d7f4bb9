"""What is kept of a log: all its rows, or their counts. It becomes a graph as a file's table does,
and can be saved as a Parquet file that does so again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field, ValidationError

from explorer.columns.pieces import CODED_TEXT, stacked
from explorer.columns.times import Times
from explorer.graph.rows import Fetch
from explorer.phrases import listed, quoted
from explorer.readers.context import ReadContext, Stretch
from explorer.readers.parsed import ParsedGraph
from explorer.readers.report import LogOptions, Skipped
from explorer.readers.sources.files import limit_unpacked
from explorer.readers.sources.sheets import kept_column
from explorer.readers.streaming.batches import MOST_NOTES, Batch, Remarks
from explorer.readers.tables.column_roles import ColumnRoles
from explorer.readers.tables.edge_list import read_edge_list, read_links
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.table import Table

if TYPE_CHECKING:
    from explorer.readers.streaming.layout import Layout

_ROLES = {"source", "target", "weight", "type", "time", "direction"}
_DATES = (-6e10, 2.534e11)
"""In seconds: about the years that a date can be written in."""
MARK = b"graph-summary-explorer extract"
TIME, WEIGHT, COUNT = "\ttime", "\tweight", "\trows"
"""The columns after the cells; no file's heading begins with a tab. Without a count, each entry
is one row."""


class Counting(BaseModel, allow_inf_nan=False, defer_build=True):
    """How to read counts. `source`, `targets` and `type` name columns of cells."""

    source: str
    targets: list[str] = Field(min_length=1)
    type: list[str] = []
    columns: dict[str, str]
    unused: list[str] = []
    file_columns: list[str] = Field(min_length=1)
    time_kind: Literal["dates", "steps"] | None = None
    utc_offset: int | None = Field(None, gt=-86400, lt=86400)
    date_order: Literal["day-first", "month-first", "year-first"] | None = None
    in_seconds: bool = False
    time_bin: float = Field(0, ge=0)
    bin_reach: float = Field(0, ge=0)
    period: list[str] = []
    chosen: str = ""
    """The rows that were kept in reading, in words."""


class About(BaseModel, defer_build=True):
    name: str
    format: str = "an edge list"
    has_header: bool = True
    delimiter: str | None = None
    comments: tuple[str, ...] = ()
    skipped: list[Skipped] = []
    notes: list[str] = []
    lacking: dict[str, list[str]] = {}
    options: LogOptions = {}
    """Those that were used up in reading, for the command that gives the same again."""
    counting: Counting | None = None

    @classmethod
    def of(cls, layout: Layout, remarks: Remarks, **more: Any) -> About:
        return cls(
            name=layout.name,
            has_header=layout.header is not None,
            delimiter=layout.delimiter,
            comments=layout.comments,
            skipped=list(remarks.skipped.values()),
            notes=remarks.notes,
            lacking=remarks.lacking,
            **more,
        )


class Part(NamedTuple):
    """A batch, with all its cells read."""

    table: pa.Table
    lines: np.ndarray
    stretch: Stretch
    unit: str
    remarks: Remarks


def as_parts(batches: Iterable[Batch], *_: Any) -> list[Part]:
    return [
        Part(
            batch.table(),
            batch.lines,
            batch.context.stretches[0]._replace(file=batch.file),
            batch.context.unit,
            Remarks.of(batch),
        )
        for batch in batches
    ]


class Extract(NamedTuple):
    table: pa.Table
    about: About
    lines: np.ndarray | None = None
    """Of whole rows, counted on through the `stretches`."""
    stretches: tuple[Stretch, ...] = ()
    unit: str = "row"
    fetch: Fetch | None = None

    @classmethod
    def of_parts(cls, parts: list[Part], layout: Layout, context: ReadContext) -> Extract:
        remarks, stretches, lines, start = Remarks(), [], [], 0
        for part in parts:
            remarks.add(part.remarks)
        if not (parts := [part for part in parts if len(part.table)]):
            raise context.error("its files have no rows.")
        for part in parts:
            stretches.append(part.stretch._replace(after=start))
            lines.append(part.lines + np.int32(start))
            start += int(part.lines[-1])
        table, about = stacked([part.table for part in parts]), About.of(layout, remarks)
        return cls(table, about, np.concatenate(lines), tuple(stretches), parts[0].unit)

    def as_table(self, context: ReadContext) -> Table:
        """The context then names the files in its messages."""
        context.stretches, context.unit = list(self.stretches), self.unit
        return _table(self.table, self.about, self.lines)

    def parsed(self, context: ReadContext) -> ParsedGraph:
        about = self.about
        context.name, context.log_options = about.name, about.options
        context.skipped += about.skipped
        context.notes += about.notes
        context.limit_size(edges=len(self.table))
        if about.counting:
            parsed = _parsed_counts(self.table, about, about.counting, context)
            parsed.of_counts["fetch"] = self.fetch
        else:
            parsed = read_edge_list(self.as_table(context), context)
        for place, (file, names) in enumerate(about.lacking.items()):
            targets = parsed.columns["target"]
            refuse_lacking_ends(file, names, parsed.columns["source"], targets.split(","), context)
            if place < MOST_NOTES:
                context.notes.append(f"Read {listed(names)} as empty in files such as {file}.")
        return replace(parsed, format=about.format)

    def save(self, path: Path) -> None:
        import pyarrow.parquet as pq

        table = self.table.replace_schema_metadata({MARK: self.about.model_dump_json()})
        pq.write_table(table, path, row_group_size=max(len(table), 1))


def refuse_lacking_ends(
    file: str, lacking: list[str], source: str, targets: list[str], context: ReadContext
) -> None:
    if source in lacking or set(targets) <= set(lacking):
        raise context.error(
            f"{file} has no column {quoted(source if source in lacking else targets[0])}. "
            "Mend it, move it away, or name the log's files with a pattern."
        )


def saved_extract(path: Path, context: ReadContext) -> Extract | None:
    """None if the file is something else. Anyone may have written it."""
    try:
        if not path.is_file():  # a pipe can be read only once
            return None
        with path.open("rb") as stream:
            if stream.read(4) != b"PAR1":
                return None
        import pyarrow.parquet as pq

        file = pq.ParquetFile(path)
        if MARK not in (marks := file.schema_arrow.metadata or {}):
            return None
    except (pa.ArrowException, OSError, ValueError):
        return None
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    context.limit_size(edges=file.metadata.num_rows)
    limit_unpacked(sum(group.total_byte_size for group in groups), context)
    try:
        with file:
            extract = Extract(
                file.read().replace_schema_metadata(), About.model_validate_json(marks[MARK])
            )
        extract.table.validate(full=True)
        if _is_sound(extract):
            return extract
    except (pa.ArrowException, OSError, ValidationError):
        pass
    raise context.error("the file is damaged. Open the log's folder again.")


def _is_sound(extract: Extract) -> bool:
    table, counting = extract.table, extract.about.counting
    types = dict(zip(table.column_names, table.schema.types, strict=True))
    if not len(table) or len(types) < table.num_columns:
        return False
    if counting is None:
        return True
    if any(column.null_count for column in table.columns):
        return False
    numbers = {types.pop(name, pa.float64()) for name in (TIME, WEIGHT)}
    if numbers != {pa.float64()} or types.pop(COUNT, pa.int64()) != pa.int64():
        return False
    count, time, weight = (
        table[name].to_numpy() if name in table.column_names else np.ones(1)
        for name in (COUNT, TIME, WEIGHT)
    )
    first, last = _DATES if counting.time_kind == "dates" else (-1e300, 1e300)
    return (
        set(types.values()) == {CODED_TEXT}
        and {counting.source, *counting.targets, *counting.type} <= types.keys()
        and {"source", "target"} <= counting.columns.keys() <= _ROLES
        and counting.bin_reach <= counting.time_bin
        and not ((time < first) | (time + counting.bin_reach > last)).any()
        and not np.isinf(weight).any()
        and count.min() > 0
        and count.sum(dtype=float) < 2.0**53
    )


def _table(cells: pa.Table, about: About, lines: np.ndarray | None = None) -> Table:
    lines = np.arange(1, len(cells) + 1, dtype=np.int32) if lines is None else lines
    columns = [kept_column(column) for column in cells.columns]
    grid = Grid(lines, columns, delimiter=about.delimiter, comments=about.comments)
    return Table(grid, cells.column_names if about.has_header else None)


def _parsed_counts(
    table: pa.Table, about: About, counting: Counting, context: ReadContext
) -> ParsedGraph:
    """Each distinct row of cells is read as a row of a file is, and its entries get its links."""
    names = [name for name in table.column_names if name not in (TIME, WEIGHT, COUNT)]
    cells = pa.table([table[name].combine_chunks() for name in names], names)
    kind, distinct = _distinct_rows(cells)
    own = _table(distinct, about.model_copy(update={"has_header": True}))
    source, *targets = (own.columns[names.index(n)] for n in (counting.source, *counting.targets))
    roles = ColumnRoles(
        source, targets, [], [own.columns[names.index(n)] for n in counting.type], []
    )
    parsed, row = read_links(own, own.body, roles, context), None
    if parsed.row is not None:
        starts = np.searchsorted(parsed.row, np.arange(len(distinct) + 1))
        sizes = np.diff(starts)[kind]
        context.limit_size(edges=int(sizes.sum()))
        row = np.repeat(np.arange(len(kind), dtype=np.int32), sizes)
        kind = np.arange(len(row)) + (starts[kind] - np.cumsum(sizes) + sizes)[row]

    def numbers(name: str) -> np.ndarray | None:
        values = table[name].to_numpy() if name in table.column_names else None
        return values if values is None or row is None else values[row]

    times = None
    if (time := numbers(TIME)) is not None and counting.time_kind:
        times = Times(
            time, counting.time_kind, np.zeros(0), counting.utc_offset, counting.date_order
        )
        times = times._replace(in_seconds=counting.in_seconds)
    return replace(
        parsed,
        links=replace(parsed.links.take(kind), weight=numbers(WEIGHT)),
        both_ways=None if parsed.both_ways is None else parsed.both_ways[kind],
        table=cells,
        row=row,
        times=times,
        columns=counting.columns,
        unused=counting.unused,
        period=counting.period,
        chosen=counting.chosen,
        of_counts={
            "count": numbers(COUNT),
            "time_bin": counting.time_bin,
            "bin_reach": counting.bin_reach,
            "file_columns": tuple(counting.file_columns),
        },
    )


def _distinct_rows(cells: pa.Table) -> tuple[np.ndarray, pa.Table]:
    """Which of the distinct rows each row is, and those, in the order in which they first occur."""
    from explorer.readers.streaming.tally import BLOCK, Tally

    columns = [column.chunk(0) for column in cells.columns]
    indices = [column.indices.to_numpy() for column in columns]
    tally, kind = Tally(len(columns), len(columns)), np.empty(len(cells), np.int32)
    for start in range(0, len(cells), BLOCK):
        block = slice(start, start + BLOCK)
        kind[block] = tally.add(np.column_stack([own[block] for own in indices]))
    distinct = [column.dictionary.take(tally.records[:, at]) for at, column in enumerate(columns)]
    return kind, pa.table(distinct, cells.column_names)
