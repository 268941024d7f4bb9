"""A small log, and ways to write it."""

import gzip

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

START = 1_767_571_200  # Monday 5 January 2026
DAY = 86_400


def log_table(rows=3000, seed=0):
    """Sixty days among 40 accounts, with a burst from one of them on day 30."""
    rng = np.random.default_rng(seed)
    source, target = (rng.random((2, rows)) ** 2 * 40).astype(int)
    time = START + rng.integers(0, 60 * DAY, rows)
    source[:200], target[:200] = 39, 100 + np.arange(200) % 25
    time[:200] = START + 30 * DAY + rng.integers(3600, 7200, 200)
    order = np.argsort(time, kind="stable")
    amount = np.round(rng.normal(50, 60, rows), 2)
    return pa.table(
        {
            "source": source[order],
            "target": target[order],
            "time": pa.array(time[order], pa.timestamp("s")),
            "amount": pa.array(amount, mask=rng.random(rows) < 0.02),
            "channel": rng.choice(["wire", "card", "cash"], rows),
            "memo": [f"memo {number}" for number in range(rows)],
        }
    )


def write_table(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pq.write_table(table, path, row_group_size=500)
        return path
    with (gzip.open if path.suffix == ".gz" else open)(path, "wb") as file:
        pyarrow.csv.write_csv(table, file)
    return path


def write_parts(table, folder, cuts, endings=("csv", "parquet", "csv.gz")):
    for number, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(table)], strict=True)):
        write_table(table[start:end], folder / f"part-{number}.{endings[number % len(endings)]}")
    return folder


def entries_of(graph):
    """All that its rows' arrays say, in an order of its own."""
    rows = graph.rows
    arrays = [rows.source, rows.target, rows.time, rows.weight, rows.count, rows.type]
    table = np.nan_to_num(np.column_stack([a for a in arrays if a is not None]), nan=-1)
    return table[np.lexsort(table.T)].tolist()
