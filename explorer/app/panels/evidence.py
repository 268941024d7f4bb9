"""The evidence for the selection. Its edits go through `assets/modules/notes.js`."""

from __future__ import annotations

from typing import Any

from dash import Dash, Input, Output, html

from explorer.app import context, ids
from explorer.app.state import need, selected
from explorer.app.widgets import fragment
from explorer.views.html import render
from explorer.views.reports import evidence


def layout() -> html.Section:
    return html.Section(fragment(ids.EVIDENCE), className="evidence")


def register(app: Dash) -> None:
    @app.callback(
        Output("evidence-html", "data"),
        Input(ids.SHOWN, "data"),
        Input(ids.SELECTION, "data"),
        Input(ids.OPENED, "data"),
        Input(ids.CONNECT_TO, "data"),
        Input(ids.NOTES_CHANGED, "data"),
        Input(ids.INQUIRY_CHANGED, "data"),
        prevent_initial_call=True,
    )
    def show(key: str | None, selection: str, opened: list[int], to: str, *_: Any) -> str:
        view, notebook = context.summary_view(need(key)), context.notebook(need(key))
        if (item := selected(selection, view, "item")) is not None:
            return evidence.item_evidence(view, notebook, item, item in opened, need(key))
        if (node := selected(selection, view, "node")) is not None:
            return evidence.node_evidence(view, notebook, node, to)
        if link := evidence.link_evidence(view, selection):
            return link
        return render("unselected", summary=view.summary, details=view.score_details(brief=True))
