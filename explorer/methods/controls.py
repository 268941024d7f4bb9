"""Running a summary's method again: on a rewired graph, and with other seeds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.graph.rewiring import rewired
from explorer.methods.registry import METHODS, method_named, run_method
from explorer.options import option
from explorer.progress import Progress, silent, stage, steps
from explorer.summaries.base import Summary
from explorer.summaries.findings.returns import Returns, came_back
from explorer.summaries.inquiry import Chance

MOST_RERUNS = 100


def check_request(method: str, chance: bool, reruns: int) -> None:
    """Before the work, not after it."""
    if chance and not method_named(method).ratio:
        names = ", ".join(name for name, other in METHODS.items() if other.ratio)
        raise UserError(
            f"{method} has no ratio to set beside chance. {option('chance').capitalize()} "
            f"suits: {names}."
        )
    if not isinstance(reruns, int) or not 0 <= reruns <= MOST_RERUNS:
        raise UserError(
            f"{option('reruns').capitalize()} cannot be {reruns!r}: it should be a whole number "
            f"from 0 to {MOST_RERUNS}."
        )


def run_with_controls(
    graph: Graph,
    method: str,
    options: Mapping[str, Any],
    chance: bool = False,
    reruns: int = 0,
    progress: Progress = silent,
) -> Summary:
    check_request(method, chance, reruns)
    share = 1 / (1 + chance + reruns)
    summary = run_method(graph, method, options, stage(progress, 0, share))
    if chance:
        summary = summary.with_chance(by_chance(summary, stage(progress, share, 2 * share)))
    if reruns:
        rest = stage(progress, share * (1 + chance), 1)
        summary = summary.with_returns(count_returns(summary, reruns, rest))
    return summary


def by_chance(summary: Summary, progress: Progress = silent) -> Chance:
    """What the same run scores on a graph with the same degrees and sides, and nothing else."""
    graph = rewired(summary.graph, summary.seed, stage(progress, 0, 0.4))
    options = summary.options | {"seed": summary.seed}
    other = run_method(graph, summary.method, options, stage(progress, 0.4, 1))
    ratio = other.metrics[method_named(summary.method).ratio]
    return Chance(float(ratio), other.headlines()[0].value)


def count_returns(summary: Summary, runs: int, progress: Progress = silent) -> Returns:
    """Over runs with the seeds that follow the summary's."""
    if summary.IS_DETACHED:
        raise UserError("This summary keeps no members, so there are none that could come back.")
    graph, items = summary.graph, summary.items
    counts = np.zeros(len(items), np.int32), np.zeros(len(items.members), np.int32)
    for run, part in enumerate(steps(progress, runs), 1):
        options = summary.options | {"seed": (summary.seed + run) % 2**32}
        other = run_method(graph, summary.method, options, part)
        back = came_back(items, summary.in_core, other.items, other.in_core, graph.node_count)
        for count, is_back in zip(counts, back, strict=True):
            count += is_back
    return Returns(runs, *counts)
