"""Edges with their direction, weight and type, and how repeats of them are merged."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from explorer.blocks import concatenated, fill, in_order, looked_up, sort, sorting_order, whole_runs
from explorer.graph.keys import is_first, pair_keys, split_keys, unordered_keys

Direction = Literal["directed", "undirected", "unstated"]
"""What the file says. A plain edge list says nothing, and its links stay as they were written."""


@dataclass(frozen=True, eq=False)
class Links:
    """Edges with what the file says of them. In a graph they are distinct, sorted and loop-free."""

    source: np.ndarray
    target: np.ndarray
    weight: np.ndarray | None = None
    type: np.ndarray | None = None
    """Indices into `type_names`."""
    type_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.source)

    def take(self, rows: np.ndarray) -> Links:
        """The links chosen by a mask or by index."""
        weight, type_ = (None if a is None else a[rows] for a in (self.weight, self.type))
        return Links(self.source[rows], self.target[rows], weight, type_, self.type_names)


def distinct(links: Links, node_count: int, direction: Direction, heaviest: bool = False) -> Links:
    """Sorted and without loops. Repeats add their weights, or else the heaviest of them counts."""
    keys_of = unordered_keys if direction == "undirected" else pair_keys
    type_names, type_rank = (
        tuple(sorted(links.type_names)),
        np.argsort(np.argsort(links.type_names)),
    )

    def own_keys(at: slice) -> np.ndarray:
        keys = keys_of(links.source[at], links.target[at], node_count)
        return keys if links.type is None else keys * len(type_names) + type_rank[links.type[at]]

    keys = fill(np.empty(len(links), np.int64), own_keys)
    if links.weight is None:
        sort(keys)
    else:
        keys = looked_up(keys, order := sorting_order(keys))

    def merged(at: slice) -> list[np.ndarray]:
        first, values = is_first(keys[at]), []
        pairs = keys[at][first]
        if links.weight is not None:
            values.append(_merged_weights(links.weight[order[at]], first, heaviest))
        if links.type is not None:
            pairs, type_ = split_keys(pairs, len(type_names))
            values.append(type_)
        source, target = split_keys(pairs, node_count)
        is_link = slice(None) if (source != target).all() else source != target
        return [own[is_link] for own in (source, target, *values)]

    kinds = {"source": np.int32, "target": np.int32, "weight": np.float64, "type": np.int32}
    arrays: dict[str, Any] = {
        name: np.empty(len(keys), kind)
        for name, kind in kinds.items()
        if getattr(links, name) is not None
    }
    concatenated(in_order(merged, whole_runs(keys)), *arrays.values())
    return Links(**arrays, type_names=type_names)


def _merged_weights(weight: np.ndarray, first: np.ndarray, heaviest: bool) -> np.ndarray:
    """One for each run. Sums go from small to large, so that row order cannot change a rounding."""
    weight = weight.astype(np.float64, copy=False)
    if first.all():
        return weight
    if heaviest:
        return np.maximum.reduceat(weight, np.flatnonzero(first))
    by_size = np.argsort(weight)
    ranks = np.sort(np.cumsum(first)[by_size] << 32 | np.arange(len(weight))).astype(np.int32)
    return np.add.reduceat(weight[by_size[ranks]], np.flatnonzero(first))


def with_reversed(links: Links, chosen: np.ndarray) -> Links:
    """The links, and then the chosen ones again the other way round."""
    count = len(links)
    both = links.take(np.concatenate([np.arange(count), np.flatnonzero(chosen)]))
    both.source[count:], both.target[count:] = links.target[chosen], links.source[chosen]
    return both


def latest(links: Links, time: np.ndarray, node_count: int) -> np.ndarray:
    """The index of the last in time of each link's repeats."""
    keys = pair_keys(links.source, links.target, node_count)
    if links.type is not None:
        keys = keys * len(links.type_names) + links.type
    order = np.argsort(np.nan_to_num(time, nan=-np.inf), kind="stable")[::-1]
    return order[np.unique(keys[order], return_index=True)[1]]


def is_mirrored(links: Links, node_count: int) -> bool:
    """Whether each link is also given the other way round, with the same weight."""
    source, target = links.source, links.target
    if source.sum() != target.sum() or (sort(source.copy()) != sort(target.copy())).any():
        return False
    there = distinct(links, node_count, "directed")
    back = distinct(
        replace(there, source=there.target, target=there.source), node_count, "directed"
    )
    parts = [(getattr(there, name), getattr(back, name)) for name in ("target", "weight", "type")]
    same = all(a is None or np.array_equal(a, b, equal_nan=True) for a, b in parts)
    return same and len(there) > 0 and np.array_equal(there.source, back.source)
