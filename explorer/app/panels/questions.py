"""A form for the summaries that answer questions of their own."""

from typing import Any

from dash import Dash, Input, Output, State, html
from markupsafe import Markup

from explorer.app import context, ids
from explorer.app.state import need, while_open
from explorer.app.widgets import TextField, button, fragment
from explorer.errors import UserError

FIELDS = ("question-first", "question-second")


def layout() -> html.Div:
    first, second = (TextField(id=name, value="") for name in FIELDS)
    form = [first, html.Div(second, id="question-more"), button("Ask", id="question-ask")]
    parts = [
        html.H3(id="question-title"),
        html.Div(form, className="toolbar flush", **{"data-submit": "question-ask"}),  # type: ignore[arg-type]
        fragment("question-answer"),
    ]
    return html.Div(parts, id="questions", hidden=True)


def register(app: Dash) -> None:
    @app.callback(
        Output("questions", "hidden"),
        Output("question-title", "children"),
        Output("question-more", "hidden"),
        *(Output(name, "placeholder") for name in FIELDS),
        Output("question-answer-html", "data"),
        while_open("scores"),
        prevent_initial_call=True,
    )
    def offer(key: str | None) -> tuple[Any, ...]:
        if key is None or not (questions := context.summary_view(need(key)).questions):
            return True, "", True, "", "", ""
        hints = questions.hints
        return False, questions.title, len(hints) < 2, hints[0], hints[-1], ""

    @app.callback(
        Output("question-answer-html", "data", allow_duplicate=True),
        Input("question-ask", "n_clicks"),
        State(ids.SHOWN, "data"),
        *(State(name, "value") for name in FIELDS),
        prevent_initial_call=True,
    )
    def answer(_: int, key: str | None, *typed: str | None) -> str:
        questions = need(context.summary_view(need(key)).questions)
        texts = [(text or "").strip() for text in typed[: len(questions.hints)]]
        try:
            with context.slow_turn():
                if all(texts):
                    return questions.answer(*texts)
            problem = "Fill in the question first."
        except UserError as error:
            problem = str(error)
        return Markup('<p class="muted">{}</p>').format(problem)
