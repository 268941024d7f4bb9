"""Two files as one graph, whose rows remember which of them they came from."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.pieces import stacked
from explorer.errors import UserError
from explorer.graph.model import Graph, build_graph
from explorer.graph.rows import Rows

BEFORE, AFTER = "before", "after"


def with_earlier(graph: Graph, earlier: Graph) -> Graph:
    """The rows of both, with one more column. Where they differ, the later one prevails."""
    old, new = _rows_of(earlier), _rows_of(graph)
    if "period" in old.columns or "period" in new.columns:
        raise UserError("Only two files can be compared at a time.")
    ids = pc.unique(pa.concat_arrays([graph.ids, earlier.ids]))
    in_new, in_old = pc.index_in(ids, graph.ids), pc.index_in(ids, earlier.ids)
    renumber = pc.index_in(earlier.ids, ids).to_numpy().astype(np.int32)

    def either(later: pa.Array | None, former: pa.Array | None) -> Any:
        columns = [c.take(at) for c, at in ((later, in_new), (former, in_old)) if c is not None]
        return pc.coalesce(*(column for column in columns if column.type == columns[0].type))

    def both(name: str) -> np.ndarray | None:
        parts = getattr(old, name), getattr(new, name)
        return None if any(part is None for part in parts) else np.concatenate(parts)

    table, column = _table(old, new)
    own_rows = [np.arange(len(r.table)) if r.row is None else r.row for r in (old, new)]
    names = tuple(dict.fromkeys(new.type_names + old.type_names))
    types = both("type")
    if types is not None:
        recoded = np.array([names.index(name) for name in old.type_names], types.dtype)
        types[: len(old.source)] = recoded[old.type]
    time = both("time") if old.time_kind == new.time_kind else None
    lost = {"time": time, "type": types, "weight": (weight := both("weight"))}
    rows = replace(
        new,
        table=table,
        source=np.concatenate([renumber[old.source], new.source]),
        target=np.concatenate([renumber[old.target], new.target]),
        weight=weight,
        type=types,
        type_names=() if types is None else names,
        time=time,
        time_kind=None if time is None else new.time_kind,
        row=np.concatenate([own_rows[0], own_rows[1] + len(old.table)]).astype(np.int32),
        columns={r: c for r, c in new.columns.items() if lost.get(r, 1) is not None}
        | {"period": column},
        both_ways=both("both_ways"),
    )
    if old.file_columns or new.file_columns:
        rows = _of_logs(rows, old, new)
    if old.row is None and new.row is None:
        rows = replace(rows, row=None)
    labels = (
        None if graph.labels is None else pc.coalesce(either(graph.labels, earlier.labels), ids)
    )
    attributes = {t: either(c, earlier.attributes.get(t)) for t, c in graph.attributes.items()}
    joined = build_graph(graph.name, ids, rows, graph.direction, labels, attributes, graph.actions)
    return replace(
        joined, narrowing=graph.narrowing, has_text_ids=graph.has_text_ids or earlier.has_text_ids
    )


def _of_logs(rows: Rows, old: Rows, new: Rows) -> Rows:
    """One of the two was read in a stream, and has only some of its cells."""
    kept = [n for n in new.table.column_names if n in old.table.column_names]
    kept = list(dict.fromkeys([*new.named("source", "target"), *kept, rows.columns["period"]]))
    counts = [np.ones(len(r.source), np.int64) if r.count is None else r.count for r in (old, new)]
    return replace(
        rows,
        table=rows.table.select(kept),
        count=None if old.count is None and new.count is None else np.concatenate(counts),
        time_bin=max(old.time_bin, new.time_bin),
        bin_reach=max(old.bin_reach, new.bin_reach),
        file_columns=tuple(dict.fromkeys([*new.headings, *old.headings, *kept])),
        fetch=None,
    )


def from_later_file(rows: Rows) -> np.ndarray | None:
    """A mask of the entries, if the rows are those of two files."""
    if "period" not in rows.columns:
        return None
    return rows.by_entry(np.asarray(pc.equal(rows.text(rows.columns["period"]), AFTER)))


def _rows_of(graph: Graph) -> Rows:
    links = graph.links
    bare = Rows(
        pa.table({}), links.source, links.target, links.weight, links.type, links.type_names
    )
    return graph.rows or bare.with_own_table(graph.ids)


def _table(old: Rows, new: Rows) -> tuple[pa.Table, str]:
    """Columns with one role go together whatever their names. The last says before or after."""
    renamed = {old.columns[role]: name for role, name in new.columns.items() if role in old.columns}
    earlier = {renamed.get(name, name): old.table[name] for name in old.table.column_names}
    later = {name: new.table[name] for name in new.table.column_names}
    column = "period"
    while column in earlier | later:
        column += "_"
    earlier[column] = pa.repeat(BEFORE, len(old.table))
    later[column] = pa.repeat(AFTER, len(new.table))
    return stacked([pa.table(earlier), pa.table(later)]).select([*later | earlier]), column
