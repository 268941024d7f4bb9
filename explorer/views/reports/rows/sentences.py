"""What a selection's rows say: who, to whom, how much and when."""

import re

import numpy as np

from explorer.graph import Graph
from explorer.graph.rows import Rows
from explorer.phrases import amount, counted, percent, shorten
from explorer.summaries.item_rows import rows_of
from explorer.time_phrases import DAY, Clock
from explorer.views import meaning
from explorer.views.reports.rows.scopes import Flow, Scope, Side

NEARLY_ALL = 0.9
PEAK_SHARE = 0.25
"""One day, or one step, is named if it holds this share of the rows, and at least five."""


def sentences(graph: Graph, scope: Scope) -> str:
    """Each way across; and the rows within a side, if they are most."""
    across = [flow for flow in scope.flows if flow.source is not flow.target]
    size = rows_of(graph).number_in
    largest = max(scope.flows, key=lambda flow: size(flow.entries), default=None)
    if largest is None:
        return ""
    told = [_sentence(graph, flow, is_reply=place > 0) for place, flow in enumerate(across)]
    if largest.source is largest.target:
        told.append(_sentence(graph, largest))
    return " ".join(re.sub("^(the|node) ", lambda word: word[0].title(), own) for own in told)


def _sentence(graph: Graph, flow: Flow, is_reply: bool = False) -> str:
    rows = rows_of(graph)
    entries = rows.once_each(flow.entries)
    what, is_one = _what(rows, entries), rows.number_in(entries) == 1
    details = "".join(f", {words}" for words in _details(rows, entries) if words)
    source, target = rows.source[flow.entries], rows.target[flow.entries]
    if flow.source is flow.target:
        who = _who(graph, flow.source, flow.source, source, target)
        if (source == target).all():
            return f"{what} {'links' if is_one else 'link'} a node to itself{details}."
        return f"{what} {'lies' if is_one else 'lie'} among {who}{details}."
    if not meaning.has_direction(graph):
        first = _who(graph, flow.source, flow.target, source, target)
        second = _who(graph, flow.target, flow.source, source, target)
        return f"{what} {'links' if is_one else 'link'} {first} with {second}{details}."
    sender = _who(graph, flow.source, flow.target, source)
    receiver = _who(graph, flow.target, flow.source, target)
    sizes = len(flow.source.nodes), len(flow.target.nodes)
    if is_reply and (sizes == (1, 1) or min(sizes) > 1):
        return f"{what} went the other way{details}."
    if rows.type is not None and rows.time is None:  # relations, which nobody sends
        return f"{what} {'leads' if is_one else 'lead'} from {sender} to {receiver}{details}."
    if sizes[0] == 1 or not sizes[1]:
        return f"{sender} sent {what} to {receiver}{details}."
    return f"{receiver} received {what} from {sender}{details}."


def _who(graph: Graph, side: Side, other: Side, *ends: np.ndarray) -> str:
    """A side is spoken of as a whole if all of it takes part or, facing a group, nearly all."""
    takes_part = np.zeros(graph.node_count, bool)
    for end in ends:
        takes_part[end] = True
    if not len(side.nodes):
        takes_part[other.nodes] = False
    nodes = side.nodes[takes_part[side.nodes]] if len(side.nodes) else np.flatnonzero(takes_part)
    if len(nodes) == 1:
        name = shorten(graph.names_of(nodes)[0], 40)
        return f"node {name}" if name.isdigit() else name
    if not len(side.nodes):
        count, noun = meaning.counted_nodes(graph, nodes).split(" ", 1)
        return f"{count} {'other ' * noun.startswith('node')}{noun}"
    enough = len(side.nodes) * (NEARLY_ALL if len(other.nodes) > 1 else 1)
    some = f"{len(nodes):,} of " if len(nodes) < enough else ""
    return f"{some}the {meaning.counted_nodes(graph, side.nodes)}{side.place}"


def _what(rows: Rows, entries: np.ndarray) -> str:
    """Such as "384 ratings" or "12 “owns” rows"."""
    noun, count = meaning.row_noun(rows, entries), rows.number_in(entries)
    if noun != "row" and rows.weight is not None and count == 1:
        return f"1 {noun} of {amount(rows.weight[entries[0]])}"
    if noun == "row" and rows.type is not None and np.ptp(types := rows.type[entries]) == 0:
        name = rows.type_names[types[0]]
        noun = f"“{shorten(name, 30)}” row" if name else noun
    return counted(count, noun)


def _details(rows: Rows, entries: np.ndarray) -> list[str]:
    return [_types(rows, entries), _weights(rows, entries), _when(rows, entries)]


def _types(rows: Rows, entries: np.ndarray) -> str:
    if rows.type is None:
        return ""
    counts = rows.histogram(rows.type[entries], entries)
    name, share = rows.type_names[counts.argmax()], counts.max() / counts.sum()
    return f"{percent(share)} of them “{shorten(name, 30)}”" if name and 0.5 < share < 1 else ""


def _weights(rows: Rows, entries: np.ndarray) -> str:
    if rows.weight is None or not len(weighed := entries[~np.isnan(rows.weight[entries])]):
        return ""
    is_noun = meaning.row_noun(rows, entries) != "row"
    some = f"{rows.number_in(weighed):,} of them " if len(weighed) < len(entries) else ""
    return some + _usual_weight(rows, weighed, rows.weight[weighed], is_noun)


def _usual_weight(rows: Rows, entries: np.ndarray, weights: np.ndarray, is_noun: bool) -> str:
    """`is_noun` says that the rows were called by the column's name already."""
    name, count = meaning.weight_name(rows), rows.number_in(entries)
    if count == 1:
        return "" if is_noun else f"with {name} {amount(weights[0])}"
    # A value that most rows have is the middle one.
    middle = np.partition(weights, len(weights) // 2)[len(weights) // 2]
    share = np.count_nonzero(weights == middle) / count if rows.count is None else 0  # of sums
    if meaning.is_averaged(rows):
        usual = f"{'all' if share == 1 else 'mostly'} {amount(middle)}"
        usual = usual if share > 0.5 else f"{amount(weights.sum() / count)} on average"
        return usual if is_noun else f"with {name} {usual.removeprefix('all ')}"
    net = "net " if weights.min() < 0 < weights.max() else ""
    total = f"with a {net}total {name} of {amount(rows.total(entries))}"
    if share <= 0.5:
        return total
    return f"{total} ({'' if share == 1 else 'mostly '}{amount(middle)} each)"


def _when(rows: Rows, entries: np.ndarray) -> str:
    if rows.time is None:
        return ""
    dated, clock = entries[~np.isnan(rows.time[entries])], Clock.of(rows)
    if not len(times := rows.time[dated]):
        return ""
    start, end = times.min(), times.max() + rows.bin_reach
    if rows.time_bin and not (clock.has_units and DAY % rows.time_bin == 0):
        return clock.period(start, end)
    if clock.has_units and end - start >= 2 * DAY:
        days = ((times + clock.utc_offset) / DAY - (start + clock.utc_offset) // DAY).astype(int)
        counts = rows.histogram(days, dated)
        peak = f"on {clock.moment(start + counts.argmax() * DAY)}"
    elif not clock.has_units and end > start:
        steps, step = np.unique(times, return_inverse=True)
        counts = rows.histogram(step, dated)
        peak = f"at {clock.moment(steps[counts.argmax()])}"
    else:
        return clock.period(start, end)
    even = counts.sum() / (len(counts) if clock.has_units else end - start + 1)
    if counts.max() >= max(5, PEAK_SHARE * (count := rows.number_in(entries)), 2 * even):
        return f"{percent(counts.max() / count)} of them {peak}"
    return clock.period(start, end)
