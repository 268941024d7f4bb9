"""The pieces that a log is read in: text files, runs of a Parquet file's row groups, partitions."""

from __future__ import annotations

import codecs
import io
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from explorer.columns.pieces import AnyColumn, chunks_of
from explorer.errors import UserError
from explorer.readers.context import ReadContext
from explorer.readers.objects import frame_columns, in_arrow
from explorer.readers.sources.files import DAMAGE, as_utf8_text, open_stream
from explorer.readers.sources.sheets import kept_column
from explorer.readers.streaming.batches import Batch, constant
from explorer.readers.streaming.layout import Layout
from explorer.readers.streaming.listing import LogFile
from explorer.readers.tables.edge_list import without_overlong
from explorer.readers.tables.header import without_header_again
from explorer.readers.tables.table import Table
from explorer.readers.text import Text, line_ends

BATCH_ROWS = 1 << 20
BATCH_BYTES = 1 << 24
HEAD_BYTES = 1 << 18
_LONGEST_LINE = 1 << 27
_MOST_LINES_IN_CELL = 1000

Pending = Callable[[], Batch]
"""Quick to make. The work is in the call, which any thread may do."""


class DamagedFileError(UserError):
    """A file of the log cannot be read to its end."""


class Wanted(NamedTuple):
    """What will be asked of the batches."""

    columns: Collection[str] | None = None
    coded: Collection[str] = ()
    """The columns whose cells repeat."""
    head: int | None = None
    """Only about so many rows, from the starts of so many `heads`: pieces from all over the log."""
    heads: int = 12


@contextmanager
def _reading(context: ReadContext) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        cause = "the file is not there. On a cluster, each worker needs it at the same path."
        raise DamagedFileError(str(context.error(cause))) from None
    except MemoryError:
        raise
    except (*DAMAGE, pa.ArrowException, UnicodeError) as error:
        reason = getattr(error, "strerror", None)
        cause = f"cannot be opened: {reason}." if reason else "is damaged or cut short."
        advice = "Replace it, or move it away."
        raise DamagedFileError(str(context.error(f"the file {cause} {advice}"))) from None


@dataclass(frozen=True)
class TextFile:
    file: LogFile

    @property
    def load(self) -> float:
        """About how many batches it makes."""
        return self.file.size / BATCH_BYTES

    def head(self, layout: Layout) -> Text:
        context = layout.context(self.file.name)
        return as_utf8_text(next(self._blocks(HEAD_BYTES, context), b""), self._encoded(context))

    def batches(self, layout: Layout, wanted: Wanted) -> Iterator[Pending]:
        size, lines = BATCH_BYTES if wanted.head is None else 100 * wanted.head, 0
        for block in self._blocks(size, layout.context(self.file.name)):
            yield partial(self._batch, block, lines, layout)
            if wanted.head is not None:
                return
            lines += line_ends(block) or block.count(b"\r")

    def _encoded(self, context: ReadContext) -> ReadContext:
        """The blocks of a file in a wide encoding are in UTF-8 already."""
        if "16" in (encoding := context.options.encoding or "") or "32" in encoding:
            return replace(context, options=context.options.model_copy(update={"encoding": None}))
        return context

    def _blocks(self, size: int, context: ReadContext) -> Iterator[bytes]:
        """Each ends where a row does."""
        with _reading(context), open_stream(self.file.path, context) as stream:
            read, rest = _in_narrow_encoding(stream, context.options.encoding), b""
            while data := read(size):
                rest += data
                if len(data) >= size and (end := _last_row_end(rest)):
                    yield rest[:end]
                    rest = rest[end:]
                if len(rest) > _LONGEST_LINE:
                    raise context.error("a line is too long to read as part of a table.")
            if rest:
                yield rest

    def _batch(self, block: bytes, lines_before: int, layout: Layout) -> Batch:
        context = layout.context(self.file.name, "line", lines_before)
        grid = layout.grid(as_utf8_text(block, self._encoded(context)), context)
        if lines_before:
            aside = layout.context(self.file.name)
            header = layout.start(layout.grid(self.head(layout), aside), aside).header
            body = without_header_again(grid, header, context) if header else grid
            table = Table(body, header)
        else:
            table = layout.start(grid, context)
        if len(table.body):
            table = without_overlong(table, context)
        body, names = table.body, layout.spelt(table.names)
        batch = Batch(
            self.file.name,
            names,
            body.lines,
            lambda name: body.stored(names.index(name)),
            context,
            body.delimiter,
        )
        return _with_partition(batch, self.file)


def _in_narrow_encoding(stream: IO[bytes], encoding: str | None) -> Callable[[int], bytes]:
    """Its `read`. Text in UTF-16 cannot be cut at the byte of a line feed."""
    if stream.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) and "32" not in str(encoding):
        encoding = "utf-16"
    stream.seek(0)
    if not encoding or not ("16" in encoding or "32" in encoding):
        return stream.read
    text = io.TextIOWrapper(stream, encoding, newline="")
    return lambda size: text.read(size).encode()


def _last_row_end(text: bytes) -> int:
    """After the last line break that is outside quotes, or 0. A stray quote, as for inches, would
    put all the rest inside: then any line break will do."""
    mark = b"\n" if b"\n" in text else b"\r"
    last = end = text.rfind(mark) + 1
    quotes = text.count(b'"', 0, end) if b'"' in text else 0
    for _ in range(_MOST_LINES_IN_CELL):
        if quotes % 2 == 0:
            return end
        start = text.rfind(mark, 0, end - 1) + 1
        quotes, end = quotes - text.count(b'"', start, end), start
    return last


@dataclass(frozen=True)
class RowGroups:
    file: LogFile
    names: tuple[str, ...]
    """As the file writes them."""
    groups: range
    rows_before: int
    rows: int

    @property
    def load(self) -> float:
        return self.rows / BATCH_ROWS

    def batches(self, layout: Layout, wanted: Wanted) -> Iterator[Pending]:
        own = dict(zip(layout.spelt([n.strip() for n in self.names]), self.names, strict=True))
        context = layout.context(self.file.name, "row")
        if set(layout.names).isdisjoint(own):
            raise layout.other_table(list(own), context)
        coded = [written for name, written in own.items() if name in wanted.coded]

        def batch(before: int, count: int, read: Callable[[str], Any]) -> Batch:
            def column(name: str) -> AnyColumn:
                with _reading(context):
                    return _checked(read(own[name]))

            lines = np.arange(1, count + 1, dtype=np.int32)
            within = layout.context(self.file.name, "row", before)
            return _with_partition(
                Batch(self.file.name, list(own), lines, column, within), self.file
            )

        def read(name: str) -> pa.ChunkedArray:
            with self._open(coded) as file:
                return file.read_row_groups(self.groups, [name], use_threads=False)[name]

        if wanted.head is None and self.rows <= 2 * BATCH_ROWS:
            yield partial(batch, self.rows_before, self.rows, read)
            return
        names = [w for name, w in own.items() if wanted.columns is None or name in wanted.columns]
        before = self.rows_before
        with _reading(context), self._open(coded) as file:
            for part in file.iter_batches(wanted.head or BATCH_ROWS, self.groups, names or None):
                yield partial(batch, before, len(part), part.column)
                if wanted.head is not None:
                    return
                before += len(part)

    def _open(self, coded: list[str]) -> pq.ParquetFile:
        path, size = self.file.path, 1 << 20
        return pq.ParquetFile(path, read_dictionary=coded, buffer_size=size, pre_buffer=False)


def _checked(column: pa.Array | pa.ChunkedArray) -> AnyColumn:
    column.validate(full=True)
    return kept_column(pa.chunked_array(chunks_of(column)))


def _with_partition(batch: Batch, file: LogFile) -> Batch:
    if not (more := {n: cell for n, cell in file.partition.items() if n not in batch.names}):
        return batch
    return replace(
        batch,
        names=[*batch.names, *more],
        read=lambda name: constant(more[name], len(batch)) if name in more else batch.read(name),
    )


def pieces_of(file: LogFile, layout: Layout) -> list[TextFile | RowGroups]:
    with _reading(layout.context(file.name)), file.path.open("rb") as stream:
        if stream.read(4) != b"PAR1" and file.path.suffix not in (".parquet", ".pq"):
            return [TextFile(file)]
        parquet = pq.ParquetFile(stream)
        names = tuple(n for n in parquet.schema_arrow.names if not n.startswith("__index_level"))
        sizes = [parquet.metadata.row_group(at).num_rows for at in range(parquet.num_row_groups)]
    pieces: list[TextFile | RowGroups] = []
    first = before = rows = 0
    for group, size in enumerate(sizes, 1):
        rows += size
        if rows and (group == len(sizes) or rows + sizes[group] > BATCH_ROWS):
            pieces.append(RowGroups(file, names, range(first, group), before, rows))
            first, before, rows = group, before + rows, 0
    return pieces


@dataclass(frozen=True)
class Partition:
    """Of a Dask data frame, once it is computed."""

    number: int
    frame: Any

    def batches(self, layout: Layout, wanted: Wanted) -> Iterator[Pending]:
        for start in range(0, len(self.frame), BATCH_ROWS)[: 1 if wanted.head else None]:
            yield partial(self._batch, start, start + (wanted.head or BATCH_ROWS), layout)

    def _batch(self, start: int, end: int, layout: Layout) -> Batch:
        part, file = self.frame.iloc[start:end], f"partition {self.number}"
        names, columns = frame_columns(part)
        names = [name.strip() for name in names]

        def read(name: str) -> AnyColumn:
            return kept_column(in_arrow(columns[names.index(name)]))

        lines = np.arange(1, len(part) + 1, dtype=np.int32)
        return Batch(file, names, lines, read, layout.context(file, "row", start))
