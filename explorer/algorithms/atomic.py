"""`fetch_add(array, index, amount)` adds to a shared int64 in one step. Returns it as it was."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _typed_fetch_add(_: Any, array: Any, index: Any, amount: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.atomic_rmw(
            "add", builder.gep(data, [arguments[1]]), arguments[2], "monotonic"
        )

    return types.int64(array, types.intp, types.int64), build


fetch_add: Any = intrinsic(_typed_fetch_add)
