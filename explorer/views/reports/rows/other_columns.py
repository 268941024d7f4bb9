"""What stands out in the columns of some rows, against all the rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import rel_entr

from explorer.answers import kept
from explorer.columns.numbers import MISSING
from explorer.columns.text import matches
from explorer.graph import Graph
from explorer.graph.rows import Rows
from explorer.phrases import amount, percent, shorten
from explorer.readers.tables.headings import NO_WEIGHT, words
from explorer.summaries.item_rows import rows_of
from explorer.views.attributes import LEAST_EVIDENCE

MOST_COLUMNS = 30
MOST_ROWS = 5000
"""Of more rows than this, so many are drawn at random, and the figures say "about"."""


def stands_out(graph: Graph, entries: np.ndarray) -> list[tuple[str, str]]:
    """(column, what stands out), the clearest first. `entries` has one for each row."""
    rows, usual = rows_of(graph), _usual(graph)
    if not usual or len(entries) < 3 or rows.file_columns:
        return []
    hedges = "about " * (len(entries) > MOST_ROWS), "about " * (len(rows.sample) < len(rows))
    if len(entries) > MOST_ROWS:
        entries = entries[np.sort(np.random.default_rng(0).choice(len(entries), MOST_ROWS, False))]
    table, found = rows.table_of(entries, list(usual)), []
    for name, numbers in usual.items():
        cells = table[name].combine_chunks()
        evidence, words = _common_value(cells, rows.sample[name], *hedges)
        if evidence <= LEAST_EVIDENCE and numbers is not None:
            evidence, words = _shift(rows, cells, numbers, *hedges)
        found.append((evidence, name, words))
    found.sort(reverse=True)
    return [(name, words) for evidence, name, words in found if evidence > LEAST_EVIDENCE][:4]


@kept
def _usual(graph: Graph) -> dict[str, np.ndarray | None]:
    """The columns to look at; for one of quantities, a sorted sample of them."""
    rows = rows_of(graph)
    told = rows.named("source", "target", "time", "type", "direction")
    usual: dict[str, np.ndarray | None] = {}
    for name in [name for name in rows.table.column_names if name not in told][:MOST_COLUMNS]:
        usual[name] = None
        if name in rows.number_columns and NO_WEIGHT.isdisjoint(words(name)):
            usual[name] = np.sort(_known(rows, rows.sample[name].combine_chunks()))
    return usual


def _known(rows: Rows, cells: pa.StringArray) -> np.ndarray:
    values = rows.numbers(cells).values
    return values[np.isfinite(values)]


def _common_value(
    cells: pa.StringArray, sample: pa.ChunkedArray, about: str, about_all: str
) -> tuple[float, str]:
    values, counts = pc.value_counts(cells).flatten()
    places = pc.index_in(sample, values).drop_null().to_numpy()
    seen = np.bincount(places, minlength=len(values))
    share, usual = counts.to_numpy() / len(cells), np.maximum(seen, 1) / len(sample)
    with np.errstate(invalid="ignore"):
        evidence = len(cells) * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))
    is_filled = ~matches(values, MISSING)
    evidence = np.where((share > usual + 0.1) & (counts.to_numpy() >= 3) & is_filled, evidence, 0)
    best = evidence.argmax()
    overall = "under 0.1%" if about_all and seen[best] < 10 else about_all + percent(usual[best])
    return evidence[best] - np.log(len(values)), (
        f"{about}{percent(share[best])} “{shorten(values[best].as_py(), 40)}”, "
        f"against {overall} of all rows"
    )


def _shift(
    rows: Rows, cells: pa.StringArray, usual: np.ndarray, about: str, about_all: str
) -> tuple[float, str]:
    """By ranks, which one extreme row cannot sway."""
    own = _known(rows, cells)
    if len(own) < 3:
        return 0.0, ""
    places = np.searchsorted(usual, own) + np.searchsorted(usual, own, "right")
    shift = places.mean() / (2 * len(usual)) - 0.5
    mine, overall = np.median(own), np.median(usual)
    evidence = 6 * len(own) * shift**2 * (abs(shift) > 0.1 and (mine - overall) * shift > 0)
    return (
        evidence,
        f"median {about}{amount(mine)}, against {about_all}{amount(overall)} in all rows",
    )
