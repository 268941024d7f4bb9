"""The rows of a graph that has times."""

import numpy as np

from explorer.answers import kept
from explorer.errors import MissingInputError
from explorer.graph.model import Graph
from explorer.graph.rows import Rows
from explorer.options import option


def timed_rows(graph: Graph, purpose: str) -> tuple[Rows, np.ndarray]:
    """The rows and their times, or a message that says what needs them."""
    if graph.rows is None or graph.rows.time is None:
        raise MissingInputError(
            f"{purpose} need rows with times, and {graph.name} has none. If a column holds them, "
            f"name it with {option('time')}."
        )
    return graph.rows, graph.rows.time


def in_time_order(time: np.ndarray) -> np.ndarray:
    """The order that sorts these times, with the missing ones last. Most logs are in it already."""
    return np.arange(len(time)) if (time[1:] >= time[:-1]).all() else np.argsort(time)


@kept
def span_of_rows(graph: Graph) -> tuple[float, float] | None:
    """The first and the last time, if there are two."""
    if graph.rows is None or graph.rows.time is None or not len(graph.rows.time):
        return None
    first, last = np.fmin.reduce(graph.rows.time), np.fmax.reduce(graph.rows.time)
    return (float(first), float(last)) if first < last else None
