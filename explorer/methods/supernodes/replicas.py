"""A thread's own copy of a grouping, and how all copies are kept the same.

The tasks of a round start from one grouping. Each logs its moves and takes them back. Then every
copy makes the logged moves in the tasks' order, so no result depends on which thread ran a task.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
import psutil

from explorer.algorithms.coarsening import Level
from explorer.compiled import borrowing_kernel, inline_kernel, int64, thread_count
from explorer.methods.supernodes.lookahead import fetch_field
from explorer.methods.supernodes.rows import (
    NONE,
    Groups,
    Row,
    add_member,
    degree,
    is_alone,
    new_row,
    remove_member,
    unused_number,
)
from explorer.methods.supernodes.screening import Screen, new_screen

_ROWS = ("unit", "row", "home")
_FIELDS: dict[str, type] = {
    "tie": float,
    "of": np.uint32,
    **dict.fromkeys(("size", "arcs", "head", "after", "before", "changed_by", *_ROWS), np.int32),
    **dict.fromkeys((f"{name}_is_heavy" for name in _ROWS), bool),
}
_BYTES_PER_UNIT = 56

Layout = tuple[tuple[str, ...], ...]
"""The fields that lie side by side in memory. Those that are left out do so too. What a rating
reads of a neighbour then takes one cache line, and not five."""
FOR_MERGES: Layout = (("of", "size", "unit", "row"),)
FOR_FEW_GROUPS: Layout = (("of",), ("size", *_ROWS), ("tie", "after", "before"))
FOR_MANY_GROUPS: Layout = (
    ("of", "size", "arcs", "head", *_ROWS, *(f"{name}_is_heavy" for name in _ROWS)),
)

_UNIT, _SOURCE, _TARGET, _BEFORE, _FOUNDS = range(5)
_OLD, _NEW = range(2)


class Replica(NamedTuple):
    groups: Groups
    unit: Row
    row: Row
    home: Row
    screen: Screen
    ties: np.ndarray
    """Each unit's tie to its own group, as of the last visit there."""
    changed_by: np.ndarray
    """For each group, the last task that moved a unit in or out."""


class Log(NamedTuple):
    """A task's moves, and the ties that it found, as moves that stay in their group."""

    moves: np.ndarray
    ties: np.ndarray
    length: np.ndarray


def new_replica(level: Level, layout: Layout, group: np.ndarray | None = None) -> Replica:
    """Without `group`, every unit is alone."""
    count, field = len(level.size), dict[str, np.ndarray]()
    for record in _records(layout):
        zeros = np.zeros(count * record.itemsize + 64, np.uint8)
        lined_up = zeros[-zeros.__array_interface__["data"][0] % 64 :][: count * record.itemsize]
        # A lone field runs backwards, so that numba takes it for a view and compiles nothing anew.
        records = lined_up.view(record)[:: 1 if record.itemsize > 4 else -1]
        field |= {name: records[name] for name in record.names or ()}
    groups = Groups(*(field[name] for name in Groups._fields))
    _fill(level, groups, np.arange(count, dtype=np.int32) if group is None else group)
    unit, row, home = (new_row(count, field[name], field[f"{name}_is_heavy"]) for name in _ROWS)
    return Replica(groups, unit, row, home, new_screen(), field["tie"], field["changed_by"])


@cache
def _records(layout: Layout) -> list[np.dtype]:
    rest = [name for name in _FIELDS if not any(name in names for names in layout)]
    return [np.dtype([(n, _FIELDS[n]) for n in names], align=True) for names in (*layout, rest)]


@borrowing_kernel
def _fill(level: Level, groups: Groups, group: np.ndarray) -> None:
    """List each group's members in order, in arrays that hold zeros."""
    for b in range(len(group)):
        groups.head[b] = NONE
    for v in range(len(group) - 1, -1, -1):
        fetch_field(groups.head, int64(group[max(v - 16, 0)]))
        add_member(level, groups, v, int64(group[v]))


def most_replicas(level: Level) -> int:
    """One for each thread, as far as they fit a quarter of the machine's memory."""
    fitting = _memory() // (4 * _BYTES_PER_UNIT * (len(level.size) + 1))
    return max(min(thread_count(), fitting), 1)


@cache
def _memory() -> int:
    return psutil.virtual_memory().total


def new_log(room: int) -> Log:
    """With no room, nothing is logged."""
    return Log(np.empty((room, 5), np.int32), np.empty((room, 2)), np.zeros(1, np.int64))


@inline_kernel
def note(replica: Replica, log: Log, v: int, b: int, tie: float) -> None:
    """Set v's tie to b. If b is not its group yet, the move must follow."""
    if len(log.moves):
        at, groups = log.length[0], replica.groups
        log.moves[at, _UNIT], log.moves[at, _SOURCE], log.moves[at, _TARGET] = v, groups.of[v], b
        log.moves[at, _BEFORE], log.moves[at, _FOUNDS] = groups.before[v], groups.head[b] == NONE
        log.ties[at, _OLD], log.ties[at, _NEW] = replica.ties[v], tie
        log.length[0] += (groups.of[v] != b) | (replica.ties[v] != tie)
    replica.ties[v] = tie


def taken_back(level: Level, replica: Replica, log: Log) -> tuple[np.ndarray, np.ndarray]:
    """Undo what is logged, and give it for `commit`."""
    length, log.length[0] = log.length[0], 0
    moves, ties = log.moves[:length].copy(), log.ties[:length].copy()
    _undo(level, replica, moves, ties)
    return moves, ties


@borrowing_kernel
def _undo(level: Level, replica: Replica, moves: np.ndarray, ties: np.ndarray) -> None:
    groups = replica.groups
    for at in range(len(moves) - 1, -1, -1):
        v, a = int64(moves[at, _UNIT]), int64(moves[at, _SOURCE])
        replica.ties[v] = ties[at, _OLD]
        if a != moves[at, _TARGET]:
            remove_member(level, groups, v)
            add_member(level, groups, v, a, int64(moves[at, _BEFORE]))


@inline_kernel
def _is_contested(level: Level, replica: Replica, v: int, b: int, task: int, first: int) -> bool:
    """Whether another task of the round has changed b, and b is small enough for that to matter."""
    other = replica.changed_by[b]
    return first <= other < task and replica.groups.arcs[b] < 8 * degree(level, v) + 32


@borrowing_kernel
def commit(
    level: Level,
    replica: Replica,
    moves: np.ndarray,
    ties: np.ndarray,
    task: int,
    first: int,
    keeps_count: bool,
) -> None:
    """Make a task's moves, but for those that the round's tasks from `first` on have outdated."""
    groups = replica.groups
    for at in range(len(moves)):
        v, b, tie = int64(moves[at, _UNIT]), int64(moves[at, _TARGET]), ties[at, _NEW]
        a = int64(groups.of[v])
        if moves[at, _FOUNDS]:
            b = a if is_alone(groups, v) else unused_number(groups, b)
        if a == b:
            replica.ties[v] = tie
        elif not (
            moves[at, _SOURCE] == b
            or (moves[at, _SOURCE] != a and tie <= replica.ties[v])
            or (groups.head[b] == NONE and not moves[at, _FOUNDS])
            or (keeps_count and is_alone(groups, v))
            or _is_contested(level, replica, v, a, task, first)
            or (groups.head[b] != NONE and _is_contested(level, replica, v, b, task, first))
        ):
            remove_member(level, groups, v)
            add_member(level, groups, v, b)
            replica.ties[v] = tie
            replica.changed_by[a] = replica.changed_by[b] = task
