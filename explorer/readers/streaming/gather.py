"""From a folder, a pattern or a Dask data frame to what is kept of it."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from typing import Any

from explorer.phrases import counted
from explorer.readers.context import ReadContext
from explorer.readers.options import Narrowing
from explorer.readers.streaming.extract import Extract, Part, as_parts
from explorer.readers.streaming.log import Log, open_log
from explorer.readers.streaming.options import Streaming
from explorer.readers.streaming.pieces import RowGroups, Wanted

KEPT_ROWS = 5_000_000
KEPT_BYTES = 1_000_000_000
"""A log within both is kept whole."""


def gather(
    source: Any, streaming: Streaming, narrowing: Narrowing, context: ReadContext
) -> Extract:
    context = replace(context, notes=[], skipped=[])
    context.progress(0.0, "Listing the files")
    log = open_log(source, context, streaming.scheduler)
    is_free = log.frame is None and streaming == Streaming()
    if is_free and (parts := _all_rows(log, context)) is not None:
        extract = Extract.of_parts(parts, log.layout, context)
    else:
        from explorer.readers.streaming.reduction import count_log  # a small log needs no numba

        extract = count_log(log, streaming, narrowing, context)
    about = extract.about
    where = counted(len(log.files), "file") if log.frame is None else "a Dask data frame"
    about.format, about.notes = f"an edge list in {where}", context.notes + about.notes
    return extract


def _all_rows(log: Log, context: ReadContext) -> list[Part] | None:
    """None if they are too many."""
    declared = sum(piece.rows for piece in log.pieces if isinstance(piece, RowGroups))
    if declared > KEPT_ROWS or sum(file.size for file in log.files) > KEPT_BYTES:
        return None
    parts: list[Part] = []
    rows = size = 0
    with closing(log.results(as_parts, Wanted())) as results:
        for done, more in results:
            context.progress(0.4 * done, "Reading the files")
            parts += more
            rows += sum(len(part.table) for part in more)
            size += sum(part.table.nbytes for part in more)
            if rows > KEPT_ROWS or size > KEPT_BYTES:
                return None
    return parts
