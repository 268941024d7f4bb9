"""One visitor's folder: their files, graphs, summaries and notes."""

from __future__ import annotations

import hashlib
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from explorer.errors import UserError
from explorer.files import PARTIAL_SUFFIX, replacing
from explorer.graph import Graph
from explorer.jobs import records
from explorer.jobs.tasks import KEY_LENGTH, KEY_PATTERN, Key, Model, Recipe, Run
from explorer.readers.overview import Overview, overview
from explorer.readers.report import Report
from explorer.summaries.base import Headline, Summary
from explorer.views.notes import Notebook

_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.+|[. ]+$')


class GraphEntry(Model):
    name: str
    recipe: Recipe
    report: Report
    overview: Overview
    steps: tuple[str, ...]
    """How it was cut out of the graph that was read."""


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
    made: datetime


@dataclass(frozen=True)
class Shelf:
    folder: Path

    def path(self, section: str, key: str, suffix: str = ".npz") -> Path:
        if not isinstance(key, str) or not re.fullmatch(KEY_PATTERN, key):
            raise UserError("That address does not name any stored work.")
        return self.folder / section / (key + suffix)

    def _made(self, section: str) -> Path:
        for folder in (self.folder, self.folder / section):
            folder.mkdir(mode=0o700, exist_ok=True)
        return self.folder / section

    def add_file(self, name: str, content: BinaryIO) -> str:
        """Store a stream under its own name, which readers and their messages use."""
        name = _UNSAFE_IN_NAMES.sub("_", name).encode()[-200:].decode(errors="ignore") or "graph"
        with tempfile.TemporaryDirectory(PARTIAL_SUFFIX, dir=self._made("files")) as scratch:
            landing = Path(scratch) / "landing"
            landing.mkdir(mode=0o700)
            with replacing(landing / name, records.PRIVATE) as file:
                shutil.copyfileobj(content, file, 1 << 20)
            with (landing / name).open("rb") as file:
                digest = hashlib.file_digest(file, lambda: hashlib.sha256(name.encode() + b"/"))
            key = digest.hexdigest()[:KEY_LENGTH]
            try:
                landing.rename(self.path("files", key, ""))
            except OSError:
                self.file(key)  # the same file was there already
        return key

    def copy_file(self, path: str | Path) -> str:
        with Path(path).open("rb") as content:
            return self.add_file(Path(path).name, content)

    def file(self, key: str) -> Path:
        for path in self.path("files", key, "").glob("*"):
            return path
        raise UserError("That file is no longer stored. Open it again.")

    def has(self, section: str, key: str) -> bool:
        return self.path(section, key).exists()

    def add_graph(self, recipe: Recipe, graph: Graph, report: Report) -> None:
        entry = GraphEntry(
            name=graph.name,
            recipe=recipe,
            report=report,
            overview=overview(graph),
            steps=graph.narrowing,
        )
        self._made("graphs")
        records.write_graph(self.path("graphs", recipe.key), graph, entry.model_dump(mode="json"))

    def graph(self, key: str) -> Graph:
        return records.read_graph(self.path("graphs", key))

    def graph_entry(self, key: str) -> GraphEntry:
        return GraphEntry(**records.read_about(self.path("graphs", key)))

    def add_summary(self, key: str, graph_key: str, run: Run, summary: Summary) -> None:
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
            made=datetime.now(UTC),
        )
        self._made("summaries")
        records.write_summary(self.path("summaries", key), summary, entry.model_dump(mode="json"))

    def summary(self, key: str, graph: Graph | None = None) -> Summary:
        graph = graph or self.graph(self.summary_entry(key).graph)
        return records.read_summary(self.path("summaries", key), graph)

    def summary_entry(self, key: str) -> SummaryEntry:
        return SummaryEntry(**records.read_about(self.path("summaries", key)))

    def history(self) -> list[SummaryEntry]:
        """Every run, the latest first. One damaged file does not hide the others."""
        entries = []
        for path in (self.folder / "summaries").glob("*.npz"):
            with suppress(UserError):
                entries.append(self.summary_entry(path.stem))
        return sorted(entries, key=lambda entry: entry.made, reverse=True)

    def notebook(self, summary_key: str) -> Notebook:
        path = self.path("notes", summary_key, ".json")
        return Notebook.from_json(path.read_bytes(), path.name) if path.exists() else Notebook()

    def save_notebook(self, summary_key: str, notebook: Notebook) -> None:
        self._made("notes")
        with replacing(self.path("notes", summary_key, ".json"), records.PRIVATE) as file:
            file.write(notebook.model_dump_json().encode())
