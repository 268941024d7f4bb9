"""Times as people write them."""

import re
from collections import Counter
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.blocks import fill, in_order
from explorer.columns.numbers import MISSING, is_number, parse_numbers
from explorer.columns.pieces import AnyColumn, as_text, coded, pieces, rewritten
from explorer.columns.text import matches, spread

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_CLOCK = r"(?i:\d\d?(:\d\d){1,2}([.,]\d+)?( ?[ap]m)?$)"
_DATE = re.compile(
    r"\[?((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?("
    r"\d{1,4}([-/]) ?\d\d?\4 ?\d{1,4}|\d{4}\.\d\d?\.\d\d?|\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?(st|nd|rd|th|\.)?[-/ ]?{_MONTH}([-/, ]*\d{{2,4}}|(?= \d))"
    rf"|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?"
    rf"|{_MONTH}[-/ ]+(\d\d?(st|nd|rd|th)?([-/, ]+\d{{2,4}})?|\d{{4}})"
    r"|(19|20)\d\d[-/](0[1-9]|1[012])|\d{8}(?=T)"
    rf")(([-_T, ]+|:| at )\d\d?(:\d\d|\d{{4}}| ?[ap]m).*|\]?)|{_CLOCK}",
    re.I | re.A,
)
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[012])([012]\d|3[01])([012]\d([0-5]\d){0,2})?")
_FIRST, _LAST = -30_610_224_000, 253_370_764_800
"""The years 1000 and 9999. Dates outside them stand for "never" or "unknown"."""
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])", re.A)
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4}
_ZONE_HOURS |= {"CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_FIELDS = {"day-first": (4, 3, 1), "month-first": (4, 1, 3), "year-first": (1, 3, 4)}
"""The groups of `_NUMERIC_DATE` that hold the year, the month and the day."""


class Times(NamedTuple):
    values: np.ndarray
    """Seconds since 1970, or step numbers. NaN where the cell is missing or no time."""
    kind: Literal["dates", "steps"]
    bad: np.ndarray
    """The rows that hold something other than a time."""
    utc_offset: int | None = None
    """The commonest zone's seconds east of UTC, if the dates name one."""
    order: str | None = None
    """Of day, month and year, where dates are written like 31/01/2024."""
    doubtful: int | None = None
    """A row whose date is another in another order, where nothing tells which is meant."""
    in_seconds: bool = False
    """The steps are known to be seconds."""


def is_date(cell: str) -> bool:
    """A quick look at one cell, for telling what kind of column it is in."""
    return len(cell) < 60 and _DATE.fullmatch(cell) is not None


def parse_times(
    column: AnyColumn,
    order: str | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
) -> Times:
    """Dates; or numbers, which are dates too if they are as large as those of a Unix clock."""
    cells = spread(column)
    cells = [cell for cell in cells if not re.match(MISSING, cell)]
    if 2 * sum(is_number(cell) and not is_date(cell) for cell in cells) <= len(cells):
        return parse_dates(column, order)
    if sum(bool(_COMPACT.fullmatch(cell)) for cell in cells) >= 0.95 * len(cells):
        return parse_dates(rewritten(column, _with_clock_marks))
    numbers = parse_numbers(column, decimal, delimiter)
    values = numbers.values
    values[numbers.bad] = np.nan
    some = values[:: len(values) // 1000 + 1]
    usual = float(np.median(some[~np.isnan(some)])) if not np.isnan(some).all() else 0.0
    per_second = next((n for n in (1, 1e3, 1e6, 1e9) if 3e8 <= usual / n < 5e9), None)
    if per_second is None:
        return Times(values, "steps", numbers.bad)
    values /= per_second
    impossible = np.flatnonzero((values < _FIRST) | (values > _LAST))
    values[impossible] = np.nan
    return Times(values, "dates", np.union1d(numbers.bad, impossible))


def _with_clock_marks(cells: pa.StringArray) -> pa.StringArray:
    digits = pc.utf8_rpad(pc.if_else(pc.ascii_is_decimal(cells), cells, None), 14, "0")
    for at, mark in [(12, ":"), (10, ":"), (8, "T")]:
        digits = pc.utf8_replace_slice(digits, at, at, mark)
    return pc.coalesce(digits, cells)


def parse_dates(column: AnyColumn, order: str | None = None) -> Times:
    """A date without a zone counts as UTC. Times of day alone are steps: seconds since midnight."""
    if any(re.search(r"/\d{4}:\d\d:", cell) for cell in spread(column)):  # a web server's log
        column = rewritten(
            column, lambda own: pc.replace_substring(own, ":", " ", max_replacements=1)
        )
    hours, rests = zip(*in_order(_whole_hours, pieces(column)), strict=True)
    written, (rows,) = coded(pa.chunked_array(hours))
    cells, seconds = written.to_pylist(), np.concatenate(rests)
    del hours, rests
    order, doubtful = _date_order(cells, order)
    moments = [_moment(cell, order) for cell in cells]
    values = np.array([np.nan if m is None else _timestamp(m) for m in moments])
    values[(values < _FIRST) | (values > _LAST)] = np.nan
    bad = np.isnan(values) & ~matches(written, MISSING)
    zones = Counter(m.utcoffset() for m in moments if m is not None)
    zone = max(zones, key=lambda offset: zones[offset], default=None)
    only_clock = all(re.match(_CLOCK, cell) for cell, m in zip(cells, moments, strict=True) if m)
    if only_clock:
        values %= 86400
    return Times(
        fill(seconds, lambda block: values[rows[block]] + seconds[block]),
        "steps" if only_clock else "dates",
        np.flatnonzero(bad[rows]),
        None if zone is None or only_clock else int(zone.total_seconds()),
        order,
        None if doubtful is None else int((rows == doubtful).argmax()),
        only_clock,
    )


def _whole_hours(piece: pa.Array) -> tuple[pa.DictionaryArray, np.ndarray]:
    """Each cell with the minutes and seconds of its clock set to zero, and those as seconds. In
    any notation, that leaves few enough distinct cells to read them one by one."""
    if pa.types.is_timestamp(piece.type):
        hours, seconds = _split_timestamps(piece)
    elif pa.types.is_date(piece.type):
        hours, seconds = piece, np.zeros(len(piece))
    else:
        hours, seconds = _split_text(as_text(piece))
    own = hours.dictionary_encode(null_encoding="encode")
    return pa.DictionaryArray.from_arrays(own.indices, as_text(own.dictionary)), seconds


def _split_timestamps(stamps: pa.TimestampArray) -> tuple[pa.TimestampArray, np.ndarray]:
    """The fraction is added digit by digit, which rounds as `_split_text` does."""
    places = 3 * ["s", "ms", "us", "ns"].index(stamps.type.unit)
    local = pc.local_timestamp(stamps) if stamps.type.tz else stamps
    ticks = local.cast(pa.int64()).fill_null(0).to_numpy() % (3600 * 10**places)
    whole, fraction = np.divmod(ticks, 10**places)
    seconds = whole.astype(np.float64)
    for place in range(1, places + 1):
        if fraction.any():
            digit, fraction = np.divmod(fraction, 10 ** (places - place))
            seconds += digit / 10.0**place
    return pc.subtract(stamps.cast(pa.int64()), ticks).cast(stamps.type), seconds


def _split_text(column: pa.StringArray) -> tuple[pa.StringArray, np.ndarray]:
    colon = pc.find_substring(column, ":").to_numpy()
    seconds, live = np.zeros(len(column)), colon > 0
    if not live.any():
        return column, seconds
    _, offsets, content = column.buffers()
    bounds = np.frombuffer(offsets, np.int32)[column.offset :][: len(column) + 1]
    own = np.frombuffer(content, np.uint8)[bounds[0] : bounds[-1]]
    text, bounds = np.concatenate([own, np.zeros(20, np.uint8)]), bounds - bounds[0]
    at, end, zero = bounds[:-1] + colon.astype(np.int64), bounds[1:], np.uint8(ord("0"))
    live &= (colon < 3) | (text[at - 3] != ord("+"))  # or the colon is that of a zone

    def take_digit(below: int) -> np.ndarray:
        nonlocal at, live
        at += 1
        digit = text[at] - zero
        live &= (digit < below) & (at < end)
        text[at[live]] = zero
        return digit * live

    for unit in (60.0, 1.0):
        live &= (text[at] == ord(":")) & (text[at + 2] - zero < 10) & (at + 2 < end)
        seconds += unit * (10 * take_digit(6) + take_digit(10))
        at += 1
    live &= (text[at] == ord(".")) | (text[at] == ord(","))
    for place in range(1, 10):
        if live.any():
            seconds += take_digit(10) / 10.0**place
    return pa.StringArray.from_buffers(len(column), *map(pa.py_buffer, (bounds, text))), seconds


def _date_order(cells: list[str], given: str | None) -> tuple[str | None, int | None]:
    """The order in which the most dates make sense, and a cell that is in doubt if two do.
    Of those, the likelier puts the dates closer together."""
    found = {f[0]: (i, f) for i, cell in enumerate(cells) if (f := _NUMERIC_DATE.search(cell))}
    if not found or given:
        return given if found else None, None
    orders = list(_FIELDS)[: 2 + all(len(f[4]) == 2 for _, f in found.values())]
    days = {order: [_day(f, order) for _, f in found.values()] for order in orders}
    fewest = min(own.count(None) for own in days.values())
    orders = [order for order in orders if days[order].count(None) == fewest]

    def span(order: str) -> int:
        numbers = [day.toordinal() for day in days[order] if day] or [0]
        return max(numbers) - min(numbers)

    for place, (index, _) in enumerate(found.values()):
        if len({days[order][place] for order in orders} - {None}) > 1:
            return min(orders, key=span), index
    return orders[0], None


def _day(found: re.Match[str], order: str) -> date | None:
    year, month, day = (int(found[group]) for group in _FIELDS[order])
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _moment(cell: str, order: str | None) -> datetime | None:
    cell = cell.strip("[]")
    if order and (found := _NUMERIC_DATE.search(cell)):
        if (day := _day(found, order)) is None:
            return None
        cell = f"{cell[: found.start()]}{day} {cell[found.end() :].lstrip('-_T, ')}".strip()
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        if not is_date(cell) or re.match(r"\d{4}[-/.](1[3-9]|[2-9]\d)", cell):
            return None  # dateutil would take 5 as the fifth of the month, and swap 2024-13-01
    from dateutil import parser

    try:
        cell = re.sub(r"\b(GMT|UTC)(?=[-+]\d)", "", cell)  # or dateutil reverses the sign
        moment = parser.parse(cell, default=datetime(2000, 1, 1), tzinfos=_zone)
        moment.utcoffset()  # refuses a zone of more than a day
    except (ValueError, ArithmeticError):
        return None
    return moment


def _timestamp(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return 3600 * _ZONE_HOURS[name]
