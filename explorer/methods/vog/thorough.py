"""Our search: blocks grown and regrown under rising prices, then stars and chains on the rest.

Edges start cheap, so that only the densest groups pay and they get their edges first. The prices
then rise past the true ones, which opens blocks that pay only together, and end on the true ones.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.compiled import parallel_map, thread_count
from explorer.graph import Graph
from explorer.methods.vog.leftovers import stars_and_chains
from explorer.methods.vog.prices import Rates, new_tables, priced_graph, reprice
from explorer.methods.vog.proposals import Known, new_batch, new_scratch, propose
from explorer.methods.vog.sharing import in_batches
from explorer.methods.vog.sweeps import DONE, SHARE, advance, new_sweep, seeding_order, take_found
from explorer.progress import Progress, stage, steps
from explorer.summaries.items import Items
from explorer.summaries.lists import Rows

_TRUE_MARKUP = 1.0
"""A spoke's price over the marginal one when a block takes most of a star's spokes."""
_LARGE = 200_000
_DENSE = 0.05
_LONGEST_BATCH = 8192


def attempt_count(graph: Graph, effort: int) -> int:
    """A small graph gets more: they cost next to nothing, and each of its few choices shows."""
    return effort * min(max(4000 // (graph.edge_count + 1), 1), 16)


class Search:
    """The blocks found so far, and the working memory for improving them."""

    def __init__(self, graph: Graph, min_density: float, seed: int) -> None:
        self._graph, self._min_density, self._rng = graph, min_density, np.random.default_rng(seed)
        self._nodes, rows = _linked(graph)
        n, self._in_batches = len(rows.indptr) - 1, in_batches(graph)
        self._priced, self._tables = priced_graph(rows), new_tables(graph.node_count, n)
        self._batch = new_batch(self._priced, _LONGEST_BATCH if self._in_batches else 1)
        self._scratch = [new_scratch(n) for _ in range(thread_count() if self._in_batches else 1)]
        self._blocks = Items.from_parts([])
        self._attempts = 0

    def attempt(self, progress: Progress) -> Items:
        """The candidates after one more rise of the prices, from where the last attempt ended."""
        markups = self._markups()
        for done, part in enumerate(steps(progress, len(markups))):
            # The last prices are lower than those before, so few new blocks could pay.
            adds_blocks = done + 1 < len(markups) or self._graph.edge_count < _LARGE
            self._round(markups[done], adds_blocks, part)
        self._attempts += 1
        progress(1.0, "Finding stars and chains")
        rest = stars_and_chains(self._priced, self._tables, self._graph.node_count)
        found = Items.joined([self._blocks, rest])
        return found if self._nodes is None else replace(found, members=self._nodes[found.members])

    def _markups(self) -> list[float]:
        """Each round's bits on top of a spoke's marginal price. Large graphs get fewer rounds."""
        rounds = int(np.interp(math.log10(self._graph.edge_count + 1), [5.2, 6.7], [6, 2]) + 0.5)
        low, high, last = -rounds / 2, 2.0, _TRUE_MARKUP
        if self._attempts:
            low, high, last = self._rng.uniform([low, 1.4, 0.7], [0, 3, 2]).tolist()
        return [*np.linspace(low, high, rounds).tolist(), last]

    def _round(self, markup: float, adds_blocks: bool, progress: Progress) -> None:
        """Regrow every block at these prices, the most valuable first, and then seed new ones."""
        blocks, rates = self._blocks, self._rates(markup)
        reprice(self._priced, rates, self._graph.node_count)
        found = list(self._sweep(rates, blocks, np.arange(len(blocks)), stage(progress, 0, 0.3)))
        if adds_blocks:
            order = seeding_order(self._priced, self._rng, self._in_batches)
            found += self._sweep(rates, Items.from_parts([]), order, stage(progress, 0.3, 1))
        gains = np.concatenate([np.empty(0), *(gains for _, gains in found)])
        self._blocks = Items.joined([items for items, _ in found]).take(
            np.argsort(-gains, kind="stable")
        )

    def _sweep(
        self, rates: Rates, blocks: Items, order: np.ndarray, progress: Progress
    ) -> Iterator[tuple[Items, np.ndarray]]:
        """The blocks that each step finds, and their gains. Without `blocks`, it seeds."""
        known = Known(blocks.starts, blocks.splits, blocks.members)
        shared = self._priced, self._tables, rates, self._batch, known
        # The first seeds may all lie in one huge block, but known blocks seldom compete.
        length = 8 if self._in_batches and len(blocks) else 1
        sweep, done = new_sweep(order, len(self._priced.open_degree), length), 0
        while len(order):
            done = max(done, int(sweep.state["turn"][0]))
            progress(done / len(order), "Growing cliques and cores")
            while (outcome := advance(*shared, self._scratch[0], sweep)) == SHARE:
                parallel_map(partial(propose, *shared), self._scratch)
            yield take_found(sweep)
            if outcome == DONE:
                return

    def _rates(self, markup: float) -> Rates:
        nodes, n = np.bincount(self._priced.open_degree), max(self._graph.node_count, 2)
        ends_by_degree = nodes * np.arange(len(nodes))
        ends = missed = max(int(ends_by_degree.sum()), 1)
        # An edge is left to the error code if neither end has enough open edges for a star,
        # which takes about e times the mean number of those that are left.
        for _ in range(3):
            few = int(ends_by_degree[: math.ceil(8 + math.e * missed / n)].sum())
            missed = max(few**2 // ends, 2)
        # Past one half, edges would cost less than gaps, and no dense group would be sought.
        density = min(missed / (n * (n - 1)), 0.5)
        # Overpricing the edges of a dense rest would make one vast block of it seem to pay.
        # Later attempts can take that risk, as only the best is kept.
        is_careful = self._attempts == 0 and density > _DENSE
        edge = min(markup, 0 if is_careful else max(markup - _TRUE_MARKUP, 0)) - math.log2(density)
        return Rates(max(edge, 0.5), -math.log2(1 - density), markup, self._min_density)


def _linked(graph: Graph) -> tuple[np.ndarray | None, Rows]:
    """The rows to search, and which nodes they are if the isolated ones are worth leaving out."""
    nodes = np.flatnonzero(graph.degrees > 0).astype(np.int32)
    if graph.node_count - len(nodes) <= graph.edge_count // 8:
        return None, Rows(graph.indptr, graph.indices)
    number = np.empty(graph.node_count, np.int32)
    number[nodes] = np.arange(len(nodes))
    return nodes, Rows(np.append(graph.indptr[nodes], graph.indptr[-1]), number[graph.indices])
