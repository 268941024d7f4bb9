"""Rows as records of a `Tally`: the codes of their cells, a time, a weight, a count and a sum.

The grain says which rows are one entry. At `EACH_WEIGHT` they agree in time and weight. At any
other it is the width of a time bin, and the weight's place holds its class: missing, or its sign
and its order of magnitude. A class spans 40 powers of two, so that its sums are exact.
"""

import math

import numpy as np

from explorer.compiled import borrowing_kernel, inline_kernel
from explorer.readers.streaming.tally import FRACTION_BITS

EACH_WEIGHT, EACH_TIME, NO_TIMES = -1.0, 0.0, math.inf
_SPAN, _LEAST_POWER = 40, -10
"""The class of everyday weights, and of 0, runs from 2^-10 to 2^30."""
_MIDDLE = 32
_HALF_SCALES = 2.0 ** (_SPAN // 2 * np.arange(-_MIDDLE, _MIDDLE))
_ONE = float(1 << FRACTION_BITS)


def record_width(cells: int, has_weights: bool) -> int:
    return cells + 3 + 2 * has_weights


def records_of(
    codes: list[np.ndarray], time: np.ndarray | None, weight: np.ndarray | None, rows: slice
) -> np.ndarray:
    """A record for each of these rows, at the finest grain."""
    cells = len(codes)
    records = np.empty((len(codes[0][rows]), record_width(cells, weight is not None)), np.int64)
    for place, own in enumerate(codes):
        records[:, place] = own[rows]
    numbers = records.view(np.float64)
    numbers[:, cells] = 0 if time is None else time[rows]
    numbers[:, cells + 1] = 0 if weight is None else weight[rows]
    _begin(records, numbers, cells)
    return records


def coarsen(records: np.ndarray, cells: int, old: float, new: float, origin: float) -> None:
    """Change their keys from one grain to a coarser. A bin begins at `origin`."""
    if new > old:
        _coarsen(records, records.view(np.float64), cells, old == EACH_WEIGHT, new, origin)


def weights_of(records: np.ndarray, cells: int, grain: float) -> np.ndarray:
    """Each row's weight at the finest grain, and each entry's sum at the others."""
    if grain == EACH_WEIGHT:
        return records.view(np.float64)[:, cells + 1].copy()
    sums = np.empty(len(records))
    _sums(records, cells, sums)
    return sums


@inline_kernel
def _magnitude(bits: int) -> int:
    power = ((bits >> 52) & 2047) - 1023
    return (power - _LEAST_POWER) // _SPAN if bits else 0


@inline_kernel
def _scaled(size: float, magnitude: int) -> float:
    """In two halves, since the whole scale may be more than a float holds."""
    return size * _HALF_SCALES[magnitude + _MIDDLE] * _HALF_SCALES[magnitude + _MIDDLE]


@borrowing_kernel
def _begin(records: np.ndarray, numbers: np.ndarray, cells: int) -> None:
    for at in range(len(records)):
        for word in (cells, cells + 1):  # equal numbers must have equal bits
            numbers[at, word] = np.nan if np.isnan(numbers[at, word]) else numbers[at, word] + 0.0
        records[at, cells + 2] = 1
        if records.shape[1] > cells + 3:
            size = abs(numbers[at, cells + 1])
            size = _scaled(size, -_magnitude(records[at, cells + 1]))
            size = 0.0 if np.isnan(size) else size
            records[at, cells + 3] = int(size)
            records[at, cells + 4] = int((size - int(size)) * _ONE)


@borrowing_kernel
def _coarsen(
    records: np.ndarray, numbers: np.ndarray, cells: int, classes: bool, width: float, origin: float
) -> None:
    for at in range(len(records)):
        if classes:
            bits = records[at, cells + 1]
            own = 2 * (_magnitude(bits) + _MIDDLE) + (bits < 0)
            records[at, cells + 1] = 0 if np.isnan(numbers[at, cells + 1]) else own
        time = numbers[at, cells]
        if width and not np.isnan(time):
            start = np.floor((np.floor(time) - origin) / width) * width + origin
            numbers[at, cells] = 0.0 if width == NO_TIMES else start + 0.0


@borrowing_kernel
def _sums(records: np.ndarray, cells: int, sums: np.ndarray) -> None:
    for at in range(len(records)):
        own = records[at, cells + 1]
        size = records[at, cells + 3] + records[at, cells + 4] / _ONE
        size = _scaled(size, own // 2 - _MIDDLE)
        sums[at] = np.nan if not own else -size if own % 2 else size
