"""A table with a row for each edge."""

import re
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.numbers import MISSING, is_number
from explorer.columns.pieces import AnyColumn, as_text, cell_at, chunks_of, joined, select, uniform
from explorer.columns.text import filled, is_one_of, matches, texts
from explorer.graph import Direction, Links
from explorer.options import option
from explorer.readers.context import ReadContext
from explorer.readers.parsed import (
    ParsedGraph,
    merge_lookalikes,
    mixed_direction,
    number_nodes,
    split_modes,
    with_modes,
    with_types,
)
from explorer.readers.tables.column_roles import ColumnRoles, choose_roles, find_weight
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.header import recur
from explorer.readers.tables.headings import end_pairs
from explorer.readers.tables.table import Column, Table, mostly
from explorer.readers.tables.values import read_times, read_weights

NO_END = "no source or no target"


class _Ends(NamedTuple):
    """The names at the ends of the links that one target column gives."""

    row: np.ndarray | None
    """None if each row gives one."""
    source: AnyColumn
    target: AnyColumn


def read_edge_list(table: Table, context: ReadContext) -> ParsedGraph:
    roles = choose_roles(table, context)
    return read_links(table, _usable_rows(table, roles, context), roles, context)


def read_links(table: Table, body: Grid, roles: ColumnRoles, context: ReadContext) -> ParsedGraph:
    """`body` has those rows of the table that have both ends."""
    body = replace(body, columns=list(map(uniform, body.columns)))
    pa.default_memory_pool().release_unused()  # the peak comes next
    context.progress(0.45, "Numbering the nodes")
    ends = [_ends(body, roles, column, context) for column in roles.targets]
    if len(ends) > 1:
        parsed = _several_targets(ends, roles, context)
    else:
        ids, (source, target) = number_nodes(ends[0].source, ends[0].target)
        parsed = ParsedGraph("an edge list", ids, Links(source, target), row=ends[0].row)
    parsed = replace(parsed, direction=_stated_direction(body), owns_ends=True)
    parsed = with_rows(parsed, table, body, roles, context)
    as_written = parsed.ids
    parsed = merge_lookalikes(parsed, context)
    bipartite = re.match(r"%\s*bip\b", "".join(body.comments[:1]))
    if len(ends) == 1 and (context.options.two_mode or bipartite):
        parsed = split_modes(parsed)
    only_ends = len(table.header or []) <= 2 and len(parsed.columns) + len(parsed.unused) == 2
    if only_ends and parsed.ids is as_written and parsed.row is None:
        parsed = replace(parsed, table=None)  # the links say all that the rows do
    if parsed.row is None and (named := label_columns(table, roles)):
        nodes = np.concatenate([parsed.links.source, parsed.links.target])
        first = np.unique(nodes, return_index=True)[1]
        names = pa.concat_arrays([body.column(column.index) for column in named]).take(first)
        parsed = parsed.with_columns({"label": names}, context)
        parsed = replace(
            parsed, unused=[n for n in parsed.unused if n not in [c.name for c in named]]
        )
    _check_declared_count(table.body, context)
    return parsed


def with_rows(
    parsed: ParsedGraph, table: Table, body: Grid, roles: ColumnRoles, context: ReadContext
) -> ParsedGraph:
    """The graph with the rows of `body`, and the weights, types, times and directions in them."""
    each = slice(None) if parsed.row is None else parsed.row
    links, times = parsed.links, None
    used = {"source": [roles.source], "target": roles.targets}
    cells = [body.stored(column.index) for column in table.columns]
    for column in roles.weight:
        sure = bool(context.options.weight or column.kind == "fraction" or find_weight([column]))
        text = cells[column.index]
        weight = read_weights(column.name, text, body.lines, context, body.delimiter, sure)
        if weight is not None:
            links, used["weight"] = replace(links, weight=weight[each]), [column]
    for column in roles.type:
        kinds = cells[column.index]
        links = with_types(links, kinds if parsed.row is None else select(kinds, parsed.row))
        used["type"] = [column]
    if roles.time:
        name, text = roles.time[0].name, time_cells([cells[column.index] for column in roles.time])
        if times := read_times(name, text, body.lines, context, body.delimiter):
            times, used["time"] = times._replace(values=times.values[each]), roles.time
    taken = {column for columns in used.values() for column in columns}
    others = [
        column
        for column in table.columns
        if column not in taken and filled(cells[column.index]).any()
    ]
    for column in [column for column in others if column.gives_direction][:1]:
        direction, both_ways = mixed_direction(
            matches(as_text(cells[column.index]), "(?i)^(un|mutual)")[each]
        )
        parsed = replace(parsed, direction=direction, both_ways=both_ways)
        used["direction"] = [others.pop(others.index(column))]
    return replace(
        parsed,
        links=links,
        times=times,
        table=pa.table(cells, table.names),
        delimiter=body.delimiter,
        columns={role: ",".join(column.name for column in own) for role, own in used.items()},
        unused=[column.name for column in others],
    )


def time_cells(parts: list[AnyColumn]) -> AnyColumn:
    """One column, or a date and a time of day."""
    if not parts[1:]:
        return parts[0]
    return pc.utf8_trim_whitespace(pc.binary_join_element_wise(*map(as_text, parts), " "))


def _ends(body: Grid, roles: ColumnRoles, column: Column, context: ReadContext) -> _Ends:
    names = [body.stored(roles.source.index), body.stored(column.index)]
    separator = context.options.list_separator or "none"
    if separator == "none" and len(roles.targets) == 1:
        return _Ends(None, *names)
    row = np.arange(len(body), dtype=np.int32)
    for side in (0, 1) if separator != "none" else ():
        bare = pc.replace_substring_regex(as_text(names[side]), r"(?s)^\[(.*)\]$", r"\1")
        lists = pc.split_pattern(bare, " " if separator == "space" else separator)
        parent = pc.list_parent_indices(lists).to_numpy()
        context.limit_size(edges=len(parent))
        context.limit_unlisted(len(parent), body.size, "links")
        row, names[1 - side] = row[parent], select(names[1 - side], parent)
        quotes = r"""^\s*(?:'(.*)'|"(.*)"|(.*?))\s*$"""
        names[side] = pc.replace_substring_regex(lists.flatten(), quotes, r"\1\2\3")
    named = _names_node(names[0], roles, body) & _names_node(names[1], roles, body)
    return _Ends(row[named], select(names[0], named), select(names[1], named))


def _several_targets(ends: list[_Ends], roles: ColumnRoles, context: ReadContext) -> ParsedGraph:
    """Each column is a kind of node, unless the user says that one name is one node."""
    modes = tuple(column.name for column in (roles.source, *roles.targets))
    sources = joined([chunk for own in ends for chunk in chunks_of(own.source)])
    names = [sources, *(own.target for own in ends)]
    if context.options.two_mode is False:
        ids, nodes = number_nodes(*names)
        mode = np.empty(len(ids), np.int32)
        for kind in reversed(range(len(nodes))):
            mode[nodes[kind]] = kind
    else:
        own_ids, numbers = zip(*map(number_nodes, names), strict=True)
        sizes = [len(own) for own in own_ids]
        nodes = [own[0] + sum(sizes[:kind]) for kind, own in enumerate(numbers)]
        ids, mode = pa.concat_arrays(own_ids), np.repeat(np.arange(len(sizes)), sizes)
    row = np.concatenate([own.row for own in ends if own.row is not None])
    order = np.argsort(row, kind="stable")
    links = Links(nodes[0][order], np.concatenate(nodes[1:])[order])
    parsed = with_modes(ParsedGraph("an edge list", ids, links, row=row[order]), mode, modes)
    if parsed.ids is not ids:
        context.notes.append(
            "Some names stand in several columns, so each id has its column in front. "
            f"If one name is one node, turn off {option('two_mode')}."
        )
    return parsed


def gap_marks(roles: ColumnRoles, body: Grid) -> list[str]:
    """Where rows need not fill every end, a dash or a null marks the gaps."""
    if len(roles.targets) == 1 and not any("unset_field" in line for line in body.comments):
        return [""]
    return ["", "-", "(empty)", "null", "NULL", "N/A", "n/a", "NaN", "None"]


def _names_node(cells: AnyColumn, roles: ColumnRoles, body: Grid) -> np.ndarray:
    gaps = gap_marks(roles, body)
    return ~is_one_of(cells, texts(gaps)) if gaps[1:] else filled(cells)


def label_columns(table: Table, roles: ColumnRoles) -> tuple[Column, ...]:
    """Columns such as source_name and target_name, beside the ids."""
    ends = roles.source.index, roles.targets[0].index
    ranks = end_pairs(table.header or [])
    own = ranks.get(ends) or ranks.get(ends[::-1])
    for pair, rank in ranks.items():
        about = rank.subject - {"name", "label"}
        beside = about < rank.subject and (not own or about <= own.subject)
        if beside and not set(pair) & set(ends):
            forward = (pair[0] < pair[1]) == (ends[0] < ends[1])
            return tuple(table.columns[index] for index in (pair if forward else pair[::-1]))
    return ()


def _usable_rows(table: Table, roles: ColumnRoles, context: ReadContext) -> Grid:
    body = table.body
    has_targets = [_names_node(column.stored, roles, body) for column in roles.targets]
    usable = _names_node(roles.source.stored, roles, body) & reduce(np.logical_or, has_targets)
    context.skip(NO_END, body.lines[~usable])
    chosen = table.header is not None or context.options.source is not None
    if not usable.any() or (2 * np.count_nonzero(usable) < len(body) and not chosen):
        raise context.error(
            f"this and most other rows lack one end of an edge. Check {option('delimiter')}, "
            f"or name the columns with {option('source')} and {option('target')}.",
            body.lines[usable.argmin()],
        )
    usable &= ~_skipped_as_overlong(table, usable, context)
    if usable[0] and table.header and _gives_units(table):
        context.skip("units under the header", body.lines[:1])
        usable[0] = False
    if not usable.any():
        raise context.error("there is a header, but no row below it.")
    return body if usable.all() else body.take(usable)


def without_overlong(table: Table, context: ReadContext) -> Table:
    overlong = _skipped_as_overlong(table, np.True_, context)
    return Table(table.body.take(~overlong), table.header) if overlong.any() else table


def _skipped_as_overlong(
    table: Table, usable: np.ndarray | np.bool_, context: ReadContext
) -> np.ndarray:
    body = table.body
    overlong = _overlong(table, context) & usable
    if np.count_nonzero(overlong) > max(1, 0.02 * len(body)):
        raise context.error(
            "it has more cells than the other rows. Put quotes around names that hold the "
            f"delimiter, or set {option('source')} and {option('target')} to read such rows as "
            f"they are. If each row lists a node's neighbours, set {option('format')} to "
            "adjacency-list.",
            body.lines[overlong.argmax()],
        )
    context.skip("more cells than the table has columns", body.lines[overlong])
    return overlong


def _gives_units(table: Table) -> bool:
    """Whether the first row has only words, such as EUR, above all the numbers and dates."""
    ends, *below = (row[:2] for row in table.body.sample)
    first = [cell_at(c.stored, 0) for c in table.columns if c.kind == "date" or c.is_numeric]
    worded = [cell for cell in first if not re.match(MISSING, cell)]
    signs = len(worded) + all(re.fullmatch(r"[(\[].*[)\]]", cell) for cell in ends)
    has_values = len(table.columns) > 2  # or the "units" are only the first edge's ends
    return (
        has_values
        and signs > 1
        and not re.search(r"\d", "".join(worded))
        and not recur(ends, below)
    )


def _overlong(table: Table, context: ReadContext) -> np.ndarray:
    """Rows whose cells have probably slipped: `Smith, Ann,Bob`, or `New York Boston`."""
    body, options = table.body, context.options
    if body.delimiter is None or (options.source and options.target):
        return np.zeros(len(body), bool)
    if body.delimiter == " " and table.header is None:
        width = int(body.widths[body.widths > 1].min(initial=body.widths.max()))
        if all(mostly(column.cells, is_number) for column in table.columns[:2]):
            width = int(body.widths.max())
    else:
        width = len(body.columns) if table.header is None else len(table.header)
        if table.header is not None and body.tail is None:  # a column without a heading
            width = max(width, len(body.columns))
    overlong = body.widths > max(width, 2)
    if table.header is None and overlong.any():  # only some edges have a weight
        rows = np.flatnonzero(overlong & (body.widths == 3))
        third = as_text(select(body.stored(2), rows))
        overlong[rows] = ~matches(third, r"^[-+]?[\d.,]+([eE][-+]?\d+)?$|" + f"({MISSING[4:]})")
    return overlong


def _stated_direction(grid: Grid) -> Direction:
    """What the comments of a SNAP, KONECT or Network Repository file say."""
    comments = "\n".join(grid.comments)
    if re.search(r"^%\s*sym\b|^#\s*undirected\b|^%+Matrix.*\bsymmetric", comments, re.I | re.M):
        return "undirected"
    directed = re.search(r"^%\s*asym\b|^#\s*directed\b", comments, re.I | re.M)
    return "directed" if directed else "unstated"


def _check_declared_count(grid: Grid, context: ReadContext) -> None:
    konect = re.match(r"%\s*(?:a?sym|bip)\b.*\n%\s*(\d{1,18}) \d+ \d+", "\n".join(grid.comments))
    if konect and int(konect[1]) > len(grid):
        context.notes.append(
            f"The file declares {int(konect[1]):,} edges but lists {len(grid):,}: "
            "it may be cut short."
        )
