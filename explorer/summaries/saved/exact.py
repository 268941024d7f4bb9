"""The graph, from an exact summary alone."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pyarrow as pa

from explorer.errors import UserError
from explorer.graph import Graph, Links, build_graph
from explorer.readers.options import Limits
from explorer.summaries import directed
from explorer.summaries.added.compressed import CompressedGraph
from explorer.summaries.checks import require
from explorer.summaries.items import Kind
from explorer.summaries.saved.lists import Json, groups_of, nodes_of, pairs_of, whole_numbers
from explorer.summaries.supernodes import decoded_edges


def is_exact(saved: Json) -> bool:
    is_corrected = "corrections" in saved and not saved["metrics"].get("wrong_pairs")
    return is_corrected or "added_nodes" in saved or "pieces" in saved


def rebuilt(saved: Json, limits: Limits) -> Graph:
    """Its size is known, and within the limits, before anything is expanded."""
    about = saved["graph"]
    for what in ("nodes", "edges"):
        limits.check(f"max_{what}", about[what], f"Its graph has {about[what]:,} {what}")
    readers = {"added_nodes": _from_added_nodes, "pieces": _from_pieces}
    graph = next((readers[field] for field in readers if field in saved), _from_supernodes)(saved)
    require(graph.edge_count == about["edges"] and graph.node_count <= about["nodes"], "counts")
    if lacking := about["nodes"] - graph.node_count:
        raise UserError(
            f"It does not name the nodes that have no links ({lacking:,}). "
            "Open it on its graph, and save it again."
        )
    require(about.get("edges_sha256", graph.edges_sha256) == graph.edges_sha256, "edges")
    return graph


def _distinct_ids(names: Iterable[str]) -> pa.Array:
    return pa.array(dict.fromkeys(names).keys(), pa.string())


def _from_supernodes(saved: Json) -> Graph:
    ids = _distinct_ids(chain.from_iterable(saved["supernodes"]))
    items = groups_of(saved["supernodes"], ids, Kind.SUPERNODE)
    require(len(items.members) == len(ids), "supernodes")
    pairs = whole_numbers([row[:2] for row in saved["superedges"]], "superedges").reshape(-1, 2)
    require(((pairs >= 0) & (pairs < len(items))).all(), "superedges")
    added, removed = (pairs_of(saved["corrections"][key], ids) for key in ("add", "remove"))
    first, second = items.sizes[pairs].T.astype(np.float64)
    cells = np.where(pairs[:, 0] == pairs[:, 1], first * (first - 1) / 2, first * second).sum()
    require(cells + len(added) - len(removed) == saved["graph"]["edges"], "counts")
    values = {
        title: [own[group] for group in items.owners.tolist()]
        for title, own in saved.get("attribute_values", {}).items()
    }
    fixes = saved.get("attribute_corrections", [])
    for node, (_, title, value) in zip(nodes_of((f[0] for f in fixes), ids), fixes, strict=True):
        values[title][node] = value
    attributes = {
        title: pa.array(own, pa.string() if str in map(type, own) else pa.float64())
        for title, own in values.items()
    }
    links = Links(*decoded_edges(items, pairs, added, removed).T)
    return build_graph(saved["graph"]["name"], ids, links, "undirected", attributes=attributes)


def stored_arcs(saved: Json, ids: pa.Array) -> np.ndarray:
    """Added nodes are numbered after the real ones."""
    ends = [end for source, target in saved["arcs"] for end in (source, target)]
    is_added = np.array([type(end) is int for end in ends], bool)
    added = whole_numbers([end for end in ends if type(end) is int], "arcs")
    require(((added >= 0) & (added < len(saved["added_nodes"]))).all(), "arcs")
    arcs = np.empty(len(ends), np.int32)
    arcs[is_added] = added + len(ids)
    arcs[~is_added] = nodes_of((end for end in ends if type(end) is not int), ids)
    return arcs.reshape(-1, 2)


def _from_added_nodes(saved: Json) -> Graph:
    named = (end for arc in saved["arcs"] for end in arc if type(end) is not int)
    ids = _distinct_ids(chain(named, saved.get("unlinked", [])))
    arcs, size = stored_arcs(saved, ids), len(ids) + len(saved["added_nodes"])
    compressed = CompressedGraph(len(ids), directed.matrix_of(arcs[:, 0], arcs[:, 1], size))
    require(compressed.is_acyclic(), "arcs")
    of_real, of_added = np.split(compressed.path_counts(), [len(ids)])
    require(of_real.sum() <= 2 * saved["graph"]["edges"], "counts")
    require(of_added.sum() <= sum(len(row["targets"]) for row in saved["added_nodes"]), "counts")
    matrix = compressed.rebuilt()
    is_mirrored = not (matrix != matrix.T).nnz
    usual = "undirected" if is_mirrored else "directed"
    return _graph_of_arcs(saved, ids, directed.pairs_of(matrix), usual)


def _from_pieces(saved: Json) -> Graph:
    groups = saved["groups"]
    pairs: list[tuple[str, str]] = []
    require(sum(abs(links) for *_, links in saved["arcs"]) <= 2 * saved["graph"]["edges"], "counts")
    for (p, q, links), piece in zip(saved["arcs"], saved["pieces"], strict=True):
        lists: list[set[str]] = []
        own: set[tuple[str, str]] = set()
        size = 0
        for source, back, targets in piece["lists"]:
            lists.append(set(targets) ^ (lists[-back] if back else set()))
            require((size := size + len(lists[-1])) <= links, "counts")
            own.update((source, target) for target in lists[-1])
        if piece["absent"]:
            require(len(groups[p]) * (len(groups[q]) - (p == q)) <= 2 * links, "counts")
            own ^= {(u, v) for u in groups[p] for v in groups[q] if u != v}
        pairs += own
    ids = _distinct_ids(chain.from_iterable(groups))
    return _graph_of_arcs(saved, ids, pairs_of(pairs, ids), "directed")


def _graph_of_arcs(saved: Json, ids: pa.Array, arcs: np.ndarray, usual: str) -> Graph:
    """0.1.0 did not save the direction."""
    direction = saved["graph"].get("direction", usual)
    require(direction in ("directed", "undirected", "unstated"), "direction")
    return build_graph(saved["graph"]["name"], ids, Links(*arcs.T), direction)
