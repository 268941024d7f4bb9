"""The kinds of node, and their links as expected over all the graphs that may be the true one."""

from dataclasses import replace

import numpy as np

from explorer.graph import Graph
from explorer.methods.group_statistics import ProbabilisticOptions
from explorer.methods.node_attributes import chosen, group_values, kinds_of, recorded
from explorer.progress import Progress, stage
from explorer.summaries.contract import Exhibit
from explorer.summaries.expected import ExpectedSummary, edge_chances

_LISTED = 25


def summarize(graph: Graph, options: ProbabilisticOptions, progress: Progress) -> ExpectedSummary:
    progress(0, "Reading the probabilities")
    remarks = edge_chances(graph).notes
    columns, notes = chosen(graph, options.attributes)
    summary = ExpectedSummary.of(
        graph,
        kinds_of(columns, graph.node_count),
        "uniform",
        rank_by=lambda groups: groups.sizes,
        progress=stage(progress, 0.2, 0.6),
    )
    values = group_values(columns, summary.items)
    summary = replace(summary, values=values, notes=notes + remarks, options=recorded(columns))
    progress(0.6, "Working out the expected links")
    titles = tuple(map(summary.kind_title, range(len(summary.items))))
    return replace(summary.scored(), titles=titles, exhibits=(_main_links(summary, titles),))


def _main_links(summary: ExpectedSummary, titles: tuple[str, ...]) -> Exhibit:
    found = summary.expected
    rows: list[list[str | float]] = []
    for row in np.argsort(-found.edges, kind="stable")[:_LISTED]:
        p, q, possible = summary.blocks[row].tolist()
        numbers = found.edges[row], found.variance[row] ** 0.5, 100 * summary.participation[row]
        names = (f"#{item + 1} {titles[item]}" for item in (p, q))
        rows.append([*names, possible, *(round(float(value), 2) for value in numbers)])
    return {
        "title": "The main links between groups",
        "caption": "Edges that may exist, and how many are expected, give or take one standard "
        "deviation. Participation is the expected share of the two groups' nodes that have a "
        "neighbour in the other.",
        "header": ["First group", "Second group", "Possible", "Expected", "±", "Participation, %"],
        "rows": rows,
    }
