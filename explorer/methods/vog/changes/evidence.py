"""Which edges rose or fell, and how unlikely it is that so many of one structure's would."""

import numpy as np
from scipy.special import rel_entr, xlogy

SIGMAS, FACTOR = 2.0, 2.0
"""An edge with rows on both sides has changed if it is this far from its share, in both ways."""
TAIL = 0.03
"""About the chance of that, in one direction."""


class EdgeChanges:
    """An edge's chance to rise or fall is that of the other edges with about as many rows. In a
    log it is no less than if its rows fell on the two sides at random."""

    def __init__(self, before: np.ndarray, after: np.ndarray) -> None:
        self.before, self.after, rows = before, after, before + after
        # The later period's share of the rows, which neither a flood nor a crowd of singles sways.
        say = np.log2(1 + rows)
        share = (np.sum(say * after / np.maximum(rows, 1)) + 1) / (say.sum() + 2)
        ahead = (after - share * rows) / np.sqrt(np.maximum(rows, 1) * share * (1 - share))
        late, early = after / share, before / (1 - share)
        rises = (late > FACTOR * early) & ((before == 0) | (ahead > SIGMAS))
        falls = (early > FACTOR * late) & ((after == 0) | (ahead < -SIGMAS))
        self.moved = np.array([rises, falls])
        self.size = np.log2(np.maximum(np.maximum(before, after), 1)).astype(np.int64)
        self.totals = self._tally(np.arange(len(rows)))
        self.least = np.zeros((2, len(rows)))
        if not _are_states(before, after):
            for way, side in enumerate((share, 1 - share)):
                self.least[way] = side**rows + TAIL * (rows > 2)

    def _tally(self, edges: np.ndarray) -> np.ndarray:
        """By size: the edges that rose, those that fell, and all."""
        counted = (*self.moved[:, edges], None)
        return np.array([np.bincount(self.size[edges], which, 64) for which in counted], float)

    def chances(self, edges: np.ndarray, leave_out: bool = True) -> np.ndarray:
        """For each of these edges, to rise and to fall."""
        others = self.totals - leave_out * self._tally(edges)
        overall = (others[:2].sum(1, keepdims=True) + 0.5) / (others[2].sum() + 1.5)
        by_size = (others[:2] + 2 * overall) / (others[2] + 2)
        return np.maximum(by_size[:, self.size[edges]], self.least[:, edges]).clip(1e-9, 1 - 1e-9)

    def bits(self, edges: np.ndarray) -> float:
        """The likelihood ratio of their own rates of rising and of falling to those chances."""
        total = 0.0
        for moved, chance in zip(self.moved[:, edges], self.chances(edges), strict=True):
            if moved.sum() > chance.sum():
                rate = moved.mean()
                own = len(edges) * (xlogy(rate, rate) + xlogy(1 - rate, 1 - rate))
                total += max(own - np.log(np.where(moved, chance, 1 - chance)).sum(), 0)
        return float(total / np.log(2) - np.log2(len(edges) + 1) / 2)

    def star_guesses(self, ends: np.ndarray, node_count: int) -> np.ndarray:
        """For each node, about the bits of all its edges."""

        def at_nodes(values: np.ndarray) -> np.ndarray:
            return np.bincount(ends.ravel(), values.repeat(2), node_count)

        degree, guess = at_nodes(np.ones(len(ends))).clip(1), np.zeros(node_count)
        for moved, chance in zip(
            self.moved, self.chances(np.arange(len(ends)), False), strict=True
        ):
            rate, usual = at_nodes(moved) / degree, (at_nodes(chance) / degree).clip(1e-9, 1 - 1e-9)
            guess += (
                (rate > usual) * degree * (rel_entr(rate, usual) + rel_entr(1 - rate, 1 - usual))
            )
        return guess / np.log(2)


def _are_states(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether the sides agree far better than two samples of events could, as two lists of who
    knows whom do. Then an edge that comes or goes is news, however few its rows."""
    rows = before + after
    few = (rows == 2) | (rows == 4)
    return bool(few.sum() >= 10 and (before == after)[few].mean() > 0.8)
