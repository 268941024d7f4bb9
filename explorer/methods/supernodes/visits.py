"""A visit to a group: it takes in the applicants that gain, and lets its weakest member go."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.compiled import borrowing_kernel, inline_kernel, int64
from explorer.methods.supernodes.levels import Span
from explorer.methods.supernodes.lookahead import (
    fetch_group,
    fetch_neighbours,
    fetch_their_groups,
    is_uncached,
    look_ahead,
    look_ahead_of_group,
)
from explorer.methods.supernodes.objectives import DEGREE, DENSITY, Objective
from explorer.methods.supernodes.replicas import Log, Replica, note
from explorer.methods.supernodes.rows import (
    NONE,
    Groups,
    Row,
    add_edges,
    add_member,
    degree,
    is_alone,
    load_group,
    load_unit,
    remove_member,
    square,
    squares_among,
    survey,
    tie,
    unused_number,
)
from explorer.methods.supernodes.screening import set_up_screen, tie_at_most


class Sweep(NamedTuple):
    """The units that apply to group b are `applicants[starts[b]:starts[b + 1]]`."""

    objective: Objective
    starts: np.ndarray
    applicants: np.ndarray
    slack: np.ndarray
    """The loss that each unit accepts in a move."""
    keeps_count: bool


@inline_kernel
def admit(
    level: Level, objective: Objective, groups: Groups, unit: Row, v: int, row: Row, b: int
) -> None:
    """Move v to b, and keep b's row right."""
    a, to_b = int64(groups.of[v]), int64(unit.edges[b])
    # Surveying the unit's groups takes in its old one only if it has an edge there.
    unsurveyed = unit.edges[a] == 0
    if objective.code == DENSITY:
        row.squares[0] -= squares_among(groups, row, b, unit) + unsurveyed * square(groups, row, a)
    remove_member(level, groups, v)
    add_member(level, groups, v, b)
    for i in range(unit.lengths[0]):
        r = int64(unit.touched[i])
        add_edges(row, r, int64(unit.edges[r]))
    add_edges(row, b, to_b + 2 * level.inner[v])
    row.edges[a] -= to_b
    if to_b and row.edges[a] == 0 and groups.head[a] != NONE:
        _unlist(row, a)  # or a later member's edge to it would list it twice
    row.squares[0] += unsurveyed * square(groups, row, a)
    survey(objective, groups, row, b, unit)


@inline_kernel
def _unlist(row: Row, r: int) -> None:
    at = row.lengths[0] - 1
    while row.touched[at] != r:
        at -= 1
    row.lengths[0] -= 1
    row.touched[at] = row.touched[row.lengths[0]]


@inline_kernel
def _consider(level: Level, sweep: Sweep, replica: Replica, log: Log, v: int, b: int) -> None:
    objective, groups, unit, row = sweep.objective, replica.groups, replica.unit, replica.row
    if row.lengths[1] > 8 * degree(level, v) + 32:
        return  # v would spoil far more blocks than it has edges, and is slow to rate there
    if objective.code == DEGREE and degree(level, v) == 0:
        return  # a whole component fits anywhere, and a group of them is slow to load
    load_unit(level, groups, unit, v)
    there, a = tie(level, objective, groups, unit, v, row, b), int64(groups.of[v])
    is_small = groups.arcs[a] < 16 * degree(level, v) + 64
    # Moves at no gain would scatter a hub's leaves, unless they only lead to larger groups.
    may_wander = is_small or sweep.keeps_count or groups.size[b] > groups.size[a]
    offer, here = there + (sweep.slack[v] if may_wander else -1e-6), replica.ties[v]
    if is_alone(groups, v):
        here = 0.0
    elif offer > here and is_small:
        # A tie to a small group soon goes stale. One to a large group lasts, and is dear to check.
        fetch_group(level, groups, a)
        load_group(level, objective, groups, replica.home, a)
        here = tie(level, objective, groups, unit, v, replica.home, a)
    if offer > here:
        note(replica, log, v, b, there)
        admit(level, objective, groups, unit, v, row, b)
    elif here != replica.ties[v]:
        note(replica, log, v, a, here)


@inline_kernel
def _screened(
    level: Level, sweep: Sweep, replica: Replica, b: int, batch: range, has_screen: bool
) -> int:
    """List the applicants that are worth rating, and say how many. No branch depends on them."""
    groups, screen, count, latest = replica.groups, replica.screen, np.uint64(0), NONE
    for at in batch:
        look_ahead(level, groups, sweep.applicants, at, sweep.slack)
        v = int64(sweep.applicants[np.uint64(at)])
        alone = is_alone(groups, v)
        passes = (v != latest) & (groups.of[v] != b) & ~(sweep.keeps_count & alone)
        if has_screen:
            most = tie_at_most(level, sweep.objective, screen, v, passes) + sweep.slack[v]
            passes &= most > replica.ties[v] * ~alone
        screen.passed[count] = latest = v
        count += np.uint64(passes)
    return int64(count)


@inline_kernel
def _hear_applicants(level: Level, sweep: Sweep, replica: Replica, log: Log, b: int) -> None:
    groups, passed, end = replica.groups, replica.screen.passed, sweep.starts[b + 1]
    has_screen, screened_size = False, 0
    for start in range(sweep.starts[b], end, len(passed)):
        # A group's blocks change little once it is large, and the screen is then dear to renew.
        if groups.size[b] > screened_size + screened_size // 8:
            screened_size = groups.size[b]
            has_screen = len(level.indices) > 0 and set_up_screen(
                sweep.objective, groups, replica.row, b, replica.screen
            )
        batch = range(start, min(start + len(passed), end))
        count = _screened(level, sweep, replica, b, batch, has_screen)
        for at in range(min(count, 3) * is_uncached(level, groups)):
            fetch_neighbours(level, groups, int64(passed[at]))
        for at in range(count):
            if is_uncached(level, groups) and at + 3 < count:
                fetch_neighbours(level, groups, int64(passed[at + 3]))
            if is_uncached(level, groups) and at + 1 < count:
                fetch_their_groups(level, groups, int64(passed[at + 1]))
            v = int64(passed[at])
            if groups.of[v] != b and not (sweep.keeps_count and is_alone(groups, v)):
                _consider(level, sweep, replica, log, v, b)


@inline_kernel
def _weakest_member(level: Level, objective: Objective, replica: Replica, log: Log, b: int) -> int:
    """Bring every member's tie up to date on the way."""
    groups, unit = replica.groups, replica.unit
    v = weakest = int64(groups.head[b])
    while v >= 0:
        load_unit(level, groups, unit, v)
        note(replica, log, v, b, tie(level, objective, groups, unit, v, replica.row, b))
        if replica.ties[v] < replica.ties[weakest]:
            weakest = v
        v = int64(groups.after[v])
    return weakest


@borrowing_kernel
def visit_groups(level: Level, sweep: Sweep, replica: Replica, log: Log, span: Span) -> None:
    groups = replica.groups
    for b in range(span[0], span[1]):
        look_ahead_of_group(level, groups, b)
        if groups.head[b] == NONE:
            continue
        load_group(level, sweep.objective, groups, replica.row, b)
        _hear_applicants(level, sweep, replica, log, b)
        if is_alone(groups, int64(groups.head[b])):
            continue
        v = _weakest_member(level, sweep.objective, replica, log, b)
        if replica.ties[v] + sweep.slack[v] < 0 and not sweep.keeps_count:
            unused = unused_number(groups, v)
            note(replica, log, v, unused, 0.0)
            remove_member(level, groups, v)
            add_member(level, groups, v, unused)
