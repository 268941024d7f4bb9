"""Rows of cells, from a text file, a sheet or a data frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import AnyColumn, as_text, chunks_of, joined, pieces, select
from explorer.columns.text import filled, texts

SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 100_000


class Cells(NamedTuple):
    """The cells that are not empty, in no particular order."""

    row: np.ndarray
    column: np.ndarray
    text: pa.StringArray


@dataclass(frozen=True, eq=False)
class Grid:
    """Text is trimmed, and never null. Rows may differ in length: what lies beyond `columns` is
    in `tail`, so that one long row does not widen a million others."""

    lines: np.ndarray
    """Each row's line in the file."""
    columns: list[AnyColumn] = field(default_factory=list)
    """Typed where the source is, and where a long text has only integers."""
    tail: pa.ListArray | None = None
    names: list[str] | None = None
    """The columns' names, where the source keeps them apart from its rows."""
    delimiter: str | None = None
    comments: tuple[str, ...] = ()
    """The comment lines above the table."""
    layout: str | None = None
    """The format, where the source leaves no doubt of it."""

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], lines: Sequence[int] | np.ndarray) -> Grid:
        lists = pa.array(rows, pa.list_(pa.string()))
        tail = pa.ListArray.from_arrays(lists.offsets, pc.utf8_trim_whitespace(lists.values))
        return cls(np.asarray(lines, np.int32), tail=tail)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def size(self) -> int:
        """About the bytes of its cells."""
        parts = [part for part in (*self.columns, self.tail) if part is not None]
        return sum(chunk.nbytes for part in parts for chunk in chunks_of(part))

    def take(self, rows: np.ndarray | slice) -> Grid:
        """The rows of a slice, a mask or ascending indices."""
        lines, tail = self.lines[rows], self.tail
        if tail is not None:
            tail = select(tail, rows) if len(tail.values) else empty_tail(len(lines))
        columns = [select(column, rows) for column in self.columns]
        return replace(self, lines=lines, columns=columns, tail=tail)

    def column(self, index: int) -> pa.StringArray:
        """As text."""
        return as_text(self.stored(index))

    def stored(self, index: int) -> AnyColumn:
        """A column as it is kept."""
        if index < len(self.columns):
            return self.columns[index]
        if self.tail is None:
            return pa.repeat("", len(self))
        parts = pieces(self.tail)
        blank = pa.repeat("", len(parts[0]))

        def of_piece(rows: pa.ListArray) -> pa.StringArray:
            offsets = rows.offsets.to_numpy()
            if offsets[0] == offsets[-1]:  # so that one long row costs only its own piece
                return blank[: len(rows)]
            at = offsets[:-1] + (index - len(self.columns))
            return rows.values.take(pa.array(at, mask=at >= offsets[1:])).fill_null("")

        return joined(list(map(of_piece, parts)))

    @cached_property
    def widths(self) -> np.ndarray:
        """Each row's length, up to its last cell that is not empty."""
        beyond = self._tail_cells()
        is_narrow = beyond.column.max(initial=len(self.columns)) < 100
        widths = np.zeros(len(self), np.int8 if is_narrow else np.int32)
        for index in reversed(range(len(self.columns))):
            present = filled(self.columns[index])
            np.maximum(widths, present * widths.dtype.type(index + 1), out=widths)
            if present.all():
                break
        np.maximum.at(widths, beyond.row, (beyond.column + 1).astype(widths.dtype))
        return widths

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first rows, without their trailing empty cells."""
        enough = np.searchsorted(np.cumsum(self.widths[:SAMPLE_ROWS]), _SAMPLE_CELLS)
        head = self.take(slice(max(int(enough), 10)))
        tails = [[]] * len(head) if head.tail is None else head.tail.to_pylist()
        rows = zip(*(as_text(column).to_pylist() for column in head.columns), tails, strict=True)
        widths = self.widths[: len(head)].tolist()
        return [[*row[:-1], *row[-1]][:width] for row, width in zip(rows, widths, strict=True)]

    def cells(self) -> Cells:
        parts = [self._tail_cells()]
        for index, column in enumerate(self.columns):
            rows = np.flatnonzero(filled(column))
            text = as_text(select(column, rows))
            parts.append(Cells(rows, np.full(len(rows), index, np.int32), text))
        row, column, text = zip(*parts, strict=True)
        return Cells(np.concatenate(row), np.concatenate(column), pa.concat_arrays(text))

    def _tail_cells(self) -> Cells:
        tail = empty_tail(0) if self.tail is None else self.tail
        text, offsets = tail.flatten(), tail.offsets.to_numpy()
        at = np.flatnonzero(filled(text)).astype(offsets.dtype) + offsets[0]
        row = np.searchsorted(offsets, at, side="right") - 1
        column = (at - offsets[row] + len(self.columns)).astype(np.int32)
        return Cells(row, column, text.take(at - offsets[0]))


def empty_tail(count: int) -> pa.ListArray:
    """Zeros that nothing has written take no memory."""
    return pa.ListArray.from_arrays(np.zeros(count + 1, np.int32), texts([]))
