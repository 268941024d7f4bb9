"""CSI: one probability for each pair of communities, on the best cut through a hierarchy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlog1py, xlogy

from explorer.graph import Graph
from explorer.methods.influence import CsiOptions
from explorer.methods.influence.cascades import Evidence, read_log
from explorer.methods.influence.hierarchy import bisect_recursively
from explorer.progress import Progress, stage
from explorer.summaries.communities import CommunitySummary
from explorer.summaries.contract import Exhibit
from explorer.summaries.items import Items, Kind

LEAVES = 48
LISTED_PAIRS = 20


class Cut(NamedTuple):
    """k communities. Probabilities are a flat table of k + 1 by k, whose last row is the outside
    node's, and then one for the arcs of nodes that never act, which is 0."""

    group: np.ndarray
    """Each leaf's community."""
    p: np.ndarray
    log_likelihood: float
    bic: float


def csi(graph: Graph, options: CsiOptions, progress: Progress) -> CommunitySummary:
    progress(0, "Reading the log")
    arcs, evidence = read_log(graph)
    assert graph.actions is not None
    actors = np.unique(graph.actions.node)
    leaves, leaf = np.unique(
        bisect_recursively(
            graph.adjacency[actors][:, actors].astype(np.float64),
            max(LEAVES, options.communities or 0),
            np.random.default_rng(options.seed),
            stage(progress, 0.05, 0.3),
        ),
        return_inverse=True,
    )
    count = len(leaves)
    place = np.full(graph.node_count + 1, -1)
    place[actors], place[-1] = leaf, count
    ends = place[arcs]
    pool = np.where(ends.min(axis=1) < 0, (count + 1) * count, ends[:, 0] * count + ends[:, 1])
    evidence = evidence.pooled(pool, _table_size(count))

    cuts = {}
    for k, cut in _cuts(evidence, leaves.tolist()):
        progress(0.3 + 0.65 * (1 - k / count), f"Fitting {k} communities")
        cuts[k] = cut
    k = min(options.communities or min(cuts, key=lambda k: (cuts[k].bic, k)), count)
    merged = _merging(cuts[k].group)
    credit = evidence.pooled(merged, _table_size(k)).credit(cuts[k].p)
    tables = (cuts[k].p, np.bincount(merged[pool], minlength=_table_size(k)), credit)
    summary = _communities(
        graph, actors, cuts[k].group[leaf], *(table[: k * k].reshape(k, k) for table in tables)
    )
    spread = summary.caused.sum()
    notes = evidence.notes()
    if k < (options.communities or 0):
        notes.append(f"Only {k:,} nodes act, so there are no more communities than that.")
    if idle := graph.node_count - len(actors):
        notes.append(f"Nodes that never act are in no community: {idle:,}.")
    return replace(
        summary,
        metrics={
            "communities": k,
            "log_likelihood": cuts[k].log_likelihood,
            "one_community_log_likelihood": cuts[1].log_likelihood,
            "bic": cuts[k].bic,
            "caused_share": float(spread / credit.sum()),
            "crossing_share": float(1 - summary.caused.trace() / spread) if spread else 0.0,
        },
        notes=tuple(notes),
        options={"communities": options.communities or k},
        exhibits=(_pairs_exhibit(summary), _bic_exhibit(cuts, 3 * k + 4)),
    )


def _table_size(k: int) -> int:
    return (k + 1) * k + 1


def _merging(group: np.ndarray) -> np.ndarray:
    """Where each entry of a table goes when its communities are merged into these groups."""
    k = int(group.max()) + 1
    return np.append(np.add.outer(np.append(group, k) * k, group), (k + 1) * k)


def _cuts(evidence: Evidence, names: list[int]) -> Iterator[tuple[int, Cut]]:
    """The cuts from the leaves up to the root. `names` are places in the hierarchy, ascending."""
    group, penalty = np.arange(len(names)), np.log(evidence.trials[:-1].sum())
    p = evidence.fit()
    while True:
        k, likelihood = len(names), evidence.log_likelihood(p)
        yield k, Cut(group, p, likelihood, float(k * k * penalty - 2 * likelihood))
        if k == 1:
            return
        # Merges are compared with the expected successes held fixed; only the best is refitted.
        successes, trials = evidence.successes(p), evidence.trials
        candidates = []
        for parent in (name // 2 for name in names if name % 2 and name - 1 in names):
            renamed = [parent if name // 2 == parent else name for name in names]
            fewer, into = np.unique(renamed, return_inverse=True)
            pool = _merging(into)
            won, tried = np.bincount(pool, successes), np.bincount(pool, trials)
            start = np.minimum(won / np.maximum(tried, 1), 1)
            lost = np.where(start < 1, tried - won, 0)
            score = (xlogy(won[start > 0], start[start > 0])).sum() + xlog1py(lost, -start).sum()
            candidates.append((score, fewer.tolist(), into, start))
        _, names, into, start = max(candidates, key=lambda candidate: candidate[0])
        evidence = evidence.pooled(_merging(into), _table_size(k - 1))
        group, p = into[group], evidence.fit(start)


def _communities(
    graph: Graph,
    actors: np.ndarray,
    group: np.ndarray,
    influence: np.ndarray,
    arc_counts: np.ndarray,
    caused: np.ndarray,
) -> CommunitySummary:
    ranked = np.argsort(-caused.sum(axis=1), kind="stable")
    items = Items.from_parts((Kind.COMMUNITY, [actors[group == own]]) for own in ranked)
    tables = (table[np.ix_(ranked, ranked)] for table in (influence, arc_counts, caused))
    return CommunitySummary.of(graph, items, *tables)


def _pairs_exhibit(summary: CommunitySummary) -> Exhibit:
    pairs = np.argwhere(summary.arc_counts)
    pairs = pairs[np.argsort(-summary.caused[*pairs.T], kind="stable")[:LISTED_PAIRS]]
    tables = (
        summary.influence.round(6),
        summary.link_density,
        summary.arc_counts,
        summary.caused.round(),
    )
    return Exhibit(
        title="Influence beside link density",
        caption="The pairs that pass on most actions. Many links need not mean strong influence.",
        header=["From, to", "Influence", "Link density", "Links", "Actions caused"],
        rows=[[f"#{p + 1} → #{q + 1}", *(float(t[p, q]) for t in tables)] for p, q in pairs],
    )


def _bic_exhibit(cuts: dict[int, Cut], most: int) -> Exhibit:
    return Exhibit(
        title="How many communities the log supports",
        caption="BIC (lower is better)",
        header=["Communities", "BIC"],
        rows=[[k, cuts[k].bic] for k in sorted(cuts)[:most]],
        plot=True,
    )
