"""Where to cut the groups in two: by power iteration towards what they do not explain."""

import numpy as np

from explorer.compiled import borrowing_kernel
from explorer.methods.supernodes.nested.sharing import in_ranges
from explorer.methods.supernodes.nested.tallies import Units


def smoothed(units: Units, group: np.ndarray, count: int, values: np.ndarray) -> np.ndarray:
    """Each unit takes the mean of its neighbours' values, and each group is centred and scaled."""
    means = np.empty_like(values)
    in_ranges(len(group), len(units.indices) // 2, _fill_means, units, values, means)
    _standardize(units.volume, group, means, np.zeros((count, 3)))
    return means


@borrowing_kernel
def _fill_means(units: Units, values: np.ndarray, means: np.ndarray, first: int, last: int) -> None:
    for v in range(first, last):
        total = 2.0 * units.inner[v] * values[v]
        for at in range(units.indptr[v], units.indptr[v + 1]):
            total += units.weights[at] * values[units.indices[at]]
        means[v] = total / units.volume[v]


@borrowing_kernel
def _standardize(
    volume: np.ndarray, group: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    for v, r in enumerate(group):
        sums[r, 0] += volume[v]
        sums[r, 1] += volume[v] * values[v]
        sums[r, 2] += volume[v] * values[v] ** 2
    for r in range(len(sums)):
        sums[r, 1] /= sums[r, 0]
        sums[r, 2] = 1 / np.sqrt(max(sums[r, 2] / sums[r, 0] - sums[r, 1] ** 2, 1e-12))
    for v, r in enumerate(group):
        values[v] = (values[v] - sums[r, 1]) * sums[r, 2]
