"""When each structure is active, so that the routine can be told from the one-off."""

from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import members_by_group
from explorer.algorithms.signatures import SIGNATURES, signature_of_counts, snapshot_length
from explorer.graph import Graph
from explorer.graph.timed import timed_rows

QUIET = 0.1
"""A snapshot with less than this share of a typical one's rows, such as a holiday, is no gap."""


class Timing(NamedTuple):
    """A structure's rows, here, are those on the edges that no earlier one explains."""

    starts: np.ndarray
    filed: np.ndarray
    """The entries, structure by structure."""
    snapshots: np.ndarray
    counts: np.ndarray | None
    """Like `snapshots`, for each of those."""
    is_live: np.ndarray

    @classmethod
    def of(
        cls, graph: Graph, edge_owner: np.ndarray, count: int, first: float, last: float
    ) -> "Timing":
        rows, time = timed_rows(graph, "Signatures")
        owner = np.append(edge_owner, -1)[graph.edge_of(rows.source, rows.target)]
        owner[(owner < 0) | np.isnan(time)] = count
        starts, entries = members_by_group(owner.astype(np.int32), count + 1)
        entries = entries[: starts[count]]
        length = snapshot_length(last - first, rows.time_kind == "dates")
        start = first - (first + (rows.utc_offset or 0)) % length
        if rows.time_bin and length % rows.time_bin:  # a snapshot is a whole number of bins
            start, length = first, np.ceil(length / rows.time_bin) * rows.time_bin
        snapshot = np.nan_to_num((time - start) // length).astype(np.int16)
        is_timed = np.isfinite(time)
        totals = rows.histogram(snapshot[is_timed], is_timed)
        is_live = totals >= QUIET * np.median(totals[totals > 0])
        counts = None if rows.count is None else rows.count[entries]
        return cls(starts, entries, snapshot[entries], counts, is_live)

    def entries(self, item: int) -> np.ndarray:
        return self.filed[self.starts[item] : self.starts[item + 1]]

    def signature(self, item: int) -> str | None:
        """None if it has no row with a time."""
        own = slice(self.starts[item], self.starts[item + 1])
        each = None if self.counts is None else self.counts[own]
        counts = np.bincount(self.snapshots[own], each, len(self.is_live)).astype(np.int64)
        return SIGNATURES[signature_of_counts(counts, self.is_live)] if counts.any() else None
