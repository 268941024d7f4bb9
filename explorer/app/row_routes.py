"""The rows of a selection: a page of them for the evidence, and all of them as a file."""

import io

from flask import Blueprint, Response, abort, request, send_file

from explorer.app import context
from explorer.app.routes import download_stem
from explorer.graph import Rows
from explorer.views.exports.tables import entries_csv
from explorer.views.html import render
from explorer.views.reports.rows import RowEvidence, row_evidence
from explorer.views.selection import index_in

row_routes = Blueprint("row_routes", __name__, url_prefix="/api/summaries/<key>/selections")
PAGED_ROWS = 10_000


def _evidence(key: str, selection: str) -> RowEvidence:
    return row_evidence(context.summary_view(key).summary, selection) or abort(404)


def _first_rows(key: str, found: RowEvidence) -> Rows:
    """From a log's files. They are kept, so that turning a page reads no file."""

    def fetch() -> Rows:
        with context.slow_turn():
            return found.rows.whole(found.entries, PAGED_ROWS)[0]

    return context.server().fetched(
        (context.store().path("summaries", key), found.selection), fetch
    )


@row_routes.get("/<selection>/rows")
def page(key: str, selection: str) -> dict[str, str]:
    found, query = _evidence(key, selection), request.args
    start, sort = query.get("start", 0, int), query.get("sort", type=int)
    fetched = _first_rows(key, found) if found.rows.file_columns else None
    if start < 0 or sort not in (None, *range(len((fetched or found.rows).headings))):
        abort(404)
    shown = found.page(start, sort, query.get("descending") == "true", fetched)
    return {"html": render("row_page", page=shown)}


@row_routes.get("/<selection>/rows.csv")
def download(key: str, selection: str) -> Response:
    found = _evidence(key, selection)
    item = index_in(selection, "item", len(found.summary.items))
    own = selection.partition("-")[0] if item is None else item + 1
    with context.slow_turn():
        content = io.BytesIO(entries_csv(found.rows, found.entries).encode())
    name = f"{download_stem(found.summary)}-{own}.rows.csv"
    return send_file(content, as_attachment=True, download_name=name)
