"""A hierarchy: a map to zoom through, and a matrix in the same order."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from markupsafe import Markup

from explorer.answers import kept
from explorer.phrases import counted, number, percent
from explorer.summaries.hierarchy import HierarchySummary
from explorer.views.attributes import Attribute, Numbers
from explorer.views.drawing.glyphs import Framing
from explorer.views.drawing.matrix import Matrix
from explorer.views.drawing.scene import WHOLE, Scene
from explorer.views.html import render
from explorer.views.shapes.base import SummaryView, Wiring
from explorer.views.shapes.hierarchy.atlas import Atlas

_EDGES_AT_ONCE = 10_000_000


class View(SummaryView):
    summary: HierarchySummary
    HAS_TYPE_COLUMN = False

    @cached_property
    def atlas(self) -> Atlas | None:
        return self._atlas if len(self.summary.items) else None

    @cached_property
    def _atlas(self) -> Atlas:
        return Atlas(self.summary, self.names)

    def draw(self, framing: Framing) -> Scene:
        return self._atlas.scene(WHOLE)

    def style_of_kind(self, kind: int) -> str:
        return "group"

    def type_title(self, item: int) -> str:
        holder = self.summary.above[item]
        return "Region" if holder < 0 else f"Part of #{holder + 1}"

    def descriptions(self, items: np.ndarray) -> list[str]:
        """Its name on the map first, so that the two can be matched."""
        names = [self._atlas.name(item).text for item in items.tolist()]
        members = super().descriptions(items)
        return [
            own if _names(own, name) else f"{name} · {own}"
            for name, own in zip(names, members, strict=True)
        ]

    def wiring(self) -> Wiring:
        """The edges between the finest groups, and a link from each group to the one around it."""
        summary = self.summary
        parts, blocks = np.flatnonzero(summary.above >= 0), summary.partition.blocks
        ends = np.vstack(
            [summary.leaf[blocks[:, :2]], np.column_stack([parts, summary.above[parts]])]
        )
        values = {
            "weight": np.append(blocks[:, 2], np.zeros(len(parts))),
            "interaction": ["edges"] * len(blocks) + ["part of"] * len(parts),
        }
        return Wiring(ends + self.graph.node_count, values)

    def explains(self, edges: np.ndarray) -> np.ndarray:
        return self.summary.explains(edges)

    def prepared(self) -> list[str]:
        own = [f"summary.{name}" for name in ("_counted", "_block_lists", "_group_volumes")]
        for item in range(len(self.summary.items)):
            self._atlas.name(item)
            self._atlas.places.circle(item)
        return [*own, "_atlas._names", "_atlas.places._families", "_atlas.places._reach_lists"]

    def claims_pairs(self, item: int) -> bool:
        return False  # it says how many edges a group has with each other, and not which

    def sentence(self, item: int) -> str:
        summary = self.summary
        size, volume, parts = (
            summary.items.sizes[item],
            summary.volumes[item],
            summary.parts_of(item),
        )
        whole = counted(size, "node") + f" in {len(parts)} groups" * bool(len(parts))
        if not volume:
            return f"{whole} with no edges."
        inside, usual = summary.columns["inner_share"][item], volume / (2 * self.graph.edge_count)
        text = (
            f"{whole}. Of {'its' if size == 1 else 'their'} links, {percent(inside)} stay in the "
            f"group, where degrees alone would predict {percent(usual)}."
        )
        # Beside it lie its siblings, and those of each group around it.
        trail = summary.trail(item)
        others = np.setdiff1d(np.flatnonzero(np.isin(summary.above, [-1, *trail[:-1]])), trail)
        ties = self._atlas.places.ties(np.append(item, others))
        ties = ties.take(ties.pairs[:, 0] == 0)
        if not len(ties.pairs):
            return text
        best = ties.strength.argmax()
        other, edges, expected = (
            others[ties.pairs[best, 1] - 1],
            ties.edges[best],
            ties.expected[best],
        )
        return (
            f"{text} Its strongest tie is to #{other + 1} ({self._atlas.name(int(other)).text}): "
            f"{counted(edges, 'edge')}, against {number(expected)} predicted."
        )

    @cached_property
    def colourings(self) -> dict[str, Attribute]:
        own = _measures(self.summary) if self.graph.edge_count else {}
        columns = {title: pa.array(values) for title, values in own.items()}
        derived = {title: Numbers(title, column, column) for title, column in columns.items()}
        return self.attributes | {t: a for t, a in derived.items() if t not in self.attributes}

    def score_details(self, brief: bool = False) -> str:
        """The model's levels, from the top."""
        return Markup(self._levels()) if self.graph.edge_count else ""

    @kept
    def _levels(self) -> str:
        summary, rows = self.summary, []
        blocks, group = summary.partition.blocks, np.arange(len(summary.leaf))
        for level, parent in enumerate([group, *map(np.array, summary.parents)], 1):
            group = parent[group]
            sizes = np.bincount(group, summary.partition.sizes)
            inside = blocks[:, 2] @ (group[blocks[:, 0]] == group[blocks[:, 1]])
            facts = len(sizes), np.median(sizes)
            share = percent(inside / self.graph.edge_count)
            rows.append((f"{level}" + " (finest)" * (level == 1), *map(number, facts), share))
        header = "Level", "Groups", "Median size", "Edges inside"
        return render("table", header=header, rows=rows[::-1])

    @cached_property
    def matrix(self) -> Matrix:
        return _NestedMatrix(self.summary)


def _names(description: str, name: str) -> bool:
    """Whether it begins with this name, or lists it. A shortened one fits by its beginning."""
    wanted = f", {name.rstrip('…')}" + "," * (not name.endswith("…"))
    return wanted.replace(" and ", ", ") in f", {description},".replace(" and ", ", ")


@kept
def _measures(summary: HierarchySummary) -> dict[str, np.ndarray]:
    """For each node, by title. NaN where there is none."""
    graph, rows = summary.graph, summary.graph.rows
    own = {"activity: links per node": graph.degrees.astype(float)}
    if rows is not None and (
        rows.time is not None or max(len(rows), len(rows.source)) > len(graph.links)
    ):
        ends = (
            rows.histogram(end, slice(None), graph.node_count) for end in (rows.source, rows.target)
        )
        own = {"activity: rows per node": np.add(*ends).astype(float)}
    left = np.zeros(graph.node_count)
    for edges in np.array_split(graph.edges, 1 + graph.edge_count // _EDGES_AT_ONCE):
        left += np.bincount(edges[~summary.explains(edges)].ravel(), minlength=len(left))
    return own | {
        "% of links unexplained": 100 * left / np.where(graph.degrees, graph.degrees, np.nan)
    }


class _NestedMatrix(Matrix):
    """Every group of every level is one run of rows, so the outlines nest."""

    summary: HierarchySummary

    @cached_property
    def node_order(self) -> tuple[np.ndarray, np.ndarray]:
        summary = self.summary
        paths = [np.arange(len(summary.leaf))]
        for parent in summary.parents:
            paths.append(np.array(parent)[paths[-1]])
        place = np.argsort(np.lexsort(paths))
        order = np.lexsort((-summary.graph.degrees, place[summary.group]))
        return order, summary.leaf[summary.group[order]]

    @cached_property
    def _runs(self) -> np.ndarray:
        items, place = self.summary.items, np.argsort(self.node_order[0])
        firsts = (
            np.minimum.reduceat(place[items.members], items.starts[:-1]) if len(items) else place
        )
        return np.column_stack([np.arange(len(items)), firsts, firsts + items.sizes])
