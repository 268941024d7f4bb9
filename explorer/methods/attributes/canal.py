"""CANAL: cut numbers into classes where the links change, then find the k worth a look."""

from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from explorer.algorithms.grouping import compacted
from explorer.errors import MissingInputError
from explorer.graph import Graph
from explorer.methods.attributes import CanalOptions
from explorer.methods.attributes.snap import drill_down, k_snap, kind_summary
from explorer.methods.node_attributes import (
    NEEDS_TABLE,
    Coded,
    coded,
    is_numeric,
    kinds_of,
    named,
    picking_note,
    recorded,
)
from explorer.methods.unlinked import with_stand_ins
from explorer.progress import Progress, stage, steps
from explorer.summaries.attribute_groups import Arcs, AttributeGroupSummary, relation_metrics
from explorer.summaries.contract import Exhibit
from explorer.summaries.supernodes import Value, value_text

_MOST_RANGES = 256
_MOST_CELLS = 64_000_000
_SPLITS_RANKED = 12


class Cutoff(NamedTuple):
    code: int
    """Of the least value above it."""
    rise: float
    """By what share Δ per group rose when the ranges on its two sides were merged."""


def summarize(graph: Graph, options: CanalOptions, progress: Progress) -> AttributeGroupSummary:
    titles, notes = _attributes(graph, options.attributes)
    columns, cut_rows = [], []
    for title, part in zip(titles, steps(stage(progress, 0, 0.5), len(titles)), strict=True):
        column = coded(graph, title)
        if is_numeric(graph, title):
            cuts = cutoffs(graph, column, options, part)
            cut_rows += [_cut_row(column, cut) for cut in cuts]
            column = _classes(column, [cut.code for cut in cuts])
        columns.append(column)
    arcs, kind = Arcs.of(graph, options.edge_types), kinds_of(columns, graph.node_count)
    scores, groups = {}, {}
    splits = islice(drill_down(arcs, kind), _SPLITS_RANKED + 1)
    for done, (group, found, few) in enumerate(splits):
        progress(0.5 + 0.25 * done / _SPLITS_RANKED, "Ranking the numbers of groups")
        k = max(len(found.sizes), 1)
        scores[k], groups[k] = relation_metrics(few, found, group, kind), group
    ranked = sorted(scores, key=lambda k: -scores[k]["interestingness"])
    k = options.k or ranked[0]
    group = groups[k] if k in groups else k_snap(arcs, kind, k, stage(progress, 0.75, 0.9))
    summary = kind_summary(graph, arcs, columns, kind, group, stage(progress, 0.9, 1))
    cut_table: Exhibit = {
        "title": "Cut-offs",
        "caption": "Where each number was cut, and how much the exceptions per group rose when "
        "the ranges on the two sides were merged.",
        "header": ["Attribute", "Last value below", "First value above", "Rise, %"],
        "rows": cut_rows,
    }
    return replace(
        summary,
        notes=notes,
        exhibits=(cut_table, *_ranking(scores, ranked), *summary.exhibits),
        options=recorded(columns) | {"k": k},
    )


def _attributes(graph: Graph, text: str | None) -> tuple[list[str], tuple[str, ...]]:
    numeric = [title for title in graph.attributes if is_numeric(graph, title)]
    if not numeric:
        raise MissingInputError(f"This method needs a numeric node attribute. {NEEDS_TABLE}")
    titles = named(graph, text) if text else []
    if set(titles) & set(numeric):
        return titles, ()
    best = max(numeric, key=lambda title: _dependence(graph, coded(graph, title)))
    if titles:
        return [best, *titles], (f"No numeric attribute was given, so {best} is cut into classes.",)
    return [best], (picking_note(graph, [best]),)


def _known(column: Coded) -> int:
    """The number of values. The code of a missing one comes after theirs."""
    return len(column.values) - (None in column.values[-1:])


def _by_rank(column: Coded, most: int) -> np.ndarray:
    """For each value, one of `most` ranges with about as many nodes each."""
    counts = np.bincount(column.codes, minlength=len(column.values))[: _known(column)]
    if len(counts) <= most:
        return np.arange(len(counts), dtype=np.int32)
    return compacted((np.cumsum(counts) - counts // 2 - 1) * most // counts.sum())


def _dependence(graph: Graph, column: Coded) -> float:
    """The information, in all, that the range at one end of an edge gives about the other end's."""
    own = np.append(_by_rank(column, 6), 6).astype(np.uint8)[column.codes]
    cells = np.repeat(7 * own, graph.degrees) + own[graph.indices]
    table = np.bincount(cells, minlength=49).reshape(7, 7)[:6, :6]
    expected = np.outer(table.sum(0), table.sum(0)) / max(table.sum(), 1)
    return float(table[table > 0] @ np.log(table[table > 0] / expected[table > 0]))


def cutoffs(graph: Graph, column: Coded, options: CanalOptions, progress: Progress) -> list[Cutoff]:
    """Merge the most alike adjacent ranges down to one, and keep the boundaries that matter."""
    n, classes, by_rise = graph.node_count, options.classes, options.cutoffs == "exceptions"
    range_of = _by_rank(column, int(np.clip(_MOST_CELLS // max(n, 1), 2 * classes, _MOST_RANGES)))
    count = int(range_of.max(initial=-1)) + 1
    firsts = np.searchsorted(range_of, np.arange(count)).tolist()
    group = np.append(range_of, count)[column.codes]  # the missing values are never merged
    sizes = np.bincount(group, minlength=count + (_known(column) < len(column.values)))
    matrix, kept, _ = with_stand_ins(graph.adjacency)
    group, touches = group[kept], np.zeros((len(sizes), len(kept)), bool)
    touches[np.repeat(group, graph.degrees[kept]), matrix.indices] = True
    near = list(touches)
    taking_part = np.array([np.bincount(group[own], minlength=len(sizes)) for own in near]).T
    merged: list[Cutoff] = []
    while len(firsts) > 1:
        progress(len(merged) / count, f"Merging ranges of {column.title}")
        share, before = _participation(taking_part, sizes)
        gaps = abs(np.diff(share, axis=0)).sum(1) if by_rise else _ward(taking_part, sizes)
        at = int(gaps[: len(firsts) - 1].argmin())
        group -= group > at
        near[at] |= near.pop(at + 1)
        taking_part[at] += taking_part[at + 1]
        sizes[at] += sizes[at + 1]
        sizes = np.delete(sizes, at + 1)
        taking_part = np.delete(np.delete(taking_part, at + 1, 0), at + 1, 1)
        taking_part[:, at] = np.bincount(group[near[at]], minlength=len(sizes))
        after = _participation(taking_part, sizes)[1]
        # From no exception at all, the rise is measured as if from one.
        merged.append(Cutoff(firsts.pop(at + 1), (after - before) / (before or 1 / len(sizes))))
    merged.reverse()  # of equal rises, the later merge parted larger ranges
    if by_rise:
        merged.sort(key=lambda cut: -cut.rise)
    return sorted(merged[: classes - 1])


def _ward(taking_part: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For adjacent groups, the squared error that merging adds to the shares that take part.

    Unlike a difference of participations, it does not take a small group's noise for a contrast.
    """
    steps = np.diff(taking_part / sizes[:, None], axis=0)
    return (steps**2).sum(1) / (1 / sizes[1:] + 1 / sizes[:-1])


def _participation(taking_part: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, float]:
    """Between every two groups; and Δ per group."""
    share = (taking_part + taking_part.T) / np.add.outer(sizes, sizes)
    exceptions = np.where(share > 0.5, sizes[:, None] - taking_part, taking_part)
    return share, float(exceptions.sum() / len(sizes))


def _cut_row(column: Coded, cut: Cutoff) -> list[str | float]:
    below, above = (value_text(column.values[code]) for code in (cut.code - 1, cut.code))
    return [column.title, below, above, round(100 * cut.rise, 1)]


def _classes(column: Coded, cuts: list[int]) -> Coded:
    known = _known(column)
    bounds, names = [0, *cuts, known] if known else [0], list[Value]()
    for low, high in pairwise(bounds):
        span = dict.fromkeys(value_text(column.values[code]) for code in (low, high - 1))
        names.append(f"{column.title} {' to '.join(span)}")
    codes = np.searchsorted(bounds[1:], column.codes, "right").astype(np.int32)
    return Coded(column.title, codes, [*names, None])


def _ranking(scores: dict[int, dict[str, float]], ranked: list[int]) -> tuple[Exhibit, Exhibit]:
    table: Exhibit = {
        "title": "Which number of groups is worth a look",
        "caption": "Interestingness is diversity × coverage ÷ (groups + strong links). Diversity "
        "counts the strong links between different kinds, and coverage the nodes in a strong link.",
        "header": ["Groups", "Interestingness", "Diversity", "Coverage, %", "Exceptions"],
        "rows": [
            [k, s["interestingness"], s["diversity"], round(100 * s["coverage"], 1), s["delta"]]
            for k, s in ((k, scores[k]) for k in ranked)
        ],
    }
    plot: Exhibit = {
        "title": "Interestingness by the number of groups",
        "caption": "Interestingness",
        "header": ["Groups", "Interestingness"],
        "rows": [[k, own["interestingness"]] for k, own in scores.items()],
        "plot": True,
    }
    return table, plot
