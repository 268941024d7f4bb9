"""The rows themselves, a page at a time, sorted by any column."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.graph import Graph
from explorer.graph.index import least
from explorer.graph.rows import Rows
from explorer.summaries.item_rows import rows_of
from explorer.views.selection import node_id

PAGE_ROWS = 10
_NO_FRACTION = re.compile(r"(?<=:\d\d:\d\d)\.0+(?!\d)")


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
    if sort is None:
        shown = entries[start : start + PAGE_ROWS]
    else:
        keys = _keys(graph, entries, header[sort]) * (-1.0 if descending else 1.0)
        keys[np.isnan(keys)] = np.inf  # empty cells come last either way
        shown = entries[least(keys, start + PAGE_ROWS, start)]
    columns = {n: [*map(Cell, own)] for n, own in rows.table_of(shown).to_pydict().items()}
    for name, ends in _ends(rows).items():
        nodes = ends[shown]
        texts = [c.text for c in columns[name]] if graph.labels is None else graph.names_of(nodes)
        columns[name] = [Cell(t, node_id(n)) for t, n in zip(texts, nodes.tolist(), strict=True)]
    numbers = set(rows.number_columns)
    if rows.time is not None and rows.time_kind == "dates":
        for name in columns.keys() & rows.named("time"):
            columns[name] = [Cell(_NO_FRACTION.sub("", cell.text)) for cell in columns[name]]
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


def _keys(graph: Graph, entries: np.ndarray, name: str) -> np.ndarray:
    """Numbers that sort as the cells do; NaN for an empty one."""
    rows = rows_of(graph)
    values = _ends(rows) | dict.fromkeys(rows.named("time"), rows.time)
    values |= dict.fromkeys(rows.named("weight"), rows.weight)
    if graph.labels is not None and name in _ends(rows):
        return _text_ranks(graph.labels.take(_ends(rows)[name][entries]))
    if (own := values.get(name)) is not None:
        return own[entries]
    cells = rows.table_of(entries, [name])[name].combine_chunks()
    return rows.numbers(cells).values if name in rows.number_columns else _text_ranks(cells)


def _text_ranks(cells: pa.Array) -> np.ndarray:
    coded = cells.dictionary_encode()
    ranks = np.argsort(pc.array_sort_indices(coded.dictionary).to_numpy())
    return np.where(pc.equal(coded.dictionary, ""), np.nan, ranks)[coded.indices.to_numpy()]
