"""The attribute methods on labelled graphs: `python -m benchmarks.attributes [GRAPH...]`."""

from __future__ import annotations

import sys
from time import perf_counter

import networkx as nx

import explorer
from benchmarks.methods import timed
from benchmarks.outside import SHARED, table_head, table_row
from explorer.errors import MissingInputError
from explorer.graph import Graph

LABELLED = ("polbooks", "football", "senate2007", "grateful-dead", "polblogs", "cora", "air-routes")
NETWORKX_NODES = 1000
"""networkx takes minutes on larger graphs, so it gets only those that are asked for by name."""


def beside_networkx(graph: Graph, is_wanted: bool) -> list[object]:
    summary, seconds = timed(graph, "snap", edge_types=False)
    titles = summary.options["attributes"]
    ours = [titles, len(summary.items), f"{seconds:.4f}"]
    if graph.node_count > NETWORKX_NODES and not is_wanted:
        return [*ours, "", "", ""]
    network = nx.from_scipy_sparse_array(graph.adjacency)
    for title in titles.split(","):
        nx.set_node_attributes(network, dict(enumerate(graph.attributes[title].to_pylist())), title)
    start = perf_counter()
    theirs = nx.snap_aggregation(network, titles.split(","))
    their_seconds = perf_counter() - start
    groups = {frozenset(summary.items.nodes(item).tolist()) for item in range(len(summary.items))}
    equal = groups == {frozenset(group) for _, group in theirs.nodes(data="group")}
    return [
        *ours,
        f"{their_seconds:.3f}",
        f"{their_seconds / seconds:.0f}×",
        "yes" if equal else "NO",
    ]


def main(names: list[str]) -> None:
    folder = SHARED / "labelled"
    graphs = {
        name: explorer.load(folder / f"{name}.edges.csv", nodes=folder / f"{name}.nodes.csv")
        for name in names or LABELLED
    }
    table_head("Graph", "Attributes", "SNAP's groups", "Seconds", "networkx", "Speed-up", "Equal")
    for name, graph in graphs.items():
        table_row(name, *beside_networkx(graph, bool(names)))

    table_head("Graph", "`agsummary`", "Seconds", "`lsh`", "Seconds")
    for name, graph in graphs.items():
        runs = (timed(graph, method) for method in ("agsummary", "lsh"))
        cells = [(f"{own.metrics['joint_ratio']:.1%}", f"{seconds:.3f}") for own, seconds in runs]
        table_row(name, *cells[0], *cells[1])

    table_head("Graph", "CANAL's attribute", "Cut before", "k", "Seconds")
    for name, graph in graphs.items():
        try:
            summary, seconds = timed(graph, "canal")
        except MissingInputError:
            continue
        cuts, options = (
            ", ".join(str(row[2]) for row in summary.exhibits[0]["rows"]),
            summary.options,
        )
        table_row(name, options["attributes"], cuts, options["k"], f"{seconds:.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
