"""From a file or a Python object to a graph."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.columns.times import Times
from explorer.errors import UserError
from explorer.graph import ActionLog, Graph, Links, Rows, build_graph
from explorer.graph.links import is_mirrored
from explorer.graph.narrowing import after_choosing, chosen_rows, narrow
from explorer.graph.periods import with_earlier
from explorer.graph.rows import Fetch
from explorer.options import option
from explorer.phrases import counted, quoted
from explorer.progress import Progress, silent
from explorer.readers.context import ReadContext
from explorer.readers.detect import read_file
from explorer.readers.objects import has_text_ids, is_dask_frame, read_object
from explorer.readers.options import Limits, ReadOptions, split_options
from explorer.readers.parsed import ParsedGraph, split_modes
from explorer.readers.report import Report
from explorer.readers.side_tables.action_log import join_action_log
from explorer.readers.side_tables.node_table import join_node_table
from explorer.readers.streaming.extract import Extract, saved_extract
from explorer.readers.streaming.listing import names_many
from explorer.readers.streaming.options import Streaming, split_streaming
from explorer.samples import resolve_sample

_FRAME_NAMES = {"nodes": "the node table", "actions": "the action log"}


class Reading(NamedTuple):
    graph: Graph
    report: Report


def read(source: Any, options: Mapping[str, Any], progress: Progress = silent) -> Reading:
    """`options` may hold the fields of `ReadOptions`, `Narrowing`, `Limits` and `Streaming`."""
    source, options = resolve_sample(source, options)
    streaming, options = split_streaming(options)
    frames = {
        role: options[role]
        for role in _FRAME_NAMES
        if not isinstance(options.get(role), str | os.PathLike | None)
    }
    reading, narrowing, limits = split_options(options | {r: _FRAME_NAMES[r] for r in frames})
    context = ReadContext(_name_of(source), reading, limits, progress)
    in_stream = streaming.model_dump()
    if is_log(source, streaming):
        from explorer.readers.streaming.gather import gather

        extract = gather(source, streaming, narrowing, context)
        in_stream |= extract.about.options
        narrowing = narrowing.model_copy(update=dict.fromkeys(extract.about.options))
        parsed = _parse(extract, context)
        del extract
    else:
        parsed = _parse(source, context)
    parsed = with_options(parsed, context)
    chosen = parsed.chosen
    node_table = action_log = None
    actions = source.actions if isinstance(source, Graph) else None
    if reading.nodes:
        progress(0.6, "Reading the node table")
        path = Path(reading.nodes)
        table = frames.get("nodes", path)
        parsed, node_table = join_node_table(parsed, table, context.for_side_table(path.name))
    if reading.actions:
        progress(0.65, "Reading the action log")
        path = Path(reading.actions)
        parsed, actions, action_log = join_action_log(
            parsed, frames.get("actions", path), context.for_side_table(path.name)
        )
    if reading.label and not parsed.label_column:
        raise context.error(
            f"its nodes have no attribute {quoted(reading.label)} for {option('label')}. "
            f"Add a node table with {option('nodes')}, or choose another."
        )
    progress(0.7, "Building the graph")
    graph, report = build(parsed, actions, context)
    del parsed
    pa.default_memory_pool().release_unused()
    if isinstance(source, Graph):
        graph = replace(graph, narrowing=source.narrowing)
    graph = replace(graph, has_text_ids=has_text_ids(source, report.columns.get("source")))
    report.node_table, report.action_log = node_table, action_log
    if reading.before:
        progress(0.8, "Reading the earlier file")
        graph = _with_earlier_file(graph, report, reading, limits, frames.get("nodes"), in_stream)
    progress(0.9, "Narrowing the graph")
    graph = narrow(after_choosing(graph, chosen) if chosen else graph, narrowing)
    if graph.narrowing:
        by_rows = chosen or chosen_rows(narrowing)
        size = f"{counted(graph.node_count, 'node')} and {counted(graph.edge_count, 'edge')}"
        size += f", from {counted(len(graph.rows), 'row')}" if by_rows and graph.rows else ""
        report.narrowing = [f"{' '.join(graph.narrowing)} That leaves {size}."]
    progress(1.0, "Read")
    return Reading(graph, report)


def is_log(source: Any, streaming: Streaming) -> bool:
    """Whether it is read in a stream: a folder, a pattern, a Dask data frame, or one file if an
    option asks for that."""
    if is_dask_frame(source) or names_many(source):
        return True
    given = list(streaming.model_dump(exclude_none=True))
    if given and not isinstance(source, str | os.PathLike):
        raise UserError(f"{option(given[0]).capitalize()} is for files and Dask data frames.")
    return bool(given)


def save_log(
    source: Any, options: Mapping[str, Any], path: Path
) -> tuple[dict[str, Any], Fetch | None]:
    """Write what is kept of a log as one file, which names none of the log's own by its path.
    Gives the options that are left to read it with, and what fetches the rows if they were counted.
    """
    from explorer.readers.streaming.gather import gather

    streaming, options = split_streaming(options)
    reading, narrowing, limits = split_options(options)
    extract = gather(source, streaming, narrowing, ReadContext(_name_of(source), reading, limits))
    options = {name: value for name, value in options.items() if name not in extract.about.options}
    read(extract, options)  # now, while a message can still name the file
    extract.save(path)
    return options, extract.fetch


def _with_earlier_file(
    graph: Graph,
    report: Report,
    reading: ReadOptions,
    limits: Limits,
    node_frame: Any,
    in_stream: Mapping[str, Any],
) -> Graph:
    """It is read with the same options, and the limits hold for each file."""
    options = reading.model_dump(
        exclude_defaults=True, exclude={"before", "actions", "action_columns"}
    )
    options |= {} if node_frame is None else {"nodes": node_frame}
    earlier, own = read(reading.before, {**options, **limits.model_dump(), **in_stream})
    size = f"{counted(earlier.node_count, 'node')} and {counted(earlier.edge_count, 'edge')}"
    report.notes.append(f"Added the earlier file, which has {size}.")
    report.notes += [f"In the earlier file: {rows.sentence()}" for rows in own.skipped]
    return with_earlier(graph, earlier)


def _name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return Path(source).name.encode(errors="replace").decode() or str(source)
    is_graph = isinstance(source, Graph) or hasattr(source, "is_multigraph")
    return str(source.name) if is_graph and source.name else "graph"


def _parse(source: Any, context: ReadContext) -> ParsedGraph:
    if isinstance(source, Graph):
        if context.options.two_mode and source.actions is not None:
            raise context.error(
                "a graph with an action log can be made two-mode only as it is read."
            )
        return _reparsed(source, context)
    if isinstance(source, Extract):
        return source.parsed(context)
    if not isinstance(source, str | os.PathLike):
        return read_object(source, context)
    extract = saved_extract(Path(source), context)
    parsed = extract.parsed(context) if extract else read_file(Path(source), context)
    del extract
    pa.default_memory_pool().release_unused()
    if not len(parsed.links):
        nodes = counted(len(parsed.ids), "node")
        raise context.error(f"read as {parsed.format}, it has {nodes} but no edges.")
    return parsed


def _reparsed(graph: Graph, context: ReadContext) -> ParsedGraph:
    parsed = ParsedGraph("a graph", graph.ids, graph.links, graph.direction)
    parsed = replace(parsed, labels=graph.labels, attributes=graph.attributes)
    if (rows := graph.rows) is None:
        return parsed
    context.options = context.options.model_copy(update={"decimal": rows.decimal})
    times = None
    if rows.time is not None and rows.time_kind:
        written = rows.utc_offset, rows.date_order
        times = Times(rows.time, rows.time_kind, np.zeros(0), *written, in_seconds=rows.in_seconds)
    same = ("table", "row", "columns", "delimiter", "both_ways", "states")
    links = Links(rows.source, rows.target, rows.weight, rows.type, rows.type_names)
    of_counts = ("count", "time_bin", "bin_reach", "file_columns", "fetch")
    parsed = replace(parsed, of_counts={name: getattr(rows, name) for name in of_counts})
    return replace(parsed, links=links, times=times, **{name: getattr(rows, name) for name in same})


def with_options(parsed: ParsedGraph, context: ReadContext) -> ParsedGraph:
    """Apply the options that hold for every format."""
    options, links = context.options, parsed.links
    if (options.weight or "").lower() == "none":
        links = replace(links, weight=None)
    if (options.type or "").lower() == "none":
        links = replace(links, type=None, type_names=())
    parsed = replace(parsed, links=links, direction=options.direction or parsed.direction)
    return split_modes(parsed) if options.two_mode and parsed.modes is None else parsed


def _counts_seconds(times: Times, context: ReadContext) -> bool:
    unit = context.options.time_unit
    return times.kind == "steps" and (unit == "seconds" if unit else times.in_seconds)


def _rows(parsed: ParsedGraph, context: ReadContext) -> Rows:
    links, times, n = parsed.links, parsed.times, len(parsed.ids)
    both_ways = parsed.both_ways if parsed.direction == "directed" else None
    if both_ways is not None:
        context.notes.append("Some edges are undirected. Each of those counts in both directions.")
        both_ways = None if is_mirrored(links.take(both_ways), n) else both_ways
    mirrored = links.weight is not None and parsed.direction != "directed" and is_mirrored(links, n)
    if mirrored:
        context.notes.append("Each pair is listed both ways, and its weight counts once.")
    gone = {"weight": links.weight is None, "type": links.type is None}
    return Rows(
        pa.table({}) if parsed.table is None else parsed.table,
        links.source,
        links.target,
        links.weight,
        links.type,
        links.type_names,
        time=None if times is None else times.values,
        row=parsed.row,
        columns={role: name for role, name in parsed.columns.items() if not gone.get(role)},
        time_kind=None if times is None else times.kind,
        utc_offset=None if times is None else times.utc_offset,
        date_order=None if times is None else times.order,
        decimal=context.options.decimal,
        delimiter=parsed.delimiter,
        both_ways=both_ways,
        mirrored=mirrored,
        in_seconds=times is not None and _counts_seconds(times, context),
        states=parsed.states,
        **parsed.of_counts,
    )


def build(parsed: ParsedGraph, actions: ActionLog | None, context: ReadContext) -> Reading:
    context.limit_size(len(parsed.ids), len(parsed.links))
    labels = None if parsed.labels is None else pc.coalesce(parsed.labels, parsed.ids)
    if labels is not None and labels.equals(parsed.ids):
        labels = None
    for names in (parsed.ids, labels):
        if names is not None and len(names):
            lengths = pc.utf8_length(names).to_numpy()
            name = quoted(names[lengths.argmax()].as_py())
            longest = int(lengths.max())
            context.limit("max_name_length", longest, f"the name {name} has {longest:,} characters")
    links, rows = parsed.links, _rows(parsed, context)
    is_loop = links.source == links.target
    loops = rows.number_in(np.flatnonzero(is_loop))
    added = 0
    if rows.both_ways is not None:
        added = rows.number_in(np.flatnonzero(rows.both_ways & ~is_loop))
    given = len(links) if rows.count is None else int(rows.count.sum())
    del is_loop
    about = parsed.direction, labels, parsed.attributes, actions
    graph = build_graph(context.name, parsed.ids, rows, *about, in_place=parsed.owns_ends)
    assert graph.rows is not None
    report = Report(
        name=context.name,
        format=parsed.format,
        columns=rows.columns,
        rows=len(graph.rows),
        period=parsed.period or _period(graph.rows),
        unused_columns=parsed.unused,
        nodes=graph.node_count,
        edges=graph.edge_count,
        links=len(graph.links),
        direction=graph.direction,
        repeats=given + added - loops - len(graph.links),
        loops=loops,
        isolated=int((graph.degrees == 0).sum()),
        weighted=links.weight is not None and not (rows.mirrored or rows.states),
        edge_types=len(links.type_names),
        attributes=list(graph.attributes),
        skipped=context.skipped,
        notes=context.notes,
        log_options=context.log_options,
        is_counted=bool(rows.file_columns),
        time_bin=rows.time_bin,
    )
    return Reading(graph, report)


def _period(rows: Rows) -> list[str]:
    if rows.time is None or np.isnan(rows.time).all():
        return []
    return [rows.time_text(time) for time in (np.nanmin(rows.time), np.nanmax(rows.time))]
