"""Assessing the next few candidates on all threads, before the selection comes to them.

An assessment holds until a structure that shares two nodes with the candidate is coded.
"""

import heapq
from typing import NamedTuple

import numpy as np

from explorer.algorithms.atomic import fetch_add
from explorer.compiled import kernel, parallel_map, thread_count
from explorer.summaries.structures.codes import STAR
from explorer.summaries.structures.description_length import BitCounter, assess, for_another_thread

_MOST_CELLS = 1 << 22
_ROUND, _TAKEN, _LISTED = range(3)
_ASSESSED = np.dtype([(name, np.int32) for name in ("round", "start", "end")])


class Lookahead(NamedTuple):
    assessed: np.ndarray
    """For each candidate, the round in which it was last assessed, and where its cells are."""
    cells: np.ndarray
    counts: np.ndarray
    coded_on: np.ndarray
    """For each node, a bit for each structure on it that this round has coded. Bits are reused."""


class Assessors:
    """Each thread's view of one counter."""

    def __init__(self, counter: BitCounter, is_shared: bool) -> None:
        others = thread_count() - 1 if is_shared else 0
        self._counters = [counter, *(for_another_thread(counter) for _ in range(others))]
        self.ahead = Lookahead(
            np.zeros(len(counter.totals.entries), _ASSESSED),
            np.empty(_MOST_CELLS * is_shared, np.int64),
            np.zeros(3, np.int64),
            np.zeros(len(counter.cells.places) * is_shared, np.int64),
        )

    def assess(self, items: np.ndarray) -> None:
        """Start a round with these candidates."""
        counts = self.ahead.counts
        counts[:] = counts[_ROUND] + 1, 0, 0
        parallel_map(lambda counter: _assess(counter, self.ahead, items), self._counters)


@kernel
def _assess(counter: BitCounter, ahead: Lookahead, items: np.ndarray) -> None:
    while True:
        at = fetch_add(ahead.counts, _TAKEN, 1)
        if at >= len(items):
            return
        listed, assessed = assess(counter, items[at]), ahead.assessed[items[at]]
        start = fetch_add(ahead.counts, _LISTED, len(listed))
        assessed.round, assessed.start = ahead.counts[_ROUND], -1
        if start + len(listed) < len(ahead.cells):
            assessed.start, assessed.end = start, start + len(listed)
            for place in range(len(listed)):
                ahead.cells[start + place] = listed[place]


@kernel
def best_of(savings: np.ndarray, heap: np.ndarray, count: int) -> np.ndarray:
    """The first items of a heap, which has at least so many."""
    best, frontier = np.empty(count, np.int64), [(-savings[0], 0)]
    for turn in range(count):
        at = heapq.heappop(frontier)[1]
        best[turn] = heap[at]
        for child in range(2 * at + 1, min(2 * at + 3, len(heap))):
            heapq.heappush(frontier, (-savings[child], child))
    return best


@kernel
def is_in_round(ahead: Lookahead, item: int) -> bool:
    return ahead.assessed[item].round == ahead.counts[_ROUND]


@kernel
def still_holds(counter: BitCounter, ahead: Lookahead, item: int) -> bool:
    """Whether this round has an assessment of the candidate that is still right."""
    if not is_in_round(ahead, item) or ahead.assessed[item].start < 0:
        return False
    entry = counter.totals.entries[item]
    seen, twice = ahead.coded_on[counter.members[entry.start]], 0
    for at in range(entry.start + 1, entry.end):
        bits = ahead.coded_on[np.uint32(counter.members[at])]
        twice |= seen & bits
        if entry.kind != STAR:  # all of whose cells are on its hub
            seen |= bits
    return twice == 0


@kernel
def mark_members(counter: BitCounter, ahead: Lookahead, item: int, bit: int) -> None:
    """Give this bit to the members of a structure that has been coded. A bit of 0 clears them."""
    entry = counter.totals.entries[item]
    for at in range(entry.start, entry.end):
        node = np.uint32(counter.members[at])
        ahead.coded_on[node] = ahead.coded_on[node] | bit if bit else 0
