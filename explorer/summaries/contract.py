"""What a result shape has to supply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.phrases import counted
from explorer.summaries.items import Items, Kind


class Column(NamedTuple):
    """A number that the ranked list shows for each item."""

    key: str
    title: str
    help: str
    style: Literal["count", "share", "decimal", "amount", "seconds", "steps"] = "count"


class Array(NamedTuple):
    """An array's exact type and shape, and the range `least <= value < below` of its indices.

    A size is a number or a name: "nodes", "edges", "items", or one that its first use defines.
    """

    dtype: type
    shape: tuple[int | str, ...]
    below: int | str | None = None
    least: int = 0


class Headline(NamedTuple):
    """A score in plain words: "43%", "of the bits", and a sentence that explains it."""

    value: str
    label: str
    help: str

    @classmethod
    def counting(cls, count: float, noun: str, help: str) -> Headline:
        return cls(f"{count:,.0f}", noun + "s" * (count != 1), help)


class Exhibit(TypedDict):
    """A table of a method's own, such as a comparison that it made. It is shown with the scores."""

    title: str
    caption: str
    header: list[str]
    rows: list[list[str | float]]
    plot: NotRequired[bool]
    """Whether to draw it as lines, with the first column across and the caption up."""


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ShapeContract(ABC):
    """The fields that a shape adds are arrays or plain JSON values, so the store can keep any."""

    SHAPE: ClassVar[str]
    NOUN: ClassVar[str]
    """What one item is called."""
    COLUMNS: ClassVar[tuple[Column, ...]]
    PARTS: ClassVar[Mapping[Kind, int]]
    """The kinds of item that it may hold, and the number of parts of each."""
    ARRAYS: ClassVar[Mapping[str, Array]]
    """Every array field of its own. Other fields are checked by their type annotations."""
    IS_DETACHED: ClassVar[bool] = False
    """Whether it keeps nothing of the graph that was summarized, and makes a `graph` of its own.
    Nothing that leaves with it may then tell how it was made: neither a command nor a seed."""

    graph: Graph
    items: Items
    columns: dict[str, np.ndarray]
    """A value for each item, under each key of `COLUMNS`, and under any that views need."""
    metrics: dict[str, float]
    notes: tuple[str, ...] = ()
    """What the user should know of this run, such as a search bound that was reached."""
    titles: tuple[str, ...] = ()
    """A name for each item, from a method that has better ones than its members' names."""
    exhibits: tuple[Exhibit, ...] = ()
    method: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    seed: int = 0

    @abstractmethod
    def headlines(self) -> list[Headline]:
        """Three or four scores that say how good the summary is."""

    @abstractmethod
    def explained_edges(self) -> np.ndarray:
        """A mask over `graph.edges`: those that the summary accounts for."""

    @abstractmethod
    def shape_fields(self) -> dict[str, Any]:
        """The fields that this shape adds to the saved JSON."""

    @abstractmethod
    def is_sound(self) -> bool:
        """Whether the fields of an imported summary fit one another, once each is in range."""

    def verdict(self) -> str | None:
        """A sentence for when the summary found next to nothing."""
        return None

    def _checked(self, item: int) -> int:
        if not 0 <= item < len(self.items):
            count = counted(len(self.items), "item")
            raise UserError(f"There is no item {item}: the summary has {count}, counted from 0.")
        return item
