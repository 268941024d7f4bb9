"""The timed rows, arranged for the search: in order of time, by pair, and by either end."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from explorer.algorithms.grouping import members_by_group
from explorer.compiled import parallel_map
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.graph.timed import in_time_order


class Side(NamedTuple):
    """Each node's events as a source, or as a target, in order of time."""

    starts: np.ndarray
    event: np.ndarray
    time: np.ndarray
    before: np.ndarray
    """The time of the last event on the same pair, or minus infinity."""
    other: np.ndarray
    rows: np.ndarray
    oddness: np.ndarray
    which: np.ndarray
    """The number of `other` among the node's partners."""
    partners: np.ndarray
    """For each node, its distinct partners in the whole log."""
    active: np.ndarray
    """The nodes that have an event."""

    def sums(self, values: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """For each of these nodes, of the values of its events."""
        before = np.zeros(len(values) + 1, np.int64)
        np.cumsum(values, out=before[1:])
        return before[self.starts[nodes + 1]] - before[self.starts[nodes]]


@dataclass(frozen=True, eq=False)
class Log:
    """An *event* is the rows of one pair at one instant. Events are numbered in order of time.

    In an undirected graph each row is listed in both directions.
    """

    node_count: int
    is_mirrored: bool
    time: np.ndarray
    pair: np.ndarray
    count: np.ndarray
    before: np.ndarray
    amount: np.ndarray | None
    """The mean of an event's rows; NaN where one has none."""
    pair_source: np.ndarray
    """Ascending."""
    pair_target: np.ndarray
    pair_starts: np.ndarray
    by_pair: np.ndarray

    @classmethod
    def of(cls, graph: Graph, entries: np.ndarray) -> "Log":
        """From these entries of the graph's rows, which have times and are no loops."""
        rows, n = graph.rows, graph.node_count
        assert rows is not None and rows.time is not None
        entries = entries[in_time_order(rows.time[entries])]
        source, target = rows.source[entries], rows.target[entries]
        if is_mirrored := graph.direction == "undirected":
            entries, ends = entries.repeat(2), np.column_stack([source, target])
            source, target = ends.ravel(), ends[:, ::-1].ravel()
        instant = np.cumsum(np.diff(rows.time[entries], prepend=-np.inf) > 0, dtype=np.int32)
        order = members_by_group(target, n)[1]
        order = order[members_by_group(source[order], n)[1]]
        source, target, entries = source[order], target[order], entries[order]
        time = rows.time[entries]
        opens_pair = np.r_[True, (source[1:] != source[:-1]) | (target[1:] != target[:-1])]
        firsts = np.flatnonzero(opens_pair | np.r_[True, time[1:] != time[:-1]])
        count, time = np.diff(firsts, append=len(time)), time[firsts]
        if rows.count is not None:
            count = np.add.reduceat(rows.count[entries], firsts)
        opens_pair = opens_pair[firsts]
        # Events at one instant stay in the order of their pairs, whatever the file's order.
        by_time = members_by_group(instant[order[firsts]], int(instant[-1]) + 1)[1]
        by_pair = np.empty(len(time), np.int32)
        by_pair[by_time] = np.arange(len(time))
        amount = None
        if rows.weight is not None:
            amount = (np.add.reduceat(rows.weight[entries], firsts) / count)[by_time]
        return cls(
            n,
            is_mirrored,
            time[by_time],
            (np.cumsum(opens_pair, dtype=np.int32) - 1)[by_time],
            count.astype(np.int32)[by_time],
            np.where(opens_pair, -np.inf, np.roll(time, 1))[by_time],
            amount,
            source[firsts[opens_pair]],
            target[firsts[opens_pair]],
            np.append(np.flatnonzero(opens_pair), len(time)),
            by_pair,
        )

    @cached_property
    def source(self) -> np.ndarray:
        return self.pair_source[self.pair]

    @cached_property
    def target(self) -> np.ndarray:
        return self.pair_target[self.pair]

    @cached_property
    def rows_before(self) -> np.ndarray:
        """The number of rows before each event, and after the last."""
        return np.r_[0, np.cumsum(self.count, dtype=np.int64)]

    @cached_property
    def pair_rows(self) -> np.ndarray:
        return np.bincount(self.pair, self.count)

    @cached_property
    def has_replies(self) -> bool:
        """Whether any pair occurs both ways. If none does, a clique has half as many places."""
        source, target = self.pair_source.astype(np.int64), self.pair_target.astype(np.int64)
        keys, replies = source << 32 | target, np.sort(target << 32 | source)
        return bool((keys.take(np.searchsorted(keys, replies), mode="clip") == replies).any())

    @cached_property
    def oddness(self) -> np.ndarray:
        """How far each amount lies from its source's usual ones, in standard deviations.

        Amounts count by rank, so that neither their unit nor their skew matters.
        """
        oddness = np.zeros(len(self.time), np.float32)
        if self.amount is not None:
            known = np.flatnonzero(np.isfinite(self.amount))
            _, value, ties = np.unique(self.amount[known], return_inverse=True, return_counts=True)
            normal = ndtri((np.cumsum(ties) - ties / 2) / max(len(known), 1))[value]
            source = self.source[known]
            usual = np.bincount(source, normal)[source] / (np.bincount(source)[source] + 1)
            oddness[known] = normal - usual
        return oddness

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        """By source, then by target."""
        ends = self.source, self.target, self.pair_source, self.pair_target
        build = partial(self._side, oddness=self.oddness)
        out, into = parallel_map(
            lambda side: build(ends[side], ends[1 - side], ends[2 + side]), (0, 1)
        )
        return out, into

    def _side(
        self, node: np.ndarray, other: np.ndarray, pair_node: np.ndarray, oddness: np.ndarray
    ) -> Side:
        starts, event = members_by_group(node, self.node_count)
        firsts, pairs = members_by_group(pair_node, self.node_count)
        which, partners = np.empty_like(pairs), np.diff(firsts)
        which[pairs] = np.arange(len(pairs)) - firsts[pair_node[pairs]]
        columns = (self.time, self.before, other, self.count, oddness, which[self.pair])
        own = (column.take(event) for column in columns)
        return Side(starts, event, *own, partners, np.flatnonzero(partners > 0))  # type: ignore[call-arg]

    @cached_property
    def _side_keys(self) -> list[np.ndarray]:
        nodes = np.arange(self.node_count, dtype=np.int64) << 32
        return [nodes.repeat(np.diff(side.starts)) | side.event for side in self.sides]

    def bounds(self, intervals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first event of each interval, and the one after its last."""
        time = self.time
        return time.searchsorted(intervals[:, 0]), time.searchsorted(intervals[:, 1], "right")

    def events_of(self, side: int, nodes: np.ndarray, intervals: np.ndarray) -> np.ndarray:
        """The events from (side 0) or to (side 1) these nodes within these intervals."""
        keys, shifted = self._side_keys[side], nodes.astype(np.int64)[:, None] << 32
        low, high = (keys.searchsorted((shifted | at).ravel()) for at in self.bounds(intervals))
        return self.sides[side].event[ranges(low, high - low)]

    def events_between(
        self, sources: np.ndarray, targets: np.ndarray, intervals: np.ndarray
    ) -> np.ndarray:
        if len(targets) < len(sources):
            events = self.events_of(1, targets, intervals)
            return events[self.among(self.source[events], sources)]
        events = self.events_of(0, sources, intervals)
        return events[self.among(self.target[events], targets)]

    def pairs_between(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Those that occur anywhere in the log."""
        first = self.pair_source.searchsorted(sources.astype(self.pair_source.dtype))
        pairs = ranges(first, self.sides[0].partners[sources])
        return pairs[self.among(self.pair_target[pairs], targets)]

    def events_on(self, pairs: np.ndarray) -> np.ndarray:
        """In order of time."""
        first = self.pair_starts[pairs]
        return np.sort(self.by_pair[ranges(first, self.pair_starts[pairs + 1] - first)])

    def with_mirrors(self, events: np.ndarray) -> np.ndarray:
        """These events and, in an undirected graph, their copies in the other direction."""
        return np.union1d(events, self._mirror[events]) if self.is_mirrored else events

    @cached_property
    def _mirror(self) -> np.ndarray:
        return np.lexsort((self.source, self.target, self.time))

    def among(self, nodes: np.ndarray, members: np.ndarray) -> np.ndarray:
        is_member = np.zeros(self.node_count, bool)
        is_member[members] = True
        return is_member[nodes]
