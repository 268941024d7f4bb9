"""The ranked items of a summary: typed sets of nodes, in one or two parts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.graph.index import Index, ranges


class Kind(IntEnum):
    """Stored summaries hold these numbers: add new kinds at the end."""

    CLIQUE = 0
    NEAR_CLIQUE = 1
    STAR = 2
    CHAIN = 3
    BIPARTITE = 4
    NEAR_BIPARTITE = 5
    FAN = 6
    CONNECTOR = 7
    SUPERNODE = 8
    HYPERBOLIC = 9
    TREE = 10
    SPARSE = 11
    ADDED_NODE = 12
    PATTERN = 13
    PATH = 14
    INFLUENCER = 15
    COMMUNITY = 16
    BURST = 17
    FAN_OUT = 18
    FAN_IN = 19
    RELAY = 20
    LOOP = 21
    CLASS = 22
    SECTION = 23

    @cached_property
    def key(self) -> str:
        """The name in saved files."""
        return self.name.lower()

    @property
    def title(self) -> str:
        words = re.sub("^(Near|Fan)_", r"\1-", self.name.capitalize()).replace("_", " ")
        return words.replace("ipartite", "ipartite core")


_KINDS = tuple(Kind)


@dataclass(frozen=True, eq=False)
class Items:
    """Item i, of rank i + 1, has the nodes `members[starts[i]:starts[i + 1]]`.

    Its second part begins at `splits[i]`, which is its end if it has only one.
    """

    kinds: np.ndarray
    starts: np.ndarray
    splits: np.ndarray
    members: np.ndarray

    @classmethod
    def from_parts(cls, items: Iterable[tuple[int, Sequence[Sequence[int] | np.ndarray]]]) -> Items:
        """From (kind, parts) pairs."""
        kinds, starts, splits, members = [], [0], [], [np.empty(0, np.int32)]
        for kind, parts in items:
            kinds.append(kind)
            splits.append(starts[-1] + len(parts[0]))
            starts.append(starts[-1] + sum(len(part) for part in parts))
            members += [np.asarray(part, np.int32) for part in parts]
        bounds = np.array(starts, np.int64), np.array(splits, np.int64)
        return cls(np.array(kinds, np.uint8), *bounds, np.concatenate(members))

    @classmethod
    def packed(
        cls, kinds: np.ndarray, firsts: np.ndarray, sizes: np.ndarray, members: np.ndarray
    ) -> Items:
        """From members that follow one another, given each item's size and its first part's."""
        starts = np.concatenate([[0], np.cumsum(sizes)])
        return cls(kinds.astype(np.uint8), starts, starts[:-1] + firsts, members.astype(np.int32))

    @classmethod
    def joined(cls, lists: Sequence[Items]) -> Items:
        """The items of these lists, one list after another."""
        columns = [
            (items.kinds, items.splits - items.starts[:-1], items.sizes, items.members)
            for items in (cls.from_parts([]), *lists)
        ]
        return cls.packed(*map(np.concatenate, zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """The item that each entry of `members` belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)

    @property
    def part_sizes(self) -> np.ndarray:
        """Item i has the parts 2i and 2i + 1."""
        return np.column_stack(
            [self.splits - self.starts[:-1], self.starts[1:] - self.splits]
        ).ravel()

    def member_parts(self) -> np.ndarray:
        return np.arange(2 * len(self), dtype=np.int32).repeat(self.part_sizes)

    @cached_property
    def holders(self) -> Index:
        """The parts that hold each node."""
        return Index.of(self.members, self.member_parts())

    def holding(self, nodes: np.ndarray | Sequence[int]) -> np.ndarray:
        """The items that hold each of these nodes in turn."""
        return self.holders.at(np.asarray(nodes)) >> 1

    @property
    def in_second(self) -> np.ndarray:
        """Whether each entry of `members` is in its item's second part."""
        return np.arange(len(self.members)) >= self.splits[self.owners]

    def kind(self, item: int) -> Kind:
        return _KINDS[self.kinds[item]]

    def keys(self) -> np.ndarray:
        """The key of each item's kind."""
        return np.array([kind.key for kind in Kind], object)[self.kinds]

    def nodes(self, item: int) -> np.ndarray:
        return self.members[self.starts[item] : self.starts[item + 1]]

    def parts(self, item: int) -> list[np.ndarray]:
        start, split, end = self.starts[item], self.splits[item], self.starts[item + 1]
        first = self.members[start:split]
        return [first] if split == end else [first, self.members[split:end]]

    def take(self, chosen: np.ndarray) -> Items:
        """The items with these indices, in this order."""
        sizes = self.sizes[chosen]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        shift = starts[:-1] - self.starts[chosen]
        members = self.members[ranges(self.starts[chosen], sizes)]
        return Items(self.kinds[chosen], starts, self.splits[chosen] + shift, members)

    def membership(self, node_count: int) -> sp.csr_array:
        """The 0/1 matrix of items by nodes."""
        ones = np.ones(len(self.members), np.int32)
        return sp.csr_array((ones, self.members.copy(), self.starts), shape=(len(self), node_count))

    def id_parts(self, graph: Graph) -> list[list[list[str]]]:
        """Every item's parts, in the user's ids."""
        ids = graph.ids_of(self.members)
        bounds = zip(
            self.starts.tolist(), self.splits.tolist(), self.starts[1:].tolist(), strict=False
        )
        return [
            [ids[start:split], ids[split:end]] if split < end else [ids[start:end]]
            for start, split, end in bounds
        ]
