"""Carrying out a task: get its graph, run its methods, and store each result."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.narrowing import narrow
from explorer.jobs.tasks import RERUNS, ExtraTask, ImportTask, SummaryTask, Task
from explorer.methods.controls import by_chance, count_returns
from explorer.methods.registry import method_named, run_method
from explorer.progress import Progress, stage, steps
from explorer.readers.load import read
from explorer.readers.options import MEGABYTE, TABLES, Limits, Narrowing, ReadOptions
from explorer.readers.report import Report
from explorer.store.disk import Quota, size_of
from explorer.store.prepared import prepare
from explorer.store.recipes import Recipe, Source
from explorer.store.saved_summaries import import_summary
from explorer.store.user_store import UserStore
from explorer.store.workspace_import import open_workspace
from explorer.views.reports import scores
from explorer.views.shapes import view_of

READING_SHARE, PREPARING_SHARE = 0.2, 0.1
REOPENED_FROM = 100 * MEGABYTE
"""A larger graph gives way to its stored form, whose links and rows take memory only if used."""


def follow_order(order: Mapping[str, Any], progress: Progress) -> Any:
    """What a worker does with a message from the queue. Both it and the result are JSON."""
    store = UserStore(Path(order["folder"]), order["quota"] and Quota(*order["quota"]))
    task: Task = TypeAdapter(Task).validate_python(order["task"])
    limits = order["limits"]
    if isinstance(task, ImportTask):
        source = Path(task.path), task.name
        if task.is_summary:
            imported = import_summary(*source, store, Limits.parse(limits))
        else:
            opening = stage(progress, 0, 1 - PREPARING_SHARE)
            imported = open_workspace(*source, store, Limits.parse(limits), opening, task.shared)
        prepare(store, imported.view.summary, stage(progress, 1 - PREPARING_SHARE, 1))
        return imported.model_dump(mode="json")
    if isinstance(task, ExtraTask):
        return _store_extra(task, store, progress)
    return carry_out(task, store, limits, progress)


def carry_out(
    task: SummaryTask, store: UserStore, limits: Mapping[str, Any], progress: Progress
) -> None:
    """Of several runs, those that do not suit the graph are left out."""
    store.need_room(1)  # before the work, not after it
    end, keys = 1 - PREPARING_SHARE, task.keys()
    if not all(store.has("summaries", key) for key in keys):
        _run_methods(task, store, limits, stage(progress, 0, end))
    for key in keys:
        if store.has("summaries", key):
            prepare(store, key, stage(progress, end, 1))


def _run_methods(
    task: SummaryTask, store: UserStore, limits: Mapping[str, Any], progress: Progress
) -> None:
    start = 0.0 if store.has("graphs", task.recipe.key) else READING_SHARE
    graph, _ = _graph(task.recipe, store, limits, stage(progress, 0, start))
    parts = steps(stage(progress, start, 1), len(task.runs))
    for run, key, part in zip(task.runs, task.keys(), parts, strict=True):
        if store.has("summaries", key):
            continue
        try:
            summary = run_method(graph, run.method, run.options, _titled(part, run.method))
        except UserError:
            if len(task.runs) == 1:
                raise
        else:
            store.add_summary(key, task.recipe.key, run, summary)


def _store_extra(task: ExtraTask, store: UserStore, progress: Progress) -> None:
    summary = store.summary(task.summary)
    content: Any
    if task.extra == "chance":
        content = by_chance(summary, progress)
    elif task.extra == "reruns":
        returns = count_returns(summary, RERUNS, progress)
        content = returns.runs, returns.items.tolist(), returns.members.tolist()
    elif task.extra == "errors":
        content = scores.details_and_charts(view_of(summary))
    elif matrix := view_of(summary).reconstruction:
        content = matrix.spectrum_chart()
    else:
        return
    with store.storing(task.extra, task.summary) as file:
        file.write(json.dumps(content).encode())


def read_options(source: Source, store: UserStore) -> dict[str, Any]:
    """The only paths that reach a reader are those of the visitor's own stored files."""
    tables = {role: getattr(source, role) for role in TABLES}
    paths = {role: key and str(store.file(key)) for role, key in tables.items()}
    return ReadOptions.parse(source.options | paths).model_dump(exclude_defaults=True)


def _titled(progress: Progress, method: str) -> Progress:
    title = method_named(method).title
    return lambda done, step: progress(done, f"{title}: {step}")


def _graph(
    recipe: Recipe, store: UserStore, limits: Mapping[str, Any], progress: Progress
) -> tuple[Graph, Report]:
    if store.has("graphs", recipe.key):
        return store.graph(recipe.key, for_search=True), store.graph_entry(recipe.key).report
    if recipe.narrowing:
        whole, report = _graph(recipe.narrowed({}), store, limits, progress)
        graph = narrow(whole, Narrowing.parse(recipe.narrowing))
    elif recipe.zoom:
        summary, item = store.summary(recipe.zoom.summary), recipe.zoom.item
        if item is not None and item >= len(summary.items):
            raise UserError(f"This summary has no rank {item + 1}.")
        graph = summary.unexplained() if item is None else summary.inside(item)
        report = store.graph_entry(store.summary_entry(recipe.zoom.summary).graph).report
    else:
        options = read_options(recipe.source, store) | dict(limits)
        graph, report = read(store.file(recipe.source.file), options, progress)
    progress(1.0, "Storing the graph")
    store.add_graph(recipe, graph, report)
    if size_of(store.path("graphs", recipe.key)) < REOPENED_FROM:
        return graph, report
    del graph
    return _graph(recipe, store, limits, progress)
