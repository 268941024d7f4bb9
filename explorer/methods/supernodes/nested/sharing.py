"""Sharing a step of the search among threads, if it is long enough. Most steps are tiny."""

from collections.abc import Callable
from typing import Any

from explorer.compiled import even_spans, parallel_map, thread_count

LEAST_WORK = 40_000
"""The table entries that are worth waking a thread for."""


def in_ranges(count: int, work: int, task: Callable[..., None], *arguments: Any) -> None:
    """Call `task(*arguments, first, last)` on ranges that make up 0..count.

    The cuts depend on the number of threads, so the result must not depend on the cuts.
    """
    if work < 2 * LEAST_WORK or thread_count() == 1:
        task(*arguments, 0, count)
    else:
        parts = min(work // LEAST_WORK, 6 * thread_count())
        parallel_map(lambda span: task(*arguments, *span), even_spans(count, parts))
