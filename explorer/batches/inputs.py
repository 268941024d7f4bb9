"""The files of one graph, known by their content, so that any machine can tell if it has them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from explorer.errors import UserError
from explorer.readers.options import MEGABYTE, Narrowing, split_options
from explorer.samples import resolve_sample
from explorer.store.recipes import READERS_REVISION, TABLES, key_of

MOST_SENT_MB = 500
"""A file that is sent lies whole in the memory of the caller, the scheduler and the worker."""


class File(NamedTuple):
    path: str
    size: int
    sha256: str
    content: bytes | None = None

    @classmethod
    def at(cls, path: str) -> File:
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
        try:
            if path.stat().st_size > MOST_SENT_MB * MEGABYTE:
                raise UserError(
                    f"A worker does not have {path.name} as it was when the batch began, and over "
                    f"{MOST_SENT_MB} MB is not sent. Keep it where all have it under one path."
                )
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

    @classmethod
    def of(cls, source: str, options: Mapping[str, Any], file_at: Callable[[str], File]) -> Input:
        path, options = resolve_sample(source, options)
        reading, narrowing, limits = split_options(options)
        given = reading.model_dump(exclude_defaults=True)
        paths = {"file": path} | {role: given.pop(role) for role in TABLES if role in given}
        for own in filter(os.path.isfile, paths.values()):
            size = Path(own).stat().st_size / MEGABYTE
            limits.check("max_file_mb", size, f"{Path(own).name} takes {size:,.1f} MB")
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
