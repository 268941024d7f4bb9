"""The rows of the user's file that each item holds."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.rows import Rows
from explorer.summaries.contract import ShapeContract
from explorer.summaries.items import Kind

if TYPE_CHECKING:
    import pandas as pd

    from explorer.summaries.totals import Totals


def rows_of(graph: Graph) -> Rows:
    if graph.rows is None:
        raise UserError(f"{graph.name} has no rows: it was not read from a file or a table.")
    return graph.rows


class WithRows(ShapeContract):
    def entries(self, item: int) -> np.ndarray:
        """The entries of `graph.rows` that an item holds, ascending: those among its members."""
        rows = self.graph.rows
        return np.zeros(0, np.int64) if rows is None else rows.among(self.items.nodes(item))

    @property
    def chooses_rows(self) -> bool:
        """Whether an item holds only some of the rows among its members, as an episode does."""
        return type(self).entries is not WithRows.entries

    @cached_property
    def is_of_groups(self) -> bool:
        """Whether the items are groups whose links to other nodes are the point: twins have no
        rows among them. Their totals and their evidence take in every row of their members."""
        groups = Kind.SUPERNODE, Kind.COMMUNITY, Kind.CLASS, Kind.SECTION
        return bool(np.isin(self.items.kinds, groups).all())

    @cached_property
    def totals(self) -> Totals:
        """Of each item's rows."""
        from explorer.summaries.totals import totals_by_members, totals_of

        rows = rows_of(self.graph)
        if not self.chooses_rows:
            return totals_by_members(rows, self.items, self.graph.node_count, self.is_of_groups)
        return totals_of(rows, map(self.entries, range(len(self.items))))

    def rows(self, item: int) -> pd.DataFrame:
        """The rows that one item holds, with the file's own columns. Needs pandas.

        Columns of numbers are numbers. So are ids, if all are integers. Dates stay text. The rows
        of a log that was counted are read from its files again.

        Args:
            item: Its index, which is its rank less one.

        >>> summary = explorer.summarize("sample:les-miserables")
        >>> rows = summary.rows(0)
        >>> len(rows) == summary.inside(0).edge_count
        True
        """
        return self.row_table(self._checked(item)).to_pandas()

    def row_table(self, item: int) -> pa.Table:
        rows = rows_of(self.graph)
        ends = [] if self.graph.has_text_ids else rows.integer_ends
        rows, entries = rows.whole(self.entries(item))
        return rows.typed_table_of(entries, ends)
