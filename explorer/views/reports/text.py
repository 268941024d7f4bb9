"""A summary as plain text, for a terminal."""

import textwrap

import numpy as np

from explorer.methods.registry import method_named
from explorer.phrases import counted, printable, shorten
from explorer.summaries.base import Summary
from explorer.views import naming
from explorer.views.notes import Notebook
from explorer.views.reports import findings, ranking, trust
from explorer.views.reports.rows import row_evidence
from explorer.views.selection import item_id
from explorer.views.shapes import SummaryView, view_of

TOLD = 3
"""How many of the top items have their rows told in words."""
WIDTH = 100
BARS = " ▁▂▃▄▅▆▇█"


def summary_text(summary: Summary, top: int = 10, order: str = findings.RANK) -> str:
    graph = summary.graph
    size = f"{counted(graph.node_count, 'node')}, {counted(graph.edge_count, 'edge')}"
    lines = [f"{method_named(summary.method).title} of {graph.name} ({size})", *graph.narrowing]
    lines.append(" · ".join(f"{score.value} {score.label}" for score in summary.all_headlines()))
    lines += [*filter(None, [summary.verdict()]), *summary.notes, ""]
    width = max(map(len, summary.metrics))
    for name, value in summary.metrics.items():
        lines.append(f"  {name:{width}}  {value:{'.6g' if abs(value) < 1e6 else '.0f'}}")
    view = view_of(summary)
    items = findings.passing(view, Notebook(), order)
    shown = items[:top]
    if order != findings.RANK:
        lines += ["", *textwrap.wrap(findings.verdict(view, order), WIDTH)]
    if len(shown):
        lines += ["", *_ranked_rows(summary, shown)]
    if len(shown) < len(items):
        lines.append(f"and {len(items) - len(shown):,} more")
    if nodes := trust.suggestions(summary, 2 * top):
        header = ["Node", *(title for title, _ in trust.SUGGESTION_HEADINGS)]
        rows = [header, *([node.name, *node.cells] for node in nodes)]
        lines += ["", "Other nodes most tied to the known cases", *_aligned(rows, left={0})]
    for item in shown[:TOLD].tolist():
        if words := _rows_in_words(view, item):
            lines += ["", *textwrap.wrap(f"#{item + 1}: {words}", WIDTH)]
    for exhibit in summary.exhibits:
        rows = [exhibit["header"], *naming.exhibit_rows(exhibit)]
        lines += ["", exhibit["title"], exhibit["caption"], *_aligned(rows, left={0})]
    return "\n".join(map(printable, lines))


def _rows_in_words(view: SummaryView, item: int) -> str:
    if view.TELLS_ROWS:
        return view.sentence(item)
    found = row_evidence(view.summary, item_id(item))
    return found.sentences if found else ""


def item_text(view: SummaryView, item: int) -> str:
    """The evidence for one item."""
    card = findings.card(view, Notebook(), item)
    lines = [f"#{item + 1} {card.type}: {card.title}", ""]
    for words in (card.rows and card.rows.sentences, card.sentence):
        lines += textwrap.wrap(words or "", WIDTH)
    lines += [f"{title}: {words}" for title, words in card.stands_out + card.remarks]
    if (found := card.rows) and len(found.entries):
        lines += ["", *_aligned(found.totals, left={0})]
        lines += [f"{title}: {words}" for title, words in found.stands_out]
        if times := found.timeline:
            bars = "".join(BARS[-(-8 * count // max(times.counts))] for count in times.counts)
            lines += ["", f"{times.first} {bars} {times.last}", times.caption]
        if found.rows.file_columns:
            lines += ["", "For the rows themselves, write them to a file that ends in .rows.csv."]
            return "\n".join(map(printable, lines))
        page = found.page()
        cells = [page.header, *([cell.text for cell in row] for row in page.rows)]
        left = {place for place, is_number in enumerate(page.is_number) if not is_number}
        lines += ["", *_aligned([[shorten(text, 40) for text in row] for row in cells], left)]
        lines += [f"and {page.total - len(page.rows):,} more"] * (page.total > len(page.rows))
    return "\n".join(map(printable, lines))


def connection_text(view: SummaryView, first: int, second: int) -> str:
    found = trust.connection(view, first, second)
    lines = [found.sentence, *["", found.start] * bool(found.hops)]
    for hop in found.hops:
        lines += [f"  | {hop.through}", hop.name]
    return "\n".join(map(printable, lines))


def _ranked_rows(summary: Summary, shown: np.ndarray) -> list[str]:
    columns = ranking.columns(summary, summary.finding_columns())
    header = ["#", "Type", *(column.title for column in columns), "Description"]
    rows = [
        [str(row["rank"]), row["type"], *(row[c.key] for c in columns), row["description"]]
        for row in ranking.rows(view_of(summary), Notebook(), shown, summary.finding_columns())
    ]
    return _aligned([header, *rows], left={1, len(header) - 1})


def _aligned(rows: list[list[str]], left: set[int]) -> list[str]:
    columns = [
        [(cell.ljust if i in left else cell.rjust)(max(map(len, column))) for cell in column]
        for i, column in enumerate(zip(*rows, strict=True))
    ]
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
