"""Lists of nodes that are held in flat arrays, as the rows of a CSR matrix are."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.grouping import compacted, members_by_group
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import kernel

_MEMBERS_PER_BATCH = 200_000
_SIEVE = 4096


class Rows(NamedTuple):
    """Lists of nodes, as in a CSR matrix: each node's neighbours, or candidate node sets."""

    indptr: np.ndarray
    indices: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int] | np.ndarray]) -> "Rows":
        arrays = [np.asarray(nodes, np.int32) for nodes in ([], *lists)]
        return cls(np.cumsum([len(nodes) for nodes in arrays]), np.concatenate(arrays))

    @classmethod
    def by_label(cls, labels: np.ndarray) -> "Rows":
        """The nodes of each label that occurs, in the order of the labels."""
        group = compacted(labels)
        return cls(*members_by_group(group, int(group.max(initial=-1)) + 1))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    def of_row(self, values: np.ndarray) -> np.ndarray:
        """For each entry, the value of the node whose row it is in."""
        return np.repeat(values, self.lengths)

    def only(self, kept: np.ndarray) -> "Rows":
        """The entries that this mask chooses."""
        return Rows(np.searchsorted(np.flatnonzero(kept), self.indptr), self.indices[kept])


def batches(starts: np.ndarray) -> list[tuple[int, int]]:
    """Ranges of the lists that begin here, each a fit amount between reports of progress."""
    marks = np.arange(0, starts[-1], _MEMBERS_PER_BATCH)
    bounds = np.unique(np.append(np.searchsorted(starts, marks), len(starts) - 1)).tolist()
    return list(pairwise(bounds))


@kernel
def lower_bound(values: np.ndarray, low: int, high: int, wanted: int | np.int64) -> int:
    """The first position in the ascending `values[low:high]` that holds `wanted` or more."""
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def cells_among(
    starts: np.ndarray, columns: np.ndarray, places: np.ndarray, nodes: np.ndarray, split: int
) -> np.ndarray:
    """The entries of sorted CSR rows that join two of these nodes, row by row.

    Each comes as 2 × entry + whether it crosses `split`. `places` is scratch, all -1.
    """
    size, most = len(nodes), 0
    sieve = np.zeros(_SIEVE, np.uint8)  # by the nodes' low bits. Unlike `places`, it stays cached
    for node in nodes:
        prefetch(starts, node)
        prefetch(places, node)
    for place, node in enumerate(nodes):
        places[node], sieve[node & (_SIEVE - 1)] = place, 1
        length = starts[node + 1] - starts[node]
        most += length if length < size else size
        prefetch(columns, starts[node])
        prefetch(columns, starts[node + 1] - 1)
    found = np.empty(most, np.int64)
    count = 0
    for place in range(size):
        low, high = starts[nodes[place]], starts[nodes[place] + 1]
        search = high - low > 16 * size  # a hub's row is searched, not read
        for step in range(size if search else high - low):
            cell = lower_bound(columns, low, high, np.int64(nodes[step])) if search else low + step
            if cell == high or not sieve[columns[np.uint64(cell)] & (_SIEVE - 1)]:
                continue
            other = places[columns[cell]]
            if other >= 0 and (other == step or not search):
                found[count] = 2 * cell + ((place < split) != (other < split))
                count += 1
    for node in nodes:
        places[node] = -1
    return found[:count]


def equal_rows(matrix: sp.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """These rows of a sorted 0/1 matrix with equal ones side by side; each run's start and size."""
    # Equal rows have equal sums of random tags, which brings them together; the rows then decide.
    tags = np.random.default_rng(0).integers(0, 2**64, matrix.shape[1], np.uint64)
    rows = rows[np.argsort((matrix @ tags)[rows], kind="stable")]
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    starts = np.flatnonzero(_differs_from_previous(indptr, indices, rows))
    return rows, starts, np.diff(starts, append=len(rows))


@kernel
def _differs_from_previous(
    indptr: np.ndarray, indices: np.ndarray, nodes: np.ndarray
) -> np.ndarray:
    differs = np.ones(len(nodes), np.bool_)
    for i in range(1, len(nodes)):
        here, there, end = indptr[nodes[i]], indptr[nodes[i - 1]], indptr[nodes[i] + 1]
        if end - here == indptr[nodes[i - 1] + 1] - there:
            while here < end and indices[here] == indices[there]:
                here, there = here + 1, there + 1
            differs[i] = here < end
    return differs
