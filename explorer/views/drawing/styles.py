"""The shape and colour of each type of glyph and link. The colours are Okabe and Ito's."""

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

Point = tuple[float, float]


class Style(NamedTuple):
    title: str
    meaning: str
    colour: str
    outline: tuple[float, ...] = ()
    """x, y, x, y... within the unit circle; a disc if empty."""
    emblem: str = ""
    """SVG drawn in white over the shape, in the same coordinates."""


class LinkStyle(NamedTuple):
    title: str
    colour: str
    dashed: bool = False
    opacity: float = 0.55


def _ring(radii: Sequence[float], turn: float = -np.pi / 2) -> list[Point]:
    angles = turn + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return [(r * np.cos(a), r * np.sin(a)) for r, a in zip(radii, angles, strict=True)]


def _flat(points: Iterable[Point]) -> tuple[float, ...]:
    return tuple(round(float(value), 3) for point in points for value in point)


def _emblem(dots: Sequence[Point], lines: Iterable[tuple[Point, Point]], dot: float = 0.12) -> str:
    path = "".join(f"M{a[0]:.2f} {a[1]:.2f}L{b[0]:.2f} {b[1]:.2f}" for a, b in lines)
    discs = "".join(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{dot}"/>' for x, y in dots)
    return f'<g fill="#fff"><path d="{path}" stroke="#fff" stroke-width=".05"/>{discs}</g>'


def _arrows(lines: Iterable[tuple[Point, Point]], dots: Sequence[Point] = ()) -> str:
    """An emblem whose lines have heads."""
    strokes = []
    for tail, tip in lines:
        back = complex(tail[0] - tip[0], tail[1] - tip[1])
        barbs = (complex(*tip) + 0.22 * back / abs(back) * np.exp(turn) for turn in (0.6j, -0.6j))
        strokes += [(tail, tip), *(((z.real, z.imag), tip) for z in barbs)]
    return _emblem(dots, strokes).replace('".05"', '".1" stroke-linecap="round"')


def _rounded_box(half_width: float, half_height: float, corner: float) -> tuple[float, ...]:
    arc = _ring([corner] * 20, turn=np.pi / 20)
    x, y = half_width - corner, half_height - corner
    return _flat((px + np.sign(px) * x, py + np.sign(py) * y) for px, py in arc)


def sector(degrees: float, apex_direction: float) -> tuple[float, ...]:
    """A fan's outline, whose tip lies on the unit circle in this direction (radians)."""
    half = np.radians(degrees) / 2
    tip = np.exp(1j * apex_direction)
    rim = tip * (1 - 2 * np.cos(half) * np.exp(1j * np.linspace(-half, half, 9)))
    return _flat((z.real, z.imag) for z in [tip, *rim])


_HEXAGON, _SIX = _flat(_ring([1.0] * 6)), _ring([0.66] * 6)
_K6 = list(combinations(_SIX, 2))
_BOX = _rounded_box(0.76, 0.76, 0.2)
_LEFT, _RIGHT = ([(x, y) for y in (-0.44, 0.0, 0.44)] for x in (-0.42, 0.42))
_K33 = list(product(_LEFT, _RIGHT))
_BEADS = [(-0.66, 0.12), (-0.22, -0.12), (0.22, 0.12), (0.66, -0.12)]
_CORE, _FRINGE = _ring([0.28] * 3), _ring([0.66] * 5)
_SPOKES = list(zip(_CORE * 2, _FRINGE, strict=False))
_TREE = [(0.0, -0.45), (-0.22, -0.02), (0.26, 0.05), (-0.46, 0.32), (-0.02, 0.32)]
_THREE = _ring([0.55] * 3)
_FUNNEL = [(0.0, 0.0), *product((-0.4, 0.4), (-0.26, 0.26))]
_FUNNEL_LINES = list(product(_FUNNEL[:1], _FUNNEL[1:]))
_ARM = [0.3 - 0.3j, *(0.7 + 0.3 * np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 7)))]
_CROSS = [z * np.exp(1j * np.pi * (0.25 + quarter / 2)) for quarter in range(4) for z in _ARM]
_STAR, _PILL = _flat(_ring([1.0, 0.62] * 8)), _rounded_box(1.0, 0.44, 0.44)
_OUTWARD = list(zip(_ring([0.26] * 4), _ring([0.72] * 4), strict=True))
_ACROSS = [((-0.45, y), (0.45, y)) for y in (-0.42, 0.0, 0.42)]
_ROUND = [(a, b) for a, b in zip(_ring([0.6] * 3, -1.3), _ring([0.6] * 3, 0.3), strict=True)]

GLYPH_STYLES = {
    "clique": Style("Clique", "Everyone is linked to everyone.", "#0072b2", _HEXAGON,
                    _emblem(_SIX, _K6)),
    "near_clique": Style("Near-clique", "Most pairs are linked; paler is sparser.", "#3a9fdc",
                         _HEXAGON, _emblem(_SIX, [e for i, e in enumerate(_K6) if i % 3 != 1])),
    "star": Style("Star", "One hub and the nodes linked to it.", "#e69f00",
                  _flat(_ring([1.0, 0.52] * 8)), _emblem([(0.0, 0.0)], [], 0.18)),
    "chain": Style("Chain", "Each node is linked to the next.", "#009e73",
                   _rounded_box(1.0, 0.44, 0.44), _emblem(_BEADS, pairwise(_BEADS), 0.14)),
    "bipartite": Style("Bipartite core", "Everyone on one side is linked to all of the other.",
                       "#d55e00", _BOX, _emblem(_LEFT + _RIGHT, _K33)),
    "near_bipartite": Style("Near-bipartite core", "Two sides, mostly linked; paler is sparser.",
                            "#c4619a", _BOX,
                            _emblem(_LEFT + _RIGHT, [e for i, e in enumerate(_K33) if i % 4 != 2])),
    "hyperbolic": Style("Hyperbolic community", "A dense core with a thinning fringe.", "#7866e0",
                        _flat(_ring([1.0] * 5)),
                        _emblem(_CORE + _FRINGE, [*combinations(_CORE, 2), *_SPOKES])),
    "tree": Style("Tree", "Each node hangs from one parent.", "#009e73", _flat(_ring([1.0] * 3)),
                  _emblem(_TREE, [(_TREE[(i - 1) // 2], _TREE[i]) for i in range(1, 5)], 0.09)),
    "sparse": Style("Sparse group", "Nodes with few links among them.", "#7d8799", (),
                    _emblem(_SIX, [])),
    "fan": Style("Fan", "Nodes whose only link is to one head.", "#e69f00", sector(70, np.pi / 2)),
    "connector": Style("Connector", "Nodes that link the same anchors, and nothing else.",
                       "#009e73", _flat(_ring([0.72, 0.46, 1.0, 0.46] * 2))),
    "clique_motif": Style("Clique", "Everyone is linked to everyone.", "#0072b2",
                          _flat((z.real, z.imag) for z in _CROSS)),
    "supernode": Style("Supernode", "Nodes with similar links; paler is sparser inside.",
                       "#7866e0"),
    "group": Style("Group", "Nodes that link alike, or a group of such groups. Area follows "
                   "members.", "#0072b2"),
    "blurred": Style("Group", "Nodes of one kind. Area follows their share, with noise.",
                     "#7866e0"),
    "remainder": Style("The rest", "Nodes of which this picture says little.", "#a3abba"),
    "added_node": Style("Added node", "All its sources point to all its targets, through it.",
                        "#009e73", _flat(_ring([1.0] * 4)), _emblem(_FUNNEL, _FUNNEL_LINES, 0.09)),
    "pattern": Style("Pattern", "Labelled nodes and links that repeat.", "#7866e0", _HEXAGON,
                     _emblem(_THREE, combinations(_THREE, 2), 0.15)),
    "class": Style("Class", "Nodes that the queries cannot tell apart.", "#0072b2"),
    "cycle": Style("Cyclic class", "Nodes that all reach one another.", "#d55e00", (),
                   _arrows(_ROUND)),
    "section": Style("Section", "Nodes whose names begin alike, or that link alike.", "#009e73",
                     _BOX),
    "role": Style("Node of a pattern", "It stands for all the nodes that match it.", "#7d8799"),
    "link_type": Style("Link type", "The type of the link that it lies on.", "#a3abba",
                       _flat(_ring([0.6] * 4))),
    "ego": Style("The node", "Where every path starts.", "#d55e00"),
    "path": Style("Path type", "The last step of a kept type of path.", "#0072b2", _BOX),
    "step": Style("On the way", "An earlier step of a kept type of path.", "#a3abba", _BOX),
    "influencer": Style("Influencer", "A node that others follow; larger causes more.", "#0072b2"),
    "community": Style("Community", "Linked nodes; paler is less influence inside.", "#0072b2"),
    "source": Style("Source", "The node whose influence is followed.", "#d55e00"),
    "stream": Style("Cluster", "Nodes with neighbours in common; paler is less flow inside.",
                    "#0072b2"),
    "burst": Style("Burst", "Far more rows than usual on one pair.", "#c4619a", (),
                   _arrows([((-0.55, y), (0.55, y)) for y in (-0.24, 0.24)])),
    "fan_out": Style("Fan-out", "One node reaches unusually many others.", "#e69f00", _STAR,
                     _arrows(_OUTWARD, [(0.0, 0.0)])),
    "fan_in": Style("Fan-in", "Unusually many nodes reach the same one.", "#7866e0", _STAR,
                    _arrows([(b, a) for a, b in _OUTWARD], [(0.0, 0.0)])),
    "busy_clique": Style("Clique", "A group whose members reach one another at one time.",
                         "#0072b2", _HEXAGON, _emblem(_SIX, _K6)),
    "lockstep": Style("Bipartite core", "Several nodes reach the same others, in lockstep.",
                      "#d55e00", _BOX, _arrows(_ACROSS)),
    "relay": Style("Relay", "Each step follows the last, with about its amount.", "#009e73", _PILL,
                   _arrows([((x, 0.0), (x + 0.42, 0.0)) for x in (-0.76, -0.21, 0.34)])),
    "loop": Style("Loop", "A relay that comes back to its start.", "#009e73", (), _arrows(_ROUND)),
    "fringe": Style("Fringe", "A member of the open group that is outside its core.", "#c3c9d4"),
    "node": Style("Node", "A single node.", "#7d8799"),
}  # fmt: skip

NEGATIVE_COLOUR = "#d7263d"
LINK_STYLES = {
    "shared": LinkStyle("Shared nodes", "#8892a6"),
    "crossing": LinkStyle("Edges between", "#8892a6", dashed=True, opacity=0.7),
    "edge": LinkStyle("Edge", "#8892a6", opacity=0.4),
    "positive": LinkStyle("Positive total", "#2b83c6"),
    "negative": LinkStyle("Negative total", NEGATIVE_COLOUR, dashed=True, opacity=0.6),
    "superedge": LinkStyle("Superedge", "#8892a6"),
    "mean_weight": LinkStyle("Superedge; wider has a larger mean weight", "#8892a6"),
    "excess": LinkStyle("More edges than degrees predict", "#8892a6", opacity=0.5),
    "members_in": LinkStyle("Has members in", "#c2185b", dashed=True, opacity=0.8),
    "to_rest": LinkStyle("Edges to the rest", "#8892a6", dashed=True, opacity=0.3),
    "strong": LinkStyle("Strong: over half take part", "#8892a6", opacity=0.8),
    "weak": LinkStyle("Weak: half or fewer take part", "#8892a6", dashed=True),
    "added": LinkStyle("Edges to add", "#009e73", dashed=True, opacity=0.9),
    "removed": LinkStyle("Edges to remove", "#d55e00", dashed=True, opacity=0.9),
    "came": LinkStyle("New edge", "#009e73", opacity=0.8),
    "went": LinkStyle("Lost edge", "#d55e00", dashed=True, opacity=0.8),
    "route": LinkStyle("Leads to; wider carries more links", "#8892a6", opacity=0.7),
    "step": LinkStyle("Link", "#8892a6", opacity=0.9),
    "detour": LinkStyle("Path through groups that are not shown", "#8892a6", dashed=True),
    "example": LinkStyle("Ends at, for example", "#8892a6", dashed=True),
    "flow": LinkStyle("Influence; wider is a higher rate", "#d55e00", opacity=0.6),
    "influence": LinkStyle("Influences; wider is likelier", "#d55e00", opacity=0.75),
}

CATEGORY_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#8c6d31")
OTHER_COLOUR = "#a3abba"
PIN_COLOUR = "#c2185b"


def fill_opacity(shade: float) -> float:
    """Even the palest glyph must stand out from the background."""
    return round(0.3 + 0.7 * shade, 2)
