"""The history of runs, and size against error for those on this graph."""

from __future__ import annotations

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from explorer.app import context, ids, state
from explorer.app.state import need, while_open
from explorer.app.titles import part_title, run_title
from explorer.app.widgets import button, chart, fragment
from explorer.methods.registry import METHODS, method_named
from explorer.methods.sweep import main_runs
from explorer.store.recipes import Run
from explorer.store.user_store import SummaryEntry, distinct_runs
from explorer.views.html import render
from explorer.views.reports import comparison
from explorer.views.shapes import view_class

HISTORY_ROWS = 300


def layout() -> list[Any]:
    measures = {key: measure.title for key, measure in comparison.MEASURES.items()}
    return [
        html.Div(
            [
                button("Run the main methods", id="sweep", className="primary"),
                dcc.RadioItems(measures, next(iter(measures)), id="measure", className="segments"),
            ],
            className="toolbar",
        ),
        html.Div([html.Div(id="trade-off-slot"), fragment("history")], className="sheet"),
    ]


def _trade_off(
    entries: list[SummaryEntry], costs: dict[str, Any], shown: str, measure: str
) -> list[Any]:
    points = [
        comparison.Point(
            e.key, method_named(e.method).title, run_title(e), costs[e.key], e.key == shown
        )
        for e in entries
        if costs[e.key]
    ]
    if not points:
        hint = "Run the main methods, with a sweep of their sizes, to plot size against error."
        return [html.P(hint, className="hint")]
    chosen = comparison.MEASURES[measure]
    return [
        chart(comparison.trade_off(points, chosen), 340, id="trade-off"),
        html.P(f"{chosen.meaning} {comparison.SCOPE}", className="muted"),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output("trade-off-slot", "children"),
        Output("history-html", "data"),
        while_open("compare"),
        Input("measure", "value"),
        Input(ids.JOBS_ENDED, "data"),
        prevent_initial_call=True,
    )
    def show(shown: str | None, measure: str, _: Any) -> tuple[Any, str]:
        if shown is None:
            return None, ""
        graph = context.store().summary_entry(need(shown)).graph
        history = distinct_runs(
            (e for e in context.store().history() if e.method in METHODS), shown
        )
        graphs = {
            entry.recipe.key: entry.title + f": {part_title(entry)}" * bool(entry.steps)
            for entry in context.store().graph_entries()
        }
        here = [entry for entry in history if entry.graph == graph]
        size = context.store().graph_entry(graph).overview
        costs = {e.key: view_class(e.shape).cost(e.metrics, size.nodes, size.edges) for e in here}
        here.sort(key=lambda entry: costs[entry.key] or ())
        elsewhere = [entry for entry in history if entry.graph != graph]
        table = render(
            "history",
            here=here,
            costs=costs,
            elsewhere=elsewhere[:HISTORY_ROWS],
            shown=shown,
            title=run_title,
            graphs=graphs,
        )
        return _trade_off(here, costs, need(shown), measure), table

    @app.callback(Input("sweep", "n_clicks"), State(ids.SHOWN, "data"), prevent_initial_call=True)
    def sweep(_: int, shown: str | None) -> None:
        entry = context.graph_entry_of(need(shown))
        runs = [
            Run(method=name, options=options) for name, options in main_runs(entry.overview.nodes)
        ]
        state.start(entry.recipe, [state.run_of(need(shown)), *runs])

    @app.callback(Input("trade-off", "clickData"), prevent_initial_call=True)
    def open_point(click: dict[str, Any] | None) -> None:
        state.show(need(click)["points"][0]["customdata"], {"tab": "picture"})
