"""Move nodes to the groups whose mean weights fit them best, since a merge is never undone."""

import numpy as np
import scipy.sparse as sp

from explorer.progress import Progress

MOST_GROUPS = 1000
_SWEEPS = 24
_CELLS = 2_000_000
"""Of nodes × groups, at a time."""


class _Fit:
    def __init__(self, weights: sp.csr_array, group: np.ndarray, side: np.ndarray) -> None:
        n, self.group, self.sizes = len(group), group, np.bincount(group)
        members = sp.csr_array((np.ones(n), group, np.arange(n + 1)), (n, len(self.sizes)))
        self.side_of_group = np.zeros(len(self.sizes), np.int32)
        self.side_of_group[group] = side
        self.ties = weights @ members
        sums = (members.T @ self.ties).toarray()
        self.means = sums / np.maximum(np.outer(self.sizes, self.sizes) - np.diag(self.sizes), 1)
        self.explained = float((sums * self.means).sum())

    def best_groups(self, nodes: np.ndarray) -> np.ndarray:
        """For each node, were the means and all the other nodes to stay as they are."""
        squares, own = self.means**2, self.group[nodes]
        cost = (squares @ self.sizes - squares)[own] - 2 * (self.ties[nodes] @ self.means)
        cost[np.arange(len(nodes)), own] -= 1e-9  # a tie moves nothing
        cost[self.side_of_group[own, None] != self.side_of_group] = np.inf
        return cost.round(11).argmin(1)


def moved(
    weights: sp.csr_array,
    group: np.ndarray,
    side: np.ndarray,
    may_move: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """A partition into as many groups, with no more error."""
    fit, share, movable = _Fit(weights, group, side), 0.6, np.flatnonzero(may_move)
    for sweep in range(_SWEEPS):
        progress(sweep / _SWEEPS, "Moving nodes to the groups that fit them best")
        # Linked nodes that move at once may undo each other's gain, so only some do.
        nodes, group = movable[rng.random(len(movable)) < share], fit.group.copy()
        for part in np.array_split(nodes, 1 + len(nodes) * len(fit.sizes) // _CELLS):
            group[part] = fit.best_groups(part)
        while (is_empty := np.bincount(group, minlength=len(fit.sizes)) == 0).any():
            group = np.where(is_empty[fit.group], fit.group, group)
        if np.array_equal(group, fit.group):
            continue
        if (other := _Fit(weights, group, side)).explained > fit.explained:
            fit = other
        else:
            share /= 2
    return fit.group
