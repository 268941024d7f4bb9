"""A whole log counted: the sample, the pass over its pieces, and the entries as a table."""

from __future__ import annotations

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyarrow as pa

from explorer.graph import Rows
from explorer.graph.conditions import no_such_text
from explorer.graph.narrowing import chosen_rows, leaves_no_edge
from explorer.options import option
from explorer.phrases import counted
from explorer.readers.context import ReadContext
from explorer.readers.options import Narrowing
from explorer.readers.streaming import counts as counting
from explorer.readers.streaming.counts import Counted, Counts, Facts, count_batches
from explorer.readers.streaming.extract import COUNT, TIME, WEIGHT, About, Extract, as_parts
from explorer.readers.streaming.fetch import Fetcher
from explorer.readers.streaming.log import Log
from explorer.readers.streaming.names import Names
from explorer.readers.streaming.options import Streaming, width_of
from explorer.readers.streaming.pieces import Wanted
from explorer.readers.streaming.plan import Plan
from explorer.readers.streaming.records import EACH_WEIGHT, NO_TIMES, weights_of
from explorer.time_phrases import Clock

SAMPLE_ROWS = 60_000


def count_log(
    log: Log, streaming: Streaming, narrowing: Narrowing, context: ReadContext
) -> Extract:
    context.progress(0.0, "Reading a sample")
    plan, sample = Plan.of(_sample(log, context), narrowing, context)
    names, found = _count(log, plan, streaming, context)
    if (meant := _as_meant(plan, found.facts, sample)) is not None:
        plan = meant
        del names, found
        names, found = _count(log, plan, streaming, context)
    if not found.facts.rows:
        raise leaves_no_edge(chosen_rows(narrowing), context.name)
    for file in log.files:
        if change := file.change():
            raise context.error(f"{file.name} {change} while it was read. Leave it out, or wait.")
    context.progress(0.45, "Numbering the nodes")
    table = _table(names, found, plan)
    about = _about(log, plan, streaming, found, table, sample)
    assert about.counting is not None
    about.counting.chosen = chosen_rows(narrowing)
    used = narrowing.model_dump(include={"rows_where", "since", "until"})
    about.options = {n: v for n, v in (used | {"time_bin": streaming.time_bin}).items() if v}
    return Extract(table, about, fetch=Fetcher(log, plan, found.grain))


def _sample(log: Log, context: ReadContext) -> Extract:
    """More pieces are looked at as long as they are nearly empty."""
    pieces = len(log.pieces) or log.frame.npartitions
    for heads in (12, 200, pieces):
        wanted = Wanted(head=max(SAMPLE_ROWS // min(heads, pieces), 100), heads=heads)
        parts = [part for _, own in log.results(as_parts, wanted) for part in own]
        if heads >= pieces or sum(len(part.table) for part in parts) >= 1000:
            break
    return Extract.of_parts(parts, log.layout, context)


def _count(
    log: Log, plan: Plan, streaming: Streaming, context: ReadContext
) -> tuple[Names, Counted]:
    grain, most = EACH_WEIGHT, float(counting.MOST_ENTRIES)
    if streaming.time_bin is not None:
        grain, most = width_of(streaming.time_bin), math.inf
    counts = Counts(plan, grain, most)
    results = log.results(count_batches, plan.wanted, (plan, most), lambda: counts.grain)
    with closing(results):
        for done, part in results:
            counts.add(part)
            del part
            size = counts.tally.size
            context.limit("max_edges", size, f"it has {size:,} or more links and time bins")
            context.progress(0.45 * done, f"Counting rows: {counts.facts.rows:,}")
    pa.default_memory_pool().release_unused()
    return counts.names, counts.counted()


def _as_meant(plan: Plan, facts: Facts, sample: Rows) -> Plan | None:
    """Another plan, if the whole log shows that a condition's letter case was misjudged."""
    conditions = list(plan.conditions)
    for number, condition in enumerate(conditions):
        if (own := condition.own).kind == "text":
            if (number, False) not in facts.seen:
                raise no_such_text(sample.text(own.column), own.value, own.column, "row")
            conditions[number] = condition._replace(is_exact=(number, True) in facts.seen)
    return None if conditions == [*plan.conditions] else replace(plan, conditions=(*conditions,))


def _table(names: Names, found: Counted, plan: Plan) -> pa.Table:
    """At the finest grain, each row has an entry of its own again."""
    records, cells = found.records, len(plan.cells)
    count = records[:, cells + 2].copy()

    def each(values: np.ndarray) -> np.ndarray:
        return values.repeat(count) if found.grain == EACH_WEIGHT else np.ascontiguousarray(values)

    columns = {name: names.column(each(records[:, at])) for at, name in enumerate(plan.cells)}
    if plan.time and found.grain != NO_TIMES:
        columns[TIME] = each(records.view(np.float64)[:, cells])
    if plan.weight:
        columns[WEIGHT] = each(weights_of(records, cells, found.grain))
    return pa.table(columns if found.grain == EACH_WEIGHT else columns | {COUNT: count})


def _about(
    log: Log, plan: Plan, streaming: Streaming, found: Counted, table: pa.Table, sample: Rows
) -> About:
    facts, grain, own = found.facts, found.grain, plan.counting.model_copy(deep=True)
    own.file_columns = list(dict.fromkeys(own.file_columns + facts.remarks.names))
    if facts.first <= facts.last:
        own.period = [sample.time_text(time) for time in (facts.first, facts.last)]
    if TIME not in table.column_names:
        own.columns.pop("time", None)
    elif grain >= 1 and (reach := grain - 1 + float(facts.fraction)):
        own.time_bin, own.bin_reach = grain, reach
    about = About.of(log.layout, facts.remarks, counting=own)
    clock = Clock(own.time_kind == "dates", in_seconds=own.in_seconds)
    noun = "entry" if len(table) == 1 else "entries"
    entries = f"Counted {counted(facts.rows, 'row')} into {len(table):,} {noun}, by link"
    if grain == EACH_WEIGHT:
        told = "Kept each row's link, time and weight. Its other cells stay in the log."
    elif own.time_bin:
        told = (
            f"{entries} and in time bins of {clock.length(grain)}. Each row's time counts as the "
            "start of its bin."
        )
        if streaming.time_bin is None:
            told += f" For finer bins, read a shorter period, or set {option('time_bin')}."
    elif grain == NO_TIMES:
        told = f"{entries}. So many links leave no room for times, but see {option('time_bin')}."
    else:
        told = f"{entries}{' and exact time' * bool(plan.time)}."
    about.notes = [told, *about.notes]
    for name, what in [(WEIGHT, "weight"), (TIME, "time")]:
        if name in table.column_names and (is_missing := np.isnan(table[name].to_numpy())).any():
            count = is_missing if grain == EACH_WEIGHT else table[COUNT].to_numpy()[is_missing]
            about.notes.append(f"Found no {what} in {counted(int(count.sum()), 'row')}.")
    return about
