"""The caller's folder: a folder of results for each input, and records of what is finished."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from explorer.batches.records import Record, Row
from explorer.errors import UserError
from explorer.options import option
from explorer.samples import SAMPLE_PREFIX
from explorer.store.recipes import key_of
from explorer.views.exports import WRITERS, write_file

RECORDS = ".batch"
INDEX_PAGE, INDEX_TABLE = "index.html", "index.csv"
Kept = TypeVar("Kept", bound=Record)


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Make the folder, and keep other batches out of it."""
    for name in (INDEX_PAGE, INDEX_TABLE):
        if (path / name).exists() and not (path / RECORDS).is_dir():
            raise UserError(f"{path / name} is not a batch's. Give {option('out')} another folder.")
    lock = FileLock(path / RECORDS / "lock")
    try:
        (path / RECORDS).mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(f"Another batch is writing to {path}.") from None
    except OSError as error:
        raise UserError(f"Cannot write to the folder {path}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


class InputFolder:
    """The results of one input. Its name is safe on any system, and tells namesakes apart."""

    def __init__(self, out: Path, source: str) -> None:
        place = source
        if not source.startswith(SAMPLE_PREFIX):
            place = os.path.abspath(source)  # noqa: PTH100
            if Path(place).anchor == out.absolute().anchor:  # both may then move together
                place = os.path.relpath(place, out)
        words = "-".join(re.findall(r"\w+", Path(source).name))[:40]
        name = f"{words}-{key_of(place)[:10]}".lstrip("-")
        self.path, self._records = out / name, out / RECORDS / name

    def record(self, name: str, kind: type[Kept], key: str | None = None) -> Kept | None:
        """The record of this name, if it is whole and has this key."""
        try:
            found = kind.model_validate_json((self._records / f"{name}.json").read_bytes())
        except (OSError, ValueError):
            return None
        return found if key in (None, found.key) else None

    def keep(self, name: str, record: Record) -> None:
        _write(record.model_dump_json(), self._records / f"{name}.json")

    def finished(self, name: str, key: str, endings: list[str]) -> Row | None:
        row = self.record(name, Row, key)
        if row and all(e in row.endings and self.file(name, e).is_file() for e in endings):
            return row
        return None

    def file(self, name: str, ending: str) -> Path:
        return self.path / f"{name}.{ending}"

    def keep_result(self, name: str, row: Row, files: dict[str, bytes]) -> None:
        """The record goes first and comes back last, so that it never vouches for other files."""
        old = self.record(name, Row)
        row.endings = list(files)
        for ending in (e for e in (old.endings if old else ()) if e not in files and e in WRITERS):
            if old and old.key == row.key:
                row.endings.append(ending)
            else:  # it would pass for a part of the new result
                self.file(name, ending).unlink(missing_ok=True)
        (self._records / f"{name}.json").unlink(missing_ok=True)
        for ending, content in files.items():
            _write(content, self.file(name, ending))
        self.keep(name, row)


def _write(content: str | bytes, path: Path) -> None:
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot make the folder {path.parent}: {error.strerror}.") from None
    write_file(content, path)
