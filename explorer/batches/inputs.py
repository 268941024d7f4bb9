"""The files of one graph, known by their content, so that any machine can tell if it has them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from explorer.errors import UserError
from explorer.readers.context import ReadContext
from explorer.readers.load import is_log
from explorer.readers.options import MEGABYTE, TABLES, Limits, Narrowing, ReadOptions, split_options
from explorer.readers.streaming.listing import list_files, names_many
from explorer.readers.streaming.options import split_streaming
from explorer.samples import resolve_sample
from explorer.store.recipes import READERS_REVISION, key_of

OF_ROWS = ("rows_where", "since", "until")
MOST_SENT_MB = 500
"""A file that is sent lies whole in the memory of the caller, the scheduler and the worker."""


class File(NamedTuple):
    """Or the folder or pattern of a log."""

    path: str
    size: int
    sha256: str
    parts: int = 0
    """The files of a log. It may be too large to read twice, so its digest is of their names,
    sizes and dates."""
    content: bytes | None = None

    @classmethod
    def at(cls, path: str) -> File:
        if names_many(path):
            found = list_files(path, ReadContext(Path(path).name, ReadOptions(), Limits()))
            listing = repr([(own.name, own.size, own.modified) for own in found])
            digest = hashlib.sha256(listing.encode()).hexdigest()
            return cls(path, sum(own.size for own in found), digest, len(found))
        try:
            if Path(path).exists() and not Path(path).is_file():
                raise OSError(0, "it is not an ordinary file")
            with Path(path).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                return cls(path, file.tell(), digest)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise UserError(f"Cannot read {Path(path).name}: {reason}.") from None

    def is_here(self) -> bool:
        try:
            return File.at(self.path).sha256 == self.sha256
        except UserError:
            return False

    def with_content(self) -> File:
        path = Path(self.path)
        if self.parts or self.size > MOST_SENT_MB * MEGABYTE:
            raise UserError(
                f"A worker does not have {path.name} as it was when the batch began, and a folder "
                f"or over {MOST_SENT_MB} MB is not sent. Keep it unchanged, under one path for all."
            )
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UserError(f"Cannot read {path.name}: {error.strerror}.") from None
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise UserError(f"{path.name} changed while the batch ran. Run it again.")
        return self._replace(content=content)


class Input(NamedTuple):
    """One graph, before it is narrowed."""

    files: dict[str, File]
    """By role: "file", and any of `TABLES`."""
    reading: dict[str, Any]
    """The other reading options."""
    limits: dict[str, Any]
    narrowing: Narrowing
    """What is left to do once it is read."""

    @classmethod
    def of(cls, source: str, options: Mapping[str, Any], file_at: Callable[[str], File]) -> Input:
        path, options = resolve_sample(source, options)
        streaming, options = split_streaming(options)
        reading, narrowing, limits = split_options(options)
        given = reading.model_dump(exclude_defaults=True) | streaming.model_dump(exclude_none=True)
        paths = {"file": path} | {role: given.pop(role) for role in TABLES if role in given}
        if is_log(path, streaming):  # its rows are chosen as they are counted
            given |= narrowing.model_dump(include=set(OF_ROWS), exclude_none=True)
            narrowing = narrowing.model_copy(update=dict.fromkeys(OF_ROWS))
        elif os.path.isfile(path):  # noqa: PTH113
            size = Path(path).stat().st_size / MEGABYTE
            limits.check("max_file_mb", size, f"{Path(path).name} takes {size:,.1f} MB")
        files = {role: file_at(str(Path(own).absolute())) for role, own in paths.items()}
        return cls(files, given, limits.model_dump(), narrowing)

    @property
    def key(self) -> str:
        """Names count too: they are in the results, and their endings may decide the format."""
        files = {role: [Path(file.path).name, file.sha256] for role, file in self.files.items()}
        return key_of([files, self.reading, READERS_REVISION])

    def with_contents(self, roles: tuple[str, ...]) -> Input:
        sent = {role: self.files[role].with_content() for role in roles}
        return self._replace(files=self.files | sent)
