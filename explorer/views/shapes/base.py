"""What the page and the exports ask of a summary, with the answers that suit most shapes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from markupsafe import Markup

from explorer.graph import Graph
from explorer.graph.index import is_among
from explorer.graph.search import all_matches, best_matches
from explorer.summaries.base import Summary
from explorer.summaries.items import Kind
from explorer.views import meaning, naming
from explorer.views.attributes import (
    Attribute,
    Palette,
    attributes_of,
    over_represented,
    value_colours,
)
from explorer.views.drawing.charts import Chart, Figure, cumulative
from explorer.views.drawing.glyphs import Framing, item_glyph, told_apart
from explorer.views.drawing.hairball import hairball_scene
from explorer.views.drawing.layout import place_labels
from explorer.views.drawing.matrix import Matrix
from explorer.views.drawing.members import opened_glyph
from explorer.views.drawing.scene import Drawing, Finding, Glyph, Scene, Window
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.group_names import GroupNames

REMEMBERED_SCENES = 16


class Wiring(NamedTuple):
    """A summary as a graph. An end below the number of nodes is a node; the items follow."""

    ends: np.ndarray
    values: dict[str, Any]
    """What is known of each link, by name."""
    has_direction: bool = False
    has_items: bool = True
    nodes: np.ndarray | None = None
    """The nodes that stand beside the items, if not just those among `ends`."""


class Cost(NamedTuple):
    """What Compare plots. Each means the same for every summary that has it."""

    supernodes: float
    size: float
    """All that is stored, as a share of the edge list's bits."""
    error: float
    """The share of the edges that are misplaced: 0 for an exact copy, and 1 for nothing kept."""


class Reconstruction(Protocol):
    """What can be asked of a summary that stands for a whole matrix. Each may take seconds."""

    def cut_norm_table(self) -> Markup: ...
    def spectrum_chart(self) -> tuple[Figure, str]: ...
    def query_table(self, node: int, other: int) -> Markup: ...


class Questions(NamedTuple):
    """What the user can ask of a summary, in one or two fields."""

    title: str
    hints: tuple[str, ...]
    answer: Callable[..., Markup]
    """From the text of each field. It may raise `UserError`."""


class Atlas(Protocol):
    """A picture too large to draw at once, which is zoomed through."""

    def window_on(
        self, item: int | None = None, node: int | None = None, inside: bool = True
    ) -> Window: ...
    def scene(
        self, window: Window, node: int | None = None, findings: Sequence[Finding] = ()
    ) -> Scene: ...


class SummaryView(ABC):
    """A shape must draw itself and name its exported links. Look-ups are worked out once."""

    HAS_TYPE_COLUMN = True
    TELLS_ROWS = False
    """Whether its sentences tell of the rows and their times, so that nothing else need."""
    OWN_ORDER = ""
    """What the list's order means, if it is that of the findings too."""

    def __init__(self, summary: Summary, whole: Graph) -> None:
        self.summary, self.whole_attributes = summary, whole.attributes
        self._scenes: dict[Framing, Scene] = {}
        self._filter = "", np.ones(0, bool)

    @abstractmethod
    def draw(self, framing: Framing) -> Scene:
        """The picture, with every glyph closed. There is at least one item."""

    @abstractmethod
    def wiring(self) -> Wiring:
        """The graph that is exported."""

    def style_of_kind(self, kind: Kind) -> str:
        return kind.key

    def sized_by(self) -> tuple[str, np.ndarray]:
        """What the glyphs' areas follow, for a figure's key: a title, and each item's value."""
        return "Nodes", self.summary.items.sizes

    def contents(self, glyph: Glyph, on_canvas: dict[int, str]) -> Drawing:
        """The open glyph, then what is in it. Nodes `on_canvas` stay where they are."""
        return opened_glyph(self.summary, glyph, on_canvas)

    def with_opened(self, scene: Scene, items: Collection[int]) -> Scene:
        """The scene with these items open. Nothing else in it moves."""
        opening = [g for g in scene.glyphs if g.item in items and g.node is None]
        if not opening:
            return scene
        on_canvas = {glyph.node: glyph.id for glyph in scene.glyphs if glyph.node is not None}
        closed = [glyph for glyph in scene.glyphs if glyph not in opening]
        glyphs, links = [], list(scene.links)
        for glyph in opening:
            inside, edges = self.contents(glyph, on_canvas)
            glyphs += inside
            links += edges
        return replace(
            scene, glyphs=place_labels(told_apart(glyphs + closed, self.graph)), links=links
        )

    @cached_property
    def atlas(self) -> Atlas | None:
        """If there is one, it takes the place of `draw`, and opening an item is going there."""
        return None

    @cached_property
    def colourings(self) -> dict[str, Attribute]:
        """What the picture can be coloured by."""
        return self.attributes

    def descriptions(self, items: np.ndarray) -> list[str]:
        """What the list calls them."""
        return naming.descriptions(self.summary, items)

    def sentence(self, item: int) -> str:
        """What one item says, in plain words."""
        return naming.density_sentence(self.summary, item)

    def qualifiers(self, item: int) -> list[str]:
        """A few words to follow its type, such as its signature in time."""
        return []

    def details(self, item: int) -> Markup:
        """What its card shows under the sentence."""
        return Markup()

    def lane_entries(self, item: int) -> np.ndarray:
        """The entries of the rows that its lane of the timeline shows."""
        return self.summary.entries(item)

    def split_time(self) -> float | None:
        """The moment, if any, that the timeline marks."""
        return None

    def claims_pairs(self, item: int) -> bool:
        """Whether the item says that certain pairs are linked, which its evidence then checks."""
        return bool(self.summary.claims.cells[item])

    def stands_out(self, item: int) -> list[tuple[str, str]]:
        """(attribute, sentence), except for attributes that the item has by construction."""
        free = {title: a for title, a in self.attributes.items() if title not in self.built_from()}
        parts = naming.named_parts(self.summary, item)
        naming_kinds = {meaning.kind_of(self.graph, part)[1] for part in parts.values()}
        if len(parts) == 2 and len(naming_kinds) == 1:  # the sentences call the sides by it
            free.pop(naming_kinds.pop(), None)
        return over_represented(free, parts)

    def built_from(self) -> Collection[str]:
        return ()

    def switches(self) -> dict[str, str]:
        """The yes-or-no fields of `Framing` that change this picture, with their titles."""
        return {}

    def step_count(self, shown: int) -> int:
        """The steps of its replay, with so many items on the canvas. 0 if it has none."""
        return 0

    def replay_scene(self, scene: Scene, step: int) -> Scene:
        return scene

    def replay_bars(self, step: int) -> str:
        """HTML: the costs before the first step and after this one."""
        return ""

    def score_details(self, brief: bool = False) -> str:
        """HTML for the Scores tab or, if `brief`, for the panel in which nothing is selected."""
        return ""

    @classmethod
    def cost(cls, metrics: dict[str, float], nodes: int, edges: int) -> Cost | None:
        """From what a list of stored summaries knows of one, and the size of its graph."""
        return None

    def charts(self) -> list[Chart]:
        """The running total of the first column that counts a saving."""
        summary = self.summary
        savings = [c for c in summary.COLUMNS if c.key.endswith("_saved") and len(summary.items)]
        return [cumulative(c.title, summary.columns[c.key]) for c in savings[:1]]

    @cached_property
    def reconstruction(self) -> Reconstruction | None:
        return None

    @cached_property
    def questions(self) -> Questions | None:
        return None

    def explains(self, edges: np.ndarray) -> np.ndarray:
        """Whether the summary accounts for each of these pairs, which are edges."""
        return self._explained[self.graph.edge_of(*edges.T)]

    def prepared(self) -> list[str]:
        """The dotted names of the shape's cached properties that take a pass over a large graph.
        A worker stores them."""
        return ["_explained"]

    # The rest is the same for every shape.

    def scene(self, framing: Framing) -> Scene:
        if not len(self.summary.items):
            return Scene([], [], f"No {self.summary.NOUN}s to draw.")
        if len(self._scenes) > REMEMBERED_SCENES:
            self._scenes.clear()
        if not (scene := self._scenes.get(framing)):
            scene = self.draw(framing)
            if (glyphs := told_apart(scene.glyphs, self.graph)) != scene.glyphs:
                scene = replace(scene, glyphs=place_labels(glyphs))
            self._scenes[framing] = scene
        return scene

    def settled(self, framing: Framing) -> list[Glyph]:
        """The glyphs as they stand without the wanted items, for `arrange` to leave in place."""
        return self.scene(replace(framing, wanted=())).glyphs if framing.wanted else []

    def keeps_places(self, framing: Framing) -> bool:
        """Whether the wanted items have moved no other glyph."""
        places = {glyph.id: (glyph.x, glyph.y) for glyph in self.scene(framing).glyphs}
        return all(places.get(g.id, (g.x, g.y)) == (g.x, g.y) for g in self.settled(framing))

    def row(self, item: int) -> list[Any]:
        return [self.summary.columns[column.key][item] for column in self.summary.COLUMNS]

    def style(self, item: int) -> str:
        return self.style_of_kind(self.summary.items.kind(item))

    def type_title(self, item: int) -> str:
        title, words = GLYPH_STYLES[self.style(item)].title, self.qualifiers(item)
        return " · ".join([title.removesuffix(" core") if words else title, *words])

    def glyph(self, item: int, radius: float, label: str = "", description: str = "") -> Glyph:
        glyph = item_glyph(self.summary, item, radius, label, description)
        facts = glyph.tooltip.partition("\n")[2]
        tooltip = f"#{item + 1} {self.type_title(item)}\n{facts}"
        return replace(glyph, style=self.style(item), tooltip=tooltip)

    def glyphs(self, items: np.ndarray, radii: np.ndarray) -> list[Glyph]:
        """To stand in one picture: each is named by what tells it from the others."""
        names, lines = self.names.apart(items.tolist()), naming.descriptions(self.summary, items)
        glyphs = map(self.glyph, items.tolist(), radii, (name.label for name in names), lines)
        return [
            replace(glyph, tooltip=f"{glyph.tooltip}\n{name.reason}".strip())
            for glyph, name in zip(glyphs, names, strict=True)
        ]

    @cached_property
    def names(self) -> GroupNames:
        return GroupNames(self.summary, self.attributes)

    @property
    def graph(self) -> Graph:
        return self.summary.graph

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        return attributes_of(self.graph, self.whole_attributes)

    def colours_by(self, titles: Collection[str]) -> Palette:
        """The lasting colours of these attributes' values; none, unless all of them are text."""
        columns = [self.whole_attributes.get(title) for title in titles]
        is_text = [column is not None and pa.types.is_string(column.type) for column in columns]
        return value_colours(columns) if columns and all(is_text) else {}

    @cached_property
    def _explained(self) -> np.ndarray:
        return self.summary.explained_edges()

    @cached_property
    def hairball(self) -> Scene:
        return hairball_scene(self.graph)

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix(self.summary)

    def overlaps(self, nodes: np.ndarray) -> np.ndarray:
        """How many of these nodes each item holds."""
        items = self.summary.items
        if len(nodes) < self.graph.node_count / 8:
            return np.bincount(items.holding(nodes), minlength=len(items))
        held = is_among(items.members, nodes)
        return np.add.reduceat(held, items.starts[:-1], dtype=np.int64)

    def holds_text(self, text: str) -> np.ndarray:
        """Whether each item has a member with this in its id or label. The list asks again for
        each stretch, so the latest answer is kept."""
        if (latest := self._filter)[0] != text:
            latest = self._filter = text, self.overlaps(np.sort(all_matches(self.graph, text))) > 0
        return latest[1]

    def search(self, text: str) -> np.ndarray:
        """The nodes with this in their id or label: exact matches first, then the best linked.
        Of very many, only the first."""
        return best_matches(self.graph, text).nodes
