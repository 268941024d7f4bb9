"""The first rows of a table, and the columns that would be read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from explorer.errors import ReadingQuestion, UserError
from explorer.readers.context import ReadContext, answering
from explorer.readers.detect import TABLES, read_binary_table, read_text_table, text_format
from explorer.readers.formats.metis_lgl import read_metis
from explorer.readers.load import build, with_options
from explorer.readers.options import split_options
from explorer.readers.sources.files import as_utf8_text, open_file
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.header import without_titles
from explorer.readers.tables.layouts import find_layout, read_layout
from explorer.readers.tables.table import Table
from explorer.readers.text import Text

_ROWS, _CHARACTERS = 8, 200
HEAD_BYTES = 1 << 20


class Counts(BaseModel):
    nodes: int
    edges: int
    rows: int
    whole: bool
    """False if only the start of a large file was counted."""


class Preview(BaseModel):
    """The roles and counts are those of the given options, with `suggestion` added."""

    columns: list[str] = []
    """Each is a valid value of the options source, target, weight, type and time."""
    rows: list[list[str]] = []
    source: str | None = None
    target: str | None = None
    """Several columns are joined by commas, here and in `time`."""
    weight: str | None = None
    type: str | None = None
    time: str | None = None
    sheets: list[str] = []
    sheet: str | None = None
    problem: str | None = None
    """The question that the given options leave open, or why they cannot be read."""
    asks: bool = False
    """Whether `problem` is a question."""
    suggestion: dict[str, Any] = {}
    """The options that give the likely answer to it, and to the questions that would follow."""
    counts: Counts | None = None


def preview(
    path: str | Path, options: Mapping[str, Any], head_bytes: int | None = HEAD_BYTES
) -> Preview | None:
    """None for a format that is no table. A matrix or an adjacency list has rows, but no source
    or target. A file that cannot be opened at all raises `UserError`.

    No more than `head_bytes` are read; with None, the whole file is counted.
    """
    shown = Preview()

    def is_table(answers: dict[str, Any]) -> bool:
        reading, _, limits = split_options({**options, **answers})
        context = ReadContext(Path(path).name, reading, limits, head_bytes=head_bytes)
        try:
            if (grid := first_rows(Path(path), context)) is not None:
                _look(shown, grid, context)
            return grid is not None
        finally:
            shown.sheets, shown.sheet = context.sheets, context.sheet

    def likely_answer(question: ReadingQuestion) -> dict[str, Any]:
        shown.problem, shown.asks = shown.problem or str(question), True
        shown.suggestion = shown.suggestion | question.suggestion
        return question.suggestion

    try:
        if not answering(is_table, likely_answer):
            return None
    except UserError as error:
        if not (shown.asks or shown.rows or shown.sheets):
            raise
        shown.problem = shown.problem or str(error)
    return shown


def _look(shown: Preview, grid: Grid, context: ReadContext) -> None:
    _show(shown, Table(grid, grid.names))
    layout = find_layout(grid, context)
    if isinstance(layout, Table):
        _show(shown, layout)
    report = build(with_options(read_layout(grid, layout, context), context), None, context).report
    for role in ("source", "target", "weight", "type", "time"):
        setattr(shown, role, report.columns.get(role))
    whole = not context.cut_short
    shown.counts = Counts(nodes=report.nodes, edges=report.edges, rows=report.rows, whole=whole)


def first_rows(path: Path, context: ReadContext) -> Grid | None:
    """None for a format that is no table."""
    content = open_file(path, context)
    if content.kind != "text":
        return without_titles(read_binary_table(content, context), context)
    text = as_utf8_text(content.data, context)
    format = text_format(content.name, text.opening, context)
    if format not in (None, *TABLES) or (format is None and read_metis(text, context)):
        return None
    if context.cut_short and (head := text.whole()).count(b'"') % 2:  # cut inside a quoted cell
        text = Text(head[: head.rfind(b"\n", 0, head.rfind(b'"')) + 1])
    return without_titles(read_text_table(text, format, context), context)


def _show(shown: Preview, table: Table) -> None:
    shown.columns = table.names
    width = len(shown.columns)
    rows = ((row + [""] * width)[:width] for row in table.body.sample[:_ROWS])
    shown.rows = [[cell[:_CHARACTERS] for cell in row] for row in rows]
