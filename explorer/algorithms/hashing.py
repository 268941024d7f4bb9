"""SplitMix64: numbers that look random, and differ for every input."""

import numpy as np

from explorer.compiled import inline_kernel

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inline_kernel
def scramble(value: np.uint64) -> np.uint64:
    value += _STRIDE
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))
