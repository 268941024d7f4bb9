"""The nodes that a user names: one, a pasted list, or those with some attribute value."""

import csv
import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.errors import UserError
from explorer.graph.conditions import nodes_where
from explorer.graph.model import Graph
from explorer.phrases import counted, listed, quoted

_YES, _NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n")


class Named(NamedTuple):
    nodes: np.ndarray
    """A mask."""
    missing: list[str]
    """The names that fit no node."""

    def remark(self) -> str:
        names = counted(len(self.missing), "name")
        return f"Left out {names} not in this graph: {listed(self.missing)}." * bool(self.missing)


def node_with_id(graph: Graph, wanted: str) -> int | None:
    """By bisection, in the order of `id_order`."""

    def key(own: str) -> tuple[float, str]:
        return len(own) if own.isascii() and own.isdecimal() else math.inf, own

    node = bisect_left(graph.ids, key(wanted), key=lambda own: key(own.as_py()))
    return node if node < graph.node_count and graph.ids[node].as_py() == wanted else None


def node_named(graph: Graph, name: object) -> int:
    found = np.flatnonzero(_by_name(graph, [str(name).strip()]).nodes)
    if len(found) > 1:
        ids = listed(graph.ids_of(found))
        raise UserError(f"Several nodes are called {quoted(name)}. Give one of their ids: {ids}.")
    if not len(found):
        raise UserError(f"{graph.name} has no node called {quoted(name)}.")
    return int(found[0])


def nodes_named(graph: Graph, cases: str | Iterable[object]) -> Named:
    """From ids or labels, which in a text stand between line breaks, commas or spaces; or from a
    condition such as `status=fraud`, or the name of a yes-or-no attribute."""
    if not isinstance(cases, str):
        return _by_name(graph, [str(case) for case in cases])
    lines = [line.strip() for line in cases.splitlines() if line.strip()]
    named = _by_name(graph, lines)
    if len(lines) == 1 and named.missing:
        if lines[0] in graph.attributes:
            return Named(_flagged(graph, lines[0]), [])
        if any(sign in lines[0] for sign in "=<>"):
            return Named(nodes_where(graph, lines[0]), [])
    for separator in "\t;, ":  # only what is no name as it stands is cut further
        pieces = [_pieces(name, separator) for name in named.missing]
        cut = _by_name(graph, [piece for own in pieces for piece in own])
        lost = set(cut.missing)
        if separator == " ":  # "Ann Lee", who is not there, is not Ann
            pieces = [own for own in pieces if 2 * len(lost.intersection(own)) < len(own)]
            whole = [name for name in named.missing if _pieces(name, " ") not in pieces]
            cut = _by_name(graph, whole + [piece for own in pieces for piece in own])
        named = Named(named.nodes | cut.nodes, cut.missing)
    return named


def _pieces(text: str, separator: str) -> list[str]:
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def _by_name(graph: Graph, names: list[str]) -> Named:
    """An id comes before a label, and the same case before another."""
    found = np.zeros(graph.node_count, bool)
    left = pa.array(list(dict.fromkeys(names)), pa.string())
    columns = [column for column in (graph.ids, graph.labels) if column is not None]
    for fold in (lambda texts: texts, pc.utf8_lower):
        for column in columns:
            if len(left):
                own, wanted = fold(column), fold(left)
                found |= np.asarray(fits := pc.is_in(own, wanted))
                left = left.filter(pc.invert(pc.is_in(wanted, own.filter(fits))))
    return Named(found, left.to_pylist())


def _flagged(graph: Graph, title: str) -> np.ndarray:
    values = pc.utf8_lower(graph.attributes[title].cast(pa.string()))
    present = values.drop_null().unique().to_pylist()
    if len(present) == 1 and present[0] not in _NO:
        return np.asarray(values.is_valid())
    if not set(present) <= {*_YES, *_NO}:
        example = quoted(f"{title}={graph.attributes[title].drop_null()[0]}")
        raise UserError(f"Say which value of {quoted(title)} marks a known case, as in {example}.")
    return np.asarray(pc.is_in(values, pa.array(_YES)))
