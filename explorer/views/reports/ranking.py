"""The ranked list: which items, in which order, and what each row says."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from explorer.graph.index import least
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
    """The values of `listing`'s filter `only`, with their titles."""
    choices = {
        Kind(kind).key: f"{GLYPH_STYLES[view.style_of_kind(Kind(kind))].title} ({count:,})"
        for kind, count in enumerate(np.bincount(view.summary.items.kinds).tolist())
        if count
    }
    marked = {PINNED: notebook.pinned, DISMISSED: notebook.dismissed}
    return choices | {key: f"{key.title()} ({len(own)})" for key, own in marked.items() if own}


class Listing(NamedTuple):
    """Items, ascending, and the keys that order them. Only what is asked for gets sorted."""

    items: np.ndarray
    keys: np.ndarray

    @property
    def length(self) -> int:
        return len(self.items)

    def stretch(self, start: int = 0, end: int | None = None) -> np.ndarray:
        return self.items[least(self.keys, len(self.items) if end is None else end, start)]

    def places_of(self, item: int) -> list[int]:
        """Its place, if it is listed."""
        keys = self.keys
        return [
            int(np.count_nonzero(keys[:at] <= keys[at]) + np.count_nonzero(keys[at:] < keys[at]))
            for at in np.flatnonzero(self.items == item)
        ]


class PlainListing(NamedTuple):
    """The pinned items, and then the rest by rank. No work here grows with their number."""

    length: int
    first: np.ndarray
    skipped: np.ndarray
    """Ascending: those that come first, and those that are not listed."""

    def stretch(self, start: int = 0, end: int | None = None) -> np.ndarray:
        places = np.arange(*slice(start, end).indices(self.length))
        rest = places[places >= len(self.first)] - len(self.first)
        rest += np.searchsorted(self.skipped - np.arange(len(self.skipped)), rest, "right")
        return np.append(self.first[places[places < len(self.first)]], rest)

    def places_of(self, item: int) -> list[int]:
        if item in self.skipped:
            return np.flatnonzero(self.first == item).tolist()
        place = len(self.first) + item - int(np.count_nonzero(self.skipped < item))
        return [place] if item >= 0 and place < self.length else []


def listing(
    view: SummaryView,
    notebook: Notebook,
    *,
    sort: str = "",
    descending: bool = False,
    text: str = "",
    only: str = "",
) -> Listing | PlainListing:
    """The items that pass the filters. `text` is looked for in members' names and in notes."""
    summary = view.summary
    if not (sort or descending or text or only):
        pinned, dismissed = np.array(notebook.pinned, int), np.array(notebook.dismissed, int)
        first, skipped = np.setdiff1d(pinned, dismissed), np.union1d(pinned, dismissed)
        return PlainListing(len(summary.items) - len(dismissed), first, skipped)

    def mask(items: Sequence[int]) -> np.ndarray:
        marked = np.zeros(len(summary.items), bool)
        marked[list(items)] = True
        return marked

    passes = mask(notebook.dismissed) == (only == DISMISSED)
    if only == PINNED:
        passes &= mask(notebook.pinned)
    elif only.upper() in Kind.__members__:
        passes &= summary.items.kinds == Kind[only.upper()]
    if text := text.strip().lower():
        noted = [i for i, n in notebook.notes.items() if text in f"{n.name}\n{n.text}".lower()]
        passes &= view.holds_text(text) | mask(noted)
    items = np.flatnonzero(passes)
    by = {"type": summary.items.kinds, **summary.columns}
    sortable = columns(summary, summary.finding_columns())
    by |= {c.key: values(summary, c) for c in sortable if c.key == sort}
    ahead = len(passes) * mask(notebook.pinned if sort != "rank" else ())
    own = by[sort][items] if sort in by else items - ahead[items]
    keys = own * (-1.0 if descending else 1.0)
    keys[np.isnan(keys)] = np.inf
    return Listing(items, keys)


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
