"""Small timed logs, and what `summarize` makes of them."""

import json

import numpy as np

import explorer


def log_text(seed=0, rows=240, days=3):
    rng = np.random.default_rng(seed)
    times = np.datetime64("2024-01-30") + rng.integers(0, days * 86400, rows).astype("m8[s]")
    ends = rng.integers(0, 8, rows), rng.integers(0, 30, rows)
    return "source,target,time\n" + "".join(
        f"n{a},n{b},{time}\n" for a, b, time in zip(*ends, times, strict=True)
    )


def saved(result):
    return json.loads(result.files["json"].read_text(encoding="utf-8"))


def alone(result, reading=None, **options):
    """The same summary, made in this process and without a batch."""
    span = {"since": result.period.since, "until": result.period.until} if result.period else {}
    graph = explorer.load(result.source, **(reading or {}) | span)
    summary = explorer.summarize(graph, result.method, seed=result.seed, **options)
    return json.loads(json.dumps(summary.to_dict()))
