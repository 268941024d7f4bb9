"""Code lengths in bits, which every description-length objective is built from."""

import math

from explorer.compiled import kernel

_UNIVERSAL_CONSTANT = math.log2(2.865064)
_LN2 = math.log(2)


@kernel
def universal(z: int) -> float:
    """Rissanen's code for a positive integer of any size: log2 c + log2 z + log2 log2 z + ..."""
    if z <= 0:
        return 0.0
    bits = _UNIVERSAL_CONSTANT
    term = math.log2(z)
    while term > 0:
        bits += term
        term = math.log2(term)
    return bits


@kernel
def subset(n: int, k: int) -> float:
    """To say which k of n things are meant: log2 of the binomial coefficient."""
    return (math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)) / _LN2


@kernel
def flags(n: int, k: int) -> float:
    """For n yes-or-no answers of which k are yes, at their own entropy."""
    if k <= 0 or k >= n:
        return 0.0
    share = k / n
    return -k * math.log2(share) - (n - k) * math.log1p(-share) / _LN2
