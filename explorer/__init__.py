"""See what is in a large graph: `summarize(load("edges.csv"), "vog")`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.errors import UserError
from explorer.progress import Progress, silent
from explorer.summaries import exporter

if TYPE_CHECKING:
    from collections.abc import Iterable
    from concurrent.futures import Executor

    from explorer.batches.results import Batch
    from explorer.graph import Graph
    from explorer.summaries.base import Summary

__all__ = ["UserError", "batch", "load", "open_summary", "rebuild", "show", "summarize"]

# The imports inside the functions keep numpy and numba out of `graph-explorer --help`.


def load(source: Any, /, **options: Any) -> Graph:
    """Read a graph. A file that could mean two things raises `UserError`, and names the fix.

    Args:
        source: A path, a sample's name such as "sample:karate", a networkx graph, a sparse matrix,
            a pandas or polars data frame, an Arrow table or an m × 2 array. Or a log of any size:
            a folder or pattern of CSV or Parquet files, or a Dask data frame (docs/large.md).
        options: The reading, narrowing and limit flags of the command line, as keywords. `nodes`
            and `actions` take a data frame as well as a path.

    >>> graph = explorer.load("sample:karate", k_core=4)
    >>> graph.node_count, graph.edge_count
    (10, 25)
    """
    from explorer.readers.load import read

    return read(source, options).graph


def summarize(
    graph: Any,
    method: str = "vog",
    *,
    chance: bool = False,
    reruns: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Summary:
    """Summarize a graph. A mistake raises `UserError`.

    Args:
        graph: A graph, or anything that `load` takes.
        method: A name that `graph-explorer methods` lists.
        chance: Whether to run it on a copy rewired at random too, for `metrics["chance_ratio"]`.
        reruns: How many other seeds to try, for the column `returns` of items and members.
        progress: Called with the share done and the name of the step.
        options: The method's options, and `seed`. For `changes`, `before` is an earlier graph, or
            anything that `load` takes.

    >>> explorer.summarize("sample:karate", "s2l", k=4)
    <s2l summary of karate.csv: 4 supernodes>
    """
    from explorer.graph import Graph
    from explorer.graph.periods import with_earlier
    from explorer.methods.controls import run_with_controls

    graph = graph if isinstance(graph, Graph) else load(graph)
    if (before := options.pop("before", None)) is not None:
        graph = with_earlier(graph, before if isinstance(before, Graph) else load(before))
    return run_with_controls(graph, method, options, chance, reruns, progress)


def batch(
    files: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Batch:
    """Summarize many files, periods, methods or seeds, and write them with one index page.

    Finished work is skipped. A mistake in the options raises `UserError`; a bad input does not, and
    is among the `failures` of what this returns.

    Args:
        files: Paths, or samples' names.
        out: The folder for the results.
        executor: Any of `concurrent.futures`, or a Dask client's `get_executor()`. It is left
            running. Without one, local processes do the work.
        scheduler: The address of a Dask scheduler, in place of an executor.
        progress: Called with the share done and the latest step.
        options: The flags of `graph-explorer batch`, as keywords: `methods`, `seeds`, `every`,
            `write`, and those of the methods and of `load`.

    >>> explorer.batch("sample:karate", "results", methods=["s2l"], seeds=range(2), k=4)
    <batch in results: 2 made>
    """
    from explorer.batches.run import run_batch

    if executor is not None and scheduler is not None:
        raise UserError("Give an executor or a scheduler, not both.")
    sources = [files] if isinstance(files, str | Path) else files
    return run_batch(sources, Path(out), options, executor or scheduler, progress)


def open_summary(path: str | Path, graph: Any = None, **limits: int) -> Summary:
    """A summary that was saved as JSON. Another graph, or a damaged file, raises `UserError`.

    Args:
        path: The .json file.
        graph: The graph that was summarized, or anything from which `load` gives it. An exact
            summary needs none.
        limits: Such as `max_edges`, as for `load`.

    >>> explorer.summarize("sample:karate", "s2l", k=4).save("summary.json")
    >>> explorer.open_summary("summary.json", "sample:karate")
    <s2l summary of karate.csv: 4 supernodes>
    """
    from explorer.graph import Graph
    from explorer.readers.options import Limits
    from explorer.store.saved_summaries import SavedSummary

    saved = SavedSummary.read(Path(path), Limits.parse(limits))
    if graph is None:
        graph = saved.graph_to_open("Give that graph too.")
    return saved.summary(graph if isinstance(graph, Graph) else load(graph, **limits))


def rebuild(path: str | Path, **limits: int) -> Graph:
    """The graph, from an exact summary alone: its nodes and edges, without weights or rows.

    Args:
        path: The .json file of a method that is exact, such as `lossless` or `virtual-nodes`.
        limits: Such as `max_edges`, as for `load`.

    >>> explorer.summarize("sample:karate", "lossless").save("lossless.json")
    >>> explorer.rebuild("lossless.json")
    Graph('karate.csv', 34 nodes, 78 edges)
    """
    from explorer.readers.options import Limits
    from explorer.store.saved_summaries import SavedSummary

    return SavedSummary.read(Path(path), Limits.parse(limits)).graph()


def show(graph: Any = None, /, **options: Any) -> str:
    """Open the app on a graph, and return its address. A script waits here for Ctrl-C.

    Args:
        graph: Anything that `load` takes. Without one, the app opens on your latest work.
        options: The server's, such as `port=8051` or `browser=False`. With `inline=True`, a
            notebook shows the app in the cell's output.

    >>> explorer.show("sample:karate")  # doctest: +SKIP
    """
    from explorer.app.background import serve_in_background

    return serve_in_background(graph, options)


def _exports() -> exporter.Exporter:
    from explorer.views import exports

    return exports


exporter.load = _exports
