"""How graphs and summaries are made. Each is stored under a hash of its recipe."""

from __future__ import annotations

import hashlib
import json
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from explorer.methods.registry import method_named
from explorer.readers.options import TABLES
from explorer.views.picture import Place
from explorer.views.selection import MOVED, SELECTION

KEY_PATTERN = r"^[0-9a-f]{24}$"
KEY_LENGTH = 24
Key = Annotated[str, StringConstraints(pattern=KEY_PATTERN)]

READERS_REVISION = "2"
"""Raise it when the same file and options give another graph, or the old one would be served."""


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def key_of(value: Any) -> str:
    text = json.dumps(value, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:KEY_LENGTH]


class Source(Model):
    """Stored files, and how to read them."""

    file: Key
    nodes: Key | None = None
    actions: Key | None = None
    before: Key | None = None
    options: dict[str, Any] = {}
    sample: str | None = None
    release: str = Field(READERS_REVISION, max_length=40)
    """Of the readers. Stored work keeps its own, and so its keys."""
    shared: Key | None = None
    """Sets the copy of a shared view apart from all other work, and its notes from other notes."""

    @property
    def dataset(self) -> str:
        """The key under which all that is made of this file is listed, and its notes are kept."""
        return self.shared or self.file

    @property
    def roles(self) -> dict[str, str]:
        """The key of the file for "file" and each of `TABLES` that has one."""
        return {role: key for role in ("file", *TABLES) if (key := getattr(self, role))}

    def changed(self, **changes: Any) -> Source:
        """To be read anew, by today's readers."""
        return Source(**self.model_dump(exclude={"release"}) | changes)


class Zoom(Model):
    """The inside of one item of a summary or, without an item, what the summary leaves over."""

    summary: Key
    item: int | None = Field(None, ge=0)


class Recipe(Model):
    """A graph: the source's, or the zoomed part of it, then narrowed."""

    source: Source
    zoom: Zoom | None = None
    narrowing: dict[str, Any] = {}
    origin: Key | None = None
    """Sets a graph from a workspace apart from the one that the same recipe would give here."""
    variant: Key | None = None
    """Likewise, for one narrowing of it."""

    @property
    def key(self) -> str:
        return key_of(self.model_dump(exclude_none=True))

    def narrowed(self, narrowing: dict[str, Any]) -> Recipe:
        return self.model_copy(update={"narrowing": narrowing, "variant": None})


class Run(Model):
    method: str = "vog"
    options: dict[str, Any] = {}

    def key(self, recipe: Recipe) -> str:
        """Also checks the options."""
        method = method_named(self.method)
        options = method.options.parse(self.options).model_dump()
        return key_of([recipe.key, method.name, method.revision, options])


class View(Model):
    """What is on screen, as the page's `show` takes it."""

    summary: Key
    selection: str = Field("", pattern=SELECTION)
    tab: str = Field("picture", pattern=r"^[a-z-]{1,20}$")
    opened: list[int] = Field([], max_length=300)
    moved: list[Annotated[str, StringConstraints(pattern=MOVED)]] = Field([], max_length=300)
    original: bool = False
    switches: list[Annotated[str, StringConstraints(max_length=40)]] = Field([], max_length=20)
    colour: str | None = Field(None, max_length=10_000)
    place: Place | None = None
