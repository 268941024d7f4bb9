"""From what size VoG works in batches, which threads can share."""

from explorer.graph import Graph

LEAST_EDGES = 250_000


def in_batches(graph: Graph) -> bool:
    """It never depends on the number of threads, as the result does depend on it."""
    return graph.edge_count >= LEAST_EDGES
