"""The coarsest classes whose members have one label, and point to the same classes.

After Paige and Tarjan. Each arc has a *record*, which counts its tail's arcs into the class that
its head was in when that was last read. When a class splits, only the smaller part waits to be
read, so an arc is read at most log n times.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.grouping import compacted, members_by_group
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.progress import Progress

_ARCS_PER_STEP = 2_000_000
_CLASSES, _READ, _FREE = range(3)


class _Classes(NamedTuple):
    """Class c has the nodes `order[start[c]:end[c]]`, of which the first `marked[c]` are marked."""

    of: np.ndarray
    order: np.ndarray
    place: np.ndarray
    start: np.ndarray
    end: np.ndarray
    marked: np.ndarray
    touched: np.ndarray


class _Records(NamedTuple):
    of_arc: np.ndarray
    arcs: np.ndarray
    free: np.ndarray
    old: np.ndarray
    new: np.ndarray
    """Of each node that points into the class being read, and else -1."""
    tails: np.ndarray


def stable_classes(matrix: sp.csr_array, labels: np.ndarray, progress: Progress) -> np.ndarray:
    """Each node's class, numbered in the order of their first nodes. Row u has the arcs from u."""
    n, backwards, degrees = len(labels), matrix.T.tocsr(), np.diff(matrix.indptr)
    starts, tails = backwards.indptr.astype(np.int64), backwards.indices.astype(np.int32)
    of = compacted(2 * labels.astype(np.int64) + (degrees > 0))
    count = int(of.max(initial=-1)) + 1
    bounds, order = members_by_group(of, count)
    classes = _Classes(of, order, *np.zeros((5, n), np.int32))
    classes.place[order] = np.arange(n)
    classes.start[:count], classes.end[:count] = bounds[:-1], bounds[1:]
    # Node u starts with record u. As many are free as can be in use beside those.
    room = 2 * n + len(tails)
    counts, free = np.zeros(room, np.int32), np.arange(room, dtype=np.int32)[::-1].copy()
    counts[:n] = degrees
    records = _Records(tails.copy(), counts, free, *np.full((3, n), -1, np.int32))
    totals = np.array([count, 0, room - n])
    while totals[_READ] < totals[_CLASSES]:
        progress(totals[_READ] / n, f"Splitting {totals[_CLASSES]:,} classes")
        _read_classes(starts, tails, classes, records, totals)
    first = np.empty(totals[_CLASSES], np.int32)
    first[of[::-1]] = np.arange(n)[::-1]
    return compacted(first[of])


@borrowing_kernel
def _read_classes(
    starts: np.ndarray, tails: np.ndarray, classes: _Classes, records: _Records, totals: np.ndarray
) -> None:
    """Each class is read once, in the order of their numbers, for a moment's work."""
    work = 0
    while totals[_READ] < totals[_CLASSES] and work < _ARCS_PER_STEP:
        c, found = totals[_READ], 0
        totals[_READ] += 1
        for head in classes.order[classes.start[c] : classes.end[c]]:
            work += 1 + starts[head + 1] - starts[head]
            for arc in range(starts[head], starts[head + 1]):
                tail = tails[arc]
                if records.new[tail] < 0:
                    totals[_FREE] -= 1
                    records.new[tail] = records.free[totals[_FREE]]
                    records.old[tail], records.tails[found] = records.of_arc[arc], tail
                    found += 1
                records.arcs[records.old[tail]] -= 1
                records.arcs[records.new[tail]] += 1
                records.of_arc[arc] = records.new[tail]
        _split(classes, records.tails[:found], totals)
        # Those that point only into this class part from those that point to its old rest too.
        only = 0
        for tail in records.tails[:found]:
            records.new[tail] = -1
            if not records.arcs[records.old[tail]]:
                records.free[totals[_FREE]], records.tails[only] = records.old[tail], tail
                totals[_FREE] += 1
                only += 1
        _split(classes, records.tails[:only], totals)


@inline_kernel
def _split(classes: _Classes, nodes: np.ndarray, totals: np.ndarray) -> None:
    """Part these nodes from the others of their classes. The smaller part gets a new number."""
    order, place, start, end = classes.order, classes.place, classes.start, classes.end
    touched = 0
    for node in nodes:
        c = classes.of[node]
        if end[c] - start[c] > 1:
            front = start[c] + classes.marked[c]
            other = order[front]
            order[place[node]], place[other] = other, place[node]
            order[front], place[node] = node, front
            if not classes.marked[c]:
                classes.touched[touched] = c
                touched += 1
            classes.marked[c] += 1
    for c in classes.touched[:touched]:
        cut, new = int64(start[c] + classes.marked[c]), totals[_CLASSES]
        classes.marked[c] = 0
        if cut == end[c]:
            continue
        if cut - start[c] <= end[c] - cut:
            start[new], end[new], start[c] = start[c], cut, cut
        else:
            start[new], end[new], end[c] = cut, end[c], cut
        for node in order[start[new] : end[new]]:
            classes.of[node] = new
        totals[_CLASSES] += 1
