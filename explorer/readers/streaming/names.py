"""A number for each cell. A whole number is its own, so a column of integers needs no work, and
means the same nodes as a column that writes them as text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.algorithms.hashing import scramble
from explorer.algorithms.prefetch import prefetch
from explorer.columns.text import texts
from explorer.compiled import inline_kernel, kernel

UNKNOWN = np.iinfo(np.int64).min
DIGITS = 18
"""A longer number is kept as text."""
_BLOCK = 1 << 16


class Names:
    """The texts that were seen. The empty one is -1, and the others -2, -3 and so on."""

    def __init__(self) -> None:
        self._bytes, self._bounds = np.empty(0, np.uint8), np.zeros(1, np.int64)
        self._slots, self._count = np.zeros(1, np.int32), 0
        self.codes(texts([""]))

    def codes(self, cells: pa.Array, adds: bool = True) -> np.ndarray:
        """Unless it `adds`, a new text is `UNKNOWN`, and several threads may ask at once."""
        codes = np.empty(len(cells), np.int64)
        if not len(cells):
            return codes
        cells = cells.cast(pa.large_string())
        _, offsets, content = cells.buffers()
        bounds = _fixed(offsets, np.int64)[cells.offset :][: len(cells) + 1]
        text = _fixed(content or b"", np.uint8)
        for start in range(0, len(cells), _BLOCK):
            own = bounds[start : start + _BLOCK + 1]
            if adds:
                self._make_room(len(own), int(own[-1] - own[0]))
            kept = self._bytes, self._bounds, self._slots
            self._count = _code(*kept, self._count, text, own, codes[start:], adds)
        return codes

    def texts(self) -> pa.LargeStringArray:
        """That of -1 first."""
        bounds = self._bounds[: self._count + 1]
        buffers = [
            None,
            pa.py_buffer(bounds.copy()),
            pa.py_buffer(self._bytes[: bounds[-1]].copy()),
        ]
        return pa.Array.from_buffers(pa.large_string(), self._count, buffers)

    def column(self, codes: np.ndarray) -> pa.DictionaryArray:
        """The cells that these numbers stand for."""
        coded = pa.array(codes).dictionary_encode()
        used = coded.dictionary.to_numpy()
        words = self.texts().take(pa.array(-1 - used, mask=used >= 0)).cast(pa.string())
        return pa.DictionaryArray.from_arrays(coded.indices, pc.coalesce(words, texts(used)))

    def _make_room(self, count: int, size: int) -> None:
        if (needed := self._bounds[self._count] + size) > len(self._bytes):
            self._bytes = np.concatenate([self._bytes, np.empty(needed, np.uint8)])
        if (needed := self._count + count) >= len(self._bounds):
            room = 1 << needed.bit_length()
            self._bounds = np.concatenate(
                [self._bounds, np.empty(room - len(self._bounds), np.int64)]
            )
            self._slots = np.zeros(4 * room, np.int32)
            _refile(self._bytes, self._bounds, self._slots, self._count)


def _fixed(buffer: pa.Buffer | bytes, dtype: type) -> np.ndarray:
    """Read-only whatever its source, so that one compilation serves all."""
    return np.frombuffer(memoryview(buffer).toreadonly(), dtype)


@inline_kernel
def _hash(text: np.ndarray, start: int, end: int) -> int:
    value = np.uint64(end - start)
    for at in range(start, end):
        value = (value ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
    return np.int64(scramble(value))  # type: ignore[return-value]


@inline_kernel
def _number(text: np.ndarray, start: int, end: int) -> int:
    """Its value if it is written in no other way: 7, but not 007. Or else -1."""
    if not 0 < end - start <= DIGITS or (text[start] == 48 and end - start > 1):
        return -1
    value = 0
    for at in range(start, end):
        if not 48 <= text[at] <= 57:
            return -1
        value = 10 * value + (text[at] - 48)
    return value


@kernel
def _refile(kept: np.ndarray, bounds: np.ndarray, slots: np.ndarray, count: int) -> None:
    mask = len(slots) - 1
    for name in range(count):
        slot = _hash(kept, bounds[name], bounds[name + 1]) & mask
        while slots[slot]:
            slot = (slot + 1) & mask
        slots[slot] = name + 1


@kernel
def _code(
    kept: np.ndarray,
    kept_bounds: np.ndarray,
    slots: np.ndarray,
    count: int,
    text: np.ndarray,
    bounds: np.ndarray,
    codes: np.ndarray,
    adds: bool,
) -> int:
    """A slot holds minus a name's code, or 0. Gives the new count of names."""
    mask = len(slots) - 1
    homes = np.zeros(len(bounds) + 24, np.int64)
    for cell in range(len(bounds) - 1):
        codes[cell] = _number(text, bounds[cell], bounds[cell + 1])
        if codes[cell] < 0:
            homes[cell] = _hash(text, bounds[cell], bounds[cell + 1]) & mask
    for cell in range(len(bounds) - 1):
        prefetch(slots, homes[cell + 24])
        prefetch(kept_bounds, slots[homes[cell + 16]])
        prefetch(kept, kept_bounds[max(slots[homes[cell + 8]] - 1, 0)])
        if codes[cell] >= 0:
            continue
        start, size, slot = bounds[cell], bounds[cell + 1] - bounds[cell], homes[cell]
        while slots[slot]:
            other, same = kept_bounds[slots[slot] - 1], 0
            if kept_bounds[slots[slot]] - other == size:
                while same < size and kept[other + same] == text[start + same]:
                    same += 1
                if same == size:
                    break
            slot = (slot + 1) & mask
        if adds and not slots[slot]:
            for at in range(size):
                kept[kept_bounds[count] + at] = text[start + at]
            kept_bounds[count + 1] = kept_bounds[count] + size
            count += 1
            slots[slot] = count
        codes[cell] = -slots[slot] if slots[slot] else UNKNOWN
    return count
