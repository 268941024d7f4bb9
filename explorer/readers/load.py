"""From a file or a Python object to a graph."""

from __future__ import annotations

import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from explorer.graph import Graph, Links, build_graph
from explorer.progress import Progress, silent
from explorer.readers.narrow import narrow
from explorer.readers.options import split_options
from explorer.readers.report import Report


class Reading(NamedTuple):
    graph: Graph
    report: Report


def read(source: Any, options: Mapping[str, Any], progress: Progress = silent) -> Reading:
    """So far only plain edge lists."""
    _, narrowing, _ = split_options(options)
    path = Path(source)
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = [line.replace(",", " ").split()[:2] for line in data.decode().splitlines()]
    ends = [end for row in rows if len(row) == 2 and row[0].lower() != "source" for end in row]
    coded = pa.array(ends).dictionary_encode()
    index = np.asarray(coded.indices)
    graph = build_graph(path.name, coded.dictionary, Links(index[::2], index[1::2]))
    m = graph.edge_count
    report = Report(name=path.name, format="an edge list", nodes=graph.node_count, edges=m, links=m)
    return Reading(narrow(graph, narrowing), report)
