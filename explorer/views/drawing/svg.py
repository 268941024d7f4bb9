"""Glyphs and links as vector SVG, and the small pictures of legends and cards."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

from explorer.views.drawing.layout import LABEL_GAP
from explorer.views.drawing.scene import FONT_SIZE, Glyph, Link, Scene
from explorer.views.drawing.styles import (
    GLYPH_STYLES,
    LINK_STYLES,
    OTHER_COLOUR,
    PIN_COLOUR,
    fill_opacity,
)

_HALO = 'fill="none" stroke="#fff" stroke-width="3" stroke-linejoin="round" class="halo"'
_KEY_MARKS = {"arrow": "M-1-.1H.2V-.45L1 0L.2.45V.1H-1z", "width": "M-1 0L1-.35V.35z"}
LEAST_MARKED = 20.0
"""On a shorter edge in an opened glyph, an arrowhead or a name would hide the members."""
INK = "#1c2330"
NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
"""The characters that XML has no way to write."""


class LegendEntry(NamedTuple):
    mark: Markup
    """SVG within the square from -1 to 1."""
    title: str
    meaning: str = ""


def icon(mark: str, size: int = 18) -> Markup:
    return Markup(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" '
        f'viewBox="-1 -1 2 2" aria-hidden="true">{mark}</svg>'
    )


@lru_cache(256)
def style_mark(key: str, colour: str | None = None) -> Markup:
    radius = 0.45 if key in ("node", "fringe") else 1.0
    return Markup(_glyph(Glyph("", key, radius, "", "", colour=colour)))


def legend(scene: Scene) -> list[LegendEntry]:
    """What the scene's shapes, lines and colours mean."""
    glyph_styles, styles = {g.style for g in scene.glyphs}, {link.style for link in scene.links}
    grey = OTHER_COLOUR if scene.colour_key or scene.colour_note else None
    entries = [
        LegendEntry(style_mark(key, grey), style.title, style.meaning)
        for key, style in GLYPH_STYLES.items()
        if key in glyph_styles
    ]
    for key, line in LINK_STYLES.items():
        if key in styles:
            dashes = ' stroke-dasharray=".45 .3"' if line.dashed else ""
            mark = f'<path d="M-1 0H1" stroke="{line.colour}" stroke-width=".25"{dashes}/>'
            entries.append(LegendEntry(Markup(mark), line.title))
    for key, title in scene.link_key.items():
        entries.append(LegendEntry(Markup(f'<path d="{_KEY_MARKS[key]}" fill="#8892a6"/>'), title))
    if any(glyph.pinned for glyph in scene.glyphs):
        entries.append(LegendEntry(Markup(_pin_ring(0.8, 0.2)), "Pinned"))
    if scene.colour_note and not scene.colour_key:
        colours = list(dict.fromkeys(glyph.colour for glyph in scene.glyphs if glyph.colour))
        spots = zip(colours, ((-0.5, 0.4), (0.5, 0.4), (0, -0.45)), strict=False)
        dots = (
            Markup('<circle r=".45" fill="{}" cx="{}" cy="{}"/>').format(c, *xy) for c, xy in spots
        )
        entries.append(LegendEntry(Markup().join(dots), scene.colour_note))
    swatch = Markup('<circle r=".7" fill="{}"/>')
    return entries + [LegendEntry(swatch.format(c), title) for c, title in scene.colour_key]


def drawing(glyphs: list[Glyph], links: Iterable[Link], zoom: float | None = 1.0) -> str:
    """The shapes, with the labels that fit at this zoom; with none, if the zoom is None."""
    by_id = {glyph.id: glyph for glyph in glyphs}
    parts = [_glyph(glyph) for glyph in glyphs if glyph.opened]
    parts += [_link(link, by_id[link.source], by_id[link.target]) for link in links]
    closed = [glyph for glyph in glyphs if not glyph.opened]
    parts += [_glyph(glyph, backing=zoom is not None) for glyph in closed]
    parts += [_label(g) for g in glyphs if zoom and g.label and g.label_zoom <= zoom]
    return "\n".join(parts)


def text(words: str, x: float, y: float, attributes: str = "") -> str:
    writable = re.sub(NOT_IN_XML, "\ufffd", words)
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(writable)}</text>'


def haloed(words: str, x: float, y: float, anchor: str) -> str:
    """The halo is a copy behind the text: many programs ignore `paint-order`."""
    anchored = f'text-anchor="{anchor}"'
    return text(words, x, y, f"{anchored} {_HALO}") + text(words, x, y, anchored)


def _glyph(glyph: Glyph, backing: bool = False) -> str:
    style = GLYPH_STYLES[glyph.style]
    colour, outline = glyph.colour or style.colour, glyph.outline or style.outline
    shape = f'<polygon points="{" ".join(map(str, outline))}"' if outline else '<circle r="1"'
    if glyph.opened:
        rim = f'stroke="{colour}" stroke-opacity=".55" stroke-width="{1 / glyph.radius:.4f}"'
        body = f'<circle r="1" fill="{colour}" fill-opacity=".08" {rim}/>'
    elif glyph.slices:
        body = f'{shape} fill="#8892a6" fill-opacity=".35"/>{_pie(glyph)}'
    else:
        body = f'{shape} fill="{colour}" fill-opacity="{fill_opacity(glyph.shade)}"/>{style.emblem}'
    if backing:  # hides the ends of links under a pale glyph
        body = f'{shape} fill="#fff"/>{body}'
    if glyph.pinned:
        body += _pin_ring(1 + 2.5 / glyph.radius, 1.5 / glyph.radius)
    place = f"translate({glyph.x:.2f} {glyph.y:.2f}) scale({glyph.radius:.2f})"
    named = f' data-glyph="{glyph.id}"' if backing else ""
    return f'<g transform="{place}"{named}>{body}</g>'


def _pin_ring(radius: float, width: float) -> str:
    return (
        f'<circle r="{radius:.3f}" fill="none" stroke="{PIN_COLOUR}" stroke-width="{width:.3f}"/>'
    )


def _pie(glyph: Glyph) -> str:
    """Each slice is a dash of a circle whose stroke reaches its centre."""
    radius, start, slices = pie_size(glyph) / 2, 0.0, []
    around = 6.2832 * radius
    for colour, share in glyph.slices:
        slices.append(
            f'<circle r="{radius}" stroke="{colour}" stroke-dashoffset="{-start * around:.4f}" '
            f'stroke-dasharray="{share * around:.4f} {around:.4f}"/>'
        )
        start += share
    return (
        f'<g fill="none" stroke-width="{2 * radius}" transform="rotate(-90)">{"".join(slices)}</g>'
    )


def pie_size(glyph: Glyph) -> float:
    """The pie's share of the glyph's width. It leaves enough of the shape to tell the type."""
    return 0.66 if GLYPH_STYLES[glyph.style].outline else 1.0


def _link(link: Link, source: Glyph, target: Glyph) -> str:
    line = LINK_STYLES[link.style]
    start, end = complex(source.x, source.y), complex(target.x, target.y)
    if source.item is not None and source.node is not None and abs(end - start) < LEAST_MARKED:
        link = link.but(arrow=False, label="", width=min(link.width, 1.0))
    if abs(end - start) > source.radius + target.radius:  # an open glyph would not hide its end
        along = (end - start) / abs(end - start)
        start += along * source.radius * source.opened
        end -= along * target.radius * (target.opened and not link.arrow)
    if link.arrow and start != end:  # a little to one side, so that opposite arrows both show
        aside = 1j * (end - start) / abs(end - start) * (1 + link.width / 2)
        start, end = start + aside, end + aside
    path = f"M{start.real:.2f} {start.imag:.2f}L{end.real:.2f} {end.imag:.2f}"
    if link.arrow and start != end:
        way = (end - start) / abs(end - start)
        tip = end - way * target.radius
        left, right = (tip - way * (4 + link.width) * (1 + side) for side in (0.5j, -0.5j))
        path += f"M{left.real:.1f} {left.imag:.1f}L{tip.real:.1f} {tip.imag:.1f}"
        path += f"L{right.real:.1f} {right.imag:.1f}"
    dashes = ' stroke-dasharray="4 3"' if line.dashed else ""
    middle = (start + end) / 2
    label = link.label and haloed(link.label, middle.real, middle.imag + 4, "middle")
    return (
        f'<path d="{path}" fill="none" stroke="{line.colour}" stroke-width="{link.width}" '
        f'stroke-opacity="{line.opacity}"{dashes}/>{label}'
    )


def _label(glyph: Glyph) -> str:
    reach = glyph.radius + LABEL_GAP
    anchor, dx, dy = {
        "below": ("middle", 0.0, reach + 0.9 * FONT_SIZE),
        "centre": ("middle", 0.0, 0.35 * FONT_SIZE),
        "left": ("end", -reach, 0.35 * FONT_SIZE),
        "right": ("start", reach, 0.35 * FONT_SIZE),
    }[glyph.label_side]
    lines = glyph.label.split("\n")
    dy -= (len(lines) - 1) * FONT_SIZE / 2 * (glyph.label_side != "below")
    return "".join(
        haloed(line, glyph.x + dx, glyph.y + dy + at * FONT_SIZE, anchor)
        for at, line in enumerate(lines)
    )
