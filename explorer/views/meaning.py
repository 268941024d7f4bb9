"""What a graph's rows and nodes may be called, and whether its rows have a direction."""

import re

import numpy as np
import pyarrow as pa

from explorer.answers import kept
from explorer.graph import Graph
from explorer.graph.index import ascending
from explorer.graph.keys import pair_keys
from explorer.graph.rows import Rows
from explorer.phrases import shorten
from explorer.readers.tables.headings import SOURCE, TARGET, words
from explorer.summaries.items import Items, Kind

_ORDERED = ("subject/object", "head/tail", "parent/child", "client/server", "buyer/seller")
_EVENTS = ("rating", "vote", "review", "payment", "transfer", "donation", "bid", "loan")
_AVERAGED = {"rating", "score", "stars", "review", "correlation", "cor", "similarity", "trust"}
_ENTITIES = ("account", "user", "host", "address", "person", "customer", "airport", "station")
_KIND_TITLES = (["mode"], ["kind"], ["type"], ["entity", "type"], ["label", "v"], ["role"])


def telling_rows(graph: Graph) -> Rows | None:
    """The rows, if they say more than which nodes are linked."""
    rows = graph.rows
    if rows is None or graph.direction == "directed" or rows.time is not None:
        return rows
    return rows if len(rows.headings) > len(rows.named("source", "target")) else None


@kept
def has_direction(graph: Graph) -> bool:
    """Whether the file states a direction, or plainly implies one."""
    rows = telling_rows(graph)
    if rows is None or rows.both_ways is not None or rows.mirrored:
        return False
    if graph.direction != "unstated":
        return graph.direction == "directed"
    arcs = len(graph.links)
    if graph.links.type is not None:
        keys = pair_keys(graph.links.source, graph.links.target, graph.node_count)
        arcs -= int(np.count_nonzero(np.diff(keys) == 0))
    if rows.time is None and arcs == 2 * graph.edge_count:
        return False  # every pair is listed both ways
    if rows.headings == rows.named("source", "type", "target") and rows.type is not None:
        return True  # subject, relation, object
    first, second = (set(words(rows.columns.get(end, ""))) for end in ("source", "target"))
    if first & SOURCE - {"source"} and second & TARGET - {"target"}:
        return True
    if any(f"{a}/{b}" in _ORDERED for a in first for b in second):
        return True
    # Undirected lists are headed "source,target" too. They give each pair in one order only.
    return bool(first & SOURCE and second & TARGET) and (
        arcs > 1.01 * graph.edge_count
        or "amount" in words(rows.columns.get("weight", ""))
        or (rows.time is not None and bool((graph.links.source > graph.links.target).any()))
    )


@kept
def weights_in_order(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Those of the edges; and the distinct ones."""
    weights = np.empty(0) if graph.edge_weights is None else graph.edge_weights
    ordered = np.sort(weights[~np.isnan(weights)])
    return ordered, ascending(ordered)


@kept
def has_signs(graph: Graph) -> bool:
    rows = graph.rows
    return rows is not None and rows.weight is not None and bool((rows.weight < 0).any())


def weight_name(rows: Rows) -> str:
    return shorten(rows.columns.get("weight", "weight"), 24)


def row_noun(rows: Rows, entries: np.ndarray) -> str:
    """Such as "rating", if that heads the weights and each of these rows has one; else "row"."""
    name = weight_name(rows).lower()
    if name not in _EVENTS or rows.weight is None or np.isnan(rows.weight[entries]).any():
        return "row"
    return name


def is_averaged(rows: Rows) -> bool:
    """Whether the mean of the weights says more than their sum."""
    return rows.states or not _AVERAGED.isdisjoint(words(weight_name(rows)))


@kept
def _kinds(graph: Graph) -> list[tuple[str, np.ndarray, list[str]]]:
    """The attributes that say what a node is: (title, each node's code, each code's noun)."""
    found = []
    for title, column in graph.attributes.items():
        named = [word for word in words(title) if word != "node"]
        if named in _KIND_TITLES and pa.types.is_string(column.type):
            coded = column.fill_null("").dictionary_encode()
            if len(coded.dictionary) <= 100:
                nouns = [_noun(value) for value in coded.dictionary.to_pylist()]
                found.append((title, coded.indices.to_numpy(), nouns))
    return found


def _noun(value: str) -> str:
    noun = " ".join(word for word in words(value) if word not in ("id", "name"))
    is_noun = re.fullmatch(r"[a-z]{2,16}( [a-z]{2,16})?", noun)
    return noun if is_noun and noun not in ("left", "right", "other", "unknown") else ""


def kind_of(graph: Graph, nodes: np.ndarray) -> tuple[str, str]:
    """What all of these nodes are, such as "user", and the attribute that says so, if one does."""
    for title, codes, nouns in _kinds(graph) if len(nodes) else ():
        own = codes[nodes]
        if nouns[own[0]] and (own == own[0]).all():
            return nouns[own[0]], title
    headings = {} if graph.rows is None else graph.rows.columns
    first, second = (words(headings.get(end, "")) for end in ("source", "target"))
    return next((noun for noun in _ENTITIES if noun in first and noun in second), "node"), ""


def glyph_nodes(items: Items, item: int) -> np.ndarray:
    """The nodes whose edges an item's links stand for. A fan's head is drawn apart from it."""
    is_anchored = items.kind(item) in (Kind.FAN, Kind.CONNECTOR)
    return items.parts(item)[-1] if is_anchored else items.nodes(item)


def plural(noun: str) -> str:
    if noun == "person":
        return "people"
    if re.search("(ss|us|x|ch|sh)$", noun):
        return f"{noun}es"
    return noun if noun.endswith("s") else re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"


def counted_nodes(graph: Graph, nodes: np.ndarray) -> str:
    """Such as "31 accounts"."""
    noun = kind_of(graph, nodes)[0]
    return f"{len(nodes):,} {noun if len(nodes) == 1 else plural(noun)}"
