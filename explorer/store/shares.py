"""Shared views. Each is a workspace of one summary, with no more of the data than is in view."""

from __future__ import annotations

import secrets
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.methods.registry import method_named
from explorer.methods.spec import Question
from explorer.readers.report import Report
from explorer.store.disk import scratch_folder, size_of
from explorer.store.graph_files import headed, link_cells, role_columns, write_tables
from explorer.store.notes import Groups, NoteLog
from explorer.store.recipes import KEY_LENGTH, Recipe, Run, View
from explorer.store.user_store import UserStore
from explorer.store.workspace import read_manifest, save_workspace
from explorer.summaries.base import Summary


def graph_in_view(summary: Summary, view: View) -> Graph:
    """With only the attributes that the method used or that colour the picture, and of the
    rows only the columns that have a role or that the method went by."""
    graph, options = summary.graph, summary.options.values()
    named = {view.colour, "mode", *options}
    named.update(part.strip() for o in options if isinstance(o, str) for part in o.split(","))
    attributes = {title: column for title, column in graph.attributes.items() if title in named}
    uses_log = method_named(summary.method).question == Question.INFLUENCE
    rows = graph.rows
    if rows is not None:  # the file's own cells may name nodes that were narrowed away
        cells, headings = (
            link_cells(graph) if rows.file_columns else headed(graph, role_columns(graph))
        )
        if (column := summary.options.get("graphs_by")) and column not in cells:
            cells[column] = rows.by_entry(rows.text(column))
        written = dict.fromkeys(("decimal", "delimiter", "date_order", "row", "fetch"))
        rows = replace(rows, file_columns=tuple(headings.values()) if rows.file_columns else ())
        rows = replace(rows, table=pa.table(cells), columns=headings, **written)  # type: ignore[arg-type]
    return replace(
        graph, attributes=attributes, actions=graph.actions if uses_log else None, rows=rows
    )


def share(store: UserStore, view: View) -> str:
    """Set a copy of one view aside, under a random key that is then the only way to it."""
    summary, entry = store.summary(view.summary), store.summary_entry(view.summary)
    graph = replace(graph_in_view(summary, view), name=store.graph_entry(entry.graph).title)
    groups, key = Groups(summary), secrets.token_hex(KEY_LENGTH // 2)
    notes = store.notebook(view.summary, groups).notes
    asked = entry.asked
    if summary.IS_DETACHED:  # the summary's key is a digest of the sender's file and seed
        asked, view = summary.options, view.model_copy(update={"summary": key})
    with scratch_folder(store.folder) as scratch:
        copy = UserStore(Path(scratch, "store"))
        recipe = Recipe(source=copy.source_of(*write_tables(graph, Path(scratch))))
        copy.add_graph(recipe, graph, _report(graph))
        run = Run(method=entry.method, options=asked)
        copy.add_summary(view.summary, recipe.key, run, replace(summary, graph=graph), entry.made)
        log = NoteLog().edited({groups.of(item): note for item, note in notes.items()})
        copy.save_note_log(recipe.source.dataset, log)
        with store.storing("shares", key, grace=size_of(scratch)) as file:
            save_workspace(file, copy, [], view)
    return key


def _report(graph: Graph) -> Report:
    """The sender's own report would name what was left out."""
    counts = {"nodes": graph.node_count, "edges": graph.edge_count, "links": len(graph.links)}
    return Report(
        name=graph.name,
        format="a shared view",
        direction=graph.direction,
        attributes=list(graph.attributes),
        rows=len(graph.rows or graph.links),
        **counts,
    )


def shared_summary(store: UserStore, key: str) -> str:
    """The key that the summary has among the sender's work."""
    return read_manifest(store.path("shares", key), "The shared view").view.summary


def shared_file(visitors: Path, key: str) -> Path:
    for folder in visitors.iterdir():
        if UserStore(folder).has("shares", key):
            return UserStore(folder).path("shares", key)
    raise UserError("That shared view was withdrawn, or its address is incomplete.")
