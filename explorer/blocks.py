"""Work on long arrays in blocks that fit a core's cache, on every core, and without numba.

numpy and Arrow release the GIL. A block's temporary arrays take next to no memory, where those of a
whole array would take several times its size.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

Task = TypeVar("Task")
Result = TypeVar("Result")
BLOCK = 1 << 17


def thread_count() -> int:
    """As many as the kernels use. A batch's worker lowers Arrow's count to its share."""
    return min(pa.cpu_count(), int(os.environ.get("NUMBA_NUM_THREADS") or pa.cpu_count()))


def in_order(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Like `map`. Only a few tasks are drawn and run ahead of the result that is asked for."""
    tasks, threads = iter(tasks), thread_count()
    first = deque(islice(tasks, 2))
    is_alone = len(first) < 2 or threads < 2
    tasks = chain((first.popleft() for _ in range(len(first))), tasks)
    if is_alone:
        yield from map(function, tasks)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for task in tasks:
            pending.append(pool.submit(function, task))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def for_each(function: Callable[[Task], object], tasks: Iterable[Task]) -> None:
    deque(in_order(function, tasks), maxlen=0)


def blocks(count: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]


def between(cuts: np.ndarray, count: int) -> list[slice]:
    """The slices, none empty, into which these places cut 0..count."""
    return [slice(*ends) for ends in pairwise(sorted({0, *cuts.tolist(), count}))]


def whole_runs(keys: np.ndarray) -> list[slice]:
    """Blocks of sorted keys that keep equal ones together."""
    return between(keys.searchsorted(keys[BLOCK::BLOCK]), len(keys))


def fill(out: np.ndarray, values: Callable[[slice], Any]) -> np.ndarray:
    """Set each block of `out` to its `values`."""

    def write(block: slice) -> None:
        out[block] = values(block)

    for_each(write, blocks(len(out)))
    return out


def looked_up(table: np.ndarray, places: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`table[places]`. `out` may be `places` itself."""
    out = np.empty(len(places), table.dtype) if out is None else out
    return fill(out, lambda block: table.take(places[block]))


def occurring(count: int, *arrays: np.ndarray) -> np.ndarray:
    """A mask of the numbers below `count` that are in these arrays."""
    found = np.zeros(count, bool)

    def mark(numbers: np.ndarray) -> None:
        found[numbers.astype(np.intp)] = True

    for_each(mark, (array[block] for array in arrays for block in blocks(len(array))))
    return found


def concatenated(parts: Iterable[Sequence[np.ndarray]], *outs: np.ndarray) -> None:
    """Write each part's arrays to these new ones, and shorten those to what was written."""
    end = 0
    for part in parts:
        start, end = end, end + len(part[0])
        for out, values in zip(outs, part, strict=True):
            out[start:end] = values
    for out in outs:
        out.resize(end, refcheck=False)


def sort(keys: np.ndarray) -> np.ndarray:
    """In place: halved by value until each thread has a part."""

    def halves(part: np.ndarray) -> list[np.ndarray]:
        part.partition(middle := len(part) // 2)
        return [part[:middle], part[middle:]]

    parts = [keys]
    while len(parts) < thread_count() and len(parts[0]) > 2 * BLOCK:
        parts = list(chain.from_iterable(in_order(halves, parts)))
    for_each(np.ndarray.sort, parts)
    return keys


def sorting_order(keys: np.ndarray) -> np.ndarray:
    """`np.argsort(keys, kind="stable")` for int64 keys from 0, in a fraction of its time.

    Plain numbers sort far faster, so each carries its place in its low bits. A key that leaves no
    room for that is sorted in two rounds, its low part first.
    """
    low = len(keys).bit_length()
    room = 63 - low

    def order_by(part: Callable[[slice], np.ndarray]) -> np.ndarray:
        packed = np.empty(len(keys), np.int64)
        sort(fill(packed, lambda block: part(block) << low | np.arange(block.start, block.stop)))
        return fill(np.empty(len(keys), np.int32), lambda block: packed[block] & (1 << low) - 1)

    order = order_by(lambda block: keys[block] & (1 << room) - 1)
    if keys.max(initial=0) >> room:
        second = order_by(lambda block: keys.take(order[block]) >> room)
        return looked_up(order, second, second)
    return order
