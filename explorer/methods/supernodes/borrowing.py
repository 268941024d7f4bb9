"""Kernels that only use the arrays that they are given."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from explorer.compiled import Function, _compile

wide = cast(Callable[[Any], int], np.int64)
"""An array entry as an int64, so that the kernel that it is passed to is compiled only once."""


def borrowing_kernel(function: Function) -> Function:
    """A kernel that makes no array, and so, with all that it calls, counts no references.

    With the counts, passing tuples of arrays to small kernels takes three quarters of a sweep.
    """
    return _compile(function, _nrt=False)
