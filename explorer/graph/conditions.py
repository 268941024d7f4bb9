"""Which nodes or rows meet a condition, and which rows lie in a period."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.blocks import looked_up
from explorer.columns.numbers import is_number
from explorer.columns.pieces import coded
from explorer.columns.text import filled, mask, texts
from explorer.columns.times import is_date, parse_times
from explorer.errors import UserError
from explorer.graph.model import Graph
from explorer.graph.rows import Rows
from explorer.options import option
from explorer.phrases import listed, quoted

if TYPE_CHECKING:
    from explorer.readers.options import Narrowing

_SIGNS = {
    "!=": "not_equal",
    ">=": "greater_equal",
    "<=": "less_equal",
    "==": "equal",
    "=": "equal",
    ">": "greater",
    "<": "less",
}
_AND = re.compile(r"(?:\s+and\s+|\s*;\s*)(?=(?:(?!\sand\s)[^=<>;])+[=<>])", re.I)
"""Between two conditions, but not within `country=Trinidad and Tobago`."""


def nodes_where(graph: Graph, condition: str) -> np.ndarray:
    """A mask of the nodes. Those whose value is missing meet no condition."""
    title, comparison, value = _parts(condition, "where", "party=Democrat or age>30")
    if (name := _named(title, list(graph.attributes))) is None:
        advice = f"Add a node table with {option('nodes')}."
        if graph.attributes:
            advice = f"Choose from: {listed(list(graph.attributes))}."
        raise UserError(f"{graph.name} has no node attribute {quoted(title)}. {advice}")
    column = graph.attributes[name]
    if pa.types.is_floating(column.type):
        return _compare(column, comparison, _number(value, name))
    return _compare_text(column, comparison, value, name, "node")


class RowCondition(NamedTuple):
    """A condition on rows, once it is known what its column holds."""

    kind: Literal["time", "number", "text"]
    column: str
    comparison: str
    value: str
    span: tuple[float, float] = (0, 0)
    """The least and the greatest number that the value means: a day is all of it."""

    def holds(self, values: np.ndarray) -> np.ndarray:
        """A mask of times or numbers. Those that are missing meet no condition."""
        first, last = self.span
        if self.comparison == "equal":
            return (values >= first) & (values <= last)
        if self.comparison == "not_equal":
            return (values < first) | (values > last)
        bound = first if self.comparison in ("greater_equal", "less") else last
        return getattr(np, self.comparison)(values, bound)


def row_conditions(rows: Rows, narrowing: Narrowing) -> list[RowCondition]:
    """All that `narrowing` asks of rows like these."""
    written = _AND.split(narrowing.rows_where) if narrowing.rows_where else []
    found = [_row_condition(rows, one)[0] for one in written]
    return found + _period(rows, narrowing.since, narrowing.until)


def rows_where(rows: Rows, conditions: str) -> np.ndarray:
    """A mask of the entries whose rows meet all of `rating<0 and channel=wire`."""
    return np.logical_and.reduce([_entries_meeting(rows, one) for one in _AND.split(conditions)])


def rows_within(rows: Rows, since: str | None, until: str | None) -> np.ndarray:
    """A mask of the entries in a period, both ends included. Those without a time are in none."""
    return np.logical_and.reduce([_times_meeting(rows, one) for one in _period(rows, since, until)])


def _period(rows: Rows, since: str | None, until: str | None) -> list[RowCondition]:
    if rows.time is None and (since or until):
        raise UserError(
            f"The rows have no times, so {option('since' if since else 'until')} cannot apply. "
            f"Name their column with {option('time')}."
        )
    ends = [("greater_equal", since), ("less_equal", until)]
    return [RowCondition("time", "", way, text, span_of(text, rows)) for way, text in ends if text]


def refuse_within_bin(rows: Rows, time: float, text: str, is_last: bool = False) -> None:
    """Counts cannot be cut before a time, or after it, if a bin may have rows on both sides."""
    if not rows.time_bin or rows.time is None:
        return
    past = time - rows.time  # a date in writing keeps only microseconds
    reach = rows.bin_reach
    within = (past >= 0) & (past < reach - 1e-6) if is_last else (past > 0) & (past <= reach)
    if len(cut := rows.time[within]):
        begins, ends = (rows.time_text(cut[0] + step) for step in (0, rows.time_bin))
        raise UserError(
            f"{quoted(text)} falls within a time bin, and only the bins' counts were kept. This "
            f"one begins at {begins}, and the next at {ends}. Keep to those, or read the log "
            f"again with {option('since')}, {option('until')} or a finer {option('time_bin')}."
        )


def span_of(text: str, rows: Rows) -> tuple[float, float]:
    """The first and last time that a user's text means: a day, month or year is all of it.
    A date without a zone is in that of the file."""
    text = text.strip()
    if rows.time_kind == "steps" and is_number(text):
        return (_number(text, "time"),) * 2
    year = re.fullmatch(r"[12]\d\d\d", text)
    times = parse_times(texts([f"{text}-01-01" if year else text]), rows.date_order)
    first = float(times.values[0])
    if np.isnan(first) or not (times.kind == rows.time_kind or is_number(text)):
        like = "a number" if rows.time_kind == "steps" else "2024-01-31 or 2024-01-31 14:30"
        raise UserError(f"{quoted(text)} is no time of these rows. Write it like {like}.")
    if times.doubtful is not None:
        raise UserError(f"The date {quoted(text)} is ambiguous. Write it like 2024-01-31.")
    is_day = year or is_date(text) or re.fullmatch(r"(19|20)\d{6}", text)
    if times.kind == "steps" or (is_number(text) and not is_day):
        return first, first
    shift = 0 if times.utc_offset is not None else rows.utc_offset or 0
    if re.search(r":|\d ?[ap]m\b|T\d", text, re.I):
        return first - shift, first - shift
    start = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=first)
    after = start + timedelta(days=1)
    if year or re.fullmatch(r"\d{4}[-/]\d\d?|[^\W\d]+ \d{4}", text):
        after = (start + timedelta(days=366 if year else 31)).replace(day=1)
    return first - shift, float(np.nextafter(after.timestamp() - shift, -np.inf))


def _row_condition(rows: Rows, condition: str) -> tuple[RowCondition, Any]:
    """Also gives the table's cells or numbers that it is about."""
    title, comparison, value = _parts(condition, "rows_where", "channel=wire or rating<0")
    if (name := _named(title, rows.headings)) is None:
        names = listed(rows.headings)
        raise UserError(f"The rows have no column {quoted(title)}. Choose from: {names}.")
    if name == rows.columns.get("time") and rows.time is not None:
        return RowCondition("time", name, comparison, value, span_of(value, rows)), None
    if name not in rows.table.column_names:
        raise UserError(
            f"The cells of {quoted(name)} were left in the log's files. To choose rows by them, "
            f"give {option('rows_where')} when the log is read."
        )
    cells, ordered = rows.table[name], comparison not in ("equal", "not_equal")
    ends = [rows.columns["source"], rows.columns["target"], *rows.columns["target"].split(",")]
    is_code = name in ends or re.fullmatch(r"0\d+|\d{16,}|.*\..*\..*", value)
    if ordered or (is_number(value) and not is_code):
        numbers = rows.numbers(cells)
        if np.isfinite(numbers.values).sum() > len(numbers.bad):
            span = (_number(value, name),) * 2
            return RowCondition("number", name, comparison, value, span), numbers.values
    _refuse_order(comparison, name)
    return RowCondition("text", name, comparison, value), cells


def _entries_meeting(rows: Rows, text: str) -> np.ndarray:
    condition, cells = _row_condition(rows, text)
    kind, name, comparison, value, _ = condition
    if kind == "time":
        return _times_meeting(rows, condition)
    if kind == "number":
        meets = condition.holds(cells)
    else:
        cells, (codes,) = coded(cells)
        cells = pc.if_else(filled(cells), cells, None)
        meets = looked_up(_compare_text(cells, comparison, value, name, "row"), codes)
    return rows.by_entry(meets)


def _times_meeting(rows: Rows, condition: RowCondition) -> np.ndarray:
    assert rows.time is not None
    first, last = condition.span
    if condition.comparison not in ("greater", "less_equal"):
        refuse_within_bin(rows, first, condition.value)
    if condition.comparison not in ("less", "greater_equal"):
        refuse_within_bin(rows, last, condition.value, is_last=True)
    return condition.holds(rows.time)


def _parts(condition: str, name: str, examples: str) -> tuple[str, str, str]:
    parts = re.split(f"({'|'.join(_SIGNS)})", condition, maxsplit=1)
    if len(parts) < 3:
        raise UserError(
            f"{quoted(condition)} is no condition. Write {option(name)} as a name, "
            f"one of = != < <= > >=, and a value, such as {examples}."
        )
    title, sign, value = (part.strip().strip("'\"") for part in parts)
    return title, _SIGNS[sign], value


def _named(wanted: str, names: list[str]) -> str | None:
    """The very name, or else one that differs only in letter case."""
    alike = (name for name in names if name.casefold() == wanted.casefold())
    return wanted if wanted in names else next(alike, None)


def _number(value: str, title: str) -> float:
    try:
        return float(value.replace("−", "-"))
    except ValueError:
        raise UserError(
            f"{quoted(title)} holds numbers; {quoted(value)} is none. Write one like 1250.5."
        ) from None


def _compare(column: pa.Array, comparison: str, value: float | str) -> np.ndarray:
    return mask(pc.call_function(comparison, [column, pa.scalar(value)]))


def _refuse_order(comparison: str, title: str) -> None:
    if comparison not in ("equal", "not_equal"):
        raise UserError(f"{quoted(title)} holds text, which can be compared only with = or !=.")


def equal_texts(cells: pa.StringArray, value: str, is_exact: bool) -> np.ndarray:
    """A mask of the cells that have this text: as it is typed, or in any letter case."""
    if not value:
        return np.zeros(len(cells), bool)
    return mask(
        pc.equal(cells, value) if is_exact else pc.equal(pc.utf8_lower(cells), value.lower())
    )


def no_such_text(cells: pa.StringArray, value: str, title: str, noun: str) -> UserError:
    values = pc.unique(cells.filter(filled(cells)))
    found = listed(values[:10].to_pylist(), len(values))
    return UserError(f"No {noun} has {quoted(value)} as {title}. Found: {found}.")


def _compare_text(
    column: pa.StringArray, comparison: str, value: str, title: str, noun: str
) -> np.ndarray:
    _refuse_order(comparison, title)
    values = pc.unique(column).drop_null()
    same = values.filter(equal_texts(values, value, is_exact=True))
    if not len(same):
        same = values.filter(equal_texts(values, value, is_exact=False))
    if not len(same):
        raise no_such_text(values, value, title, noun)
    is_same = mask(pc.is_in(column, same))
    return is_same if comparison == "equal" else ~is_same & mask(column.is_valid())
