"""Small graphs with direction, types, labels or a log, for the methods that read them."""

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

from explorer.graph import ActionLog, Links, build_graph


def graph_of(rows, labels=None, log=(), direction="directed"):
    """From rows (source, target) or (source, target, type), and (node, action, time)."""
    names = sorted({end for row in rows for end in row[:2]} | set(labels or ()), key=str)
    number = {name: at for at, name in enumerate(names)}
    source, target = (np.array([number[row[end]] for row in rows], np.int32) for end in (0, 1))
    type_names = tuple(sorted({row[2] for row in rows if len(row) > 2}))
    types = np.array([type_names.index(row[2]) for row in rows]) if type_names else None
    actions = None
    if log:
        node, action, time = zip(*log, strict=True)
        actions = ActionLog(np.array([number[n] for n in node]), np.array(action), np.array(time))
    return build_graph(
        "graph",
        pa.array(map(str, names), pa.string()),
        Links(source, target, None, types, type_names),
        direction,
        attributes={"kind": pa.array([labels[name] for name in names])} if labels else None,
        actions=actions,
    )


def links_of(graph):
    """Rows (source id, target id, type or None)."""
    links = graph.links
    types = [None] * len(links) if links.type is None else [links.type_names[t] for t in links.type]
    return list(zip(graph.ids_of(links.source), graph.ids_of(links.target), types, strict=True))


@st.composite
def typed_graphs(draw, max_nodes=14):
    """Labelled nodes, and links of two types that may run both ways or side by side."""
    n = draw(st.integers(2, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    pairs = rng.integers(0, n, (draw(st.integers(1, 3)) * n, 2)).tolist()
    rows = [(u, v, "xy"[rng.integers(2)]) for u, v in pairs]
    labels = {node: "AB"[rng.integers(2)] for node in range(n)}
    return graph_of(rows, labels, direction=draw(st.sampled_from(["directed", "undirected"])))
