"""One visitor's folder: their files, graphs, summaries and notes."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, BinaryIO

from pydantic import AwareDatetime

from explorer.errors import UserError
from explorer.files import replacing
from explorer.graph import Graph
from explorer.readers.options import TABLES
from explorer.readers.overview import Overview, overview
from explorer.readers.report import Report
from explorer.samples import samples
from explorer.store import records
from explorer.store.disk import Quota, scratch_folder
from explorer.store.notes import NOTES_VERSION, Groups, NoteLog
from explorer.store.recipes import KEY_LENGTH, KEY_PATTERN, Key, Model, Recipe, Run, Source
from explorer.summaries.base import Summary
from explorer.summaries.contract import Headline
from explorer.views.notes import Notebook

SECTIONS = {
    "files": "",
    "graphs": ".npz",
    "summaries": ".npz",
    "prepared": ".npz",
    "errors": ".json",
    "spectra": ".json",
    "chance": ".json",
    "reruns": ".json",
    "cases": ".txt",
    "notes": ".json",
    "shares": ".zip",
}
"""The folders of a store, each with its files' ending. Later ones refer only to earlier ones."""
LARGE_FILE = 50_000_000
"""Bytes. To read more than this takes seconds."""
NOTES_GRACE = 2_000_000
"""Bytes past a quota, so that what a user has just typed is not lost to it."""
_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.+|[. ]+$')


class GraphEntry(Model):
    name: str
    recipe: Recipe
    report: Report
    overview: Overview
    steps: tuple[str, ...]
    """How it was cut out of the graph that was read."""
    headings: tuple[str, ...] = ()
    """The columns of its rows."""

    @property
    def title(self) -> str:
        source = self.recipe.source
        sample = samples().get(source.sample or "")
        return (sample.title if sample else self.name) + " (shared with you)" * bool(source.shared)


class SummaryEntry(Model):
    key: Key
    graph: Key
    graph_name: str
    method: str
    asked: dict[str, Any]
    """The options as they were given."""
    options: dict[str, Any]
    """With the defaults, and what the method chose."""
    shape: str
    metrics: dict[str, float]
    headline: Headline
    made: AwareDatetime


def distinct_runs(entries: Iterable[SummaryEntry], shown: str | None = None) -> list[SummaryEntry]:
    """One of each result. A run may repeat one from a workspace, or from an earlier release."""
    found: dict[str, SummaryEntry] = {}
    for entry in entries:
        result = repr((entry.graph, entry.method, sorted(entry.options.items()), entry.metrics))
        if result not in found or entry.key == shown:
            found[result] = entry
    return list(found.values())


def safe_name(name: str) -> str:
    """The end of a name, with nothing in it that could lead out of a folder."""
    tail = name.encode(errors="replace")[-200:].decode(errors="ignore")
    return _UNSAFE_IN_NAMES.sub("_", tail) or "graph"


def _file_key(name: str, path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(name.encode() + b"/"))
    return digest.hexdigest()[:KEY_LENGTH]


def key_of_file(path: Path) -> str:
    if (status := path.stat()).st_size > LARGE_FILE:
        return _key_of_version(
            path, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns
        )
    return _file_key(safe_name(path.name), path)


@lru_cache(8)
def _key_of_version(path: Path, *version: int) -> str:
    """Each tab that opens asks for the key of the command line's file."""
    return _file_key(safe_name(path.name), path)


@dataclass(frozen=True)
class UserStore:
    """Everything is written in a scratch folder, and moved to its place when it is whole."""

    folder: Path
    quota: Quota | None = None

    def path(self, section: str, key: str) -> Path:
        if not isinstance(key, str) or not re.fullmatch(KEY_PATTERN, key):
            raise UserError("That address does not name any stored work.")
        return self.folder / section / (key + SECTIONS[section])

    def stored(self, section: str) -> list[str]:
        """The keys in a section."""
        found = (self.folder / section).glob(f"*{SECTIONS[section]}")
        return sorted(path.stem for path in found if re.fullmatch(KEY_PATTERN, path.stem))

    def need_room(self, size: int) -> None:
        if self.quota:
            self.quota.check(self.folder, size)

    def place(self, made: Path, section: str, key: str) -> None:
        """Move something finished out of a scratch folder."""
        (self.folder / section).mkdir(mode=0o700, exist_ok=True)
        try:
            made.replace(self.path(section, key))
        except OSError:
            if section != "files" or not self.has(section, key):  # else the same file came twice
                raise

    @contextmanager
    def storing(self, section: str, key: str, grace: int = 0) -> Iterator[BinaryIO]:
        with scratch_folder(self.folder) as scratch:
            with replacing(Path(scratch, "new"), records.PRIVATE) as file:
                yield file
            self.need_room(-grace)
            self.place(Path(scratch, "new"), section, key)

    def add_file(self, name: str, content: IO[bytes]) -> str:
        """Store a stream under its own name, which readers and their messages use."""
        name = safe_name(name)
        with scratch_folder(self.folder) as scratch:
            landing = Path(scratch, "landing")
            landing.mkdir(mode=0o700)
            with replacing(landing / name, records.PRIVATE) as file:
                shutil.copyfileobj(content, file, 1 << 20)
            key = _file_key(name, landing / name)
            if not self.has("files", key):
                self.need_room(0)
                self.place(landing, "files", key)
        return key

    def copy_file(self, path: str | Path) -> str:
        path = Path(path)
        if self.has("files", key := key_of_file(path)):
            return key
        self.need_room(path.stat().st_size)
        with path.open("rb") as content:
            return self.add_file(path.name, content)

    def source_of(
        self, path: Path, options: Mapping[str, Any], sample: str | None = None
    ) -> Source:
        """Of files on the server's own disk, which only the product and its command line name."""
        tables = {role: self.copy_file(options[role]) for role in TABLES if role in options}
        others = {name: value for name, value in options.items() if name not in TABLES}
        return Source(file=self.copy_file(path), options=others, sample=sample, **tables)

    def file(self, key: str) -> Path:
        for path in self.path("files", key).glob("*"):
            return path
        raise UserError("That file is no longer stored. Open it again.")

    def has(self, section: str, key: str) -> bool:
        path = self.path(section, key)
        # A deletion that was cut short may have left a file's folder empty.
        return any(path.glob("*")) if section == "files" else path.exists()

    def add_graph(self, recipe: Recipe, graph: Graph, report: Report) -> None:
        entry = GraphEntry(
            name=graph.name,
            recipe=recipe,
            report=report,
            overview=overview(graph),
            steps=graph.narrowing,
            headings=() if graph.rows is None else tuple(graph.rows.headings),
        )
        with self.storing("graphs", recipe.key) as file:
            records.write_graph(file, graph, entry.model_dump(mode="json"))

    def graph(self, key: str, for_search: bool = False) -> Graph:
        return records.read_graph(self.path("graphs", key), for_search)

    def graph_entry(self, key: str) -> GraphEntry:
        return records.read_about(self.path("graphs", key), GraphEntry)

    def graph_entries(self) -> list[GraphEntry]:
        """Those that can be read."""
        entries = []
        for key in self.stored("graphs"):
            with suppress(UserError):
                entries.append(self.graph_entry(key))
        return entries

    def add_summary(
        self, key: str, graph_key: str, run: Run, summary: Summary, made: datetime | None = None
    ) -> None:
        entry = SummaryEntry(
            key=key,
            graph=graph_key,
            graph_name=summary.graph.name,
            method=summary.method,
            asked=run.options,
            options=summary.options | {"seed": summary.seed},
            shape=summary.SHAPE,
            metrics=summary.metrics,
            headline=summary.headlines()[0],
            made=made or datetime.now(UTC),
        )
        with self.storing("summaries", key) as file:
            records.write_summary(file, summary, entry.model_dump(mode="json"))

    def summary(self, key: str, graph: Graph | None = None) -> Summary:
        graph = graph or self.graph(self.summary_entry(key).graph)
        return records.read_summary(self.path("summaries", key), graph)

    def summary_entry(self, key: str) -> SummaryEntry:
        return records.read_about(self.path("summaries", key), SummaryEntry)

    def history(self) -> list[SummaryEntry]:
        """Every run, the latest first. One damaged file does not hide the others."""
        entries = []
        for key in self.stored("summaries"):
            with suppress(UserError):
                entries.append(self.summary_entry(key))
        return sorted(entries, key=lambda entry: entry.made, reverse=True)

    def dataset_of(self, summary_key: str) -> str:
        return self.graph_entry(self.summary_entry(summary_key).graph).recipe.source.dataset

    def note_log(self, dataset: str) -> NoteLog:
        path = self.path("notes", dataset)
        if not path.exists():
            return NoteLog()
        with records.refusing_damage(path):
            stored = json.loads(path.read_bytes())
            records.check_version(path, stored["version"], NOTES_VERSION)
            return NoteLog(**stored)

    def save_note_log(self, dataset: str, log: NoteLog) -> None:
        with self.storing("notes", dataset, NOTES_GRACE) as file:
            file.write(log.model_dump_json().encode())

    def notebook(self, summary_key: str, groups: Groups | None = None) -> Notebook:
        """The notes on the groups that this summary has."""
        log = self.note_log(self.dataset_of(summary_key))
        return (
            log.notebook(groups or Groups(self.summary(summary_key))) if log.notes else Notebook()
        )
