"""Finding entries of long arrays in time that grows with the answer, and not with the arrays."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.graph.adjacency import first_places
from explorer.graph.keys import is_first

_BLOCK = 1 << 16
_SEARCHED_FROM = 2000
"""Entries. A shorter run is always read."""


class Index(NamedTuple):
    """What is filed under key k is `filed[starts[k]:starts[k + 1]]`."""

    starts: np.ndarray
    filed: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray | None = None) -> Index:
        """The values under each key, ascending. Without any: the places at which the key stands."""
        packed = keys.astype(np.int64)
        packed <<= 32
        packed |= np.arange(len(keys), dtype=np.int32) if values is None else values
        packed.sort()
        return cls(starts_of(keys), packed.astype(np.int32))

    def bounds(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A key beyond the last has nothing."""
        keys = np.asarray(keys, np.int64)
        return self.starts.take(keys, mode="clip"), self.starts.take(keys + 1, mode="clip")

    def counts(self, keys: np.ndarray) -> np.ndarray:
        low, high = self.bounds(keys)
        return high - low

    def at(self, keys: np.ndarray) -> np.ndarray:
        """What is filed under these keys, one key after another."""
        return self.filed.take(spans(*self.bounds(keys)))

    def places_between(self, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The places in `filed`, ascending, at which one of these keys has one of these values."""
        low, high = self.bounds(ascending(keys))
        is_long = high - low > max(_SEARCHED_FROM, 16 * len(values))
        places = spans(low[~is_long], high[~is_long])
        found = [places[is_among(self.filed.take(places), values)]]
        if not is_long.any():
            return found[0]
        wanted = ascending(values).astype(self.filed.dtype)
        for start, end in zip(low[is_long].tolist(), high[is_long].tolist(), strict=True):
            run = self.filed[start:end]
            found.append(start + spans(run.searchsorted(wanted), run.searchsorted(wanted, "right")))
        return np.sort(np.concatenate(found))

    def first_places(self, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each key, the first of its places that holds its value or more; or else its end."""
        low, high = self.bounds(keys)
        return first_places(self.filed, low, high - low, values)

    def holds(self, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Whether each key has its value."""
        places = self.first_places(keys, values)
        found = places < self.bounds(keys)[1]
        found[found] = self.filed[places[found]] == values[found]
        return found


def starts_of(keys: np.ndarray) -> np.ndarray:
    """Where each key would begin, if they were sorted; and the end of the last."""
    return np.append(0, np.cumsum(np.bincount(keys)))


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The whole numbers of these ranges, one range after another."""
    numbers = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    numbers += np.arange(len(numbers))
    return numbers


def spans(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return ranges(low, high - low)


def ascending(numbers: np.ndarray) -> np.ndarray:
    """Each once. `np.unique` hashes, which takes many times as long."""
    numbers = np.sort(numbers)
    return numbers[is_first(numbers)]


def is_among(ends: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """A mask over `ends`."""
    if len(ends) * len(nodes) <= _BLOCK // 8:  # not worth a mark for every node
        return np.equal.outer(ends, nodes).any(-1)
    nodes = np.asarray(nodes, np.int64)
    member = np.zeros(nodes.max(initial=-1) + 2, bool)
    member[nodes] = True
    found = np.empty(len(ends), bool)
    for start in range(0, len(ends), _BLOCK):
        member.take(ends[start : start + _BLOCK], mode="clip", out=found[start : start + _BLOCK])
    return found


def places_in(nodes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each of `wanted` stands among `nodes`, which are distinct and hold them all."""
    count = int(nodes.max(initial=0)) + 1
    if 32 * len(wanted) < count:
        order = np.argsort(nodes)
        return order[nodes[order].searchsorted(wanted)]
    places = np.empty(count, np.int32)
    places[nodes] = np.arange(len(nodes))
    return places[wanted]


def least(keys: np.ndarray, end: int, start: int = 0) -> np.ndarray:
    """`np.argsort(keys, kind="stable")[start:end]`, without sorting the rest. No key is NaN."""
    if len(keys) <= _SEARCHED_FROM or not 0 <= start < min(end, len(keys)):
        return np.argsort(keys, kind="stable")[start:end]
    end = min(end, len(keys))
    rest = np.partition(keys, end - 1)[:end]
    first, last = np.partition(rest, start)[start], rest[-1]
    near = np.flatnonzero((keys >= first) & (keys <= last))
    skipped = start - np.count_nonzero(rest < first)
    return near[np.argsort(keys[near], kind="stable")[skipped : skipped + end - start]]
