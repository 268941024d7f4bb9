"""The graph on screen, and the ways to open another: a file, a sample, pasted text, a zoom."""

from __future__ import annotations

import json
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from explorer.app import context, ids, state
from explorer.app.messages import labelled
from explorer.app.panels.files import ROLES
from explorer.app.state import need
from explorer.app.widgets import button, in_browser, menu
from explorer.errors import UserError
from explorer.phrases import counted
from explorer.readers.options import split_options
from explorer.samples import samples
from explorer.store.recipes import Recipe, Run, Zoom
from explorer.store.user_store import GraphEntry
from explorer.views.selection import item_id

CARD_LINES = 2


def layout(*more: html.Div) -> html.Section:
    offered = [
        button(
            [html.Span(sample.title + " (synthetic)" * sample.synthetic), html.Small(sample.story)],
            send=ids.SAMPLE_REQUEST,
            value={"key": key},
        )
        for key, sample in samples().items()
    ]
    paste = [
        html.Label(
            [
                "An edge on each line, or cells copied from a spreadsheet",
                html.Textarea(id=ids.PASTE_TEXT, rows=8, placeholder="a, b\nb, c"),
            ]
        ),
        button("Load", id=ids.PASTE_LOAD, className="primary"),
    ]
    return html.Section(
        [
            dcc.Store(ids.ADDRESS),
            dcc.Store(ids.SAMPLE_REQUEST),
            dcc.Store(ids.ZOOM_REQUEST),
            html.H2("Graph"),
            html.Div(
                [
                    button("Open…", data_pick="", title="Or drop a file anywhere on the page"),
                    menu("Samples", offered, id="sample-menu"),
                    menu("Paste", paste, id="paste-menu"),
                ],
                className="actions openers",
            ),
            html.Div(id="graph-card"),
            *more,
        ]
    )


def sample_recipe(key: str) -> Recipe:
    sample = samples()[key]
    return _recipe_of_files(sample.path, sample.read_options, sample=key)


def _recipe_of_files(path: Any, options: dict[str, Any], sample: str | None = None) -> Recipe:
    reading, narrowing = (o.model_dump(exclude_defaults=True) for o in split_options(options)[:2])
    return Recipe(source=context.store().source_of(path, reading, sample), narrowing=narrowing)


def _open_first_view(address: dict[str, Any]) -> None:
    """What the address names; else the command line's graph, the latest work, or a sample."""
    if address.get("summary"):
        try:
            return state.show(address["summary"], address)
        except UserError as error:
            state.tell(str(error), lasting=True)
    first, launch = {"replace": True}, context.server().launch
    if launch:
        return state.start(_recipe_of_files(launch.path, launch.options), [Run()], first)
    if history := context.store().history():
        return state.show(history[0].key, first)
    return state.start(sample_recipe(next(iter(samples()))), [Run()], first)


def _breadcrumb(entry: GraphEntry) -> list[Any]:
    """A button for each summary that this graph was zoomed out of."""
    zoom = entry.recipe.zoom
    if zoom is None:
        return []
    outer = context.graph_entry_of(zoom.summary)
    view = {"graph": outer.recipe.key, "summary": zoom.summary}
    if zoom.item is not None:
        view["selection"] = item_id(zoom.item)
    back = button(f"‹ {_title(outer)}", data_show=json.dumps(view), className="crumb")
    return [*_breadcrumb(outer), back]


def _title(entry: GraphEntry) -> str:
    if zoom := entry.recipe.zoom:
        return "What was left unexplained" if zoom.item is None else f"Inside #{zoom.item + 1}"
    return entry.title


def _graph_card(entry: GraphEntry) -> list[Any]:
    """Remarks and skipped rows come first: the card shows only its first lines."""
    facts, sample = entry.overview, samples().get(entry.recipe.source.sample or "")
    size = f"{counted(facts.nodes, 'node')} · {counted(facts.edges, 'edge')}"
    size += " · synthetic" if sample and sample.synthetic else ""
    card = [*_breadcrumb(entry), html.H3(_title(entry), id="graph-name"), html.P(size)]
    skipped = [rows.sentence() for rows in entry.report.skipped]
    lines = [sample.story] if sample else [*skipped, *entry.report.notes, *entry.report.lines()[1:]]
    tables = [
        f"{ROLES[role]}: {context.store().file(key).name}"
        for role, key in entry.recipe.source.roles.items()
        if role != "file" and not sample and not entry.recipe.source.shared
    ]
    more = [] if entry.recipe.zoom else list(dict.fromkeys(map(labelled, lines)))
    shown = [*tables, *entry.steps, *more[: max(CARD_LINES - len(tables) - len(entry.steps), 1)]]
    told = [
        html.P(line, title=line, className="verdict" if line in skipped else None) for line in shown
    ]
    details = button("Preview and details", data_tab="data", className="crumb")
    return [
        *card,
        html.Div(told, className="story" if sample else "report"),
        *[details] * (not sample),
    ]


def register(app: Dash) -> None:
    in_browser(app, "readAddress", Input(ids.ADDRESS, "id"))
    stores = ids.SHOWN, ids.SELECTION, ids.TAB, ids.OPENED, ids.REPLAY_STEP, ids.SECOND, ids.LESSON
    controls = ids.ORIGINAL, ids.COLOUR, ids.SWITCHES, ids.GLYPH_COUNT, ids.OVERLAY
    parts = [
        *(Input(name, "data") for name in (*stores, ids.PLACE, ids.MOVED)),
        *(Input(name, "value") for name in controls),
    ]
    in_browser(app, "writeAddress", *parts)
    in_browser(app, "feedTabs", *(Input(n, "data") for n in (ids.TAB, ids.SHOWN, ids.SHOWN_GRAPH)))

    @app.callback(Input(ids.ADDRESS, "data"), prevent_initial_call=True)
    def open_page(address: dict[str, Any]) -> None:
        _open_first_view(address)

    @app.callback(Input(ids.SAMPLE_REQUEST, "data"), prevent_initial_call=True)
    def open_sample(request: dict[str, Any]) -> None:
        run = state.first_run(request.get("method", "vog"))
        state.start(sample_recipe(request["key"]), [run], {"tab": "picture"})

    @app.callback(
        Input(ids.ZOOM_REQUEST, "data"), State(ids.SHOWN, "data"), prevent_initial_call=True
    )
    def zoom_in(request: dict[str, Any], shown: str | None) -> None:
        key = need(shown)
        zoom = Zoom(summary=key, item=request.get("item"))
        recipe = Recipe(source=context.graph_entry_of(key).recipe.source, zoom=zoom)
        # Options such as k were chosen for the larger graph.
        state.start(recipe, [state.first_run(state.run_of(key).method)], {"tab": "picture"})

    @app.callback(
        Output("graph-card", "children"), Input(ids.SHOWN_GRAPH, "data"), prevent_initial_call=True
    )
    def show_graph(key: str | None) -> list[Any]:
        return _graph_card(context.store().graph_entry(need(key)))
