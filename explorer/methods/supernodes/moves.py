"""Moving units between groups. On a level of whole groups, a move is a merge."""

from __future__ import annotations

from functools import cache, partial
from math import isqrt

import numpy as np

from explorer.algorithms.coarsening import Level
from explorer.algorithms.grouping import compacted
from explorer.compiled import map_on_threads, parallel_map
from explorer.methods.supernodes.applications import applications, is_shared, visit_spans
from explorer.methods.supernodes.levels import Span
from explorer.methods.supernodes.objectives import Objective
from explorer.methods.supernodes.replicas import (
    FOR_FEW_GROUPS,
    FOR_MANY_GROUPS,
    Replica,
    commit,
    most_replicas,
    new_log,
    new_replica,
    taken_back,
)
from explorer.methods.supernodes.rows import relink
from explorer.methods.supernodes.visits import Sweep, visit_groups
from explorer.progress import Progress, silent

_NO_LOG = new_log(0)


class Mover:
    """A grouping of a level's units, which sweeps improve. Without `group`, each starts alone.

    `ties` are those of an earlier mover. If the groups have changed little, they spare a sweep.
    """

    def __init__(
        self,
        level: Level,
        group: np.ndarray | None = None,
        keeps_count: bool = False,
        ties: np.ndarray | None = None,
    ) -> None:
        self.level, self.keeps_count = level, keeps_count
        self._ties_known, self._tasks_done = group is None or ties is not None, 0
        if group is not None and not keeps_count:
            # A group takes a member's number, to share its cache line and leave free ones about.
            member = np.empty(len(group), np.int32)
            member[group] = np.arange(len(group), dtype=np.int32)
            group = member[group]
        copies = most_replicas(level) if is_shared(level) else 1
        layout = FOR_FEW_GROUPS if keeps_count else FOR_MANY_GROUPS
        self._replicas = parallel_map(lambda _: new_replica(level, layout, group), range(copies))
        self.groups = self._replicas[0].groups
        if ties is not None:
            for replica in self._replicas:
                replica.ties[:] = ties

    def ties(self) -> np.ndarray:
        """Each unit's tie to its group, as of the last visit there."""
        return self._replicas[0].ties.copy()

    def group(self) -> np.ndarray:
        """The group of each unit, numbered 0..k-1."""
        return compacted(self.groups.of.astype(np.int32))

    def sweep(
        self,
        objective: Objective,
        partners: np.ndarray,
        slack: np.ndarray,
        progress: Progress = silent,
    ) -> None:
        """Offer each unit the groups of its partners, and let it go where it is worth most."""
        if len(slack) < 2:
            return
        if not self._ties_known:
            self._ties_known = True
            self.sweep(objective, partners[:, :0], slack)
        level, replicas = self.level, self._replicas
        lists = applications(partners, self.groups.of.astype(np.int32))
        sweep = Sweep(objective, *lists, slack, self.keeps_count)
        if not is_shared(level):
            visit_groups(level, sweep, replicas[0], _NO_LOG, (0, len(slack)))
            relink(level, self.groups)
            return
        rounds = _in_rounds(*visit_spans(level, lists, self.groups.arcs))
        most = max(
            lists.starts[last] - lists.starts[first] for own in rounds for first, last in own
        )
        log_of = cache(lambda _: new_log(2 * most + 3 * len(slack) + 1))

        def attempt(thread: int, span: Span) -> tuple[np.ndarray, np.ndarray]:
            visit_groups(level, sweep, replicas[thread], log_of(thread), span)
            return taken_back(level, replicas[thread], log_of(thread))

        for done, spans in enumerate(rounds, 1):
            logs = map_on_threads(attempt, spans, len(replicas))
            parallel_map(partial(self._commit, logs, done == len(rounds)), replicas)
            self._tasks_done += len(logs)
            progress(done / len(rounds), "Moving nodes between groups")

    def _commit(
        self, logs: list[tuple[np.ndarray, np.ndarray]], is_last: bool, replica: Replica
    ) -> None:
        first = self._tasks_done + 1
        for task, log in enumerate(logs, first):
            commit(self.level, replica, *log, task, first, self.keeps_count)
        if is_last and self.keeps_count:  # only then are many groups large
            relink(self.level, replica.groups)


def _in_rounds(spans: list[Span], work: list[int]) -> list[list[Span]]:
    """More rounds outdate fewer moves. Fuller ones, with the longest task first, idle less."""
    share = sum(work) / isqrt(len(spans))
    rounds, room = list[list[Span]](), 0.0
    for at in sorted(range(len(spans)), key=lambda at: -work[at]):
        if not rounds or (room < work[at] / 2 and len(rounds[-1]) % 2 == 0):
            rounds.append([])
            room = max(share, 4 * work[at])
        rounds[-1].append(spans[at])
        room -= work[at]
    return rounds
