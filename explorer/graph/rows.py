"""The rows of the user's file, and the links that each of them gives."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa

from explorer.blocks import fill, for_each, in_order, sort, whole_runs
from explorer.columns.numbers import Numbers, parse_numbers
from explorer.columns.pieces import AnyColumn, as_text, select, text_at
from explorer.columns.text import matches, texts
from explorer.errors import UserError
from explorer.graph.index import ascending, is_among
from explorer.graph.interchange import as_integers
from explorer.graph.keys import is_first, pair_keys, split_keys
from explorer.graph.links import Direction, Links, distinct, latest, with_reversed
from explorer.graph.row_index import RowIndex

_PER_ENTRY = ("source", "target", "weight", "type", "time", "both_ways", "count")


class Fetched(NamedTuple):
    """Rows from a log's files, and for each an entry that counted it, its time and its weight."""

    table: pa.Table
    entry: np.ndarray
    time: np.ndarray
    weight: np.ndarray


Fetch = Callable[["Rows", np.ndarray, int | None], Fetched]
"""Gives the rows of some entries, or only the first so many."""


@dataclass(frozen=True, eq=False)
class Rows:
    """The table, and arrays with an *entry* for each link that a row gives.

    A row has one entry, unless it names several targets. Loops and repeats have theirs too. The
    look-ups give entries, ascending: index the arrays with them, or get their rows by `table_of`.

    Of a log that was read in a stream, the table has only the columns that tell links apart, and
    one of its rows may stand for many. So count rows with `number_in` and `histogram`, and get
    their cells from `whole`.
    """

    table: pa.Table
    """The file's columns: text, with "" for an empty cell, or else numbers, times or coded text,
    with null. `table_of` and `text` give any of them as text."""
    source: np.ndarray
    """int32 node numbers of the graph, like `target`."""
    target: np.ndarray
    weight: np.ndarray | None = None
    """float64; NaN where the row has none."""
    type: np.ndarray | None = None
    """Indices into `type_names`."""
    type_names: tuple[str, ...] = ()
    time: np.ndarray | None = None
    """float64: seconds since 1970 or step numbers; NaN where it is missing or impossible."""
    row: np.ndarray | None = None
    """Each entry's row of `table`, ascending. None if entry i is row i."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column with each role: source and target, and any of weight, type and time. Several
    columns with one role are joined by commas."""
    time_kind: Literal["dates", "steps"] | None = None
    utc_offset: int | None = None
    """Seconds east of UTC in which most of the dates are written. None if they name no zone."""
    date_order: str | None = None
    decimal: str | None = None
    delimiter: str | None = None
    """With `decimal`, how `numbers` reads a column."""
    both_ways: np.ndarray | None = None
    """The entries that are undirected in a graph that is otherwise directed."""
    mirrored: bool = False
    """The file gives each pair both ways with one weight, so a total counts it twice."""
    states: bool = False
    """A link's rows are its states over time, so it weighs what its latest row does."""
    in_seconds: bool = False
    """The steps are seconds since a midnight, and are told as days and times of day."""
    count: np.ndarray | None = None
    """int64: the rows that each entry stands for. Its weight is their sum, and they agree in the
    sign of theirs, and in whether they have one. None if each stands for one."""
    time_bin: float = 0.0
    """If not 0, an entry's time is the start of a bin of this width."""
    bin_reach: float = 0.0
    """No row lies further than this past the start of its bin."""
    file_columns: tuple[str, ...] = ()
    """All the columns of a log, if `table` has only some."""
    fetch: Fetch | None = None
    """Reads the log again. It is never stored, so nothing that is opened can name a file."""

    def __len__(self) -> int:
        """The number of rows."""
        return len(self.table) if self.count is None else self._counted

    @cached_property
    def _counted(self) -> int:
        assert self.count is not None
        if self.row is None:
            return int(self.count.sum())
        return self.number_in(self.once_each(np.arange(len(self.source))))

    @property
    def headings(self) -> list[str]:
        return list(self.file_columns or self.table.column_names)

    def number_in(self, entries: np.ndarray) -> int:
        """How many rows these entries stand for. Give one for each row, as `once_each` does."""
        return len(entries) if self.count is None else int(self.count[entries].sum())

    def histogram(
        self, labels: np.ndarray, entries: np.ndarray | slice, size: int = 0
    ) -> np.ndarray:
        """The rows of each label, given that of each of these entries."""
        counts = None if self.count is None else self.count[entries]
        return np.bincount(labels, counts, size).astype(np.int64, copy=False)

    def whole(self, entries: np.ndarray, most: int | None = None) -> tuple[Rows, np.ndarray]:
        """Rows with all their cells, and which of their entries these are. If the cells are in a
        log's files, this reads those, until it has `most` rows."""
        if not self.file_columns:
            return self, entries
        if self.fetch is None:
            raise UserError(
                "This graph has only the counts of its rows. To fetch the rows themselves, read "
                "the log's own folder, with no earlier file."
            )
        table, entry, time, weight = self.fetch(self, self.once_each(entries), most)
        arrays = {n: a[entry] for n in _PER_ENTRY if (a := getattr(self, n)) is not None}
        arrays |= {n: own for n, own in [("time", time), ("weight", weight)] if n in arrays}
        arrays |= {"count": None, "row": None if self.row is None else np.arange(len(entry))}
        plain = replace(self, table=table, file_columns=(), time_bin=0.0, bin_reach=0.0, **arrays)
        return plain, np.arange(len(entry))

    @cached_property
    def index(self) -> RowIndex:
        """The look-ups use it once it is there. Until then they scan, since making it takes as
        long as fifty scans."""
        return RowIndex.of(self.source, self.target)

    def among(self, nodes: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
        """The entries with both ends among `nodes`; or those from `nodes` to `others`."""
        others = nodes if others is None else others
        if "index" in vars(self):
            return self.index.among(nodes, others)
        found = np.flatnonzero(is_among(self.source, nodes))
        return found[is_among(self.target[found], others)]

    def touching(self, nodes: np.ndarray) -> np.ndarray:
        """The entries from or to any of these nodes."""
        if "index" in vars(self):
            return self.index.touching(nodes)
        return np.flatnonzero(is_among(self.source, nodes) | is_among(self.target, nodes))

    def of_node(self, node: int) -> np.ndarray:
        """The entries from or to this node."""
        return self.touching(np.array([node]))

    def between(self, nodes: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The entries from one of these sets to the other, in either direction."""
        return ascending(np.concatenate([self.among(nodes, others), self.among(others, nodes)]))

    def rows_of(self, entries: np.ndarray) -> np.ndarray:
        """The rows of these entries, each once, in the order of their first entries."""
        if self.row is None:
            return entries
        rows = self.row[entries]
        return rows[np.sort(np.unique(rows, return_index=True)[1])]

    def by_entry(self, values: Any) -> Any:
        """From an array with a value for each row of the table."""
        return values if self.row is None else values.take(self.row)

    def once_each(self, entries: np.ndarray) -> np.ndarray:
        """Of ascending entries, the first of each row."""
        if self.row is None:
            return entries
        return entries[is_first(self.row[entries])]

    def summands(self, entries: np.ndarray | slice = slice(None)) -> np.ndarray | None:
        """The weights as they add up: a pair that is listed both ways counts once."""
        if self.weight is None:
            return None
        weights = self.weight[entries]
        if not self.mirrored:
            return weights
        return np.where(self.source[entries] == self.target[entries], weights, weights / 2)

    def total(self, entries: np.ndarray) -> float:
        """The sum of their rows' weights."""
        weights = self.summands(self.once_each(entries))
        return 0.0 if weights is None else float(np.nansum(weights))

    def table_of(self, entries: np.ndarray, columns: list[str] | None = None) -> pa.Table:
        """The rows of these entries, each once, as plain text."""
        table = self.table if columns is None else self.table.select(columns)
        rows = self.rows_of(np.asarray(entries, np.int64))
        return pa.table([text_at(column, rows) for column in table.columns], table.column_names)

    def typed_table_of(self, entries: np.ndarray, integers: Collection[str] = ()) -> pa.Table:
        """As `table_of`, but a column of numbers holds numbers, and null for an empty cell."""
        table = self.table_of(entries)
        for place, name in enumerate(table.column_names):
            cells = table[name].combine_chunks()
            if name in integers:
                table = table.set_column(place, name, as_integers(cells))
            elif name in self.number_columns and not len((found := self.numbers(cells)).bad):
                numbers = pa.array(found.values, from_pandas=True)
                with suppress(pa.ArrowInvalid):
                    numbers = cells.cast(pa.int64())
                table = table.set_column(place, name, numbers)
        return table

    @cached_property
    def integer_ends(self) -> list[str]:
        """The columns of sources or targets that hold only integers, going by the sample."""
        ends = {n: self.sample[n].unique() for n in self.named("source", "target")}
        return [name for name, ids in ends.items() if as_integers(ids) is not ids]

    def named(self, *roles: str) -> list[str]:
        """The file's columns that have these roles."""
        names, own = self.headings, [self.columns.get(role, "") for role in roles]
        return [n for one in own for n in ([one] if one in names else one.split(",")) if n in names]

    @cached_property
    def sample(self) -> pa.Table:
        """Up to 20,000 of the rows, drawn at random, as plain text."""
        count = len(self.table)
        drawn = np.random.default_rng(0).choice(count, min(count, 20_000), replace=False)
        return replace(self, row=None).table_of(np.sort(drawn))

    @cached_property
    def number_columns(self) -> list[str]:
        """Going by the sample. Ids, and codes such as 007 or a card's 19 digits, are text."""
        ends = self.named("source", "target")
        columns = {n: self.sample[n].combine_chunks() for n in self.table.column_names}
        return [
            name
            for name, cells in columns.items()
            if name not in ends
            and self.numbers(cells).clean
            and not matches(cells, r"^(0\d+|\d{19,})$").any()
        ]

    def text(self, name: str) -> pa.StringArray:
        """A column, with a cell for each row."""
        return as_text(self.table[name])

    def numbers(self, cells: AnyColumn) -> Numbers:
        """Cells of the table as numbers, read the way in which the file writes them."""
        return parse_numbers(cells, self.decimal, self.delimiter)

    def time_text(self, time: float) -> str:
        """A time as the options since and until take it, in the file's own zone."""
        if self.time_kind != "dates":
            return f"{time:.15g}"
        moment = np.datetime64(int(time + (self.utc_offset or 0)), "s")
        return str(moment).replace("T", " ").removesuffix(":00")

    def take(self, entries: np.ndarray) -> Rows:
        """Only these entries (a mask, or ascending indices) and their rows."""
        arrays = {n: a[entries] for n in _PER_ENTRY if (a := getattr(self, n)) is not None}
        if self.row is not None:
            first = is_first(row := self.row[entries])
            entries, arrays["row"] = row[first], np.cumsum(first) - 1
        columns = [select(column, entries) for column in self.table.columns]
        return replace(self, table=pa.table(columns, self.table.column_names), **arrays)

    def with_links(self, ids: pa.StringArray, direction: Direction) -> tuple[Rows, Links]:
        """The rows as a graph keeps them, and their distinct links. It may reorder the ends."""
        if self.table.num_columns:
            return self, self._links(len(ids), direction)
        bare = all(getattr(self, name) is None for name in _PER_ENTRY[2:])
        if bare and (direction != "undirected" or (self.source <= self.target).all()):
            rows, links = self._sharing_links(len(ids))
        else:
            rows, links = self, self._links(len(ids), direction)
        return rows.with_own_table(ids), links

    def with_own_table(self, ids: pa.StringArray) -> Rows:
        """The ends' columns are views of `source` and `target`."""
        cells = {
            role: pa.DictionaryArray.from_arrays(end, ids, safe=False)
            for role, end in [("source", self.source), ("target", self.target)]
        }
        if self.weight is not None:
            cells["weight"] = pa.array(self.weight, from_pandas=True)
        if self.type is not None:
            cells["type"] = pa.DictionaryArray.from_arrays(self.type, texts(self.type_names))
        columns = {role: self.columns.get(role, role) for role in cells}
        table = pa.table(list(cells.values()), list(columns.values()))
        return replace(self, table=table, columns=columns)

    def _links(self, node_count: int, direction: Direction) -> Links:
        """A row without a weight counts as 1."""
        weight = self.weight
        if weight is not None and (missing := np.isnan(weight)).any():
            weight = np.where(missing, 1.0 if self.count is None else self.count, weight)
        links = Links(self.source, self.target, weight, self.type, self.type_names)
        both_ways = self.both_ways if direction == "directed" else None
        if self.states and self.time is not None:
            last = latest(links, self.time, node_count)
            links, both_ways = links.take(last), None if both_ways is None else both_ways[last]
        if both_ways is not None:
            links = with_reversed(links, both_ways)
        if self.mirrored and direction == "undirected":
            one_way = distinct(links, node_count, "directed")
            return distinct(one_way, node_count, direction, heaviest=True)
        return distinct(links, node_count, direction)

    def _sharing_links(self, node_count: int) -> tuple[Rows, Links]:
        """Bare pairs, reordered so that the distinct links come first. The links are then a view
        of the rows' arrays, and the rows take no memory of their own."""
        source, target = self.source, self.target
        keys = np.empty(len(source), np.int64)
        sort(fill(keys, lambda at: pair_keys(source[at], target[at], node_count)))

        def is_link(at: slice) -> np.ndarray:
            return is_first(keys[at]) & np.not_equal(*split_keys(keys[at], node_count))

        def write(task: tuple[slice, int]) -> None:
            at, links_before = task
            chosen, rest = is_link(at), count + at.start - links_before
            for start, own in [(links_before, keys[at][chosen]), (rest, keys[at][~chosen])]:
                place = slice(start, start + len(own))
                source[place], target[place] = split_keys(own, node_count)

        runs = whole_runs(keys)
        *starts, count = np.cumsum([0, *map(np.count_nonzero, in_order(is_link, runs))]).tolist()
        for_each(write, zip(runs, starts, strict=True))
        return self, Links(source[:count], target[:count])
