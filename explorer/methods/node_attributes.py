"""Choosing node attributes, and numbering their values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.algorithms.grouping import compacted
from explorer.errors import MissingInputError, UserError
from explorer.graph import Graph
from explorer.summaries.items import Items
from explorer.summaries.supernodes import Value

NEEDS_TABLE = "Add a node table: a file with a column of node ids and a column for each attribute."
_MOST_KINDS = 12


class Coded(NamedTuple):
    """An attribute as a number for each node. None, for a missing value, is a value like any."""

    title: str
    codes: np.ndarray
    values: list[Value]


def coded(graph: Graph, title: str) -> Coded:
    column = graph.attributes[title]
    if is_numeric(graph, title):
        column = pc.add(column, 0.0)  # makes -0 into 0
    values = pc.unique(column).sort()
    return Coded(title, pc.index_in(column, values).to_numpy().astype(np.int32), values.to_pylist())


def is_numeric(graph: Graph, title: str) -> bool:
    return pa.types.is_floating(graph.attributes[title].type)


def kinds_of(columns: Sequence[Coded], node_count: int) -> np.ndarray:
    """A number for each combination of values that occurs."""
    kind = np.zeros(node_count, np.int32)
    for column in columns:
        kind = compacted(kind.astype(np.int64) * len(column.values) + column.codes)
    return kind


def named(graph: Graph, text: str) -> list[str]:
    """The attributes in a list that the user typed."""
    if not graph.attributes:
        raise MissingInputError(f"This method needs node attributes. {NEEDS_TABLE}")
    titles = [text] if text in graph.attributes else [title.strip() for title in text.split(",")]
    for title in titles:
        if title not in graph.attributes:
            known = ", ".join(graph.attributes)
            raise UserError(f"There is no node attribute {title!r}. Choose from: {known}.")
    return list(dict.fromkeys(titles))


def chosen(
    graph: Graph, text: str | None, k: int | None = None
) -> tuple[list[Coded], tuple[str, ...]]:
    """The attributes that were asked for; or else some with few values, and a note on which."""
    if text or not graph.attributes:
        return [coded(graph, title) for title in named(graph, text or "")], ()

    def unfitness(column: Coded) -> tuple[bool, bool, bool, int]:
        count = len(column.values)
        return count < 2, count > 5 * _MOST_KINDS, is_numeric(graph, column.title), count

    first, *others = sorted((coded(graph, title) for title in graph.attributes), key=unfitness)
    picked = [first]
    for column in others:
        count = kinds_of([*picked, column], graph.node_count).max(initial=0) + 1
        if not any(unfitness(column)[:3]) and count <= min(k or _MOST_KINDS, _MOST_KINDS):
            picked.append(column)
    return picked, (picking_note(graph, [column.title for column in picked]),)


def picking_note(graph: Graph, titles: Sequence[str]) -> str:
    others = [title for title in graph.attributes if title not in titles]
    rest = f" The graph also has {', '.join(others[:8])}{'…' if others[8:] else '.'}"
    return f"No attributes were given, so this goes by {' and '.join(titles)}.{rest * bool(others)}"


def recorded(columns: Sequence[Coded]) -> dict[str, str]:
    """The option that asks for these attributes."""
    return {"attributes": ",".join(column.title for column in columns)} if columns else {}


def group_values(columns: Sequence[Coded], groups: Items) -> dict[str, list[Value]]:
    """By attribute, the value that each group's members share."""
    first = groups.members[groups.starts[:-1]]
    return {c.title: [c.values[code] for code in c.codes[first].tolist()] for c in columns}
