"""Counting rows into entries: one for each link and time bin.

The grain is the finest at which the whole log has no more than `MOST_ENTRIES`. Each bin lies within
one of the next width, so the counts of any part can be coarsened, and neither the grain nor any
count depends on how the log is cut, or on which part is counted when.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from explorer.readers.streaming.batches import Batch, Remarks
from explorer.readers.streaming.names import Names
from explorer.readers.streaming.plan import Plan
from explorer.readers.streaming.records import (
    EACH_TIME,
    EACH_WEIGHT,
    NO_TIMES,
    coarsen,
    record_width,
    records_of,
)
from explorer.readers.streaming.tally import BLOCK, Tally
from explorer.readers.tables.edge_list import NO_END
from explorer.time_phrases import DAY, HOUR, MINUTE

MOST_ENTRIES = 20_000_000
_LENGTHS = (
    *(1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR),
    *(DAY, 7 * DAY, 28 * DAY, 84 * DAY, 336 * DAY),
)
_STEPS = tuple(factor * 10**power for power in range(15) for factor in (1, 5))


@dataclass
class Facts:
    """What the entries do not tell."""

    rows: int = 0
    first: float = math.inf
    last: float = -math.inf
    fraction: float = 0.0
    """The most by which a time lies past a whole number."""
    seen: set[tuple[int, bool]] = field(default_factory=set)
    remarks: Remarks = field(default_factory=Remarks)

    def add(self, later: Facts) -> None:
        self.rows += later.rows
        self.first, self.last = min(self.first, later.first), max(self.last, later.last)
        self.fraction = max(self.fraction, later.fraction)
        self.seen |= later.seen
        self.remarks.add(later.remarks)


class Counted(NamedTuple):
    """The counts of one part: all that comes back from a worker."""

    texts: pa.Array
    records: np.ndarray
    grain: float
    facts: Facts


class Counts:
    def __init__(self, plan: Plan, grain: float, most: float, expected: int = 0) -> None:
        self.plan, self.grain, self.most, self.cells = plan, grain, most, len(plan.cells)
        self.names, self.facts = Names(), Facts()
        width = record_width(self.cells, plan.weight is not None)
        self.tally = Tally(self.cells + 2, width, expected)

    def add_batch(self, batch: Batch) -> None:
        plan, facts, kept = self.plan, Facts(), batch
        if len(batch):
            kept, time = plan.chosen(batch, facts.seen)
        if len(kept):
            codes = plan.codes(kept, self.names)
            if not (usable := plan.has_ends(kept, codes, self.names)).all():
                batch.context.skip(NO_END, kept.lines[~usable])
                kept, codes = kept.where(usable), [own[usable] for own in codes]
                time = None if time is None else time[usable]
            weight, facts.rows = plan.weights(kept), len(kept)
            if time is not None:
                facts.first = np.fmin.reduce(time, initial=math.inf)
                facts.last = np.fmax.reduce(time, initial=-math.inf)
                facts.fraction = np.fmax.reduce(time - np.floor(time), initial=0)
        facts.remarks = Remarks.of(batch)
        self.facts.add(facts)
        for start in range(0, facts.rows, BLOCK):
            self._add(records_of(codes, time, weight, slice(start, start + BLOCK)), EACH_WEIGHT)

    def add(self, part: Counted) -> None:
        self.facts.add(part.facts)
        self._coarsen(part.grain)
        renamed = self.names.codes(part.texts)
        is_same = np.array_equal(renamed, -1 - np.arange(len(renamed)))
        for start in range(0, len(part.records), BLOCK):
            records = part.records[start : start + BLOCK].copy()
            if not is_same:
                codes = records[:, : self.cells]
                np.copyto(codes, renamed.take(-1 - codes, mode="clip"), where=codes < 0)
            self._add(records, part.grain)

    def counted(self) -> Counted:
        return Counted(self.names.texts(), self.tally.records, self.grain, self.facts)

    def _add(self, records: np.ndarray, grain: float) -> None:
        if self.facts.rows > self.most:
            self._coarsen(EACH_TIME)
        coarsen(records, self.cells, grain, self.grain, self.plan.origin)
        self.tally.add(records)
        while self.tally.size > self.most and self.plan.time and self.grain < NO_TIMES:
            counting = self.plan.counting
            widths = _LENGTHS if counting.time_kind == "dates" or counting.in_seconds else _STEPS
            self._coarsen(next((float(w) for w in widths if w > self.grain), NO_TIMES))

    def _coarsen(self, grain: float) -> None:
        if grain > self.grain:
            coarsen(self.tally.records, self.cells, self.grain, grain, self.plan.origin)
            self.tally.regroup()
            self.grain = grain


def count_batches(batches: Iterable[Batch], task: tuple[Plan, float], grain: float) -> Counted:
    """The one reduction, on a thread or on a worker. `task` has the plan and the most entries."""
    counts = None
    for batch in batches:
        counts = counts or Counts(task[0], grain, task[1], len(batch) // 2)
        counts.add_batch(batch)
    return (counts or Counts(task[0], grain, task[1])).counted()
