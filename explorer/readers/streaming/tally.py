"""A hash table that adds up records, and keeps them in the order in which they first came.

A record is a row of int64: its key, and then nothing, a count, or a count and a sum. A sum is a
whole part and a fraction in units of 2^-62, so that no order of adding can change it.
"""

import numpy as np

from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel

FRACTION_BITS = 62
BLOCK = 1 << 15
"""Records that fit in the processor's cache."""
_PLACE = (1 << 32) - 1
"""A slot has a record's place plus one in these bits, and part of its hash in the others."""


class Tally:
    def __init__(self, keys: int, width: int, expected: int = 0) -> None:
        self.keys, self.size = keys, 0
        self._table = np.empty((0, width), np.int64)
        self._make_room(max(expected, 1))

    @property
    def records(self) -> np.ndarray:
        """After a change to their keys, call `regroup`."""
        return self._table[: self.size]

    def add(self, records: np.ndarray) -> np.ndarray:
        """Gives the place of each."""
        places = np.empty(len(records), np.int32)
        for start in range(0, len(records), BLOCK):
            block = records[start : start + BLOCK]
            self._make_room(self.size + len(block))
            self.size = self._file(block, places[start:], True)
        return places

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The place of each, or -1. Several threads may ask at once."""
        places = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), BLOCK):
            self._file(keys[start : start + BLOCK], places[start:], False)
        return places

    def regroup(self) -> None:
        """In place: no record moves to a later one."""
        records, self.size = self.records, 0
        self._slots[:] = 0
        self.add(records)

    def _file(self, block: np.ndarray, places: np.ndarray, adds: bool) -> int:
        hashes, block = np.empty(len(block), np.int64), np.require(block, np.int64, ["C", "W"])
        return _file(self._table, self._slots, self.size, self.keys, block, hashes, places, adds)

    def _make_room(self, count: int) -> None:
        if count > len(self._table):
            quarter = 1 << ((count - 1) // 3).bit_length()
            records, self.size = self.records, 0
            self._table = np.empty((3 * quarter, records.shape[1]), np.int64)
            self._slots = np.zeros(4 * quarter, np.int64)
            self.add(records)


@inline_kernel
def _next_alike(slots: np.ndarray, mixed: int, slot: int) -> int:
    """From this slot on, the first that is free or has this hash."""
    while slots[slot] and (slots[slot] ^ mixed) & ~_PLACE:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inline_kernel
def _differ(table: np.ndarray, place: int, block: np.ndarray, at: int, keys: int) -> bool:
    difference = 0
    for word in range(keys):
        difference |= table[place, word] ^ block[at, word]
    return difference != 0


@borrowing_kernel
def _file(
    table: np.ndarray,
    slots: np.ndarray,
    size: int,
    keys: int,
    block: np.ndarray,
    hashes: np.ndarray,
    places: np.ndarray,
    adds: bool,
) -> int:
    """Gives the table's new size."""
    mask, width = len(slots) - 1, table.shape[1]
    for at in range(len(block)):
        mixed = np.uint64(0)
        for word in range(keys):
            mixed = (mixed ^ np.uint64(block[at, word])) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        hashes[at] = np.int64(scramble(mixed))
    for at in range(len(block)):
        if at + 16 < len(block):
            prefetch(slots, hashes[at + 16] & mask)
            slot = _next_alike(slots, hashes[at + 8], hashes[at + 8] & mask)
            prefetch(table, ((slots[slot] & _PLACE) - 1) * width)
            prefetch(table, (slots[slot] & _PLACE) * width - 1)
        slot = _next_alike(slots, hashes[at], hashes[at] & mask)
        while slots[slot] and _differ(table, (slots[slot] & _PLACE) - 1, block, at, keys):
            slot = _next_alike(slots, hashes[at], (slot + 1) & mask)
        place = (slots[slot] & _PLACE) - 1
        if adds and place < 0:
            place, size = size, size + 1
            slots[slot] = (hashes[at] & ~_PLACE) | size
            for word in range(width):
                table[place, word] = block[at, word]
        elif adds:
            for word in range(keys, width):
                table[place, word] += block[at, word]
            if width == keys + 3:
                table[place, width - 2] += table[place, width - 1] >> FRACTION_BITS
                table[place, width - 1] &= (1 << FRACTION_BITS) - 1
        places[at] = place
    return size
