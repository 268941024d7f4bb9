"""Which column plays which part. Only strong evidence decides; otherwise the user is asked."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from explorer.options import option
from explorer.phrases import quoted
from explorer.readers.context import ReadContext
from explorer.readers.tables import headings
from explorer.readers.tables.questions import about_cells, ask_for_ends
from explorer.readers.tables.table import Column, Table, counts_rows, shape

Pair = tuple[Column, Column]
_MOST_COMPARED = 20


class ColumnRoles(NamedTuple):
    source: Column
    targets: list[Column]
    weight: list[Column]
    """One column or none, like `type`."""
    type: list[Column]
    time: list[Column]
    """One column, or a date and a time of day."""


def choose_roles(table: Table, context: ReadContext) -> ColumnRoles:
    """Raises `ReadingQuestion` where the ends, or what their cells mean, are in doubt."""
    options = context.options
    given = {role: table.named(role, context) for role in ("weight", "type", "time")}
    free = [c for c in table.columns if c.cells and not any(c in own for own in given.values())]
    sources, targets = table.named("source", context), table.named("target", context)
    if not (sources and targets):
        if len(free) < 2:
            raise context.error(
                "it has only one column, but an edge needs two, such as 'Ann,Bob'. If something "
                f"unusual divides the columns, set {option('delimiter')}."
            )
        likely, doubt = _likely_ends(table, free)
        others = [column for column in likely if column not in (*sources, *targets)]
        if sources or targets:
            doubt = "" if len(others) == 1 else "only one of them is named."
        sources, targets = sources or others[:1], targets or others[-1:]
        if doubt:
            raise ask_for_ends(table, doubt, list(dict.fromkeys(sources + targets)), context)
    if sources[0] in targets:
        raise context.error(f"source and target are the same column. Change {option('target')}.")
    if question := about_cells(table, sources[0], targets, context):
        raise context.ask(*question)
    rest = [column for column in free if column not in (*sources, *targets)]
    time = given["time"] if options.time else find_time(rest)
    untimed = [column for column in rest if column not in time]
    weight = given["weight"] if options.weight else _weight(table, untimed, targets[-1])
    rest = [column for column in rest if column not in weight]
    type_ = given["type"] if options.type else find_type(table, rest)
    return ColumnRoles(sources[0], targets, weight, type_, time)


def _likely_ends(table: Table, free: list[Column]) -> tuple[Sequence[Column], str]:
    """The likeliest two columns, if there are any, and what speaks against them."""
    numbering = " ".join(free[0].words) in headings.ROW_NUMBERS and counts_rows(table.body.sample)
    if numbering and len(free) > 2 and (table.header or free[1].kind == free[2].kind == "text"):
        if parents := [c for c in free[1:] if c.says(headings.RELATED) and c.overlap(free[0])]:
            return (free[0], parents[0]), "its rows may name their parents."
        free = free[1:]
    ids = [column for column in free if column.may_name_nodes][:_MOST_COMPARED]
    varied = [column for column in ids if not column.is_class]
    pairs = [pair for pair in combinations(varied, 2) if _are_alike(*pair)]
    named = {
        (a, b): rank
        for (i, j), rank in headings.end_pairs(table.header or []).items()
        for a, b in [(table.columns[i], table.columns[j])]
        if all((c in free or not c.cells) and c.kind not in ("date", "nested") for c in (a, b))
        if not rank.weak or (a, b) in pairs or ([a, b] == ids[:2] and (a.is_entity or a in varied))
    }
    alike, (first, second) = max(pairs, key=lambda p: p[0].overlap(p[1]), default=()), free[:2]
    if named:
        return _best_named(named, alike)
    between = len(free) == 3 and second.kind == "text" and len(second.values) <= len(first.values)
    if between and alike == (first, free[2]) and not first.overlap(second):
        return alike, ""  # triples: head, relation, tail
    if not (doubt := _against_first_two(table, free, varied, alike)):
        return (first, second), ""
    kept = [c for c in varied if c.is_entity or not (table.header or c.is_unix_time)]
    if len(kept) > 2:  # pass over a key of the rows, a relation, or numbers among names
        relation = second if between and not table.header else None
        kept.sort(key=lambda c: (c is relation, c is first and c.is_unique, not c.is_entity))
    return alike or kept[:2], doubt


def _best_named(named: dict[Pair, headings.PairRank], alike: Sequence[Column]) -> tuple[Pair, str]:
    """`from,to` outranks `from_name,to_name`. Of equals, the most varied pair is the likeliest."""
    weak, subject = next(iter(named.values()))
    equals = [pair for pair, own in named.items() if own.weak == weak and not own.subject > subject]
    best, *rivals = sorted(equals, key=lambda p: (p[0].kind != p[1].kind, -len(p[0].values)))
    if rivals or (subject and best[0].is_class and alike and alike[0].is_entity):
        return best, f"{_both(rivals[0] if rivals else alike)} could be the ends too."
    says_ids = not subject or any(len(word) < 2 or word in headings.THINGS for word in subject)
    if best[0].is_numeric and not says_ids:
        return best, f"{_both(best)} hold numbers, which may be no ids."
    return best, ""


def _against_first_two(
    table: Table, free: list[Column], varied: list[Column], alike: Pair | tuple[()]
) -> str:
    first, second = ends = free[:2]
    clock = not table.header and len(free) > 2 and first.is_unix_time and not second.is_unix_time
    if odd := [column for column in ends if clock or not column.may_name_nodes]:
        return f"{quoted(odd[0].name)} holds no names, but dates, amounts or the like."
    shared, more = first.overlap(second), len(free) > 2
    if alike and alike[0].overlap(alike[1]) > 2 * shared:
        return f"{_both(alike)} share more of their values than the first two."
    one_kind = shared and headings.name_one_kind(first.name, second.name)
    if table.header and not (first.is_entity and second.is_entity) and not one_kind:
        return f"{_both(ends)} hold numbers, which may be no ids."
    telling = free[2 + len(find_weight(free)) :] or len(first.values) > 15 or first.words == ["id"]
    if first.is_unique and telling and not shared and (table.header or first.kind != second.kind):
        return f"each {quoted(first.name)} has one row, as in a table of nodes."
    if more and (first.is_class and second.is_class) and (table.header or not shared):
        return f"{_both(ends)} hold only a few different values."
    if shared or all(shape(column.cells[0]) == shape("10.0.0.1") for column in ends):
        return ""
    if more and any(column.says(headings.ENDS) for column in ends):
        return "a heading names one end, and none the other."
    for other in (column for column in varied if column not in ends):
        rich = 1.5 * len(other.values) >= min(len(first.values), len(second.values))
        if rich and (other.is_entity or other.kind == first.kind != second.kind):
            return f"{quoted(other.name)} could hold nodes as well as the first two."
    return ""


def _are_alike(first: Column, second: Column) -> bool:
    """Whether they share their values. Numbers meet by chance, so more is asked of them."""
    least, share = (1, 0.1) if first.is_entity and second.is_entity else (5, 0.4)
    return first.overlap(second) > share and len(first.values & second.values) >= least


def find_time(rest: list[Column]) -> list[Column]:
    """Dates first, then a Unix clock, then numbers under a heading that says only time."""
    dates = [column for column in rest if column.kind == "date"]
    clocks = [column for column in dates if re.match(r"\d\d?:", column.cells[0])]
    days = [column for column in dates if column not in clocks]
    days.sort(key=lambda column: not headings.is_time(column.name))
    if days and clocks and ":" not in days[0].cells[0]:
        return [days[0], clocks[0]]
    unix = [c for c in rest if c.is_unix_time and (c.says(headings.CLOCK) or not c.words)]
    steps = [c for c in rest if c.words and set(c.words) <= headings.STEP and c.is_numeric]
    return (days or unix or steps or clocks)[:1]


def find_weight(rest: list[Column]) -> list[Column]:
    """The column headed like a weight. Of several scores, none is taken."""
    found = _headed([column for column in rest if column.may_weigh], headings.WEIGHT)
    others = [column for column in found if "score" not in column.words]
    return (others or [c for c in found if len(found) == 1 or c.words == ["score"]])[:1]


def _weight(table: Table, rest: list[Column], target: Column) -> list[Column]:
    """By its heading; or the only further column that varies; or, unheaded, that after the ends."""
    rest = [c for c in rest if c.index or not counts_rows(table.body.sample)]
    lone = [column for column in rest if len(column.values) > 1] or rest
    if table.header is None and [column.kind for column in lone] != ["fraction"]:
        lone = [column for column in rest if column.index == target.index + 1]
    return find_weight(rest) or [c for c in lone if len(lone) == 1 and c.may_weigh]


def find_type(table: Table, rest: list[Column]) -> list[Column]:
    rest = [column for column in rest if not column.gives_direction]
    for column in _headed(rest, headings.TYPE):
        plain = len(set(column.words) - {"edge"}) == 1 and column.words != ["label"]
        if column.kind != "fraction" and (plain or column.is_category):
            return [column]
    lone = rest if table.header is None and len(rest) == 1 else []
    return [c for c in lone if c.is_category or (c.index == 1 and c.kind != "fraction")]


def _headed(columns: list[Column], vocabulary: Sequence[str]) -> list[Column]:
    """The columns that bear one of these words: first those with no other, in the words' order."""
    ranks = {}
    for column in columns:
        own = set(column.words) - {"edge", "link", "e"}
        hits = [n for n, w in enumerate(vocabulary) if w in own and (len(w) > 1 or len(own) == 1)]
        if hits and not column.says(headings.ENDS):
            ranks[column] = len(own) > 1, hits[0]
    return sorted(ranks, key=ranks.__getitem__)


def _both(pair: Sequence[Column]) -> str:
    return " and ".join(quoted(column.name) for column in pair)
