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
    rounds = np.array_split(heats, 2 * options.effort)
    for turn, part in enumerate(steps(stage(progress, 0.25, 1), len(rounds))):
        if turn:
            search.fuse(_OBJECTIVE, stage(part, 0, 0.2), listed=4)
        search.gather(_OBJECTIVE, rounds[turn], stage(part, 0.2 * bool(turn), 1), listed)
    return search.labels()
