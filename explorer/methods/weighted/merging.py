"""Merge groups so that each block's mean weight stays as near as it can to its pairs' weights."""

from dataclasses import dataclass
from functools import cached_property
from math import log
from typing import Any

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.grouping import compacted
from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.sides import sides_of
from explorer.methods.weighted import RANDOMIZED_NODES, WeightedOptions, moves
from explorer.options import option
from explorer.progress import Progress, stage
from explorer.summaries.weighted import WeightedSummary, unit_weights

ALL_PAIRS_UP_TO = 200
"""With so few groups, every pair is tried before every merge."""
BEST_PARTNERS_UP_TO = 1000
"""With so few, every pair is tried before every round of merges."""
_ROUND_SHARE = 0.2
_HASHES = 3
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, eq=False)
class Groups:
    sums: sp.csr_array
    """The total weight between each two groups. A pair within a group counts twice."""
    sizes: np.ndarray
    side: np.ndarray
    """Of two-mode data. No merge crosses the sides."""

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def inner(self) -> np.ndarray:
        return self.sums.diagonal()

    @cached_property
    def squares(self) -> np.ndarray:
        return self.sums.power(2) @ (1 / self.sizes)

    @property
    def superedges(self) -> int:
        return (self.sums.nnz + int(np.count_nonzero(self.inner))) // 2

    def merged(self, number: np.ndarray) -> "Groups":
        """`number` is each group's new one."""
        old, sizes = self.sums.tocoo(), np.bincount(number, self.sizes)
        sums = sp.csr_array((old.data, (number[old.row], number[old.col])), (len(sizes),) * 2)
        sums.eliminate_zeros()
        side = np.zeros(len(sizes), np.int32)
        side[number] = self.side
        return Groups(sums, sizes, side)

    def effects(
        self, a: Any, b: Any, between: np.ndarray, dots: np.ndarray, common: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The squared error that each merge adds, and the superedges that it saves.

        Over all groups r, `dots` adds up sums[a, r] × sums[b, r] / sizes[r], and `common` counts
        the terms that are not 0.
        """
        na, nb, aa, bb = self.sizes[a], self.sizes[b], self.inner[a], self.inner[b]
        of_a = self.squares[a] - aa**2 / na - between**2 / nb
        of_b = self.squares[b] - bb**2 / nb - between**2 / na
        of_both = of_a + of_b + 2 * (dots - between * (aa / na + bb / nb))
        outside = of_a / na + of_b / nb - of_both / (na + nb)
        apart = _fit(aa, na) + _fit(bb, nb) + between**2 / (na * nb)
        loops, is_linked = 1 * (aa != 0) + (bb != 0), between != 0
        saved = common - loops * is_linked + np.maximum(loops + is_linked - 1, 0)
        cost = outside + apart - _fit(aa + bb + 2 * between, na + nb)
        return np.where(self.side[a] == self.side[b], cost, np.inf), saved

    def effects_of_rows(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of merging each of these groups with each of all."""
        sums = self.sums.toarray()
        own, linked = sums[rows], (sums != 0).astype(np.float32)
        dots, common = (own / self.sizes) @ sums, linked[rows] @ linked
        cost, saved = self.effects(rows[:, None], np.arange(len(self)), own, dots, common)
        cost[np.arange(len(rows)), rows] = np.inf
        return cost, saved

    def effects_of_pairs(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        terms = self.sums[a].multiply(self.sums[b])
        return self.effects(a, b, self.sums[a, b], terms @ (1 / self.sizes), np.diff(terms.indptr))


def _fit(inner: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The part of the squared weights within a group that their mean accounts for."""
    return inner**2 / np.maximum(2 * size * (size - 1), 1)


def summarize(graph: Graph, options: WeightedOptions, progress: Progress) -> WeightedSummary:
    n, k, ratio = graph.node_count, options.k, options.superedge_ratio
    if options.strategy == "randomized" and n > RANDOMIZED_NODES:
        raise UserError(
            f"The randomized search takes up to {RANDOMIZED_NODES:,} nodes, and this graph has "
            f"{n:,}. Set {option('strategy')} to greedy."
        )
    side = sides_of(graph)
    sides = int(side.max(initial=0)) + 1
    if k is None and ratio is None:
        k = max(min(round(n**0.5), 100), sides)
    if (fewest := k or sides) < sides:
        raise _too_small(sides, "k")
    upper = sp.csr_array((unit_weights(graph)[0], graph.edges.T), (n, n))
    weights = (upper + upper.T).tocsr()
    groups, group = Groups(weights, np.ones(n), side), np.arange(n)
    rng, most = np.random.default_rng(options.seed), (ratio or 0) * graph.edge_count
    may_move = np.ones(n, bool)
    if options.strategy == "greedy" and np.count_nonzero(graph.degrees) >= max(
        fewest, BEST_PARTNERS_UP_TO
    ):
        # Nodes without edges merge at no cost, which would take many rounds to find.
        may_move = graph.degrees > 0
        group = compacted(np.where(may_move, group, n + side))
        groups = groups.merged(group)
    while len(groups) > fewest and (ratio is None or groups.superedges > most):
        progress(0.7 * log(n / len(groups), n / fewest), f"Merging {len(groups):,} groups")
        if options.strategy == "randomized":
            has_partner = np.flatnonzero(np.bincount(groups.side)[groups.side] > 1)
            pairs = _best_pair(groups, rng.choice(has_partner, 1), must_save=True)
        elif len(groups) <= ALL_PAIRS_UP_TO:
            pairs = _best_pair(groups, np.arange(len(groups)), must_save=ratio is not None)
        else:
            room = min(len(groups) - max(fewest, ALL_PAIRS_UP_TO), _ROUND_SHARE * len(groups))
            pairs = _round(groups, rng, room, groups.superedges - most if ratio else None)
        number = np.arange(len(groups))
        number[pairs[:, 1]] = pairs[:, 0]
        number = compacted(number)
        groups, group = groups.merged(number), number[group]
    if sides > 1 and k is None and groups.superedges > most:
        raise _too_small(sides, "superedge_ratio")
    # Moves would add superedges, so there are none where those are counted.
    if options.strategy == "greedy" and ratio is None and 1 < len(groups) <= moves.MOST_GROUPS:
        group = moves.moved(weights, group, side, may_move, rng, stage(progress, 0.7, 0.9))
    notes = ("The graph has no weights, so every edge counts as 1.",) * (graph.links.weight is None)
    return WeightedSummary.weighed(
        graph, group, stage(progress, 0.9, 1), notes=notes, options={"k": k}
    )


def _too_small(sides: int, name: str) -> UserError:
    return UserError(
        f"The nodes are of {sides} sides, which no group mixes, so the summary cannot be that "
        f"small. Raise {option(name)}."
    )


def _useful(cost: np.ndarray, saved: np.ndarray) -> np.ndarray:
    """The paper's candidates: groups with a neighbour in common, since no other merge saves a
    superedge. Free merges may go too, and any may once there is no other."""
    is_useful = np.isfinite(cost) & ((saved > 0) | (cost < _NEGLIGIBLE))
    return np.where(is_useful, cost, np.inf) if is_useful.any() else cost


def _best_pair(groups: Groups, rows: np.ndarray, must_save: bool) -> np.ndarray:
    cost, saved = groups.effects_of_rows(rows)
    cost = _useful(cost, saved) if must_save else cost
    row, partner = divmod(int(cost.round(12).argmin()), len(groups))
    return np.array([[rows[row], partner]])


def _round(
    groups: Groups, rng: np.random.Generator, room: float, excess: float | None
) -> np.ndarray:
    """The cheapest disjoint pairs among the candidates, until `excess` superedges are saved."""
    a, b = (
        _best_partners(groups, must_save=excess is not None)
        if len(groups) <= BEST_PARTNERS_UP_TO
        else _candidates(groups, rng)
    )
    cost, saved = groups.effects_of_pairs(a, b)
    cost = cost if excess is None else _useful(cost, saved)
    # The dearer half waits: better partners may turn up in the next round.
    order = np.argsort(cost.round(12), kind="stable")[: (np.isfinite(cost).sum() + 1) // 2]
    is_free, left = [True] * len(groups), np.inf if excess is None else excess
    pairs = []
    for p, q, saving in zip(*(own[order].tolist() for own in (a, b, saved)), strict=True):
        if is_free[p] and is_free[q]:
            is_free[p] = is_free[q] = False
            pairs.append((p, q))
            left -= saving
            if len(pairs) >= room or left <= 0:
                break
    return np.array(pairs)


def _best_partners(groups: Groups, must_save: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each group with its best partner. Ties go to the next in turn, or all would want one."""
    every = np.arange(len(groups))
    cost, saved = groups.effects_of_rows(every)
    cost = (_useful(cost, saved) if must_save else cost).round(12)
    in_turn = (every[:, None] + every[1:]) % len(groups)
    return every, in_turn[every, np.take_along_axis(cost, in_turn, 1).argmin(1)]


def _candidates(groups: Groups, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours in a few orders: by strength, and by min-hashes that favour the heavy ties."""
    sums, count = groups.sums, len(groups)
    strength, lengths = groups.squares / groups.sizes**2, np.diff(sums.indptr)
    mass = np.maximum(sums.data**2 / groups.sizes[sums.indices], 1e-200)
    orders = [np.lexsort((strength, groups.side))]
    for _ in range(_HASHES):
        draws = rng.exponential(size=count)[sums.indices] / mass
        least = np.minimum.reduceat(draws, sums.indptr[:-1][lengths > 0])
        winners = np.flatnonzero(draws == np.repeat(least, lengths[lengths > 0]))
        mark = np.full(count, -1)
        mark[np.searchsorted(sums.indptr, winners, "right") - 1] = sums.indices[winners]
        # Groups with like rows have like projections.
        projection = sums @ (rng.normal(size=count) / np.sqrt(groups.sizes)) / groups.sizes
        orders.append(np.lexsort((projection, mark, groups.side)))
    first, second = (np.concatenate([o[own] for o in orders]) for own in (np.s_[:-1], np.s_[1:]))
    return first, second
