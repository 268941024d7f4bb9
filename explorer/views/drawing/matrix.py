"""The whole adjacency matrix, ordered by the summary. Any window of it is drawn at full detail."""

import base64
import io
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np
from PIL import Image, ImageColor

from explorer.compiled import parallel_map
from explorer.graph.index import least
from explorer.summaries.base import Summary
from explorer.summaries.items import Kind
from explorer.views import naming
from explorer.views.drawing import charts
from explorer.views.drawing.matrix_kernels import count_pixels, first_places
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.selection import item_id, node_id

PIXELS = 560
OUTLINES = 60
INK = "#5b7bb4"
_EDGES_PER_TASK, _MOST_TASKS = 1_000_000, 16
Span = tuple[float, float]
Side = tuple[int, int, int]
"""Of a window: its first place, its end, and the places in a pixel."""


@dataclass(frozen=True, eq=False)
class Matrix:
    PREPARED: ClassVar = [f"matrix.{n}" for n in ("node_order", "_places", "_runs", "_whole")]

    summary: Summary

    @cached_property
    def node_order(self) -> tuple[np.ndarray, np.ndarray]:
        """The nodes item by item, and the item that each is placed with (-1 for the rest).

        A node goes with its first item. Stars come last, or they would take all the nodes.
        """
        items, graph = self.summary.items, self.summary.graph
        turns = np.argsort(items.kinds == Kind.STAR, kind="stable")
        nodes, homes = first_places(items.starts, items.members, turns, graph.node_count)
        is_left = np.ones(graph.node_count, bool)
        is_left[nodes] = False
        rest = naming.best_known(graph, np.flatnonzero(is_left).astype(np.int32), graph.node_count)
        return np.append(nodes, rest), np.append(homes, np.full(len(rest), -1, np.int32))

    @cached_property
    def _places(self) -> np.ndarray:
        """Of each node, in the order."""
        order = self.node_order[0]
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        return places

    @cached_property
    def _whole(self) -> str:
        side = _side(None, self.summary.graph.node_count)
        return _png(self._counts(side, side))

    @cached_property
    def _latest(self) -> dict[tuple[Side, Side], str]:
        """A selection changes the outlines, and not the image."""
        return {}

    def _image(self, across: Side, down: Side) -> str:
        if across == down == _side(None, self.summary.graph.node_count):
            return self._whole
        if not (image := self._latest.get((across, down))):
            image = _png(self._counts(across, down))
            vars(self)["_latest"] = {(across, down): image}
        return image

    @cached_property
    def _runs(self) -> np.ndarray:
        """Rows (item, first place, end) of the nodes that are placed with each item."""
        homes = self.node_order[1]
        starts = np.flatnonzero(np.diff(homes, prepend=-2))
        runs = np.column_stack([homes[starts], starts, np.append(starts, len(homes))[1:]])
        return runs[runs[:, 0] >= 0]

    def selection_at(self, x: float, y: float) -> str:
        """The item of the point's row or column; where neither has one, the row's node."""
        order, homes = self.node_order
        row, column = np.clip([y, x], 0, len(order) - 1).astype(int)
        home = max(homes[row], homes[column])
        return item_id(home) if home >= 0 else node_id(order[row])

    def figure(self, across: Span | None, down: Span | None, selected: int | None) -> charts.Figure:
        n = self.summary.graph.node_count
        sides = _side(across, n), _side(down, n)
        (left, right, x_step), (top, bottom, y_step) = sides
        image = {
            "type": "image",
            "source": self._image(*sides),
            "x0": left + x_step / 2,
            "dx": x_step,
            "y0": top + y_step / 2,
            "dy": y_step,
            "hoverinfo": "none",
        }
        layout = {
            "xaxis": self._axis(left, right) | {"range": [left, right], "side": "top"},
            "yaxis": self._axis(top, bottom) | {"range": [bottom, top], "scaleanchor": "x"},
            "shapes": self._outlines(max(left, top), min(right, bottom), selected),
            "margin": {"l": 40, "r": 12, "t": 28, "b": 12},
        }
        return charts.figure([image], layout)

    def _counts(self, across: Side, down: Side) -> np.ndarray:
        """It reads the edges of the window's rows, on every core."""
        graph, places = self.summary.graph, self._places
        shape = [len(range(*side)) for side in (down, across)]

        def count(nodes: tuple[int, int]) -> np.ndarray:
            counts = np.zeros(shape, np.uint32)
            count_pixels((graph.indptr, graph.indices), places, nodes, down, across, counts)
            return counts

        tasks = min(1 + graph.edge_count // _EDGES_PER_TASK, _MOST_TASKS)
        bounds = np.linspace(0, graph.node_count, tasks + 1).astype(int).tolist()
        return np.sum(parallel_map(count, pairwise(bounds)), 0)

    def _axis(self, start: int, end: int) -> charts.Figure:
        axis: charts.Figure = {"showgrid": False, "constrain": "domain", "mirror": True}
        if end - start <= 45:
            names = self.summary.graph.names_of(self.node_order[0][start:end])
            ticks = (np.arange(start, end) + 0.5).tolist()
            axis |= {"tickvals": ticks, "ticktext": [charts.text(name) for name in names]}
        return axis

    def _outlines(self, start: int, end: int, selected: int | None) -> list[charts.Figure]:
        """The largest items in the window, and the selected one."""
        items, firsts, lasts = self._runs.T
        keys = np.where(items == selected, -np.inf, firsts - lasts)
        seen = np.flatnonzero((lasts > start) & (firsts < end))
        runs = self._runs[seen[least(keys[seen], OUTLINES)]]
        shapes = []
        for item, first, last in runs.tolist():
            colour = GLYPH_STYLES[self.summary.items.kind(item).key].colour
            shape = {"type": "rect", "x0": first, "x1": last, "y0": first, "y1": last}
            shape["line"] = {"color": colour, "width": 3.5 if item == selected else 1.2}
            shapes.append(shape)
        return shapes


def _side(span: Span | None, n: int) -> Side:
    low, high = sorted(span or (0, n))
    start = int(np.clip(low, 0, max(n - 1, 0)))
    end = int(np.clip(np.ceil(high), start + 1, max(n, 1)))
    return start, end, -(-(end - start) // PIXELS)


def _png(counts: np.ndarray) -> str:
    """Edges as ink on a clear ground, which suits both themes. One edge alone still shows."""
    strength = np.log1p(counts) / np.log1p(max(counts.max(), 1))
    alpha = np.where(counts > 0, 40 + 215 * strength, 0).astype(np.uint8)
    image = Image.fromarray(alpha).convert("P")
    image.putpalette(ImageColor.getrgb(INK) * 256)
    content = io.BytesIO()
    image.save(content, "PNG", transparency=bytes(range(256)), compress_level=1)
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
