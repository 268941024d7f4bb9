"""Episodes: shapes with intervals of time, scored by how unusual their rows are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from explorer.algorithms.signatures import SIGNATURES, signature_of, snapshot_length
from explorer.graph import Graph
from explorer.graph.index import ranges
from explorer.graph.timed import in_time_order, span_of_rows, timed_rows
from explorer.phrases import counted, number, percent
from explorer.summaries.base import Summary
from explorer.summaries.claimed_pairs import ClaimedPairs
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.items import Items, Kind
from explorer.time_phrases import DAY

IN_ORDER = (Kind.RELAY, Kind.LOOP)
CHANCE_BITS = 20
"""With its times shuffled, a log rarely has an episode worth more."""


def steps_of(kind: Kind, nodes: np.ndarray, node_count: int) -> np.ndarray:
    """For each node, the next one in this relay or loop, or -1."""
    following = np.full(node_count, -1)
    following[nodes] = np.append(nodes[1:], nodes[0] if kind == Kind.LOOP else -1)
    return following


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class EpisodeSummary(Summary):
    """Beside `COLUMNS`, `columns` has each episode's `signature`, an index into `SIGNATURES`."""

    SHAPE = "episodes"
    ORDERS = ()
    NOUN = "episode"
    COLUMNS = (
        Column("nodes", "Nodes", "The nodes that take part."),
        Column("rows", "Rows", "The rows that it holds."),
        Column(
            "bits",
            "Bits",
            "How unusual it is for these nodes at that time, less the bits to name it. Each bit "
            "halves the chance that it is a coincidence.",
            "decimal",
        ),
    )
    PARTS = dict.fromkeys((Kind.CLIQUE, *IN_ORDER), 1)
    PARTS |= dict.fromkeys((Kind.BURST, Kind.FAN_OUT, Kind.FAN_IN, Kind.BIPARTITE), 2)
    ARRAYS = {
        "intervals": Array(np.float64, ("intervals", 2)),
        "interval_item": Array(np.int32, ("intervals",), "items"),
        "rhythm": Array(np.float64, ("knots", 2)),
    }

    intervals: np.ndarray
    """Rows (start, end), both included: item by item, and ascending within each."""
    interval_item: np.ndarray
    rhythm: np.ndarray
    """Rows (time, the share of the log's activity that is expected before it)."""

    @classmethod
    def of(
        cls,
        graph: Graph,
        items: Items,
        intervals: Sequence[np.ndarray],
        bits: Sequence[float],
        rhythm: np.ndarray,
        notes: Sequence[str] = (),
    ) -> Self:
        rows, time = timed_rows(graph, "Episodes")
        first, last = span_of_rows(graph) or (0, 1)
        brief = snapshot_length(last - first, has_dates := rows.time_kind == "dates")
        brief = DAY if has_dates and brief >= DAY / 24 else brief
        brief = max(brief, rows.time_bin)  # one bin is as short as an episode can be seen to be
        signatures = [
            signature_of(own[:, 0], own[:, 1] - own[:, 0], last - first, brief) for own in intervals
        ]
        sizes = [len(own) for own in intervals]
        summary = cls(
            graph=graph,
            items=items,
            columns={},
            metrics={},
            notes=tuple(notes),
            intervals=np.concatenate([np.zeros((0, 2)), *intervals]),
            interval_item=np.repeat(np.arange(len(items), dtype=np.int32), sizes),
            rhythm=rhythm,
        )
        is_held, counts = np.zeros(len(time), bool), np.zeros(len(items), np.int64)
        for item in range(len(items)):
            entries = summary.entries(item)
            is_held[entries], counts[item] = True, rows.number_in(rows.once_each(entries))
        columns = {"nodes": items.sizes, "rows": counts, "bits": np.array(bits, float)}
        metrics = {
            "episodes": len(items),
            "episode_bits": float(sum(bits)),
            "rows_held": rows.number_in(rows.once_each(np.flatnonzero(is_held))),
            "rows": len(rows),
        }
        columns["signature"] = np.array(signatures, np.uint8)
        return replace(summary, columns=columns, metrics=metrics)

    def intervals_of(self, item: int) -> np.ndarray:
        return self.intervals[slice(*np.searchsorted(self.interval_item, [item, item + 1]))]

    def signature(self, item: int) -> str:
        return SIGNATURES[self.columns["signature"][item]]

    @cached_property
    def _in_time(self) -> tuple[np.ndarray, np.ndarray]:
        time = timed_rows(self.graph, "Episodes")[1]
        order = in_time_order(time)
        return order, time[order]

    def entries(self, item: int) -> np.ndarray:
        """From its first part to its last, or along its steps, within one of its intervals."""
        (order, time), intervals = self._in_time, self.intervals_of(item)
        first = time.searchsorted(intervals[:, 0])
        entries = order[ranges(first, time.searchsorted(intervals[:, 1], "right") - first)]
        return np.sort(entries[self._fit(item, entries)])

    def background(self, item: int) -> np.ndarray:
        """The entries to see it against, at any time: a fan's are all those of its hub."""
        rows, kind = timed_rows(self.graph, "Episodes")[0], self.items.kind(item)
        nodes = self.items.nodes(item)
        if kind not in (Kind.FAN_OUT, Kind.FAN_IN):
            entries = rows.among(nodes)
            return entries[self._fit(item, entries)]
        hub, end = (nodes[0], rows.source) if kind == Kind.FAN_OUT else (nodes[-1], rows.target)
        return (
            rows.of_node(hub)
            if self.graph.direction == "undirected"
            else np.flatnonzero(end == hub)
        )

    def _fit(self, item: int, entries: np.ndarray) -> np.ndarray:
        """Which of these entries lie on its shape."""
        rows, n = timed_rows(self.graph, "Episodes")[0], self.graph.node_count
        kind, parts = self.items.kind(item), self.items.parts(item)
        source, target = rows.source[entries], rows.target[entries]
        if kind in IN_ORDER:
            return steps_of(kind, parts[0], n)[source] == target
        is_source, is_target = np.zeros((2, n), bool)
        is_source[parts[0]] = is_target[parts[-1]] = True
        fits = is_source[source] & is_target[target]
        if self.graph.direction == "undirected":
            fits |= is_source[target] & is_target[source]
        return fits

    @cached_property
    def claims(self) -> ClaimedPairs:
        return ClaimedPairs.counted(self.graph, self.items)

    def headlines(self) -> list[Headline]:
        metrics, bits = self.metrics, self.columns["bits"]
        return [
            Headline.counting(
                len(self.items),
                "episode",
                "Groups of rows that are unusual for those nodes at that time. One that recurs "
                "counts once. No more are listed than were asked for.",
            ),
            Headline(
                percent(metrics["rows_held"] / max(metrics["rows"], 1)),
                "of the rows in them",
                f"The episodes hold {metrics['rows_held']:,.0f} of the log's "
                f"{counted(metrics['rows'], 'row')}.",
            ),
            Headline(
                number(bits.max(initial=0)),
                "bits in the first",
                "The evidence for the most unusual episode, against its nodes' habits and the "
                f"log's daily and weekly rhythm. Chance rarely gives over {CHANCE_BITS}.",
            ),
        ]

    def verdict(self) -> str | None:
        if span_of_rows(self.graph) is None:
            return "The rows have no two different times, so nothing can be unusual for its time."
        if self.columns["bits"].max(initial=0) > CHANCE_BITS:
            return None
        found = "Next to nothing" if len(self.items) else "Nothing"
        return (
            f"{found} here is unusual for its time: the nodes keep to their habits and to the "
            "log's rhythm. A log whose times are shuffled gives this result."
        )

    def explained_edges(self) -> np.ndarray:
        rows = timed_rows(self.graph, "Episodes")[0]
        held = np.concatenate([np.zeros(0, np.int64), *map(self.entries, range(len(self.items)))])
        explained = np.zeros(self.graph.edge_count + 1, bool)  # the last is for loops
        explained[self.graph.edge_of(rows.source[held], rows.target[held])] = True
        return explained[:-1]

    def is_sound(self) -> bool:
        items, owner, (starts, ends) = self.items, self.interval_item, self.intervals.T
        signature, (first, last) = self.columns.get("signature"), span_of_rows(self.graph) or (0, 0)
        sources = items.splits - items.starts[:-1]
        return bool(
            self.graph.rows is not None
            and self.graph.rows.time is not None
            and signature is not None
            and signature.dtype == np.uint8
            and (signature < len(SIGNATURES)).all()
            and (items.sizes >= 2).all()
            and (sources[np.isin(items.kinds, (Kind.BURST, Kind.FAN_OUT))] == 1).all()
            and (
                (items.sizes - sources)[np.isin(items.kinds, (Kind.BURST, Kind.FAN_IN))] == 1
            ).all()
            and (np.diff(owner) >= 0).all()
            and np.bincount(owner, minlength=len(items)).all()
            and (
                (first <= starts) & (starts <= ends) & (ends <= last + self.graph.rows.bin_reach)
            ).all()
            and (starts[1:] > ends[:-1])[np.diff(owner) == 0].all()
            and (len(self.rhythm) >= 2 or not len(items))
            and (np.diff(self.rhythm, axis=0) >= 0).all()
        )

    def shape_fields(self) -> dict[str, Any]:
        return {
            "structures": [
                {
                    "type": self.items.kind(item).key,
                    "parts": parts,
                    "intervals": self.intervals_of(item).tolist(),
                    "signature": self.signature(item),
                    **{
                        column.key: self.columns[column.key][item].item() for column in self.COLUMNS
                    },
                }
                for item, parts in enumerate(self.items.id_parts(self.graph))
            ]
        }
