"""The rows themselves, a page at a time, sorted by any column."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from explorer.graph import Graph
from explorer.graph.rows import Rows
from explorer.summaries.item_rows import rows_of
from explorer.views.selection import node_id

PAGE_ROWS = 10


class Cell(NamedTuple):
    text: str
    selection: str = ""


class Page(NamedTuple):
    header: list[str]
    is_number: list[bool]
    rows: list[list[Cell]]
    start: int
    total: int
    sort: int | None
    descending: bool
    length: int = PAGE_ROWS
    out_of: int = 0
    """More than `total` if only the first rows were fetched."""


def page(
    graph: Graph,
    entries: np.ndarray,
    start: int = 0,
    sort: int | None = None,
    descending: bool = False,
) -> Page:
    """`entries` has one for each row, and `sort` is a column's place. Ends are shown by their
    labels, and a Unix clock's seconds as dates."""
    rows = rows_of(graph)
    header = rows.table.column_names
    if sort is not None:
        entries = entries[_order(graph, entries, header[sort], descending)]
    shown = entries[start : start + PAGE_ROWS]
    columns = {n: [*map(Cell, own)] for n, own in rows.table_of(shown).to_pydict().items()}
    for name, ends in _ends(rows).items():
        nodes = ends[shown]
        texts = [c.text for c in columns[name]] if graph.labels is None else graph.names_of(nodes)
        columns[name] = [Cell(t, node_id(n)) for t, n in zip(texts, nodes.tolist(), strict=True)]
    numbers = set(rows.number_columns)
    if rows.time is not None and rows.time_kind == "dates":
        for name in numbers.intersection([rows.columns.get("time", "")]):
            numbers.remove(name)
            pairs = zip(columns[name], rows.time[shown], strict=True)
            columns[name] = [c if np.isnan(t) else Cell(rows.time_text(t)) for c, t in pairs]
    cells = [list(row) for row in zip(*columns.values(), strict=True)]
    return Page(
        header, [n in numbers for n in header], cells, start, len(entries), sort, descending
    )


def _ends(rows: Rows) -> dict[str, np.ndarray]:
    """The columns whose every cell is one node."""
    ends = {"source": rows.source} | ({"target": rows.target} if rows.row is None else {})
    named = {rows.columns.get(role, ""): nodes for role, nodes in ends.items()}
    return {name: nodes for name, nodes in named.items() if name in rows.table.column_names}


def _order(graph: Graph, entries: np.ndarray, name: str, descending: bool) -> np.ndarray:
    """Empty cells come last either way, and equal ones keep the file's order."""
    rows = rows_of(graph)
    values = _ends(rows) | dict.fromkeys(rows.named("time"), rows.time)
    values |= dict.fromkeys(rows.named("weight"), rows.weight)
    if graph.labels is not None and name in _ends(rows):
        keys = graph.labels.take(_ends(rows)[name][entries])
    elif (own := values.get(name)) is not None:
        keys = own[entries]
    else:
        keys = rows.table_of(entries, [name])[name].combine_chunks()
        is_number = name in rows.number_columns
        keys = (
            rows.numbers(keys).values if is_number else pc.if_else(pc.equal(keys, ""), None, keys)
        )
    return pc.array_sort_indices(keys, "descending" if descending else "ascending").to_numpy()
