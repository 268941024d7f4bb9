"""SPINE: fit a probability to every arc, then keep the arcs that the likelihood needs most."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.special import xlog1py

from explorer.compiled import parallel_map
from explorer.graph import Graph
from explorer.methods.influence import SpineOptions
from explorer.methods.influence.cascades import Evidence, read_log
from explorer.methods.influence.selection import add_by_gain, cover
from explorer.progress import Progress, stage
from explorer.summaries.arcs.backbone import BackboneSummary
from explorer.summaries.contract import Exhibit
from explorer.summaries.items import Items, Kind

DEFAULT_GAIN = 0.9
CURVE_POINTS = 16
NEGLIGIBLE = 1e-12
"""EM drives useless arcs towards 0, but never there."""


def spine(graph: Graph, options: SpineOptions, progress: Progress) -> BackboneSummary:
    progress(0, "Reading the log")
    arcs, evidence = read_log(graph)
    # An arc that could have caused nothing has the probability 0, whatever else is kept.
    arc_count = int(np.count_nonzero(arcs[:, 0] < graph.node_count))
    some = np.flatnonzero(evidence.chances.sum(axis=0))
    arcs = arcs[some]
    evidence = Evidence(evidence.chances[:, some], evidence.failures[some], evidence.ties)
    p = evidence.fit(progress=stage(progress, 0.1, 0.6))
    progress(0.6, "Choosing links")
    is_outside = arcs[:, 0] == graph.node_count
    base, others, order, gains = _select(evidence, p, is_outside)
    needed, total = int((base & ~is_outside).sum()), np.append(0, np.cumsum(gains))
    wanted = options.links or needed + int(np.searchsorted(total, DEFAULT_GAIN * total[-1]))
    extra = int(np.clip(wanted - needed, 0, len(order)))
    notes = evidence.notes()
    if wanted < needed:
        notes.append(f"Explaining every action takes {needed:,} links, so more were kept.")
    if wanted > needed + extra:
        notes.append(f"Only {needed + extra:,} links raise the likelihood, so no more were kept.")

    def keeping(added: np.ndarray) -> np.ndarray:
        sparse = p * base
        sparse[added] = p[added]
        return sparse

    def likelihood_with(added: np.ndarray) -> float:
        return evidence.log_likelihood(keeping(added))

    ways = [
        order,
        others[np.argsort(-p[others], kind="stable")],
        np.random.default_rng(options.seed).permutation(others),
    ]
    counts = np.union1d(np.linspace(0, len(order), CURVE_POINTS).astype(int), [extra]).tolist()
    curve = {}
    for turn, count in enumerate(counts):
        progress(0.75 + 0.2 * turn / len(counts), "Comparing with other choices of links")
        curve[count] = parallel_map(likelihood_with, [way[:count] for way in ways])
    kept = keeping(order[:extra])
    credit = evidence.credit(kept)
    metrics = {
        "log_likelihood": curve[extra][0],
        "most_probable_log_likelihood": curve[extra][1],
        "random_log_likelihood": curve[extra][2],
        "base_log_likelihood": curve[0][0],
        "best_log_likelihood": curve[len(order)][0],
        "full_log_likelihood": evidence.log_likelihood(p),
        "gain_share": float(total[extra] / total[-1]) if len(order) else 1.0,
        "caused_share": float(credit[~is_outside].sum() / credit.sum()),
        "arcs": arc_count,
        "arcs_kept": needed + extra,
        "arcs_needed": needed,
        "outside_arcs": int(is_outside.sum()),
    }
    exhibit = Exhibit(
        title="Likelihood of the log, against links kept",
        caption="Log-likelihood (higher is better)",
        header=["Links kept", "SPINE", "Most probable links", "Random links"],
        rows=[[needed + count, *scores] for count, scores in curve.items()],
        plot=True,
    )
    summary = _backbone(graph, arcs, kept, credit)
    chosen = {"links": wanted} if wanted else {}
    return replace(
        summary, metrics=metrics, notes=tuple(notes), exhibits=(exhibit,), options=chosen
    )


def _select(evidence: Evidence, p: np.ndarray, is_outside: np.ndarray) -> tuple[np.ndarray, ...]:
    """A mask of the arcs that make the likelihood finite; the other possible arcs; and of these,
    the ones worth adding, in order, with their gains."""
    by_arc = evidence.chances.tocsc()
    columns = by_arc.indptr.astype(np.int64), by_arc.indices.astype(np.int64)
    possible = np.flatnonzero(p > NEGLIGIBLE)
    # A node's outside arc cannot be spared and explains all its actions, so it wins any tie.
    preferred = possible[np.lexsort((-p[possible], ~is_outside[possible]))]
    base = cover(*columns, preferred, by_arc.shape[0])
    others = possible[~base[possible]]
    cost, explained = -xlog1py(evidence.failures, -p), evidence.explained(p * base)
    return base, others, *add_by_gain(*columns, others, p, cost, explained)


def _backbone(graph: Graph, arcs: np.ndarray, p: np.ndarray, credit: np.ndarray) -> BackboneSummary:
    n, outside = graph.node_count, np.zeros(graph.node_count)
    is_outside = arcs[:, 0] == n
    outside[arcs[is_outside, 1]] = p[is_outside]
    rows = np.flatnonzero((p > 0) & ~is_outside)
    sources, owner = np.unique(arcs[rows, 0], return_inverse=True)
    columns = {
        "links": np.bincount(owner),
        "reach": np.bincount(owner, p[rows]),
        "caused": np.bincount(owner, credit[rows]),
    }
    ranked = np.argsort(-columns["caused"], kind="stable")
    item = np.argsort(ranked)[owner]
    order = np.lexsort((-p[rows], item))
    rows, item = rows[order], item[order]
    followers = np.split(arcs[rows, 1], np.cumsum(columns["links"][ranked]))
    parts = zip(sources[ranked].tolist(), followers, strict=False)
    return BackboneSummary(
        graph=graph,
        items=Items.from_parts((Kind.INFLUENCER, [[source], own]) for source, own in parts),
        columns={key: values[ranked] for key, values in columns.items()},
        metrics={},
        arcs=arcs[rows],
        arc_item=item.astype(np.int32),
        arc_type=np.full(len(rows), -1, np.int32),
        strength=p[rows],
        outside=outside,
    )
