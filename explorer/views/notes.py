"""What a user has said of a summary's items. Edits are kept in order, so any can be undone."""

from __future__ import annotations

import json
import zlib
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from explorer.errors import UserError

NOTES_VERSION = 1


class Note(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field("", max_length=200)
    text: str = Field("", max_length=20_000)
    pinned: bool = False
    dismissed: bool = False


class Notebook(BaseModel):
    version: int = NOTES_VERSION
    edits: list[tuple[int, Note]] = []
    undone: int = Field(0, ge=0)
    """How many of the last edits are undone, and can be redone."""

    @classmethod
    def from_json(cls, content: bytes, name: str) -> Notebook:
        try:
            stored = json.loads(content)
            if stored["version"] <= NOTES_VERSION:
                return cls(**stored)
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"The stored file {name} is damaged.") from error
        raise UserError(f"{name} was stored by a newer release. Upgrade to open it.")

    @cached_property
    def standing(self) -> list[tuple[int, Note]]:
        return self.edits[: len(self.edits) - self.undone]

    @cached_property
    def notes(self) -> dict[int, Note]:
        return dict(self.standing)

    @property
    def revision(self) -> int:
        """Differs whenever undo would do something else."""
        return zlib.crc32(self.model_dump_json().encode())

    @property
    def pinned(self) -> tuple[int, ...]:
        return tuple(sorted(item for item, note in self.notes.items() if note.pinned))

    @property
    def dismissed(self) -> tuple[int, ...]:
        return tuple(sorted(item for item, note in self.notes.items() if note.dismissed))

    def note(self, item: int) -> Note:
        return self.notes.get(item) or Note()

    def edited(self, item: int, **changes: str | bool) -> Notebook:
        note = Note.model_validate(self.note(item).model_dump() | changes)
        return self if note == self.note(item) else Notebook(edits=[*self.standing, (item, note)])

    def stepped(self, steps: int) -> Notebook:
        """One step back undoes an edit, and one forward redoes it."""
        return Notebook(edits=self.edits, undone=min(max(self.undone - steps, 0), len(self.edits)))
