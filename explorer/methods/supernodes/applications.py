"""Which units apply to which group, and how the visits to the groups are cut into tasks."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import CACHED_UNITS, Level
from explorer.algorithms.sorting import sorted_into_groups
from explorer.compiled import borrowing_kernel, even_spans, parallel_map, row_spans
from explorer.methods.supernodes.levels import Span

WORK_PER_TASK = 100_000
"""In arcs read: about half a millisecond."""

_FEWEST_TASKS, _MOST_TASKS = 10, 512


class Applications(NamedTuple):
    """The units that apply to group b are `applicants[starts[b]:starts[b + 1]]`."""

    starts: np.ndarray
    applicants: np.ndarray


def applications(partners: np.ndarray, group: np.ndarray | None = None) -> Applications:
    """Each unit applies to the groups of its partners. Without `group`, every unit is alone."""
    (count, width), wanted = partners.shape, partners.ravel()
    if group is not None:
        parts, wanted = even_spans(len(wanted), 1 + count // CACHED_UNITS), np.empty_like(wanted)
        parallel_map(partial(_look_up, group, partners.ravel(), wanted), parts)
    starts, applicants = sorted_into_groups(wanted, count)
    applicants //= max(width, 1)
    return Applications(starts, applicants.view(np.uint32))


def is_shared(level: Level) -> bool:
    """Whether a sweep of about eight readings of each row is long enough to share among threads."""
    return 8 * (len(level.indices) + 6 * len(level.size)) >= _FEWEST_TASKS * WORK_PER_TASK


def visit_spans(
    level: Level, lists: Applications, arcs: np.ndarray, per_task: int = WORK_PER_TASK
) -> tuple[list[Span], list[int]]:
    """Ranges of groups, and the work on each. `arcs` is the length of each group's rows."""
    per_applicant = 6 + len(level.indices) // len(level.size)
    work = np.empty(len(arcs) + 1, np.int64)
    _sum_work(lists.starts, arcs, per_applicant, work)
    spans = row_spans(work, max(per_task, int(work[-1]) // _MOST_TASKS))
    return spans, [int(work[last] - work[first]) for first, last in spans]


@borrowing_kernel
def _look_up(group: np.ndarray, units: np.ndarray, found: np.ndarray, span: Span) -> None:
    for at in range(np.uint64(span[0]), np.uint64(span[1])):
        found[at] = group[np.uint32(units[at])]


@borrowing_kernel
def _sum_work(starts: np.ndarray, arcs: np.ndarray, per_applicant: int, work: np.ndarray) -> None:
    total = work[0] = 0
    for b in range(len(arcs)):
        total += 2 * arcs[b]
        work[b + 1] = total + per_applicant * starts[b + 1]
