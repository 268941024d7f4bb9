"""A node table or an action log comes from a file or from a data frame."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer.columns.pieces import as_text
from explorer.readers.context import ReadContext
from explorer.readers.detect import read_side_table
from explorer.readers.objects import side_grid
from explorer.readers.parsed import ParsedGraph
from explorer.readers.tables.grid import Grid


def side_table(source: Any, parsed: ParsedGraph, context: ReadContext, wanted: str) -> Grid:
    """`wanted` matches the name of its sheet in a workbook."""
    if isinstance(source, Path):
        grid = read_side_table(source, context, wanted)
        return replace(grid, columns=list(map(as_text, grid.columns)))
    return side_grid(source, parsed, context)
