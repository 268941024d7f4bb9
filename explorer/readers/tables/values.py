"""Columns become weights and times. What is odd in them is reported, or asked about."""

import re

import numpy as np

from explorer.columns.numbers import Numbers, parse_numbers
from explorer.columns.pieces import AnyColumn, cell_at
from explorer.columns.text import spread
from explorer.columns.times import Times, parse_times
from explorer.options import option
from explorer.phrases import counted, quoted
from explorer.readers.context import ReadContext
from explorer.readers.tables.headings import SECONDS, words

_NO_YEAR = r"[^\W\d]+ +\d\d?( [\d:.]*:[\d:.]+)?"
_DAYS_TO_1970 = 25_569
"""Spreadsheets count days from 1900."""


def strict_numbers(
    numbers: Numbers, column: AnyColumn, lines: np.ndarray, context: ReadContext, advice: str
) -> np.ndarray:
    """The values, or a message on the first that is no number or could be two."""
    if len(numbers.bad):
        row = numbers.bad[0]
        raise context.error(f"{quoted(cell_at(column, row))} is not a number. {advice}", lines[row])
    if (row := numbers.doubtful) is not None:
        cell = cell_at(column, row)
        cause = f"{quoted(cell)} may have decimals or thousands."
        raise context.ask(cause, {"decimal": "point" if "," in cell else "comma"}, lines[row])
    return numbers.values


def read_weights(
    name: str,
    column: AnyColumn,
    lines: np.ndarray,
    context: ReadContext,
    delimiter: str | None,
    sure: bool,
) -> np.ndarray | None:
    """NaN where a row has no weight. So do odd cells, once the user has named the column.
    Unless it is `sure` to hold weights, a column with an odd cell may hold codes, as of bus
    lines, and gives None.
    """
    numbers = parse_numbers(column, context.options.decimal, delimiter)
    bad = numbers.bad
    if len(bad) and len(bad) <= np.isfinite(numbers.values).sum():
        odd = _no_number(name, cell := cell_at(column, bad[0]))
        if not sure:
            advice = f"If its numbers are weights, set {option('weight')} to that column."
            context.notes.append(f"No weights were read, since {odd}. {advice}")
            return None
        if not context.options.weight:
            raise ask_about_weight(name, cell, lines[bad[0]], context)
        context.notes.append(
            f"{odd} ({context.place(lines[bad[0]])}): {counted(len(bad), 'such cell')} gave "
            "no weight."
        )
        numbers.values[bad] = np.nan
        numbers = numbers._replace(bad=bad[:0])
    advice = f"Correct it, or set {option('weight')} to another column or to none."
    weights = strict_numbers(numbers, column, lines, context, advice)
    if (missing := np.isnan(weights)).any():
        context.notes.append(
            f"Found no weight in {counted(int(missing.sum()), 'row')}, the first at "
            f"{context.place(lines[missing.argmax()])}. Such a row meets no threshold, and "
            "counts as 1 where an edge needs a weight."
        )
    return weights


def _no_number(name: str, cell: str) -> str:
    return f"{quoted(cell)} in the column {quoted(name)} is not a number"


def ask_about_weight(name: str, cell: str, line: int, context: ReadContext) -> Exception:
    advice = "Correct it, or name the column to read such rows without a weight."
    return context.ask(f"{_no_number(name, cell)}. {advice}", {"weight": name}, line)


def read_times(
    name: str,
    column: AnyColumn,
    lines: np.ndarray,
    context: ReadContext,
    delimiter: str | None = None,
) -> Times | None:
    """A column that the user has not named never stops the reading: it is left with a note."""
    options = context.options
    times = parse_times(column, options.date_order, options.decimal, delimiter)
    bad, known = times.bad, int(np.isfinite(times.values).sum())
    odd = "".join(f"{quoted(cell_at(column, r))} at {context.place(lines[r])}" for r in bad[:1])
    if len(bad) > known or not known:
        cause = f"the column {quoted(name)} holds no times{f': see {odd}' * bool(odd)}."
        if options.time:
            raise context.error(f"{cause} Write them like 2024-01-31 14:30, or as numbers.")
        context.notes.append(f"The rows were read without times, since {cause}")
        return None
    if (row := times.doubtful) is not None:
        if options.time:
            raise ambiguous_date(times, column, lines, context)
        context.notes.append(
            f"The rows were read without times, since {quoted(cell_at(column, row))} in the column "
            f"{quoted(name)} is ambiguous. Set {option('date_order')}, probably to {times.order}."
        )
        return None
    serial = times.kind == "steps" and "date" in words(name)
    if serial and 20_000 < np.nanmin(times.values) <= np.nanmax(times.values) < 80_000:
        context.notes.append(f"Read the numbers of {quoted(name)} as a spreadsheet's dates.")
        times = times._replace(
            values=np.round((times.values - _DAYS_TO_1970) * 86400), kind="dates"
        )
    if not SECONDS.isdisjoint(words(name)):
        times = times._replace(in_seconds=True)
    if odd:
        impossible = counted(len(bad), "row")
        context.notes.append(f"Kept {impossible} with an impossible time, such as {odd}, untimed.")
    if empty := len(column) - known - len(bad):
        context.notes.append(f"Found no time in {counted(empty, 'row')}.")
    if times.kind == "dates" and all(re.fullmatch(_NO_YEAR, cell) for cell in spread(column)):
        context.notes.append("The dates have no year, and were put in 2000.")
    return times


def ambiguous_date(
    times: Times, column: AnyColumn, lines: np.ndarray, context: ReadContext
) -> Exception:
    row = times.doubtful or 0
    cause = f"the date {quoted(cell_at(column, row))} is ambiguous."
    return context.ask(cause, {"date_order": times.order}, lines[row])
