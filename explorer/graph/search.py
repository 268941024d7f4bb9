"""The nodes that have some text in their id or label, the best linked first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.answers import kept
from explorer.graph.model import Graph

NODES_AT_ONCE = 1 << 17
ENOUGH = 1000
"""Matches. With so many, `best_matches` looks no further down the nodes."""
_BITS = np.uint64(1) << np.random.default_rng(0).integers(0, 64, 1 << 16, np.uint64)
"""For each two bytes in a row. One byte alone goes as itself twice."""


class Names(NamedTuple):
    nodes: np.ndarray
    """By descending degree."""
    marks: list[np.ndarray]
    """For ids, and for any labels: in that order, each name's `_BITS`. A name that lacks one of a
    text's cannot hold it, so few names need to be read."""


class Matches(NamedTuple):
    nodes: np.ndarray
    """Those that are called just so come first."""
    is_all: bool


def _columns(graph: Graph) -> list[pa.Array]:
    return [column for column in (graph.ids, graph.labels) if column is not None]


def _marks(names: pa.Array) -> np.ndarray:
    names = pc.utf8_lower(names.fill_null(""))
    offsets = np.frombuffer(names.buffers()[1], np.int32, len(names) + 1)
    marks, is_filled = np.zeros(len(names), np.uint64), offsets[:-1] < offsets[1:]
    if is_filled.any():
        text = np.frombuffer(names.buffers()[2], np.uint8, offsets[-1]).astype(np.uint16)
        following = np.roll(text, -1)
        lasts = offsets[1:][is_filled] - 1
        following[lasts] = text[lasts]
        bits = _BITS.take(text << 8 | text) | _BITS.take(text << 8 | following)
        marks[is_filled] = np.bitwise_or.reduceat(bits, offsets[:-1][is_filled])
    return marks


@kept
def name_index(graph: Graph) -> Names:
    nodes, marks = np.argsort(-graph.degrees, kind="stable").astype(np.int32), []
    for column in _columns(graph):
        starts = range(0, len(column) + 1, NODES_AT_ONCE)
        marks.append(
            np.concatenate([_marks(column.slice(s, NODES_AT_ONCE)) for s in starts])[nodes]
        )
    return Names(nodes, marks)


def _matching(graph: Graph, text: str, whole: bool = False) -> Iterator[np.ndarray]:
    """For one stretch of the nodes after another."""
    index, lower = name_index(graph), pc.utf8_lower(text.strip()).as_py()
    (wanted,), test = _marks(pa.array([lower])), pc.equal if whole else pc.match_substring
    for start in range(0, len(index.nodes) or 1, NODES_AT_ONCE):
        nodes = index.nodes[start : start + NODES_AT_ONCE]
        fits = np.zeros(len(nodes), bool)
        for column, marks in zip(_columns(graph), index.marks, strict=True):
            own = marks[start : start + NODES_AT_ONCE]
            if len(likely := np.flatnonzero((own if whole else own & wanted) == wanted)):
                names = pc.utf8_lower(column.take(nodes[likely]))
                fits[likely] |= np.asarray(test(names, lower).fill_null(False))
        yield nodes[fits]


def all_matches(graph: Graph, text: str) -> np.ndarray:
    return np.concatenate(list(_matching(graph, text)))


def best_matches(graph: Graph, text: str) -> Matches:
    exact, found = np.concatenate(list(_matching(graph, text, whole=True))), []
    for nodes in _matching(graph, text):
        found.append(nodes[~np.isin(nodes, exact)])
        if sum(map(len, found)) > ENOUGH:
            break
    return Matches(np.concatenate([exact, *found]), len(found) * NODES_AT_ONCE >= graph.node_count)
