"""Small parts that the panels share."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, State, ctx, dcc, html
from dash.development.base_component import Component
from dash_cytoscape import Cytoscape

from explorer.options import OptionField
from explorer.views.drawing.charts import Figure
from explorer.views.drawing.cytoscape import stylesheet


class _OwnComponent(Component):
    """One that `assets/main.mjs` hands to Dash."""

    _namespace = "explorer"
    PROPS: tuple[str, ...]

    def __init__(self, **props: Any) -> None:
        self._prop_names = self.available_properties = list(self.PROPS)
        self._valid_wildcard_attributes = self.available_wildcard_properties = []
        super().__init__(**props)


class TextField(_OwnComponent):
    """An input that is never rewritten while it has the focus: see `assets/modules/fields.js`."""

    _type, PROPS = "TextField", ("id", "value", "type", "placeholder")


class Filler(_OwnComponent):
    """A store of HTML, which it puts in the `target`. A callback to do so would slow each click."""

    _type, PROPS = "Filler", ("id", "data", "target")


def button(label: Any, *, send: str | None = None, value: Any = None, **props: Any) -> html.Button:
    """A button that puts `value` in the store `send`. Props named `data_x` become `data-x`."""
    if send:
        props |= {"data_send": send, "data_value": json.dumps(value or {})}
    return html.Button(label, **{name.replace("_", "-"): v for name, v in props.items()})


def menu(title: str, children: Any, **props: Any) -> html.Details:
    body = html.Div(children, className="menu-body")
    return html.Details([html.Summary(title), body], className="menu", **props)


def fragment(name: str, **props: Any) -> html.Div:
    """A place for HTML from `views.html.render`, which callbacks put in the store `name`-html.

    A table of a hundred rows as Dash components would take longer to draw than a click may.
    """
    return html.Div([Filler(id=f"{name}-html", target=name), html.Div(id=name)], **props)


def in_browser(app: Dash, function: str, *dependencies: Input | State) -> None:
    """Call `dash_clientside.explorer[function]`, from `assets/main.mjs`, when an input changes.

    Dash knows a callback without outputs by its inputs: of two with the same, only one runs.
    """
    app.clientside_callback(ClientsideFunction("explorer", function), *dependencies)


def chart(figure: Figure, height: int | str = 260, **props: Any) -> dcc.Graph:
    config = {"displayModeBar": False, "responsive": True, "showTips": False} | props.pop(
        "config", {}
    )
    return dcc.Graph(figure=figure, config=config, style={"height": height}, **props)


def choice(name: Any, options: Any, value: Any, **props: Any) -> dcc.Dropdown:
    settings: dict[str, Any] = {"clearable": False, "searchable": False, "maxHeight": 320}
    return dcc.Dropdown(options, value, id=name, **(settings | props))


def form(
    name: str,
    fields: Iterable[OptionField],
    values: Mapping[str, Any],
    suggestions: Mapping[str, list[str]] | None = None,
    blank: str = "automatic",
) -> list[Component]:
    """An input for each option. Numbers are typed as text, so the option model checks them."""
    inputs: list[Component] = []
    for field in fields:
        id_ = {"form": name, "field": field.name}
        value = values.get(field.name, field.default)
        choices = list(field.choices) or (suggestions or {}).get(field.name)
        control: Component
        if field.type is bool and field.default is None:
            choices, value = ["yes", "no"], {True: "yes", False: "no"}.get(value)
        elif field.type is bool:
            control = dcc.Checklist({"yes": field.title}, ["yes"] * bool(value), id=id_)
            inputs.append(html.Div(control, className="field check", title=field.help))
            continue
        hint = blank if field.default is None else str(field.default)
        if choices:
            control = choice(id_, choices, value, clearable=field.default is None, placeholder=hint)
        else:
            control = TextField(value="" if value is None else str(value), id=id_, placeholder=hint)
        inputs.append(
            html.Label([html.Span(field.title), control], className="field", title=field.help)
        )
    return inputs


def form_state(name: str) -> State:
    return State({"form": name, "field": ALL}, "value")


def form_values(name: str) -> dict[str, Any]:
    """What the form holds, in a callback with its `form_state`. Blank inputs are left out."""
    values = {}
    for group in ctx.states_list:
        for entry in group if isinstance(group, list) else ():
            value = entry.get("value")
            if entry["id"]["form"] == name and value not in (None, ""):
                values[entry["id"]["field"]] = bool(value) if isinstance(value, list) else value
    return values


def cytoscape(name: str, elements: list[dict[str, Any]], layout_key: str) -> html.Div:
    """A canvas of positioned elements. Another `layout_key` mounts a new one."""
    canvas = Cytoscape(
        id=name,
        elements=elements,
        stylesheet=stylesheet(),
        layout={"name": "preset", "fit": False},
        autoRefreshLayout=False,
        autoungrabify=True,
        autounselectify=True,
        minZoom=0.15,
        maxZoom=150,
        style={"position": "absolute", "inset": 0},
    )
    return html.Div(canvas, id={"mount": name, "layout": layout_key}, **{"data-layout": layout_key})  # type: ignore[arg-type]
