"""Where to look first: the top items, each with a small picture and a plain sentence."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from explorer.answers import answers_of, kept_by_item
from explorer.phrases import counted
from explorer.summaries.contract import Column
from explorer.summaries.inquiry import LIKE_THESE, OUT_OF_PLACE, SURPRISE
from explorer.views import naming
from explorer.views.drawing import svg
from explorer.views.notes import Note, Notebook
from explorer.views.reports import trust
from explorer.views.reports.rows import RowEvidence, row_evidence
from explorer.views.selection import item_id
from explorer.views.shapes import SummaryView


class Order(NamedTuple):
    title: str
    heading: str
    meaning: str
    """The end of "3 of 40 structures are"."""
    if_none: str = ""


RANK = "rank"
ORDERS = {
    SURPRISE.key: Order(
        "Surprising",
        "Most surprising, given the degrees",
        "better linked than their members' degrees and luck can explain.",
        "Nothing here is surprising. A graph with the same degrees, wired at random, could well "
        "have groups like these, and a star is explained by its hub's degree.",
    ),
    OUT_OF_PLACE.key: Order(
        "Out of place",
        "Out of place",
        "surprising, with members who otherwise have next to nothing to do with one another.",
        "Nothing here is out of place: no surprising group is made of members who are active "
        "elsewhere, yet otherwise strangers.",
    ),
    RANK: Order("Top of the list", "The top of the list", "In the order of the ranked list."),
    LIKE_THESE.key: Order(
        "Like these",
        "Richest in known cases",
        "clearly richer in known cases than the graph as a whole.",
        "No group is clearly richer in known cases than the graph as a whole.",
    ),
}
CARD_COUNT = 10
CAUTION = (
    "Unusual does not mean guilty. A team, a family or a shared supplier leaves the same marks as "
    "a conspiracy: take each finding as a place to start asking."
)


class Card(NamedTuple):
    item: int
    style: str
    type: str
    title: str
    sentence: str
    stands_out: list[tuple[str, str]]
    remarks: list[tuple[str, str]]
    score: str
    picture: Markup
    note: Note
    rows: RowEvidence | None
    details: Markup


def orders(view: SummaryView) -> dict[str, Order]:
    """Those that suit the summary, by their keys."""
    summary = view.summary
    scores = summary.ORDERS if summary.ORDERS and summary.claims.cells.any() else ()
    keys = [*(column.key for column in scores), RANK]
    keys += [LIKE_THESE.key] * (not summary.IS_DETACHED)
    return {key: ORDERS[key] for key in keys}


def order_named(view: SummaryView, key: str | None) -> str:
    """This one or else the first. A shape that is not made for finding things, and has no
    findings, opens on the top of its list."""
    if key and key in orders(view):
        return key
    summary = view.summary
    is_blank = len(summary.ORDERS) == 1 and not summary.values_of(summary.ORDERS[0]).any()
    return RANK if is_blank else next(iter(orders(view)))


def score_column(view: SummaryView, order: str) -> Column | None:
    return next((column for column in view.summary.orders() if column.key == order), None)


def listed_scores(view: SummaryView, key: str | None) -> list[Column]:
    """The page's list has room for one: that of the chosen order. Until one is chosen, only a
    shape that is made for finding things gives up a column of its own."""
    chosen = order_named(view, key) if len(view.summary.ORDERS) > 1 else key or RANK
    return [column] if (column := score_column(view, chosen)) else []


def passing(view: SummaryView, notebook: Notebook, order: str) -> np.ndarray:
    """The items with a score above 0, best first, without those that were dismissed."""
    items = np.arange(len(view.summary.items) * (order == RANK))
    if column := score_column(view, order):
        # The known cases may change. The other scores do not.
        answers = answers_of(view) if column in view.summary.ORDERS else {}
        if (name := f"by {order}") not in answers:
            items = np.flatnonzero(scores := view.summary.values_of(column))
            answers[name] = items[np.argsort(-scores[items], kind="stable")]
        items = answers[name]
    return items[~np.isin(items, notebook.dismissed)] if notebook.dismissed else items


def top_items(
    view: SummaryView, notebook: Notebook, order: str, count: int = CARD_COUNT
) -> list[int]:
    """The pinned items, and then so many of the others that pass."""
    pinned = [item for item in notebook.pinned if item not in notebook.dismissed]
    others = passing(view, notebook, order)[: count + len(pinned)]
    return pinned + others[~np.isin(others, pinned)][:count].tolist()


def verdict(view: SummaryView, order: str) -> str:
    """What the order looks for, and how many items pass."""
    summary, words = view.summary, ORDERS[order]
    if order == RANK or not len(summary.items):
        return (
            (view.OWN_ORDER or words.meaning)
            if len(summary.items)
            else "This summary has no findings."
        )
    count, total = len(passing(view, Notebook(), order)), len(summary.items)
    if not count:
        return words.if_none
    few = "Only " * (count < min(CARD_COUNT, total))
    verb = "is" if count == 1 else "are"
    return f"{few}{count:,} of {counted(total, summary.NOUN)} {verb} {words.meaning}"


def card(
    view: SummaryView, notebook: Notebook, item: int, order: str = "", pictured: bool = True
) -> Card:
    summary, style = view.summary, view.style(item)
    column = score_column(view, order)
    return Card(
        item,
        style,
        view.type_title(item),
        notebook.note(item).name or view.descriptions(np.array([item]))[0],
        _sentence(view, item),
        view.stands_out(item)[:3],
        trust.remarks(summary, item, order),
        f"score {naming.cell(summary.values_of(column)[item], column)}" if column else "",
        _thumbnail(view, item) if pictured else Markup(),
        notebook.note(item),
        row_evidence(summary, item_id(item), view.TELLS_ROWS),
        view.details(item),
    )


@kept_by_item
def _sentence(view: SummaryView, item: int) -> str:
    return view.sentence(item)


def _thumbnail(view: SummaryView, item: int) -> Markup:
    glyphs, links = view.contents(view.glyph(item, 60), {})
    dots = [glyph.but(radius=min(1.3 * glyph.radius + 0.4, 4)) for glyph in glyphs[1:]]
    thin = [link.but(width=0.9 if len(links) < 60 else 0.4) for link in links]
    return Markup(f'<svg viewBox="-50 -50 100 100">{svg.drawing(dots, thin, None)}</svg>')
