"""Summaries that choose some of the graph's own arcs: patterns, kinds of path, and a backbone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.summaries.base import Summary
from explorer.summaries.contract import Array
from explorer.summaries.directed import edges_under


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ArcSummary(Summary):
    """Each item owns a run of `arcs`, whose ends are among its members."""

    ARRAYS = {
        "arcs": Array(np.int32, ("arcs", 2), "nodes"),
        "arc_item": Array(np.int32, ("arcs",), "items"),
        "arc_type": Array(np.int32, ("arcs",)),
        "strength": Array(np.float64, ("arcs",)),
    }

    arcs: np.ndarray
    arc_item: np.ndarray
    """Ascending."""
    arc_type: np.ndarray
    """An index into `graph.links.type_names`, or -1."""
    strength: np.ndarray

    @property
    def has_direction(self) -> bool:
        return self.graph.direction != "undirected"

    def rows_of(self, item: int) -> slice:
        return slice(*np.searchsorted(self.arc_item, [item, item + 1]).tolist())

    def type_names(self, rows: slice | np.ndarray) -> list[str | None]:
        names = (*self.graph.links.type_names, None)
        return [names[code] for code in self.arc_type[rows].tolist()]

    def explained_edges(self) -> np.ndarray:
        return edges_under(self.graph, self.arcs)

    def is_sound(self) -> bool:
        items, n = self.items, self.graph.node_count
        memberships = items.owners.astype(np.int64) * n + items.members
        return bool(
            (np.diff(self.arc_item) >= 0).all()
            and np.bincount(self.arc_item, minlength=len(items)).all()
            and np.isin(self.arc_item[:, None].astype(np.int64) * n + self.arcs, memberships).all()
            and np.isin(self.arc_type, np.arange(-1, len(self.graph.links.type_names))).all()
            and (self.strength > 0).all()
        )

    def _saved_items(self) -> list[dict[str, Any]]:
        """Each item's columns, and its arcs as [source, target, type, strength]."""
        ends = (self.graph.ids_of(end) for end in self.arcs.T)
        rows = zip(*ends, self.type_names(slice(None)), self.strength.tolist(), strict=True)
        arcs = [list(row) for row in rows]
        return [
            {column.key: self.columns[column.key][item].item() for column in self.COLUMNS}
            | {"arcs": arcs[self.rows_of(item)]}
            for item in range(len(self.items))
        ]
