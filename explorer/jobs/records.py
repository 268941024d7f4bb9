"""The stored form of graphs and summaries: one `.npz` file each, of plain arrays and JSON."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pyarrow as pa

from explorer.errors import UserError
from explorer.files import replacing
from explorer.graph import ActionLog, Graph, Links
from explorer.summaries.base import Summary
from explorer.summaries.items import Items

STORE_VERSION = 1
PRIVATE = 0o600
SHAPES = {
    "structures": "explorer.summaries.structures:StructureSummary",
    "reduced": "explorer.summaries.reduced:ReducedSummary",
    "supernodes": "explorer.summaries.supernodes:SupernodeSummary",
}
Json = dict[str, Any]


def write_graph(path: Path, graph: Graph, about: Json) -> None:
    parts = {"links": graph.links, "actions": graph.actions}
    values = {
        f"{name}.{key}": value
        for name, part in parts.items()
        if part is not None
        for key, value in _own_fields(part, set()).items()
    }
    values |= {f"attributes.{title}": column for title, column in graph.attributes.items()}
    _write(path, about, values | _own_fields(graph, {"attributes", *parts}))


def read_graph(path: Path) -> Graph:
    with _reading(path) as archive:
        values = _values(archive)
        links, actions, attributes = (_pop(values, n) for n in ("links", "actions", "attributes"))
        log = ActionLog(**actions) if actions else None
        return Graph(links=Links(**links), actions=log, attributes=attributes, **values)


def write_summary(path: Path, summary: Summary, about: Json) -> None:
    values = {f"items.{f.name}": getattr(summary.items, f.name) for f in fields(Items)}
    values |= {f"columns.{key}": column for key, column in summary.columns.items()}
    values |= _own_fields(summary, {"graph", "items", "columns"}) | {"shape": summary.SHAPE}
    _write(path, about, values)


def read_summary(path: Path, graph: Graph) -> Summary:
    with _reading(path) as archive:
        values = _values(archive)
        shape = resolve_name(SHAPES[values.pop("shape")])
        items, columns = Items(**_pop(values, "items")), _pop(values, "columns")
        return shape(graph=graph, items=items, columns=columns, **values)


def read_about(path: Path) -> Json:
    """The few facts that lists show, without reading the arrays."""
    with _reading(path) as archive:
        return _json(archive["about"])["about"]


def _own_fields(record: Any, but: set[str]) -> Json:
    return {f.name: getattr(record, f.name) for f in fields(record) if f.name not in but}


def _pop(values: Json, prefix: str) -> Json:
    names = [name for name in values if name.startswith(f"{prefix}.")]
    return {name.partition(".")[2]: values.pop(name) for name in names}


def _write(path: Path, about: Json, values: Json) -> None:
    """Arrays are entries named by number, so that no name of the user's becomes a file name."""
    arrays: Json = {}
    index: list[list[Any]] = []
    for name, value in values.items():
        entry = str(len(index))
        if isinstance(value, np.ndarray):
            arrays[entry] = value
            index.append([name, "array", entry])
        elif isinstance(value, pa.Array):
            arrays[entry] = _arrow_bytes(value)
            index.append([name, "arrow", entry])
        else:
            index.append([name, "tuple" if isinstance(value, tuple) else "json", value])
    for name, content in (("about", {"version": STORE_VERSION, "about": about}), ("index", index)):
        arrays[name] = np.frombuffer(json.dumps(content).encode(), np.uint8)
    with replacing(path, PRIVATE) as file:
        np.savez(file, **arrays)


def _values(archive: Any) -> Json:
    decode = {
        "array": lambda entry: archive[entry],
        "arrow": lambda entry: pa.ipc.open_stream(archive[entry]).read_next_batch()[0],
        "tuple": tuple,
        "json": lambda value: value,
    }
    return {name: decode[form](value) for name, form, value in _json(archive["index"])}


def _json(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def _arrow_bytes(column: pa.Array) -> np.ndarray:
    batch, sink = pa.record_batch({"values": column}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return np.frombuffer(sink.getvalue(), np.uint8)


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        with np.load(path, allow_pickle=False) as archive:
            if _json(archive["about"])["version"] > STORE_VERSION:
                raise UserError(f"{path.name} was stored by a newer release. Upgrade to open it.")
            yield archive
    except UserError:
        raise
    except FileNotFoundError:
        raise UserError("That is not among your stored work. It may have been deleted.") from None
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"The stored file {path.name} is damaged.") from error
