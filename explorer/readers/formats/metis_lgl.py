"""METIS and LGL: two formats that list neighbours, and would pass for edge lists."""

import re

import numpy as np
import pyarrow as pa

from explorer.graph import Links
from explorer.graph.links import is_mirrored
from explorer.readers.context import ReadContext
from explorer.readers.formats.records import Records, read_records
from explorer.readers.parsed import ParsedGraph
from explorer.readers.tables.matrices import numbered_ids
from explorer.readers.text import Text, line_ends

_METIS_HEAD = re.compile(
    rb"(?:%.*+\n)*+ *(\d{1,10})[ \t]+(\d{1,12})(?:[ \t]+([01]{1,3})(?:[ \t]+(\d{1,3}))?)?[ \t]*\n"
)


def read_metis(text: Text, context: ReadContext) -> ParsedGraph | None:
    """None unless the first line counts the nodes and edges, and the lines below bear it out."""
    if (head := _METIS_HEAD.match(text.opening)) is None:
        return None
    size, edges, flags = int(head[1]), int(head[2]), (head[3] or b"").zfill(3)
    has_size, has_values, weighted = (flag == ord("1") for flag in flags)
    lead = has_size + has_values * int(head[4] or 1)
    if not 0 < size <= text.size or edges < 1 or not _has_lines(text, size):
        return None
    context.limit_size(size, edges)
    lines = re.sub(rb"(?m)^%.*\n?", b"", text.whole()[head.end() :]).split(b"\n")[:size]
    counts = np.array([len(line.split()) for line in lines])
    degrees, odd = np.divmod(counts - lead, 1 + weighted)
    if odd.any() or degrees.min() < 0 or degrees.sum() != 2 * edges:
        return None
    try:
        cells = np.array(b" ".join(lines).split(), np.int64)
    except (ValueError, OverflowError):
        return None
    place = np.arange(len(cells)) - np.repeat(np.cumsum(counts) - counts, counts)
    pairs = cells[place >= lead].reshape(-1, 1 + weighted)
    source, target = np.repeat(np.arange(size), degrees), pairs[:, 0] - 1
    links = Links(source, target, pairs[:, 1].astype(np.float64) if weighted else None)
    if target.min() < 0 or target.max() >= size or not is_mirrored(links, size):
        return None
    titles = ["size"] * has_size + [f"weight {n + 1}" for n in range(lead - has_size)]
    values = {
        title: pa.array(cells[place == n].astype(np.float64)) for n, title in enumerate(titles)
    }
    links = links.take(source < target)
    return ParsedGraph("METIS", numbered_ids(size), links, "undirected", attributes=values)


def _has_lines(text: Text, count: int) -> bool:
    """Whether so many follow the first, but for comments. Last blank ones may count or not."""
    total = 0
    for block in text.blocks():
        total -= block.count(b"\n%") + block.startswith(b"%") if b"%" in block else 0
        if not block.isspace() and total + line_ends(block.rstrip()) > count:
            return False
        total += line_ends(block)
    return count <= total


def is_lgl(opening: str) -> bool:
    """`# node`, and below it a neighbour on each line, perhaps with a weight. An edge list with
    comments of one word differs: its comments name no nodes."""
    lines = [line for line in opening.split("\n")[:-1][:1000] if line.strip()]
    if not lines or not lines[0].startswith("# "):
        return False
    if not all(re.fullmatch(r"# +\S+\s*|[^#\s,;|]+([ \t]+[-+\d.eE]+)?\s*", line) for line in lines):
        return False
    heads = {line.split()[1] for line in lines if line.startswith("#")}
    rows = [line.split() for line in lines if not line.startswith("#")]
    lone = all(len(row) == 1 for row in rows)
    return len(heads) > 1 and bool(rows) and (lone or any(row[0] in heads for row in rows))


def read_lgl(text: bytes, context: ReadContext) -> ParsedGraph:
    records, node = Records("LGL", "undirected"), None
    for number, line in enumerate(text.decode().split("\n"), 1):
        cells = line.removeprefix("#").split()
        if line.startswith("#") and len(cells) == 1:
            records.nodes.setdefault(node := cells[0], {})
        elif cells and (node is None or len(cells) > 2 or line.startswith("#")):
            raise context.error("LGL has '# node', and below it a neighbour on each line.", number)
        elif cells:
            records.nodes.setdefault(cells[0], {})
            records.add_edge(node, cells[0], dict(zip(["weight"], cells[1:], strict=False)))
    return read_records(records, context)
