"""Choosing among candidate structures, and ranking them, by their exact savings."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from explorer.algorithms.heaps import sift_down
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import even_spans, int64, kernel, parallel_map
from explorer.graph import Graph
from explorer.methods.vog.lookahead import (
    Assessors,
    Lookahead,
    best_of,
    is_in_round,
    mark_members,
    still_holds,
)
from explorer.methods.vog.sharing import in_batches
from explorer.progress import Progress, silent
from explorer.summaries.items import Items
from explorer.summaries.lists import batches
from explorer.summaries.structures import StructureSummary, replay
from explorer.summaries.structures.codes import UNCLAIMED
from explorer.summaries.structures.description_length import (
    BitCounter,
    Totals,
    assess,
    code,
    coding_order,
    empty_counter,
    saving,
)

_SLACK = 0.01
"""Bits by which a candidate may trail the best, so that equals are not all assessed each time."""
_LONGEST_ROUND = 1024
_SAVINGS_PER_TASK = 2000


def greedy_n_forget(graph: Graph, candidates: Items, progress: Progress = silent) -> Items:
    """Go once down the candidates, and keep each unless it lengthens the description."""
    return candidates.take(coding_order(replay(graph, candidates, 0.0, progress)))


def best_first(
    graph: Graph, candidates: Items, keep_all: bool = False, progress: Progress = silent
) -> Items:
    """Always code next the candidate that saves most, until none saves a thing or none is left."""
    return best_first_summary(graph, candidates, keep_all, progress).items


def best_first_summary(
    graph: Graph, candidates: Items, keep_all: bool = False, progress: Progress = silent
) -> StructureSummary:
    """The structures of `best_first`, with the scores that choosing them has worked out."""
    progress(0.0, "Ranking the structures")
    counter = empty_counter(graph, candidates)
    assessors = Assessors(counter, in_batches(graph))
    for start, end in batches(candidates.starts):
        progress(0.3 * start / len(candidates), "Ranking the structures")
        assessors.assess(np.arange(start, end))
    heap = np.arange(len(candidates))
    while len(heap):
        for size in _code_until_stale(counter, assessors, heap, -np.inf if keep_all else 0.0):
            progress(1 - 0.7 * size / len(candidates), "Ranking the structures")
        heap = heap[:size]
    return StructureSummary.counted(graph, candidates, counter)


def _code_until_stale(
    counter: BitCounter, assessors: Assessors, heap: np.ndarray, floor: float
) -> Iterator[int]:
    """Code or drop the best of `heap`, and after each round say how many are left at its start."""
    totals, size, ahead = counter.totals, len(heap), assessors.ahead
    savings = np.empty(size)
    spans = even_spans(size, 1 + size // _SAVINGS_PER_TASK)
    parallel_map(partial(_work_out_savings, totals, heap, savings), spans)
    _heapify(savings, heap)
    # Edges grow dearer as fewer are left, and kinds cheaper as they recur. Redoing every saving
    # is cheap for a short list, so it is done more often.
    stale_at = (0.99 if size < 5000 else 0.9) * float(totals.pairs[UNCLAIMED, 1])
    before, is_stale, length = int(totals.coded[-1]), False, 0
    while not is_stale:
        if len(ahead.coded_on):
            length = min(16 + min(size // 64, int(totals.coded[-1]) // 4), _LONGEST_ROUND, size)
            assessors.assess(best_of(savings[:size], heap[:size], length))
        size, is_stale = _code_best(
            counter, ahead, length, heap, savings, size, floor, stale_at, before
        )
        yield size


@kernel
def _work_out_savings(
    totals: Totals, heap: np.ndarray, savings: np.ndarray, span: tuple[int, int]
) -> None:
    entries, changes = totals.entries, totals.changes
    for at in range(*span):
        later = heap[min(at + 4, len(heap) - 1)]
        prefetch(entries, later)
        prefetch(changes, 8 * later)
        savings[at] = saving(totals, heap[at])


@kernel
def _heapify(savings: np.ndarray, heap: np.ndarray) -> None:
    for at in range(len(heap) // 2, -1, -1):
        sift_down(savings, heap, at, len(heap))


@kernel
def _code_best(
    counter: BitCounter,
    ahead: Lookahead,
    round_length: int,
    heap: np.ndarray,
    savings: np.ndarray,
    size: int,
    floor: float,
    stale_at: float,
    before: int,
) -> tuple[int, bool]:
    """Go on to the end of the round, if there is one, or until the savings are stale.

    They were worked out when `before` structures had been coded. Returns how many are left, and
    whether they are stale.
    """
    totals, top, end, turns, is_stale = counter.totals, int64(0), size, 0, False
    while not is_stale:
        item, coded = heap[0], totals.coded[-1] - before
        if 0 < round_length <= turns and not is_in_round(ahead, item):
            break
        turns += 1
        if round_length and still_holds(counter, ahead, item):
            listed = ahead.cells[ahead.assessed[item].start : ahead.assessed[item].end]
        else:
            listed = assess(counter, item)
        saved = saving(totals, item)
        savings[0] = saved + _SLACK
        sift_down(savings, heap, top, size)
        if heap[0] != item:
            continue
        if saved > floor:
            code(counter, item, listed)
            coded += 1
            if round_length:
                mark_members(counter, ahead, item, 1 << (coded & 63))
        elif 64 * coded > size:
            is_stale = True  # what was just coded may have made the rest worth keeping
            break
        size -= 1
        heap[0], heap[size], savings[0] = heap[size], item, savings[size]
        sift_down(savings, heap, top, size)
        is_stale = size == 0 or totals.pairs[UNCLAIMED, 1] < stale_at or coded > before // 2
    for at in range(size, end if round_length else size):
        mark_members(counter, ahead, heap[at], top)
    return size, is_stale
