"""CX2, the format in which Cytoscape takes a network together with its layout and style."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from explorer.graph.interchange import Network, beside, records
from explorer.views.drawing.styles import GLYPH_STYLES, LINK_STYLES
from explorer.views.exports.networks import Looks, node_columns, value_type

SHAPES = {
    "clique": "hexagon",
    "near_clique": "hexagon",
    "clique_motif": "hexagon",
    "star": "octagon",
    "bipartite": "round-rectangle",
    "near_bipartite": "round-rectangle",
    "chain": "parallelogram",
    "fan": "vee",
    "tree": "triangle",
    "connector": "diamond",
    "added_node": "diamond",
}
"""The nearest of the few that Cytoscape has. Any other glyph is a disc."""


def cx2(network: Network, looks: Looks | None = None) -> str:
    """Elements go by number, so a node's id is its attribute `represents`."""
    theirs = node_columns(network)
    own = {"name": theirs.pop("label"), "represents": network.ids}
    mapped = {"NODE_LABEL": "name"}
    if looks is not None:
        own["size"], own["colour"] = pa.array(2 * looks.radius), pa.array(looks.colour, pa.string())
        own["shape"] = pa.array([SHAPES.get(key, "ellipse") for key in looks.style], pa.string())
        mapped |= {"NODE_WIDTH": "size", "NODE_HEIGHT": "size", "NODE_SHAPE": "shape"}
        mapped["NODE_BACKGROUND_COLOR"] = "colour"
    columns = beside(own | {"id": network.ids}, theirs)
    del columns["id"]  # the format keeps that title for itself
    nodes = [{"id": i, "v": v} for i, v in enumerate(_records(columns, len(network.ids)))]
    if looks is not None:
        for node, x, y in zip(nodes, looks.x.tolist(), looks.y.tolist(), strict=True):
            node.update(x=x, y=y)
    links = zip(network.ends.tolist(), _records(network.edges, len(network.ends)), strict=True)
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [{"nodes": _declared(columns), "edges": _declared(network.edges)}],
        "nodes": nodes,
        "edges": [{"id": i, "s": s, "t": t, "v": v} for i, ((s, t), v) in enumerate(links)],
        "visualProperties": [_style(network, mapped, columns)],
        "visualEditorProperties": [{"properties": {"nodeSizeLocked": False}}],
    }
    fragments = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": [{"name": name, "elementCount": len(a)} for name, a in aspects.items()]},
        *({name: elements} for name, elements in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    return json.dumps(fragments, ensure_ascii=False, separators=(",", ":"))


def _records(columns: dict[str, pa.Array], count: int) -> list[dict[str, object]]:
    """JSON has no infinity."""
    finite = {
        name: pc.if_else(pc.is_finite(own), own, None) if value_type(own) == "double" else own
        for name, own in columns.items()
    }
    return records(pa.table(finite), count)


def _declared(columns: dict[str, pa.Array]) -> dict[str, Any]:
    return {name: {"d": value_type(column)} for name, column in columns.items()}


def _style(network: Network, mapped: dict[str, str], columns: dict[str, pa.Array]) -> Any:
    node = {
        "NODE_SHAPE": "ellipse",
        "NODE_BACKGROUND_COLOR": GLYPH_STYLES["node"].colour,
        "NODE_WIDTH": 20.0,
        "NODE_HEIGHT": 20.0,
        "NODE_LABEL_FONT_SIZE": 12,
    }
    edge = {
        "EDGE_LINE_COLOR": LINK_STYLES["edge"].colour,
        "EDGE_WIDTH": 1.0,
        "EDGE_TARGET_ARROW_SHAPE": "triangle" if network.is_directed else "none",
    }
    return {
        "default": {"network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"}, "node": node, "edge": edge},
        "nodeMapping": {
            look: {
                "type": "PASSTHROUGH",
                "definition": {"attribute": name, "type": value_type(columns[name])},
            }
            for look, name in mapped.items()
        },
        "edgeMapping": {},
    }
