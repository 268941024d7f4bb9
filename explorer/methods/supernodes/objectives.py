"""What each method maximises: a sum of values over blocks and groups."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from explorer.compiled import inline_kernel, kernel
from explorer.summaries.codes import universal

# Numba cannot cache a kernel that takes a function, so the objective is a code.
ENTRIES, SPARSE_L1, DENSITY, DEGREE = range(4)

_NO_TABLE = np.zeros(0)


class Objective(NamedTuple):
    """The value of a block with e edges in c node pairs is, by `code`:

    ENTRIES    the corrections that a superedge saves, 2e - c, less its price, if positive
    SPARSE_L1  the l1 error that a superedge saves, 2e²/c - e, less its price, if positive (SSumM)
    DENSITY    e²/c, by which the l1 and l2 errors fall (GraSS, SAA-Gs, S2L)
    DEGREE     the KL error that it saves, less its price and the bits of its weight (DPGS)
    """

    code: int
    block_price: float = 0.0
    group_price: float = 0.0
    weight_values: np.ndarray = _NO_TABLE
    """For DEGREE, `weight_value` of the smallest weights, looked up in place of logarithms."""


@inline_kernel
def xlogx(x: int) -> float:
    return x * math.log(max(x, 1))


@kernel
def weight_value(edges: int) -> float:
    """What a superedge of this weight between two groups takes off DPGS's description length."""
    return 2 * xlogx(edges) - universal(edges)


@kernel
def weight_table(count: int) -> np.ndarray:
    table = np.zeros(count)
    for edges in range(count):
        table[edges] = weight_value(edges)
    return table


@inline_kernel
def block_value(objective: Objective, edges: int, cells: int) -> float:
    """Of a block between two groups."""
    if objective.code == ENTRIES:
        return max(2 * edges - cells - objective.block_price, 0.0)
    if objective.code == DEGREE:
        price = objective.block_price * min(edges, 1)
        if edges < len(objective.weight_values):
            return objective.weight_values[np.uint64(edges)] - price
        return weight_value(edges) - price
    explained = edges * edges / max(cells, 1)
    if objective.code == DENSITY:
        return explained
    return max(2 * explained - edges - objective.block_price, 0.0)


@inline_kernel
def group_value(objective: Objective, inner: int, size: int) -> float:
    """Of a group and the block within it."""
    if objective.code != DEGREE:
        return block_value(objective, inner, size * (size - 1) // 2) - objective.group_price
    value = block_value(objective, 2 * inner, 0) - xlogx(2 * inner)
    return value - 2 * xlogx(size) - objective.group_price
