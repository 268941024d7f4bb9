"""The Data tab: what was read and how, and narrowing."""

from __future__ import annotations

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from explorer.app import context, ids, state
from explorer.app.messages import labelled
from explorer.app.panels import files, reading
from explorer.app.state import need, while_open
from explorer.app.widgets import button, chart, form, form_state, form_values
from explorer.options import OptionField
from explorer.readers.options import Narrowing
from explorer.samples import samples
from explorer.store.recipes import Source
from explorer.store.user_store import GraphEntry
from explorer.views.drawing import charts


def layout() -> list[Any]:
    return [
        *reading.stores(),
        dcc.Store("narrow-request"),
        html.Div(id="data", className="sheet"),
    ]


COUNTED = (
    "Its rows were counted as the explorer started. To use other columns, rows or time bins, "
    "start it again with those options."
)


def _narrowings(entry: GraphEntry) -> list[OptionField]:
    """Those that the data gives a use."""
    report = entry.report
    timed, has_columns = "time" in report.columns, len(entry.headings) > 2
    useful = {"since": timed, "until": timed, "rows_where": has_columns}
    useful |= {"where": bool(report.attributes), "min_weight": report.weighted}
    applied = entry.recipe.narrowing
    return [f for f in Narrowing.described() if useful.get(f.name, True) or f.name in applied]


def _about(entry: GraphEntry) -> list[Any]:
    source, facts = entry.recipe.source, entry.overview
    sample = samples().get(source.sample or "")
    lines = [*entry.report.lines(), *entry.steps, *([sample.credit] if sample else [])]
    return [
        html.H3("What was read"),
        html.Ul([html.Li(labelled(line)) for line in lines], id="read-report"),
        html.H3("Files"),
        files.role_list(source),
        html.H3(f"How {entry.name} is read"),
        *([html.P(COUNTED)] if entry.report.is_counted else reading.controls(source)),
        html.H3("Overview"),
        *map(html.P, facts.lines()),
        chart(charts.degree_distribution(facts.degrees, facts.degree_counts)),
        html.H3("Narrow the graph"),
        html.Div(
            form("narrow", _narrowings(entry), entry.recipe.narrowing, blank="any"),
            className="fields",
            **{"data-submit": "narrow"},  # type: ignore[arg-type]
        ),
        html.P(
            button("Narrow and summarize", id="narrow", send="narrow-request", className="primary")
        ),
    ]


def register(app: Dash) -> None:
    reading.register(app)

    @app.callback(
        Output("data", "children"),
        while_open("data"),
        Input(ids.DRAFT, "data"),
        Input(ids.JOB_CANCELLED, "data"),
        prevent_initial_call=True,
    )
    def show(graph_key: str | None, draft: dict[str, Any] | None, _: Any) -> list[Any] | None:
        if graph_key is None:
            return None
        if not draft:
            return _about(context.store().graph_entry(need(graph_key)))
        source = Source(**draft)
        return [
            html.H3(f"How should {context.store().file(source.file).name} be read?"),
            *reading.controls(source),
            html.H3("Files"),
            files.role_list(source),
            html.P(button("Back to the graph on screen", id=ids.DROP_DRAFT)),
        ]

    @app.callback(
        Input("narrow-request", "data"),
        State(ids.SHOWN, "data"),
        form_state("narrow"),
        prevent_initial_call=True,
    )
    def narrow(_: Any, shown: str | None, __: Any) -> None:
        narrowing = Narrowing.parse(form_values("narrow")).model_dump(exclude_defaults=True)
        recipe = context.graph_entry_of(need(shown)).recipe.narrowed(narrowing)
        state.start(recipe, [state.run_of(need(shown))], {"tab": "picture"})
