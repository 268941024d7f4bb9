"""The benchmark graphs, the peers' figures and their tools, which live beside the checkout."""

from __future__ import annotations

import csv
import importlib
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import pyarrow as pa
import pyarrow.csv

SHARED = Path(__file__).resolve().parents[2] / "shared"
GRAPHS = ("choc", "powergrid", "oregon", "facebook", "reactome", "enron")
SYNTHETIC = {"synthetic1m": 1_000_000, "synthetic10m": 10_000_000}


def tool(name: str) -> ModuleType:
    if not SHARED.is_dir():
        sys.exit("This benchmark needs the folder ../shared, with its graphs and peers.tsv.")
    sys.path.append(str(SHARED))
    return importlib.import_module(name)


def graph_file(name: str) -> Path:
    """A real graph's file, or a synthetic one's, which is written once and then kept."""
    if name not in SYNTHETIC:
        return SHARED / "graphs" / f"{name}.tsv.gz"
    path = Path(tempfile.gettempdir()) / f"graph-explorer-{name}.tsv"
    if not path.exists():
        pairs = tool("synthetic").generate(SYNTHETIC[name], 0)
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t")
        pyarrow.csv.write_csv(pa.table({"u": pairs[:, 0], "v": pairs[:, 1]}), path, options)
    return path


def peers(method: str, graph: str) -> list[dict[str, str]]:
    with (SHARED / "peers.tsv").open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [row for row in rows if (row["method"], row["graph"]) == (method, graph)]


def table_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table_head(*titles: str) -> None:
    print()
    table_row(*titles)
    print("|" + "---|" * len(titles))
