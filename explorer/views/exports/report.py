"""The self-contained report, and a notebook cell."""

import hashlib
from base64 import b64encode
from dataclasses import replace
from importlib.resources import files
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer.answers import keep_for
from explorer.methods.registry import METHODS
from explorer.summaries.inquiry import LIKE_THESE
from explorer.views import naming
from explorer.views.exports.explorable import explored_items, node_index
from explorer.views.exports.figure import figure_svg
from explorer.views.exports.reproduction import python_call
from explorer.views.exports.subject import Subject
from explorer.views.html import render
from explorer.views.reports import findings, ranking, trust

FIGURE_MM = 150
"""Narrower than a page, so that its labels can be read once it is fitted to a screen."""
LISTED_ROWS = 50
LISTED_MEMBERS = 300
KEPT_ITEMS = 300


def report_html(subject: Subject) -> str:
    view, notebook, summary = subject.view, subject.notebook, subject.summary
    # These come up again and again, as rows, cards and one another's overlaps.
    keep_for(summary, first := range(min(len(summary.items), KEPT_ITEMS)))
    naming.descriptions(summary, np.array(first, np.int64))
    marked = sorted(
        item
        for item, note in notebook.notes.items()
        if (note.text or note.pinned or note.name) and not note.dismissed
    )
    sections: list[tuple[str, str, list[Any], list[str]]] = [
        ("Pinned and annotated", "", [_entry(subject, item) for item in marked], [])
    ]
    told = set(marked)
    orders = [order for order in findings.orders(view) if findings.score_column(view, order)]
    orders.sort(key=lambda order: order != LIKE_THESE.key)  # what the user asked for comes first
    for order in [*orders, findings.RANK]:
        items = findings.passing(view, notebook, order)[: findings.CARD_COUNT].tolist()
        keep_for(summary, items)
        cards = [_entry(subject, item, order) for item in items if item not in told]
        above = [f"#{item + 1}" for item in items if item in told]
        verdict = findings.verdict(view, order) if order in orders else ""
        sections.append((findings.ORDERS[order].heading, verdict, cards, above))
        told.update(items)
    dismissed = ranking.rows(view, notebook, np.array(notebook.dismissed, int))
    rows = _top_rows(subject, LISTED_ROWS)
    drawn = {glyph.item for glyph in subject.picture.scene(view, notebook).glyphs}
    items = sorted(told.union((row["item"] for row in rows), (i for i in drawn if i is not None)))
    script = files("explorer.views").joinpath("templates/explorable.js").read_text("utf-8")
    return render(
        "report",
        explored=explored_items(subject, items),
        index=node_index(subject, items),
        script=Markup(script),
        script_hash=Markup(b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        title=subject.title,
        summary=summary,
        remarks=filter(None, [summary.verdict(), *summary.notes, summary.inquiry.remark]),
        figure=Markup(figure_svg(replace(subject, width_mm=FIGURE_MM), titled=False)),
        sections=sections,
        dismissed=[(r, notebook.note(r["item"]).text) for r in dismissed],
        caution=findings.CAUTION,
        columns=ranking.columns(summary, summary.finding_columns()),
        suggestions=trust.suggestions(summary, LISTED_ROWS),
        suggestion_headings=trust.SUGGESTION_HEADINGS,
        connection=subject.between and trust.connection(view, *subject.between),
        rows=rows,
        command=not summary.IS_DETACHED and (subject.command or python_call(summary)),
        method=METHODS.get(summary.method),
    )


def notebook_html(subject: Subject) -> str:
    """What a Jupyter cell shows."""
    figure, rows = Markup(figure_svg(subject)), _top_rows(subject, 10)
    summary, columns = (
        subject.summary,
        ranking.columns(subject.summary, subject.summary.finding_columns()),
    )
    return str(render("notebook", summary=summary, figure=figure, columns=columns, rows=rows))


def _top_rows(subject: Subject, count: int) -> list[dict[str, Any]]:
    items = ranking.listing(subject.view, subject.notebook).stretch(0, count)
    return ranking.rows(subject.view, subject.notebook, items, subject.summary.finding_columns())


def _entry(subject: Subject, item: int, order: str = "") -> tuple[findings.Card, list[str], int]:
    graph, nodes = subject.summary.graph, subject.summary.items.nodes(item)
    core = subject.summary.core_of(item)
    names = graph.names_of(naming.best_known(graph, nodes[core], LISTED_MEMBERS))
    fringe = graph.names_of(naming.best_known(graph, nodes[~core], LISTED_MEMBERS - len(names)))
    names += [f"{name} (fringe)" for name in fringe]
    return findings.card(subject.view, subject.notebook, item, order), names, len(nodes)
