"""Graphviz's DOT, through pydot."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from explorer.readers.context import Context
from explorer.readers.draft import Draft
from explorer.readers.nesting import check_nesting
from explorer.readers.records import Records, read_records

_QUOTED = r'"(?:[^"\\]|\\.)*"'


def read_dot(text: bytes, context: Context) -> Draft:
    from pydot.dot_parser import GraphParser
    from pyparsing import ParseBaseException

    check_nesting(text, context)
    try:
        graphs = GraphParser.parser.parse_string(text.decode(), parse_all=True)
    except ParseBaseException as error:
        cause = "the DOT is damaged or cut short, here or in the block that starts here."
        raise context.error(cause, error.lineno) from None
    except RecursionError:
        raise context.error("its subgraphs are nested too deeply to read.") from None
    if len(graphs) > 1:
        context.notes.append(f"The file holds {len(graphs)} graphs. The first was read.")
    graph = graphs[0].obj_dict
    records = Records("DOT", "directed" if graph["type"] == "digraph" else "undirected")
    _add_graph(graph, records, {"node": {}, "edge": {}}, {}, context)
    return read_records(records, context)


def _add_graph(
    graph: Mapping[str, Any],
    records: Records,
    defaults: dict[str, dict[str, str]],
    done: dict[int, list[str]],
    context: Context,
) -> list[str]:
    """Add a graph's statements in their order, and give its nodes. `done` holds the subgraphs
    seen, since the middle of `a -> {b -> c} -> d` is the end of two edges."""
    if id(graph) in done:
        return done[id(graph)]
    defaults, members = dict(defaults), {}

    def nodes_at(end: Any) -> list[str]:
        if not isinstance(end, str):
            inner = _add_graph(end, records, defaults, done, context)
        else:
            name = re.match(rf"{_QUOTED}|<.*>|[^:]*", end, re.S)
            inner = [_unquoted(name[0] if name else end)]
            records.nodes.setdefault(inner[0], defaults["node"])
        members.update(dict.fromkeys(inner))
        return inner

    statements = [
        (kind, item)
        for kind in ("nodes", "edges", "subgraphs")
        for items in graph[kind].values()
        for item in items
    ]
    for kind, item in sorted(statements, key=lambda statement: statement[1]["sequence"] or 0):
        fields = {key: _unquoted(str(value)) for key, value in item["attributes"].items()}
        if fields.get("label") == r"\N":
            del fields["label"]
        if kind == "subgraphs":
            nodes_at(item)
        elif kind == "edges":
            sources, targets = (nodes_at(end) for end in item["points"])
            context.limit_size(edges=len(records.ends) + len(sources) * len(targets))
            fields = defaults["edge"] | fields
            for source in sources:
                for target in targets:
                    records.add_edge(source, target, fields)
        elif (keyword := item["name"].lower()) in ("node", "edge", "graph"):
            defaults[keyword] = defaults.get(keyword, {}) | fields
        else:
            node = nodes_at(item["name"])[0]
            records.nodes[node] = {**records.nodes[node], **fields}
    done[id(graph)] = list(members)
    return done[id(graph)]


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace('\\"', '"').replace("\\\n", "")
    return text
