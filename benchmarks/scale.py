"""Time and memory at 1M, 10M and 100M edges, on one core and on all, and on trap shapes.

python -m benchmarks.scale [METHOD...] [sizes] [cores] [traps]

`sizes` takes about a quarter of an hour and 8 GB.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter

import numba
import numpy as np

import explorer
from benchmarks.methods import JUDGED_BY, timed
from benchmarks.outside import SYNTHETIC, graph_file, peak_gb, table_head, table_row
from explorer.graph import Graph, graph_of_pairs
from explorer.samples import samples

MAIN_METHODS = ("vog", "motifs", "lossless", "dpgs", "ssumm", "map", "s2l")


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
    return *run(explorer.load(graph_file(name)), method), peak_gb()


def sizes(methods: Sequence[str]) -> None:
    table_head("Method", "1M edges", "10M", "100M", "From 10M to 100M", "Longest pause of the bar")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for method in methods:
            *_, large, largest = runs = list(pool.map(run_on_file, SYNTHETIC, [method] * 3))
            cells = (f"{seconds:.1f} s, {peak:.1f} GB" for seconds, _, peak in runs)
            growth, pause = f"{largest[0] / large[0]:.1f}×", f"{largest[1]:.1f} s"
            table_row(f"`{method}`", *cells, growth, pause)


def cores(methods: Sequence[str]) -> None:
    graph, every = explorer.load(graph_file("synthetic1m")), numba.config.NUMBA_NUM_THREADS
    table_head("Method, at 1M edges", "Score", "One thread", f"{every} threads", "Speed-up")
    for method in methods:
        runs = []
        for threads in (1, every) * 3:  # in turn, so that a slow spell does not fall on one
            numba.config.NUMBA_NUM_THREADS = threads
            summary, seconds = timed(graph, method)
            runs.append(seconds)
        times = min(runs[::2]), min(runs[1::2])
        score = f"{summary.metrics[JUDGED_BY[method]]:.4f}" if method in JUDGED_BY else ""
        cells = (f"{seconds:.2f} s" for seconds in times)
        table_row(f"`{method}`", score, *cells, f"{times[0] / times[1]:.2f}×")


def trap_times(methods: Sequence[str]) -> None:
    table_head("Shape", "Edges", *(f"`{method}`" for method in methods))
    for name, pairs in traps().items():
        graph = graph_of_pairs(pairs, pairs.max() + 1)
        times = (f"{run(graph, method)[0]:.1f} s" for method in methods)
        table_row(name, f"{graph.edge_count / 1e6:.1f}M", *times)


def main(arguments: list[str]) -> None:
    tables = {"sizes": sizes, "cores": cores, "traps": trap_times}
    for name in [name for name in arguments if name in tables] or tables:
        tables[name]([name for name in arguments if name not in tables] or MAIN_METHODS)


if __name__ == "__main__":
    main(sys.argv[1:])
