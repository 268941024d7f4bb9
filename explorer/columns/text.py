"""Small steps on Arrow columns of text, and on those that stand for text."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import CODED_TEXT, AnyColumn, as_text, by_piece, is_text, select


def mask(truths: pa.BooleanArray) -> np.ndarray:
    return truths.fill_null(False).to_numpy(zero_copy_only=False)


def filled(column: AnyColumn) -> np.ndarray:
    def of_piece(piece: pa.Array) -> np.ndarray | bool:
        if is_text(piece):
            return mask(pc.greater(pc.binary_length(piece), 0))
        if piece.type == CODED_TEXT:
            return mask(pc.greater(pc.binary_length(piece.dictionary), 0).take(piece.indices))
        return mask(piece.is_valid()) if piece.null_count else True

    return by_piece(column, of_piece, bool)


def text_meets(
    column: AnyColumn, test: Callable[[pa.StringArray], np.ndarray], otherwise: bool
) -> np.ndarray:
    """A mask from a test of the pieces of text. Packed integers have the answer `otherwise`."""
    return by_piece(column, lambda piece: test(piece) if is_text(piece) else otherwise, bool)


def is_one_of(column: AnyColumn, wanted: pa.StringArray) -> np.ndarray:
    numbers = wanted.filter(matches(wanted, r"^(0|-?[1-9]\d*)?$"))
    are_short = not matches(numbers, r"\d{19}").any()
    if are_short:
        numbers = pc.if_else(filled(numbers), numbers, None).cast(pa.int64())

    def of_piece(piece: pa.Array) -> np.ndarray:
        if are_short and pa.types.is_signed_integer(piece.type):
            return mask(pc.is_in(piece.cast(pa.int64()), numbers))
        return mask(pc.is_in(as_text(piece), wanted))

    return by_piece(column, of_piece, bool)


def matches(column: pa.StringArray, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(column, pattern))


def positions(wanted: pa.StringArray, among: pa.StringArray) -> np.ndarray:
    """Where each text first occurs among the others, or -1."""
    return pc.index_in(wanted, among).fill_null(-1).to_numpy(zero_copy_only=False, writable=True)


def texts(values: Sequence[str | None] | np.ndarray) -> pa.StringArray:
    """An Arrow column of these strings or whole numbers."""
    if isinstance(values, np.ndarray):
        return pa.array(values).cast(pa.string())
    return pa.array(values, pa.string())


def evenly(column: AnyColumn, most: int) -> pa.StringArray:
    """Of up to so many cells from all over the column, those that are not empty."""
    cells = as_text(select(column, np.arange(0, len(column), len(column) // most + 1)))
    return cells.filter(filled(cells))


def spread(column: AnyColumn, count: int = 200) -> list[str]:
    """Some cells that are not empty, from all over the column."""
    return evenly(evenly(column, 5 * count) or select(column, filled(column)), count).to_pylist()
