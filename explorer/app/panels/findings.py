"""The findings that pass, as cards, in the order that the user chooses."""

from __future__ import annotations

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from explorer.app import context, ids
from explorer.app.state import need, while_open
from explorer.app.widgets import button, fragment
from explorer.graph.index import is_among
from explorer.jobs.tasks import RERUNS
from explorer.store.inquiries import save_cases
from explorer.summaries.inquiry import LIKE_THESE
from explorer.views.html import render
from explorer.views.reports import findings, trust

MORE = "findings-more"


def layout() -> list[Any]:
    hint = "Paste ids or names, one on each line; or a condition, such as status=fraud"
    cases = [
        html.Textarea(id=ids.CASES_TEXT, rows=2, placeholder=hint, title="Known cases"),
        button("Find more like these", id=ids.CASES_USE),
    ]
    sheet = [
        html.P(findings.CAUTION, className="hint"),
        html.Div(cases, className="cases"),
        fragment("findings"),
    ]
    return [
        html.Div(fragment("findings-tools", style={"flex": 1}), className="toolbar"),
        html.Div(sheet, className="sheet"),
        dcc.Store(MORE),
        dcc.Store(ids.CASES_REQUEST),
    ]


def _sheet(key: str, order: str, more: dict[str, Any] | None) -> str:
    view, notebook = context.summary_view(key), context.notebook(key)
    counts: dict[str, Any] = {
        "of": key + order,
        "cards": findings.CARD_COUNT,
        "nodes": findings.CARD_COUNT,
    }
    if more and more.get("of") == counts["of"]:
        counts |= {what: int(more[what]) for what in ("cards", "nodes")}
    summary, asks_for_cases = view.summary, order == LIKE_THESE.key
    cases: dict[str, Any] = {}
    if asks_for_cases and (likeness := summary.inquiry.likeness):
        with context.slow_turn():
            cases = {"known": likeness.known.sum(), "suggested": len(likeness.suggested)}
        cases["suggestions"] = trust.suggestions(summary, counts["nodes"])
    items = findings.top_items(view, notebook, order, counts["cards"])
    others = findings.passing(view, notebook, order)
    return render(
        "findings",
        cards=[findings.card(view, notebook, item, order) for item in items],
        total=np.count_nonzero(~is_among(others, np.array(notebook.pinned))),
        verdict=findings.verdict(view, order),
        headings=trust.SUGGESTION_HEADINGS,
        counts=counts,
        step=2 * findings.CARD_COUNT,
        asks_for_cases=asks_for_cases,
        remark=summary.inquiry.remark,
        conditions=trust.case_conditions(view.graph) if asks_for_cases and not cases else [],
        **{"known": 0} | cases,
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("findings-html", "data"),
        Output("findings-tools-html", "data"),
        while_open("findings"),
        Input(ids.ORDER, "data"),
        Input(MORE, "data"),
        Input(ids.NOTES_CHANGED, "data"),
        Input(ids.INQUIRY_CHANGED, "data"),
        prevent_initial_call=True,
    )
    def show(key: str | None, order: str | None, more: Any, *_: Any) -> tuple[str, str]:
        if key is None:
            return "", ""
        view = context.summary_view(need(key))
        summary, order = view.summary, findings.order_named(view, order)
        offers = bool(summary.method and len(summary.items) and not summary.inquiry.returns)
        offers &= not summary.IS_DETACHED
        orders = findings.orders(view)
        tools = render(
            "findings_tools", orders=orders, order=order, offers_reruns=offers, reruns=RERUNS
        )
        return _sheet(need(key), order, more), tools

    @app.callback(
        Output(ids.INQUIRY_CHANGED, "data"),
        Input(ids.CASES_REQUEST, "data"),
        State(ids.SHOWN, "data"),
        prevent_initial_call=True,
    )
    def name_cases(asked: dict[str, Any], key: str | None) -> dict[str, Any]:
        if asked["text"].strip():
            context.summary_view(need(key)).summary.like(
                asked["text"]
            )  # a mistake keeps the earlier ones
        save_cases(context.store(), need(key), asked["text"])
        return {"at": asked.get("at")}
