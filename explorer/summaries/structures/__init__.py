"""A summary as a ranked list of stars, cliques, bipartite cores and chains, scored in bits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from explorer.compiled import parallel_map
from explorer.graph import Graph
from explorer.graph.timed import span_of_rows
from explorer.phrases import percent
from explorer.progress import Progress, silent
from explorer.summaries.base import Summary
from explorer.summaries.contract import Array, Column, Headline
from explorer.summaries.inquiry import OUT_OF_PLACE, SURPRISE
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import batches
from explorer.summaries.structures.codes import PRESENT
from explorer.summaries.structures.description_length import (
    BitCounter,
    code_in_order,
    coding_order,
    empty_counter,
    plain_bits,
)
from explorer.summaries.structures.timing import Timing

_NEXT_TO_NOTHING = 0.02
"""A share of the bits saved, under which the summary says little of the graph as a whole."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class StructureSummary(Summary):
    """Beside `COLUMNS`, `columns` has the `model_bits` and `error_bits` of each prefix."""

    SHAPE = "structures"
    NOUN = "structure"
    COLUMNS = (
        Column("nodes", "Nodes", "The nodes in the structure."),
        Column("edges_explained", "Edges explained", "Its edges that no earlier structure has."),
        Column("density", "Density", "The share of its perfect shape's edges that exist.", "share"),
        Column(
            "bits_saved",
            "Bits saved",
            "How much it shortens the graph's description, given the structures before it.",
            "decimal",
        ),
    )
    ORDERS = (SURPRISE, OUT_OF_PLACE)
    PARTS = dict.fromkeys((Kind.CLIQUE, Kind.NEAR_CLIQUE, Kind.CHAIN, Kind.HYPERBOLIC), 1)
    PARTS |= dict.fromkeys((Kind.STAR, Kind.BIPARTITE, Kind.NEAR_BIPARTITE), 2)
    ARRAYS = {"edge_owner": Array(np.int32, ("edges",), "items", least=-1)}

    edge_owner: np.ndarray
    """For each of `graph.edges`, the first structure that explains it, or -1."""
    sources: tuple[str, ...] = ()
    """The clustering that each structure came from, if the method pooled several."""

    @classmethod
    def of(cls, graph: Graph, items: Items, progress: Progress = silent) -> Self:
        """Score these structures, coded in this order.

        Args:
            graph: The graph that they describe.
            items: Stars, cliques, bipartite cores and chains.
            progress: Called with the share done and the name of the step.

        >>> clique = Items.from_parts([(Kind.CLIQUE, [[0, 1, 2, 3, 7]])])
        >>> StructureSummary.of(explorer.load("sample:karate"), clique).metrics["missing_edges"]
        68
        """
        return cls.counted(graph, items, replay(graph, as_scored(items), -np.inf, progress))

    @classmethod
    def counted(cls, graph: Graph, offered: Items, counter: BitCounter) -> Self:
        """The structures that this counter has coded, out of those that it was offered."""
        order, cells = coding_order(counter), counter.cells
        items, entries, edge_owner = (
            offered.take(order),
            counter.totals.entries[order],
            cells.owners,
        )
        if len(edge_owner) > graph.edge_count:
            edge_owner = edge_owner[cells.states["is_edge"] == 1]
        explained = int(entries["explained"].sum())
        plain_model, plain_error = plain_bits(graph)
        plain = plain_model + plain_error
        model, error = counter.totals.bits.tolist()
        columns = {
            "nodes": items.sizes,
            "edges_explained": entries["explained"].copy(),
            "density": entries["density"].copy(),
            "bits_saved": np.diff(-(entries["model_bits"] + entries["error_bits"]), prepend=-plain),
            "model_bits": entries["model_bits"].copy(),
            "error_bits": entries["error_bits"].copy(),
        }
        metrics = {
            "total_bits": model + error,
            "vog_ratio": (model + error) / plain,
            "structures": len(items),
            "plain_bits": plain,
            "model_bits": model,
            "error_bits": error,
            "plain_model_bits": plain_model,
            "plain_error_bits": plain_error,
            "explained_share": explained / max(graph.edge_count, 1),
            "missing_edges": graph.edge_count - explained,
            "spurious_edges": int(counter.totals.pairs[PRESENT:, 0].sum()),
        }
        return cls(
            graph=graph, items=items, columns=columns, metrics=metrics, edge_owner=edge_owner
        )

    @cached_property
    def timing(self) -> Timing | None:
        """None unless the rows have two times. It is worked out only when it is asked for."""
        span = span_of_rows(self.graph)
        return span and Timing.of(self.graph, self.edge_owner, len(self.items), *span)

    def is_sound(self) -> bool:
        return is_codable(self.items) and len(self.sources) in (0, len(self.items))

    def headlines(self) -> list[Headline]:
        metrics, count = self.metrics, len(self.items)
        headlines = [
            Headline(
                percent(metrics["vog_ratio"]),
                "of the bits",
                f"The structures, with every correction, describe the graph exactly in "
                f"{metrics['total_bits']:,.0f} bits. Its edges alone take "
                f"{metrics['plain_bits']:,.0f}. Lower is better.",
            ),
            Headline.counting(
                count,
                "structure",
                "Stars, cliques, bipartite cores and chains. They may share nodes.",
            ),
            Headline(
                percent(metrics["explained_share"]),
                "of edges explained",
                f"Edges that lie in a structure. The other {metrics['missing_edges']:,.0f} are "
                f"missing from the picture, and {metrics['spurious_edges']:,.0f} pairs that the "
                "structures' perfect shapes would join are not edges.",
            ),
        ]
        if "condense_ratio" in metrics:
            meaning = (
                f"{metrics['overlapping_edges']:,.0f} edges lie in several structures, which "
                f"adds a penalty of {metrics['overlap_bits']:,.0f} bits. Coding hyperbolic "
                f"communities as such saves {metrics['hyperbolic_bits_saved']:,.0f}."
            )
            headlines.append(
                Headline(percent(metrics["condense_ratio"]), "with overlaps priced", meaning)
            )
        return headlines

    def verdict(self) -> str | None:
        n, m = self.graph.node_count, self.graph.edge_count
        saved = 1 - self.metrics["vog_ratio"]
        if saved >= _NEXT_TO_NOTHING:
            return None
        if m == 0:
            return "This graph has no edges, so there is nothing to summarize."
        if m == n * (n - 1) // 2:
            return "Every node is joined to every other: the whole graph is one clique."
        if m > n * (n - 1) // 4:
            return (
                "Most pairs of nodes are linked, so no group stands out. "
                "If the edges have weights, keep only the heavier ones."
            )
        if len(self.items) == 0:
            return (
                "Nothing was saved: no star, clique, core or chain was found that shortens this "
                "graph's description. A random graph gives this result, and so does a mesh or "
                "a very small graph."
            )
        if saved <= 0:
            return "Together these structures save nothing: the edges alone take fewer bits."
        return (
            f"These structures save next to nothing ({percent(saved)} of the bits), "
            "so they say little about the graph as a whole."
        )

    def explained_edges(self) -> np.ndarray:
        return self.edge_owner >= 0

    def shape_fields(self) -> dict[str, Any]:
        names, columns = [kind.key for kind in Kind], (*self.COLUMNS, *self.finding_columns())
        # The scores' kernels leave the interpreter free to list the ids meanwhile.
        jobs: list[Callable[[], list[Any]]] = [
            lambda: [self.values_of(column) for column in columns],
            lambda: self.items.id_parts(self.graph),
        ]
        values, parts = parallel_map(lambda job: job(), jobs)
        fields = {
            "type": [names[kind] for kind in as_scored(self.items).kinds.tolist()],
            "parts": parts,
            **{column.key: own.tolist() for column, own in zip(columns, values, strict=True)},
        }
        if self.timing:
            fields["signature"] = [self.timing.signature(item) for item in range(len(self.items))]
        if self.sources:
            fields["source"] = list(self.sources)
        rows = zip(*fields.values(), strict=True)
        structures = [dict(zip(fields, row, strict=True)) for row in rows]
        if "theta" in self.columns:
            for item in np.flatnonzero(self.items.kinds == Kind.HYPERBOLIC):
                structures[item]["hyperbolic"] = {"theta": int(self.columns["theta"][item])}
        return {"structures": structures}


def is_codable(items: Items) -> bool:
    hubs = (items.splits - items.starts[:-1])[items.kinds == Kind.STAR]
    return bool((items.sizes >= 2).all() and (hubs == 1).all())


def as_scored(items: Items) -> Items:
    """VoG's code has six kinds. To it, a hyperbolic community is a near-clique."""
    is_curved = items.kinds == Kind.HYPERBOLIC
    if not is_curved.any():
        return items
    return replace(items, kinds=np.where(is_curved, np.uint8(Kind.NEAR_CLIQUE), items.kinds))


def replay(graph: Graph, items: Items, least_saving: float, progress: Progress) -> BitCounter:
    """The counter after coding, in order, each structure that saves at least so many bits."""
    counter = empty_counter(graph, items)
    for start, end in batches(items.starts):
        progress(start / len(items), "Counting the bits")
        code_in_order(counter, start, end, least_saving)
    return counter
