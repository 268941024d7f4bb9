"""The ranked list: which items, in which order, and what each row says."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from explorer.readers.tables.headings import words
from explorer.summaries.base import Summary
from explorer.summaries.contract import Column
from explorer.summaries.items import Kind
from explorer.time_phrases import Clock
from explorer.views import meaning, naming
from explorer.views.drawing.styles import GLYPH_STYLES
from explorer.views.notes import Notebook
from explorer.views.shapes import SummaryView

PINNED, DISMISSED = "pinned", "dismissed"


def columns(summary: Summary, scores: Sequence[Column] = ()) -> list[Column]:
    """The shape's own; the totals of each item's rows, where the rows have any; and `scores`,
    which are some of `finding_columns`."""
    own, rows = list(summary.COLUMNS), summary.graph.rows
    if rows is None:
        return [*own, *scores]
    added, which = [], "the rows from or to its members" if summary.is_of_groups else "its rows"
    if rows.weight is not None and not rows.states:
        name = meaning.weight_name(rows)
        key = "_".join(["total", *(words(name) or ["weight"])])
        help_ = f"The sum of the column “{name}” over {which}."
        added.append(Column(key, f"Total {name}", help_, "amount"))
    if rows.time is not None:
        unit: Literal["seconds", "steps"] = "seconds" if Clock.of(rows).has_units else "steps"
        slack = rows.time_bin and f", give or take {Clock.of(rows).length(rows.time_bin)}"
        help_ = f"From the first to the last of {which}{slack or ''}."
        added.append(Column(f"span_{unit}", "Time span", help_, unit))
    return own + [column for column in added if column.key not in summary.columns] + [*scores]


def values(summary: Summary, column: Column) -> np.ndarray:
    if column.key in summary.columns or column in summary.finding_columns():
        return summary.values_of(column)
    return summary.totals.weight if column.style == "amount" else summary.totals.span


def type_choices(view: SummaryView, notebook: Notebook) -> dict[str, str]:
    """The values of `ranked`'s filter `only`, with their titles."""
    kinds, counts = np.unique(view.summary.items.kinds, return_counts=True)
    choices = {
        Kind(kind).key: f"{GLYPH_STYLES[view.style_of_kind(Kind(kind))].title} ({count:,})"
        for kind, count in zip(kinds.tolist(), counts, strict=True)
    }
    marked = {PINNED: notebook.pinned, DISMISSED: notebook.dismissed}
    return choices | {key: f"{key.title()} ({len(own)})" for key, own in marked.items() if own}


def ranked(
    view: SummaryView,
    notebook: Notebook,
    *,
    sort: str = "",
    descending: bool = False,
    text: str = "",
    only: str = "",
) -> np.ndarray:
    """The items that pass the filters. `text` is looked for in members' names and in notes."""
    summary = view.summary
    every = np.arange(len(summary.items))
    passes = np.isin(every, notebook.dismissed) == (only == DISMISSED)
    if only == PINNED:
        passes &= np.isin(every, notebook.pinned)
    elif only.upper() in Kind.__members__:
        passes &= summary.items.kinds == Kind[only.upper()]
    if text := text.strip().lower():
        noted = [i for i, n in notebook.notes.items() if text in f"{n.name}\n{n.text}".lower()]
        passes &= (view.overlaps(view.search(text)) > 0) | np.isin(every, noted)
    items = every[passes]
    by = {"rank": every, "type": summary.items.kinds.astype(int), **summary.columns}
    sortable = columns(summary, summary.finding_columns())
    by |= {c.key: values(summary, c) for c in sortable if c.key == sort}
    keys = by[sort][items] if sort in by else ~np.isin(items, notebook.pinned)
    return items[np.argsort(-keys.astype(float) if descending else keys, kind="stable")]


def rows(
    view: SummaryView, notebook: Notebook, items: np.ndarray, scores: Sequence[Column] = ()
) -> list[dict[str, Any]]:
    summary, found = view.summary, []
    numbers = {column: values(summary, column) for column in columns(summary, scores)}
    for item, description in zip(items.tolist(), view.descriptions(items), strict=True):
        style, note = view.style(item), notebook.note(item)
        row = {"item": item, "rank": item + 1, "style": style, "type": view.type_title(item)}
        row["qualifier"] = "".join(f"{word} · " for word in view.qualifiers(item)[:1])
        row["description"] = note.name or description
        row["marks"] = "pinned · " * note.pinned + "noted · " * bool(note.text)
        found.append(row | {c.key: naming.cell(own[item], c) for c, own in numbers.items()})
    return found
