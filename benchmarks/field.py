"""Compression, patterns and influence on the data that suits each: `python -m benchmarks.field`.

The arguments are methods; without any, all of them.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time
from typing import Any

import networkx as nx
import numpy as np

import explorer
from benchmarks.outside import GRAPHS, SHARED, graph_file, table_head, table_row, tool
from explorer.graph import Graph
from explorer.methods.compression.dedensify import compress
from explorer.methods.compression.result import star_queries
from explorer.summaries.added.compressed import CompressedGraph
from explorer.summaries.directed import arc_matrix, pairs_of

LABELLED = ("polbooks", "football", "cora", "polblogs", "grateful-dead", "air-routes", "senate2007")
CASCADES = ("memeS", "christianity")
QUERIES = 100
CLOCK = process_time if "--cpu" in sys.argv else perf_counter
"""With `--cpu`, times are the processor's, which other work on the machine disturbs less."""


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The best of three calls, or of two if they take over a second. The first may compile."""
    times: list[float] = []
    while len(times) < (3 if min(times, default=0) < 1 else 2):
        start = CLOCK()
        result = work()
        times.append(CLOCK() - start)
    return result, min(times)


def run(graph: Graph, method: str, **options: Any) -> tuple[Any, float]:
    return timed(partial(explorer.summarize, graph, method, **options))


def with_table(folder: str, name: str, role: str) -> Graph:
    table = {role: str(SHARED / folder / f"{name}.{role}.csv")}
    return explorer.load(SHARED / folder / f"{name}.edges.csv", **table)


def compression(method: str) -> None:
    """Queries and PageRank take milliseconds: on the compressed graph / on the original."""
    titles = ("Links stored", "Added nodes", "Exact", "Seconds", "Star queries", "PageRank")
    table_head(f"`{method}`", *titles)
    for name in GRAPHS:
        graph = explorer.load(graph_file(name))
        summary, seconds = run(graph, method)
        both = summary.compressed, CompressedGraph(graph.node_count, arc_matrix(graph))
        queries = star_queries(graph, summary.items, QUERIES)
        stars = [timed(partial(_answers, form, queries)) for form in both]
        ranks = [timed(form.pagerank) for form in both]
        exact = (
            not (summary.compressed.rebuilt() != arc_matrix(graph)).nnz
            and all(map(np.array_equal, stars[0][0], stars[1][0]))
            and np.allclose(ranks[0][0], ranks[1][0], rtol=1e-6, atol=0)
        )
        beside = (" / ".join(f"{1000 * t:.1f}" for _, t in pair) for pair in (stars, ranks))
        stored, added = f"{summary.metrics['arc_ratio']:.1%}", len(summary.items)
        table_row(name, stored, added, "yes" if exact else "NO", f"{seconds:.3f}", *beside)


def _answers(form: CompressedGraph, queries: list[np.ndarray]) -> list[np.ndarray]:
    return [form.pointing_to(hubs).nodes for hubs in queries]


def dedensify() -> None:
    compression("dedensify")
    titles = ("Links: ours", "networkx's", "networkx's seconds", "Speed-up", "With the summary")
    table_head("Beside networkx", "Hub degree", *titles)
    for name in GRAPHS:
        graph = explorer.load(graph_file(name))
        degree = max(explorer.summarize(graph, "dedensify").options["hub_degree"], 3)
        summary, whole = run(graph, "dedensify", hub_degree=degree)
        _, bare = timed(partial(_compress, graph, degree))
        # networkx names a compressor by joining its hubs' names, so they must not run together.
        network = nx.DiGraph((f"{u},", f"{v},") for u, v in pairs_of(arc_matrix(graph)).tolist())
        (theirs, _), seconds = timed(partial(nx.dedensify, network, degree - 1))
        speeds = (f"{seconds / ours:.0f}×" for ours in (bare, whole))
        table_row(name, degree, len(summary.arcs), theirs.size(), f"{seconds:.3f}", *speeds)


def _compress(graph: Graph, degree: int) -> Any:
    return compress(arc_matrix(graph), degree)


def _labelled_graphs() -> dict[str, Graph]:
    graphs = {name: with_table("labelled", name, "nodes") for name in LABELLED}
    return graphs | {"enron": explorer.load(graph_file("enron"))}


def subdue() -> None:
    table_head("`subdue`", "Labels", "Best pattern", "Times", "Value", "Size left", "Seconds")
    for name, graph in _labelled_graphs().items():
        summary, seconds = run(graph, "subdue")
        best = summary.titles[0], summary.columns["instances"][0]
        scores = f"{summary.metrics['best_value']:.3f}", f"{summary.metrics['size_ratio']:.1%}"
        table_row(name, summary.options["label_by"], *best, *scores, f"{seconds:.2f}")


def randomized() -> None:
    table_head("`randomized`", "A graph for each", "Graphs", "Candidates", "Frequent", "Seconds")
    for name, column in (("otc", "rating"), ("school", "time")):
        files = SHARED / "events" / name
        graph = explorer.load(f"{files}.csv.gz", nodes=f"{files}.nodes.csv")
        summary, seconds = run(graph, "randomized", graphs_by=column)
        counts = (summary.metrics[key] for key in ("graphs", "candidates", "frequent_patterns"))
        table_row(name, column, *counts, f"{seconds:.2f}")


def ego() -> None:
    table_head("`ego`", "Best-linked node", "Path types", "Paths", "The commonest", "Seconds")
    for name, graph in _labelled_graphs().items():
        node = [graph.degrees.argmax()]
        summary, seconds = run(graph, "ego", node=graph.ids_of(node)[0])
        counts = (f"{summary.metrics[key]:,.0f}" for key in ("path_types", "paths"))
        table_row(name, graph.names_of(node)[0], *counts, summary.titles[0], f"{seconds:.3f}")


def spine() -> None:
    titles = ("SPINE", "Most probable", "Random", "All links")
    table_head("`spine`", "Links kept", "Of", *titles, "Sizes at which it leads", "Seconds")
    for name in CASCADES:
        summary, seconds = run(with_table("cascades", name, "actions"), "spine")
        metrics, curve = summary.metrics, summary.exhibits[0]["rows"][1:]
        ways = ("", "most_probable_", "random_", "full_")
        scores = (f"{metrics[f'{way}log_likelihood']:,.0f}" for way in ways)
        leads = f"{sum(row[1] > max(row[2:]) for row in curve)} of {len(curve)}"
        table_row(name, metrics["arcs_kept"], metrics["arcs"], *scores, leads, f"{seconds:.2f}")


def csi() -> None:
    table_head("`csi`", "Communities", "Log-likelihood", "With one community", "Seconds")
    for name in CASCADES:
        summary, seconds = run(with_table("cascades", name, "actions"), "csi")
        scores = (f"{summary.metrics[f'{k}log_likelihood']:,.0f}" for k in ("", "one_community_"))
        table_row(name, len(summary.items), *scores, f"{seconds:.2f}")


def vegas() -> None:
    table_head("`vegas`", "Nodes reached", "Score", "Shuffled", "Seconds")
    for name, graph in _labelled_graphs().items():
        summary, seconds = run(graph, "vegas")
        keys = ("reached", "objective", "shuffled_objective")
        table_row(name, *(f"{summary.metrics[key]:,.0f}" for key in keys), f"{seconds:.2f}")


BENCHMARKS: dict[str, Callable[[], None]] = {
    "dedensify": dedensify,
    "virtual-nodes": partial(compression, "virtual-nodes"),
    "subdue": subdue,
    "randomized": randomized,
    "ego": ego,
    "spine": spine,
    "csi": csi,
    "vegas": vegas,
}


def main(arguments: list[str]) -> None:
    names = [name for name in arguments if name != "--cpu"]
    if not set(names) <= BENCHMARKS.keys():
        sys.exit(f"Choose from: {', '.join(BENCHMARKS)}.")
    print(f"Yardstick: {tool('yardstick').yardstick():.4f} s.")
    for name in names or BENCHMARKS:
        BENCHMARKS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
