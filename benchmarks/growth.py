"""How every method's time grows from 30,000 to 300,000 edges, on six shapes of graph.

python -m benchmarks.growth [METHOD...] [SHAPE...] [--cpu] [--cutoff SECONDS]

A method's name alone runs its defaults. Its variants are named like `vog:slashburn`.
The last table is the short one for the docs.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from time import perf_counter, process_time, time
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numba.core.event import install_recorder

import explorer
from benchmarks.outside import table_head, table_row, tool
from explorer.graph import ActionLog, Graph, Rows, build_graph
from explorer.methods.registry import METHODS

SIZES = (30_000, 300_000)
MOST_GROWTH = 13
VARIANTS = {
    "vog": [("search", "slashburn")],
    "lossless": [("strategy", "greedy"), ("strategy", "randomized")],
    "s2l": [("strategy", "published")],
    "grass": [("pairs", "exact")],
    "saa-gs": [("strategy", "published")],
    "weighted": [("strategy", "randomized")],
    "query-preserving": [("queries", "bisimulation")],
}
RUNS: dict[str, dict[str, Any]] = {
    f"{name}:{value}" if value else name: {option: value} if value else {}
    for name in METHODS
    for option, value in [("", ""), *VARIANTS.get(name, [])]
}


def _skewed(rng: np.random.Generator, values: int, exponent: float, count: int) -> np.ndarray:
    odds = np.arange(1, values + 1) ** -exponent
    return rng.choice(values, count, p=odds / odds.sum())


def _first_distinct(source: np.ndarray, target: np.ndarray, edges: int) -> np.ndarray:
    pairs = np.column_stack([source, target])[source != target]
    first = np.unique(np.sort(pairs) @ [pairs.max() + 1, 1], return_index=True)[1]
    return pairs[np.sort(first)[:edges]]


def _social(edges: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(tool("synthetic").generate(edges, 0))[:edges]


def _zipf(edges: int, rng: np.random.Generator) -> np.ndarray:
    n = edges // 5
    return _first_distinct(rng.integers(n, size=2 * edges), _skewed(rng, n, 1.1, 2 * edges), edges)


def _two_mode(edges: int, rng: np.random.Generator) -> np.ndarray:
    users, items = edges // 5, edges // 20
    user, item = _skewed(rng, users, 0.5, 2 * edges), _skewed(rng, items, 1.0, 2 * edges)
    return _first_distinct(user, users + item, edges)


def _dense(edges: int, rng: np.random.Generator) -> np.ndarray:
    """Three in ten of all pairs."""
    return rng.permutation(np.column_stack(np.triu_indices(int((edges / 0.15) ** 0.5), 1)))[:edges]


def _hubs(edges: int, rng: np.random.Generator) -> np.ndarray:
    """Half of the edges lead to one of five nodes."""
    source, target = rng.integers(edges // 4, size=(2, 2 * edges))
    return _first_distinct(source, np.where(rng.random(2 * edges) < 0.5, target % 5, target), edges)


SHAPES: dict[str, Callable[[int, np.random.Generator], np.ndarray]] = {
    "social": _social,
    "zipf": _zipf,
    "two-mode": _two_mode,
    "dense": _dense,
    "hubs": _hubs,
    "isolated": _social,
}


@cache
def shaped(shape: str, edges: int) -> Graph:
    """A directed graph with a row for each edge, and all the inputs that any method reads."""
    rng = np.random.default_rng(0)
    pairs = SHAPES[shape](edges, rng)
    used, pairs = np.unique(pairs, return_inverse=True)
    n = len(used) + (shape == "isolated") * edges * 10 // 3
    source, target = pairs.reshape(-1, 2).T.astype(np.int32)
    attributes = {
        "team": pa.array(list("abcde")).take(_skewed(rng, 5, 1.0, n)),
        "age": pa.array(rng.integers(18, 80, n).astype(float)),
    }
    if shape == "two-mode":
        attributes["mode"] = pa.array(np.where(np.arange(n) > source.max(), "item", "user"))
    weight = rng.integers(1, 101, len(source)) / 100  # so that they can be probabilities too
    when = 1_704_067_200.0 + rng.integers(120 * 86400, size=len(source))
    rows = Rows(pa.table({}), source, target, weight, time=when, time_kind="dates")
    # Each action is taken by both ends of ten links, the target a little after the source.
    links = rng.integers(len(source), size=edges // 4)
    action, start = np.arange(len(links)) // 10, rng.random(len(links))
    nodes = np.append(source[links], target[links])
    log = ActionLog(nodes, np.tile(action, 2), np.append(start, start + 0.1))
    ids = pa.array(rng.permutation(n)).cast(pa.string())
    return build_graph(shape, ids, rows, "directed", None, attributes, log)


def inputs(run: str, shape: str, edges: int) -> tuple[Graph, str, dict[str, Any]]:
    """A graph with nothing cached and only the attributes that count, the method, its options."""
    method, graph = METHODS[run.split(":")[0]], shaped(shape, edges)
    reads = method.uses + method.needs
    kept = {k: v for k, v in graph.attributes.items() if "attributes" in reads or k == "mode"}
    node = {"node": graph.ids_of([int(graph.degrees.argmax())])[0]} if "node" in reads else {}
    return replace(graph, attributes=kept), method.name, RUNS[run] | node


class Timing(NamedTuple):
    seconds: float
    ending: str = ""
    """Without a summary: refused, or cut off."""

    def __str__(self) -> str:
        return f"{self.ending} at " * bool(self.ending) + f"{self.seconds:.3f}"


class Timer(NamedTuple):
    clock: Callable[[], float]
    cutoff: float

    def once(self, run: str, shape: str, edges: int) -> Timing:
        """A run that has to load or compile a kernel is made again."""
        graph, method, options = inputs(run, shape, edges)
        with install_recorder("numba:compiler_lock") as loads:
            began, start, ending = time(), self.clock(), ""

            def watch(done: float, step: str) -> None:
                if done < 1 and time() > self.cutoff + (loads.buffer or [(began,)])[-1][0]:
                    raise TimeoutError

            try:
                explorer.summarize(graph, method, progress=watch, **options)
            except explorer.UserError:
                ending = "refused"
            except TimeoutError:
                ending = "cut off"
            seconds = self.clock() - start
        return self.once(run, shape, edges) if loads.buffer else Timing(seconds, ending)

    def best(self, run: str, shape: str, edges: int) -> Timing:
        """Of three runs, or of as many as begin within two seconds."""
        results = [self.once(run, shape, edges)]
        while len(results) < 3 and sum(seconds for seconds, _ in results) < 2:
            results.append(self.once(run, shape, edges))
        return min(results)

    def both(self, run: str, shape: str) -> list[Timing]:
        """The large graph first. If that gives no summary, there is nothing to compare."""
        large = self.best(run, shape, SIZES[1])
        return [large] if large.ending else [self.best(run, shape, SIZES[0]), large]


def _growth(timings: list[Timing]) -> str:
    if ending := timings[0].ending:
        return ending
    growth = round(timings[1].seconds / timings[0].seconds, 1)
    return f"**{growth}**" if growth > MOST_GROWTH else str(growth)


def _in_full(timings: list[Timing]) -> str:
    return " → ".join(map(str, timings)) + f", {_growth(timings)}" * (not timings[0].ending)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join([*RUNS, *SHAPES]))
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--cutoff", type=float, default=15, help="the longest wait for a run")
    given = parser.parse_intermixed_args()
    if unknown := set(given.names) - {*RUNS, *SHAPES}:
        parser.error(f"neither a method nor a shape: {', '.join(unknown)}")
    shapes = [name for name in given.names if name in SHAPES] or list(SHAPES)
    timer = Timer(process_time if given.cpu else perf_counter, given.cutoff)
    print(f"{'CPU seconds' if given.cpu else 'Seconds'} at {SIZES[0]:,} → {SIZES[1]:,} edges")
    table_head("Method", *shapes)
    rows = []
    for run in [name for name in given.names if name in RUNS] or RUNS:
        timer.once(run, shapes[0], 1000)  # loads most kernels
        cells = [timer.both(run, shape) for shape in shapes]
        table_row(f"`{run}`", *map(_in_full, cells))
        slowest = max(timings[-1].seconds for timings in cells)
        rows.append([f"`{run}`", *map(_growth, cells), f"{slowest:.2f} s"])
    table_head("Method", *shapes, f"Slowest at {SIZES[1]:,}")
    for row in rows:
        table_row(*row)


if __name__ == "__main__":
    main()
