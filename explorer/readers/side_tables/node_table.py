"""A table of attributes joins the graph by its column of ids."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.numbers import is_number
from explorer.columns.text import filled, positions, texts
from explorer.options import option
from explorer.phrases import EXAMPLES, listed
from explorer.readers.context import ReadContext
from explorer.readers.parsed import ParsedGraph, find_nodes
from explorer.readers.report import NodeTableReport
from explorer.readers.side_tables.sources import side_table
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.header import TITLES, with_header, without_titles
from explorer.readers.tables.headings import is_id_heading, is_usual_heading, words
from explorer.readers.tables.table import Table


def join_node_table(
    parsed: ParsedGraph, source: Any, context: ReadContext
) -> tuple[ParsedGraph, NodeTableReport]:
    grid = side_table(source, parsed, context, "node|vert|element|attribute|people")
    grid = without_titles(grid, context)
    if grid.names is None and _below_group_names(grid, parsed):
        context.skip(TITLES, grid.lines[:1])
        grid = grid.take(slice(1, None))
    table = with_header(grid, _has_header(grid, parsed), context)
    key = _key_column(table, parsed, context)
    body = table.body
    overlong = body.widths > max(len(table.header or ()), len(body.columns))
    if table.header and body.columns and overlong.any():
        raise context.error(
            "it has more cells than the header. Put quotes around values that hold the delimiter.",
            body.lines[overlong.argmax()],
        )
    names = body.column(key)
    named, first = filled(names), positions(names, names) == np.arange(len(names))
    context.skip("no id", body.lines[~named])
    context.skip("an id that an earlier row has", body.lines[named & ~first])
    body = body.take(named & first)
    known = len(parsed.ids)
    parsed, nodes, unmatched = match_nodes(parsed, body.column(key), context)
    row_of = np.full(len(parsed.ids), -1)
    row_of[nodes] = np.arange(len(nodes))
    rows = pa.array(row_of, mask=row_of < 0)
    columns = {name: body.column(i).take(rows) for i, name in enumerate(table.names) if i != key}
    if label := context.options.label:
        label = table.names[index := table.find(label, "label", context)]
        columns[label] = body.column(index).take(rows)
        context.options = context.options.model_copy(update={"label": label})
    return parsed.with_columns(columns, context, body.delimiter), NodeTableReport(
        file=context.name,
        id_column=table.names[key],
        matched=len(nodes) - len(unmatched),
        unmatched=len(unmatched),
        unmatched_examples=unmatched[:EXAMPLES].to_pylist(),
        nodes_without_row=int((row_of[:known] < 0).sum()),
        skipped=context.skipped,
    )


def match_nodes(
    parsed: ParsedGraph, names: pa.StringArray, context: ReadContext
) -> tuple[ParsedGraph, np.ndarray, pa.StringArray]:
    """The graph with a node for every name, those nodes, and the names that it lacked."""
    nodes = find_nodes(parsed, names, context)
    lacking = nodes < 0
    if lacking.all():
        raise context.error(
            f"none of its ids is in the graph. It has {listed(names[:3].to_pylist())}, and the "
            f"graph has {listed(parsed.ids[:3].to_pylist())}. Write them alike, or name the "
            f"column with {option('node_id')} or {option('action_columns')}."
        )
    unmatched = pc.unique(names.filter(lacking))
    nodes[lacking] = len(parsed.ids) + positions(names.filter(lacking), unmatched)
    return parsed.with_nodes(unmatched), nodes, unmatched


def _below_group_names(grid: Grid, parsed: ParsedGraph) -> bool:
    """Whether the header is the second row. ID may also be Idaho, and name a node."""
    first, second = (grid.sample * 2)[:2]
    if "id" not in map(str.lower, second) or "id" in map(str.lower, first):
        return False
    return 2 * sum(map(is_usual_heading, second)) >= len(second) and bool(
        (find_nodes(parsed, texts(first + second)) < 0).all()
    )


def _has_header(grid: Grid, parsed: ParsedGraph) -> bool:
    first = grid.sample[0]
    if any(words(cell) == ["id"] for cell in first) or all(map(is_usual_heading, first)):
        return True
    return not is_number(first[0]) and find_nodes(parsed, texts(first[:1]))[0] < 0


def _key_column(table: Table, parsed: ParsedGraph, context: ReadContext) -> int:
    """The column that names the most nodes; of equals, one headed id, or else the first."""
    if context.options.node_id:
        return table.find(context.options.node_id, "node_id", context)

    def merit(index: int) -> tuple[int, bool]:
        matched = int((find_nodes(parsed, pc.unique(table.body.column(index))) >= 0).sum())
        is_id = is_id_heading(table.names[index])
        return matched * (2 if is_id else 1), is_id

    return max(range(min(len(table.names), 30)), key=merit)
