"""What the browser holds: keys and choices, never a graph. `assets/modules/view.js` shows them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from dash import Input, dcc, set_props
from dash.exceptions import PreventUpdate

from explorer.app import context, ids
from explorer.jobs.tasks import SummaryTask
from explorer.methods.registry import method_named
from explorer.store.prepared import is_ready
from explorer.store.recipes import Recipe, Run
from explorer.views.selection import index_in
from explorer.views.shapes import SummaryView

Value = TypeVar("Value")

MESSAGE = "message"
STORES = {
    ids.SHOWN: None,  # the key of the summary on screen
    ids.SHOWN_GRAPH: None,  # the key of its graph
    ids.SELECTION: "",
    ids.TAB: "picture",
    ids.JOB: None,  # what the tab waits for: a job, or only a stored view
    ids.JOBS_ENDED: None,
    ids.JOB_ABANDONED: None,  # it failed or was cancelled, so the weight slider goes back
    ids.DRAFT: None,  # the source of a file that is not loaded yet
    ids.NOTES_CHANGED: None,
    ids.NOTES_SEEN: None,  # their revision, so that undo takes back no other tab's edit unseen
    ids.ORDER: None,  # of the findings; None for the summary's usual one
    ids.CONNECT_TO: "",  # what was typed of the node to which the selected one's path is shown
    ids.INQUIRY_CHANGED: None,  # the known cases have changed, or reruns have ended
    ids.CHANCE_ENDED: None,
    MESSAGE: None,
    **dict.fromkeys(ids.TAB_STORES.values()),
}


def stores() -> list[dcc.Store]:
    return [dcc.Store(name, data=value) for name, value in STORES.items()]


def while_open(tab: str) -> Input:
    """The key of what a tab shows: "" if there is none yet, and None while the tab is closed.
    So a closed tab costs the server no call."""
    return Input(ids.TAB_STORES[tab], "data")


def need(value: Value | None) -> Value:
    """Skip the callback until there is a value."""
    if not value:
        raise PreventUpdate
    return value


def selected(selection: str | None, view: SummaryView, kind: Literal["item", "node"]) -> int | None:
    """The selection, if it is of this kind and in this summary."""
    count = len(view.summary.items) if kind == "item" else view.graph.node_count
    return index_in(selection, kind, count)


def tell(text: str, **more: Any) -> None:
    """Show a message over the page. The work on screen stays."""
    set_props(MESSAGE, {"data": {"text": text, **more}})


def show(summary_key: str, then: Mapping[str, Any] | None = None) -> None:
    """Put a stored summary on screen. `then` is the view to take of it."""
    keys = {"graph": context.store().summary_entry(summary_key).graph, "summary": summary_key}
    set_props(ids.JOB, {"data": {"view": dict(then or {}) | keys}})


def start(recipe: Recipe, runs: list[Run], then: Mapping[str, Any] | None = None) -> None:
    """Run in a worker, in place of this tab's last job, and show the first run's summary.

    Several runs are a sweep, which goes on in the background.
    """
    store, task = context.store(), SummaryTask(recipe=recipe, runs=tuple(runs))
    keys, method = task.keys(), method_named(runs[0].method)
    is_stored = all(is_ready(store, key) for key in keys)
    job = need(context.replace_job(None if is_stored else task))
    if is_stored:
        return show(keys[0], then)
    reads_file = not recipe.zoom and not store.has("graphs", recipe.narrowed({}).key)
    job |= {
        "view": {"graph": recipe.key, "summary": keys[0], **(then or {})},
        "source": recipe.source.model_dump() if reads_file else None,
        "sweep": task.is_sweep,
        "title": method.title,
        "method": method.name,
        "sample": method.sample,
    }
    return set_props(ids.JOB, {"data": job})


def next_recipe(shown: str | None, job: Mapping[str, Any] | None) -> Recipe:
    """The graph that this tab is waiting for, or else the one on screen."""
    for running in context.server().queue.unfinished(context.store()):
        if job and running.id == job.get("id") and isinstance(running.task, SummaryTask):
            return running.task.recipe
    return context.graph_entry_of(need(shown)).recipe


def first_run(method: str) -> Run:
    return Run(method=method, options=method_named(method).options.page_start())


def run_of(summary_key: str) -> Run:
    """The run that made a summary, to repeat on another graph."""
    entry = context.store().summary_entry(summary_key)
    return Run(method=entry.method, options=entry.asked)
