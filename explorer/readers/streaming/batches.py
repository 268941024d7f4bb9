"""Some of a log's rows, and what was left out in reading them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from explorer.columns.pieces import AnyColumn, select, uniform
from explorer.readers.context import ReadContext
from explorer.readers.report import Skipped

MOST_NOTES = 3
"""A thousand files may each have the same to say."""


@dataclass(frozen=True, eq=False)
class Batch:
    """A column is read when it is first asked for. One that the file lacks is empty."""

    file: str
    names: list[str]
    lines: np.ndarray
    read: Callable[[str], AnyColumn]
    context: ReadContext
    """Its messages name the file."""
    delimiter: str | None = None
    _columns: dict[str, AnyColumn] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, name: str) -> AnyColumn:
        """Of whatever type the file gives it."""
        if name not in self._columns:
            self._columns[name] = self.read(name) if name in self.names else constant("", len(self))
        return self._columns[name]

    def table(self) -> pa.Table:
        return pa.table([uniform(self.column(name)) for name in self.names], self.names)

    def where(self, chosen: np.ndarray) -> Batch:
        """The rows of a mask."""
        if chosen.all():
            return self
        rows = np.flatnonzero(chosen)
        return replace(self, lines=self.lines[rows], read=lambda n: select(self.column(n), rows))


def constant(cell: str, length: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(np.zeros(length, np.int32), pa.array([cell]))


@dataclass
class Remarks:
    """What the reading of many batches has to say, as if they were one file."""

    skipped: dict[str, Skipped] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    columns: dict[tuple[str, ...], str] = field(default_factory=dict)
    """Each list of columns, with the first file that has it."""

    @classmethod
    def of(cls, batch: Batch) -> Remarks:
        remarks = cls(notes=batch.context.notes)
        if len(batch):
            remarks.columns[tuple(batch.names)] = batch.file
        remarks._skip(own.model_copy(update={"file": batch.file}) for own in batch.context.skipped)
        return remarks

    def add(self, later: Remarks) -> None:
        self._skip(later.skipped.values())
        self.notes = list(dict.fromkeys(self.notes + later.notes))[:MOST_NOTES]
        for names, file in later.columns.items():
            self.columns.setdefault(names, file)

    def _skip(self, more: Iterable[Skipped]) -> None:
        for own in more:
            first = self.skipped.get(own.reason)
            self.skipped[own.reason] = (
                first.model_copy(update={"count": first.count + own.count}) if first else own
            )

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self.columns for name in names))

    @property
    def lacking(self) -> dict[str, list[str]]:
        """Files that lack some of the columns, and those."""
        every = self.names
        found = {file: [n for n in every if n not in own] for own, file in self.columns.items()}
        return {file: names for file, names in found.items() if names}
