"""Take the largest clique of the nodes that are left, again and again, within a bound on the work.

Listing the maximal cliques can take exponential space, so none are listed. Each has an owner, and
owners wait under an upper bound on their largest clique. Only those at the top are ever searched.
No clique is taken before all with its bound have been, so threads can share those.
"""

from collections.abc import Iterator

import numpy as np

from explorer.compiled import (
    borrowing_kernel,
    inline_kernel,
    int64,
    map_on_threads,
    row_spans,
    thread_count,
)
from explorer.graph import Graph
from explorer.methods.motifs.examining import Scratch, examine, examine_all, new_scratch
from explorer.methods.motifs.owners import (
    TAKEN,
    Owners,
    descending,
    new_owners,
    row_lengths,
    row_of,
)
from explorer.progress import Progress, stage

STEPS_PER_SEARCH = 20_000_000
STEPS_PER_GRAPH = 400_000_000
STEPS_PER_EDGE = 300
STEPS_PER_REPORT = 30_000_000
STEPS_PER_TASK = 5_000_000
LEAST_SHARED = 256
"""Fewer owners with one bound are left to one thread."""
_TASKS_PER_REPORT = 64
_PAIRS_PER_TASK = 100_000, 1_000_000

_WAITING = np.dtype([("key", np.int64), ("owner", np.int64)])


def collapse_cliques(
    graph: Graph, glyph_of: np.ndarray, min_size: int, progress: Progress
) -> tuple[int, bool]:
    """Write new glyph numbers into `glyph_of`. Returns how many, and whether the bound was met."""
    owners = new_owners(graph, glyph_of, stage(progress, 0, 0.3))
    longest = int(row_lengths(owners).max(initial=0))
    scratch, min_size = (
        [new_scratch(longest) for _ in range(thread_count())],
        min(min_size, 1 << 16),
    )
    budget = STEPS_PER_GRAPH + STEPS_PER_EDGE * graph.edge_count
    glyph = first_glyph = int(glyph_of.max(initial=-1)) + 1
    bounded = False
    for band, floor, is_shared, part in _bands(owners, min_size, stage(progress, 0.3, 1)):
        if is_shared:
            _examine_on_threads(owners, scratch, band, budget, stage(part, 0, 0.8))
        waiting = band[owners.size[band] >= floor]
        heap, done = np.empty(len(waiting), _WAITING), 0.8 * is_shared
        potential = int(owners.size[waiting].sum())
        heap["owner"] = waiting
        _heapify(owners, heap)
        while len(heap):
            done = max(done, 1 - int(owners.size[heap["owner"]].sum()) / potential)
            part(done, "Finding cliques")
            limits = floor, min_size, STEPS_PER_SEARCH, budget
            left, glyph, gave_up = _take_cliques(owners, scratch[0], heap, glyph_of, glyph, *limits)
            heap, bounded = heap[:left], bounded or gave_up
    return glyph - first_glyph, bounded


def _bands(
    owners: Owners, min_size: int, progress: Progress
) -> Iterator[tuple[np.ndarray, int, bool, Progress]]:
    """The owners with the highest bounds, until none is left: many with one, or a few with several.

    Each band comes with its lowest bound, whether it is of the first sort, and its part of the bar.
    """
    order = np.flatnonzero(owners.size >= min_size).astype(np.int32)
    order = order[descending(owners.size[order])]
    at_first = np.bincount(owners.size[order])
    live, floor, entered, done = order[:0], len(at_first), 0, 0.0
    while floor > min_size:
        live = live[(owners.size[live] >= min_size) & (owners.colour[live] != TAKEN)]
        counts = at_first[:floor] + np.bincount(owners.size[live], minlength=floor)
        few = int(np.searchsorted(np.cumsum(counts[::-1]), LEAST_SHARED))
        floor = max(floor - max(few, 1), min_size)
        start, entered = entered, int(at_first[floor:].sum())
        live = np.append(live, order[start:entered])
        band = live[(owners.size[live] >= floor) & (owners.colour[live] != TAKEN)]
        # About half of those that wait will be examined again.
        later = len(order) - entered + len(live) * (floor > min_size) / 2
        share = (1 - done) * len(band) / max(len(band) + later, 1)
        yield band, floor, few == 0, stage(progress, done, done + share)
        done += share


def _examine_on_threads(
    owners: Owners, scratch: list[Scratch], band: np.ndarray, budget: int, progress: Progress
) -> None:
    """The first thread's steps count for all. What a task has no steps for stays as it is."""
    steps, allowance = scratch[0].search.steps, min(STEPS_PER_TASK, STEPS_PER_SEARCH)
    pairs = np.append(0, np.cumsum(row_lengths(owners, band).astype(np.int64) ** 2 + 200))
    spans = row_spans(pairs, int(np.clip(pairs[-1] // _TASKS_PER_REPORT, *_PAIRS_PER_TASK)))
    tasks = [band[start:end] for start, end in spans]
    for first in range(0, len(tasks), _TASKS_PER_REPORT):
        if steps[0] >= budget:
            return
        progress(first / len(tasks), "Finding cliques")
        used = map_on_threads(
            lambda thread, some: examine_all(owners, scratch[thread], some, allowance),
            tasks[first : first + _TASKS_PER_REPORT],
        )
        steps[0] += sum(used)


@inline_kernel
def _member_id(owners: Owners, owner: int, place: int) -> int:
    """The id at this place in the owner's known clique, in id order with the owner among them."""
    at, own = row_of(owners, owner)[0] + place, owners.ids[owner]
    if place + 1 < owners.size[owner] and owners.ids[owners.cliques[at]] < own:
        return owners.ids[owners.cliques[at]]
    return max(own, owners.ids[owners.cliques[at - 1]]) if place else own


@inline_kernel
def _key(owners: Owners, owner: int) -> int:
    """Larger sizes go first, then mere bounds, then cliques of lower ids. Odd if it is known."""
    key = int64(owners.size[owner]) << 33
    if owners.known[owner]:
        return key - 2 * _member_id(owners, owner, int64(0)) - 1
    # Past the budget, the longest rows give the largest cliques.
    start, end = row_of(owners, owner)
    return key + 2 * (end - start)


@inline_kernel
def _precedes(owners: Owners, a: np.record, b: np.record) -> bool:
    if a.key != b.key or not a.key & 1:
        return a.key > b.key
    for place in range(1, owners.size[a.owner]):
        ours, theirs = _member_id(owners, a.owner, place), _member_id(owners, b.owner, place)
        if ours != theirs:
            return ours < theirs
    return False


@borrowing_kernel
def _sift_down(owners: Owners, heap: np.ndarray, place: int, waiting: int) -> None:
    while 2 * place + 1 < waiting:
        child = 2 * place + 1
        if child + 1 < waiting and _precedes(owners, heap[child + 1], heap[child]):
            child += 1
        above, below = heap[place], heap[child]
        if not _precedes(owners, below, above):
            break
        above.key, above.owner, below.key, below.owner = (
            below.key,
            below.owner,
            above.key,
            above.owner,
        )
        place = child


@borrowing_kernel
def _heapify(owners: Owners, heap: np.ndarray) -> None:
    for place in range(len(heap)):
        heap[place].key = _key(owners, heap[place].owner)
    for place in range(len(heap) // 2, -1, -1):
        _sift_down(owners, heap, place, len(heap))


@inline_kernel
def _take_if_free(owners: Owners, owner: int, glyph_of: np.ndarray, glyph: int) -> bool:
    start = row_of(owners, owner)[0]
    others = owners.cliques[start : start + owners.size[owner] - 1]
    for node in others:
        if owners.colour[node] == TAKEN:
            return False
    owners.colour[owner], glyph_of[owners.ids[owner]] = TAKEN, glyph
    for node in others:
        owners.colour[node], glyph_of[owners.ids[node]] = TAKEN, glyph
    return True


@borrowing_kernel
def _take_cliques(
    owners: Owners,
    scratch: Scratch,
    heap: np.ndarray,
    glyph_of: np.ndarray,
    glyph: int,
    floor: int,
    min_size: int,
    allowance: int,
    budget: int,
) -> tuple[int, int, bool]:
    """Work for a moment. Returns the owners left, the next glyph, and whether a search gave up."""
    steps, waiting, gave_up = scratch.search.steps, len(heap), False
    pause = steps[0] + STEPS_PER_REPORT
    while waiting and steps[0] < pause:
        owner, spent = heap[0].owner, steps[0] >= budget
        if owners.colour[owner] != TAKEN:
            if owners.known[owner] and _take_if_free(owners, owner, glyph_of, glyph):
                glyph += 1
            else:
                gave_up |= not examine(
                    owners, owner, scratch, 0 if spent else allowance, np.bool_(True)
                )
                # Past the budget a clique is taken at once, so that no owner is grown twice.
                if spent and owners.known[owner] and owners.size[owner] >= min_size:
                    glyph += _take_if_free(owners, owner, glyph_of, glyph)
        if owners.colour[owner] == TAKEN or owners.size[owner] < floor:
            waiting -= 1
            heap[0].key, heap[0].owner = heap[waiting].key, heap[waiting].owner
        else:
            heap[0].key = _key(owners, owner)
        _sift_down(owners, heap, int64(0), waiting)
    return waiting, glyph, gave_up
