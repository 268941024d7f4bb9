"""The picture of patterns: each is drawn in a circle, which opens to show its instances."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from explorer.phrases import shorten
from explorer.summaries.arcs.patterns import PatternSummary
from explorer.views.drawing.glyphs import Framing, item_glyph, node_glyphs, shown_of
from explorer.views.drawing.layout import arrange, place_labels
from explorer.views.drawing.scene import Drawing, Glyph, Link, Scene
from explorer.views.drawing.styles import CATEGORY_COLOURS, GLYPH_STYLES
from explorer.views.shapes.arcs import ArcView

RADIUS = 95.0
MOST_INSTANCES = 9
MOST_NODES = 120


class View(ArcView):
    summary: PatternSummary

    def draw(self, framing: Framing) -> Scene:
        """The circles alone, by rank. `with_opened` draws in them, open or not."""
        summary = self.summary
        shown = framing.choose(np.arange(len(summary.items))).tolist()
        spots = _grid(len(shown)) * 2.2 * RADIUS
        glyphs = [
            item_glyph(summary, item, RADIUS)
            .but(label=f"#{item + 1}, {self.how_often(item)}")
            .at(spot)
            for item, spot in zip(shown, spots, strict=True)
        ]
        caption = (
            f"Showing {shown_of(len(shown), len(summary.items), summary.NOUN)}. Open one to see "
            "its instances."
        )
        key = [(c, shorten(label)) for label, c in self.colours.items() if c in CATEGORY_COLOURS]
        return Scene(place_labels(glyphs), [], caption, key)

    def with_opened(self, scene: Scene, items: Collection[int]) -> Scene:
        circles, glyphs, links = [], [], []
        for circle in scene.glyphs:
            draw = instances if circle.item in items else diagram
            (circle, *inside), own = draw(self.summary, circle, self.colours)
            circles.append(circle)
            glyphs += inside
            links += own
        glyphs.sort(key=lambda glyph: glyph.style == "link_type")  # nodes get their labels first
        return replace(scene, glyphs=place_labels(circles + glyphs), links=links)

    def contents(self, glyph: Glyph, on_canvas: dict[int, str]) -> Drawing:
        return diagram(self.summary, glyph, self.colours)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Of the labels of plain nodes."""
        summary = self.summary
        rows = zip(chain(*summary.node_labels), chain(*summary.nested), strict=True)
        labels = dict.fromkeys(label for label, inner in rows if inner < 0)
        colours = dict(zip(labels, CATEGORY_COLOURS, strict=False))
        if palette := self.colours_by(self.built_from()):
            colours = {value: colour for (value,), colour in palette.items()}
        return {label: colours.get(label, GLYPH_STYLES["node"].colour) for label in labels}

    def built_from(self) -> Collection[str]:
        return [self.summary.options.get("label_by", "")]

    def how_often(self, item: int) -> str:
        return f"found {self.summary.columns['instances'][item]:,} times"

    def sentence(self, item: int) -> str:
        often = self.how_often(item).capitalize()
        return f"{often}, with no node shared: {self.links_in_words(item)}."

    def links_in_words(self, item: int) -> str:
        summary = self.summary
        labels, names = summary.node_labels[item], (*summary.graph.links.type_names, "")
        tip = "→" if summary.has_direction else "–"
        counts = Counter(
            f"{labels[a]} {f'–{names[t]}' if names[t] else ''}{tip} {labels[b]}"
            for a, b, t in summary.pattern_links[item]
        )
        return "; ".join(link + f" ({n} such)" * (n > 1) for link, n in counts.items())


def diagram(summary: PatternSummary, circle: Glyph, colours: dict[str, str]) -> Drawing:
    """The circle, then the pattern's labelled nodes. Each stands for one of the first instance."""
    item, graph = circle.item, summary.graph
    assert item is not None
    labels, nested = summary.node_labels[item], summary.nested[item]
    pairs = [(a, b) for a, b, _ in summary.pattern_links[item]]
    spots = complex(circle.x, circle.y) + 0.8 * circle.radius * _spots(len(labels), pairs)
    widths = [1 if inner < 0 else summary.instances(inner).shape[1] for inner in nested]
    examples = summary.instances(item)[0, np.cumsum(widths) - widths]
    glyphs = []
    for at, (label, name) in enumerate(zip(labels, graph.names_of(examples), strict=True)):
        is_plain = nested[at] < 0
        glyph = Glyph(
            f"{circle.id}-part-{at}",
            "node" if is_plain else "pattern",
            circle.radius * (0.06 if is_plain else 0.09),
            shorten(label),
            f"{label}\n{'such as' if is_plain else 'such as the one with'} {name}",
            item=item,
            node=int(examples[at]),
            colour=colours.get(label),
        )
        glyphs.append(glyph.at(spots[at]))

    links, parallel, drawn = [], Counter(map(frozenset, pairs)), Counter[frozenset[int]]()
    for at, (a, b, type_) in enumerate(summary.pattern_links[item]):
        source = glyphs[a].id
        if type_ >= 0:  # a link has no label of its own, so it passes through a labelled dot
            pair, name = frozenset((a, b)), graph.links.type_names[type_]
            aside = 0.3j * (drawn[pair] - (parallel[pair] - 1) / 2)
            drawn[pair] += 1
            start, end = spots[min(a, b)], spots[max(a, b)]
            dot = Glyph(f"{circle.id}-link-{at}", "link_type", 4, shorten(name), name, item=item)
            glyphs.append(dot.at(start + (end - start) * (0.5 + aside)))
            links.append(Link(source, dot.id, "step", 1.4))
            source = dot.id
        links.append(Link(source, glyphs[b].id, "step", 1.4, arrow=summary.has_direction))
    return [replace(circle, opened=True), *glyphs], links


def instances(summary: PatternSummary, circle: Glyph, colours: dict[str, str]) -> Drawing:
    """The circle, then the first instances with their own nodes, all laid out alike."""
    item = circle.item
    assert item is not None
    every, rows = summary.instances(item), summary.rows_of(item)
    shown = every[: np.clip(MOST_NODES // every.shape[1], 1, MOST_INSTANCES), :MOST_NODES]
    place = {node: at for at, node in enumerate(shown.ravel().tolist())}
    drawn = np.flatnonzero(np.isin(summary.arcs[rows], shown).all(1)) + rows.start
    pairs = [(place[u], place[v]) for u, v in summary.arcs[drawn].tolist()]
    size, cell = shown.shape[1], 1.45 * circle.radius / math.ceil(math.sqrt(len(shown)))
    shape = _spots(size, [pair for pair in pairs if max(pair) < size])
    spots = complex(circle.x, circle.y) + cell * np.add.outer(_grid(len(shown)), 0.38 * shape)
    labels = _spelt_out(summary, item)[:size] * len(shown)
    nodes = node_glyphs(summary.graph, shown.ravel(), cell * min(0.05, 0.15 / size**0.5))
    glyphs = [
        g.but(id=f"{circle.id}-{g.id}", item=item, colour=colours[label]).at(spot)
        for g, label, spot in zip(nodes, labels, spots.ravel(), strict=True)
    ]
    links = [
        Link(glyphs[a].id, glyphs[b].id, "step", 1.2, name or "", summary.has_direction)
        for (a, b), name in dict(zip(pairs, summary.type_names(drawn), strict=True)).items()
    ]
    label = f"#{item + 1}: {shown_of(len(shown), len(every), 'instance')}"
    return [replace(circle, opened=True, label=label), *glyphs], links


def _spelt_out(summary: PatternSummary, item: int) -> list[str]:
    """The label of each node of an instance."""
    own = zip(summary.node_labels[item], summary.nested[item], strict=True)
    return [
        x for label, inner in own for x in ([label] if inner < 0 else _spelt_out(summary, inner))
    ]


def _grid(count: int) -> np.ndarray:
    """Spots one unit apart about the origin, row by row."""
    row, column = np.divmod(np.arange(count), max(math.ceil(math.sqrt(count)), 1))
    return column - column.max(initial=0) / 2 + 1j * (row - row.max(initial=0) / 2)


def _spots(count: int, pairs: list[tuple[int, int]]) -> np.ndarray:
    """A small graph's layout in the unit circle."""
    dots = [Glyph(str(at), "node", 14, "", "") for at in range(count)]
    links = [Link(str(a), str(b), "edge") for a, b in pairs]
    spots = np.array([complex(g.x, g.y) for g in arrange(dots, links, labelled=0, evenness=0.55)])
    spots -= complex(spots.real.min() + spots.real.max(), spots.imag.min() + spots.imag.max()) / 2
    return spots / np.abs(spots).max()
