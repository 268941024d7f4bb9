"""The benchmark graphs, the peers' figures and their tools, which live beside the checkout."""

from __future__ import annotations

import csv
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

SHARED = Path(__file__).resolve().parents[2] / "shared"
GRAPHS = ("choc", "powergrid", "oregon", "facebook", "reactome", "enron")
SYNTHETIC = {"synthetic1m": 1_000_000, "synthetic10m": 10_000_000, "synthetic100m": 100_000_000}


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
        script = [sys.executable, tool("synthetic").__file__, str(SYNTHETIC[name]), "0"]
        subprocess.run([*script, path.with_suffix(".part")], check=True)
        path.with_suffix(".part").rename(path)
    return path


def peers(method: str, graph: str) -> list[dict[str, str]]:
    with (SHARED / "peers.tsv").open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [row for row in rows if (row["method"], row["graph"]) == (method, graph)]


def peak_gb() -> float:
    """Linux's VmHWM starts anew with each program, where ru_maxrss starts at the parent's peak."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def table_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table_head(*titles: str) -> None:
    print()
    table_row(*titles)
    print("|" + "---|" * len(titles))
