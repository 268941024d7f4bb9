"""What the user is asked about the ends of a table's edges. Nothing here decides."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import cell_at, rewritten, uniform
from explorer.columns.text import is_one_of, matches
from explorer.options import option
from explorer.phrases import listed, quoted
from explorer.readers.context import ReadContext
from explorer.readers.tables import headings
from explorer.readers.tables.table import Column, Table


def ask_for_ends(table: Table, doubt: str, ends: list[Column], context: ReadContext) -> Exception:
    likely: dict[str, Any] = {}
    if len(ends) > 1:
        likely = {"source": ends[0].name, "target": ",".join(c.name for c in ends[1:])}
        likely |= (about_cells(table, ends[0], ends[1:], context) or ("", {}))[1]
    return context.ask(
        f"it is not clear which columns hold the two ends of an edge: {doubt} Set "
        f"{option('source')} and {option('target')} to two of {listed(table.names)}. "
        "If it describes nodes, add it to an edge list as the node table.",
        likely,
    )


def about_cells(
    table: Table, source: Column, targets: list[Column], context: ReadContext
) -> tuple[str, dict[str, Any]] | None:
    """The question, if there is one, of lists in a cell or of two kinds of number."""
    options, ends = context.options, [source, *targets]
    for column in ends if options.list_separator is None else ():
        if column.kind == "nested":
            return f"{quoted(column.name)} holds nested values, which cannot name nodes.", {}
        if found := _list_in(column, ends):
            cause = f"{quoted(found[0])} looks like a list of nodes. If it is one name, set "
            return f"{cause}{option('list_separator')} to none.", {"list_separator": found[1]}
    target = targets[0]
    if options.two_mode is not None or len(targets) > 1 or not table.header:
        return None
    numbers = source.kind == target.kind == "whole" and source.words and target.words
    if not numbers or headings.name_one_kind(source.name, target.name):
        return None
    if not (is_shared := is_one_of(target.stored, source.sample)).any():
        return None
    # One kind of node is on both sides, and seldom linked to itself.
    two_mode = source.overlap(target) < 0.5 or _meet_in_a_row(source, target)
    if options.source and options.target and not two_mode:
        return None
    return (
        f"{quoted(source.name)} and {quoted(target.name)} both hold the number "
        f"{cell_at(target.stored, is_shared.argmax())}. If those are two different "
        f"things, turn on {option('two_mode')}; if they are one node, turn it off.",
        {"two_mode": two_mode},
    )


def _meet_in_a_row(source: Column, target: Column) -> bool:
    both = [uniform(source.stored), uniform(target.stored)]
    if any(own.null_count or not pa.types.is_signed_integer(own.type) for own in both):
        both = list(map(rewritten, both))
    return pc.any(pc.equal(*both)).as_py()


def _list_in(column: Column, ends: list[Column]) -> tuple[str, str] | None:
    """A cell that lists several nodes, and its separator."""
    marked = pc.unique(column.sample.filter(matches(column.sample, r"[;|,]|^\[")))[:500].to_pylist()
    if bracketed := [cell for cell in marked if re.fullmatch(r"""\[(['"].*|.+, .+)\]""", cell)]:
        return bracketed[0], ","
    for mark in ";|,":
        lists = [[p.strip() for p in cell.split(mark)] for cell in marked if mark in cell]
        parts = {part for own in lists for part in own}
        known = sum(any(part in end.values for end in ends) for part in parts)
        uneven = mark == ";" and len(set(map(len, lists))) > 1
        if uneven or known > max(1, len(parts) / 3) or known == len(parts) > 0:
            return next(cell for cell in marked if mark in cell), mark
    return None
