"""The timeline under the picture: the log's activity, and when each glyph is active."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.timed import span_of_rows, timed_rows
from explorer.time_phrases import DAY, Clock
from explorer.views.drawing.scene import Scene
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.shapes import SummaryView
from explorer.views.time_axis import TimeAxis, tick_of

MOST_BINS = 170


_TIMELINES: "WeakKeyDictionary[SummaryView, Timeline]" = WeakKeyDictionary()


def timeline_of(view: SummaryView) -> "Timeline | None":
    """None unless the rows have two times. It is kept for as long as the view is."""
    if view not in _TIMELINES and (span := span_of_rows(view.graph)):
        _TIMELINES[view] = Timeline(view.graph, *span)
    return _TIMELINES.get(view)


class Timeline:
    """Of one summary. It remembers the lanes, each of which takes a pass over the rows."""

    def __init__(self, graph: Graph, first: float, last: float) -> None:
        self.rows, self.time = timed_rows(graph, "Timelines")
        self.axis = TimeAxis.over(Clock.of(self.rows), first, last, MOST_BINS, tick_of(self.time))
        self.bins = self.axis.bins(self.time)
        self._lanes: dict[int, list[int]] = {}

    def drawn(self, view: SummaryView, closed: Scene, scene: Scene) -> dict[str, Any]:
        """What `assets/modules/timeline.js` draws, and dims the scene by. The lanes are those of
        the summary's picture with every glyph `closed`."""
        axis, edges = self.axis, self.axis.edges.tolist()
        glyphs = {g.item: g for g in closed.glyphs if g.item is not None and g.node is None}
        lanes = [
            {
                "item": item,
                "label": glyph.label,
                "title": view.type_title(item),
                "colour": glyph.colour or GLYPH_STYLES[glyph.style].colour,
                "counts": self._lane(view, item),
            }
            for item, glyph in sorted(glyphs.items())
        ]
        nodes = np.unique([g.node for g in scene.glyphs if g.node is not None]).astype(np.int64)
        split = view.split_time()
        return {
            "counts": self._counts(slice(None)),
            "starts": [axis.words(time) for time in edges[:-1]],
            "ends": [axis.end_words(time) for time in edges[1:]],
            "ticks": axis.ticks(),
            "unit": axis.clock.duration(axis.width).removeprefix("1 "),
            "zone": axis.clock.zone,
            "split": None if split is None else (split - axis.start) / axis.width,
            "lanes": lanes,
            "nodes": self._active_bins(nodes, view.graph.node_count),
        }

    def _counts(self, entries: np.ndarray | slice) -> list[int]:
        return self.rows.histogram(self.bins[entries], entries, self.axis.count + 1)[:-1].tolist()

    def _lane(self, view: SummaryView, item: int) -> list[int]:
        if item not in self._lanes:
            self._lanes[item] = self._counts(view.lane_entries(item))
        return self._lanes[item]

    def _active_bins(self, nodes: np.ndarray, node_count: int) -> dict[int, str]:
        """For each node, a "1" or a "0" for each bin."""
        if not len(nodes):
            return {}
        place = np.full(node_count, len(nodes), np.int32)
        place[nodes] = np.arange(len(nodes))
        marks = np.full((len(nodes) + 1, self.axis.count + 1), ord("0"), np.uint8)
        for end in (self.rows.source, self.rows.target):
            marks[place[end], self.bins] = ord("1")
        return {
            node: own[:-1].tobytes().decode()
            for node, own in zip(nodes.tolist(), marks, strict=False)
        }

    def period(self, first: int, last: int) -> dict[str, str]:
        """The narrowing options that keep just the rows of these bins."""
        within = self.time[(self.bins >= first) & (self.bins <= min(last, self.axis.count - 1))]
        if not len(within):
            raise UserError("No row lies in that period. Choose a longer one.")
        axis, local = self.axis, self.axis.clock.local
        latest = float(within.max() + self.rows.bin_reach)
        if not axis.clock.dates:
            return {
                "since": repr(float(within.min())).removesuffix(".0"),
                "until": repr(latest).removesuffix(".0"),
            }
        start, end = axis.edges[max(first, 0)], axis.edges[min(last + 1, axis.count)]
        if not axis.width % DAY:
            return {"since": str(local(start).date()), "until": str(local(end - DAY).date())}
        return {"since": str(local(start)), "until": str(local(max(end - 1, latest)))}
