"""The smallest exact copy of a graph, as superedges and corrections."""

from __future__ import annotations

from functools import partial
from math import log2

import numpy as np

from explorer.graph import Graph
from explorer.methods.supernodes import LosslessOptions
from explorer.methods.supernodes.apxmdl import within_error
from explorer.methods.supernodes.navlakha import greedy, randomized
from explorer.methods.supernodes.objectives import ENTRIES, Objective
from explorer.methods.supernodes.search import Search
from explorer.progress import Progress, stage, steps
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import NO_PAIRS

# A group earns a trifle, so that a node which gains nothing from company stays alone.
_OBJECTIVE = Objective(ENTRIES, block_price=1.0, group_price=-0.01)
_STILL_GROWING = 0.05


def summarize(graph: Graph, options: LosslessOptions, progress: Progress) -> SupernodeSummary:
    searching = stage(progress, 0, 0.9)
    if options.strategy == "fast":
        labels, merges = _fast(graph, options, searching), NO_PAIRS
    elif options.strategy == "greedy":
        labels, merges = greedy(graph, searching)
    else:
        labels, merges = randomized(graph, options.seed, searching)
    store = partial(within_error, epsilon=options.epsilon) if options.epsilon else None
    return SupernodeSummary.of(
        graph, labels, "lossless", store=store, merges=merges, progress=stage(progress, 0.9, 1)
    )


def _fast(graph: Graph, options: LosslessOptions, progress: Progress) -> np.ndarray:
    progress(0, "Finding nodes with shared neighbours")
    search = Search(graph, options.seed)
    search.pair_up(_OBJECTIVE, 2 if search.is_large else 3, stage(progress, 0, 0.25))
    # A visit costs more than a few further applicants, unless each is a wait for memory.
    listed = 2 if search.is_large else 4
    # The more partners there are to choose from, the longer it takes to try the good ones.
    useful = 1.5 + 1.3 * log2(search.mean_degree) + 1.5 * log2(max(search.work / 600_000, 1))
    sweeps = search.sweeps(4, int(np.clip(useful, 3, 14)))
    heats = np.linspace(0.15, -0.03, sweeps * options.effort).clip(0)
    first, *rounds = np.array_split(heats, max(sweeps // 3, 2) * options.effort)
    first_part, *parts = steps(stage(progress, 0.25, 0.85), 1 + len(rounds))
    search.gather(_OBJECTIVE, first, first_part, listed)
    fused = [_round(search, own, listed, part) for own, part in zip(rounds, parts, strict=True)]
    # Around hubs, groups grow large, and only by merging whole. That takes more rounds.
    if fused[0] > _STILL_GROWING:
        spare = search.sweeps(sweeps, sweeps + 4) - sweeps
        for part in steps(stage(progress, 0.85, 1), spare // 2):
            _round(search, np.array([0.1, 0]), listed, part)
    return search.labels()


def _round(search: Search, heats: np.ndarray, listed: int, progress: Progress) -> float:
    """Merge groups, and then move units. Gives the share of the groups that the merges took."""
    before = search.count
    search.fuse(_OBJECTIVE, stage(progress, 0, 0.2), listed=4)
    share = 1 - search.count / max(before, 1)
    search.gather(_OBJECTIVE, heats, stage(progress, 0.2, 1), listed)
    return share
