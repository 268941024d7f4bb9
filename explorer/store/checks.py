"""Checking a graph or summary from outside, before any of its indices reaches compiled code."""

from __future__ import annotations

from dataclasses import fields
from typing import Any, get_args, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import as_text, is_text
from explorer.graph import Direction, Graph, build_graph
from explorer.graph.rows import Rows
from explorer.methods.registry import method_named
from explorer.readers.options import Limits
from explorer.summaries.base import Summary
from explorer.summaries.checks import check_array, check_fields, check_value, require
from explorer.summaries.contract import Array


def _check_column(name: str, column: Any, length: int, *types: pa.DataType) -> None:
    require(isinstance(column, pa.Array) and column.type in types and len(column) == length, name)


def check_graph(graph: Graph, limits: Limits) -> None:
    """Its links must be in range, and building a graph from them must give this very graph."""
    links, log, n = graph.links, graph.actions, len(graph.ids)
    limits.check("max_nodes", n, f"A graph has {n:,} nodes")
    limits.check("max_edges", len(links), f"A graph has {len(links):,} edges")
    check_value("name", graph.name, str)
    check_value("narrowing", graph.narrowing, tuple[str, ...])
    check_value("edge types", links.type_names, tuple[str, ...])
    require(graph.direction in get_args(Direction), "direction")
    for names in [graph.ids] if graph.labels is None else [graph.ids, graph.labels]:
        _check_column("node names", names, n, pa.string())
        require(not names.null_count, "node names")
        longest = pc.max(pc.utf8_length(names)).as_py() or 0
        limits.check("max_name_length", longest, f"A name has {longest:,} characters")
    require(len(pc.unique(graph.ids)) == n, "node names")
    for column in graph.attributes.values():
        _check_column("attributes", column, n, pa.string(), pa.float64())

    end = Array(np.int32, ("links",), "nodes")
    arrays = [(links.source, end), (links.target, end)]
    arrays += [(graph.indptr, Array(np.int64, (n + 1,))), (graph.indices, Array(np.int32, ("m",)))]
    if links.weight is not None:
        arrays.append((links.weight, Array(np.float64, ("links",))))
    if links.type is not None:
        arrays.append((links.type, Array(np.int32, ("links",), len(links.type_names))))
    if log is not None:
        arrays.append((log.node, Array(np.int32, ("log",), "nodes")))
        arrays.append((log.action, Array(np.int32, ("log",), "log")))
        arrays.append((log.time, Array(np.float64, ("log",))))
    sizes = {"nodes": n}
    for values, rule in arrays:
        check_array("edges", values, rule, sizes)

    built = build_graph(
        graph.name, graph.ids, links, graph.direction, graph.labels, graph.attributes, log
    )
    require(built.untimed_sha256 == graph.untimed_sha256, "edges")
    require(np.array_equal(built.indptr, graph.indptr), "edges")
    require(np.array_equal(built.indices, graph.indices), "edges")
    if graph.rows is not None:
        _check_rows(graph.rows, graph, limits)


def _check_rows(rows: Rows, graph: Graph, limits: Limits) -> None:
    """Each lies on an edge or is a loop, and every edge has one."""
    table, count = rows.table, len(rows.source)
    limits.check("max_edges", count, f"A graph has {count:,} rows")
    require(isinstance(table, pa.Table), "rows")
    require(len(set(table.column_names)) == table.num_columns, "rows")
    require(not any(column.null_count for column in table.columns if is_text(column)), "rows")
    for column in table.columns:
        as_text(column.slice(0, 1))  # refuses an unknown time zone
    require(rows.row is not None or len(table) == count, "rows")
    rules = {
        "source": Array(np.int32, (count,), graph.node_count),
        "target": Array(np.int32, (count,), graph.node_count),
        "weight": Array(np.float64, (count,)),
        "time": Array(np.float64, (count,)),
        "type": Array(np.int32, (count,), len(rows.type_names)),
        "row": Array(np.int64, (count,), len(table)),
        "both_ways": Array(np.bool_, (count,)),
        "count": Array(np.int64, (count,), 2**53),
    }
    require(rows.fetch is None, "rows")
    hints = get_type_hints(Rows)
    for field in fields(Rows)[1:]:
        value = getattr(rows, field.name)
        if field.name == "fetch":
            continue
        if field.name not in rules:
            check_value("rows", value, hints[field.name])
        elif value is not None or field.name in ("source", "target"):
            if field.name in ("weight", "time"):  # which may be missing
                value = np.where(np.isnan(value), value.dtype.type(0), value)
            rule = rules[field.name]
            if field.name in ("type", "row") and value.dtype.kind == "i":  # of any width
                rule = rule._replace(dtype=value.dtype.type)
            check_array("rows", value, rule, {})
    require(
        rows.count is None or (rows.count.all() and rows.count.sum(dtype=float) < 2**53), "rows"
    )
    require(0 <= rows.bin_reach <= rows.time_bin < 2**53, "rows")
    edges = graph.edge_of(rows.source, rows.target)[rows.source != rows.target]
    require((edges >= 0).all() and np.bincount(edges, minlength=graph.edge_count).all(), "rows")


def check_summary(summary: Summary) -> None:
    check_fields(summary)
    check_options(summary)


def check_options(summary: Summary) -> None:
    """They become flags of the command that a report offers."""
    known = method_named(summary.method).options.model_fields
    require(summary.options.keys() <= known.keys(), "options")
