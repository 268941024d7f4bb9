"""The slider that keeps only the heavier edges. `assets/modules/weights.js` is its other half."""

from __future__ import annotations

from decimal import ROUND_FLOOR, Context
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from explorer.app import context, ids, state
from explorer.app.state import need
from explorer.app.widgets import in_browser
from explorer.graph import Graph
from explorer.phrases import percent
from explorer.views.meaning import weights_in_order

STEPS = 24


def layout() -> html.Div:
    slider = dcc.Slider(
        0, 1, 1, value=0, id=ids.WEIGHT_SLIDER, marks=None, allow_direct_input=False
    )
    stores = [dcc.Store(ids.WEIGHT_STEPS), dcc.Store(ids.WEIGHT_REQUEST)]
    return html.Div([*stores, html.Span(id=ids.WEIGHT_LABEL), slider], id="weights", hidden=True)


def thresholds(ordered: np.ndarray, distinct: np.ndarray) -> list[float]:
    """Round numbers at even quantiles of sorted weights. Each drops edges that the last kept."""
    places = np.arange(1, STEPS) * len(ordered) // STEPS
    # Where most weights are equal, the quantiles of the distinct ones reach the rest.
    wanted = np.unique(ordered[places])
    if len(wanted) < STEPS // 2:
        wanted = np.union1d(wanted, distinct[np.arange(1, STEPS) * len(distinct) // STEPS])
    found = []
    for weight, lighter in zip(wanted, distinct.searchsorted(wanted) - 1, strict=True):
        if lighter >= 0:
            exact = repr(float(weight))
            shorter = (Context(n, ROUND_FLOOR).create_decimal(exact) for n in range(1, 18))
            found.append(next(float(s) for s in shorter if float(s) > distinct[lighter]))
    return found


def _slider(graph: Graph, applied: float | None) -> dict[str, Any]:
    ordered, distinct = weights_in_order(graph)
    found = thresholds(ordered, distinct) if len(ordered) else []
    if not found:
        return {"steps": []}
    values = [None, *sorted({*found, found[0] if applied is None else applied})]

    def label(least: float | None) -> str:
        if least is None:
            return "Keep edges of any weight"
        kept = len(ordered) - ordered.searchsorted(least)
        return f"Weight ≥ {least:,.15g} keeps {percent(kept / graph.edge_count)}"

    steps = [{"least": least, "label": label(least)} for least in values]
    return {"steps": steps, "applied": values.index(applied)}


def register(app: Dash) -> None:
    in_browser(app, "weightSteps", Input(ids.WEIGHT_STEPS, "data"))
    in_browser(app, "weightDragged", Input(ids.WEIGHT_SLIDER, "drag_value"))
    in_browser(app, "weightChosen", Input(ids.WEIGHT_SLIDER, "value"))

    @app.callback(
        Output("weights", "hidden"),
        Output(ids.WEIGHT_STEPS, "data"),
        Input(ids.SHOWN_GRAPH, "data"),
        Input(ids.JOB_ABANDONED, "data"),
        prevent_initial_call=True,
    )
    def show(key: str | None, abandoned: Any) -> tuple[bool, dict[str, Any]]:
        """Over the weights before any narrowing."""
        recipe = context.store().graph_entry(need(key)).recipe
        slider = _slider(context.graph(recipe.narrowed({}).key), recipe.narrowing.get("min_weight"))
        return not slider["steps"], slider | {"since": abandoned}

    @app.callback(
        Input(ids.WEIGHT_REQUEST, "data"), State(ids.SHOWN, "data"), prevent_initial_call=True
    )
    def set_threshold(request: dict[str, Any], shown: str | None) -> None:
        recipe = context.graph_entry_of(need(shown)).recipe
        narrowing = {k: v for k, v in recipe.narrowing.items() if k != "min_weight"}
        narrowing |= {} if request["least"] is None else {"min_weight": float(request["least"])}
        state.start(recipe.narrowed(narrowing), [state.run_of(need(shown))])
