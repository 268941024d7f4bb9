"""Summaries put together from their documented fields, which are all that 0.1.0 saved.

Each function gives only the metrics that it worked out again from the graph.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from explorer.graph import Graph, unordered_keys
from explorer.summaries.added import AddedNodeSummary
from explorer.summaries.arcs.backbone import BackboneSummary
from explorer.summaries.arcs.paths import PathSummary
from explorer.summaries.arcs.patterns import PatternSummary
from explorer.summaries.attribute_groups import Arcs, AttributeGroupSummary
from explorer.summaries.base import Summary
from explorer.summaries.checks import require
from explorer.summaries.communities import CommunitySummary
from explorer.summaries.hierarchy import HierarchySummary, are_levels
from explorer.summaries.items import Kind
from explorer.summaries.reduced import ReducedSummary
from explorer.summaries.regions import RegionSummary, shape_columns
from explorer.summaries.saved.exact import stored_arcs
from explorer.summaries.saved.lists import (
    Json,
    column,
    groups_of,
    items_of,
    nodes_of,
    pairs_of,
    typed_items,
    whole_numbers,
)
from explorer.summaries.structures import StructureSummary, is_codable
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import Partition, Stored

Grouped = TypeVar("Grouped", bound=SupernodeSummary)


def _structures(graph: Graph, saved: Json) -> Summary:
    rows = [r | {"type": "hyperbolic"} if "hyperbolic" in r else r for r in saved["structures"]]
    items = typed_items(rows, graph.ids, StructureSummary.PARTS)
    require(is_codable(items), "structures")
    summary = StructureSummary.of(graph, items)
    if "condense_ratio" not in saved["metrics"]:
        return summary
    thetas = column([row.get("hyperbolic", {"theta": 0}) for row in rows], "theta", np.int64)
    sources = tuple(row["source"] for row in rows)
    return replace(summary, columns=summary.columns | {"theta": thetas}, sources=sources)


def _reduced(graph: Graph, saved: Json) -> Summary:
    rows = saved["structures"]
    items = typed_items(rows, graph.ids, ReducedSummary.PARTS)
    glyph_of = np.full(graph.node_count, -1, np.int32)
    for item in range(len(items)):
        glyph_of[items.parts(item)[-1]] = item
    columns = {key: column(rows, key, np.int64) for key in ("nodes_saved", "edges_saved")}
    columns = {"nodes": items.sizes} | columns
    return ReducedSummary(graph=graph, items=items, columns=columns, metrics={}, glyph_of=glyph_of)


def _group_of(graph: Graph, saved: Json) -> np.ndarray:
    items = groups_of(saved["supernodes"], graph.ids, Kind.SUPERNODE)
    require(np.array_equal(np.sort(items.members), np.arange(graph.node_count)), "supernodes")
    return items.owners[np.argsort(items.members)]


def _hierarchy(graph: Graph, saved: Json) -> Summary:
    require(are_levels(saved["parents"], len(saved["supernodes"])), "parents")
    parents = [whole_numbers(level, "parents") for level in saved["parents"]]
    return HierarchySummary.of(graph, _group_of(graph, saved), parents)


def _keys(pairs: np.ndarray, count: int) -> np.ndarray:
    return unordered_keys(pairs[:, 0], pairs[:, 1], count)


def _grouped(shape: type[Grouped], graph: Graph, saved: Json) -> Grouped:
    group, count = _group_of(graph, saved), len(saved["supernodes"])
    superedges = whole_numbers([row[:2] for row in saved["superedges"]], "superedges")
    superedges = superedges.reshape(-1, 2)
    require(((superedges >= 0) & (superedges < count)).all(), "superedges")
    corrections = saved.get("corrections", {"add": [], "remove": []})
    added, removed = (np.sort(pairs_of(corrections[key], graph.ids)) for key in ("add", "remove"))

    def store(partition: Partition) -> Stored:
        stored = _keys(superedges, count)
        kept = np.isin(_keys(partition.blocks, count), stored)
        require(kept.sum() == len(superedges), "superedges")
        for pairs, is_edge in ((added, True), (removed, False)):
            require(((graph.edge_of(*pairs.T) >= 0) == is_edge).all(), "corrections")
            require((np.isin(_keys(group[pairs], count), stored) != is_edge).all(), "corrections")
            require(np.diff(np.sort(_keys(pairs, len(group)))).all(), "corrections")
        return Stored(kept, added, removed)

    return shape.of(
        graph,
        group,
        saved["reconstruction"],
        store=store,
        rank_by=lambda _: -np.arange(count),
        values=saved.get("attribute_values", {}),
    )


def _kinds(graph: Graph, saved: Json) -> Summary:
    summary = _grouped(AttributeGroupSummary, graph, saved)
    arcs = Arcs.of(graph, by_type=any("type" in row for row in saved["relations"]))
    # The scores that need each node's kind are taken as they were saved.
    return replace(summary.related(arcs, summary.group), metrics=summary.metrics)


def _regions(graph: Graph, saved: Json) -> Summary:
    summary, rows = _grouped(RegionSummary, graph, saved), saved["groups"]
    items = typed_items(rows, graph.ids, RegionSummary.PARTS)
    columns = shape_columns(summary, items, column(rows, "departures", np.int64))
    return replace(summary, items=items, columns=summary.columns | columns)


def _added(graph: Graph, saved: Json) -> Summary:
    rows = saved["added_nodes"]
    parts = [[row["sources"], row["targets"]] for row in rows]
    items = items_of([Kind.ADDED_NODE] * len(rows), parts, graph.ids, AddedNodeSummary.PARTS)
    columns = {
        "sources": items.splits - items.starts[:-1],
        "targets": items.starts[1:] - items.splits,
        "arcs_saved": column(rows, "arcs_saved", np.int64),
    }
    arcs = stored_arcs(saved, graph.ids)
    return AddedNodeSummary(graph=graph, items=items, columns=columns, metrics={}, arcs=arcs)


def _type_codes(graph: Graph) -> dict[str | None, int]:
    return {None: -1} | {name: code for code, name in enumerate(graph.links.type_names)}


def _arc_fields(graph: Graph, rows: list[Json]) -> dict[str, Any]:
    arcs, codes = [arc for row in rows for arc in row["arcs"]], _type_codes(graph)
    return {
        "graph": graph,
        "metrics": {},
        "arcs": pairs_of(arcs, graph.ids),
        "arc_item": np.arange(len(rows), dtype=np.int32).repeat([len(r["arcs"]) for r in rows]),
        "arc_type": np.array([codes[arc[2]] for arc in arcs], np.int32),
        "strength": np.array([arc[3] for arc in arcs], np.float64),
    }


def _patterns(graph: Graph, saved: Json) -> Summary:
    rows, codes = saved["patterns"], _type_codes(graph)
    members = [list(chain.from_iterable(row["instances"])) for row in rows]
    return PatternSummary(
        items=groups_of(members, graph.ids, Kind.PATTERN),
        columns={
            "instances": np.array([len(row["instances"]) for row in rows], np.int64),
            "value": column(rows, "value"),
            "size_saved": column(rows, "size_saved", np.int64),
        },
        node_labels=[row["labels"] for row in rows],
        nested=[row["nested"] for row in rows],
        pattern_links=[[[a, b, codes[name]] for a, b, name in row["links"]] for row in rows],
        **_arc_fields(graph, rows),
    )


def _backbone(graph: Graph, saved: Json) -> Summary:
    rows, outside = saved["influencers"], np.zeros(graph.node_count)
    outside[nodes_of(saved["outside"], graph.ids)] = list(saved["outside"].values())
    parts = [[[row["id"]], [arc[1] for arc in row["arcs"]]] for row in rows]
    return BackboneSummary(
        items=items_of([Kind.INFLUENCER] * len(rows), parts, graph.ids, BackboneSummary.PARTS),
        columns={"links": column(rows, "links", np.int64)}
        | {key: column(rows, key) for key in ("reach", "caused")},
        outside=outside,
        **_arc_fields(graph, rows),
    )


def _paths(graph: Graph, saved: Json) -> Summary:
    """0.1.0 did not save where paths end, so the picture shows no examples of that."""
    rows, ego = saved["path_types"], saved["ego"]
    others = [sorted({end for arc in row["arcs"] for end in arc[:2]} - {ego}) for row in rows]
    parts = [[[ego], own] for own in others]
    return PathSummary(
        items=items_of([Kind.PATH] * len(rows), parts, graph.ids, PathSummary.PARTS),
        columns={c.key: column(rows, c.key) for c in PathSummary.COLUMNS}
        | {"ends": np.zeros(len(rows), np.int64)},
        ego=int(nodes_of([ego], graph.ids)[0]),
        steps=[row["steps"] for row in rows],
        backwards=[row["backwards"] for row in rows],
        **_arc_fields(graph, rows),
    )


def _communities(graph: Graph, saved: Json) -> Summary:
    """0.1.0 saved the actions caused only in its table of the busiest pairs."""
    items = groups_of(saved["communities"], graph.ids, Kind.COMMUNITY)
    influence, density = (np.array(saved[key], np.float64) for key in ("influence", "link_density"))
    require(influence.shape == density.shape == (len(items),) * 2, "influence")
    pairs = np.outer(items.sizes, items.sizes) - np.diag(items.sizes)
    arc_counts, caused = np.rint(density * pairs).astype(np.int64), np.zeros(influence.shape)
    listed = saved["exhibits"][0]["rows"]
    for pair, *_, count in listed:
        source, target = (int(rank.lstrip("#")) - 1 for rank in pair.split(" → "))
        caused[source, target] = count
    note = f"The file gives the actions caused only for its {len(listed)} busiest pairs of groups."
    summary = CommunitySummary.of(graph, items, influence, arc_counts, caused)
    return replace(summary, notes=(note,) * int(len(listed) < np.count_nonzero(arc_counts)))


READERS: dict[str, Callable[[Graph, Json], Summary]] = {
    "structures": _structures,
    "reduced": _reduced,
    "supernodes": lambda graph, saved: _grouped(SupernodeSummary, graph, saved),
    "hierarchy": _hierarchy,
    "kinds": _kinds,
    "regions": _regions,
    "added": _added,
    "patterns": _patterns,
    "backbone": _backbone,
    "paths": _paths,
    "communities": _communities,
}
_TELLING_FIELDS = {
    "relations": "kinds",
    "groups": "regions",
    "parents": "hierarchy",
    "supernodes": "supernodes",
    "added_nodes": "added",
    "patterns": "patterns",
    "influencers": "backbone",
    "path_types": "paths",
    "communities": "communities",
}


def shape_of(saved: Json) -> str:
    """0.1.0 did not name it."""
    listed = "reduced" if saved["method"] == "motifs" else "structures"
    told = (shape for field, shape in _TELLING_FIELDS.items() if field in saved)
    return saved.get("shape") or next(told, listed)
