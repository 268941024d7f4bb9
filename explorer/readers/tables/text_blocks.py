"""Arrow splits blocks of strictly delimited text into cells, on every core."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from explorer.blocks import in_order
from explorer.columns.pieces import is_text, joined, packed
from explorer.progress import Progress
from explorer.readers.context import ReadContext
from explorer.readers.tables.grid import Grid, empty_tail
from explorer.readers.text import line_ends


class _Block(NamedTuple):
    columns: list[pa.Array]
    odd: Grid | None
    """The rows of another width than the usual. Their `lines` are their places in the block."""
    size: int


def split_line(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell longer than the module takes
        return [line]


def split_blocks(
    blocks: Iterator[bytes],
    delimiter: str,
    width: int,
    first_line: int,
    context: ReadContext,
    progress: Progress,
) -> Grid:
    """`progress` is told the bytes that are done."""
    line_count = done = 0

    def admitted() -> Iterator[tuple[bytes, bool]]:
        nonlocal line_count
        for number, block in enumerate(blocks):
            line_count += line_ends(block)
            if line_count - 1 > context.limits.max_edges:
                context.limit_size(edges=line_count - 1 + sum(map(line_ends, blocks)))
            yield block, number > 0  # the first may have a header, and a short text no need

    parts = []
    for part in in_order(lambda task: _split_block(*task, delimiter, width), admitted()):
        parts.append(part)
        progress(done := done + part.size, "Reading the edges")
    starts = np.cumsum([0, *(len(part.columns[0]) for part in parts)])
    lines = np.arange(first_line, first_line + starts[-1], dtype=np.int32)
    columns = [joined([part.columns[index] for part in parts]) for index in range(width)]
    grid = Grid(lines, columns, _tail(parts, starts, width))
    if len(grid) < line_count:  # some cells hold line breaks
        cells = grid.cells()
        breaks = np.bincount(cells.row, pc.count_substring(cells.text, "\n"), len(grid))
        grid = replace(grid, lines=lines + (np.cumsum(breaks) - breaks).astype(np.int32))
    return grid


def _split_block(text: bytes, pack: bool, delimiter: str, width: int) -> _Block:
    """Arrow reads the rows of the usual width, and hands over the others."""
    odd_rows: list[list[str]] = []
    odd_places: list[int] = []

    def keep_odd(row: pyarrow.csv.InvalidRow) -> str:
        odd_rows.append(split_line(row.text, delimiter))
        odd_places.append(row.number - 1)
        return "skip"

    names = [str(index) for index in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        # Rows are numbered only on one thread, and none may span more than two of Arrow's blocks.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=keep_odd,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    columns = [own.chunk(0) if own.num_chunks == 1 else own.combine_chunks() for own in table]
    odd = Grid.of_rows(odd_rows, odd_places) if odd_rows else None
    if odd is not None:
        columns = _merged(columns, odd)
    return _Block([_trimmed(column, pack) for column in columns], odd, len(text))


def _trimmed(cells: pa.StringArray, pack: bool) -> pa.Array:
    if pack and not is_text(numbers := packed(cells)):
        return numbers
    cells = pc.utf8_trim_whitespace(cells)
    return packed(cells) if pack else cells


def _merged(even: list[pa.StringArray], odd: Grid) -> list[pa.StringArray]:
    total = len(even[0]) + len(odd)
    is_even = np.ones(total, bool)
    is_even[odd.lines] = False
    order = np.cumsum(is_even, dtype=np.int32) - 1
    order[odd.lines] = np.arange(len(even[0]), total)
    return [pa.concat_arrays([own, odd.column(i)]).take(order) for i, own in enumerate(even)]


def _tail(parts: list[_Block], starts: np.ndarray, width: int) -> pa.ListArray | None:
    odd = [(p.odd, start) for p, start in zip(parts, starts, strict=False) if p.odd is not None]
    if not odd:
        return None
    beyond = pa.concat_arrays([pc.list_slice(rows.tail, width) for rows, _ in odd])
    if not len(beyond.flatten()):
        return empty_tail(starts[-1])
    places = np.concatenate([rows.lines + start for rows, start in odd])
    offsets = np.zeros(starts[-1] + 1, np.int32)
    offsets[places + 1] = pc.list_value_length(beyond)
    return pa.ListArray.from_arrays(np.cumsum(offsets, out=offsets), beyond.flatten())
