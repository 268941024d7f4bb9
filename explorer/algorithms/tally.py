"""Counting by key, where the keys are many but few of them occur at a time.

A place for every key would be read from main memory at each step. So a short list of keys is hashed
into the front of the table, which stays in the cache.
"""

import numpy as np

from explorer.compiled import inline_kernel

KEY, COUNT = range(2)
"""The table's columns. A key is stored plus 1, so that an unused slot is all zeros."""

_CACHED_KEYS = 50_000


def new_tally(key_count: int) -> np.ndarray:
    return np.zeros((key_count, 2), np.uint32)


@inline_kernel
def hash_shift(table: np.ndarray, most: int) -> int:
    """For up to `most` keys at a time. 0 gives each key its own slot."""
    shift = 20
    while 1 << (32 - shift) < 8 * most and shift:
        shift -= 1
    # Half of the table is left for the slots that follow a taken one.
    return shift if len(table) > max(2 << (32 - shift), _CACHED_KEYS) else 0


@inline_kernel
def find_slot(table: np.ndarray, shift: int, key: np.uint32) -> np.uint32:
    """The key's row of the table, or else the free one that it would take."""
    if not shift:
        return np.uint32(key)
    slot = np.uint32(np.uint32(key * np.uint32(0x9E3779B1)) >> np.uint32(shift))
    # One test for "neither free nor this key's", since which of the two it is cannot be foreseen.
    while min(table[slot, KEY], np.uint32(table[slot, KEY] ^ np.uint32(key + 1))):
        slot = np.uint32(slot + 1)
    return slot


@inline_kernel
def slot_of(table: np.ndarray, shift: int, key: np.uint32) -> np.uint32:
    """The key's row of the table, which is taken if it was free. The caller clears it again."""
    slot = find_slot(table, shift, key)
    table[slot, KEY] = key + 1
    return slot
