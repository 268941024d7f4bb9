"""How good the summary is: its bits or errors, the charts, and queries beside the true answers."""

from __future__ import annotations

import json
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.exceptions import PreventUpdate

from explorer.app import context, ids
from explorer.app.panels import questions
from explorer.app.state import need, while_open
from explorer.app.widgets import TextField, button, chart, fragment, in_browser
from explorer.errors import UserError
from explorer.jobs.tasks import AT_ONCE_UP_TO, ExtraTask
from explorer.views import naming
from explorer.views.drawing.charts import Chart
from explorer.views.html import render
from explorer.views.reports import scores
from explorer.views.shapes import SummaryView
from explorer.views.shapes.base import Reconstruction


def layout() -> html.Div:
    names = [
        TextField(id="query-node", value="", placeholder="A node (the best linked)"),
        TextField(id="query-other", value="", placeholder="Another (its best-linked neighbour)"),
        button("Ask", id="query-ask"),
    ]
    for_supernodes = [
        html.P(button("Estimate the cut-norm error", id="cut-norm-ask")),
        dcc.Loading(fragment("cut-norm"), type="dot"),
        html.H3("Queries on the summary alone"),
        html.Div(names, className="toolbar flush", **{"data-submit": "query-ask"}),  # type: ignore[arg-type]
        dcc.Loading(fragment("answers"), type="dot"),
        html.H3("Spectra of the normalised Laplacian"),
        html.P(button("Work out the spectra", id="spectra-ask"), id="spectra-offer"),
        html.Div(id="spectra"),
        dcc.Store(ids.SPECTRA_JOB),
        dcc.Store(ids.SPECTRA_ENDED),
    ]
    return html.Div(
        [
            questions.layout(),
            fragment("chance"),
            dcc.Loading(
                [fragment("score-facts"), html.Div(id="score-charts")], type="dot", delay_show=300
            ),
            html.Div(for_supernodes, id="supernode-scores", hidden=True),
            html.Details([html.Summary("Every metric"), fragment("all-metrics")]),
        ],
        className="sheet",
    )


def _wanted(key: str | None, *asking: str) -> Reconstruction | None:
    if key is None:
        return None
    summary_view = context.summary_view(need(key))
    is_wanted = summary_view.graph.edge_count <= AT_ONCE_UP_TO or ctx.triggered_id in asking
    return summary_view.reconstruction if is_wanted else None


def _details_and_charts(key: str) -> tuple[str, list[Chart]]:
    """The errors of a reconstruction take several copies of the edges, so for a large graph a
    worker finds them, once."""
    view, store = context.summary_view(key), context.store()
    if view.graph.edge_count <= AT_ONCE_UP_TO or not view.reconstruction:
        return scores.details_and_charts(view)
    if not store.has("errors", key):
        job = context.server().queue.submit(store, ExtraTask(extra="errors", summary=key))
        with context.slow_turn():
            job.ended.wait()
        if not store.has("errors", key):
            raise UserError(job.error["text"]) if job.error else PreventUpdate
    return json.loads(store.path("errors", key).read_bytes())


def _node(summary_view: SummaryView, text: str | None, default: int) -> int | None:
    found = summary_view.search(text) if text and text.strip() else [default]
    return int(found[0]) if len(found) else None


def register(app: Dash) -> None:
    in_browser(app, "followSpectra", Input(ids.SPECTRA_JOB, "data"))
    in_browser(app, "chanceSoon", Input(ids.DRAWN, "data"), Input(ids.SHOWN, "data"))
    questions.register(app)

    @app.callback(
        Output("score-facts-html", "data"),
        Output("score-charts", "children"),
        Output("supernode-scores", "hidden"),
        Output("cut-norm-html", "data"),
        while_open("scores"),
        prevent_initial_call=True,
    )
    def show(key: str | None) -> tuple[Any, ...]:
        if key is None:
            return "", None, True, ""
        summary_view = context.summary_view(need(key))
        facts, charts = _details_and_charts(need(key))
        drawn = [html.Div([html.H3(title), chart(f, height)]) for title, f, height in charts]
        return facts, drawn, not summary_view.reconstruction, ""

    @app.callback(
        Output("chance-html", "data"),
        Output("all-metrics-html", "data"),
        while_open("scores"),
        Input(ids.CHANCE_ENDED, "data"),
        prevent_initial_call=True,
    )
    def show_chance(key: str | None, ended: Any) -> tuple[str, str]:
        if key is None:
            return "", ""
        summary = context.summary_view(need(key)).summary
        problem = ended.get("problem") if ended and ended["summary"] == key else None
        return scores.beside_chance(summary, problem), scores.metric_table(summary)

    @app.callback(
        Output("cut-norm-html", "data", allow_duplicate=True),
        Input("cut-norm-ask", "n_clicks"),
        State(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def estimate_cut_norm(_: int, key: str | None) -> str:
        with context.slow_turn():
            return need(context.summary_view(need(key)).reconstruction).cut_norm_table()

    @app.callback(
        Output("spectra", "children"),
        Output("spectra-offer", "hidden"),
        Output(ids.SPECTRA_JOB, "data"),
        while_open("scores"),
        Input("spectra-ask", "n_clicks"),
        Input(ids.SPECTRA_ENDED, "data"),
        prevent_initial_call=True,
    )
    def show_spectra(key: str | None, _: int, ended: Any) -> tuple[list[Any], bool, Any]:
        """They take seconds, so a worker computes them, once."""
        if key is None:
            return [], False, None
        if (store := context.store()).has("spectra", need(key)):
            figure, caption = json.loads(store.path("spectra", key).read_bytes())
            return [chart(figure, 300), html.P(caption, className="muted")], True, None
        if ctx.triggered_id == ids.SPECTRA_ENDED:
            return [html.P(ended.get("problem"), className="muted")], False, None
        if _wanted(key, "spectra-ask") is None:
            return [], False, None
        job = context.server().queue.submit(store, ExtraTask(extra="spectra", summary=key))
        return [html.P("Working out the spectra…", className="muted")], True, {"id": job.id}

    @app.callback(
        Output("answers-html", "data"),
        while_open("scores"),
        Input("query-ask", "n_clicks"),
        State("query-node", "value"),
        State("query-other", "value"),
        prevent_initial_call=True,
    )
    def answer(key: str | None, _: int, name: str, other_name: str) -> str:
        matrix = _wanted(key, "query-ask")
        if matrix is None:
            return ""
        summary_view = context.summary_view(need(key))
        graph = summary_view.graph
        node = _node(summary_view, name, int(graph.degrees.argmax()))
        near = [0] if node is None else [*naming.best_known(graph, graph.neighbours(node), 1), node]
        other = _node(summary_view, other_name, near[0])
        if node is None or other is None:
            return render("matches", matches=[], total=0)
        with context.slow_turn():
            return matrix.query_table(node, other)
