"""A picture, independent of what draws it. The canvas and the SVG writer both read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

WIDTH, HEIGHT = 720.0, 600.0
"""The frame that layouts fill. At zoom 1 a unit is a pixel."""

FONT_SIZE = 11.5
"""Labels keep this size on screen at every zoom, as on a map."""

Side = Literal["below", "left", "right", "centre"]


class Window(NamedTuple):
    """A part of a picture that is zoomed through: its middle, and half its width and height."""

    x: float
    y: float
    across: float
    down: float

    @classmethod
    def around(cls, centre: complex, reach: float) -> "Window":
        return cls(centre.real, centre.imag, float(reach), float(reach))

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)

    @property
    def zoom(self) -> float:
        """At which it fits the frame."""
        return min(WIDTH / 2 / self.across, HEIGHT / 2 / self.down)

    def meets(self, centre: Any, radius: float) -> Any:
        """Whether a circle, or each of an array of points, may be seen on some canvas."""
        away, (across, down) = centre - self.centre, (self.across, self.down)
        is_across = abs(away.real) < 1.1 * max(across, 1.45 * down) + radius
        return is_across & (abs(away.imag) < 1.1 * max(down, across / 1.45) + radius)


WHOLE = Window(0.0, 0.0, WIDTH / 2, HEIGHT / 2)


class _Drawn:
    def but(self, **changes: Any) -> Self:
        """As `dataclasses.replace`, but several times as fast: a picture makes thousands."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), **changes)
        return other


@dataclass(frozen=True)
class Glyph(_Drawn):
    id: str
    style: str
    """A key of `styles.GLYPH_STYLES`."""
    radius: float
    label: str
    tooltip: str
    x: float = 0.0
    y: float = 0.0
    item: int | None = None
    """The summary's item that it stands for, or lies inside."""
    node: int | None = None
    """The graph's node, if it is a single one."""
    shade: float = 1.0
    """How strong its colour is, from 0 to 1."""
    outline: tuple[float, ...] | None = None
    """A polygon of its own, in place of the style's."""
    colour: str | None = None
    slices: tuple[tuple[str, float], ...] = ()
    """A pie of (colour, share)."""
    label_side: Side = "below"
    label_zoom: float = 0.0
    """The zoom from which there is room for the label."""
    keeps_label: bool = False
    """Whether the label shows at every zoom, room or not."""
    opened: bool = False
    pinned: bool = False

    def at(self, spot: complex) -> Self:
        return self.but(x=round(float(spot.real), 2), y=round(float(spot.imag), 2))


@dataclass(frozen=True)
class Link(_Drawn):
    source: str
    target: str
    style: str
    """A key of `styles.LINK_STYLES`."""
    width: float = 1.0
    tooltip: str = ""
    arrow: bool = False
    label: str = ""
    """A few characters, written at its middle."""
    selection: str = ""
    """What a click on it selects, if anything."""


@dataclass(frozen=True)
class Scene:
    glyphs: list[Glyph]
    """The most important first: they get their labels first."""
    links: list[Link]
    caption: str
    """Counts what is shown and what is left off."""
    colour_key: list[tuple[str, str]] = field(default_factory=list)
    """(colour, meaning), when an attribute colours the glyphs."""
    colour_note: str = ""
    """What the colours mean otherwise, if each by itself means nothing."""
    link_key: dict[str, str] = field(default_factory=dict)
    """What an "arrow" and a link's "width" mean, where the rows decide them."""
    window: Window | None = None
    """The part drawn, of a picture that is zoomed through. Its labels are for that zoom."""
    trail: Sequence[tuple[str, Window]] = ()
    """The way down to that window, by name."""


class Finding(NamedTuple):
    """An item of another summary, to be given a place in this one's picture."""

    glyph: Glyph
    nodes: np.ndarray


Drawing = tuple[list[Glyph], list[Link]]
