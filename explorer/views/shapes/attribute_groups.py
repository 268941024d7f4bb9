"""Kinds of node: their groups, and how widely each link between them holds."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from explorer.phrases import counted, percent, shorten
from explorer.summaries.attribute_groups import AttributeGroupSummary
from explorer.views import naming
from explorer.views.drawing.glyphs import Framing, item_glyph, shown_of
from explorer.views.drawing.layout import arrange, place_labels, radii_by_area
from explorer.views.drawing.links import participation_link, strongest_pairs
from explorer.views.drawing.scene import Glyph, Link, Scene
from explorer.views.shapes import supernodes
from explorer.views.shapes.supernodes.picture import kind_colours, rolled_up, with_partners

_TOLD = 3
_MOST_LINKS = 30
_UNCROWDED_LINKS = 12


class View(supernodes.View):
    summary: AttributeGroupSummary

    def draw(self, framing: Framing) -> Scene:
        summary = self.summary
        between = summary.blocks[summary.blocks[:, 0] != summary.blocks[:, 1]]
        shown = with_partners(summary, framing)
        sizes = summary.items.sizes[shown]
        colours, key = kind_colours(summary, shown, self.colours_by(summary.values))
        radii = radii_by_area(sizes, least=8, most=min(46, 14 * np.sqrt(sizes.max(initial=1))))
        glyphs = [_glyph(summary, *own) for own in zip(shown.tolist(), radii, colours, strict=True)]
        links = _links(summary, shown)
        caption = (
            f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)} and "
            f"{shown_of(len(links), len(between), 'link')} between groups. A link's participation "
            "is the share of its two groups' nodes that have a neighbour in the other."
        )
        rest, leads = rolled_up(summary, shown)
        links += leads
        return Scene(place_labels(arrange(glyphs + rest, links)), links, caption, key)

    def claims_pairs(self, item: int) -> bool:
        return False  # a link says that members have some neighbour in a group, and not which

    def built_from(self) -> Collection[str]:
        return self.summary.values

    def sentence(self, item: int) -> str:
        """The links that most of its members have."""
        summary, size = self.summary, self.summary.items.sizes[item]
        rows = summary.relations.rows[summary.relations.rows[:, 0] == item]
        if not len(rows):
            return self.edge_sentence(item)
        facts: list[str] = []
        for _, other, type_, count, _ in rows[np.argsort(-rows[:, 3], kind="stable")[:_TOLD]]:
            by = f" by “{shorten(summary.edge_types[type_], 30)}”" if summary.edge_types else ""
            whom = "within the group" if other == item else f"to {naming.reference(summary, other)}"
            verb = "" if facts else " is linked" if count == 1 else " are linked"
            facts.append(("all" if count == size else f"{count:,}") + f"{verb} {whom}{by}")
        facts += [f"and {counted(len(rows) - _TOLD, 'more link')}"] * (len(rows) > _TOLD)
        if size == 1:
            return f"Its one node {'; '.join(fact.removeprefix('all ') for fact in facts)}."
        return f"Of its {size:,} nodes, {'; '.join(facts)}."

    def switches(self) -> dict[str, str]:
        return {}


def _glyph(summary: AttributeGroupSummary, item: int, radius: float, colour: str) -> Glyph:
    glyph, rows = item_glyph(summary, item, radius), summary.relations.rows
    own = np.flatnonzero((rows[:, 0] == item) & (rows[:, 1] == item))
    within = [f"Within the group, {_participation(summary, row)}" for row in own[:4]]
    name = naming.describe(summary, item) if len(summary.items) <= 7 else summary.kind_title(item)
    return replace(
        glyph,
        label=shorten(f"#{item + 1} {name}", 36),
        tooltip="\n".join([glyph.tooltip, *within]),
        colour=colour,
        shade=0.8,
    )


def _participation(summary: AttributeGroupSummary, row: int) -> str:
    type_ = summary.relations.rows[row, 2]
    by = f" by {shorten(summary.edge_types[type_], 30)}" if summary.edge_types else ""
    return f"{percent(summary.relations.participation[row])} take part{by}"


def _links(summary: AttributeGroupSummary, shown: np.ndarray) -> list[Link]:
    """One for each pair of groups, drawn as its strongest edge type."""
    found, sizes = summary.relations, summary.items.sizes
    ends = found.rows[:, :2]
    between = np.flatnonzero((ends[:, 0] < ends[:, 1]) & np.isin(ends, shown).all(1))
    by_pair: dict[tuple[int, int], list[int]] = {}
    for row in between[np.argsort(-found.participation[between], kind="stable")].tolist():
        by_pair.setdefault((int(ends[row, 0]), int(ends[row, 1])), []).append(row)
    bundles = list(by_pair.values())
    if len(bundles) > _MOST_LINKS:
        best = [rows[0] for rows in bundles]
        bundles = [bundles[at] for at in strongest_pairs(ends[best], found.participation[best], 3)]
    links = []
    for place, rows in enumerate(bundles):
        (p, q), share = ends[rows[0]].tolist(), float(found.participation[rows[0]])
        lines = [f"#{p + 1} and #{q + 1}"]
        for row in rows[:4]:
            there, back = found.rows[row, 3:]
            lines.append(
                f"{_participation(summary, row)}: {there:,} of {sizes[p]:,} in #{p + 1}, "
                f"{back:,} of {sizes[q]:,} in #{q + 1}"
            )
        label = percent(share)
        if len(bundles) > _UNCROWDED_LINKS:  # only the strong ones, and not if all say 100%
            label *= bool(share > 0.5 and summary.metrics["delta"] and place < _MOST_LINKS)
        elif summary.edge_types:
            label = f"{shorten(summary.edge_types[found.rows[rows[0], 2]], 14)} {label}"
        links.append(participation_link(p, q, share, "\n".join(lines), label))
    return links
