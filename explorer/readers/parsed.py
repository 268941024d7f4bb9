"""A graph as a reader found it, before repeats are merged and tables are joined."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.blocks import looked_up, occurring
from explorer.columns.numbers import parse_numbers
from explorer.columns.pieces import AnyColumn, by_piece, coded, is_numeric, packed
from explorer.columns.text import filled, matches, positions, texts
from explorer.columns.times import Times
from explorer.graph import Direction, Links
from explorer.phrases import counted, listed, quoted
from explorer.readers.context import ReadContext

_LABELS = ("label", "name", "display name", "shared name", "shared_name")


@dataclass(frozen=True, eq=False)
class ParsedGraph:
    format: str
    """In words, as in "read as an edge list"."""
    ids: pa.StringArray
    links: Links
    direction: Direction = "unstated"
    both_ways: np.ndarray | None = None
    """The links that are undirected in a graph that is otherwise directed."""
    labels: pa.StringArray | None = None
    attributes: dict[str, pa.Array] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    modes: tuple[str, ...] | None = None
    """What the kinds of node are called, once they have been told apart."""
    label_column: str | None = None
    table: pa.Table | None = None
    """The rows. None if the links say all that they do. The other fields are as in `Rows`."""
    row: np.ndarray | None = None
    times: Times | None = None
    delimiter: str | None = None
    states: bool = False
    owns_ends: bool = False
    """Nothing else holds the links' sources and targets, so a graph may be built in them."""
    of_counts: dict[str, Any] = field(default_factory=dict)
    """The further fields of `Rows` that a counted log has."""
    period: list[str] = field(default_factory=list)
    """Its first and last time, which its bins do not show."""
    chosen: str = ""
    """Which rows were kept as it was read, in words."""

    def with_nodes(self, ids: pa.StringArray) -> ParsedGraph:
        """The graph with these further nodes, of which nothing is known."""

        def padded(column: pa.Array) -> pa.Array:
            return pa.concat_arrays([column, pa.nulls(len(ids), column.type)])

        return replace(
            self,
            ids=pa.concat_arrays([self.ids, ids]),
            labels=None if self.labels is None else padded(self.labels),
            attributes={title: padded(column) for title, column in self.attributes.items()},
        )

    def with_columns(
        self, columns: dict[str, pa.StringArray], context: ReadContext, delimiter: str | None = None
    ) -> ParsedGraph:
        """The graph with these columns of text, a cell for each node, as labels and attributes."""
        columns = {t: pc.if_else(filled(c), c, None) for t, c in columns.items() if filled(c).any()}
        labels, asked = self.labels, context.options.label
        wanted = [asked.casefold()] if asked else _LABELS
        titles = [t for word in wanted for t in columns if t.casefold() == word]
        if title := next((t for t in titles if asked or _names_nodes(columns[t])), None):
            labels = columns.pop(title)
            labels = labels if self.labels is None else pc.coalesce(labels, self.labels)
        typed = {title: _typed(column, context, delimiter) for title, column in columns.items()}
        attributes, title = self.attributes | typed, title or self.label_column
        return replace(self, labels=labels, attributes=attributes, label_column=title)


def number_nodes(*columns: AnyColumn) -> tuple[pa.StringArray, list[np.ndarray]]:
    """The distinct ids in these columns, and each column as new indices into them."""
    try:
        numbers = [by_piece(column, _small_numbers, np.int32) for column in columns]
    except ValueError:
        return coded(*columns)
    top = max(int(part.max(initial=0)) for part in numbers)
    if top > 4 * sum(map(len, numbers)):  # or else a table lookup is far quicker than hashing
        del numbers
        return coded(*columns)
    used = occurring(top + 1, *numbers)
    if not used.all():
        index = np.cumsum(used, dtype=np.int32) - 1
        numbers = [looked_up(index, part, part) for part in numbers]
    return texts(np.flatnonzero(used)), numbers


def _small_numbers(piece: pa.Array) -> np.ndarray:
    """Raises ValueError unless each id is a whole number of up to nine digits."""
    if not len(piece):
        return np.zeros(0, np.int32)
    if is_numeric((piece := packed(piece)).type):
        numbers = piece.cast(pa.int32()).to_numpy()
        if numbers.min() >= 0 and numbers.max() < 10**9:
            return numbers
    raise ValueError("other ids")


def merge_lookalikes(parsed: ParsedGraph, context: ReadContext) -> ParsedGraph:
    """Ids that no one could tell apart on screen are one node, under the spelling that came first.
    Ids that differ in letter case stay apart, but the user is told."""
    ids, links = parsed.ids, parsed.links
    if pc.all(pc.ascii_is_decimal(ids)).as_py():
        return parsed
    normalized = _normalized(ids)
    if normalized is not ids and len(pc.unique(normalized)) < len(ids):
        first = positions(normalized, normalized)
        kept, renumber = np.unique(first, return_inverse=True)
        again = ids.filter(first != np.arange(len(ids))).to_pylist()
        context.notes.append(
            f"Merged {counted(len(again), 'name')} with another that differs only in a kind of "
            f"space or in how an accent is stored: {listed(again)}."
        )
        ids = ids.take(kept)
        parsed = replace(parsed, attributes={t: c.take(kept) for t, c in parsed.attributes.items()})
        source, target = (
            looked_up(renumber.astype(np.int32), e) for e in (links.source, links.target)
        )
        links = replace(links, source=source, target=target)
    lower = pc.utf8_lower(ids)
    if not lower.equals(ids) and (clashes := len(ids) - len(pc.unique(lower))):
        first = positions(lower, lower)
        other = (first != np.arange(len(ids))).argmax()
        context.notes.append(
            f"Kept apart {counted(clashes, 'name')} that another matches but for letter case, "
            f"such as {listed(ids.take([first[other], other]).to_pylist())}."
        )
    return replace(parsed, ids=ids, links=links)


def _normalized(names: pa.StringArray) -> pa.StringArray:
    if pc.all(pc.string_is_ascii(names)).as_py():
        return names
    spaced = pc.replace_substring_regex(pc.utf8_normalize(names, "NFD"), r"\p{Zs}", " ")
    return pc.replace_substring_regex(spaced, r"[\x{200b}\x{feff}\x{ad}]", "")


def with_types(links: Links, column: AnyColumn) -> Links:
    cells, (codes,) = coded(column)
    names, (named,) = coded(pc.if_else(filled(cells), cells, "(none)"))
    return replace(links, type=looked_up(named, codes, codes), type_names=tuple(names.to_pylist()))


def mixed_direction(undirected: np.ndarray) -> tuple[Direction, np.ndarray | None]:
    """A graph's direction and `both_ways`, from that of each link."""
    if undirected.all():
        return "undirected", None
    return "directed", undirected if undirected.any() else None


def split_modes(parsed: ParsedGraph) -> ParsedGraph:
    """Tell sources from targets. A node that is both becomes two nodes."""
    links, n = parsed.links, len(parsed.ids)
    is_source, is_target = occurring(n, links.source), occurring(n, links.target)
    is_left = is_source | ~is_target
    left, right = np.flatnonzero(is_left), np.flatnonzero(is_target)
    source = looked_up(np.cumsum(is_left, dtype=np.int32) - 1, links.source)
    target = looked_up(np.cumsum(is_target, dtype=np.int32) + (len(left) - 1), links.target)
    every = np.concatenate([left, right])
    split = replace(
        parsed,
        ids=parsed.ids.take(every),
        links=replace(links, source=source, target=target),
        labels=None if parsed.labels is None else parsed.labels.take(every),
        attributes={title: column.take(every) for title, column in parsed.attributes.items()},
    )
    first, second = (parsed.columns.get(role, "column ") for role in ("source", "target"))
    unnamed = first.startswith("column ") or second.startswith("column ")
    second_kind = np.arange(len(every)) >= len(left)
    return with_modes(split, second_kind, ("left", "right") if unnamed else (first, second))


def with_modes(parsed: ParsedGraph, kind: np.ndarray, modes: tuple[str, ...]) -> ParsedGraph:
    """`kind` indexes `modes` for each node. If an id occurs in two kinds, all ids get their kind
    in front, as in `user:1`."""
    ids, mode = parsed.ids, texts(modes).take(kind.astype(np.int32))
    if len(pc.unique(ids)) < len(ids):
        ids = pc.binary_join_element_wise(mode, ids, ":")
    return replace(parsed, ids=ids, attributes={"mode": mode} | parsed.attributes, modes=modes)


def find_nodes(
    parsed: ParsedGraph, names: pa.StringArray, context: ReadContext | None = None
) -> np.ndarray:
    """The node that each name means, or -1. With a context, a name of two nodes is refused."""
    found = positions(names, parsed.ids)
    if (found < 0).any():
        found = np.where(found < 0, positions(_normalized(names), _normalized(parsed.ids)), found)
    if parsed.modes is not None:
        prefixed = (pc.binary_join_element_wise(mode, names, ":") for mode in parsed.modes)
        in_mode = np.array([positions(own, parsed.ids) for own in prefixed])
        if context and (both := ((in_mode >= 0).sum(axis=0) > 1) & (found < 0)).any():
            name = names[both.argmax()].as_py()
            choices = " or ".join(quoted(f"{mode}:{name}") for mode in parsed.modes)
            raise context.error(f"the id {quoted(name)} names two nodes. Write {choices}.")
        found = np.where(found < 0, in_mode.max(axis=0), found)
    if parsed.labels is not None and (found < 0).all():
        labels = parsed.labels.drop_null()
        if len(pc.unique(labels)) == len(labels):
            return positions(names, parsed.labels)
    return found


def _names_nodes(column: pa.StringArray) -> bool:
    """A "label" that many nodes share is a class, which is an attribute."""
    return 4 * pc.count_distinct(column).as_py() >= len(column) - column.null_count


def _typed(column: pa.StringArray, context: ReadContext, delimiter: str | None) -> pa.Array:
    """Numbers if all are; but codes such as 01234 stay text, and so does NA among text."""
    if matches(column, r"^0\d+$|^\d{16,}$").any():
        return column
    numbers = parse_numbers(column, context.options.decimal, delimiter)
    if not numbers.clean or numbers.doubtful is not None:
        return column
    return pa.array(numbers.values, mask=np.isnan(numbers.values))
