"""Which format a file is in, by its content first and its name second."""

import re
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from explorer.options import option
from explorer.readers.context import ReadContext
from explorer.readers.formats.metis_lgl import is_lgl, read_metis
from explorer.readers.parsed import ParsedGraph
from explorer.readers.sources.files import EDGE_NAMES, Content, as_utf8_text, open_file
from explorer.readers.sources.sheets import read_parquet, read_workbook
from explorer.readers.tables.delimited import read_delimited
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.header import without_titles
from explorer.readers.tables.layouts import find_layout, read_grid, read_layout
from explorer.readers.text import Text

TABLES = ("edge-list", "matrix", "adjacency-list", "sif")
_OPENINGS = {
    "graphml": r"<(\?xml|!--|!doctype|(\w+:)?(graphml|gexf|html|svg)\b|graph\s)",
    "n-triples": r"(#.*+\s*+)*+(<[^<>\s]*+>|_:[^<\s]++)\s*+<[^<>\s]*+>"
    r'\s*+[<_"].*\.[ \t]*+(#.*+)?(\n|$)',
    "matrix-market": r"%+ ?MatrixMarket",
    "pajek": r"(%.*+\s*+)*+(.*+\s*+){0,5}?\*(vertices\s|network\b)",
    "gml": r'(#.*+\s*+|(creator|version|comment)\s++("[^"]*+"|\S++)\s*+)*+graph\s*+\[',
    "dot": r"(/\*(?s:.*?)\*/\s*+|(//|#).*+\s*+)*+(strict\s++)?(di)?graph\b"
    r'\s*+("[^"]*+"|[\w.]*+)\s*+(//.*+\s*+)?\{',
    "json": r'\{\s*+["}]|\[\s*+[\[{]\s*+[-\d"]|\[\s*+\]',
}
_EXTENSIONS = {
    "graphml": "graphml",
    "gexf": "gexf",
    "gml": "gml",
    "gv": "dot",
    "dot": "dot",
    "json": "json",
    "cyjs": "json",
    "mtx": "matrix-market",
    "xgmml": "xgmml",
    "cx": "json",
    "nt": "n-triples",
    "lgl": "lgl",
    "metis": "metis",
    "sif": "sif",
    "adjlist": "adjacency-list",
}
_UNREADABLE = {
    r"%PDF-": "a PDF document",
    r"\{\\rtf": "a rich-text document",
    r"<!doctype html|<html": "a web page",
    r"version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
    r"(#.*+\s*+)*+@?(prefix\s++[\w-]*+:|base)\s*+<": "RDF in Turtle, and not in N-Triples",
    r"nodedef>": "a GDF file",
    r"(#.*+\s*+)*+LEDA\.GRAPH": "a LEDA file",
    r"dl\s+(n|nr|format)\s*=": "a UCINET DL file",
    r"(c\b.*+\s*+)*+p \w+ \d+ \d+\s": "a DIMACS file",
}


def read_file(path: Path, context: ReadContext) -> ParsedGraph:
    context.progress(0.0, "Reading the file")
    content = open_file(path, context)
    if content.kind != "text":
        parsed = read_grid(read_binary_table(content, context), context)
        where = "a workbook" if content.kind == "workbook" else "Parquet"
        return replace(parsed, format=f"{parsed.format} in {where}")
    name, text = content.name, as_utf8_text(content.data, context)
    del content  # a large file should not be in memory twice
    format = text_format(name, text.opening, context)
    context.progress(0.1, "Reading the edges")
    if format not in (None, "metis", *TABLES) and (
        found := _read_structured(format, text.whole(), context)
    ):
        return found
    if format in (None, "metis") and (found := read_metis(text, context)):
        return found
    if format == "metis" or (format is None and _is_metis_by_name(name, text.opening)):
        raise context.error(
            "as METIS, its lines do not bear out the counts of nodes and edges in the first. "
            f"If it is not cut short, set {option('format')} to what it is."
        )
    grid = read_text_table(text, format, context)
    del text
    grid = without_titles(grid, context)  # here, so that the rows are not in memory twice
    return read_layout(grid, find_layout(grid, context), context)


def _is_metis_by_name(name: str, text: bytes) -> bool:
    """Edge lists are called .graph too, but their rows are all alike."""
    rows = [line.split() for line in text[:10_000].split(b"\n")[:-1] if line[:1] not in b"%#"]
    numbers = all(cell.isdigit() for row in rows for cell in row)
    return name.lower().endswith(".graph") and numbers and len(set(map(len, rows))) > 2


def read_side_table(path: Path, context: ReadContext, wanted: str) -> Grid:
    """A node table or action log. `wanted` matches the name of its sheet."""
    content = open_file(path, context, wanted)
    if content.kind != "text":
        return read_binary_table(content, context, wanted)
    text = as_utf8_text(content.data, context)
    if text_format(content.name, text.opening, context) not in (None, *TABLES):
        raise context.error("this should be a table: CSV, a workbook or Parquet.")
    return read_text_table(text, None, context)


def read_binary_table(content: Content, context: ReadContext, wanted: str = EDGE_NAMES) -> Grid:
    if content.kind == "workbook":
        assert isinstance(content.data, bytes)
        return read_workbook(content.data, context, wanted)
    return read_parquet(content.data, context)


def read_text_table(text: Text, format: str | None, context: ReadContext) -> Grid:
    if format == "sif" and context.options.delimiter is None:
        has_tab = any(b"\t" in block for block in text.blocks())
        delimiter = "tab" if has_tab else "space"  # SIF's own rule
        context.options = context.options.model_copy(update={"delimiter": delimiter})
    try:
        grid = read_delimited(text, context)
    except (pa.ArrowInvalid, pa.ArrowCapacityError):
        raise context.error("a line or a column is too long to read as part of a table.") from None
    return replace(grid, layout=format) if format in TABLES else grid


def text_format(name: str, text: bytes, context: ReadContext) -> str | None:
    """None for a table whose layout is still to be seen."""
    if not text or text.isspace():
        raise context.error("the file is empty.")
    if context.options.format:
        return context.options.format
    opening = text[:200_000].decode(errors="ignore").lstrip()
    for pattern, what in _UNREADABLE.items():
        if re.match(pattern, opening, re.I):
            raise context.error(
                f"this is {what}. Give the graph itself, as CSV, Excel, GraphML or GEXF."
            )
    if is_lgl(opening + "\n" * (len(text) < 200_000)):
        return "lgl"
    by_content = (f for f, pattern in _OPENINGS.items() if re.match(pattern, opening, re.I))
    return next(by_content, _EXTENSIONS.get(name.rpartition(".")[2].lower()))


def _read_structured(format: str | None, text: bytes, context: ReadContext) -> ParsedGraph | None:
    """Each reader is imported only when needed, since their libraries are slow to load."""
    if format == "matrix-market":
        from explorer.readers.formats.matrix_market import read_matrix_market

        return read_matrix_market(text, context)
    if format == "pajek":
        from explorer.readers.formats.pajek import read_pajek as reader
    elif format == "gml":
        from explorer.readers.formats.gml import read_gml as reader
    elif format == "dot":
        from explorer.readers.formats.dot import read_dot as reader
    elif format == "lgl":
        from explorer.readers.formats.metis_lgl import read_lgl as reader
    elif format == "n-triples":
        from explorer.readers.formats.ntriples import read_ntriples as reader
    elif format == "json":
        from explorer.readers.formats.json_graphs import read_json as reader
    else:
        from explorer.readers.formats.xml_graphs import read_xml as reader
    return reader(text, context)
