"""A summary as files to take away."""

import json
from collections.abc import Callable
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from explorer.errors import UserError
from explorer.files import replacing
from explorer.garbage import without_full_collections
from explorer.graph import Graph
from explorer.summaries.base import Summary
from explorer.views.exports import networks, tables
from explorer.views.exports.cx2 import cx2
from explorer.views.exports.figure import figure_pdf, figure_svg
from explorer.views.exports.report import notebook_html, report_html
from explorer.views.exports.subject import Subject
from explorer.views.exports.table_files import csv_file, parquet_file, xlsx_file
from explorer.views.exports.xml_graphs import gexf, graphml
from explorer.views.figure_options import FigureOptions
from explorer.views.notes import Notebook
from explorer.views.reports.text import item_text
from explorer.views.shapes import view_of


def summary_json(subject: Subject) -> str:
    content = subject.summary.to_dict()
    if notes := subject.notebook.notes:
        content["annotations"] = [{"index": i, **n.model_dump()} for i, n in sorted(notes.items())]
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


Writer = Callable[[Subject], str | bytes]
TABLE_FORMATS: dict[str, Callable[..., str | bytes]] = {
    "csv": csv_file,
    "xlsx": xlsx_file,
    "parquet": parquet_file,
}
GRAPH_FORMATS: dict[str, Callable[..., str]] = {"graphml": graphml, "gexf": gexf, "cx2": cx2}


def _graph_writers(ending: str, write: Callable[..., str]) -> dict[str, Writer]:
    return {
        f"original.{ending}": lambda subject: write(networks.original_network(subject)),
        f"selection.{ending}": lambda subject: write(networks.selection_network(subject)),
        f"unexplained.{ending}": lambda s: write(networks.part_network(s.summary.unexplained())),
        ending: lambda subject: write(*networks.drawn_summary(subject)),
    }


def _table_writers(ending: str, write: Callable[[tables.Table], str | bytes]) -> dict[str, Writer]:
    rows = tables.written_rows if ending == "csv" else tables.typed_rows
    return {
        f"members.{ending}": lambda subject: write(tables.noted_members(subject)),
        f"rows.{ending}": lambda subject: write(rows(subject)),
        f"suggestions.{ending}": lambda subject: write(subject.summary.suggestion_table()),
        ending: lambda subject: write(tables.noted_ranking(subject)),
    }


WRITERS: dict[str, Writer] = {
    "json": summary_json,
    "html": report_html,
    "svg": figure_svg,
    "pdf": figure_pdf,
    **dict(chain.from_iterable(_table_writers(*own).items() for own in TABLE_FORMATS.items())),
    **dict(chain.from_iterable(_graph_writers(*own).items() for own in GRAPH_FORMATS.items())),
}
"""By the ending of the file's name; each longer ending before the one that it ends in."""


def content_of(subject: Subject, ending: str) -> bytes:
    return _as_bytes(WRITERS[ending](subject))


def _as_bytes(content: str | bytes) -> bytes:
    """The name of a user's file need not be valid text."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def ending_of(path: Path) -> str:
    """The format of a file to be written. Callers check it before the work, not after."""
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    for ending in WRITERS:
        if f".{path.name.lower()}".endswith(f".{ending}"):
            return ending
    endings = ", ".join(f".{ending}" for ending in WRITERS if "." not in ending)
    raise UserError(f"Cannot tell the format of {path.name}. End its name in one of: {endings}.")


@without_full_collections()
def write(subject: Subject, path: Path) -> None:
    write_file(content_of(subject, ending_of(path)), path)


def write_file(content: str | bytes, path: Path) -> None:
    try:
        with replacing(path) as file:
            file.write(_as_bytes(content))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def write_graph(graph: Graph, path: Path) -> None:
    """A graph by itself. A table holds only its links."""
    ending = ending_of(path).rpartition(".")[2]
    if ending in GRAPH_FORMATS:
        return write_file(GRAPH_FORMATS[ending](networks.part_network(graph)), path)
    if ending not in TABLE_FORMATS:
        endings = ", ".join(f".{ending}" for ending in (*TABLE_FORMATS, *GRAPH_FORMATS))
        raise UserError(f"A graph cannot be written as {path.name}. End its name in: {endings}.")
    return write_file(TABLE_FORMATS[ending](tables.link_table(graph)), path)


def save(
    summary: Summary, path: str | PathLike[str], rank: int | None, figure: dict[str, Any]
) -> None:
    write(Subject.of(summary, rank, FigureOptions.parse(figure)), Path(path))


def table(summary: Summary, members: bool) -> dict[str, Any]:
    return tables.members_table(summary) if members else tables.ranking_table(summary)


def to_networkx(summary: Summary) -> Any:
    return networks.summary_network(view_of(summary), Notebook()).to_networkx()


def evidence(summary: Summary, item: int) -> str:
    return item_text(view_of(summary), item)


def cell_html(summary: Summary) -> str:
    return notebook_html(Subject(view_of(summary)))
