"""CONDENSE: pool the candidates of several clusterings, and keep a short list of them."""

from dataclasses import replace
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from explorer.algorithms.louvain import louvain
from explorer.errors import UserError
from explorer.graph import Graph, graph_of_pairs
from explorer.methods.vog.condense import SOURCES, CondenseOptions
from explorer.methods.vog.condense.bigclam import bigclam
from explorer.methods.vog.condense.hyperbolic import hycom, hyperbolic_shapes
from explorer.methods.vog.condense.kcbc import kcbc
from explorer.methods.vog.condense.partitions import metis_parts, spectral_parts
from explorer.methods.vog.condense.step import Selection, step
from explorer.methods.vog.labelling import label
from explorer.methods.vog.slashburn import slashburn
from explorer.progress import Progress, stage, steps
from explorer.summaries.contract import Exhibit
from explorer.summaries.items import Items, Kind
from explorer.summaries.lists import Rows
from explorer.summaries.structures import StructureSummary
from explorer.summaries.structures.description_length import plain_bits

_NO_METIS = "METIS cannot run, as the package pymetis is not installed."
_PARTITIONS = {"louvain": louvain, "spectral": spectral_parts, "metis": metis_parts}


class Candidates(NamedTuple):
    items: Items
    thetas: np.ndarray
    prices: np.ndarray
    """The bits of each hyperbolic community; infinite for the other kinds."""
    sources: np.ndarray
    """Places in `SOURCES`."""


class Trial(NamedTuple):
    """One clustering on its own."""

    name: str
    clusters: int
    cut_short: bool
    candidates: Candidates
    selection: Selection
    loose_bits: float
    """VoG's bits if structures may be as sparse as they like."""


def summarize(graph: Graph, options: CondenseOptions, progress: Progress) -> StructureSummary:
    names = list(SOURCES) if options.sources == "all" else options.sources.split(",")
    trials, notes = [], []
    if "metis" in names and not find_spec("pymetis"):
        if names == ["metis"]:
            raise UserError(_NO_METIS)
        names.remove("metis")
        notes.append(_NO_METIS)
    for name, part in zip(names, steps(stage(progress, 0, 0.9), len(names)), strict=True):
        trials.append(_try(graph, name, options, _named(part, name)))
    trials.sort(key=lambda trial: trial.selection.vog_bits)
    items, *arrays = zip(*(trial.candidates for trial in trials), strict=True)
    pool = Candidates(Items.joined(items), *map(np.concatenate, arrays))
    selection = _select(graph, pool, stage(progress, 0.9, 0.97))
    notes += [
        f"{SOURCES[trial.name]} reached its budget, and may have missed smaller clusters."
        for trial in trials
        if trial.cut_short
    ]
    # STEP is greedy, so more to choose from can end worse.
    alone = min(trials, key=lambda trial: trial.selection.bits)
    if alone.selection.bits < selection.bits - 1e-6:
        pool, selection = alone.candidates, alone.selection
        notes.append(f"{SOURCES[alone.name]} alone beat the pool, so its structures are shown.")
    summary = _summary(graph, pool, selection, stage(progress, 0.97, 1))
    ranking = _ranking(trials, pool.sources[selection.chosen], sum(plain_bits(graph)))
    if len(trials) > 1 and len(trials[0].selection.chosen):
        notes.insert(0, _best_note(ranking))
    return replace(summary, notes=tuple(notes), exhibits=(ranking,))


def _best_note(ranking: Exhibit) -> str:
    rows, share = ranking["rows"], ranking["rows"][0][2]
    *others, last = (str(row[1]) for row in rows if row[2] == share)
    best = f"{last} explains this graph best: alone it takes"
    if others:
        best = f"{', '.join(others)} and {last} explain this graph equally well: each alone takes"
    return (
        f"Of the {len(rows)} clusterings, {best} {share:.0f}% of the bits. "
        "The scores rank them all."
    )


def _named(progress: Progress, source: str) -> Progress:
    return lambda done, doing: progress(done, f"{SOURCES[source]}: {doing.lower()}")


def clusters_of(
    graph: Graph, name: str, seed: int, progress: Progress
) -> tuple[Rows, np.ndarray | None, bool]:
    """The node sets, a mask of those around a hub, and whether a budget cut the search short."""
    if graph.edge_count == 0:
        return Rows.of([]), None, False
    if name == "slashburn":
        return *slashburn(graph), False
    if name != "hycom" and not graph.degrees.all():  # HyCoM's prices count every node
        linked = np.flatnonzero(graph.degrees).astype(np.int32)
        part = graph_of_pairs(np.searchsorted(linked, graph.edges), len(linked))
        sets, _, cut_short = clusters_of(part, name, seed, progress)
        return Rows(sets.indptr, linked[sets.indices]), None, cut_short
    if name == "bigclam":
        return bigclam(graph, progress), None, False
    if name in _PARTITIONS:
        labels = _PARTITIONS[name](graph, np.random.default_rng(seed), progress)
        return Rows.by_label(labels), None, False
    sets, cut_short = (hycom if name == "hycom" else kcbc)(graph, progress)
    return sets, None, cut_short


def _try(graph: Graph, name: str, options: CondenseOptions, progress: Progress) -> Trial:
    progress(0, "Clustering")
    sets, around_hub, cut_short = clusters_of(graph, name, options.seed, stage(progress, 0, 0.7))
    named = label(graph, sets, options.min_density, around_hub, stage(progress, 0.7, 0.75))
    curved, thetas, prices = hyperbolic_shapes(graph, sets, options.min_density)
    candidates = Candidates(
        Items.joined([named, curved]),
        np.append(np.zeros(len(named), np.int64), thetas),
        np.append(np.full(len(named), np.inf), prices),
        np.full(len(named) + len(curved), list(SOURCES).index(name)),
    )
    selection = _select(graph, candidates, stage(progress, 0.75, 0.85))
    loose = label(graph, sets, 0.0, around_hub, stage(progress, 0.85, 0.9))
    loose_bits = step(graph, loose, np.full(len(loose), np.inf), stage(progress, 0.9, 1)).vog_bits
    clusters = int(np.count_nonzero(sets.lengths > 1))
    return Trial(name, clusters, cut_short, candidates, selection, loose_bits)


def _select(graph: Graph, candidates: Candidates, progress: Progress) -> Selection:
    """STEP with and without the hyperbolic candidates, as a large one can shut out better ones."""
    items, prices = candidates.items, candidates.prices
    every, flat = (
        step(graph, items, prices, stage(progress, 0, 0.5)),
        np.flatnonzero(np.isinf(prices)),
    )
    if not every.discounts.any():
        return every
    without = step(graph, items.take(flat), prices[flat], stage(progress, 0.5, 1))
    return min(every, without._replace(chosen=flat[without.chosen]), key=lambda own: own.bits)


def _summary(
    graph: Graph, pool: Candidates, selection: Selection, progress: Progress
) -> StructureSummary:
    items, is_curved = pool.items.take(selection.chosen), selection.discounts > 0
    # Where earlier structures hold some of its pairs, the plain code may have been the shorter.
    items.kinds[(items.kinds == Kind.HYPERBOLIC) & ~is_curved] = Kind.NEAR_CLIQUE
    summary = StructureSummary.of(graph, items, progress)
    penalty, discount = float(selection.penalties.sum()), float(selection.discounts.sum())
    total, plain = summary.metrics["total_bits"], summary.metrics["plain_bits"]
    metrics = {
        "overlapping_edges": selection.overlapping_edges,
        "overlap_bits": penalty,
        "total_bits_with_overlap": total + penalty,
        "hyperbolic_communities": int(is_curved.sum()),
        "hyperbolic_bits_saved": discount,
        "condense_bits": total + penalty - discount,
        "condense_ratio": (total + penalty - discount) / plain,
    }
    columns = {
        "theta": pool.thetas[selection.chosen] * is_curved,
        "step_bits": summary.columns["bits_saved"] + selection.discounts - selection.penalties,
    }
    sources = tuple(list(SOURCES)[source] for source in pool.sources[selection.chosen])
    return replace(
        summary,
        metrics=summary.metrics | metrics,
        columns=summary.columns | columns,
        sources=sources,
    )


def _ranking(trials: list[Trial], sources: np.ndarray, plain: float) -> Exhibit:
    kept = dict(zip(SOURCES, np.bincount(sources, minlength=len(SOURCES)).tolist(), strict=True))
    return {
        "title": "The clusterings, best first",
        "caption": "Each on its own, as a percentage of the bits that the edges alone take: lower "
        "is better. “Bits” is VoG's measure; “CONDENSE's bits” adds the overlap penalty and codes "
        "hyperbolic communities as such; “At any density” lets sparse clusters count too.",
        "header": [
            *("Rank", "Clustering", "Bits, %", "CONDENSE's bits, %", "At any density, %"),
            *("Clusters", "Structures", "In this summary"),
        ],
        "rows": [
            [
                rank,
                SOURCES[name],
                *(round(100 * bits / plain, 2) for bits in (own.vog_bits, own.bits, loose_bits)),
                *(clusters, len(own.chosen), kept[name]),
            ]
            for rank, (name, clusters, _, _, own, loose_bits) in enumerate(trials, 1)
        ],
    }
