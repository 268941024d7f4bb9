"""VoG from end to end: search, select, rank and score."""

import numpy as np

from explorer.graph import Graph
from explorer.methods.vog import VogOptions
from explorer.methods.vog.selection import best_first
from explorer.progress import Progress
from explorer.summaries.items import Items, Kind
from explorer.summaries.structures import StructureSummary


def summarize(graph: Graph, options: VogOptions, progress: Progress) -> StructureSummary:
    hubs = np.flatnonzero(graph.degrees >= 5)
    stars = Items.from_parts((Kind.STAR, [[hub], graph.neighbours(hub)]) for hub in hubs)
    return StructureSummary.of(graph, best_first(graph, stars), progress)
