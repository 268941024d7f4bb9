"""The S-Node form: a graph of groups, and for each of its arcs a piece that holds the links.

A piece lists, for each source, the targets that are present or, if those are fewer, the absent
ones. A list may be stored as its difference from an earlier list of its piece.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp

from explorer.graph.index import ranges
from explorer.graph.lookup import node_named
from explorer.phrases import counted, percent
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.directed import arc_matrix, matrix_of, pairs_of
from explorer.summaries.items import Items, Kind
from explorer.summaries.quotients import QuotientSummary

RUN = 16
"""A list refers only to one in its own run of so many, which bounds the work of reading it."""


def possible_links(items: Items, arcs: np.ndarray) -> np.ndarray:
    rows, columns = items.sizes[arcs.T]
    return rows * (columns - (arcs[:, 0] == arcs[:, 1]))


def flipped(links: sp.csr_array, items: Items, arcs: np.ndarray) -> sp.csr_array:
    """With the present and the absent links exchanged, in the blocks of these pairs of items."""
    rows, columns = items.sizes[arcs.T]
    sources = items.members[ranges(items.starts[arcs[:, 0]], rows)]
    widths = np.repeat(columns, rows)
    targets = items.members[ranges(np.repeat(items.starts[arcs[:, 1]], rows), widths)]
    sources = np.repeat(sources, widths)
    blocks = matrix_of(sources[sources != targets], targets[sources != targets], links.shape[0])
    return (links != blocks).astype(np.int8)


def referred(lists: sp.csr_array, back: np.ndarray) -> sp.csr_array:
    """In each row, the row so far back; or nothing, where that is 0."""
    own, shape = np.flatnonzero(back), (len(back), len(back))
    return sp.csr_array((np.ones(len(own), np.int8), (own, own - back[own])), shape) @ lists


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PieceSummary(QuotientSummary):
    """Piece i belongs to row i of `arcs`."""

    SHAPE = "pieces"
    NOUN = "section"
    COLUMNS = (
        Column("nodes", "Nodes", "The members of the section."),
        Column("inside", "Inside", "The share of its members' links that stay in it.", "share"),
        Column("bits", "Bits", "The size of its pieces: all that a neighbour query may read."),
    )
    PARTS = {Kind.SECTION: 1}
    ARRAYS = {
        **QuotientSummary.ARRAYS,
        "list_piece": Array(np.int32, ("lists",), "arcs"),
        "list_source": Array(np.int32, ("lists",), "nodes"),
        "list_back": Array(np.int32, ("lists",), RUN),
        "entry_list": Array(np.int32, ("entries",), "lists"),
        "entry_target": Array(np.int32, ("entries",), "nodes"),
    }

    list_piece: np.ndarray
    """Ascending, and so are the sources within a piece."""
    list_source: np.ndarray
    list_back: np.ndarray
    """How many lists earlier the one that it differs from is, or 0."""
    entry_list: np.ndarray
    """Ascending."""
    entry_target: np.ndarray

    @cached_property
    def is_negative(self) -> np.ndarray:
        """Whether each piece stores the absent links."""
        return 2 * self.arc_links > possible_links(self.items, self.arcs)

    def pieces_of(self, item: int) -> range:
        return range(*np.searchsorted(self.arcs[:, 0], [item, item + 1]))

    def neighbours(self, node: object) -> list[str]:
        """The ids that an id or label points to."""
        return self.graph.ids_of(self.targets_of(node_named(self.graph, node)))

    def targets_of(self, node: int) -> np.ndarray:
        """It reads only the pieces of the node's own group."""
        found: set[int] = set()
        for piece in self.pieces_of(self.group[node]):
            if self.is_negative[piece]:
                found ^= set(self.items.nodes(self.arcs[piece, 1]).tolist()) - {node}
            first, end = np.searchsorted(self.list_piece, np.array([piece, piece + 1], np.int32))
            at = first + np.searchsorted(self.list_source[first:end], node)
            is_listed = at < end and self.list_source[at] == node
            while is_listed:
                found ^= set(self._entries(at).tolist())
                is_listed, at = self.list_back[at] > 0, at - self.list_back[at]
        return np.array(sorted(found), np.int64)

    @cached_property
    def _list_starts(self) -> np.ndarray:
        return np.searchsorted(self.entry_list, np.arange(len(self.list_piece) + 1))

    def _entries(self, at: int) -> np.ndarray:
        return self.entry_target[self._list_starts[at] : self._list_starts[at + 1]]

    def rebuilt(self) -> sp.csr_array:
        """The graph's adjacency matrix, from the pieces alone."""
        n, ones = self.graph.node_count, np.ones(len(self.entry_list), np.int8)
        shape = len(self.list_piece), n
        lists = earlier = sp.csr_array((ones, (self.entry_list, self.entry_target)), shape)
        for _ in range(RUN - 1):
            earlier = referred(earlier, self.list_back)
            lists = (lists != earlier).astype(np.int8)
        at, targets = pairs_of(lists).T
        stored = matrix_of(self.list_source[at], targets, n)
        return flipped(stored, self.items, self.arcs[self.is_negative])

    def is_sound(self) -> bool:
        piece, group = self.list_piece, self.group
        place = np.arange(len(piece)) - np.searchsorted(piece, piece)
        return bool(
            super().is_sound()
            and (np.diff(piece.astype(np.int64) << 32 | self.list_source) > 0).all()
            and (np.diff(self.entry_list.astype(np.int64) << 32 | self.entry_target) > 0).all()
            and (self.list_back <= place % RUN).all()
            and (group[self.list_source] == self.arcs[piece, 0]).all()
            and (group[self.entry_target] == self.arcs[piece[self.entry_list], 1]).all()
            and not (self.rebuilt() != arc_matrix(self.graph)).nnz
        )

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(metrics["bits_ratio"]),
                "of the bits",
                f"The sections and their pieces take {metrics['bits']:,.0f} bits, and give back "
                f"every link. Plain lists of neighbours take {metrics['plain_bits']:,.0f}.",
            ),
            Headline.counting(
                len(self.items),
                "section",
                f"Their links are in {counted(len(self.arcs), 'piece')}, one for each section "
                f"that a section points to. Pieces that store the absent links: "
                f"{metrics['negative_pieces']:,.0f}.",
            ),
            Headline(
                percent(metrics["read_share"]),
                "loaded for a query",
                "The share of all pieces' bits that belong to a node's own section, on average. "
                "Its neighbours are found from those alone.",
            ),
        ]

    def verdict(self) -> str | None:
        if self.metrics["bits_ratio"] < 1:
            return None
        return "This form is no smaller than plain lists: links here do not follow the names."

    def shape_fields(self) -> dict[str, Any]:
        pieces: list[dict[str, Any]] = [
            {"absent": negative, "lists": []} for negative in self.is_negative.tolist()
        ]
        targets, starts = self.graph.ids_of(self.entry_target), self._list_starts.tolist()
        rows = (
            self.list_piece.tolist(),
            self.graph.ids_of(self.list_source),
            self.list_back.tolist(),
        )
        for at, (piece, source, back) in enumerate(zip(*rows, strict=True)):
            pieces[piece]["lists"].append([source, back, targets[starts[at] : starts[at + 1]]])
        return super().shape_fields() | {"pieces": pieces}
