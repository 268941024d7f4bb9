"""Stored notes. They belong to a group of nodes, and so show in every summary that has the group.

A data set has one log of edits, kept in order so that any can be undone.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from explorer.graph.lookup import node_with_id
from explorer.store.recipes import key_of
from explorer.summaries.base import Summary
from explorer.views.notes import LONGEST_NOTE, Note, Notebook

NOTES_VERSION = 2


class Group(NamedTuple):
    """A set of nodes, by their ids. `first` and `size` find it without hashing every item."""

    first: str
    size: int
    digest: str
    repeat: int
    """How many earlier items of the summary have the very same nodes."""


class Groups:
    """Turns the items of one summary into groups, and back."""

    def __init__(self, summary: Summary) -> None:
        self._graph, self._items = summary.graph, summary.items
        self._found: dict[Group, int | None] = {}

    def _digest(self, item: int) -> str:
        return key_of(self._graph.ids_of(np.sort(self._items.nodes(item))))

    def _matching(self, first: int, size: int, digest: str) -> list[int]:
        """Nodes are numbered in the order of their ids, so the first is first in any graph."""
        items, held = self._items, self._items.holding([first])
        alike = [
            i for i in held[items.sizes[held] == size].tolist() if items.nodes(i).min() == first
        ]
        return [item for item in alike if self._digest(item) == digest]

    def of(self, item: int) -> Group:
        first, size = int(self._items.nodes(item).min()), int(self._items.sizes[item])
        digest = self._digest(item)
        repeat = self._matching(first, size, digest).index(item)
        return Group(self._graph.ids_of([first])[0], size, digest, repeat)

    def item(self, group: Group) -> int | None:
        if group not in self._found:
            first = node_with_id(self._graph, group.first)
            matching = [] if first is None else self._matching(first, group.size, group.digest)
            self._found[group] = matching[group.repeat] if group.repeat < len(matching) else None
        return self._found[group]


class Edit(NamedTuple):
    group: Group
    note: Note
    undone: bool = False


class NoteLog(BaseModel):
    version: int = NOTES_VERSION
    edits: list[Edit] = []

    @cached_property
    def notes(self) -> dict[Group, Note]:
        return {edit.group: edit.note for edit in self.edits if not edit.undone}

    @property
    def revision(self) -> int:
        """Differs whenever undo would do something else."""
        return zlib.crc32(self.model_dump_json().encode())

    def notebook(self, groups: Groups) -> Notebook:
        found = ((groups.item(group), note) for group, note in self.notes.items())
        return Notebook({item: note for item, note in found if item is not None})

    def note(self, group: Group) -> Note:
        return self.notes.get(group) or Note()

    def followed_by(self, edits: list[Edit]) -> NoteLog:
        """New edits end the chance to redo."""
        standing = [edit for edit in self.edits if not edit.undone]
        return NoteLog(edits=[*standing, *edits]) if edits else self

    def edited(self, notes: Mapping[Group, Note]) -> NoteLog:
        return self.followed_by([Edit(g, n) for g, n in notes.items() if n != self.note(g)])

    def joined(self, notes: Mapping[Group, Note]) -> NoteLog:
        """What is here stays, and what differs is added to its text."""
        return self.edited({g: joined(self.notes.get(g), note) for g, note in notes.items()})

    def next_step(self, groups: Groups, redo: bool) -> int | None:
        """The edit to undo or redo. Those of groups that are not on screen are passed over."""
        places = range(len(self.edits)) if redo else reversed(range(len(self.edits)))
        for place in places:
            edit = self.edits[place]
            if edit.undone == redo and groups.item(edit.group) is not None:
                return place
        return None

    def stepped(self, groups: Groups, redo: bool) -> NoteLog:
        edits = list(self.edits)
        if (place := self.next_step(groups, redo)) is not None:
            edits[place] = edits[place]._replace(undone=not redo)
        return NoteLog(edits=edits)


def joined(own: Note | None, other: Note) -> Note:
    if own is None:
        return other
    name = own.name or other.name
    other_name = f"Also named: {other.name}" * (other.name not in ("", name))
    # A note that went away and came back longer holds the one that stayed.
    texts = [other.text] if own.text in other.text else [own.text, other.text]
    text = ""
    for part in filter(None, [*texts, other_name]):
        text += "" if part in text else f"\n\n{part}" if text else part
    marks = {"pinned": own.pinned or other.pinned, "dismissed": own.dismissed and not other.pinned}
    return own.changed(name=name, text=text[:LONGEST_NOTE], **marks)
