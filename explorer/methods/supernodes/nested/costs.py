"""The description length as the search sees it: term by term, from tables.

The lowest level is degree-corrected. Each level above describes the edge counts of the one below.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.supernodes.nested.sharing import in_ranges
from explorer.methods.supernodes.nested.tallies import Units
from explorer.summaries.hierarchy.length import szekeres

LN2 = math.log(2)
_FACTORIALS = 1 << 16
_LEAST_LOG, _MOST_LOG, _STEPS = -11.0, 4.0, 128


class Tables(NamedTuple):
    log_factorials: np.ndarray
    factor: np.ndarray
    growth: np.ndarray
    """`szekeres`, at even steps of ln u."""


class Prices(NamedTuple):
    """What the levels above charge for a level's groups, as they stand now.

    Their cost is concave in each edge count, so a move gains at least what these prices say.
    """

    parent: np.ndarray
    edge: np.ndarray
    """Of one more edge between the children of two parents."""
    child: np.ndarray
    """Of one of a parent's children."""


@cache
def tables() -> Tables:
    u = np.exp(np.arange(_LEAST_LOG, _MOST_LOG + 1, 1 / _STEPS))
    return Tables(gammaln(np.arange(_FACTORIALS) + 1), *szekeres(u))


@inline_kernel
def log_factorial(tables: Tables, n: int) -> float:
    if n < _FACTORIALS:
        return tables.log_factorials[np.uint64(n)]
    return (n + 0.5) * math.log(n) - n + 0.9189385332046727 + 1 / (12 * n)


@inline_kernel
def log_rise(tables: Tables, n: int, more: int) -> float:
    return log_factorial(tables, n + more) - log_factorial(tables, n)


@inline_kernel
def spread_nats(tables: Tables, cells: int, edges: int) -> float:
    """Of how so many edges are spread over so many pairs of groups."""
    return log_rise(tables, max(cells - 1, 0), edges) - log_factorial(tables, edges)


@inline_kernel
def volume_nats(tables: Tables, volume: int, size: int) -> float:
    """The terms of a lowest group's degree sum, with Szekeres's estimate of its sums."""
    if size == 0:
        return 0.0
    log_volume = math.log(volume)
    place = (min(math.log(size) - log_volume / 2, _MOST_LOG) - _LEAST_LOG) * _STEPS
    at, part, root = int(place), place - int(place), math.sqrt(volume)
    low = tables.factor[at] + root * tables.growth[at]
    high = tables.factor[at + 1] + root * tables.growth[at + 1]
    return log_factorial(tables, volume) + low + part * (high - low) - log_volume


def level_nats(groups: Units, is_lowest: bool) -> float:
    """A level's part of the length, less the terms that no grouping changes."""
    members, count = int(groups.size.sum()), len(groups.size)
    nats = np.empty(count)
    in_ranges(count, len(groups.indices), _fill_group_nats, tables(), groups, is_lowest, nats)
    sizes = math.lgamma(members) - math.lgamma(count) - math.lgamma(members - count + 1)
    return float(nats.sum()) + math.log(members) + math.lgamma(members + 1) + sizes


@borrowing_kernel
def _fill_group_nats(
    tables: Tables, groups: Units, is_lowest: bool, out: np.ndarray, first: int, last: int
) -> None:
    for r in range(first, last):
        size, inner = int64(groups.size[r]), int64(groups.inner[r])
        if is_lowest:
            nats = volume_nats(tables, int64(groups.volume[r]), size)
            nats -= log_factorial(tables, inner) + LN2 * inner
        else:
            nats = spread_nats(tables, size * (size + 1) // 2, inner) - log_factorial(tables, size)
        for at in range(groups.degree_starts[r], groups.degree_starts[r + 1]):
            nats -= log_factorial(tables, int64(groups.degree_counts[at]))
        for at in range(groups.indptr[r], groups.indptr[r + 1]):
            edges, cells = int64(groups.weights[at]), size * groups.size[groups.indices[at]]
            own = -log_factorial(tables, edges) if is_lowest else spread_nats(tables, cells, edges)
            nats += own / 2
        out[r] = nats


@borrowing_kernel
def fill_prices(
    tables: Tables, parents: Units, above: Prices, prices: Prices, first: int, last: int
) -> None:
    """The prices that these groups, and all that is above them, ask of their children."""
    count, children = len(parents.size), len(prices.parent)
    for p in range(first, last):
        size = int64(parents.size[p])
        for q in range(count):
            prices.edge[p, q] = _edge_price(size * parents.size[q], 0)
        cells, edges = size * (size + 1) // 2, int64(parents.inner[p])
        prices.edge[p, p] = _edge_price(cells, edges)
        child = spread_nats(tables, cells, edges) - spread_nats(tables, cells - size, edges)
        for at in range(parents.indptr[p], parents.indptr[p + 1]):
            q, edges = parents.indices[at], int64(parents.weights[at])
            other = int64(parents.size[q])
            prices.edge[p, q] = _edge_price(size * other, edges)
            child += spread_nats(tables, size * other, edges)
            if size > 1:
                child -= spread_nats(tables, (size - 1) * other, edges)
            else:  # the parent goes too, and the edges' price has counted a part of this
                child -= edges * prices.edge[p, q]
        child += math.log(children / size * children / max(children - count, 1))
        prices.child[p] = child + (size == 1) * above.child[above.parent[p]]
        for q in range(count):
            prices.edge[p, q] += above.edge[above.parent[p], above.parent[q]]


@inline_kernel
def _edge_price(cells: int, edges: int) -> float:
    """Between the cost of the last edge and of the next."""
    last = max(edges - 0.5, 0.0)
    return math.log((cells + last) / (last + 1))
