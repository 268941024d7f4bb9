"""A list of structures: a glyph each, joined where they touch."""

from dataclasses import replace

import numpy as np

from explorer.answers import kept_by_item
from explorer.phrases import number, percent
from explorer.summaries.structures import StructureSummary
from explorer.views import naming
from explorer.views.drawing.scene import Scene
from explorer.views.html import Bar, bars_html, render
from explorer.views.shapes.overlapping import OverlapView


@kept_by_item
def _signature(summary: StructureSummary, item: int) -> str | None:
    return summary.timing and summary.timing.signature(item)


class View(OverlapView):
    summary: StructureSummary

    def coverage(self, shown: np.ndarray) -> str:
        explained = self.summary.columns["edges_explained"][shown].sum()
        return f"{percent(explained / max(self.graph.edge_count, 1))} of the edges"

    def qualifiers(self, item: int) -> list[str]:
        signature = _signature(self.summary, item)
        return [signature.replace("_", "-")] if signature else []

    def explains(self, edges: np.ndarray) -> np.ndarray:
        return self.summary.edge_owner[self.graph.edge_of(*edges.T)] >= 0

    def prepared(self) -> list[str]:
        return ["summary.timing"]

    def lane_entries(self, item: int) -> np.ndarray:
        assert self.summary.timing is not None
        return self.summary.timing.entries(item)

    def step_count(self, shown: int) -> int:
        return min(len(self.summary.items), shown)

    def replay_scene(self, scene: Scene, step: int) -> Scene:
        summary, caption = self.summary, "No structures yet: every edge is an error."
        glyphs = [glyph for glyph in scene.glyphs if glyph.item is None or glyph.item < step]
        ids = {glyph.id for glyph in glyphs}
        links = [link for link in scene.links if link.source in ids and link.target in ids]
        if step:
            caption = (
                f"Step {step} of {len(summary.items):,}: {naming.describe(summary, step - 1)} "
                f"saves {number(summary.columns['bits_saved'][step - 1])} bits."
            )
        return replace(scene, glyphs=glyphs, links=links, caption=caption)

    def replay_bars(self, step: int) -> str:
        return bars_html([self._bits_after(0, "Before"), self._bits_after(step, "Now")])

    def score_details(self, brief: bool = False) -> str:
        bars = [self._bits_after(0, "Before"), self._bits_after(len(self.summary.items), "After")]
        return render("bits", bars=bars_html(bars), metrics=self.summary.metrics, brief=brief)

    def _bits_after(self, step: int, title: str) -> Bar:
        model, error = (
            self.summary.columns[part][step - 1] if step else self.summary.metrics[f"plain_{part}"]
            for part in ("model_bits", "error_bits")
        )
        total = round(model + error)  # the parts must add up as they are shown
        text = f"{total:,} bits = {round(model):,} model + {total - round(model):,} error"
        return Bar(title, (model, error), text)
