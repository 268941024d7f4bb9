"""Long columns, in pieces that need not be text.

A column stands for the text of its cells, with "" for a null. Numbers, times and coded text are
kept as they are, and only the cells that are looked at are written out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.blocks import for_each, in_order, looked_up, thread_count
from explorer.errors import UserError

PIECE_ROWS = 1 << 19
CODED_TEXT = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True, eq=False)
class Mixed:
    """Pieces of integers, and of text where a header or a comment stands among them."""

    chunks: list[pa.Array]

    def __len__(self) -> int:
        return sum(map(len, self.chunks))


AnyColumn: TypeAlias = pa.Array | pa.ChunkedArray | Mixed


def is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type)


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64())


def is_kept(kind: pa.DataType) -> bool:
    """Whether a column may have this type. Others become text as they are read."""
    others = pa.string(), CODED_TEXT, pa.date32()
    return is_numeric(kind) or pa.types.is_timestamp(kind) or kind in others


def chunks_of(column: AnyColumn) -> list[pa.Array]:
    """At least one."""
    if isinstance(column, Mixed):
        return column.chunks
    return [column] if isinstance(column, pa.Array) else column.chunks or [column.combine_chunks()]


def pieces(column: AnyColumn) -> list[pa.Array]:
    """Its chunks, cut short enough to share among threads."""
    return [
        chunk.slice(start, PIECE_ROWS)
        for chunk in chunks_of(column)
        for start in range(0, len(chunk) or 1, PIECE_ROWS)
    ]


def _placed(parts: list[pa.Array]) -> list[tuple[pa.Array, slice]]:
    bounds = pairwise(accumulate(map(len, parts), initial=0))
    return [(part, slice(*own)) for part, own in zip(parts, bounds, strict=True)]


def by_piece(column: AnyColumn, values: Callable[[pa.Array], Any], dtype: type) -> np.ndarray:
    """An entry for each cell, from the `values` of each piece."""
    out: np.ndarray = np.empty(len(column), dtype)

    def write(task: tuple[pa.Array, slice]) -> None:
        out[task[1]] = values(task[0])

    for_each(write, _placed(pieces(column)))
    return out


def packed(piece: pa.Array) -> pa.Array:
    """Text as integers, if each cell is one that is written in no other way: 7, but not 007."""
    if not is_text(piece) or not pc.all(pc.ascii_is_decimal(piece)).as_py():
        return piece
    lengths = pc.binary_length(piece).to_numpy()
    padded = np.asarray(pc.starts_with(piece, "0")) & (lengths > 1)
    if (longest := lengths.max()) > 18 or padded.any():
        return piece
    return piece.cast(pa.int32() if longest < 10 else pa.int64())


def joined(parts: Sequence[pa.Array]) -> AnyColumn:
    """One column of pieces of one type, or of text and what `packed` makes of it."""
    parts = [part for part in parts if len(part)] or parts[:1]
    if len({part.type for part in parts}) > 1:
        parts = list(map(packed, parts))
        if any(map(is_text, parts)):
            return Mixed(parts)
        widest = max((part.type for part in parts), key=lambda kind: kind.bit_width)
        parts = [part.cast(widest) for part in parts]
    return pa.chunked_array(parts) if parts[1:] else parts[0]


def uniform(column: AnyColumn) -> pa.Array | pa.ChunkedArray:
    """Of one type."""
    return rewritten(column) if isinstance(column, Mixed) else column


def select(column: AnyColumn, rows: np.ndarray | slice) -> AnyColumn:
    """The cells of a slice, a mask, or ascending indices. Arrow's own `take` would first copy all
    the chunks into one."""
    placed = _placed(chunks_of(column))
    if isinstance(rows, slice):
        start, stop, _ = rows.indices(len(column))
        parts = [c[max(start - at.start, 0) : max(stop - at.start, 0)] for c, at in placed]
    elif rows.dtype == bool:
        parts = [chunk if rows[at].all() else chunk.filter(rows[at]) for chunk, at in placed]
    else:
        starts = np.array([at.start for _, at in placed[1:]], rows.dtype)
        shares = zip(placed, np.split(rows, rows.searchsorted(starts)), strict=True)
        parts = [chunk.take(own - at.start) for (chunk, at), own in shares if len(own)]
    return joined(parts or [placed[0][0][:0]])


def _written(piece: pa.Array) -> pa.StringArray:
    text = piece if is_text(piece) else piece.cast(pa.string())
    return text.fill_null("") if text.null_count else text


def rewritten(
    column: AnyColumn, change: Callable[[pa.StringArray], pa.Array] = lambda text: text
) -> pa.ChunkedArray:
    """The text of each piece, after the `change`."""
    return pa.chunked_array(list(in_order(lambda piece: change(_written(piece)), pieces(column))))


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """With the columns of all, in the order in which those first occur. One that is coded, or whose
    type differs from table to table, becomes text."""
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table.column_names):
        parts = [t[name] if name in t.column_names else pa.repeat("", len(t)) for t in tables]
        parts = [part for part in parts if len(part)] or parts[:1]
        if len({part.type for part in parts}) > 1 or parts[0].type == CODED_TEXT:
            parts = list(map(rewritten, parts))
        columns[name] = pa.chunked_array([chunk for part in parts for chunk in chunks_of(part)])
    return pa.table(columns)


def as_text(column: AnyColumn) -> pa.StringArray:
    first, *others = map(_written, chunks_of(column))
    try:
        return pa.concat_arrays([first, *others]) if others else first
    except pa.ArrowInvalid:
        raise UserError("This needs a column as one text, which holds at most 2 GB.") from None


def text_at(column: AnyColumn, rows: np.ndarray) -> pa.StringArray:
    """The cells at these indices, in any order."""
    if len(chunks := chunks_of(column)) == 1:
        return _written(chunks[0].take(rows))
    ascending, back = np.unique(rows, return_inverse=True)
    return as_text(select(column, ascending)).take(back)


def cell_at(column: AnyColumn, row: int | np.integer) -> str:
    return text_at(column, np.array([row]))[0].as_py()


def coded(*columns: AnyColumn) -> tuple[pa.StringArray, list[np.ndarray]]:
    """The distinct cells in the order in which they first come, and each column as indices."""
    runs, share = [], -(-thread_count() // len(columns))
    codes = [np.empty(len(column), np.int32) for column in columns]
    for column, out in zip(columns, codes, strict=True):
        placed = _placed(pieces(uniform(column)))
        step = -(-len(placed) // share)
        for start in range(0, len(placed), step):
            parts, places = zip(*placed[start : start + step], strict=True)
            runs.append((pa.chunked_array(parts), out[places[0].start : places[-1].stop]))
    own_values = list(in_order(lambda run: _encode(*run), runs))
    every = pa.chunked_array(own_values).dictionary_encode().combine_chunks()
    for (_, out), (_, at) in zip(runs, _placed(own_values), strict=True):
        looked_up(every.indices[at].to_numpy(), out, out)
    return every.dictionary, codes


def _encode(run: pa.ChunkedArray, out: np.ndarray) -> pa.StringArray:
    """Its values, which `out` is set to index. A coded column may have some that no cell uses."""
    whole = run.combine_chunks() if run.type == CODED_TEXT else None
    own = (run if whole is None else whole.indices).dictionary_encode(null_encoding="encode")
    chunks = chunks_of(own)
    for chunk, at in _placed(chunks):
        out[at] = chunk.indices.to_numpy()
    values = chunks[-1].dictionary
    return _written(values if whole is None else whole.dictionary.take(values))
