"""How a log's files are laid out. It is worked out on one of them, and holds for all."""

from __future__ import annotations

from dataclasses import dataclass, replace

from explorer.errors import UserError
from explorer.options import option
from explorer.phrases import listed
from explorer.readers.context import ReadContext, Stretch
from explorer.readers.detect import read_text_table, text_format
from explorer.readers.options import Limits, ReadOptions
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.header import TITLES, has_header, with_header, without_titles
from explorer.readers.tables.layouts import find_layout
from explorer.readers.tables.table import Table
from explorer.readers.text import Text


@dataclass(frozen=True)
class Layout:
    name: str
    """The log's."""
    options: ReadOptions
    names: tuple[str, ...] = ()
    header: tuple[str, ...] | None = None
    """None if the columns have only numbers."""
    has_header_row: bool = True
    has_titles: bool = False
    delimiter: str | None = None
    comments: tuple[str, ...] = ()

    def context(self, file: str, unit: str = "line", lines_before: int = 0) -> ReadContext:
        name = self.name if file == self.name else f"{self.name}, {file}"
        options = self.options
        if lines_before:
            options = options.model_copy(update={"skip_lines": None})
        return ReadContext(name, options, Limits(), unit=unit, stretches=[Stretch(0, lines_before)])

    def of_text(self, text: Text, context: ReadContext) -> Layout:
        """Going by the start of one file."""
        if (format := text_format(context.name, text.opening, context)) not in (None, "edge-list"):
            raise context.error(_no_edge_list(format))
        grid = without_titles(read_text_table(text, None, context), context)
        if len(grid) == 1 and has_header(grid, context):
            table, has_row = Table(grid, grid.sample[0]), True
        elif isinstance(found := find_layout(grid, context), Table):
            table, has_row = found, bool(found.body.lines[0] > grid.lines[0])
        else:
            raise context.error(
                f"{_no_edge_list(found if isinstance(found, str) else 'matrix')} "
                f"If it has that, set {option('format')} to edge-list."
            )
        return replace(
            self,
            names=tuple(table.names),
            header=None if table.header is None else tuple(table.header),
            has_header_row=has_row,
            has_titles=any(rows.reason == TITLES for rows in context.skipped),
            delimiter=grid.delimiter,
            comments=grid.comments,
        )

    def grid(self, text: Text, context: ReadContext) -> Grid:
        """A file that does not have the log's delimiter is left to show its own."""
        options, lines = context.options, text.opening[:20_000].strip().split(b"\n")
        if self.delimiter and 2 * sum(self.delimiter.encode() in own for own in lines) > len(lines):
            context.options = options.model_copy(update={"delimiter": self.delimiter})
        grid = read_text_table(text, None, context)
        context.options = options
        context.skip("empty", grid.lines[grid.widths == 0])
        return grid if grid.widths.all() else grid.take(grid.widths > 0)

    def start(self, grid: Grid, context: ReadContext) -> Table:
        """The first rows of a file, under its own header."""
        header = None if self.header is None else list(self.header)
        lacks_header = self.has_header_row and len(grid) and not self._is_header(grid.sample[0])
        if lacks_header or (self.has_titles and len(grid)):
            grid = without_titles(grid, context)
        if not self.has_header_row or not len(grid):
            return Table(grid, header)
        first = grid.sample[0]
        if self._is_header(first):
            is_alone = len(grid) == 1
            return (
                Table(grid.take(slice(0)), first) if is_alone else with_header(grid, True, context)
            )
        unaided = replace(context, options=ReadOptions())
        if len(grid.columns) == len(self.names) and has_header(grid, unaided) is False:
            return Table(grid, header)  # of a file that was cut up, only the first part has one
        raise self.other_table(first, context)

    def spelt(self, names: list[str]) -> list[str]:
        """Headings that differ from the log's only in letter case are the log's."""
        usual = {name.casefold(): name for name in self.names if name not in names}
        return [usual.pop(name.casefold(), name) for name in names]

    def other_table(self, names: list[str], context: ReadContext) -> UserError:
        return context.error(
            f"its columns are {listed(names)}, but the log's are {listed(list(self.names))}. "
            "Move it away, or name the log's files with a pattern such as 'logs/2026-*.csv'."
        )

    def _is_header(self, row: list[str]) -> bool:
        return not set(self.names).isdisjoint(self.spelt([cell.lstrip("#% ") for cell in row]))


def _no_edge_list(format: str) -> str:
    return (
        f"it looks like the format {format}, and only tables with a row for each edge can be "
        "read in a stream. Open it alone."
    )
