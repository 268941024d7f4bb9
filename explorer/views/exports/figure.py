"""The figure for a paper, as SVG and as PDF."""

from dataclasses import replace

import numpy as np

from explorer.phrases import whole_names
from explorer.views.drawing.figure import SizeKey, scene_svg
from explorer.views.drawing.scene import Scene
from explorer.views.exports.pdf import pdf_of
from explorer.views.exports.subject import Subject
from explorer.views.reports import ranking
from explorer.views.selection import item_id
from explorer.views.shapes import view_of


def figure_svg(subject: Subject, titled: bool = True) -> str:
    heading = subject.title * titled
    view, picture, scene = subject.view, subject.picture, whole_scene(subject)
    if scene.colour_key and picture.colour:
        scene = replace(scene, caption=f"{scene.caption} Colours show “{picture.colour}”.")
    if scene.window:  # it shows its open groups in place, and they lie within one another
        return scene_svg(scene, heading, width_mm=subject.width_mm)
    is_open = {glyph.id for glyph in scene.glyphs if glyph.opened}
    titles = item_titles(subject, [item for item in picture.opened if item_id(item) in is_open])
    title, values = view.sized_by()
    items = {glyph.item for glyph in scene.glyphs if glyph.item is not None}
    sizes = SizeKey(title, {item_id(item): float(values[item]) for item in items})
    return scene_svg(scene, heading, titles, sizes, subject.width_mm)


def figure_pdf(subject: Subject) -> bytes:
    return pdf_of(figure_svg(subject))


def item_titles(subject: Subject, items: list[int]) -> dict[int, str]:
    with whole_names():
        rows = ranking.rows(subject.view, subject.notebook, np.array(items, int))
    return {row["item"]: f"#{row['rank']} {row['type']}: {row['description']}" for row in rows}


def whole_scene(subject: Subject) -> Scene:
    """The scene as it is on the canvas, with the names that are cut short there written out."""
    view, picture = subject.view, subject.picture
    scene = picture.scene(view, subject.notebook, subject.findings)
    texts = [own.label for own in scene.glyphs] + [own.label for own in scene.links]
    if not any("…" in text for text in texts + [text for _, text in scene.colour_key]):
        return scene
    with whole_names():  # on a view of its own, since views remember what they drew
        fresh = view_of(view.summary, replace(view.graph, attributes=view.whole_attributes))
        whole = picture.scene(fresh, subject.notebook, subject.findings)
    labels = {glyph.id: glyph.label for glyph in whole.glyphs}
    along = {(link.source, link.target): link.label for link in whole.links}
    return replace(
        scene,
        glyphs=[replace(g, label=labels.get(g.id, g.label)) for g in scene.glyphs],
        links=[replace(k, label=along.get((k.source, k.target), k.label)) for k in scene.links],
        colour_key=whole.colour_key,
    )
