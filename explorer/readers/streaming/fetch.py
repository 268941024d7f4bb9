"""The rows behind some entries, read again from the log."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from explorer.columns.pieces import stacked
from explorer.errors import UserError
from explorer.graph.rows import Fetched, Rows
from explorer.options import option
from explorer.phrases import counted
from explorer.readers.streaming.batches import Batch
from explorer.readers.streaming.log import Log
from explorer.readers.streaming.names import Names
from explorer.readers.streaming.plan import Plan
from explorer.readers.streaming.records import EACH_WEIGHT, coarsen, records_of
from explorer.readers.streaming.tally import Tally

MOST_FETCHED = 10_000_000


class _Search(NamedTuple):
    plan: Plan
    grain: float
    names: Names
    links: Tally
    """The cells alone, which rule out most rows before their times are read."""
    entries: Tally
    most: int


@dataclass(frozen=True, eq=False)
class Fetcher:
    """It lives only in the process that read the log: no record or file ever holds its paths."""

    log: Log
    plan: Plan
    grain: float

    def __call__(self, rows: Rows, entries: np.ndarray, most: int | None) -> Fetched:
        name, total = self.log.layout.name, rows.number_in(entries)
        count = total if most is None else min(total, most)
        if count > MOST_FETCHED:
            raise UserError(
                f"These are {total:,} rows, and at most {MOST_FETCHED:,} are fetched at a time. "
                f"Read {name} with {option('since')} and {option('until')}, a period at a time."
            )
        for file in self.log.files:
            if change := file.change():
                raise UserError(
                    f"The rows cannot be fetched: {file.name} {change} since {name} was read. "
                    "Read the log again."
                )
        search, first = self._search(rows, entries, count)
        parts = [_nothing(rows.file_columns)]
        wanted = self.plan.wanted._replace(columns=None)
        with closing(self.log.results(_find, wanted, search)) as results:
            for _, found in results if count else ():
                parts += found
                if (size := sum(len(part.table) for part in parts)) >= count + (count == total):
                    break
        if count and (size < count or size > total):
            raise UserError(
                f"The rows cannot be fetched: {name} has changed since it was read, and no "
                f"longer has these {counted(total, 'row')}. Read the log again."
            )
        tables, *arrays = zip(*parts, strict=True)
        place, time, weight = (np.concatenate(own)[:count] for own in arrays)
        return Fetched(stacked(tables)[:count], first[place], time, weight)

    def _search(self, rows: Rows, entries: np.ndarray, most: int) -> tuple[_Search, np.ndarray]:
        """Also gives an entry for each record that is searched for."""
        names, cells = Names(), rows.table_of(entries, list(self.plan.cells))
        codes = [names.codes(column.combine_chunks()) for column in cells.columns]
        time, weight = (None if a is None else a[entries] for a in (rows.time, rows.weight))
        keys = _keys(codes, time, weight, self.plan, self.grain)
        links, wanted = Tally(len(codes), len(codes)), Tally(keys.shape[1], keys.shape[1])
        links.add(keys[:, : len(codes)])
        first = entries[np.unique(wanted.add(keys), return_index=True)[1]]
        return _Search(self.plan, self.grain, names, links, wanted, most), first


def _keys(
    codes: list[np.ndarray],
    time: np.ndarray | None,
    weight: np.ndarray | None,
    plan: Plan,
    grain: float,
) -> np.ndarray:
    """Sums cannot be chosen from, so only the finest grain goes by weight."""
    time = None if np.isinf(grain) else time
    records = records_of(codes, time, weight if grain == EACH_WEIGHT else None, slice(None))
    coarsen(records, len(codes), EACH_WEIGHT, grain, plan.origin)
    return records[:, : len(codes) + 2]


def _nothing(names: tuple[str, ...]) -> Fetched:
    table = pa.table([pa.array([], pa.string())] * len(names), list(names))
    return Fetched(table, np.zeros(0, np.int32), np.zeros(0), np.zeros(0))


def _find(batches: Iterable[Batch], search: _Search, _: Any) -> list[Fetched]:
    plan, found, count = search.plan, [], 0
    for batch in filter(len, batches):
        codes = plan.codes(batch, search.names, adds=False)
        batch = batch.where(search.links.find(np.column_stack(codes)) >= 0)
        batch, time = plan.chosen(batch, set()) if len(batch) else (batch, None)
        if not len(batch):
            continue
        codes, weight = plan.codes(batch, search.names, adds=False), plan.weights(batch)
        place = search.entries.find(_keys(codes, time, weight, plan, search.grain))
        is_held = (place >= 0) & (np.cumsum(place >= 0) <= search.most + 1 - count)
        if is_held.any():
            time, weight = (np.zeros(len(place)) if a is None else a for a in (time, weight))
            table = batch.where(is_held).table()
            found.append(Fetched(table, place[is_held], time[is_held], weight[is_held]))
            if (count := count + len(table)) > search.most:
                break
    return found
