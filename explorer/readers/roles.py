"""Which of some files is the graph, the node table and the action log. Names are not looked at."""

from collections.abc import Sequence
from itertools import combinations, permutations
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import coded
from explorer.columns.text import texts
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.phrases import listed
from explorer.readers.context import ReadContext
from explorer.readers.options import Limits, ReadOptions
from explorer.readers.preview import HEAD_BYTES, first_rows
from explorer.readers.tables.header import has_header, with_header
from explorer.readers.tables.headings import ACTION, end_pairs, is_id_heading, is_time
from explorer.readers.tables.matrices import find_matrix
from explorer.readers.tables.table import Column

Role = Literal["graph", "nodes", "actions"]
_ROLES: tuple[Role, ...] = ("graph", "nodes", "actions")
_COLUMNS = 30


class _Head(NamedTuple):
    """What the first rows of a file show."""

    columns: list[Column]
    ends: tuple[int, ...]
    """The columns that would be read as the ends of edges."""
    graph_fit: int
    """3 for what can only be a graph, 2 if two columns share their values, 1 or 0 otherwise."""

    def ids(self) -> set[str]:
        return set().union(*(self.columns[index].values for index in self.ends))


def assign_roles(paths: Sequence[Path], limits: Limits, graph: Graph | None) -> list[Role]:
    """The role of each of the files that were opened together.

    Args:
        paths: One to three files.
        limits: What a file may not exceed.
        graph: The graph on screen. Tables that plainly describe its nodes are added to it.
    """
    names = listed([path.name for path in paths])
    if len(paths) > len(_ROLES):
        raise UserError(f"Open at most a graph, a node table and an action log, not {names}.")
    try:
        heads = [_head(path, limits) for path in paths]
    except UserError:
        if len(paths) > 1:
            raise
        return ["graph"]  # reading it says what is wrong, and offers the options
    if graph is not None:
        added = [_role_beside(head, graph) for head in heads]
        if "graph" not in added and len(set(added)) == len(added):
            return added
    if len(paths) < 2:
        return ["graph"] * len(paths)
    choices = [roles for roles in permutations(_ROLES, len(paths)) if "graph" in roles]
    fits = {roles: _fit(heads, roles) for roles in choices}
    best, second = sorted(choices, key=lambda roles: -fits[roles])[:2]
    if fits[best] > fits[second]:
        return list(best)
    graphs = [path.name for path, head in zip(paths, heads, strict=True) if head.graph_fit > 1]
    if len(graphs) > 1:
        raise UserError(f"Each of {listed(graphs)} holds a graph. Open one at a time.")
    raise UserError(
        f"It is not clear which of {names} is the graph, and what the others are. A node table "
        "has one row for each node, and an action log a node, an action and a time in each row. "
        "Open the graph alone, and then add its tables."
    )


def _head(path: Path, limits: Limits) -> _Head:
    context = ReadContext(path.name, ReadOptions(), limits, head_bytes=HEAD_BYTES)
    grid = first_rows(path, context)
    if grid is None or grid.layout:
        return _Head([], (), 3)
    table = with_header(grid, has_header(grid, context) is not False, context)
    columns = table.columns[:_COLUMNS]
    if (matrix := find_matrix(grid, context)) and matrix.left:
        names = columns[matrix.left - 1].values
        square = names.issubset(matrix.column_names or ())  # or else it may be a node table
        return _Head(columns, (matrix.left - 1,), 2 + square)
    free = [index for index, column in enumerate(columns) if not _is_timed(column)]

    def share_values(first: int, second: int) -> bool:
        return columns[first].overlap(columns[second]) > 0.1

    for pair in end_pairs(table.header or []):
        if set(pair) <= set(free) and (share_values(*pair) or list(pair) == free[:2]):
            return _Head(columns, pair, 3)
    sharing = [pair for pair in combinations(free[:3], 2) if share_values(*pair)]
    return _Head(columns, next(iter(sharing), tuple(free[:2])), bool(sharing) + (len(columns) > 1))


def _is_timed(column: Column) -> bool:
    return is_time(column.name) or column.kind == "date"


def _is_key(column: Column) -> bool:
    """A node table may repeat a few ids."""
    return len(coded(column.stored)[0]) >= 0.9 * len(column.stored)


def _fit(heads: list[_Head], roles: tuple[Role, ...]) -> float:
    """How well the files suit these roles; 0 if one does not."""
    main = heads[roles.index("graph")]
    ids = main.ids()
    fits = [
        head.graph_fit if role == "graph" else _table_fit(head, role, ids)
        for head, role in zip(heads, roles, strict=True)
    ]
    return sum(fits) * all(fits)


def _key(head: _Head, ids: set[str]) -> Column:
    """The column that names the most nodes; of equals, the first."""

    def merit(column: Column) -> tuple[bool, int, bool]:
        matched = len(column.values & ids) * (1 + is_id_heading(column.name))
        return not _is_timed(column), matched, not ids and _is_key(column) and not column.is_numeric

    return max(head.columns, key=merit)


def _table_fit(head: _Head, role: Role, ids: set[str]) -> float:
    if head.graph_fit == 3:
        return 0
    key = _key(head, ids)
    fit = 1 + len(key.values & ids) / max(len(key.values), 1)
    if role == "nodes":
        return (fit + 0.5) * _is_key(key)
    others = [column for column in head.columns if column is not key]
    if len(others) < 2 or not (any(_is_timed(c) for c in others) or others[-1].is_numeric):
        return 0
    if _names_actions(head):
        return fit + 1
    linked = [head.columns[i] for i in head.ends if head.graph_fit == 2]
    return fit * (not _is_key(key) and all(column.is_numeric for column in linked))


def _names_actions(head: _Head) -> bool:
    named = any(ACTION.intersection(column.words) for column in head.columns)
    return named and len(head.columns) == 3 and any(_is_timed(column) for column in head.columns)


def _role_beside(head: _Head, graph: Graph) -> Role:
    """A table's role for the graph on screen, or "graph" unless it is plainly about that one."""
    if head.graph_fit == 3:
        return "graph"
    cells = texts(list(set().union(*(column.values for column in head.columns))))
    known = pa.concat_arrays([graph.ids, graph.labels or graph.ids[:0]])
    ids = set(known.filter(pc.is_in(known, cells)).to_pylist())
    key = _key(head, ids)
    if 2 * len(key.values & ids) <= len(key.values):
        return "graph"
    if _is_key(key) and is_id_heading(key.name) and not _names_actions(head):
        return "nodes"
    others = [column for column in head.columns if column is not key and not _is_timed(column)]
    if any(not c.is_numeric and 2 * len(c.values & ids) > len(c.values) for c in others):
        return "graph"  # a second column of its nodes
    if _names_actions(head):
        return "actions"
    if key.is_numeric and (head.graph_fit == 2 or not _is_key(key)):
        return "graph"  # small numbers are in every graph
    if _is_key(key):
        return "nodes"
    return "actions" if len(others) == 1 and len(head.columns) == 3 else "graph"
