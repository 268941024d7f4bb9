"""A partition: its picture, its replay, and what can be asked of the matrix that it stands for."""

from functools import cached_property
from math import log2

import numpy as np

from explorer.phrases import counted, percent
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.headlines import lossless_bits, misplaced_share
from explorer.views import naming
from explorer.views.drawing.charts import Chart
from explorer.views.drawing.glyphs import Framing
from explorer.views.drawing.scene import Scene
from explorer.views.html import bars_html
from explorer.views.shapes.base import Cost, Reconstruction, SummaryView, Wiring
from explorer.views.shapes.supernodes import merges, nearby, picture, scores

MOST_REPLAYED_NODES = 150


class View(SummaryView):
    summary: SupernodeSummary
    HAS_TYPE_COLUMN = False

    def draw(self, framing: Framing) -> Scene:
        return picture.supernode_scene(self, self.summary, framing)

    def wiring(self) -> Wiring:
        links = self.summary.superedges
        return Wiring(links[:, :2] + self.graph.node_count, {"weight": links[:, 2].astype(float)})

    def claims_pairs(self, item: int) -> bool:
        """Its strongest superedge, unless it has none or the far end is too large to list."""
        summary, parts = self.summary, self.summary.claims.items.parts(item)
        return bool(
            nearby.are_superedges(summary, np.array([[item, summary.group[parts[-1][0]]]]))[0]
        )

    def explains(self, edges: np.ndarray) -> np.ndarray:
        return nearby.are_superedges(self.summary, self.summary.group[edges])

    def prepared(self) -> list[str]:
        nearby.correction_index(self.summary)
        return ["summary._claimed"]

    def sentence(self, item: int) -> str:
        summary, parts = self.summary, self.summary.claims.items.parts(item)
        if not self.claims_pairs(item):
            is_lost = (
                self.graph.degrees[parts[0]].any() and not summary.columns["edges_covered"][item]
            )
            return self.edge_sentence(item) + " It has no superedge." * bool(is_lost)
        if len(parts) == 1:
            return super().sentence(item)
        return (
            f"Its strongest superedge, to {naming.reference(summary, summary.group[parts[1][0]])}, "
            f"has {percent(summary.claims.density[item])} of the possible links. "
            f"{naming.prediction(summary, item)}"
        )

    def edge_sentence(self, item: int) -> str:
        """Where a group's edges go."""
        blocks, size = self.summary.blocks, self.summary.items.sizes[item]
        own = blocks[nearby.block_rows(self.summary, np.array([item]))]
        subject = "This one node has" if size == 1 else f"These {size:,} nodes have"
        if not len(own):
            return f"{subject} no edges."
        (p, q, edges), total = own[own[:, 2].argmax()], own[:, 2].sum()
        where = "among them" if p == q else f"to {naming.reference(self.summary, p + q - item)}"
        share = "" if total == 1 else f", {percent(edges / total)} of which are"
        return f"{subject} {counted(total, 'edge')}{share} {where}."

    def switches(self) -> dict[str, str]:
        own = (
            {"corrections": "Show corrections"} if self.summary.reconstruction == "lossless" else {}
        )
        return own | {"by_density": "Superedges by density"}

    def step_count(self, shown: int) -> int:
        nodes = self.graph.node_count
        return nodes - len(self.summary.items) if nodes <= MOST_REPLAYED_NODES else 0

    def replay_scene(self, scene: Scene, step: int) -> Scene:
        return merges.merged_scene(self.summary, self.hairball, step, self.attributes)

    def replay_bars(self, step: int) -> str:
        moments = (0, "Before"), (step, "Now")
        return bars_html([merges.cost_bar(self.summary, *moment) for moment in moments])

    def score_details(self, brief: bool = False) -> str:
        return "" if brief or not self.graph.edge_count else scores.error_table(self.summary)

    @classmethod
    def cost(cls, metrics: dict[str, float], nodes: int, edges: int) -> Cost | None:
        groups = metrics["supernodes"]
        if not edges:
            return None
        if "corrections" not in metrics:
            return Cost(groups, metrics["sparse_size_ratio"], misplaced_share(metrics))
        bits = lossless_bits(nodes, groups, metrics["superedges"], metrics["corrections"])
        return Cost(groups, bits / (2 * edges * log2(nodes)), metrics["wrong_pairs"] / edges)

    def charts(self) -> list[Chart]:
        if not self.graph.edge_count:
            return []
        return [
            ("Original against reconstructed degrees", scores.degree_chart(self.summary), 300),
            (
                "Densities between the top supernodes",
                scores.block_heat_map(self.summary, self.names),
                560,
            ),
        ]

    @cached_property
    def reconstruction(self) -> Reconstruction | None:
        return scores.SupernodeMatrix(self.summary) if self.graph.edge_count else None
