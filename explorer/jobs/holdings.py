"""What a shelf holds, grouped by the file that it all came from, and deleting it."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from explorer.errors import UserError
from explorer.jobs.disk import remove, size_of
from explorer.jobs.shelf import SECTIONS, Shelf
from explorer.jobs.workspace import read_manifest
from explorer.samples import samples

UNREADABLE = "unreadable"


@dataclass
class Holding:
    """A file with its tables, and the graphs, summaries, notes and shares made of it."""

    name: str = "Damaged, or from a newer release"
    keys: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in SECTIONS})

    def paths(self, shelf: Shelf) -> list[Path]:
        """In an order of deletion that leaves nothing pointing at what is gone."""
        return [shelf.path(s, key) for s in reversed(SECTIONS) for key in self.keys[s][::-1]]

    def size(self, shelf: Shelf) -> int:
        return sum(map(size_of, self.paths(shelf)))


def holdings(shelf: Shelf) -> dict[str, Holding]:
    """By the key of the file. Whatever cannot be traced to one is under `UNREADABLE`."""
    found: dict[str, Holding] = defaultdict(Holding)
    titles = {key: sample.title for key, sample in samples().items()}
    owners: dict[str, str] = {}
    for key in shelf.stored("graphs"):
        with suppress(UserError):
            source = shelf.graph_entry(key).recipe.source
            holding = found[owners.setdefault(key, source.file)]
            holding.keys["files"] = list(dict.fromkeys(holding.keys["files"] + source.files()))
            holding.name = titles.get(source.sample or "") or shelf.file(source.file).name
    for entry in shelf.history():
        owners[entry.key] = owners.get(entry.graph, UNREADABLE)
    for key in shelf.stored("shares"):
        with suppress(UserError):
            owners[key] = owners.get(shared_summary(shelf, key), UNREADABLE)
    for section in list(SECTIONS)[1:]:
        for key in shelf.stored(section):
            readable = key in owners and (section != "notes" or _has_notes(shelf, key))
            found[owners[key] if readable else UNREADABLE].keys[section].append(key)
    used = {key for holding in found.values() for key in holding.keys["files"]}
    for key in set(shelf.stored("files")) - used:  # uploads that gave no graph
        found[key].keys["files"].append(key)
        with suppress(UserError):
            found[key].name = shelf.file(key).name
    return dict(sorted(found.items(), key=lambda pair: pair[1].name.casefold()))


def _has_notes(shelf: Shelf, key: str) -> bool:
    with suppress(UserError):
        shelf.notebook(key)
        return True
    return False


def shared_summary(shelf: Shelf, key: str) -> str:
    return read_manifest(shelf.path("shares", key), "The shared view").view.summary


def delete(shelf: Shelf, key: str | None) -> list[Path]:
    """Delete one holding or, without a key, all. A table that another one uses stays."""
    others = holdings(shelf)
    chosen = [others.pop(k) for k in list(others) if key in (None, k)]
    kept = {path for holding in others.values() for path in holding.paths(shelf)}
    paths = [path for holding in chosen for path in holding.paths(shelf) if path not in kept]
    for path in paths:  # with no new file or folder, so that it works on a full disk
        remove(path)
    return paths
