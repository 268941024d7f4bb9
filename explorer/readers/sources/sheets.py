"""Workbooks, Parquet files and Arrow tables become grids."""

import io
import os
import re
import threading
import zipfile
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.blocks import in_order
from explorer.columns.pieces import as_text, is_kept, is_text, joined, pieces
from explorer.columns.text import texts
from explorer.errors import UserError
from explorer.readers.context import ReadContext
from explorer.readers.sources.files import choose_sheet, limit_unpacked
from explorer.readers.tables.grid import SAMPLE_ROWS, Grid
from explorer.readers.tables.headings import end_pairs

_BYTES_PER_CELL = 32
"""What the workbook library sets aside for every cell of a sheet's rectangle, empty or not."""
_BATCH_CELLS = 1 << 22
_EMPTY_CELL, _EMPTY_ROW = (
    re.compile(rb"<(\w+:)?%s\b[^<>]*?(/>|>\s*</(\w+:)?%s>)" % (tag, tag)) for tag in (b"c", b"row")
)


def read_workbook(data: bytes, context: ReadContext, wanted: str) -> Grid:
    """Of the visible sheets, one whose name matches `wanted`, or that has edges, or the fullest."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    context.unit = "row"
    try:
        _limit_area(data, context)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        open_sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets]
        shown = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or names
        likely = [name for name in shown if re.search(wanted, name, re.I)]
        if len(names) == 1 and context.sheet is None and context.options.sheet is None:
            likely = names
        elif not likely and context.options.sheet is None:
            likely = [max(shown, key=lambda name: _sheet_rank(open_sheet(name)))]
        sheet = open_sheet(choose_sheet(names, context, likely[:1]))
        context.limit_size(edges=sheet.height)
        rows = sheet.to_python(nrows=SAMPLE_ROWS if context.head_bytes else None)
        context.cut_short = len(rows) < sheet.height
    except (UserError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # the library's Rust panics are no Exception
        raise context.error(
            "the workbook is damaged, has a password, or is no workbook. "
            "Save it again as .xlsx or CSV."
        ) from None
    lines = np.arange(len(rows)) + (sheet.start or (0, 0))[0] + 1
    grid = Grid.of_rows([[cell_text(cell) for cell in row] for row in rows], lines)
    return grid.take(lines > (context.options.skip_lines or 0))


def read_parquet(source: bytes | Path, context: ReadContext) -> Grid:
    is_file = isinstance(source, Path)
    try:
        with pa.OSFile(os.fsencode(source)) if is_file else pa.BufferReader(source) as file:
            table = _parquet_table(file, context)
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise context.error("the Parquet file is damaged or cut short. Export it again.") from None
    return grid_of_arrow(table, context)


def _parquet_table(file: pa.NativeFile, context: ReadContext) -> pa.Table:
    """Row groups are read side by side. Text can swell without bound, so it comes in short batches
    that are measured."""
    import pyarrow.parquet as pq

    whole = pq.ParquetFile(file)
    about, schema = whole.metadata, whole.schema_arrow
    context.limit_size(edges=about.num_rows)
    groups = range(about.num_row_groups)
    limit_unpacked(sum(about.row_group(i).total_byte_size for i in groups), context)
    bounded = all(pa.types.is_primitive(own) or pa.types.is_dictionary(own) for own in schema.types)
    batch_rows = max(_BATCH_CELLS * bounded // max(len(schema), 1), 16 * SAMPLE_ROWS)
    size, lock = 0, threading.Lock()

    def measured(batch: pa.RecordBatch) -> pa.RecordBatch:
        nonlocal size
        with lock:
            limit_unpacked(size := size + batch.nbytes, context)
        batch.validate(full=True)
        return batch

    def read_group(group: int) -> list[pa.RecordBatch]:
        own = pq.ParquetFile(file, metadata=about)
        batches = own.iter_batches(batch_rows, [group], use_threads=len(groups) == 1)
        table = pa.Table.from_batches(map(measured, batches), schema)
        return (table if bounded else table.combine_chunks()).to_batches()

    batches: list[pa.RecordBatch] = []
    if context.head_bytes:
        batches += map(measured, islice(whole.iter_batches(SAMPLE_ROWS), 1))
    else:
        for done, own in enumerate(in_order(read_group, groups), 1):
            batches += own
            context.progress(0.4 * done / len(groups), "Reading the edges")
    table = pa.Table.from_batches(batches, schema)
    context.cut_short = len(table) < about.num_rows
    return table


def grid_of_arrow(table: pa.Table, context: ReadContext) -> Grid:
    context.unit = "row"
    context.limit_size(edges=len(table))
    kept = [i for i, name in enumerate(table.column_names) if not name.startswith("__index_level")]
    columns = [kept_column(table.column(index)) for index in kept]
    names = [table.column_names[index].strip() for index in kept]
    return Grid(np.arange(1, len(table) + 1, dtype=np.int32), columns, names=names)


def kept_column(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Numbers, times and coded text stay as they are. All else becomes text."""
    with suppress(pa.ArrowException):
        if pa.types.is_dictionary(column.type):
            whole = column.combine_chunks()
            if not is_text(values := kept_column(pa.chunked_array([whole.dictionary]))):
                return values.take(whole.indices)
            return pa.DictionaryArray.from_arrays(whole.indices.cast(pa.int32()), as_text(values))
        if pa.types.is_floating(column.type):
            column = _plain_floats(column)
        if is_kept(column.type) and not is_text(column):
            as_text(column.slice(0, 1))  # its time zone may be unknown
            return column
        return joined(list(in_order(_trimmed_text, pieces(column))))
    return texts([cell_text(value) for value in column.to_pylist()])


def column_text(column: pa.ChunkedArray) -> pa.StringArray:
    return as_text(kept_column(column))


def _plain_floats(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """NaN is an empty cell. Large whole numbers become integers, so that an id is not 1e+15."""
    if pc.any(is_nan := pc.is_nan(column)).as_py():
        column = pc.if_else(is_nan, None, column)
    if any(abs(end or 0) >= 1e7 for end in pc.min_max(column).as_py().values()):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    return column


def _trimmed_text(piece: pa.Array) -> pa.StringArray:
    return pc.utf8_trim_whitespace(as_text(piece))


def cell_text(value: Any) -> str:
    """A value as text. Excel keeps the id 1 as 1.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        is_whole = value.is_integer() and abs(float(value)) < 1e90  # longer cells are no numbers
        return "" if value != value else str(int(value) if is_whole else value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _sheet_rank(sheet: Any) -> tuple[bool, bool, int]:
    top = [[cell_text(cell) for cell in row] for row in sheet.to_python(nrows=10)]
    return any(map(end_pairs, top)), sheet.width > 1, sheet.height


def _limit_area(data: bytes, context: ReadContext) -> None:
    """Two cells in far corners make a small file, and a rectangle that fills all memory.
    Cells and rows that have only a colour are no part of it."""
    if not data.startswith(b"PK"):
        return
    archive = zipfile.ZipFile(io.BytesIO(data))
    for name in archive.namelist():
        if re.search(r"worksheets/[^/]+\.xml$", name):
            xml = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", archive.read(name)))
            letters = set(re.findall(rb""" r=["']([A-Z]{1,7})\d""", xml))
            width = max((_column_number(column) for column in letters), default=0)
            rows = re.findall(rb""" r=["'][A-Z]*(\d{4,12})""", xml)
            limit_unpacked(width * max(map(int, rows), default=0) * _BYTES_PER_CELL, context)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
