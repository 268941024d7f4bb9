"""What a worker is asked to do. Results are stored under a hash of how they were made."""

from __future__ import annotations

import hashlib
import json
from importlib.metadata import version
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

from explorer.methods.registry import method_named

KEY_PATTERN = r"^[0-9a-f]{24}$"
KEY_LENGTH = 24
Key = Annotated[str, StringConstraints(pattern=KEY_PATTERN)]

_RELEASE = version("graph-summary-explorer")


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _key(value: Any) -> str:
    """The release is part of the key, since a better reader or method gives another result."""
    text = json.dumps([_RELEASE, value], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:KEY_LENGTH]


class Source(Model):
    """Stored files, and how to read them."""

    file: Key
    nodes: Key | None = None
    actions: Key | None = None
    options: dict[str, Any] = {}
    sample: str | None = None


class Zoom(Model):
    """The inside of one item of a summary or, without an item, what the summary leaves over."""

    summary: Key
    item: int | None = None


class Recipe(Model):
    """A graph: the source's, or the zoomed part of it, then narrowed."""

    source: Source
    zoom: Zoom | None = None
    narrowing: dict[str, Any] = {}

    @property
    def key(self) -> str:
        return _key(self.model_dump())

    def narrowed(self, narrowing: dict[str, Any]) -> Recipe:
        return Recipe(source=self.source, zoom=self.zoom, narrowing=narrowing)


class Run(Model):
    method: str = "vog"
    options: dict[str, Any] = {}

    def key(self, recipe: Recipe) -> str:
        """Also checks the options."""
        options = method_named(self.method).options.parse(self.options)
        return _key([recipe.key, self.method, options.model_dump()])


class Task(Model):
    recipe: Recipe
    runs: list[Run] = [Run()]

    def keys(self) -> list[str]:
        return [run.key(self.recipe) for run in self.runs]
