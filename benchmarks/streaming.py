"""Time and memory for a log that is far larger than memory, and for fetching an item's rows.

    python -m benchmarks.streaming FOLDER [ROWS] [--write]

It first writes the files that FOLDER lacks, a billion rows by default (7 GB); with `--write`, that
is all. Every file is drawn afresh. The log has a million hosts and three million links in 26 weeks.
A tenth of the links last throughout and have 60% of the rows, and the others last about a week.
"""

from __future__ import annotations

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import explorer
from benchmarks.outside import peak_gb
from explorer.blocks import for_each
from explorer.readers.load import read

HOSTS, LASTING, PASSING, WEEKS = 1_000_000, 300_000, 2_700_000, 26
FILE_ROWS = 2_000_000
START, SPAN = 1_767_571_200_000, WEEKS * 7 * 86_400_000
"""In milliseconds, from Monday 5 January 2026."""
CHANNELS = pa.array(["web", "mail", "dns", "ssh"])


def write_log(folder: Path, rows: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng, count = np.random.default_rng(0), max(rows // FILE_ROWS, 1)
    hosts = rng.permutation(HOSTS).astype(np.int32)
    source, target = (
        hosts[(HOSTS * rng.random(LASTING + PASSING) ** k).astype(int)] for k in (2, 4)
    )

    def write(number: int) -> None:
        if (path := folder / f"part-{number:04}.parquet").exists():
            return
        rng, size = np.random.default_rng([1, number]), rows // count
        when = (number + np.arange(size) / size) / count
        chance, live = rng.random(size, np.float32), PASSING // WEEKS
        link = (
            np.where(
                chance < 0.6,
                LASTING * (chance / 0.6) ** 2,
                LASTING + when * (PASSING - live) + live * (chance - 0.6) / 0.4,
            )
            .astype(np.int32)
            .clip(max=len(source) - 1)
        )
        channel = rng.integers(len(CHANNELS), size=size, dtype=np.int8)
        columns = {
            "time": pa.array((START + when * SPAN).astype(np.int64), pa.timestamp("ms")),
            "source": source[link],
            "target": target[link],
            "bytes": rng.integers(40, 1500, size, np.int32),
            "channel": pa.DictionaryArray.from_arrays(channel, CHANNELS),
        }
        packing = dict.fromkeys(list(columns)[:4], "DELTA_BINARY_PACKED")
        unfinished = path.with_name(f".{path.name}")
        pq.write_table(
            pa.table(columns), unfinished, use_dictionary=["channel"], column_encoding=packing
        )
        unfinished.rename(path)

    for_each(write, range(count))


def measure(folder: Path) -> None:
    """In a process of its own, so that the peak memory is that of loading."""
    start = perf_counter()
    graph, report = read(folder, {"weight": "bytes"})
    print(f"Loaded in {perf_counter() - start:.1f} s, with a peak of {peak_gb():.2f} GB.")
    print(*report.lines(), sep="\n", flush=True)
    summary, rows = explorer.summarize(graph, "motifs"), graph.rows
    assert rows is not None
    start = perf_counter()
    fetched = summary.row_table(0)
    print(f"Fetched the first item's {len(fetched):,} rows in {perf_counter() - start:.1f} s.")
    print(f"The peak, with the summary and its rows, is {peak_gb():.2f} GB.")
    assert len(fetched) == rows.number_in(summary.entries(0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", type=int, nargs="?", default=1_000_000_000)
    parser.add_argument("--write", action="store_true")
    given = parser.parse_args()
    write_log(given.folder, given.rows)
    if not given.write:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            fresh.submit(measure, given.folder).result()


if __name__ == "__main__":
    main()
