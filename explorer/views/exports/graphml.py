"""A summary, or a selection's own nodes and edges, as a networkx graph and as GraphML."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.summaries.base import Summary
from explorer.summaries.directed import DirectedSummary, Wiring
from explorer.summaries.reduced import ReducedSummary
from explorer.summaries.supernodes import SupernodeSummary
from explorer.views.exports.subject import Subject
from explorer.views.exports.tables import ranking_table
from explorer.views.scene import item_id
from explorer.views.svg import xml_text

if TYPE_CHECKING:
    import networkx as nx

MOST_OVERLAPS_EACH = 20


def summary_network(summary: Summary) -> nx.Graph:
    """A node for each item, named by its rank. Motifs keep the nodes that are in none."""
    import networkx as nx

    network, table = nx.Graph(), ranking_table(summary)
    table["label"] = table.pop("description")
    network.add_nodes_from(
        (_name(item), dict(zip(table, row, strict=True)))
        for item, row in enumerate(zip(*table.values(), strict=True))
    )
    names = list(network)
    if isinstance(summary, DirectedSummary):
        return _wired(summary.graph, network, summary.wiring())
    if isinstance(summary, SupernodeSummary):
        links = summary.superedges
    elif isinstance(summary, ReducedSummary):
        graph, loose = summary.graph, np.flatnonzero(summary.glyph_of < 0)
        names += [f"node:{node}" for node in graph.ids_of(loose)]
        for name, label in zip(names[len(network) :], graph.names_of(loose), strict=True):
            network.add_node(name, label=label, type="node", nodes=1)
        body = summary.glyph_of.copy()
        body[loose] = len(summary.items) + np.arange(len(loose))
        ends = np.sort(body[graph.edges], axis=1)
        links = np.column_stack(
            np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0, return_counts=True)
        )
    else:
        links = _largest_overlaps(summary)
    network.add_weighted_edges_from((names[p], names[q], float(w)) for p, q, w in links.tolist())
    return network


def _wired(graph: Graph, items: nx.Graph, wiring: Wiring) -> nx.Graph:
    """The arcs that a summary keeps, among the graph's nodes and its own items."""
    import networkx as nx

    # Two items may share an arc, but only where the items themselves are not nodes.
    many = nx.MultiDiGraph if wiring.has_direction else nx.MultiGraph
    network = nx.DiGraph(items) if wiring.has_items else many()
    nodes = np.unique(wiring.ends[wiring.ends < graph.node_count])
    names = dict(enumerate(items, graph.node_count))
    for node, id_, label in zip(nodes, graph.ids_of(nodes), graph.names_of(nodes), strict=True):
        names[node] = f"node:{id_}"
        network.add_node(names[node], label=label, type="node")
    for at, (source, target) in enumerate(wiring.ends.tolist()):
        values = {name: column[at] for name, column in wiring.values.items()}
        key = () if wiring.has_items else (f"e{at}",)
        network.add_edge(names[source], names[target], *key, **values)
    return network


def summary_graphml(subject: Subject) -> str:
    network = summary_network(subject.summary)
    for item, note in subject.notebook.notes.items():
        if _name(item) in network:
            own = network.nodes[_name(item)]
            own |= {"label": note.name or own["label"], "note": note.text}
        else:  # its arcs stand for it
            for *_, own in network.edges(data=True):
                if own["rank"] == item + 1:
                    own |= {"name": note.name, "note": note.text}
    return _graphml(network)


def selection_graphml(subject: Subject) -> str:
    if subject.item is None:
        raise UserError("Say which item to export, by its rank: --rank 1, or rank=1 in Python.")
    return _part_graphml(subject.summary.inside(subject.item))


def unexplained_graphml(subject: Subject) -> str:
    return _part_graphml(subject.summary.unexplained())


def _part_graphml(part: Graph) -> str:
    """Nodes with their attributes, and links as they were read."""
    import networkx as nx

    network = nx.MultiGraph() if part.direction == "undirected" else nx.MultiDiGraph()
    table = {title: column.to_pylist() for title, column in part.attributes.items()}
    table["label"] = part.names_of(np.arange(part.node_count))
    network.add_nodes_from(
        (node, dict(zip(table, row, strict=True)))
        for node, *row in zip(part.ids.to_pylist(), *table.values(), strict=True)
    )
    links = part.links
    ends = zip(part.ids_of(links.source), part.ids_of(links.target), strict=True)
    for at, (source, target) in enumerate(ends):
        weight = None if links.weight is None else float(links.weight[at])
        kind = None if links.type is None else links.type_names[links.type[at]]
        network.add_edge(source, target, f"e{at}", weight=weight, interaction=kind)
    return _graphml(network)


def _name(item: int) -> str:
    return item_id(item + 1)


def _largest_overlaps(summary: Summary) -> np.ndarray:
    """Rows (item, item, shared nodes). A hub in thousands of items would link every two of them,
    so each item keeps its largest overlaps."""
    member = summary.items.membership(summary.graph.node_count)
    holders, rows = member.T.tocsr(), [np.empty((0, 3), np.int64)]
    for start in range(0, member.shape[0], 1000):
        shared = sp.csr_array(member[start : start + 1000] @ holders)
        for offset in range(shared.shape[0]):
            span = slice(shared.indptr[offset], shared.indptr[offset + 1])
            top = np.argsort(-shared.data[span], kind="stable")[: MOST_OVERLAPS_EACH + 1]
            item = np.full(len(top), start + offset)
            rows.append(np.column_stack([item, shared.indices[span][top], shared.data[span][top]]))
    links = np.concatenate(rows)
    return links[links[:, 0] != links[:, 1]]


def _graphml(network: Any) -> str:
    import networkx as nx

    values = [data for _, data in network.nodes(data=True)]
    for data in values + [data for *_, data in network.edges(data=True)]:
        for key, value in list(data.items()):
            if value is None:
                del data[key]
    content = io.BytesIO()
    nx.write_graphml_xml(network, content, prettyprint=False)
    return xml_text(content.getvalue().decode())
