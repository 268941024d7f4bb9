"""Changes: structures that appeared, vanished, grew or shrank between two periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from explorer.graph import Graph
from explorer.graph.periods import from_later_file
from explorer.graph.timed import span_of_rows
from explorer.phrases import counted, percent
from explorer.summaries.base import Summary
from explorer.summaries.claimed_pairs import ClaimedPairs
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.item_rows import rows_of
from explorer.summaries.items import Items, Kind
from explorer.summaries.structures import is_codable

CHANGES = ("appeared", "vanished", "grew", "shrank")
TRACE = 0.1
"""What has at most this share of its edges on one side was not there."""
CHANCE_BITS = 10
"""Two random halves of the same rows rarely have a change worth more."""


def rows_on_edges(graph: Graph, split: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Each edge's rows before, and after: a time or, without one, by their file."""
    rows = rows_of(graph)
    if split is None or rows.time is None:
        is_later = from_later_file(rows)
        assert is_later is not None
        sides = ~is_later, is_later
    else:
        sides = rows.time < split, rows.time >= split
    edge = graph.edge_of(rows.source, rows.target) + 1  # 0 is for loops
    before, after = (rows.histogram(edge[side], side, graph.edge_count + 1)[1:] for side in sides)
    return before, after


class Shapes:
    """Finds the edges that lie on a structure."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        numbers = np.arange(1, graph.edge_count + 1, dtype=np.int32)
        upper = sp.csr_array((numbers, graph.edges.T), shape=(graph.node_count,) * 2)
        self.numbers = sp.csr_array(upper + upper.T)

    def edges(self, kind: Kind, parts: list[np.ndarray]) -> np.ndarray:
        if kind == Kind.CHAIN:
            found = self.numbers[parts[0][:-1], parts[0][1:]]
        else:
            near = self.numbers[parts[0]]
            found = near.data[np.isin(near.indices, parts[-1])]
        return np.unique(found[found > 0]) - 1


class Turnover(NamedTuple):
    """The members with edges in a structure only afterwards, and only before."""

    joined: np.ndarray
    left: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ChangeSummary(Summary):
    """Beside `COLUMNS`, `columns` has `change`, an index into `CHANGES`, and each side's rows."""

    SHAPE = "changes"
    ORDERS = ()
    NOUN = "change"
    COLUMNS = (
        Column("edges_before", "Edges before", "Its edges that have rows in the earlier period."),
        Column("edges_after", "Edges after", "Its edges that have rows in the later period."),
        Column(
            "bits",
            "Bits",
            "How unlikely it is that so many of its edges change together, given how many change "
            "elsewhere, less the bits to name it.",
            "decimal",
        ),
    )
    PARTS = dict.fromkeys((Kind.CLIQUE, Kind.NEAR_CLIQUE, Kind.CHAIN), 1)
    PARTS |= dict.fromkeys((Kind.STAR, Kind.BIPARTITE, Kind.NEAR_BIPARTITE), 2)
    ARRAYS = {"before": Array(np.int64, ("edges",)), "after": Array(np.int64, ("edges",))}

    before: np.ndarray
    """The rows of each of `graph.edges` in the earlier period or file."""
    after: np.ndarray
    split: float | None = None
    """When the later period begins. None for two files."""

    @classmethod
    def of(cls, graph: Graph, items: Items, bits: Sequence[float], split: float | None) -> Self:
        before, after = rows_on_edges(graph, split)
        summary = cls(
            graph=graph,
            items=items,
            columns={},
            metrics={},
            before=before,
            after=after,
            split=split,
        )
        sides = np.array([before > 0, after > 0, before, after])
        sums = [sides[:, summary.edges_of(item)].sum(1) for item in range(len(items))]
        had, has, rows_before, rows_after = np.array(sums, np.int64).reshape(-1, 4).T.copy()
        # By its edges if they differ much, or else by its rows; each as a share of its period's.
        edge_ratio = (has + 1) / (had + 1) * (sides[0].sum() + 1) / (sides[1].sum() + 1)
        row_ratio = (rows_after + 1) / (rows_before + 1) * (before.sum() + 1) / (after.sum() + 1)
        grew = np.where(abs(np.log(edge_ratio)) > 0.2, edge_ratio, row_ratio) > 1
        change = np.select([had <= TRACE * has, has <= TRACE * had, grew], [0, 1, 2], 3)
        columns = {"edges_before": had, "edges_after": has, "bits": np.array(bits, float)}
        columns |= {"rows_before": rows_before, "rows_after": rows_after}
        columns["change"] = change.astype(np.uint8)
        metrics = {
            "changes": len(items),
            "change_bits": float(sum(bits)),
            "rows_before": int(before.sum()),
            "rows_after": int(after.sum()),
            "edges_before": int(sides[0].sum()),
            "edges_after": int(sides[1].sum()),
            "edges_in_both": int((sides[0] & sides[1]).sum()),
        }
        return replace(summary, columns=columns, metrics=metrics)

    @cached_property
    def _shapes(self) -> Shapes:
        return Shapes(self.graph)

    def edges_of(self, item: int) -> np.ndarray:
        return self._shapes.edges(self.items.kind(item), self.items.parts(item))

    def change(self, item: int) -> str:
        return CHANGES[self.columns["change"][item]]

    def turnover(self, item: int) -> Turnover:
        edges = self.edges_of(item)
        had, has = (self.graph.edges[edges[side[edges] > 0]] for side in (self.before, self.after))
        return Turnover(np.setdiff1d(has, had), np.setdiff1d(had, has))

    @cached_property
    def claims(self) -> ClaimedPairs:
        return ClaimedPairs.counted(self.graph, self.items)

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        had, has, both = (metrics[f"edges_{name}"] for name in ("before", "after", "in_both"))
        return [
            Headline.counting(
                len(self.items),
                "change",
                "Structures in which more edges came, went, rose or fell than chance explains.",
            ),
            Headline(
                percent((has - both) / max(has, 1)),
                "of edges are new",
                f"Of the {counted(has, 'edge')} afterwards, with "
                f"{counted(metrics['rows_after'], 'row')}, {has - both:,.0f} had no row before.",
            ),
            Headline(
                percent((had - both) / max(had, 1)),
                "of edges are gone",
                f"Of the {counted(had, 'edge')} before, with "
                f"{counted(metrics['rows_before'], 'row')}, {had - both:,.0f} have no row since.",
            ),
        ]

    def verdict(self) -> str | None:
        if self.columns["bits"].max(initial=0) > CHANCE_BITS:
            return None
        if np.array_equal(self.before, self.after):
            return "Nothing changed: both sides have the same edges, with as many rows on each."
        return (
            f"{'Next to no' if len(self.items) else 'No'} structure changed: the edges that came "
            "and went are scattered. Two random halves of the same rows give this result."
        )

    def explained_edges(self) -> np.ndarray:
        explained = np.zeros(self.graph.edge_count, bool)
        for item in range(len(self.items)):
            explained[self.edges_of(item)] = True
        return explained

    def is_sound(self) -> bool:
        change, (first, last) = self.columns.get("change"), span_of_rows(self.graph) or (0, 0)
        return bool(
            change is not None
            and change.dtype == np.uint8
            and (change < len(CHANGES)).all()
            and {"rows_before", "rows_after"} <= self.columns.keys()
            and is_codable(self.items)
            and min(self.before.min(initial=0), self.after.min(initial=0)) >= 0
            and self.before.sum() == self.metrics.get("rows_before")
            and self.after.sum() == self.metrics.get("rows_after")
            and (self.split is None or first < self.split <= last)
        )

    def shape_fields(self) -> dict[str, Any]:
        numbers = [name for name in self.columns if name != "change"]
        return {
            "structures": [
                {
                    "type": self.items.kind(item).key,
                    "parts": parts,
                    "change": self.change(item),
                    **{
                        k: self.graph.ids_of(own)
                        for k, own in self.turnover(item)._asdict().items()
                    },
                    **{name: self.columns[name][item].item() for name in numbers},
                }
                for item, parts in enumerate(self.items.id_parts(self.graph))
            ]
        }
