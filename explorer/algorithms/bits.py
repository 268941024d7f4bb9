"""Counting bits in a kernel, where numba lacks `np.bitwise_count`."""

import numpy as np

from explorer.compiled import inline_kernel


@inline_kernel
def bit_count(bits: np.uint64) -> int:
    """The compiler makes one instruction of this loop."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count
