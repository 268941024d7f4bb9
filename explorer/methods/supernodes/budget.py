"""The blocks that SSumM could keep, best first, and how many of them fit a budget.

A block's *key* is an integer that sorts as its worth falls. Only keys are sorted, never the blocks:
those that fit are the ones up to some key.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level, arc_spans
from explorer.algorithms.prefetch import prefetch
from explorer.blocks import sort
from explorer.compiled import borrowing_kernel, inline_kernel, int64, parallel_map
from explorer.methods.supernodes.levels import Span
from explorer.summaries.supernodes.blocks import block_spans, cells_at, l1_error
from explorer.summaries.supernodes.partition import Partition, Stored, sparse_bits

_BEFORE_ALL, _AFTER_ALL = -(2**63), 2**63 - 1


class Part(NamedTuple):
    """Some of the blocks that are over half full."""

    keys: np.ndarray
    edges: np.ndarray
    savings: np.ndarray
    """The error that a superedge saves there."""


class Ranking:
    def __init__(
        self, fill: Callable[[Span, Part], int], spans: list[Span], rooms: list[int]
    ) -> None:
        """`fill` lists a span's blocks in a part with that much room, and says how many."""
        parts = _filled_parts(fill, spans, rooms)
        self._first_of_at_least = _first_keys(parts)
        # The sorted keys need the memory of `edges`.
        parts = [part._replace(edges=np.empty(0, np.int32)) for part in parts]
        self.parts, self.keys = parts, sort(np.concatenate([part.keys for part in parts]))

    def last_key(self, count: int) -> int:
        return int(self.keys[count - 1]) if count else _BEFORE_ALL

    def up_to(self, key: int) -> int:
        """The number of blocks up to this key."""
        return int(np.searchsorted(self.keys, key, "right"))

    def heaviest(self, count: int) -> int:
        """The most edges in one of the first `count` blocks, and at least 1."""
        heavier = np.searchsorted(self._first_of_at_least, self.last_key(count), "right")
        return max(int(heavier) - 1, 1)

    def most_within(self, bits: Callable[[int], float], budget: float) -> int:
        return bisect_right(range(1, len(self.keys) + 1), budget, key=bits)

    def saved(self, count: int) -> float:
        return sum(parallel_map(partial(_saved_up_to, self.last_key(count)), self.parts))


def _first_keys(parts: list[Part]) -> np.ndarray:
    """For each number of edges, the least key of a block with at least that many."""
    first = np.full(max(int(part.edges.max(initial=1)) for part in parts) + 1, _AFTER_ALL)
    for part in parts:
        _note_first(part, first)
    return np.minimum.accumulate(first[::-1])[::-1].copy()


def ranked_blocks(level: Level, group_price: float) -> tuple[Ranking, np.ndarray]:
    """By their saving less a share of the price of both groups. Also each group's first key."""
    count, spans = len(level.size), arc_spans(level.indptr)
    units, first_use = np.empty((count, 2), np.int32), np.empty(count, np.int64)
    units[:, 0] = level.size
    rooms = [1 + useful for useful in parallel_map(partial(_count_uses, level, units), spans)]
    shift = max((count * count).bit_length() - 32, 0)
    fill = partial(_list_useful, level, units, group_price, shift, first_use)
    return Ranking(fill, spans, rooms), first_use


def _filled_parts(
    fill: Callable[[Span, Part], int], spans: list[Span], rooms: list[int]
) -> list[Part]:
    """As views of large arrays. The memory of many small ones would not go back to the system."""
    whole = [np.empty(sum(rooms), kind) for kind in (np.int64, np.int32, np.float32)]
    places = list(pairwise(np.cumsum([0, *rooms])))

    def filled(at: int) -> Part:
        room = Part(*(array[slice(*places[at])] for array in whole))
        count = fill(spans[at], room)
        return Part(*(array[:count] for array in room))

    return parallel_map(filled, range(len(spans)))


def best_that_fit(partition: Partition, budget: float) -> Stored:
    """The blocks that save most, as many as fit."""
    blocks, n, k = partition.blocks, len(partition.group), len(partition)
    spans, fill = block_spans(blocks), partial(_list_saving, blocks, partition.sizes)
    ranking = Ranking(fill, spans, [last - first for first, last in spans])
    count = ranking.most_within(lambda own: sparse_bits(n, k, own, ranking.heaviest(own)), budget)
    kept, last = np.zeros(len(blocks), bool), ranking.last_key(count)
    parallel_map(lambda p: kept.put(p.keys[p.keys <= last] & 0xFFFFFFFF, True), ranking.parts)
    return Stored(kept)


@inline_kernel
def worth_key(worth: float, tie_break: int = 0) -> int:
    bits = int64(np.float32(-worth).view(np.int32))
    return (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | tie_break


def worth_of(key: int) -> float:
    bits = int(key) >> 32
    return -float(np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF)).view(np.float32))


@inline_kernel
def _block(level: Level, units: np.ndarray, p: int, at: int) -> tuple[int, int, int]:
    """The other group, the edges and the cells. The arc past a row's end is the block within."""
    size = int64(units[p, 0])
    if at == level.indptr[p + 1]:
        return p, int64(level.inner[p]), size * (size - 1) // 2
    prefetch(units, 2 * int64(level.indices[min(at + 48, len(level.indices) - 1)]))
    q = level.indices[at]
    return int64(q), int64(level.weights[at]), size * units[q, 0]


@borrowing_kernel
def _count_uses(level: Level, units: np.ndarray, span: Span) -> int:
    """Count the useful blocks, and put beside each group's size how many ends of them it is."""
    useful = 0
    for p in range(span[0], span[1]):
        uses = 0
        for at in range(int64(level.indptr[p]), int64(level.indptr[p + 1]) + 1):
            q, edges, cells = _block(level, units, p, at)
            uses += (cells < 2 * edges) * (1 + (p == q))
            useful += (cells < 2 * edges) & (p <= q)
        units[p, 1] = uses
    return useful


@borrowing_kernel
def _list_useful(
    level: Level,
    units: np.ndarray,
    group_price: float,
    shift: int,
    first_use: np.ndarray,
    span: Span,
    part: Part,
) -> int:
    (keys, weights, savings), count = part, 0
    for p in range(span[0], span[1]):
        first = _AFTER_ALL
        for at in range(int64(level.indptr[p]), int64(level.indptr[p + 1]) + 1):
            q, edges, cells = _block(level, units, p, at)
            saving, is_useful = edges - l1_error(edges, cells), cells < 2 * edges
            worth = saving - group_price * (1 / units[p, 1] + 1 / units[q, 1])
            key = worth_key(worth, (min(p, q) * len(units) + max(p, q)) >> shift)
            first = min(first, key if is_useful else _AFTER_ALL)
            keys[count], weights[count], savings[count] = key, edges, saving
            count += is_useful & (p <= q)
        first_use[p] = first
    return count


@borrowing_kernel
def _list_saving(blocks: np.ndarray, sizes: np.ndarray, span: Span, part: Part) -> int:
    """A key ends in its block's row."""
    (keys, weights, savings), count = part, 0
    for row in range(span[0], span[1]):
        edges = blocks[row, 2]
        saving = edges - l1_error(edges, cells_at(blocks, sizes, row))
        keys[count], weights[count], savings[count] = worth_key(saving, row), edges, saving
        count += saving > 0
    return count


@borrowing_kernel
def _note_first(part: Part, first: np.ndarray) -> None:
    """The least key for each number of edges."""
    for at, edges in enumerate(part.edges):
        if part.keys[at] < first[edges]:
            first[edges] = part.keys[at]


@borrowing_kernel
def _saved_up_to(key: int, part: Part) -> float:
    saved = 0.0
    for at in range(len(part.keys)):
        saved += (part.keys[at] <= key) * part.savings[at]
    return saved
