"""The command line, process start included, and loading and exporting from Python.

With the argument `100m`, a hundred million edges are loaded too.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

import explorer
from benchmarks.outside import graph_file, table_head, table_row
from explorer.samples import samples
from explorer.summaries import errors, queries

LOAD = """import explorer, sys, time; from benchmarks.outside import peak_gb
start = time.perf_counter(); explorer.load(sys.argv[1]); seconds = time.perf_counter() - start
print(f"{seconds:.1f} s, {peak_gb():.1f} GB")"""


def seconds(work: Callable[[], object], runs: int = 1) -> str:
    times = []
    for _ in range(runs):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return f"{min(times):.2f} s"


def commands() -> None:
    small = str(samples()["les-miserables"].path)
    cases = {"--help": ["--help"], "info": ["info", small]}
    for method in ("vog", "motifs", "lossless"):
        cases[f"summarize --method {method}"] = ["summarize", small, "--method", method]
    table_head("Command, on Les Misérables", "Best of three")
    for title, arguments in cases.items():
        command = [sys.executable, "-m", "explorer", *arguments]
        table_row(f"`{title}`", seconds(partial(subprocess.check_output, command), 3))


def load_afresh(path: Path) -> str:
    return subprocess.check_output([sys.executable, "-c", LOAD, path], text=True).strip()


def read_pairs(path: Path) -> pa.Table:
    names = pyarrow.csv.ReadOptions(column_names=["source", "target"])
    return pyarrow.csv.read_csv(path, names, pyarrow.csv.ParseOptions(delimiter="\t"))


def loading(folder: Path, is_large: bool) -> None:
    files = {"10M": graph_file("synthetic10m")}
    if is_large:
        files["100M"] = graph_file("synthetic100m")
    table_head("Loading", "Time, peak memory")
    for size, path in files.items():
        table_row(f"{size} edges, integer ids", load_afresh(path))
        pyarrow.parquet.write_table(read_pairs(path), folder / "edges.parquet")
        table_row(f"{size} edges in Parquet", load_afresh(folder / "edges.parquet"))
    table = read_pairs(files["10M"])
    named = [pc.binary_join_element_wise("user", c.cast(pa.string()), "_") for c in table.columns]
    pyarrow.csv.write_csv(pa.table(named, table.column_names), folder / "named.csv")
    table_row("10M edges, names", load_afresh(folder / "named.csv"))


def results(folder: Path, names: tuple[str, ...]) -> None:
    rows: dict[str, list[str]] = {}
    for name in names:
        graph = explorer.load(graph_file(name))
        structures, groups = (explorer.summarize(graph, method) for method in ("vog", "lossless"))
        work = {
            f"Save `.{ending}`": partial(structures.save, folder / f"out.{ending}")
            for ending in ("json", "csv", "members.csv", "graphml", "svg", "html")
        }
        work["Save lossless `.json`"] = partial(groups.save, folder / "out.json")
        work["Error table"] = partial(errors.error_table, groups)
        work["PageRank on the summary"] = partial(queries.Queries.of(groups).pagerank, 0)
        work["Triangles on the summary"] = queries.Queries.of(groups).triangles
        for title, step in work.items():
            rows.setdefault(title, []).append(seconds(step))
    table_head("In Python, first call", *names)
    for title, times in rows.items():
        table_row(title, *times)


if __name__ == "__main__":
    commands()
    with tempfile.TemporaryDirectory() as scratch:
        loading(Path(scratch), "100m" in sys.argv[1:])
        results(Path(scratch), ("enron", "synthetic10m"))
