"""A graph as Parquet tables that read back into it, for one that has no file of its own to give."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from werkzeug.utils import secure_filename

from explorer.graph import Graph
from explorer.graph.rows import Rows
from explorer.readers.streaming.extract import COUNT, TIME, WEIGHT, About, Counting, Extract

ROLES = ("source", "target", "weight", "type", "time")
_OF_TIMES = ("time_kind", "utc_offset", "in_seconds", "time_bin", "bin_reach")


def role_columns(graph: Graph) -> dict[str, pa.Array]:
    """The text of each role, for each entry of the rows; or else for each link."""
    rows = graph.links if graph.rows is None else graph.rows
    cells = {"source": graph.ids.take(rows.source), "target": graph.ids.take(rows.target)}
    if rows.weight is not None:
        cells["weight"] = pa.array(rows.weight, from_pandas=True)
    if rows.type is not None:
        cells["type"] = pa.array(rows.type_names).take(rows.type)
    if isinstance(rows, Rows) and rows.time is not None:
        cells["time"] = _times(rows, rows.time)
    return {role: column.cast(pa.string()).fill_null("") for role, column in cells.items()}


def headed(graph: Graph, cells: dict[str, pa.Array]) -> tuple[dict[str, pa.Array], dict[str, str]]:
    """The roles' cells under the file's own headings, which say what they mean, and each role's."""
    named = {role: graph.rows.named(role) if graph.rows else [] for role in cells}
    headings = {role: own[0] if len(own) == 1 else role for role, own in named.items()}
    if len(set(headings.values())) < len(headings):
        headings = {role: role for role in cells}
    return {headings[role]: column for role, column in cells.items()}, headings


def _times(rows: Rows, time: np.ndarray) -> pa.Array:
    if rows.time_kind != "dates":
        return pa.array(time, from_pandas=True)
    unit, scale = ("s", 1) if (np.nan_to_num(time) % 1 == 0).all() else ("us", 1e6)
    ticks = pa.array(np.round((time + (rows.utc_offset or 0)) * scale), from_pandas=True)
    written = ticks.cast(pa.int64()).cast(pa.timestamp(unit)).cast(pa.string())
    if rows.utc_offset is None:
        return written
    hours, minutes = divmod(abs(rows.utc_offset) // 60, 60)
    zone = f"{'+-'[rows.utc_offset < 0]}{hours:02}:{minutes:02}"
    return pc.binary_join_element_wise(written, zone, "")


def _edge_table(graph: Graph) -> tuple[dict[str, pa.Array], dict[str, str]]:
    rows = graph.rows
    if rows is None or rows.states or rows.both_ways is not None:  # their sums are not the links
        return headed(graph, role_columns(replace(graph, rows=None)))
    table, headings = headed(graph, role_columns(graph))
    for name in rows.table.column_names:
        if name not in (*table, *rows.named(*ROLES)):
            table[name] = rows.by_entry(rows.text(name))
    return table, headings


def link_cells(graph: Graph) -> tuple[dict[str, pa.Array], dict[str, str]]:
    """As `headed` gives them, for counted rows: only the ends and the type have cells, coded."""
    rows = graph.rows
    assert rows is not None
    cells, headings = headed(graph, dict.fromkeys(r for r in ROLES if getattr(rows, r) is not None))
    texts = {"source": graph.ids, "target": graph.ids, "type": pa.array(rows.type_names)}
    cells = {
        headings[role]: pa.DictionaryArray.from_arrays(getattr(rows, role).astype(np.int32), own)
        for role, own in texts.items()
        if role in headings
    }
    return cells, headings


def _write_edges(graph: Graph, path: Path) -> dict[str, str]:
    """Gives each role's heading."""
    rows = graph.rows
    if rows is None or not rows.file_columns or rows.both_ways is not None:
        edges, headings = _edge_table(graph)
        pq.write_table(pa.table(edges), path)
        return headings
    cells, headings = link_cells(graph)
    counting = Counting(
        source=headings["source"],
        targets=[headings["target"]],
        type=[headings["type"]] if "type" in headings else [],
        columns=headings,
        file_columns=list(headings.values()),
        **{name: getattr(rows, name) for name in _OF_TIMES},
    )
    numbers = {TIME: rows.time, WEIGHT: rows.weight, COUNT: rows.count}
    table = pa.table(cells | {name: own for name, own in numbers.items() if own is not None})
    Extract(table, About(name=graph.name, counting=counting)).save(path)
    return headings


def write_tables(graph: Graph, folder: Path) -> tuple[Path, dict[str, Any]]:
    """The file of the edges, and the options to read it with. Those name the other files."""
    stem, log = secure_filename(graph.name.partition(".")[0]) or "graph", graph.actions
    headings = _write_edges(graph, path := folder / f"{stem}.parquet")
    labels = {} if graph.labels is None else {"label": graph.labels}
    tables = {"nodes": {"id": graph.ids, **labels, **graph.attributes}}
    if log is not None:
        tables["actions"] = {
            "node": graph.ids.take(log.node),
            "action": log.action,
            "time": log.time,
        }
    options: dict[str, Any] = {role: headings.get(role, "none") for role in ROLES}
    options |= {"two_mode": False, "list_separator": "none"}
    options |= {} if graph.direction == "unstated" else {"direction": graph.direction}
    options |= {"time_unit": "seconds"} if graph.rows and graph.rows.in_seconds else {}
    for role, table in tables.items():
        options[role] = str(folder / f"{stem}.{role}.parquet")
        pq.write_table(pa.table(table), options[role])
    return path, options
