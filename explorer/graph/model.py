"""The graph and its action log, and how one is built."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from explorer.blocks import fill, looked_up, sort
from explorer.errors import UserError
from explorer.graph.adjacency import edge_starts, edges_between, listed_edges, undirected_rows
from explorer.graph.interchange import Network, as_integers, beside, link_columns
from explorer.graph.keys import id_order, pair_keys
from explorer.graph.links import Direction, Links, distinct
from explorer.graph.rows import Rows

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


@dataclass(frozen=True, eq=False)
class ActionLog:
    """Who did what, and when. In a graph, rows are sorted by action, time and node, a node has only
    its first time in each action, and actions are numbered from 0 without gaps."""

    node: np.ndarray
    action: np.ndarray
    time: np.ndarray
    """float64: the log's own numbers, or seconds since 1970 for dates."""

    def __len__(self) -> int:
        return len(self.node)

    def renumbered(self, new_number: np.ndarray) -> ActionLog:
        """The log in a graph's form, under new node numbers. Nodes numbered -1 are left out."""
        node = new_number[self.node].astype(np.int32)
        rows = np.lexsort((node, self.time, self.action))
        rows = rows[node[rows] >= 0]
        keys = pair_keys(self.action[rows], node[rows], len(new_number))
        rows = rows[np.sort(np.unique(keys, return_index=True)[1])]
        action = np.unique(self.action[rows], return_inverse=True)[1].astype(np.int32)
        return ActionLog(node[rows], action, self.time[rows].astype(np.float64))


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes 0..n-1 in the order of their ids. Make one with `explorer.load` or `build_graph`.

    `indptr` and `indices` hold the simple undirected graph that most methods summarize, as sorted
    CSR rows (int64 and int32). `links` keeps direction, weights and types.
    """

    name: str
    ids: pa.StringArray
    indptr: np.ndarray
    indices: np.ndarray
    links: Links
    direction: Direction = "unstated"
    labels: pa.StringArray | None = None
    attributes: dict[str, pa.Array] = field(default_factory=dict)
    """A column of text or of float64 for each node attribute; null where the value is missing."""
    narrowing: tuple[str, ...] = ()
    """The steps, a sentence each, that cut this graph out of the one that was read."""
    actions: ActionLog | None = None
    rows: Rows | None = None
    """The rows of the file, which every edge can be traced to."""
    has_text_ids: bool = False
    """Whether Python gave the ids as strings, so that "7" goes back as "7", and not as 7."""

    def __repr__(self) -> str:
        return f"Graph({self.name!r}, {self.node_count:,} nodes, {self.edge_count:,} edges)"

    @property
    def node_count(self) -> int:
        return len(self.indptr) - 1

    @property
    def edge_count(self) -> int:
        """Distinct undirected pairs."""
        return len(self.indices) // 2

    @property
    def has_bare_rows(self) -> bool:
        """Whether its rows are only pairs. The links and the table are then views of them."""
        rows = self.rows
        return rows is not None and np.shares_memory(rows.source[:1], self.links.source[:1])

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.indptr)

    @cached_property
    def edges(self) -> np.ndarray:
        """Each undirected pair once, as sorted rows (u, v), u < v. Per-edge arrays follow it."""
        return listed_edges(self.indptr, self.indices, self._edge_starts)

    @cached_property
    def _edge_starts(self) -> np.ndarray:
        return edge_starts(self.indptr, self.indices)

    @cached_property
    def edge_of_link(self) -> np.ndarray:
        """The row of `edges` that each link lies on."""
        return self.edge_of(self.links.source, self.links.target)

    @cached_property
    def edge_weights(self) -> np.ndarray | None:
        """Each edge's heaviest link, so that a pair listed both ways does not count double."""
        if self.links.weight is None:
            return None
        weights = np.full(self.edge_count, -np.inf)
        np.maximum.at(weights, self.edge_of_link, self.links.weight)
        return weights

    @cached_property
    def adjacency(self) -> sp.csr_array:
        """The symmetric 0/1 matrix, in int8: convert it before taking products."""
        n, ones = self.node_count, np.ones(len(self.indices), np.int8)
        indptr = self.indptr.astype(sp.get_index_dtype(maxval=len(self.indices)))
        return sp.csr_array((ones, self.indices, indptr), shape=(n, n))

    @cached_property
    def sha256(self) -> str:
        """A digest of the content, whatever the file's name, format or row order."""
        rows = self.rows
        if rows is None or rows.time is None:
            return self.untimed_sha256
        time = rows.time

        def mixed(at: slice) -> np.ndarray:
            keys = pair_keys(rows.source[at], rows.target[at], self.node_count).view(np.uint64)
            keys *= np.uint64(0x9E3779B97F4A7C15)
            if rows.count is not None:
                keys += (rows.count[at] - 1).view(np.uint64) * np.uint64(0xBF58476D1CE4E5B9)
            return keys + np.nan_to_num(time[at], nan=np.inf).view(np.uint64)

        digest = hashlib.sha256(self.untimed_sha256.encode())
        digest.update(sort(fill(np.empty(len(time), np.uint64), mixed)).data)
        return digest.hexdigest()

    @cached_property
    def untimed_sha256(self) -> str:
        """The digest without the rows' times. Summaries saved in format 1 carry this one."""
        links = self.links
        digest = hashlib.sha256(repr((self.direction, links.type_names)).encode())
        for array in (links.source, links.target, links.weight, links.type):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
        for title, column in [("id", self.ids), ("label", self.labels), *self.attributes.items()]:
            digest.update(repr((title, column and str(column.type))).encode())
            for buffer in () if column is None else _content(column):
                digest.update(buffer)
        if self.actions is not None:
            for array in (self.actions.node, self.actions.action, self.actions.time):
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @cached_property
    def edges_sha256(self) -> str:
        """A digest of the ids and the undirected pairs alone: what an exact summary holds."""
        digest = hashlib.sha256()
        for part in _content(self.ids):
            digest.update(part)
        for array in (self.indptr, self.indices):
            digest.update(array.data)
        return digest.hexdigest()

    @cached_property
    def typed_ids(self) -> pa.Array:
        """The ids as they go back to Python: integers if all are, so that a merge works."""
        return self.ids if self.has_text_ids else as_integers(self.ids)

    def to_frame(self, nodes: bool = False) -> pd.DataFrame:
        """The links as a data frame: source, target, and any weight and type. Needs pandas.

        Args:
            nodes: Whether to give a row for each node instead: id, and any label and attributes.

        >>> graph = explorer.load("sample:karate")
        >>> len(graph.to_frame()), list(graph.to_frame(nodes=True))
        (78, ['id', 'club'])
        """
        ids, links = self.typed_ids, self.links
        if nodes:
            return pa.table(beside({"id": ids}, self._node_columns())).to_pandas()
        ends = {"source": ids.take(links.source), "target": ids.take(links.target)}
        return pa.table(ends | link_columns(links)).to_pandas()

    def to_networkx(self) -> nx.Graph:
        """With its attributes, weights and types. It is directed only if the source said so; if
        that said nothing, a pair that is listed both ways has the heavier of its weights.

        >>> explorer.load("sample:karate").to_networkx().number_of_edges()
        78
        """
        links, n, is_directed = self.links, self.node_count, self.direction == "directed"
        if self.direction == "unstated":
            links = distinct(links, n, "undirected", heaviest=True)
        is_multiple = not np.diff(pair_keys(links.source, links.target, n)).all()
        ends, nodes = np.column_stack([links.source, links.target]), pa.table(self._node_columns())
        network = Network(
            self.typed_ids, nodes, ends, link_columns(links), is_directed, is_multiple
        )
        result = network.to_networkx()
        result.name = self.name
        return result

    def _node_columns(self) -> dict[str, pa.Array]:
        return beside({} if self.labels is None else {"label": self.labels}, self.attributes)

    def neighbours(self, node: int) -> np.ndarray:
        return self.indices[self.indptr[node] : self.indptr[node + 1]]

    def ids_of(self, nodes: np.ndarray | Sequence[int]) -> list[str]:
        return self.ids.take(np.asarray(nodes, np.int64)).to_pylist()

    @property
    def names(self) -> pa.StringArray:
        """What to call the nodes on screen: their labels, or else their ids."""
        return self.ids if self.labels is None else self.labels

    def names_of(self, nodes: np.ndarray | Sequence[int]) -> list[str]:
        return self.names.take(np.asarray(nodes, np.int64)).to_pylist()

    def index_of(self, ids: Iterable[object]) -> np.ndarray:
        """The node number of each of `ids`. An id that the graph lacks raises `UserError`."""
        wanted = [str(node) for node in ids]
        found = pc.index_in(pa.array(wanted, pa.string()), self.ids)
        if found.null_count:
            missing = wanted[found.to_pylist().index(None)]
            raise UserError(f"{self.name} has no node with the id {missing!r}.")
        return found.to_numpy()

    def edge_of(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The row of `edges` between each two nodes, or -1."""
        return edges_between(self.indptr, self.indices, self._edge_starts, source, target)

    def part(
        self,
        step: str,
        nodes: np.ndarray | None = None,
        edges: np.ndarray | None = None,
        entries: np.ndarray | None = None,
    ) -> Graph:
        """The graph of only these nodes and edges (masks or indices), with `step` recorded.

        `entries` is a mask over the arrays of `rows`. Weights are those of the rows that stay.
        """
        is_kept = np.zeros(self.node_count, bool)
        is_kept[slice(None) if nodes is None else nodes] = True
        kept = np.flatnonzero(is_kept)
        renumber = np.full(self.node_count, -1, np.int32)
        renumber[kept] = np.arange(len(kept))
        whole = self.links if self.rows is None else self.rows
        if self.rows is not None and self.has_bare_rows:
            whole = replace(self.rows, table=pa.table({}))  # the part's rows are bare pairs too
        chosen = looked_up(is_kept, whole.source) & looked_up(is_kept, whole.target)
        if entries is not None:
            chosen &= entries
        if edges is not None:
            on_edge = np.zeros(self.edge_count + 1, bool)  # the last is for loops
            on_edge[:-1][edges] = True
            chosen &= looked_up(on_edge, self.edge_of(whole.source, whole.target))
        graph = build_graph(
            self.name,
            self.ids.take(kept),
            _renumbered(whole.take(chosen), renumber, in_place=True),
            self.direction,
            None if self.labels is None else self.labels.take(kept),
            {title: column.take(kept) for title, column in self.attributes.items()},
            in_place=True,
        )
        actions = None if self.actions is None else self.actions.renumbered(renumber)
        steps, is_text = (*self.narrowing, step), pa.types.is_string(self.typed_ids.type)
        return replace(graph, narrowing=steps, actions=actions, has_text_ids=is_text)


def build_graph(
    name: str,
    ids: pa.StringArray,
    links: Links | Rows,
    direction: Direction = "unstated",
    labels: pa.StringArray | None = None,
    attributes: dict[str, pa.Array] | None = None,
    actions: ActionLog | None = None,
    in_place: bool = False,
) -> Graph:
    """A graph from distinct ids, and links or rows that index them. Loops go; repeats add their
    weights. Rows whose table has no columns are given those of their ends, weights and types.

    Nodes are renumbered in id order, so that the order of a file's rows changes no result.
    With `in_place`, the arrays of sources and targets are overwritten, which saves a copy of them.
    """
    order, n, rows = id_order(ids), len(ids), None
    renumber = np.empty(n, np.int32)
    renumber[order] = np.arange(n, dtype=np.int32)
    ids = ids if (order[1:] > order[:-1]).all() else ids.take(order)
    links = _renumbered(links, renumber, in_place)
    if isinstance(links, Rows):
        rows, links = links.with_links(ids, direction)
    else:
        links = distinct(links, n, direction)
    indptr, indices = undirected_rows(links, n)
    return Graph(
        name,
        ids,
        indptr,
        indices,
        links,
        direction,
        None if labels is None else labels.take(order),
        {title: column.take(order) for title, column in (attributes or {}).items()},
        actions=None if actions is None else actions.renumbered(renumber),
        rows=rows,
    )


def graph_of_pairs(pairs: np.ndarray, node_count: int, name: str = "graph") -> Graph:
    """The undirected graph on the nodes "0".."n-1" with these m × 2 index pairs."""
    pairs = np.asarray(pairs, np.int32).reshape(-1, 2)
    ids = pa.array(np.arange(node_count)).cast(pa.string())
    return build_graph(name, ids, Links(pairs[:, 0], pairs[:, 1]), "undirected")


def _content(column: pa.Array) -> list[bytes]:
    """A column's values as bytes, however Arrow has laid them out."""
    missing = column.is_null().to_numpy(zero_copy_only=False).tobytes()
    values = column.drop_null()
    if not pa.types.is_string(column.type):
        return [missing, values.to_numpy(zero_copy_only=False).tobytes()]
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(values)], values), "")[0]
    return [missing, pc.binary_length(values).to_numpy().tobytes(), joined.as_buffer()]


def _renumbered(links: Links | Rows, number: np.ndarray, in_place: bool) -> Links | Rows:
    ends = [links.source, links.target]
    in_place = in_place and all(end.dtype == np.int32 for end in ends)
    if in_place and np.array_equal(number, np.arange(len(number), dtype=np.int32)):
        return links
    source, target = (looked_up(number, end, end if in_place else None) for end in ends)
    return replace(links, source=source, target=target)
