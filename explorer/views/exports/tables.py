"""The ranked list and the memberships as tables."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pyarrow as pa

from explorer.graph import Graph
from explorer.graph.interchange import beside
from explorer.graph.rows import Rows
from explorer.summaries.base import Summary
from explorer.summaries.item_rows import rows_of
from explorer.summaries.items import Kind
from explorer.views import naming
from explorer.views.exports.subject import Subject
from explorer.views.exports.table_files import Table, as_lists, csv_file
from explorer.views.notes import Note, Notebook
from explorer.views.reports import ranking


def ranking_table(summary: Summary) -> Table:
    every = range(len(summary.items))
    return {
        "rank": range(1, len(every) + 1),
        "type": summary.items.keys().tolist(),
        "description": naming.descriptions(summary, np.arange(len(every))),
        **{
            column.key: ranking.values(summary, column).tolist()
            for column in ranking.columns(summary, summary.finding_columns())
        },
    }


def members_table(summary: Summary, item: int | None = None, attributes: bool = True) -> Table:
    return {**as_lists(_member_columns(summary, item, attributes))}


def _member_columns(summary: Summary, item: int | None, attributes: bool) -> Table:
    """A row for each member of each item, or of one."""
    graph = summary.graph
    chosen = np.arange(len(summary.items)) if item is None else np.array([item])
    items = summary.items.take(chosen)
    sorts = 2 * items.kinds + (items.splits < items.starts[1:])  # which decide the roles
    _, examples, sort = np.unique(sorts, return_index=True, return_inverse=True)
    titles = [(naming.part_titles(summary, i) * 2)[:2] for i in chosen[examples].tolist()]
    is_member = np.zeros(graph.node_count, bool)
    is_member[items.members] = True
    node = (np.cumsum(is_member, dtype=np.int32) - 1)[items.members]

    def of_members(column: pa.Array) -> pa.Array:
        """A node is in many items, and its value is made only once."""
        return pa.DictionaryArray.from_arrays(node, column.filter(is_member))

    def coded(indices: np.ndarray, values: Iterable[str]) -> pa.Array:
        return pa.DictionaryArray.from_arrays(indices, pa.array(values, pa.string()))

    table: Table = {
        "rank": pa.array(chosen[items.owners] + 1),
        "type": coded(items.kinds[items.owners], [kind.key for kind in Kind]),
        "role": coded(2 * sort[items.owners] + items.in_second, chain(*titles)),
        "id": of_members(graph.typed_ids),
        "label": of_members(graph.names),
    }
    table |= _trust_columns(summary, item)
    theirs = graph.attributes if attributes else {}
    return beside(table, {title: of_members(column) for title, column in theirs.items()})


def _trust_columns(summary: Summary, item: int | None) -> Table:
    """Whether each member is in its group's core, how often it came back, and if it is known."""
    items, inquiry, table = summary.items, summary.inquiry, {}
    own = slice(None) if item is None else slice(*items.starts[item : item + 2])
    if Kind.NEAR_CLIQUE in summary.PARTS:
        table["core"] = summary.in_core if item is None else summary.core_of(item)
    if inquiry.returns:
        table["returns"] = inquiry.returns.members[own] / inquiry.returns.runs
    if inquiry.likeness:
        table["known_case"] = inquiry.likeness.known[items.members[own]]
    return {title: pa.array(values) for title, values in table.items()}


def note_table(notebook: Notebook, items: Iterable[int], prefix: str = "") -> Table:
    """What the user has said of each of these items. There are no columns if nothing was said."""
    if not notebook.notes:
        return {}
    blank = Note()
    notes = [notebook.notes.get(item, blank) for item in items]
    fields = {"name": "name", "note": "text", "pinned": "pinned", "dismissed": "dismissed"}
    return {prefix + title: [getattr(n, field) for n in notes] for title, field in fields.items()}


def noted_ranking(subject: Subject) -> Table:
    every = range(len(subject.summary.items))
    return ranking_table(subject.summary) | note_table(subject.notebook, every)


def noted_members(subject: Subject) -> Table:
    table = _member_columns(subject.summary, subject.item, attributes=True)
    notes = note_table(subject.notebook, np.asarray(table["rank"]) - 1, "item_")
    notes.pop("item_note", None)  # it may be pages long, and would fill every member's row
    return {f"node {t}" if t in notes else t: own for t, own in table.items()} | notes


def written_rows(subject: Subject) -> Table:
    """The selection's rows, as the file writes them."""
    summary = subject.summary
    rows, entries = rows_of(summary.graph).whole(summary.entries(subject.chosen_item()))
    return rows.table_of(entries).to_pydict()


def typed_rows(subject: Subject) -> Table:
    return subject.summary.row_table(subject.chosen_item()).to_pydict()


def entries_csv(rows: Rows, entries: np.ndarray) -> str:
    rows, entries = rows.whole(entries)
    return csv_file(rows.table_of(entries).to_pydict())


def link_table(graph: Graph) -> Table:
    """A node without links has a row with no target."""
    links, alone = graph.links, np.flatnonzero(graph.degrees == 0)
    sources = graph.typed_ids.take(np.concatenate([links.source, alone]))
    targets = [graph.typed_ids.take(links.target), pa.nulls(len(alone), sources.type)]
    return {"source": sources, "target": pa.concat_arrays(targets)}
