"""Graphs that were stored in format 1 have no rows. They get them from the stored file."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.readers.context import answering
from explorer.readers.load import read
from explorer.readers.options import ReadOptions
from explorer.store.recipes import TABLES, Source
from explorer.store.user_store import UserStore


def read_as_then(
    store: UserStore, source: Source, columns: Mapping[str, str], limits: Mapping[str, Any]
) -> Graph | None:
    """The edges' file alone, with the columns that were used then, and no question asked."""
    # A workspace may have written the options, so none that names a file or an address is taken.
    own = ReadOptions.model_fields.keys() - {*TABLES, "node_id", "label", "action_columns"}
    same = {name: value for name, value in source.options.items() if name in own}
    used = {"weight": "none", "type": "none", "two_mode": False, "list_separator": "none"}
    used |= {
        role: columns[role] for role in ("source", "target", "weight", "type") if role in columns
    }

    def attempt(options: dict[str, Any], answers: dict[str, Any]) -> Graph:
        return read(store.file(source.file), options | answers | dict(limits)).graph

    for options in (used | same, same):  # a format that is no table takes no columns
        with suppress(UserError):
            return answering(partial(attempt, options), lambda q: q.suggestion or {"time": "none"})
    return None


def with_rows_of(graph: Graph, read_again: Graph | None) -> Graph:
    """The same graph, with the rows on its edges. It gets none unless every edge has one."""
    if read_again is None or read_again.rows is None:
        return graph
    number = pc.index_in(read_again.ids, graph.ids).fill_null(-1).to_numpy().astype(np.int32)
    rows = read_again.rows
    rows = replace(rows, source=number[rows.source], target=number[rows.target])
    rows = rows.take((rows.source >= 0) & (rows.target >= 0))
    edges = graph.edge_of(rows.source, rows.target)
    if len(np.unique(edges[edges >= 0])) < graph.edge_count:
        return graph
    return replace(graph, rows=rows.take((edges >= 0) | (rows.source == rows.target)))
