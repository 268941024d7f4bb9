"""The evidence for the selection, and the user's edits: pin, rename, annotate, dismiss, undo."""

from __future__ import annotations

import time
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from explorer.app import site
from explorer.app.state import need, selected, tell
from explorer.app.widgets import fragment, register_fragment
from explorer.views import evidence, scores
from explorer.views.html import render
from explorer.views.notes import Note


def layout() -> html.Section:
    return html.Section([dcc.Store("note-edit"), fragment("evidence")], className="evidence")


def register(app: Dash) -> None:
    register_fragment(app, "evidence")

    @app.callback(
        Output("evidence-html", "data"),
        Input("shown", "data"),
        Input("selection", "data"),
        Input("opened", "data"),
        Input("notes-changed", "data"),
        prevent_initial_call=True,
    )
    def show(key: str | None, selection: str, opened: list[int], _: int) -> str:
        study, notebook = site.study(need(key)), site.notebook(need(key))
        if (item := selected(selection, study, "item")) is not None:
            return evidence.item_evidence(study, notebook, item, item in opened)
        if (node := selected(selection, study, "node")) is not None:
            return evidence.node_evidence(study, notebook, node)
        summary = study.summary
        return render(
            "unselected",
            summary=summary,
            bars=scores.bit_bars(summary),
            facts=scores.edge_facts(summary),
        )

    @app.callback(
        Output("notes-changed", "data"),
        Input("note-edit", "data"),
        State("shown", "data"),
        State("notes-seen", "data"),
        prevent_initial_call=True,
    )
    def edit(request: dict[str, Any], shown: str | None, seen: int | None) -> float:
        key = need(shown)
        with site.site().editing:  # two tabs may edit one summary
            notebook = site.notebook(key)
            if "step" in request and seen != notebook.revision:
                tell("Another tab has changed these notes, as you see now. Nothing was undone.")
            elif "step" in request:
                notebook = notebook.stepped(request["step"])
            elif (item := selected(f"item-{request['item']}", site.study(key), "item")) is not None:
                changes = {name: request[name] for name in Note.model_fields if name in request}
                notebook = notebook.edited(item, **changes)
            site.shelf().save_notebook(key, notebook)
        return time.time()
