"""What the rows of every item add up to: their total weight, and the time that they span."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from explorer.compiled import kernel
from explorer.graph.rows import Rows
from explorer.summaries.items import Items


class Totals(NamedTuple):
    weight: np.ndarray
    span: np.ndarray
    """From an item's first row to its last. NaN if none has a time."""


def totals_of(rows: Rows, entries: Iterable[np.ndarray]) -> Totals:
    """Item by item, from the entries of each."""
    found = []
    for own in entries:
        times = np.zeros(0) if rows.time is None else rows.time[own]
        times = times[~np.isnan(times)]
        found.append((rows.total(own), np.ptp(times) if len(times) else np.nan))
    return Totals(*np.array(found).reshape(-1, 2).T)


def totals_by_members(rows: Rows, items: Items, node_count: int, either_end: bool) -> Totals:
    """Of the rows with both ends among each item's members, or with either."""
    holders = np.bincount(items.members, minlength=node_count)
    ends = _fixed(rows.source, np.int32), _fixed(rows.target, np.int32)
    weight, first, last = (np.full(len(items), start) for start in (0.0, np.inf, -np.inf))
    _add_up(
        _file_by_node(*ends, holders, either_end),
        (_fixed(items.starts, np.int64), _fixed(items.members, np.int32)),
        _fixed(rows.row, np.int64),
        _fixed(rows.summands(), np.float64),
        _fixed(rows.time, np.float64),
        np.full(len(rows.table) if either_end or rows.row is not None else 0, -1, np.int32),
        (weight, first, last),
    )
    return Totals(weight, np.where(first <= last, last - first, np.nan))


def _fixed(values: np.ndarray | None, dtype: type) -> np.ndarray:
    """Read-only, as those from Arrow are, so that one compilation serves every graph."""
    view: np.ndarray = np.ascontiguousarray([] if values is None else values, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _file_by_node(
    source: np.ndarray, target: np.ndarray, holders: np.ndarray, either_end: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Where each node's rows of (entry, the other node that an item must hold) start, and those.

    A hub may be in every item, so an entry is filed under the end that fewer items hold.
    """
    starts = np.zeros(len(holders) + 2, np.int64)
    filed = np.empty((0, 2), np.int32)
    for is_counting in (True, False):
        for entry in range(len(source)):
            few, many = source[entry], target[entry]
            if holders[few] > holders[many]:
                few, many = many, few
            for node in (few, many):
                if holders[node] and is_counting:
                    starts[node + 2] += 1
                elif holders[node]:
                    filed[starts[node + 1], 0] = entry
                    filed[starts[node + 1], 1] = node if either_end else many
                    starts[node + 1] += 1
                if not either_end:
                    break
        if is_counting:
            starts = np.cumsum(starts)
            filed = np.empty((starts[-1], 2), np.int32)
    return starts, filed


@kernel
def _add_up(
    by_node: tuple[np.ndarray, np.ndarray],
    items: tuple[np.ndarray, np.ndarray],
    row: np.ndarray,
    weight: np.ndarray,
    time: np.ndarray,
    counted_in: np.ndarray,
    totals: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """`counted_in` has the last item of each row, or is empty if no row can come up twice."""
    (starts, filed), (bounds, members), (total, first, last) = by_node, items, totals
    held_by, done_for = np.full((2, len(starts)), -1, np.int32)
    for item in range(len(total)):
        own = members[bounds[item] : bounds[item + 1]]
        for node in own:
            held_by[node] = item
        for node in own:
            if done_for[node] == item:  # it is in both parts
                continue
            done_for[node] = item
            for place in range(starts[node], starts[node + 1]):
                if held_by[filed[place, 1]] != item:
                    continue
                entry = filed[place, 0]
                if len(counted_in):
                    own_row = row[entry] if len(row) else entry
                    if counted_in[own_row] == item:
                        continue
                    counted_in[own_row] = item
                if len(weight) and not np.isnan(weight[entry]):
                    total[item] += weight[entry]
                if len(time) and not np.isnan(time[entry]):
                    first[item] = min(first[item], time[entry])
                    last[item] = max(last[item], time[entry])
