"""Time and memory on a million and ten million edges, and on shapes that could be traps.

The arguments are methods, and `traps` or `synthetic` for only that half.
"""

from __future__ import annotations

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import numpy as np

import explorer
from benchmarks.outside import SYNTHETIC, graph_file, table_head, table_row
from explorer.graph import Graph, graph_of_pairs
from explorer.samples import samples

MAIN_METHODS = ("vog", "motifs", "lossless", "dpgs", "ssumm", "s2l")


def traps() -> dict[str, np.ndarray]:
    million = np.arange(1_000_000)
    grid = million.reshape(1000, 1000)
    steps = [(grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:])]
    return {
        "star": np.column_stack([0 * million, million + 1]),
        "3,000-clique": np.column_stack(np.triu_indices(3000, 1)),
        "complete bipartite": np.column_stack([million // 1000, 1000 + million % 1000]),
        "path": np.column_stack([million[:-1], million[1:]]),
        "grid": np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in steps]),
        "500,000 triangles": (3 * million[:500_000, None, None] + [[0, 1], [1, 2], [0, 2]]).reshape(
            -1, 2
        ),
    }


def run(graph: Graph, method: str) -> tuple[float, float]:
    """The seconds that a warm call takes, and the longest that its progress bar stands still."""
    explorer.summarize(samples()["botnet"].path, method)
    moments = [perf_counter()]
    explorer.summarize(graph, method, progress=lambda *_: moments.append(perf_counter()))
    return moments[-1] - moments[0], float(np.diff(moments).max())


def run_on_file(name: str, method: str) -> tuple[float, float, float]:
    """In a process of its own, so that the peak memory (GB, reading included) is this run's."""
    times = run(explorer.load(graph_file(name)), method)
    return *times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main(arguments: list[str]) -> None:
    methods = [name for name in arguments if name not in ("traps", "synthetic")] or MAIN_METHODS
    if "traps" not in arguments:
        table_head("Method", "1M edges", "10M edges", "Growth", "Longest pause of the bar")
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            list(pool.map(graph_file, SYNTHETIC))
            for method in methods:
                small, large = pool.map(run_on_file, SYNTHETIC, [method] * 2)
                growth = f"{large[0] / small[0]:.1f}× time, {large[2] / small[2]:.1f}× memory"
                sizes = (f"{seconds:.1f} s, {peak:.1f} GB" for seconds, _, peak in (small, large))
                table_row(f"`{method}`", *sizes, growth, f"{large[1]:.1f} s")
    if "synthetic" not in arguments:
        table_head("Shape", "Edges", *(f"`{method}`" for method in methods))
        for name, pairs in traps().items():
            graph = graph_of_pairs(pairs, pairs.max() + 1)
            times = (f"{run(graph, method)[0]:.1f} s" for method in methods)
            table_row(name, f"{graph.edge_count / 1e6:.1f}M", *times)


if __name__ == "__main__":
    main(sys.argv[1:])
