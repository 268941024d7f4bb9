"""Egocentric abstraction: keep a node's most frequent, rarest or most distinctive paths."""

from __future__ import annotations

import math

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.lookup import node_named
from explorer.methods.patterns import EgoOptions
from explorer.methods.patterns.labels import NONE, Labels, node_labels, saved_types
from explorer.methods.patterns.paths import Walker
from explorer.options import option
from explorer.progress import Progress, stage
from explorer.summaries.arcs.paths import PathSummary
from explorer.summaries.contract import Exhibit
from explorer.summaries.items import Items, Kind

LISTED = 8
VIEWS = {
    "frequent": "Its most frequent path types",
    "rare": "Its rarest path types",
    "relative": "The path types of which it has the largest share",
}


def ego(graph: Graph, options: EgoOptions, progress: Progress) -> PathSummary:
    if options.node is None:
        raise UserError(f"Say which node to describe: give its id or name as {option('node')}.")
    node = node_named(graph, options.node)
    is_typed = len(graph.links.type_names) > 1
    labels = node_labels(graph, options.label_by or (NONE if is_typed else None))
    walker = Walker(graph, labels.of_node)
    types, complete = walker.path_types(node, options.steps, stage(progress, 0, 0.6))
    own, overall = np.array([(t.own, t.overall) for t in types]).reshape(-1, 2).T
    columns = {"paths": own, "local": own / max(own.sum(), 1), "relative": own / overall}
    orders = {
        "frequent": np.lexsort((overall, -own)),
        "rare": np.lexsort((overall, own)),
        "relative": np.lexsort((-own, -columns["relative"])),
    }
    kept = orders[options.view][: math.ceil(round(options.keep * len(types), 9))]
    words = [_step_words(graph, walker, labels, step) for step in range(len(walker.moves))]
    titles = [", then ".join(words[step][1] for step in t.steps) for t in types]

    parts, rows, strengths, end_counts = [], [], [], []
    for turn, chosen in enumerate(kept):
        progress(0.6 + 0.35 * turn / len(kept), "Tracing the kept paths")
        places = walker.along(node, types[chosen].steps)
        steps, paths = (np.concatenate(column) for column in zip(*places, strict=True))
        links, which = np.unique(walker.link[steps], return_inverse=True)
        others = np.setdiff1d(walker.head[steps], [node])
        ending = np.bincount(walker.head[places[-1][0]], places[-1][1], graph.node_count)[others]
        parts.append([np.array([node]), others[np.lexsort((-graph.degrees[others], -ending))]])
        rows.append(links)
        strengths.append(np.bincount(which, paths))
        end_counts.append(np.count_nonzero(ending))
    items = Items.from_parts((Kind.PATH, own_parts) for own_parts in parts)
    links = walker.links[np.concatenate([np.empty(0, np.int64), *rows])]

    notes = []
    if options.label_by is None and labels.attribute != NONE:
        notes.append(f"Links have no types, so steps are told apart by “{labels.attribute}”.")
    elif not is_typed and labels.attribute == NONE:
        notes.append(
            "With no link types or node labels, paths differ only in length and direction."
        )
    if not complete:
        notes.append("The count reached its budget, so some of the longer path types are left out.")
    return PathSummary(
        graph=graph,
        items=items,
        columns={key: values[kept] for key, values in columns.items()}
        | {"ends": np.array(end_counts, np.int64)},
        metrics={
            "path_types": len(types),
            "paths": float(own.sum()),
            "paths_kept": float(own[kept].sum()),
            "kept_path_share": float(columns["local"][kept].sum()),
            "nodes_kept": len(np.union1d(items.members, [node])),
        },
        notes=tuple(notes),
        titles=tuple(titles[chosen] for chosen in kept),
        exhibits=tuple(_exhibit(view, order, titles, columns) for view, order in orders.items()),
        options={"node": graph.ids_of([node])[0]}
        | ({} if labels.attribute == NONE else {"label_by": labels.attribute}),
        arcs=links[:, :2].astype(np.int32),
        arc_item=np.arange(len(kept), dtype=np.int32).repeat([len(own) for own in rows]),
        arc_type=saved_types(graph, links[:, 2]),
        strength=np.concatenate([np.empty(0), *strengths]),
        ego=node,
        steps=[[words[s][0] for s in types[chosen].steps] for chosen in kept],
        backwards=[[bool(walker.moves[s] % 2) for s in types[chosen].steps] for chosen in kept],
    )


def _step_words(graph: Graph, walker: Walker, labels: Labels, step: int) -> tuple[str, str]:
    """A step's name, such as "link from liberal"; and with its arrow, as "wrote →" or "← cites"."""
    type_, backwards = divmod(int(walker.moves[step]), 2)
    name = graph.links.type_names[type_] if graph.links.type_names else "link"
    if labels.attribute != NONE:
        return (f"{name} {'from' if backwards else 'to'} {labels.names[walker.labels[step]]}",) * 2
    if graph.direction == "undirected":
        return name, name
    return name, f"← {name}" if backwards else f"{name} →"


def _exhibit(
    view: str, order: np.ndarray, titles: list[str], columns: dict[str, np.ndarray]
) -> Exhibit:
    paths, local, relative = (values.tolist() for values in columns.values())
    return Exhibit(
        title=VIEWS[view],
        caption=f"The top of the view “{view}”.",
        header=["Path type", "Paths", "% of its own", "% of all such"],
        rows=[[titles[i], paths[i], 100 * local[i], 100 * relative[i]] for i in order[:LISTED]],
    )
