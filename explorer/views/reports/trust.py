"""How far to trust an item, and how nodes are tied to known cases or to each other, in words."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from explorer.graph import Graph
from explorer.graph.nearby import edges_into
from explorer.phrases import counted, number, percent
from explorer.summaries.base import Summary
from explorer.summaries.inquiry import LIKE_THESE, OUT_OF_PLACE
from explorer.views.shapes import SummaryView

REASONS = {
    "contacts": ("Contacts", "The nodes that it is linked to"),
    "known_contacts": ("Known", "Its contacts that are known cases"),
    "shared_contacts": ("Shared", "Its contacts that a known case is linked to as well"),
    "rich_groups": ("Rich groups", "The groups that hold it and are rich in known cases"),
}
SUGGESTION_HEADINGS = (
    (
        "Likeness",
        "How many times as likely as the average node it is to be a known case, by its ties",
    ),
    *REASONS.values(),
)


class Suggestion(NamedTuple):
    node: int
    name: str
    cells: list[str]
    """Under `SUGGESTION_HEADINGS`."""


class Hop(NamedTuple):
    """A step of a path: the node that it reaches, and the item that holds both its ends."""

    node: int
    name: str
    item: int | None
    style: str
    through: str


class Connection(NamedTuple):
    sentence: str
    start: str
    hops: list[Hop]


def remarks(summary: Summary, item: int, order: str = "") -> list[tuple[str, str]]:
    """(title, words) on what is known of the item, and on its place in `order`."""
    found, inquiry = [], summary.inquiry
    if order == OUT_OF_PLACE.key and summary.claims.out_of_place[item]:
        pairs = "same-side pairs" if len(summary.items.parts(item)) == 2 else "pairs of members"
        share = percent(summary.claims.strangers[item])
        found.append(("Strangers", f"{share} of the {pairs} share next to no other contacts."))
    if (likeness := inquiry.likeness) and (likeness.held[item] or order == LIKE_THESE.key):
        held = f"{likeness.held[item]:,} of its {counted(summary.items.sizes[item], 'member')}"
        found.append(("Known cases", f"{held}, against {percent(likeness.known.mean())} overall."))
    core = summary.core_of(item)
    if not core.all():
        found.append(("Core", _core_words(summary, item, core)))
    if returns := inquiry.returns:
        subject = "it" if core.all() else "its core"
        runs = counted(returns.runs, "other seed")
        found.append(("Reruns", f"{subject} came back with {returns.items[item]} of {runs}."))
    return found


def _core_words(summary: Summary, item: int, core: np.ndarray) -> str:
    parts = summary.items.parts(item)
    masks = np.split(core, [len(parts[0])])
    inner, outer = ([p[m == own] for p, m in zip(parts, masks, strict=False)] for own in (1, 0))

    def share(near: list[np.ndarray], own: int) -> str:
        across = list(zip(near, reversed(inner), strict=True))
        links = sum(edges_into(summary.graph, a, b).sum() for a, b in across)
        return percent(links / max(sum(len(a) * (len(b) - own) for a, b in across), 1))

    fringe = np.count_nonzero(~core)
    others = "The other one is fringe" if fringe == 1 else f"The other {fringe:,} are fringe"
    return (
        f"{core.sum():,} members have {share(inner, len(parts) == 1)} of the possible links. "
        f"{others}, linked to {share(outer, 0)} of {'them' if len(parts) == 1 else 'those across'}."
    )


def case_conditions(graph: Graph) -> list[tuple[str, int]]:
    """Conditions that could mark known cases, with their counts: the rarer values of the text
    attributes that have few."""
    found = []
    for title, column in graph.attributes.items():
        if (
            pa.types.is_string(column.type)
            and len(counts := column.drop_null().value_counts()) <= 8
        ):
            found += [(f"{title}={own['values']}", own["counts"]) for own in counts.to_pylist()]
    rare = [pair for pair in found if 2 * pair[1] <= graph.node_count]
    return sorted(sorted(rare, key=lambda pair: pair[1])[:10])


def suggestions(summary: Summary, count: int) -> list[Suggestion]:
    if not (likeness := summary.inquiry.likeness):
        return []
    nodes = likeness.suggested[:count]
    scores = [f"{number(round(score, 1))}×" for score in likeness.scores[nodes].tolist()]
    counts = np.column_stack([likeness.reasons[key][nodes] for key in REASONS]).tolist()
    names = summary.graph.names_of(nodes)
    return [
        Suggestion(node, name, [score, *map(number, own)])
        for node, name, score, own in zip(nodes.tolist(), names, scores, counts, strict=True)
    ]


def connection(view: SummaryView, first: int, second: int) -> Connection:
    summary, graph = view.summary, view.graph
    start, end = graph.names_of([first, second])
    steps, hops = summary.steps_between(first, second), []
    for _, node, item in steps:
        style, through = "", f"an edge in no {summary.NOUN}"
        if item is not None:
            style = view.style(item)
            through = (
                f"#{item + 1} {view.type_title(item)}: {view.descriptions(np.array([item]))[0]}"
            )
        hops.append(Hop(node, graph.names_of([node])[0], item, style, through))
    if not steps:
        return Connection(f"No path joins {start} and {end}.", start, [])
    distance = "directly linked" if len(steps) == 1 else f"{len(steps):,} steps apart"
    sentence = f"{start} and {end} are {distance}"
    sentence += ", ignoring direction." if graph.direction == "directed" else "."
    if both := int(np.sum(view.overlaps(np.array([first, second])) == 2)):
        sentence += f" They share {counted(both, summary.NOUN)}."
    return Connection(sentence, start, hops)
