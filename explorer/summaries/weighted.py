"""Supernodes whose superedges carry the mean weight of the node pairs under them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from explorer.graph import Graph
from explorer.options import option
from explorer.phrases import number, percent
from explorer.progress import Progress, silent
from explorer.summaries.contract import Column, Headline
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import Partition, ratio


def unit_weights(graph: Graph) -> tuple[np.ndarray, float]:
    """The edges' weights over the largest size of any, so that no square overflows; and that."""
    weights = np.ones(graph.edge_count) if graph.edge_weights is None else graph.edge_weights
    unit = float(abs(weights).max(initial=0)) or 1.0
    return weights / unit, unit


def _unit_means(partition: Partition) -> np.ndarray:
    weights = unit_weights(partition.graph)[0]
    return np.bincount(partition.block_of_edges(), weights, len(partition.blocks)) / partition.cells


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class WeightedSummary(SupernodeSummary):
    """The groups whose superedges account for most of the squared weights come first."""

    SHAPE: ClassVar[str] = "weighted"
    ORDERS: ClassVar[tuple[Column, ...]] = ()  # surprise knows nothing of weights
    COLUMNS: ClassVar[tuple[Column, ...]] = (
        SupernodeSummary.COLUMNS[0],
        Column(
            "mean_within",
            "Mean within",
            "The mean weight over the pairs of its members. A pair with no edge counts as 0.",
            "decimal",
        ),
        Column(
            "error_share",
            "Error",
            "Its part of the squared error. Two supernodes share the error between them.",
            "share",
        ),
    )

    @classmethod
    def weighed(
        cls, graph: Graph, group: np.ndarray, progress: Progress = silent, **fields: Any
    ) -> Self:
        """Any partition, with its superedges' weights and their error."""

        def fit(partition: Partition) -> np.ndarray:
            return partition.per_group(_unit_means(partition) ** 2 * partition.cells).round(9)

        summary = cls.of(graph, group, "uniform", rank_by=fit, progress=progress, **fields)
        partition, (weights, unit) = summary.partition, unit_weights(graph)
        means, block = _unit_means(partition), partition.block_of_edges()
        errors = means**2 * (partition.cells - partition.edges)
        errors += np.bincount(block, (weights - means[block]) ** 2, len(means))
        error, within = float(errors.sum()), np.zeros(len(partition))
        within[partition.blocks[partition.inner, 0]] = unit * means[partition.inner]
        shares = partition.per_group(errors) / 2 / error if error > 1e-20 else 0 * abs(within)
        metrics = {
            "weight_error": unit * error**0.5,
            "relative_weight_error": ratio(error, float(weights @ weights)) ** 0.5,
            "superedge_ratio": ratio(len(means), graph.edge_count),
        }
        columns = summary.columns | {"mean_within": within, "error_share": shares}
        return replace(summary, columns=columns, metrics=metrics | summary.metrics)

    @cached_property
    def means(self) -> np.ndarray:
        """Each block's mean weight, over all its node pairs."""
        return _unit_means(self.partition) * unit_weights(self.graph)[1]

    def headlines(self) -> list[Headline]:
        metrics = self.metrics
        return [
            Headline(
                percent(round(metrics["relative_weight_error"], 9)),
                "error in the weights",
                f"The distance from the true weights to their superedges' means, "
                f"{number(metrics['weight_error'])}, over the distance to a graph with no edges. "
                "A distance is the root of the summed squares, over all pairs of nodes.",
            ),
            Headline.counting(
                len(self.items),
                "supernode",
                f"The groups that the {self.graph.node_count:,} nodes were put in.",
            ),
            Headline.counting(
                metrics["superedges"],
                "superedge",
                "Each is the mean weight between two groups, or within one. They are "
                f"{percent(metrics['superedge_ratio'])} as many as the edges.",
            ),
        ]

    def verdict(self) -> str | None:
        if self.metrics["relative_weight_error"] > 0.95:
            return f"These groups say little about the weights. Raising {option('k')} may help."
        return None if self.graph.edge_count else super().verdict()

    def shape_fields(self) -> dict[str, Any]:
        return super().shape_fields() | {"superedge_weights": self.means.tolist()}
