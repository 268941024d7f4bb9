"""The index of a batch, as a page and as a table."""

from base64 import b64encode
from urllib.parse import quote

from explorer.batches.folder import INDEX_TABLE
from explorer.batches.results import Batch, Result
from explorer.methods.registry import METHODS
from explorer.views.exports import write_file
from explorer.views.exports.table_files import csv_file
from explorer.views.html import render
from explorer.views.reports.findings import CAUTION

MOST_PICTURES = 1000
"""Each takes about 10 kB."""


def write_index(batch: Batch) -> None:
    done = [result for result in batch.results if result.row]
    pictured = set(done[:MOST_PICTURES])

    def picture(result: Result) -> str | None:
        if result.row is None or result not in pictured:
            return None
        return "data:image/svg+xml;base64," + b64encode(result.row.picture.encode()).decode()

    def links(result: Result) -> dict[str, str]:
        return {e: quote(f"{path.parent.name}/{path.name}") for e, path in result.files.items()}

    page = render(
        "batch",
        batch=batch,
        done=done,
        waiting=sum(result.status == "waiting" for result in batch.results),
        has_periods=any(result.period for result in done),
        methods=METHODS,
        picture=picture,
        links=links,
        table=INDEX_TABLE,
        most_pictures=MOST_PICTURES,
        caution=CAUTION,
    )
    write_file(csv_file(batch.table()), batch.index.with_name(INDEX_TABLE))
    write_file(page, batch.index)
