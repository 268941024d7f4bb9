"""Choosing a method: the main ones first, and the rest in a gallery that can be searched."""

from __future__ import annotations

from typing import Any

from dash import Dash, Input, Output, html

from explorer.app import context, ids
from explorer.app.state import need
from explorer.app.widgets import TextField, button, fragment, menu
from explorer.methods.registry import METHODS
from explorer.methods.spec import Question
from explorer.store.user_store import GraphEntry
from explorer.views.html import render
from explorer.views.reports.methods import INPUTS, facts

MAIN = {
    "vog": ("VoG", "its shapes"),
    "motifs": ("Motifs", "a simpler drawing"),
    "lossless": ("Supernodes", "nodes alike"),
    "map": ("Map", "the whole, to zoom in"),
    "episodes": ("Episodes", "what happened when"),
}


def layout() -> list[Any]:
    main = [
        button(
            [html.B(title), html.Small(hint)],
            id=f"main-{name}",
            send=ids.METHOD_REQUEST,
            value={"name": name},
            data_method=name,
            data_tip=METHODS[name].purpose,
            hidden=bool(METHODS[name].needs),
        )
        for name, (title, hint) in MAIN.items()
    ]
    search = TextField(
        id=ids.GALLERY_SEARCH, type="search", placeholder="Search by name or question"
    )
    gallery = menu("More methods", [search, fragment(ids.GALLERY)], id=ids.MORE_METHODS)
    return [html.Div(main, className="main-methods"), gallery]


def _inputs_of(entry: GraphEntry) -> set[str]:
    report = entry.report
    has = {
        "weights": report.weighted,
        "direction": report.direction != "undirected",
        "types": report.edge_types,
        "attributes": report.attributes,
        "time": "time" in report.columns,
        "actions": report.action_log,
        "node": True,
    }
    return {name for name, present in has.items() if present}


def register(app: Dash) -> None:
    @app.callback(
        Output(f"{ids.GALLERY}-html", "data"),
        *(Output(f"main-{name}", "hidden") for name in MAIN),
        Input(ids.SHOWN_GRAPH, "data"),
        prevent_initial_call=True,
    )
    def show(key: str | None) -> tuple[Any, ...]:
        """A main method whose input the graph lacks waits in the gallery."""
        present = _inputs_of(context.store().graph_entry(need(key)))
        lacks = {m.name: [INPUTS[n] for n in m.needs if n not in present] for m in METHODS.values()}
        others = [m for m in METHODS.values() if m.name not in MAIN or lacks[m.name]]
        others.sort(key=lambda m: (bool(lacks[m.name]), list(Question).index(m.question)))
        cards = render("gallery", methods=others, lacks=lacks, inputs=INPUTS, facts=facts)
        return cards, *(bool(lacks[name]) for name in MAIN)
