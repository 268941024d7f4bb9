"""The stored form of graphs and summaries: one `.npz` file each, of arrays, tables and JSON."""

from __future__ import annotations

import hashlib
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, TypeVar

import numpy as np
import pyarrow as pa

from explorer.errors import NotStoredError, UserError
from explorer.graph import ActionLog, Graph, Links
from explorer.graph.rows import Rows
from explorer.store import arrow_entries
from explorer.store.archives import Archive, array_header, write_archive
from explorer.summaries.base import Summary
from explorer.summaries.items import Items
from explorer.summaries.registry import summary_class
from explorer.summaries.state import pop_under

STORE_VERSION = 2
PRIVATE = 0o600
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),  # from a zip file or deep JSON
    *(SyntaxError, TokenError),  # from an array's header
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
)
"""What reading a file raises when its content is not what it should be."""
Entry = TypeVar("Entry")
Json = dict[str, Any]


def write_graph(file: BinaryIO, graph: Graph, about: Json) -> None:
    parts = {"links": graph.links, "actions": graph.actions, "rows": graph.rows}
    values = {
        f"{name}.{key}": value
        for name, part in parts.items()
        if part is not None
        for key, value in _own_fields(part, {"fetch"}).items()
    }
    values |= {f"attributes.{title}": column for title, column in graph.attributes.items()}
    if graph.has_bare_rows:
        values = {name: v for name, v in values.items() if not name.startswith("links.")}
        values |= {"links.count": len(graph.links), "rows.table": None}
    write_values(file, about, values | _own_fields(graph, {"attributes", *parts}))


def read_graph(path: Path, for_search: bool = False) -> Graph:
    """A search jumps about the neighbour lists, which is faster in the huge pages of memory of its
    own. It takes long anyway, so the whole file is checked for it too."""
    with _reading(path) as archive:
        if for_search:
            archive.check()
        values = _values(archive, ("indptr", "indices") * for_search)
        links, actions = pop_under(values, "links"), pop_under(values, "actions")
        attributes = pop_under(values, "attributes")
        log = ActionLog(**actions) if actions else None
        rows = Rows(**own) if (own := pop_under(values, "rows")) else None
        if rows is not None and "count" in links:
            links = {
                "source": rows.source[: links["count"]],
                "target": rows.target[: links["count"]],
            }
            rows = rows.with_own_table(values["ids"])
        return Graph(links=Links(**links), actions=log, attributes=attributes, rows=rows, **values)


def write_summary(file: BinaryIO, summary: Summary, about: Json) -> None:
    values = {f"items.{f.name}": getattr(summary.items, f.name) for f in fields(Items)}
    values |= {f"columns.{key}": column for key, column in summary.columns.items()}
    values |= _own_fields(summary, {"graph", "items", "columns", "inquiry"})
    values["shape"] = summary.SHAPE
    write_values(file, about, values)


def read_summary(path: Path, graph: Graph) -> Summary:
    with _reading(path) as archive:
        values = _values(archive)
        shape = summary_class(values.pop("shape"))
        items, columns = Items(**pop_under(values, "items")), pop_under(values, "columns")
        return shape(graph=graph, items=items, columns=columns, **values)


def read_values(path: Path) -> Json:
    with _reading(path) as archive:
        return _values(archive)


def read_about(path: Path, entry: Callable[..., Entry]) -> Entry:
    """The few facts that lists show, without reading the arrays."""
    with refusing_damage(path):
        status = path.stat()
    return _about(path, entry, (STORE_VERSION, status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(2048)
def _about(path: Path, entry: Callable[..., Any], version: tuple[int, ...]) -> Any:
    """Nearly every request asks for some, and a list of stored work for all."""
    with _reading(path) as archive:
        return entry(**_json(archive, "about")["about"])


def version_of(path: Path) -> int:
    with _reading(path) as archive:
        return int(_json(archive, "about")["version"])


def _own_fields(record: Any, but: set[str]) -> Json:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name not in but}


def write_values(file: BinaryIO, about: Json, values: Json) -> None:
    """Arrays are entries named by number, so that no name of the user's becomes a file name."""
    entries: Json = {}
    index: list[list[Any]] = []
    for entry, (name, value) in enumerate(values.items()):
        if isinstance(value, np.ndarray):
            entries[str(entry)] = value
            index.append([name, "array", None])
        elif isinstance(value, pa.Array | pa.Table):
            is_table = isinstance(value, pa.Table)
            entries[str(entry)] = value if is_table else pa.table([value], [""])
            index.append([name, "table" if is_table else "column", None])
        else:
            index.append([name, "tuple" if isinstance(value, tuple) else "json", value])
    for name, content in (("about", {"version": STORE_VERSION, "about": about}), ("index", index)):
        entries[name] = np.frombuffer(json.dumps(content).encode(), np.uint8)
    write_archive(file, entries)


def _values(archive: Archive, copied: Container[str] = ()) -> Json:
    values = {}
    for entry, (name, form, value) in enumerate(_json(archive, "index")):
        if form == "array":
            value = np.ascontiguousarray(archive.array(str(entry), name in copied))
        elif form == "table":
            value = archive.table(str(entry))
        elif form == "column":
            column = archive.table(str(entry)).column(0)
            value = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        elif form in ("numbers", "text"):
            present, data = archive.array(f"{entry}-present"), archive.array(str(entry))
            lengths = archive.array(own) if (own := f"{entry}-lengths") in archive else None
            value = arrow_entries.column_of_version_1(present, data, lengths)
        values[name] = tuple(value) if form == "tuple" else value
    return values


def _json(archive: Archive, name: str) -> Any:
    return json.loads(archive.array(name, copied=True).tobytes())


def digest(path: Path) -> str:
    """A hash of the content alone, whenever and under whatever key it was stored."""
    whole = hashlib.sha256()
    with refusing_damage(path), zipfile.ZipFile(path) as archive:
        for name in sorted(set(archive.namelist()) - {"about.npy"}):
            with archive.open(name) as entry:
                whole.update(name.encode() + hashlib.file_digest(entry, "sha256").digest())  # type: ignore[call-overload]
    return whole.hexdigest()


def check_sizes(path: Path) -> None:
    """Make sure that reading a file from outside takes no more memory than it has bytes."""
    with refusing_damage(path), zipfile.ZipFile(path) as archive:
        promised = 0
        for info in archive.infolist():
            if info.compress_type != zipfile.ZIP_STORED:
                raise ValueError("a compressed entry")
            if info.filename.endswith(arrow_entries.ENDING):
                promised += info.file_size
                if promised <= path.stat().st_size:
                    arrow_entries.check_table(archive.read(info))
                continue
            with archive.open(info) as entry:
                shape, _, dtype = array_header(entry)
            promised += max(math.prod(shape) * dtype.itemsize, info.file_size)
        if promised > path.stat().st_size:
            raise ValueError("more is promised than is there")
    with _reading(path) as whole:
        whole.check()


def check_version(path: Path, found: int, latest: int) -> None:
    if found > latest:
        raise UserError(f"{path.name} was stored by a newer release. Upgrade to open it.")


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except FileNotFoundError:
        raise NotStoredError(
            "That is not among your stored work. It may have been deleted."
        ) from None
    except DAMAGE as error:
        raise UserError(f"The stored file {path.name} is damaged.") from error


@contextmanager
def _reading(path: Path) -> Iterator[Archive]:
    with refusing_damage(path), path.open("rb") as file:
        archive = Archive(file)
        check_version(path, _json(archive, "about")["version"], STORE_VERSION)
        yield archive
