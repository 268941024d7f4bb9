"""Lists of node lists and of structures, built from whole arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.summaries.items import Items


class Rows(NamedTuple):
    """Lists of nodes, as in a CSR matrix: each node's neighbours, or candidate node sets."""

    indptr: np.ndarray
    indices: np.ndarray

    @classmethod
    def of(cls, lists: Sequence[Sequence[int] | np.ndarray]) -> "Rows":
        arrays = [np.asarray(nodes, np.int32) for nodes in ([], *lists)]
        return cls(np.cumsum([len(nodes) for nodes in arrays]), np.concatenate(arrays))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    def of_row(self, values: np.ndarray) -> np.ndarray:
        """For each entry, the value of the node whose row it is in."""
        return np.repeat(values, self.lengths)

    def only(self, kept: np.ndarray) -> "Rows":
        """The entries that this mask chooses."""
        return Rows(np.searchsorted(np.flatnonzero(kept), self.indptr), self.indices[kept])


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The whole numbers of these ranges, one range after another."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def packed(kinds: np.ndarray, firsts: np.ndarray, sizes: np.ndarray, members: np.ndarray) -> Items:
    """The items whose members follow one another, given their sizes and their first parts'."""
    starts = np.concatenate([[0], np.cumsum(sizes)])
    return Items(kinds.astype(np.uint8), starts, starts[:-1] + firsts, members.astype(np.int32))


def joined(lists: Sequence[Items]) -> Items:
    columns = [
        (items.kinds, items.splits - items.starts[:-1], items.sizes, items.members)
        for items in (Items.from_parts([]), *lists)
    ]
    return packed(*map(np.concatenate, zip(*columns, strict=True)))
