"""Asking for memory before it is needed. On a large level, a sweep mostly waits for it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from explorer.compiled import inline_kernel
from explorer.methods.supernodes.levels import Level
from explorer.methods.supernodes.rows import Groups, Row

_UNCACHED_UNITS = 200_000


def _typed_prefetch(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        entry = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
        # To read, to keep in every cache, and as data.
        values = [builder.bitcast(entry, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [value.type for value in values])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values
        )

    return types.void(array, index), build


_prefetch: Any = intrinsic(_typed_prefetch)


@inline_kernel
def look_ahead(
    level: Level, groups: Groups, unit: Row, row: Row, applicants: np.ndarray, at: int
) -> None:
    """Fetch what rating the next applicants will read. Each step gives the next one's addresses."""
    if len(groups.of) < _UNCACHED_UNITS or at + 8 >= len(applicants):
        return
    v = applicants[at + 8]
    for signed in (level.size, level.inner, groups.before, groups.after):
        _prefetch(signed, v)
    for unsigned in (level.indptr, groups.of):
        _prefetch(unsigned, v)
    v = applicants[at + 4]
    _prefetch(groups.arcs, groups.of[v])
    for arc in (level.indptr[v], level.indptr[v + 1]):
        _prefetch(level.indices, arc)
        _prefetch(level.weights, arc)
    v = applicants[at + 2]
    for arc in range(level.indptr[v], level.indptr[v + 1]):
        _prefetch(groups.of, level.indices[arc])
    v = applicants[at + 1]
    for arc in range(level.indptr[v], level.indptr[v + 1]):
        r = groups.of[level.indices[arc]]
        _prefetch(unit.edges, r)
        _prefetch(row.edges, r)
        _prefetch(groups.size, r)
