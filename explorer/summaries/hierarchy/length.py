"""The description length of the nested degree-corrected block model (Peixoto, 2017), in nats."""

from collections.abc import Sequence
from math import lgamma, log

import numpy as np
from scipy.special import gammaln, spence

from explorer.algorithms.grouping import compacted
from explorer.compiled import kernel
from explorer.graph import unordered_keys

EXACT_UP_TO = 10_000
"""The largest degree sum whose partitions are counted, not estimated."""


def description_nats(
    degrees: np.ndarray, group: np.ndarray, blocks: np.ndarray, parents: Sequence[np.ndarray]
) -> float:
    """Of groups with these rows (p, q, edges), under these levels. Unlinked nodes do not count."""
    if not len(blocks):
        return 0.0
    linked = degrees > 0
    degrees, group = degrees[linked], group[linked]
    sizes, volumes = np.bincount(group), np.bincount(group, degrees).astype(np.int64)
    used = np.flatnonzero(sizes)
    sizes, volumes = sizes[used], volumes[used]
    p, q, edges = blocks.T
    alike = np.unique(group.astype(np.int64) << 32 | degrees, return_counts=True)[1]
    nats = _partition_nats(sizes) + _log_factorials(volumes) - _log_factorials(degrees)
    nats -= _log_factorials(edges) + log(2) * edges[p == q].sum()
    nats += _log_factorials(sizes) + log_sums(volumes, sizes).sum() - _log_factorials(alike)
    levels = list(parents)
    while levels or len(used) > 1:
        parent = levels.pop(0) if levels else np.zeros(used[-1] + 1, np.int32)
        count = np.bincount(parent[used])
        used = np.flatnonzero(count)
        p, q, edges = _joined_blocks(parent[p], parent[q], edges, len(count))
        cells = np.where(p == q, count[p] * (count[p] + 1) // 2, count[p] * count[q])
        nats += _partition_nats(count[used]) + _log_choose(cells + edges - 1, edges).sum()
    return float(nats)


def _joined_blocks(
    p: np.ndarray, q: np.ndarray, edges: np.ndarray, count: int
) -> tuple[np.ndarray, ...]:
    """Each pair of groups once, with the sum of its edges."""
    keys = unordered_keys(p, q, count)
    block = compacted(keys)
    distinct = np.empty(block.max() + 1, np.int64)
    distinct[block] = keys
    return *np.divmod(distinct, count), np.bincount(block, edges)


def one_group_nats(degrees: np.ndarray) -> float:
    edges = int(degrees.sum()) // 2
    blocks = np.array([[0, 0, edges]] * bool(edges), np.int64)
    return description_nats(degrees, np.zeros(len(degrees), np.int32), blocks, [])


def log_sums(totals: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """ln of the ways to write each total as a sum of at most so many positive numbers."""
    found, small = np.empty(len(totals)), totals <= EXACT_UP_TO
    order = np.flatnonzero(small)[np.argsort(parts[small])]
    found[order] = np.log(_count_sums(totals[order], parts[order]))
    m, k = totals[~small], parts[~small]
    factor, growth = szekeres(k / np.sqrt(m))
    few = _log_choose(m - 1, k - 1) - gammaln(k + 1)
    found[~small] = np.where(k < m**0.25, few, factor - np.log(m) + np.sqrt(m) * growth)
    return found


def szekeres(u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(f, g), with which m has about exp(f + g √m) / m sums of at most u √m parts."""
    v = u
    for _ in range(60):  # each step at least halves the error
        v = u * np.sqrt(spence(np.exp(-v)))
    factor = v / (2**1.5 * np.pi * u * np.sqrt(-np.expm1(np.log1p(u * u / 2) - v)))
    return np.log(factor), 2 * v / u - u * np.log(-np.expm1(-v))


@kernel
def _count_sums(totals: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """`parts` ascends. Sums of at most k parts are as many as sums of parts of at most k."""
    ways, found, k = np.zeros(EXACT_UP_TO + 1), np.empty(len(totals)), 0
    ways[0], most = 1.0, 0
    for total in totals:
        most = max(most, total)
    for at in range(len(totals)):
        while k < parts[at]:
            k += 1
            for m in range(k, most + 1):
                ways[m] += ways[m - k]
        found[at] = ways[totals[at]]
    return found


def _log_factorials(values: np.ndarray) -> float:
    """Most of many values are small, and are looked up by how often they occur."""
    times = np.bincount(np.minimum(values, 64), minlength=65)[:64]
    return float(
        (times * gammaln(np.arange(1, 65))).sum() + gammaln(values[values >= 64] + 1).sum()
    )


def _log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _partition_nats(sizes: np.ndarray) -> float:
    n = sizes.sum()
    counts = _log_choose(n - 1, np.array(len(sizes) - 1))
    return log(n) + float(counts) + lgamma(n + 1) - _log_factorials(sizes)
