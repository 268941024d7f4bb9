"""Where glyphs go: linked ones near each other, none over another, and room for their labels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import shortest_path

from explorer.views.drawing.layout_kernels import admit_labels, relax_stress, separate_boxes
from explorer.views.drawing.scene import FONT_SIZE, HEIGHT, WIDTH, Glyph, Link, Window

LABEL_HEIGHT = FONT_SIZE + 2
LABEL_GAP = 2.0
SMALL_SCREEN_ZOOM = 0.84
"""Labels are given the room that they need at this zoom, which a laptop's canvas reaches."""
ZOOM_STEP = 1.12
NEVER = 1e6
MOST_ADDED = 12
"""More newcomers than this get a new layout: the gaps of the old one would not do."""
_WAYS = {"below": (0, 1), "left": (-1, 0), "right": (1, 0), "centre": (0, 0)}


@lru_cache(4096)
def label_width(label: str) -> float:
    """An estimate, on the generous side."""
    return max(sum(map(_ems, line)) for line in label.split("\n")) * FONT_SIZE + 2


def _ems(letter: str) -> float:
    """East Asian letters are square. Linux's usual font has wide digits."""
    if ord(letter) > 0x2E7F:
        return 1.0
    return 0.68 if letter.isupper() else 0.64 if letter in "+0123456789" else 0.56


def label_height(label: str) -> float:
    return LABEL_HEIGHT + FONT_SIZE * label.count("\n")


def radii_by_area(
    sizes: np.ndarray, least: float = 8.0, most: float = 46.0, ink: float = 0.15
) -> np.ndarray:
    """Radii whose areas follow the sizes, and cover at most the share `ink` of the frame."""
    if not len(sizes):
        return np.empty(0)
    scale = min(most**2 / sizes.max(), ink * WIDTH * HEIGHT / (np.pi * sizes.sum()))
    return np.maximum(np.sqrt(scale * sizes), least)


def arrange(
    glyphs: list[Glyph],
    links: list[Link],
    *,
    labelled: int = 40,
    evenness: float = 0.6,
    start: np.ndarray | None = None,
    settled: Sequence[Glyph] = (),
) -> list[Glyph]:
    """The glyphs in their places. The first `labelled` get room for a label.

    `evenness`, from 0 to 1, trades true distances for an evenly filled frame. Glyphs with a
    `start` only move apart. Those that are `settled` stay, if the others are few.
    """
    if not glyphs:
        return []
    radius = np.array([glyph.radius for glyph in glyphs])
    half = np.column_stack([radius, radius]) + 1.5
    below = np.zeros(len(glyphs))
    heights = np.array([label_height(glyph.label) for glyph in glyphs[:labelled]])
    below[:labelled] = (heights + LABEL_GAP) / SMALL_SCREEN_ZOOM / 2
    widths = np.array([label_width(g.label) / SMALL_SCREEN_ZOOM / 2 for g in glyphs[:labelled]])
    half[:labelled, 0] = np.maximum(half[:labelled, 0], widths + 1.5)
    half[:, 1] += below

    if settled and len({g.id for g in glyphs} - {g.id for g in settled}) <= MOST_ADDED:
        return _added(glyphs, links, {g.id: g for g in settled}, half, below)
    frame = np.array([WIDTH, HEIGHT])
    if start is None:
        frame *= min(0.4 + len(glyphs) / 20, 1.0)  # a handful should not flee to the corners
        start = _evened(stress_positions(_distances(glyphs, links)), evenness)
        start *= frame - 2 * half.mean(0)
    xy = np.array(start, np.float64, order="C")
    while not separate_boxes(xy, half, frame, 150):
        frame *= 1.04
        xy *= 1.04
    xy[:, 1] -= below
    return [g.but(x=x, y=y) for g, (x, y) in zip(glyphs, xy.round(1).tolist(), strict=True)]


def _added(
    glyphs: list[Glyph],
    links: list[Link],
    settled: dict[str, Glyph],
    half: np.ndarray,
    below: np.ndarray,
) -> list[Glyph]:
    """Each newcomer goes to a gap near the glyphs that it is linked to."""
    placed = {
        i: glyph.but(x=old.x, y=old.y, radius=_steady(glyph.radius, old.radius))
        for i, glyph in enumerate(glyphs)
        if (old := settled.get(glyph.id))
    }
    for i, glyph in enumerate(glyphs):
        if i in placed:
            continue
        ends = {
            end for link in links if glyph.id in (own := (link.source, link.target)) for end in own
        }
        others = list(placed)
        boxes = np.array([(g.x, g.y + below[j]) for j, g in placed.items()]).reshape(-1, 2)
        is_linked = np.array([g.id in ends for g in placed.values()], bool)
        discs = np.array([(g.x, g.y + below[i], g.radius + glyph.radius) for g in placed.values()])
        x, y = _gap(boxes, half[others] + half[i], discs.reshape(-1, 3), boxes[is_linked])
        placed[i] = glyph.but(x=round(x, 1), y=round(y - below[i].item(), 1))
    return [placed[i] for i in range(len(glyphs))]


def _steady(radius: float, before: float) -> float:
    """A change that nobody could see would still have the canvas draw the glyph anew."""
    return before if abs(radius / before - 1) < 0.01 else radius


def _gap(boxes: np.ndarray, reach: np.ndarray, discs: np.ndarray, near: np.ndarray) -> list[float]:
    """A point in no disc: if it can be, out of each box's reach, and among the boxes."""
    low, high = boxes.min(0, initial=0), boxes.max(0, initial=0)
    margin = discs[:, 2].max(initial=0) + LABEL_HEIGHT * 3  # so the corners are always free
    xs, ys = np.linspace(low - margin, high + margin, 70).T
    across, down = (
        np.maximum(reach[:, axis] - abs(own[:, None] - boxes[:, axis]), 0)
        for axis, own in enumerate((xs, ys))
    )
    points = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
    cost = across @ down.T + 30 * abs(points - points.clip(low, high)).sum(-1)
    cost += np.linalg.norm(points - (near.mean(0) if len(near) else low), axis=-1)
    apart = (xs[:, None, None] - discs[:, 0]) ** 2 + (ys[:, None] - discs[:, 1]) ** 2
    cost[(apart < (discs[:, 2] + 2) ** 2).any(-1)] = np.inf
    return points.reshape(-1, 2)[cost.argmin()].tolist()


def place_labels(glyphs: list[Glyph]) -> list[Glyph]:
    """Give each label the zoom from which it covers no glyph and no earlier label."""
    labels, discs = np.empty((len(glyphs), 6)), np.empty((len(glyphs), 4))
    for i, glyph in enumerate(glyphs):
        across, down = label_width(glyph.label) / 2, label_height(glyph.label) / 2
        dx, dy = _WAYS[glyph.label_side]
        anchor = glyph.x + dx * glyph.radius, glyph.y + dy * glyph.radius
        labels[i] = *anchor, dx * (across + LABEL_GAP), dy * (down + LABEL_GAP), across, down
        # Text may run over a small dot, or a drawing of many nodes would have no labels at all.
        avoided = 0.0 if glyph.opened or 2 < glyph.radius < 5 else 0.85 * glyph.radius
        discs[i] = glyph.x, glyph.y, avoided, 3.5 / glyph.radius
    zooms = np.where([glyph.keeps_label for glyph in glyphs], 0.0, NEVER)
    for zoom in SMALL_SCREEN_ZOOM * ZOOM_STEP ** np.arange(44):
        admit_labels(labels, discs, zooms, zoom, NEVER)
    for closer, zoom in pairwise(SMALL_SCREEN_ZOOM / ZOOM_STEP ** np.arange(9)):
        admit_labels(labels, discs, zooms, zoom, closer)
    return [g.but(label_zoom=z) for g, z in zip(glyphs, zooms.round(3).tolist(), strict=True)]


def labelled_at(glyphs: list[Glyph], wanted: list[str], window: Window) -> list[Glyph]:
    """For zooms near the window's: the glyphs with these ids get their labels, in this order.

    Labels keep clear of each other only, as they lie across groups.
    """
    by_id = {glyph.id: glyph for glyph in glyphs}
    named = [by_id[own] for own in dict.fromkeys(wanted)]
    # The text may be bold.
    half = np.array([(0.54 * label_width(g.label), label_height(g.label) / 2) for g in named])
    ways = np.array([_WAYS[glyph.label_side] for glyph in named])
    zooms, middles = np.zeros(len(named)), np.empty((len(named), 2))
    for i, glyph in enumerate(named):
        middles[i] = (glyph.x, glyph.y) + ways[i] * (glyph.radius + half[i] / window.zoom)
        clear = ((half[:i] + half[i]) / (abs(middles[:i] - middles[i]) + 1e-12)).min(1)
        zooms[i] = clear[zooms[:i] < clear].max(initial=0)
    zoom_of = {glyph.id: zoom for glyph, zoom in zip(named, zooms.round(3).tolist(), strict=True)}
    return [glyph.but(label_zoom=zoom_of.get(glyph.id, NEVER)) for glyph in glyphs]


def _distances(glyphs: list[Glyph], links: list[Link]) -> np.ndarray:
    """Path lengths over the links. Links between busy glyphs are longer, which opens up cores."""
    index = {glyph.id: i for i, glyph in enumerate(glyphs)}
    linked = np.zeros((len(glyphs), len(glyphs)), np.float32)
    for link in links:
        i, j = index[link.source], index[link.target]
        linked[i, j] = linked[j, i] = i != j
    degree = linked.sum(1)
    apart = np.minimum.outer(degree, degree) - linked @ linked
    distance = shortest_path(linked * np.sqrt(np.maximum(apart, 1)), "D", directed=False)
    reachable = np.isfinite(distance)
    typical = distance[reachable & (distance > 0)]
    distance[~reachable] = np.quantile(typical, 0.75) + 1 if len(typical) else 1
    return np.ascontiguousarray(distance, np.float64)


def stress_positions(distance: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    xy = rng.random((len(distance), 2))
    pairs = np.column_stack(np.triu_indices(len(distance), 1))
    relax_stress(xy, distance, pairs[rng.permutation(len(pairs))], 25)
    xy -= xy.mean(0)
    # The long axis goes across.
    return xy @ np.linalg.eigh(xy.T @ xy)[1][:, ::-1]


def _evened(xy: np.ndarray, evenness: float) -> np.ndarray:
    """Within the unit square about the origin, part of the way to evenly spaced coordinates."""
    scaled = (xy - xy.min(0)) / np.maximum(np.ptp(xy, axis=0), 1e-9)
    ranks = xy.argsort(0).argsort(0) / max(len(xy) - 1, 1)
    return (1 - evenness) * scaled + evenness * ranks - 0.5
