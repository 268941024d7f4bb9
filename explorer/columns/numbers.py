"""Numbers as people and spreadsheets write them."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import (
    AnyColumn,
    as_text,
    by_piece,
    chunks_of,
    coded,
    is_numeric,
    is_text,
)
from explorer.columns.text import filled, mask, matches

MISSING = (
    r"(?i)^(|-+|–|—|\?|\.|na|n/a|n\.a\.|#n/a|#(div/0|value|ref|num)!|nan|null|none|nil|\\N|<NA>)$"
)
_GROUPING = " '’\u00a0\u202f"
_CURRENCY = "$€£¥₹"
_LOOSE = re.compile(
    rf"[-+−(]?[{_CURRENCY}]? ?-?(\d[\d.,]*|[.,]\d+|\d{{1,3}}([{_GROUPING}]\d{{3}})+([.,]\d+)?)"
    rf"([eE][-+]?\d+)?\s?[%{_CURRENCY}]?\)?"
)


class Numbers(NamedTuple):
    values: np.ndarray
    """NaN where the cell is missing or no number."""
    bad: np.ndarray
    """The rows that hold something other than a number."""
    doubtful: int | None = None
    """A row like 1,234 where nothing tells a decimal mark from a thousands separator."""

    @property
    def clean(self) -> bool:
        return not len(self.bad) and not np.isnan(self.values).all()


def is_number(cell: str) -> bool:
    """A quick look at one cell, for telling what kind of column it is in."""
    return len(cell) < 100 and _LOOSE.fullmatch(cell) is not None


def parse_numbers(
    column: AnyColumn, decimal: str | None = None, delimiter: str | None = None
) -> Numbers:
    """One decimal mark holds for the whole column. `delimiter` is None outside delimited text."""
    mark = decimal if delimiter else None
    point_fits = mark == "point" or (mark is None and delimiter != ";")
    written = filter(is_text, chunks_of(column))
    if point_fits or not any(pc.any(pc.match_substring(own, ".")).as_py() for own in written):
        with suppress(pa.ArrowInvalid):
            values = by_piece(column, _plain, np.float64)
            return Numbers(values, np.flatnonzero(np.isinf(values)))
    cells, (rows,) = coded(column)
    plain = _bare(cells)
    by_point, by_comma = _written_with(plain, ".", ","), _written_with(plain, ",", ".")
    votes = [
        int((np.isnan(a) & ~np.isnan(b)).sum())
        for a, b in [(by_comma, by_point), (by_point, by_comma)]
    ]
    differ = (by_point != by_comma) & ~np.isnan(by_point + by_comma)
    doubtful = None
    if mark is None and any(votes):
        mark = "point" if votes[0] >= votes[1] else "comma"
    elif mark is None and differ.any():
        commas = mask(pc.match_substring(plain, ","))[differ].all()
        mark = "comma" if commas and delimiter == ";" else "point"
        if commas != (delimiter == ";"):
            doubtful = int(differ[rows].argmax())
    values = by_comma if mark == "comma" else by_point
    values = np.where(mask(pc.ends_with(cells, "%")), values / 100, values)
    bad = ~np.isfinite(values) & ~matches(cells, MISSING)
    return Numbers(values[rows], np.flatnonzero(bad[rows]), doubtful)


def _plain(piece: pa.Array) -> np.ndarray:
    """A float32 goes by its text, so that it is 0.1 as in a CSV, and not 0.10000000149."""
    if not is_numeric(piece.type) or piece.type == pa.float32():
        piece = piece if is_text(piece) else as_text(piece)
        if not (present := filled(piece)).all():  # a cast is slow to fail on each of many gaps
            piece = pc.if_else(present, piece, None)
        with suppress(pa.ArrowInvalid):
            return piece.cast(pa.float64()).to_numpy(zero_copy_only=False)
        gaps = pc.is_in(piece, pa.array(["-", "NA", "N/A", "null", "NULL"]))
        piece = pc.if_else(gaps, None, piece)
    return piece.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _bare(cells: pa.StringArray) -> pa.StringArray:
    """Without currency, percent signs and spaces between thousands; with a plain minus."""
    for pattern, replacement in [
        (r"^\((.*)\)$", r"-\1"),
        ("^[−–]", "-"),
        (r"^([\d.,]+)-$", r"-\1"),
        (rf"^(-?)[{_CURRENCY}] ?|[ \x{{a0}}\x{{202f}}]?[%{_CURRENCY}]$|^\+", r"\1"),
        (rf"[{_GROUPING}](\d\d\d)", r"\1"),
    ]:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _written_with(cells: pa.StringArray, decimal: str, thousands: str) -> np.ndarray:
    whole = (
        rf"(\d+|[1-9]\d{{0,2}}(\{thousands}\d\d\d)+|[1-9]\d?(\{thousands}\d\d)+\{thousands}\d\d\d)"
    )
    fits = matches(cells, rf"^-?({whole}(\{decimal}\d*)?|\{decimal}\d+)([eE][-+]?\d+)?$")
    plain = pc.replace_substring(pc.replace_substring(cells, thousands, ""), decimal, ".")
    return pc.if_else(fits, plain, "nan").cast(pa.float64()).to_numpy()
