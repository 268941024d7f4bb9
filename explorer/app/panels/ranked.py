"""The ranked list. `assets/modules/list.js` feeds it rows from the server as it scrolls."""

from __future__ import annotations

from typing import Any

import numpy as np
from dash import Dash, Input, Output, html
from dash_ag_grid import AgGrid

from explorer.app import context, ids
from explorer.app.routes import ROWS_AT_ONCE
from explorer.app.state import need
from explorer.app.widgets import TextField, button, choice, in_browser
from explorer.summaries.contract import Column
from explorer.views import naming
from explorer.views.drawing import svg
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.reports import findings, ranking
from explorer.views.shapes import SummaryView

LEAST_WIDTH = 425
"""What the columns may take in the narrowest list, beside a scroll bar."""
GRID = {
    "rowHeight": 44,
    "headerHeight": 38,
    "cacheBlockSize": ROWS_AT_ONCE,
    "suppressOverlays": ["noRows", "noMatchingRows"],
    "animateRows": False,
    "suppressMovableColumns": True,
    "suppressHorizontalScroll": True,
    "suppressMultiSort": True,
    "tooltipShowDelay": 400,
    "rowBuffer": 3,
    "rowSelection": {"mode": "singleRow", "checkboxes": False},
}


def layout() -> html.Section:
    tools = [
        TextField(id=ids.LIST_FILTER, type="search", placeholder="Filter by member"),
        choice(ids.LIST_ONLY, {}, None, clearable=True, placeholder="All types"),
        button("↶", id=ids.UNDO, data_edit='{"step": -1}', title="Undo", aria_label="Undo"),
        button("↷", id=ids.REDO, data_edit='{"step": 1}', title="Redo", aria_label="Redo"),
    ]
    icons = {key: str(svg.icon(svg.style_mark(key), 22)) for key in GLYPH_STYLES}
    grid = AgGrid(
        id=ids.RANKED_LIST,
        rowModelType="infinite",
        columnDefs=[],
        defaultColDef={"resizable": False, "wrapHeaderText": True},
        dashGridOptions=GRID | {"context": {"icons": icons}},
        style={"height": "100%"},
    )
    return html.Section(
        [
            html.Div(tools, className="toolbar"),
            html.Div(grid, className="grid"),
            html.P(id=ids.LIST_EMPTY),
        ],
        className="ranked",
    )


def _width(column: Column, values: np.ndarray) -> int:
    if column.style in ("amount", "seconds", "steps"):  # their cells are kept short
        return 58
    widest = naming.cell(np.abs(values).max(initial=0), column)
    return 14 + 7 * max(5, len(widest), *map(len, column.title.split()))


def _columns(view: SummaryView, order: str | None) -> list[dict[str, Any]]:
    summary = view.summary
    numbers: list[dict[str, Any]] = [
        {
            "field": column.key,
            "headerName": column.title,
            "headerTooltip": column.help,
            "type": "rightAligned",
            "width": _width(column, ranking.values(summary, column)),
            "sortingOrder": ["desc", "asc", None],
        }
        for column in ranking.columns(summary, findings.listed_scores(view, order))
        # Where the type's line tells when, or what changed, totals must not crowd it out.
        if not (view.TELLS_ROWS and column.style in ("amount", "seconds", "steps"))
    ]
    one_type = not view.HAS_TYPE_COLUMN
    digits = len(str(len(summary.items)))
    rank_width = 14 + 7 * max(digits, 2) + 3 * max(digits - 3, 0)

    def room() -> int:
        return LEAST_WIDTH - rank_width - 36 * (not one_type) - sum(n["width"] for n in numbers)

    has_more = len(numbers) > len(summary.COLUMNS)
    least_room = 0 if len(ranking.columns(summary)) > len(summary.COLUMNS) else 120
    while has_more and room() < least_room and len(numbers) > 4:
        del numbers[1]  # the size stays, and so do the last: what ranks the items, totals and score
    is_crowded = has_more and room() < 120 and not least_room
    return [
        {
            "field": "rank",
            "headerName": "#",
            "type": "rightAligned",
            "width": rank_width,
        },
        {"field": "type", "width": 36, "cellRenderer": "TypeIcon", "hide": one_type},
        {
            "field": "description",
            "headerName": "" if is_crowded else summary.NOUN.capitalize(),
            "cellClass": "crowded" * is_crowded,
            "minWidth": 1,
            "flex": 1,
            "sortable": False,
            "cellRenderer": "Description",
            "tooltipField": "description",
        },
        *numbers,
    ]


def register(app: Dash) -> None:
    in_browser(
        app,
        "listQuery",
        Input(ids.SHOWN, "data"),
        Input(ids.LIST_ONLY, "value"),
        Input(ids.ORDER, "data"),
        Input(ids.INQUIRY_CHANGED, "data"),
        Input(ids.NOTES_CHANGED, "data"),
    )

    @app.callback(
        Output(ids.RANKED_LIST, "columnDefs"),
        Input(ids.SHOWN, "data"),
        Input(ids.ORDER, "data"),
        Input(ids.INQUIRY_CHANGED, "data"),
        prevent_initial_call=True,
    )
    def show_columns(key: str | None, order: str | None, _: Any) -> list[dict[str, Any]]:
        return _columns(context.summary_view(need(key)), order)

    @app.callback(
        Output(ids.LIST_ONLY, "options"),
        Output(ids.UNDO, "disabled"),
        Output(ids.REDO, "disabled"),
        Output(ids.NOTES_SEEN, "data"),
        Input(ids.SHOWN, "data"),
        Input(ids.NOTES_CHANGED, "data"),
        prevent_initial_call=True,
    )
    def show_tools(key: str | None, _: Any) -> tuple[dict[str, str], bool, bool, int]:
        key = need(key)
        log, groups = context.store().note_log(context.store().dataset_of(key)), context.groups(key)
        choices = ranking.type_choices(context.summary_view(key), log.notebook(groups))
        no_undo, no_redo = (log.next_step(groups, redo) is None for redo in (False, True))
        return choices, no_undo, no_redo, log.revision
