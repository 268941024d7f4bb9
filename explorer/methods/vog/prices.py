"""What each edge costs while no block explains it, and so what a block is worth.

A *block* is a clique or a bipartite core, full or near. An edge outside all blocks is *open*: it
is left to the star of one of its ends, or to the error code, whichever is cheapest.
"""

import math
from typing import NamedTuple

import numpy as np

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, inline_kernel
from explorer.summaries.codes import universal
from explorer.summaries.lists import Rows

# An edge's cover counts the blocks on it, above two marks that are cleared in each round.
# It is one byte: under 64 blocks an edge looks open again, which only misprices it.
CLAIMED = 1
"""By a block that has had its turn."""
CODED = 2
"""By a near block that has had its turn, so that no later one codes it."""
ONE_BLOCK = 4

_CACHED_ENTRIES = 1 << 20
_PRODUCT_TABLE = 1 << 16


class Rates(NamedTuple):
    """The prices of one round of the search, in bits."""

    edge: float
    """An edge in the error code."""
    gap: float
    """A pair that is no edge, in the error code."""
    spoke_markup: float
    """A spoke costs log2(nodes / spokes) at the margin, and up to 1.44 more on average."""
    min_density: float


class PricedGraph(NamedTuple):
    indptr: np.ndarray
    indices: np.ndarray
    cover: np.ndarray
    """For each entry of `indices`."""
    open_degree: np.ndarray
    prices: np.ndarray
    """The price of an open edge at a node, by how many it has."""


class Tables(NamedTuple):
    """Logarithms that the inner loop looks up."""

    picking: np.ndarray
    """log2 of the ways to pick k nodes in order."""
    part: np.ndarray
    """What a part of k nodes adds to that: its size is stated, and its order is not."""
    products: np.ndarray
    """k log2 k."""


def priced_graph(rows: Rows) -> PricedGraph:
    cover, degrees = np.zeros(len(rows.indices), np.uint8), rows.lengths.astype(np.int32)
    return PricedGraph(*rows, cover, degrees, np.zeros(degrees.max(initial=0) + 1, np.float32))


def new_tables(node_count: int, most_members: int) -> Tables:
    products = np.empty(min(_PRODUCT_TABLE, most_members**2))
    tables = Tables(np.zeros(most_members + 2), np.zeros(most_members + 2), products)
    _fill_tables(tables, node_count)
    return tables


@borrowing_kernel
def _fill_tables(tables: Tables, node_count: int) -> None:
    orders = 0.0
    for k in range(1, len(tables.picking) - 1):
        orders += math.log2(k)
        tables.picking[k] = tables.picking[k - 1] + math.log2(node_count - k + 1)
        tables.part[k] = universal(k) - orders
    for k in range(len(tables.products)):
        tables.products[k] = k * math.log2(k) if k else 0.0


@inline_kernel
def _product(products: np.ndarray, k: int) -> float:
    return products[k] if k < len(products) else k * math.log2(k)


@inline_kernel
def block_bits(tables: Tables, first: int, second: int, cells: int, edges: int) -> float:
    """To name a block with parts of these sizes, and to mark the edges among the cells it codes."""
    bits = tables.picking[first + second] + tables.part[first] + tables.part[second]
    if edges < cells:
        products = tables.products
        bits += _product(products, cells) * (1 + 1 / cells)
        bits -= _product(products, edges) + _product(products, cells - edges)
    return bits


def reprice(priced: PricedGraph, rates: Rates, node_count: int) -> None:
    """Start a round: clear the marks of the last, and set the prices."""
    np.bitwise_and(priced.cover, ~np.uint8(CLAIMED | CODED), out=priced.cover)
    spoke = np.log2(max(node_count, 1) / np.arange(1, len(priced.prices) + 1)) + rates.spoke_markup
    priced.prices[:] = np.minimum(spoke, rates.edge)


@inline_kernel
def price_at(priced: PricedGraph, node: int) -> float:
    """Of an open edge at this node."""
    return priced.prices[np.uint32(priced.open_degree[np.uint32(node)])]


@inline_kernel
def is_large(priced: PricedGraph) -> bool:
    """Whether it pays to ask for memory before it is needed."""
    return len(priced.indices) > _CACHED_ENTRIES


@borrowing_kernel
def prefetch_nodes(priced: PricedGraph, nodes: np.ndarray) -> None:
    """Ask for these nodes' rows all at once, so that the waits overlap."""
    if not is_large(priced):
        return
    for node in nodes:
        prefetch(priced.indptr, node)
    for node in nodes:
        low, high = priced.indptr[np.uint32(node)], priced.indptr[np.uint32(node + 1)]
        prefetch(priced.indices, low)
        prefetch(priced.indices, min(low + 16, high - 1))
        prefetch(priced.indices, min(low + 32, high - 1))
        prefetch(priced.cover, low)
        prefetch(priced.cover, high - 1)
