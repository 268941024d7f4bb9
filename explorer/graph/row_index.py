"""The entries of a long log by their ends, so that a look-up reads only those that it gives."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.graph.index import Index, ascending, starts_of
from explorer.graph.keys import pair_keys


class RowIndex(NamedTuple):
    """Its look-ups are those of `Rows`."""

    targets: Index
    """By source."""
    leaving: np.ndarray
    """The entry at each place of `targets`."""
    arriving: Index
    """The entries by target."""

    @classmethod
    def of(cls, source: np.ndarray, target: np.ndarray) -> RowIndex:
        order = np.argsort(pair_keys(source, target, int(target.max(initial=0)) + 1))
        targets = Index(starts_of(source), target[order])
        return cls(targets, order.astype(np.int32), Index.of(target))

    def among(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        places = self.targets.places_between(sources, targets)
        return np.sort(self.leaving.take(places)).astype(np.int64)

    def touching(self, nodes: np.ndarray) -> np.ndarray:
        both = Index(self.targets.starts, self.leaving).at(nodes), self.arriving.at(nodes)
        return ascending(np.concatenate(both)).astype(np.int64)
