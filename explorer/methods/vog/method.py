"""VoG from end to end: search, select, rank and score."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer.graph import Graph
from explorer.methods.vog import VogOptions
from explorer.methods.vog.labelling import label
from explorer.methods.vog.selection import best_first_summary, greedy_n_forget
from explorer.methods.vog.slashburn import slashburn
from explorer.methods.vog.thorough import Search, attempt_count
from explorer.progress import Progress, stage, steps
from explorer.summaries.items import Items
from explorer.summaries.structures import StructureSummary

_MANY = 30
_LEAST_JOINT_SAVING = 0.02
"""The share of the bits that it takes to keep structures that do not pay at their own turn."""


def summarize(graph: Graph, options: VogOptions, progress: Progress) -> StructureSummary:
    if options.search == "slashburn":
        return _as_published(graph, options, progress)
    return min(_attempts(graph, options, progress), key=lambda s: s.metrics["total_bits"])


def _attempts(graph: Graph, options: VogOptions, progress: Progress) -> Iterator[StructureSummary]:
    search = Search(graph, options.min_density, options.seed)
    for part in steps(progress, attempt_count(graph, options.effort)):
        candidates = search.attempt(stage(part, 0, 0.82))
        summary = best_first_summary(
            graph, candidates, options.selection != "greedy", stage(part, 0.85, 1)
        )
        kept = len(summary.items)
        is_most_dropped = len(candidates) - kept > max(kept, _MANY)
        if options.selection == "top-k":
            summary = StructureSummary.of(graph, _cut(summary.items, options))
        yield _together(graph, candidates, summary) if is_most_dropped else summary


def _together(graph: Graph, candidates: Items, greedy: StructureSummary) -> StructureSummary:
    """Each of many like structures makes the next cheaper, so all may pay where none does alone."""
    every = best_first_summary(graph, candidates, keep_all=True)
    count = int(np.cumsum(every.columns["bits_saved"]).argmax()) + 1
    summary = StructureSummary.of(graph, every.items.take(np.arange(count)))
    if summary.metrics["vog_ratio"] > greedy.metrics["vog_ratio"] - _LEAST_JOINT_SAVING:
        return greedy
    note = "Some of these structures save bits only together, so a few show a loss of their own."
    return replace(summary, notes=(note,))


def _as_published(graph: Graph, options: VogOptions, progress: Progress) -> StructureSummary:
    progress(0.0, "Removing hubs")
    node_sets, around_hub = slashburn(graph)
    items = label(graph, node_sets, options.min_density, around_hub, stage(progress, 0.1, 0.5))
    if options.selection == "greedy":
        items = greedy_n_forget(graph, items, stage(progress, 0.5, 0.7))
    keep_all = options.selection != "greedy"
    return best_first_summary(graph, _cut(items, options), keep_all, stage(progress, 0.7, 1))


def _cut(items: Items, options: VogOptions) -> Items:
    if options.selection != "top-k":
        return items
    return items.take(np.arange(min(options.top_k, len(items))))
