"""Graphs that are already Python objects. Neither networkx nor pandas is imported to tell."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from explorer.columns.pieces import AnyColumn, chunks_of
from explorer.columns.text import texts
from explorer.readers.context import ReadContext
from explorer.readers.formats.records import read_networkx
from explorer.readers.parsed import ParsedGraph, find_nodes
from explorer.readers.sources.sheets import cell_text, column_text, grid_of_arrow, kept_column
from explorer.readers.tables.edge_list import read_edge_list
from explorer.readers.tables.grid import Grid
from explorer.readers.tables.layouts import read_grid
from explorer.readers.tables.matrices import read_sparse
from explorer.readers.tables.table import Table


def read_object(source: Any, context: ReadContext) -> ParsedGraph:
    context.unit = "row"
    if hasattr(source, "is_multigraph"):
        return read_networkx(source, "a networkx graph", context)
    if sp.issparse(source):
        return read_sparse(source, context)
    if is_frame(source):
        return read_grid(_grid_of_frame(source, context), context)
    if isinstance(source, np.ndarray):
        return _read_array(np.asarray(source), context)
    if isinstance(source, Iterable) and not isinstance(source, bytes | Mapping):
        return _read_pairs(list(source), context)
    raise context.error(
        f"a {type(source).__name__} cannot be loaded. Give a path, a networkx graph, "
        "a sparse matrix, a data frame, or pairs of nodes."
    )


def is_frame(source: Any) -> bool:
    """pandas, polars or Arrow."""
    marks = ("iloc", "__arrow_c_stream__", "collect_schema")
    return any(hasattr(type(source), mark) for mark in marks) and hasattr(type(source), "columns")


def is_dask_frame(source: Any) -> bool:
    return is_frame(source) and hasattr(type(source), "to_delayed")


def has_text_ids(source: Any, column: str | None) -> bool:
    """Whether an object holds its nodes as strings. `column` names a frame's sources."""
    if hasattr(source, "is_multigraph"):
        return any(isinstance(node, str) for node in source)
    if is_dask_frame(source):
        kinds = [dtype.kind for name, dtype in source.dtypes.items() if str(name).strip() == column]
        return any(kind in "OUT" for kind in kinds)
    if is_frame(source):
        head = source.slice(0, 9) if hasattr(type(source), "slice") else source.iloc[:9]
        names, columns = frame_columns(head)
        own = [cells for name, cells in zip(names, columns, strict=True) if name.strip() == column]
        values = (c.to_pylist() if isinstance(c, pa.ChunkedArray) else c for c in own)
        return any(isinstance(cell, str) for cells in values for cell in cells)
    if isinstance(source, np.ndarray | list | tuple):
        return isinstance(source[0][0], str)
    return bool(getattr(source, "has_text_ids", False))


def side_grid(frame: Any, parsed: ParsedGraph, context: ReadContext) -> Grid:
    """A node table or action log. pandas' index is a column too, if it has a name, or if no
    other column could hold the ids."""
    if not is_frame(frame):
        raise context.error(f"give a path or a data frame, not a {type(frame).__name__}.")
    names, columns = frame_columns(frame)
    cells = [_text(column) for column in columns]
    if hasattr(frame, "iloc"):
        distinct = (own.unique() for own in cells)
        has_ids = any(
            2 * len(own) > len(frame) and (find_nodes(parsed, own) >= 0).any() for own in distinct
        )
        for level, name in enumerate(frame.index.names):
            if (name is not None or not has_ids) and str(name) not in names:
                names.insert(level, "index" if name is None else str(name))
                cells.insert(level, _text(frame.index.get_level_values(level).to_series()))
    return grid_of_arrow(pa.table(cells, names), context)


def frame_columns(frame: Any) -> tuple[list[str], list[Any]]:
    if hasattr(type(frame), "iloc"):
        places = range(len(frame.columns))
        return [str(name) for name in frame.columns], [frame.iloc[:, place] for place in places]
    table = pa.table(frame.collect() if hasattr(type(frame), "collect") else frame)
    return table.column_names, table.columns


def in_arrow(values: Any) -> pa.ChunkedArray:
    """A copy of pandas' or numpy's values, since their owner may change them."""
    if isinstance(values, pa.ChunkedArray):
        return values
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # a mixture of types
        column = texts([cell_text(value) for value in values])
    may_share = pa.types.is_primitive(column.type) or pa.types.is_dictionary(column.type)
    return pa.chunked_array([pa.concat_arrays([c]) if may_share else c for c in chunks_of(column)])


def _text(values: Any) -> pa.StringArray:
    return column_text(in_arrow(values))


def _grid_of_frame(frame: Any, context: ReadContext) -> Grid:
    names, columns = frame_columns(frame)
    if not hasattr(type(frame), "iloc"):
        return grid_of_arrow(pa.table(columns, names), context)
    columns = list(map(in_arrow, columns))
    smallest = 4 if frame.index.dtype.kind in "iu" else 2  # a few numbered rows are edges
    is_asked = context.options.format == "matrix"
    numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    if numeric and (is_asked or len(frame) == len(names) >= smallest):
        row_names = _text(frame.index.to_numpy())
        if is_asked or row_names.to_pylist() == names:
            names, columns = ["", *names], [row_names, *columns]
    return grid_of_arrow(pa.table(columns, names), context)


def _read_array(array: np.ndarray, context: ReadContext) -> ParsedGraph:
    """Two columns are pairs; a square is a matrix; three columns are pairs with weights."""
    if array.ndim == 2 and context.options.format != "edge-list":
        height, width = array.shape
        is_matrix = height == width > 3 or (height == width == 3 and not array.diagonal().any())
        if is_matrix or context.options.format == "matrix":
            return read_sparse(array, context)
    if array.ndim != 2 or not (array.shape[1] in (2, 3) or context.options.format):
        raise context.error(
            f"an array of shape {array.shape} is neither m × 2 pairs nor a square matrix."
        )
    return _read_columns([kept_column(in_arrow(column)) for column in array.T], context)


def _read_pairs(rows: list[Any], context: ReadContext) -> ParsedGraph:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
            raise context.error("each edge must be a pair, or a pair and a weight.", number)
    thirds = [row[2] if len(row) > 2 else None for row in rows]
    thirds = [third.get("weight") if isinstance(third, Mapping) else third for third in thirds]
    columns = [[row[0] for row in rows], [row[1] for row in rows], thirds]
    columns = columns[: 2 + any(third is not None for third in thirds)]
    return _read_columns([texts([cell_text(v) for v in column]) for column in columns], context)


def _read_columns(columns: list[AnyColumn], context: ReadContext) -> ParsedGraph:
    count = len(columns[0])
    if not count:
        raise context.error("it has no edges.")
    context.limit_size(edges=count)
    ends = {"source": context.options.source or "1", "target": context.options.target or "2"}
    context.options = context.options.model_copy(update=ends)
    grid = Grid(np.arange(1, count + 1, dtype=np.int32), columns)
    return replace(read_edge_list(Table(grid, None), context), format="pairs of nodes")
