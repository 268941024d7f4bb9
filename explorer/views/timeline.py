"""The timeline under the picture: the log's activity, and when each glyph is active."""

from typing import Any, NamedTuple

import numpy as np

from explorer.answers import answers_of, kept
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.rows import Rows
from explorer.graph.timed import span_of_rows, timed_rows
from explorer.time_phrases import DAY, Clock
from explorer.views.drawing.scene import Scene
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.shapes import SummaryView
from explorer.views.time_axis import TimeAxis, tick_of

MOST_BINS = 170


class Activity(NamedTuple):
    """Of a whole log."""

    axis: tuple[float, float, int]
    """Its start, the width of a bin, and their number."""
    bins: np.ndarray
    """Of each entry."""
    counts: list[int]


@kept
def activity(graph: Graph) -> Activity | None:
    if not (span := span_of_rows(graph)):
        return None
    rows, time = timed_rows(graph, "Timelines")
    axis = TimeAxis.over(Clock.of(rows), *span, MOST_BINS, tick_of(time))
    bins = axis.bins(time)
    return Activity(
        (axis.start, axis.width, axis.count), bins, _counts(rows, bins, slice(None), axis.count)
    )


def _counts(rows: Rows, bins: np.ndarray, entries: np.ndarray | slice, count: int) -> list[int]:
    return rows.histogram(bins[entries], entries, count + 1)[:-1].tolist()


def timeline_of(view: SummaryView) -> "Timeline | None":
    """None unless the rows have two times."""
    whole = activity(view.graph)
    return whole and Timeline(view.graph, whole)


class Timeline:
    def __init__(self, graph: Graph, whole: Activity) -> None:
        self.rows, self.time = timed_rows(graph, "Timelines")
        self.axis = TimeAxis(Clock.of(self.rows), *whole.axis)
        self.bins, self.counts = whole.bins, whole.counts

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
            "counts": self.counts,
            "starts": [axis.words(time) for time in edges[:-1]],
            "ends": [axis.end_words(time) for time in edges[1:]],
            "ticks": axis.ticks(),
            "unit": axis.clock.duration(axis.width).removeprefix("1 "),
            "zone": axis.clock.zone,
            "split": None if split is None else (split - axis.start) / axis.width,
            "lanes": lanes,
            "nodes": self._active_bins(nodes),
        }

    def _lane(self, view: SummaryView, item: int) -> list[int]:
        lanes = answers_of(view).setdefault("lanes", {})
        if item not in lanes:
            lanes[item] = _counts(self.rows, self.bins, view.lane_entries(item), self.axis.count)
        return lanes[item]

    def _active_bins(self, nodes: np.ndarray) -> dict[int, str]:
        """For each of these ascending nodes, a "1" or a "0" for each bin."""
        if not len(nodes):
            return {}
        place = np.zeros(nodes[-1] + 2, np.int32)
        place[nodes] = np.arange(1, len(nodes) + 1)
        marks = np.full((len(nodes) + 1, self.axis.count + 1), ord("0"), np.uint8)
        entries = self.rows.touching(nodes)
        for end in (self.rows.source, self.rows.target):
            marks[place.take(end[entries], mode="clip"), self.bins[entries]] = ord("1")
        return {
            node: own[:-1].tobytes().decode()
            for node, own in zip(nodes.tolist(), marks[1:], strict=True)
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
