"""Items and numbers in plain words, using the user's own names."""

import re
from itertools import islice

import numpy as np

from explorer.answers import kept_by_item, kept_for
from explorer.graph import Graph
from explorer.graph.index import least
from explorer.graph.nearby import link_lists
from explorer.phrases import counted, number, percent, shorten
from explorer.summaries.base import Summary
from explorer.summaries.belonging import belonging, leading
from explorer.summaries.contract import Column, Exhibit
from explorer.summaries.items import Items, Kind
from explorer.time_phrases import HOUR, MINUTE, Clock
from explorer.views import meaning

_SHORT_UNITS = {
    "second": "s",
    "minute": "min",
    "hour": "h",
    "day": "d",
    "month": "mo",
    "year": "yr",
}
_SIDES = ("left side", "right side")
_ROLES = {
    Kind.STAR: ("hub", "spoke"),
    Kind.FAN: ("head", "leaf"),
    Kind.CONNECTOR: ("anchor", "span"),
    Kind.ADDED_NODE: ("source", "target"),
    **dict.fromkeys((Kind.BURST, Kind.FAN_OUT, Kind.FAN_IN), ("source", "target")),
    Kind.PATH: ("start", "on a path"),
    Kind.INFLUENCER: ("influencer", "follower"),
}
LED = (Kind.STAR, Kind.INFLUENCER, Kind.FAN_OUT, Kind.FAN_IN, Kind.BURST)
"""The kinds that are named after their hub."""
NAMED = 2
"""How many of a group's members a description names."""


def cell(value: float, column: Column) -> str:
    if column.style in ("amount", "seconds", "steps"):
        return (
            "–" if np.isnan(value) else _span(value) if column.style == "seconds" else _brief(value)
        )
    if column.style == "share":
        return percent(value)
    return number(value) if column.style == "decimal" else f"{value:,.0f}"


def _brief(value: float) -> str:
    """In six characters, such as "−5,250" or "1.25M"."""
    text, rounded = number(value), float(f"{value:.3g}")
    if len(text) > 6:
        sizes = {"T": 1e12, "B": 1e9, "M": 1e6, "k": 1e3}
        short = (f"{rounded / s:g}{k}" for k, s in sizes.items() if s <= abs(rounded) < 1e3 * s)
        text = next(short, f"{value:.1g}")
    return text.replace("-", "−")


def _span(seconds: float) -> str:
    words = Clock().duration(2 * HOUR if 99 * MINUTE < seconds < 2 * HOUR else seconds)
    for unit, short in _SHORT_UNITS.items():
        words = re.sub(f"{unit}s?", short, words)
    return words


def exhibit_rows(exhibit: Exhibit) -> list[list[str]]:
    return [[v if isinstance(v, str) else number(v) for v in row] for row in exhibit["rows"]]


def best_known(graph: Graph, nodes: np.ndarray, count: int) -> np.ndarray:
    """Those of the nodes that have the most links."""
    return nodes[least(-graph.degrees[nodes], count)]


def particular(graph: Graph, nodes: np.ndarray, kind: Kind, count: int) -> list[str]:
    """The names of those that stand best for an item of these nodes, as in its description."""
    scores = belonging(graph, Items.from_parts([(kind, [nodes])])) if len(nodes) > 1 else nodes
    by_number = np.argsort(nodes, kind="stable")
    return graph.names_of(nodes[by_number[least(-scores[by_number], count)]])


def listing(graph: Graph, nodes: np.ndarray) -> str:
    """Such as "Valjean, Marius and 8 others"."""
    return _listing(graph.names_of(best_known(graph, nodes, NAMED + 1)), len(nodes), NAMED)


def describe(summary: Summary, item: int) -> str:
    """One line, such as "Valjean and 36 neighbours"."""
    return descriptions(summary, np.array([item]))[0]


def descriptions(summary: Summary, chosen: np.ndarray) -> list[str]:
    if summary.titles:
        return [summary.titles[item] for item in chosen]
    kept = {at: own for at, own in enumerate(kept_for(summary, chosen.tolist())) if own is not None}
    known = {at: own["description"] for at, own in kept.items() if "description" in own}
    lines = _described(summary, np.delete(chosen, list(known)))
    for at, line in known.items():
        lines.insert(at, line)
    for at, own in kept.items():
        own["description"] = lines[at]
    return lines


def _described(summary: Summary, chosen: np.ndarray) -> list[str]:
    if not len(chosen):
        return []
    graph, items = summary.graph, summary.items.take(chosen)
    bounds = np.append(np.column_stack([items.starts[:-1], items.splits]), len(items.members))
    sizes = np.diff(bounds)
    names = iter(graph.names_of(leading(belonging(graph, items), items.members, sizes, NAMED + 1)))
    parts = iter([(list(islice(names, min(size, NAMED + 1))), size) for size in sizes.tolist()])
    lines, verbs = [], _star_verbs(graph, items)
    for item, (kind, (first, count), (second, other_count)) in enumerate(
        zip(items.kinds.tolist(), parts, parts, strict=True)
    ):
        head = _listing(first, count, NAMED)
        match kind:
            case Kind.STAR:
                lines.append(f"{head} {verbs[item]} {counted(other_count, 'neighbour')}")
            case Kind.FAN:
                lines.append(f"{counted(other_count, 'node')} linked only to {head}")
            case Kind.CONNECTOR:
                lines.append(f"{counted(other_count, 'node')} joining {head}")
            case Kind.ADDED_NODE:
                lines.append(f"{counted(count, 'node')} → {_listing(second, other_count, NAMED)}")
            case Kind.INFLUENCER:
                lines.append(f"{head} → {_listing(second, other_count, 1)}")
            case Kind.BURST | Kind.FAN_OUT | Kind.FAN_IN:
                ends = zip((first, second), items.parts(item), strict=True)
                words = (
                    shorten(named[0], 40) if len(part) == 1 else meaning.counted_nodes(graph, part)
                    for named, part in ends
                )
                lines.append(" → ".join(words))
            case Kind.LOOP:
                start = shorten(graph.names_of(items.nodes(item)[:1])[0], 40)
                lines.append(f"{start} and back in {counted(count, 'step')}")
            case Kind.CHAIN | Kind.RELAY:
                start, end = (shorten(n, 40) for n in graph.names_of(items.nodes(item)[[0, -1]]))
                lines.append(f"{start} to {end} in {counted(count - 1, 'step')}")
            case _ if other_count:
                lines.append(f"{_listing(first, count, 1)} × {_listing(second, other_count, 1)}")
            case _:
                lines.append(head)
    return lines


def _star_verbs(graph: Graph, items: Items) -> list[str]:
    """What stands between a hub and its spokes: "and", unless nearly all links run one way."""
    if not meaning.has_direction(graph):
        return ["and"] * len(items)
    is_spoke = np.arange(len(items.members)) >= items.splits[items.owners]
    is_spoke &= items.kinds[items.owners] == Kind.STAR
    owners, spokes = items.owners[is_spoke], items.members[is_spoke]
    hubs = items.members[items.starts[owners]]
    sent, received = (
        np.bincount(owners, link_lists(graph).holds(*ends), len(items))
        for ends in ((hubs, spokes), (spokes, hubs))
    )
    every = items.starts[1:] - items.splits
    verbs = {
        "sends to": (sent == every) & (received == 0),
        "receives from": (received == every) & (sent == 0),
        "mostly sends to": sent > 4 * received,
        "mostly receives from": received > 4 * sent,
    }
    return np.select(list(verbs.values()), list(verbs), "and").tolist()


def _listing(best: list[str], total: int, named: int) -> str:
    if total == 1:
        return shorten(best[0], 40)
    names = [shorten(name, 40) for name in best[: total if total <= named + 1 else named]]
    if len(names) < total:
        names.append(counted(total - len(names), "other"))
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@kept_by_item
def short_label(summary: Summary, item: int) -> str:
    """What stands under a glyph: its hub or best-known member, and how many more there are."""
    if summary.titles:
        return shorten(summary.titles[item], 24)
    graph, items = summary.graph, summary.items
    parts = items.parts(item)
    if items.kind(item) == Kind.ADDED_NODE:
        return " → ".join(f"{len(part):,}" for part in parts)
    if items.kind(item) == Kind.INFLUENCER:
        parts = parts[:1]
    if items.kind(item) == Kind.FAN_IN:
        parts = parts[::-1]
    if items.kind(item) in (Kind.FAN, Kind.CONNECTOR):
        parts = parts[1:]
    more = sum(map(len, parts)) - 1
    is_led = items.kind(item) in LED and len(parts[0]) == 1
    nodes = parts[0] if is_led else np.concatenate(parts)
    name = shorten(particular(graph, nodes, items.kind(item), 1)[0], 15)
    return f"{name} +{more:,}" if more else name


def part_titles(summary: Summary, item: int) -> tuple[str, ...]:
    """The role of a node in each part."""
    items = summary.items
    two_parts = items.splits[item] < items.starts[item + 1]
    return _ROLES.get(items.kind(item), _SIDES if two_parts else ("member",))


def roles(summary: Summary, item: int) -> tuple[str, ...]:
    """As `part_titles`, but two sides of different kinds are named for them: user and movie."""
    titles = part_titles(summary, item)
    if titles != _SIDES:
        return titles
    kinds = tuple(meaning.kind_of(summary.graph, part)[0] for part in summary.items.parts(item))
    return kinds if kinds[0] != kinds[1] and "node" not in kinds else titles


def side_names(summary: Summary, item: int) -> list[tuple[str, str]]:
    """For each of two parts: its title, and what places a count of its nodes in a sentence."""
    if (titles := roles(summary, item)) == _SIDES:
        return [("left", " on the left"), ("right", " on the right")]
    whole = {"leaf": "leaves", "on a path": "the others"}
    parts = summary.items.parts(item)
    return [
        (whole.get(title, meaning.plural(title)) if len(part) > 1 else title, "")
        for title, part in zip(titles, parts, strict=False)
    ]


def named_parts(summary: Summary, item: int) -> dict[str, np.ndarray]:
    """An item's parts, by the words that follow a share of each: " on the left"."""
    parts = summary.items.parts(item)
    if len(parts) == 1:
        return {"": parts[0]}
    names = (
        place or f" among the {title.removeprefix('the ')}"
        for title, place in side_names(summary, item)
    )
    return {name: part for name, part in zip(names, parts, strict=False) if len(part) > 1}


def density_sentence(summary: Summary, item: int) -> str:
    """How fully an item's nodes are linked, beside what their degrees would predict."""
    claims, graph = summary.claims, summary.graph
    kind, parts = claims.items.kind(item), claims.items.parts(item)
    real = percent(claims.density[item])
    first, last = (
        listing(graph, part) if len(part) == 1 else meaning.counted_nodes(graph, part)
        for part in (parts[0], parts[-1])
    )
    if kind == Kind.STAR:  # a hub's own degree explains its star, so nothing is predicted
        spokes, hub = parts[1], parts[0][0]
        linked = np.intersect1d(spokes, graph.neighbours(hub), assume_unique=True)
        leaves = np.count_nonzero(graph.degrees[linked] == 1)
        share = "all" if len(linked) == len(spokes) else f"{len(linked):,} of these"
        return (
            f"{first} has {counted(graph.degrees[hub], 'neighbour')}, and is linked to {share} "
            f"{counted(len(spokes), 'spoke')}. Spokes with no other link: {leaves:,}."
        )
    if kind == Kind.CHAIN:
        fact = f"{first} form a line, with {real} of its steps in place"
    elif len(parts) == 1:
        fact = f"{first} have {real} of the possible links among them"
    else:
        fact = f"{first} on one side and {last} on the other have {real} of the possible links"
    return f"{fact}. {prediction(summary, item)}"


def prediction(summary: Summary, item: int) -> str:
    expected = summary.claims.expected_of(np.array([item]))[0]
    return f"Their degrees alone would predict {percent(expected)}."


def reference(summary: Summary, item: int) -> str:
    """Another item in a sentence, as the list calls it."""
    return f"#{item + 1} ({shorten(describe(summary, item), 60)})"
