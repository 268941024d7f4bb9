"""A table as CSV, as a workbook or as Parquet. In each, the user's text stays text."""

import csv
import io
import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.formulas import guarded
from explorer.compiled import parallel_map
from explorer.errors import UserError

Table = dict[str, Sequence[Any] | pa.Array]
"""A long one is far quicker to write if every column is Arrow's."""
SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
EXACT_IN_A_CELL = 10**15
_PLAIN = r'^[\pL\pN_][^,"\r\n\x00]*$'
_LINES_AT_ONCE = 1 << 17


def as_lists(table: Table) -> dict[str, Sequence[Any]]:
    def listed(values: pa.Array) -> list[Any]:
        if not pa.types.is_dictionary(values.type):
            return values.to_pylist()
        return np.array(values.dictionary.to_pylist(), object)[values.indices.to_numpy()].tolist()

    return {t: listed(own) if isinstance(own, pa.Array) else own for t, own in table.items()}


def csv_file(table: Table) -> str:
    content = io.StringIO()
    csv.writer(content).writerow(map(guarded, table))
    if table and all(map(_is_plain, columns := list(table.values()))):
        starts = range(0, len(columns[0]), _LINES_AT_ONCE)
        lines = parallel_map(
            lambda at: _lines([c[at : at + _LINES_AT_ONCE] for c in columns]), starts
        )
    else:
        cells = (
            [guarded(v) if isinstance(v, str) else _known(v) for v in values]
            for values in as_lists(table).values()
        )
        csv.writer(content).writerows(zip(*cells, strict=True))
        lines = []
    return "".join(["\ufeff", content.getvalue(), *lines])  # Excel needs the mark to read UTF-8


def _is_plain(values: Sequence[Any] | pa.Array) -> bool:
    """Whether all are integers, yes or no, or texts that need neither quotes nor a guard."""
    if not isinstance(values, pa.Array) or values.null_count:
        return False
    if pa.types.is_dictionary(values.type):
        return _is_plain(values.dictionary)
    if pa.types.is_string(values.type):
        return bool(pc.all(pc.match_substring_regex(values, _PLAIN)).as_py())
    return pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)


def _lines(columns: list[pa.Array]) -> str:
    cells = [
        pc.if_else(own, "True", "False")
        if pa.types.is_boolean(own.type)
        else _decoded(own).cast(pa.string())
        for own in columns
    ]
    lines = pa.ListArray.from_arrays([0, len(cells[0])], pc.binary_join_element_wise(*cells, ","))
    return pc.binary_join(lines, "\r\n")[0].as_py() + "\r\n"


def _decoded(values: pa.Array) -> pa.Array:
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values


def parquet_file(table: Table) -> bytes:
    import pyarrow.parquet as pq

    content = io.BytesIO()
    columns = {
        title: _decoded(own) if isinstance(own, pa.Array) else pa.array(own, from_pandas=True)
        for title, own in table.items()
    }
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


def xlsx_file(table: Table) -> bytes:
    from xlsxwriter import Workbook

    count = max(map(len, table.values()), default=0)
    if count >= SHEET_ROWS or len(table) > SHEET_COLUMNS:
        raise _too_large(f"a table of {count:,} rows and {len(table):,} columns")
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(1980, 1, 1)})  # the same table, the same file
        sheet = book.add_worksheet()
        for column, (title, values) in enumerate(as_lists(table).items()):
            widest = max(len(v) if isinstance(v, str) else 8 for v in (title, *values[:200]))
            sheet.set_column(column, column, min(widest, 60) + 3)
            for row, value in enumerate((title, *values)):
                _write_cell(sheet, row, column, value)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, len(table) - 1)
    return content.getvalue()


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    """Never by the library's `write`, which takes text for formulas and links."""
    if _known(value) is None or value == "":
        return
    is_number = not isinstance(value, str) and math.isfinite(value)
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif is_number and (isinstance(value, float) or abs(value) < EXACT_IN_A_CELL):
        sheet.write_number(row, column, value)
    elif len(text := str(value)) > CELL_LENGTH:
        raise _too_large(f"a text of {len(text):,} characters")
    elif text.startswith("<r>"):  # whole, the library would take it for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _known(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value


def _too_large(what: str) -> UserError:
    return UserError(f"An Excel sheet cannot hold {what}. Export it as CSV or Parquet.")
