"""When each structure is active, so that the routine can be told from the one-off."""

import numpy as np

from explorer.algorithms.grouping import members_by_group
from explorer.algorithms.signatures import SIGNATURES, signature_of_counts, snapshot_length
from explorer.graph import Graph
from explorer.graph.timed import timed_rows

QUIET = 0.1
"""A snapshot with less than this share of a typical one's rows, such as a holiday, is no gap."""


class Timing:
    """A structure's rows, here, are those on the edges that no earlier one explains."""

    def __init__(
        self, graph: Graph, edge_owner: np.ndarray, count: int, first: float, last: float
    ) -> None:
        rows, time = timed_rows(graph, "Signatures")
        owner = np.append(edge_owner, -1)[graph.edge_of(rows.source, rows.target)]
        owner[(owner < 0) | np.isnan(time)] = count
        self._starts, self._entries = members_by_group(owner.astype(np.int32), count + 1)
        length = snapshot_length(last - first, rows.time_kind == "dates")
        start = first - (first + (rows.utc_offset or 0)) % length
        if rows.time_bin and length % rows.time_bin:  # a snapshot is a whole number of bins
            start, length = first, np.ceil(length / rows.time_bin) * rows.time_bin
        self._snapshot = np.nan_to_num((time - start) // length).astype(np.int16)
        self._rows, is_timed = rows, np.isfinite(time)
        totals = rows.histogram(self._snapshot[is_timed], is_timed)
        self._is_live = totals >= QUIET * np.median(totals[totals > 0])

    def entries(self, item: int) -> np.ndarray:
        return self._entries[self._starts[item] : self._starts[item + 1]]

    def signature(self, item: int) -> str | None:
        """None if it has no row with a time."""
        entries = self.entries(item)
        counts = self._rows.histogram(self._snapshot[entries], entries, len(self._is_live))
        return SIGNATURES[signature_of_counts(counts, self._is_live)] if counts.any() else None
