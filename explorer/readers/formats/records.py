"""Nodes and edges that come one by one, each with named fields, as in XML, JSON and networkx."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from explorer.columns.text import texts
from explorer.graph import Direction, Links
from explorer.phrases import counted, listed, quoted
from explorer.readers.context import ReadContext
from explorer.readers.parsed import ParsedGraph, mixed_direction
from explorer.readers.sources.sheets import cell_text
from explorer.readers.tables.column_roles import ColumnRoles, find_time, find_type, find_weight
from explorer.readers.tables.edge_list import NO_END, with_rows
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.table import MOST_COLUMNS, Table

Fields = Mapping[str, Any]


@dataclass
class Records:
    format: str
    direction: Direction = "unstated"
    nodes: dict[str, Fields] = field(default_factory=dict)
    ends: list[tuple[str, str]] = field(default_factory=list)
    fields: list[Fields] = field(default_factory=list)
    undirected: dict[int, bool] = field(default_factory=dict)
    """The edges that state a direction of their own."""
    repeated_nodes: list[str] = field(default_factory=list)
    states: bool = False
    """Some edges are listed once for each of their states over time."""

    def add_node(self, node: str, fields: Fields) -> None:
        if node in self.nodes:
            self.repeated_nodes.append(node)
        self.nodes[node] = {**fields, **self.nodes.get(node, {})}

    def add_edge(
        self, source: Any, target: Any, fields: Fields, undirected: bool | None = None
    ) -> None:
        if undirected is not None:
            self.undirected[len(self.ends)] = undirected
        self.ends.append((cell_text(source), cell_text(target)))
        self.fields.append(fields)


def read_records(records: Records, context: ReadContext) -> ParsedGraph:
    context.unit = "edge"
    context.limit_size(len(records.nodes), len(records.ends))
    context.progress(0.45, "Numbering the nodes")
    kept = [row for row, ends in enumerate(records.ends) if all(ends)]
    context.skip(NO_END, [n for n, e in enumerate(records.ends, 1) if not all(e)])
    index = {node: number for number, node in enumerate(records.nodes)}
    pairs = [index.setdefault(end, len(index)) for row in kept for end in records.ends[row]]
    _note_nodes(records, list(index)[len(records.nodes) :], context)
    links = Links(*np.array(pairs, np.int32).reshape(-1, 2).T)
    rows = [records.fields[row] for row in kept]
    direction, both_ways = records.direction, None
    if records.undirected:
        usual = direction == "undirected"
        direction, both_ways = mixed_direction(
            np.array([records.undirected.get(row, usual) for row in kept], bool)
        )
    ids = texts(list(index))
    parsed = ParsedGraph(records.format, ids, links, direction, both_ways, states=records.states)
    titles = _titles(rows)[: MOST_COLUMNS - 2]
    cells = len(titles) * len(rows)
    context.limit("max_edges", cells, f"its edge attributes fill {cells:,} cells")
    columns = [ids.take(links.source), ids.take(links.target), *(_column(rows, t) for t in titles)]
    table = Table(Grid(np.array(kept, np.int32) + 1, columns), ["source", "target", *titles])
    parsed = with_rows(parsed, table, table.body, _roles(table, context), context)
    nodes = [records.nodes.get(node, {}) for node in index]
    titles = _titles(nodes)
    cells = len(titles) * len(nodes)
    context.limit("max_edges", cells, f"its node attributes fill {cells:,} cells")
    return parsed.with_columns({title: _column(nodes, title) for title in titles}, context)


def _roles(table: Table, context: ReadContext) -> ColumnRoles:
    source, target, *rest = table.columns
    rest, options = [column for column in rest if column.cells], context.options
    starts = [c for c in rest if c.words == ["start"] and (c.is_numeric or c.kind == "date")]
    time = table.named("time", context) if options.time else starts or find_time(rest)
    weight = table.named("weight", context) if options.weight else find_weight(rest)
    # A label that few edges share is a caption.
    rest = [c for c in rest if c.words != ["label"] or 2 * len(c.values) <= len(c.stored)]
    rest = [column for column in rest if column not in weight]
    type_ = table.named("type", context) if options.type else find_type(table, rest)
    return ColumnRoles(source, [target], weight, type_, time)


def _note_nodes(records: Records, undeclared: list[str], context: ReadContext) -> None:
    if undeclared and records.nodes:
        context.notes.append(
            f"Added {counted(len(undeclared), 'node')} that only edges name: {listed(undeclared)}."
        )
    if repeated := records.repeated_nodes:
        context.notes.append(
            f"Merged {counted(len(repeated), 'node')} declared again: {listed(repeated)}."
        )


def _titles(rows: Iterable[Fields]) -> list[str]:
    """The fields that hold values. Nested ones describe the drawing."""
    return list({key: None for row in rows for key, v in row.items() if not isinstance(v, dict)})


def _column(rows: list[Fields], title: str) -> pa.StringArray:
    def text(value: Any) -> str:
        if isinstance(value, list | tuple):
            return ", ".join(map(cell_text, value))
        return cell_text(value).strip()

    return texts([text(row.get(title)) for row in rows])


def read_networkx(graph: Any, format: str, context: ReadContext) -> ParsedGraph:
    def named(fields: Mapping[Any, Any]) -> Fields:
        return {str(key): value for key, value in fields.items()}

    records = Records(format, "directed" if graph.is_directed() else "undirected")
    for node, fields in graph.nodes(data=True):
        records.add_node(str(node), named(fields))
    if records.repeated_nodes:
        name = quoted(records.repeated_nodes[0])
        raise context.error(f"two of its nodes are both written {name}. Rename one.")
    for source, target, fields in graph.edges(data=True):
        records.add_edge(str(source), str(target), named(fields))
    return read_records(records, context)
