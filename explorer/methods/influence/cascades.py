"""The independent-cascade model: what a log says of each arc, its likelihood, and its fit by EM."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.special import xlog1py

from explorer.compiled import kernel
from explorer.errors import MissingInputError
from explorer.graph import Graph
from explorer.options import option
from explorer.progress import Progress, silent
from explorer.summaries.directed import arc_matrix, pairs_of

ITERATIONS = 50
TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a log says of some probabilities: those of single arcs, or of pools of arcs."""

    chances: sp.csr_array
    """Rows of the log by probabilities: how many such arcs could have caused that row."""
    failures: np.ndarray
    """How often the source of such an arc acted, and its target never did."""
    ties: int = 0
    """The rows with no possible cause, where an in-neighbour acted at the same time."""

    @property
    def trials(self) -> np.ndarray:
        return self.chances.sum(axis=0) + self.failures

    def pooled(self, pool: np.ndarray, count: int) -> Evidence:
        """The evidence when all that have the same `pool` share one probability."""
        old = self.chances
        shape = (old.shape[0], count)
        chances = sp.csr_array((old.data, pool[old.indices], old.indptr), shape, copy=True)
        chances.sum_duplicates()
        return Evidence(chances, np.bincount(pool, self.failures, count), self.ties)

    def notes(self) -> list[str]:
        if not self.ties:
            return []
        return [
            "Actions that came at the same time as a neighbour's, and after none, do not count as "
            f"spread: {self.ties:,} of {self.chances.shape[0]:,}. Finer times would show who led."
        ]

    def explained(self, p: np.ndarray) -> np.ndarray:
        """The probability of each row of the log."""
        with np.errstate(divide="ignore"):
            return -np.expm1(self.chances @ np.log1p(-p))

    def log_likelihood(self, p: np.ndarray) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(self.explained(p)).sum() + xlog1py(self.failures, -p).sum())

    def successes(self, p: np.ndarray) -> np.ndarray:
        """The expected number of times that each passed an action on."""
        return p * ((1 / self.explained(p)) @ self.chances)

    def credit(self, p: np.ndarray) -> np.ndarray:
        """Each row of the log, shared among its possible causes by their probabilities."""
        return p * ((1 / (self.chances @ p)) @ self.chances)

    def fit(
        self,
        start: np.ndarray | None = None,
        iterations: int = ITERATIONS,
        progress: Progress = silent,
    ) -> np.ndarray:
        trials = self.trials
        p = (trials > self.failures).astype(np.float64) if start is None else start
        for turn in range(iterations):
            progress(turn / iterations, "Fitting the probabilities")
            p, before = np.minimum(self.successes(p) / np.maximum(trials, 1), 1), p
            if np.square(p - before).sum() < TOLERANCE:
                break
        return p


def read_log(graph: Graph) -> tuple[np.ndarray, Evidence]:
    """The arcs, and the evidence on each. The graph's own come first; then those from the outside
    node, numbered `node_count`, to each node that ever acts with no in-neighbour before it."""
    log, n = graph.actions, graph.node_count
    if log is None or not len(log):
        raise MissingInputError(
            "This method needs an action log: a table with the columns node, action and time. "
            f"Add one with {option('actions')}."
        )
    matrix = arc_matrix(graph)
    arcs, action_count = pairs_of(matrix), int(log.action[-1]) + 1
    bounds = np.searchsorted(log.action, np.arange(action_count + 1))
    scanned = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), bounds)
    count, room = 8 * len(log), 0
    while count > room:  # a scan that runs out of room tells how much it needs
        found, room = np.empty((count, 2), np.int64), count
        count, failures, is_tied = _scan(*scanned, log.node, log.time, found)
    found = found[:count]

    unprompted = np.bincount(found[:, 0], minlength=len(log)) == 0
    starters = np.unique(log.node[unprompted])
    rows = np.flatnonzero(np.isin(log.node, starters))
    outside = np.column_stack([rows, len(arcs) + np.searchsorted(starters, log.node[rows])])
    arcs = np.concatenate([arcs, np.column_stack([np.full(len(starters), n), starters])])
    found = np.concatenate([found, outside])
    cells = tuple(found.T.astype(np.int32))
    chances = sp.csr_array((np.ones(len(found)), cells), shape=(len(log), len(arcs)))
    missed = action_count - np.bincount(log.node)[starters]
    ties = int(np.count_nonzero(is_tied & unprompted))
    return arcs.astype(np.int32), Evidence(chances, np.append(failures, missed), ties)


@kernel
def _scan(
    starts: np.ndarray,
    targets: np.ndarray,
    bounds: np.ndarray,
    node: np.ndarray,
    time: np.ndarray,
    found: np.ndarray,
) -> tuple[int, np.ndarray, np.ndarray]:
    """List in `found` each (row of the log, arc that could have caused it), if there is room.

    Returns how many there are, each arc's failures, and which rows tie with an in-neighbour's. A
    tie is neither a chance nor a failure: a cause comes first.
    """
    latest_row = np.zeros(len(starts), np.int64)
    latest_row[:] = -1
    failures, count = np.zeros(len(targets), np.float64), 0
    is_tied = np.zeros(len(node), np.bool_)
    for action in range(len(bounds) - 1):
        for row in range(bounds[action], bounds[action + 1]):
            latest_row[node[row]] = row
        for row in range(bounds[action], bounds[action + 1]):
            for arc in range(starts[node[row]], starts[node[row] + 1]):
                other = latest_row[targets[arc]]
                if other < bounds[action]:
                    failures[arc] += 1
                elif time[row] == time[other]:
                    is_tied[other] = True
                elif time[row] < time[other]:
                    if count < len(found):
                        found[count, 0], found[count, 1] = other, arc
                    count += 1
    return count, failures, is_tied
