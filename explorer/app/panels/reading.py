"""How a file is read: its first rows, a role over each column, the counts, and one button."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from dash import ALL, Dash, Input, Output, State, dcc, html

from explorer.app import context, ids, state
from explorer.app.messages import labelled
from explorer.app.panels import files
from explorer.app.widgets import button, form, form_state, form_values, fragment
from explorer.errors import UserError
from explorer.jobs.execute import read_options
from explorer.readers.options import TABLES, ReadOptions
from explorer.readers.preview import Preview, preview
from explorer.store.recipes import Recipe, Run, Source, key_of
from explorer.views.html import render

ROLES = ("source", "target", "weight", "type", "time")
LAYOUT = ("format", "sheet", "delimiter", "header", "skip_lines", "encoding")
"""The options that decide what the columns are. Roles hold only as long as these do."""


def stores() -> list[dcc.Store]:
    return [dcc.Store("read-request"), dcc.Store(ids.ROLES)]


def _preview(source: Source, options: Mapping[str, Any]) -> Preview:
    store = context.store()
    try:
        given = read_options(source.changed(options=options), store) | context.server().limits
        return preview(store.file(source.file), given) or Preview()
    except UserError as error:
        return Preview(problem=str(error))


def _layout_key(source: Source, options: Mapping[str, Any]) -> str:
    return key_of([source.file, source.options, *(options.get(name) for name in LAYOUT)])


def _chosen(source: Source, roles: Mapping[str, Any] | None) -> tuple[dict[str, Any], Preview]:
    """The options that the controls stand for, with the likely answer to what they leave open."""
    options = ReadOptions.parse(form_values("read")).model_dump(exclude_defaults=True)
    if "sheet" not in source.options and options.get("sheet") == _preview(source, {}).sheet:
        options.pop("sheet", None)
    layout = _layout_key(source, options)
    if roles and roles["layout"] == layout:
        options |= {role: roles[role] for role in ROLES if roles.get(role)}
    elif layout == _layout_key(source, source.options):
        options |= {role: source.options[role] for role in ROLES if role in source.options}
    found = _preview(source, options)
    return options | found.suggestion, found


def _problem(found: Preview) -> str | None:
    """The rest of a question says which options to set, and here the controls do."""
    if not found.problem or not found.asks:
        return found.problem and labelled(found.problem)
    cause = re.split(r"(?<=\.) (?=[A-Z])", found.problem)[0].partition(": ")[2]
    if found.suggestion.keys() == {"two_mode"}:
        cause += " Are they two kinds of thing, such as users and films?"
    advice = "The likely answer is filled in." if found.suggestion else "Choose the columns' roles."
    return f"{labelled(cause[:1].upper() + cause[1:])} {advice}"


def _columns_html(
    source: Source, options: Mapping[str, Any], found: Preview, asked: str | None
) -> str:
    chosen = {role: getattr(found, role) or options.get(role) or "" for role in ROLES}
    roles = {
        column: role
        for role, value in chosen.items()
        for column in ([value] if value in found.columns else value.split(","))
    }
    return render(
        "columns",
        found=found,
        roles=roles,
        choices=ROLES if found.source or found.asks or roles.keys() - {""} else (),
        problem=None if found.problem == asked else _problem(found),
        layout=_layout_key(source, options),
        two_mode=options.get("two_mode"),
    )


def controls(source: Source) -> list[Any]:
    found = _preview(source, source.options)
    fields = [f for f in ReadOptions.described() if f.name not in (*TABLES, *ROLES)]
    if not found.columns:  # no table, yet its weights and times may be named
        fields += [f for f in ReadOptions.described() if f.name in ROLES]
    values = source.options | found.suggestion
    first, suggestions = {"two_mode", "direction", *found.suggestion}, {}
    if len(found.sheets) > 1:
        first.add("sheet")
        suggestions["sheet"], values["sheet"] = found.sheets, found.sheet
    main = form("read", [f for f in fields if f.name in first], values, suggestions)
    others = form("read", [f for f in fields if f.name not in first], values)
    return [
        *[html.P(_problem(found), className="question-text")] * found.asks,
        dcc.Store("read-question", data=found.problem if found.asks else None),
        fragment("columns"),
        html.Div(main, className="fields"),
        html.Details([html.Summary("More options"), html.Div(others, className="fields")]),
        html.P(button("Read it this way", send="read-request", className="primary")),
    ]


def register(app: Dash) -> None:
    in_view = State(ids.SHOWN, "data"), State(ids.DRAFT, "data")

    @app.callback(
        Output("columns-html", "data"),
        Input(ids.ROLES, "data"),
        Input({"form": "read", "field": ALL}, "value"),
        *in_view,
        State("read-question", "data"),
        form_state("read"),
    )
    def show_columns(
        roles: Any, _: Any, shown: str | None, draft: Any, asked: str | None, __: Any
    ) -> str:
        source = files.source_in_view(shown, draft)
        try:
            options, found = _chosen(source, roles)
        except UserError as error:  # half typed
            options, found = {}, Preview(problem=str(error))
        return _columns_html(source, options, found, asked)

    @app.callback(
        Input("read-request", "data"),
        State(ids.ROLES, "data"),
        *in_view,
        form_state("read"),
        prevent_initial_call=True,
    )
    def read(_: Any, roles: Any, shown: str | None, draft: Any, __: Any) -> None:
        source = files.source_in_view(shown, draft)
        files.read_anew(source.changed(options=_chosen(source, roles)[0]), shown, draft)

    @app.callback(
        Input({"form": "read", "field": "sheet"}, "value"), *in_view, prevent_initial_call=True
    )
    def read_sheet(sheet: str | None, shown: str | None, draft: Any) -> None:
        """Another sheet is another table, so what was chosen for this one does not carry over."""
        source = files.source_in_view(shown, draft)
        found = _preview(source, source.options)
        if sheet in found.sheets and sheet != found.sheet:
            state.start(Recipe(source=source.changed(options={"sheet": sheet})), [Run()])
