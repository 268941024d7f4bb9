"""The counts that one level of the model is described by: as sparse units, or as a dense tally."""

from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import members_by_group
from explorer.compiled import borrowing_kernel
from explorer.methods.supernodes.nested.sharing import in_ranges


class Units(NamedTuple):
    """What is being grouped: sets of twins, or the groups of a level. CSR rows without loops."""

    indptr: np.ndarray
    indices: np.ndarray
    weights: np.ndarray
    inner: np.ndarray
    """The edges within a unit."""
    size: np.ndarray
    volume: np.ndarray
    """The degree sum of its nodes."""
    side: np.ndarray
    degree_starts: np.ndarray
    degrees: np.ndarray
    degree_counts: np.ndarray
    """CSR rows of how many of a unit's nodes have each distinct degree. Empty higher up."""


class Tally(NamedTuple):
    """The same counts for groups, in tables that a move keeps up to date."""

    edges: np.ndarray
    degree_counts: np.ndarray
    size: np.ndarray
    volume: np.ndarray
    side: np.ndarray


def tally_of(units: Units, group: np.ndarray, distinct_degrees: int) -> Tally:
    count = int(group.max()) + 1
    tables = (np.zeros((count, width), np.int32) for width in (count, distinct_degrees))
    tally = Tally(*tables, *np.zeros((3, count), np.int32))
    lists = members_by_group(group, count)
    in_ranges(count, len(units.indices), _add_up, units, group, *lists, tally)
    return tally


def units_of(tally: Tally) -> Units:
    """The groups that are not empty, in order."""
    kept = tally.size.nonzero()[0]
    rows = _sparse_rows(tally.edges, kept, kept, True)
    degrees = _sparse_rows(
        tally.degree_counts, kept, np.arange(tally.degree_counts.shape[1]), False
    )
    own = tally.edges[kept, kept], tally.size[kept], tally.volume[kept], tally.side[kept]
    return Units(*rows, *own, *degrees)


def as_members(groups: Units) -> Units:
    """To the level above, each group is one member, and has no degrees."""
    count = len(groups.size)
    return groups._replace(
        size=np.ones(count, np.int32), degree_starts=np.zeros(count + 1, np.uint32)
    )


@borrowing_kernel
def _add_up(
    units: Units,
    group: np.ndarray,
    starts: np.ndarray,
    members: np.ndarray,
    tally: Tally,
    first: int,
    last: int,
) -> None:
    for r in range(first, last):
        row = tally.edges[r]
        for v in members[starts[r] : starts[r + 1]]:
            tally.size[r] += units.size[v]
            tally.volume[r] += units.volume[v]
            tally.side[r] = units.side[v]
            row[r] += 2 * units.inner[v]
            for at in range(units.indptr[v], units.indptr[v + 1]):
                row[np.uint32(group[units.indices[at]])] += units.weights[at]
            for at in range(units.degree_starts[v], units.degree_starts[v + 1]):
                tally.degree_counts[r, units.degrees[at]] += units.degree_counts[at]
        row[r] //= 2


def _sparse_rows(
    table: np.ndarray, rows: np.ndarray, columns: np.ndarray, skips_diagonal: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The other columns of these rows must be empty."""
    lengths = np.zeros(len(rows) + 1, np.uint32)
    if not table.size:
        return lengths, np.empty(0, np.uint32), np.empty(0, np.int32)
    in_ranges(len(rows), table.size // 16, _count_entries, table, rows, skips_diagonal, lengths[1:])
    starts = np.add.accumulate(lengths, out=lengths, dtype=np.uint32)
    found = starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.int32)
    in_ranges(
        len(rows), table.size // 4, _list_entries, table, rows, columns, skips_diagonal, *found
    )
    return found


@borrowing_kernel
def _count_entries(
    table: np.ndarray,
    rows: np.ndarray,
    skips_diagonal: bool,
    lengths: np.ndarray,
    first: int,
    last: int,
) -> None:
    for i in range(first, last):
        row, length = table[rows[i]], 0
        for t in range(len(row)):
            length += row[t] != 0
        lengths[i] = length - (skips_diagonal and row[rows[i]] != 0)


@borrowing_kernel
def _list_entries(
    table: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    skips_diagonal: bool,
    starts: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    first: int,
    last: int,
) -> None:
    for i in range(first, last):
        row, end, stop = table[rows[i]], np.uint64(starts[i]), np.uint64(starts[i + 1])
        for j in range(len(columns)):
            if end == stop:
                break
            value = row[np.uint64(columns[j])]
            indices[end], values[end] = j, value
            end += np.uint64((value != 0) & ((i != j) | (not skips_diagonal)))
