"""Reading a saved summary back. What is wrong with one raises `checks.UnsoundError`, or whatever
else its content makes Python raise: `store.saved_summaries` turns both into a message."""

from dataclasses import replace
from math import isclose
from typing import Any

from pydantic import FiniteFloat

from explorer.errors import UserError
from explorer.graph import Graph
from explorer.phrases import counted, quoted
from explorer.readers.options import Limits
from explorer.summaries.base import Summary
from explorer.summaries.checks import check_array, check_fields, check_value, require
from explorer.summaries.contract import Array
from explorer.summaries.inquiry import Chance, Returns
from explorer.summaries.items import Items
from explorer.summaries.registry import SHAPES, summary_class
from explorer.summaries.saved.exact import is_exact, rebuilt
from explorer.summaries.saved.lists import Json
from explorer.summaries.saved.shapes import READERS, shape_of
from explorer.summaries.state import READ_FROM_LISTS, pop_under, value_of

__all__ = ["OtherGraphError", "described", "is_detached", "is_exact", "rebuilt", "summary_of"]

READ_ANEW = (
    "This was saved by a release that read the file a little differently. The nodes, the edges' "
    "count and the scores are the same on this graph."
)


class OtherGraphError(UserError):
    """The summary is not of the graph that was given."""


def described(about: Json) -> str:
    """The graph that a saved summary is of."""
    size = f"{counted(about['nodes'], 'node')} and {counted(about['edges'], 'edge')}"
    steps = " ".join(about.get("narrowing", []))
    return f"{quoted(about['name'])}, with {size}" + f" ({steps[:500]})" * bool(steps)


def is_detached(saved: Json) -> bool:
    """Whether it opens without its graph, of which it keeps nothing."""
    return saved.get("shape") in list(SHAPES) and summary_class(saved["shape"]).IS_DETACHED


def summary_of(saved: Json, graph: Graph) -> Summary:
    about, shape = saved["graph"], shape_of(saved)
    if shape not in SHAPES:
        raise UserError("It holds a kind of summary that a newer release has. Upgrade to open it.")
    if is_detached(saved):
        return _checked(saved, replace(graph, name=about["name"]), shape)
    if (about["nodes"], about["edges"]) != (graph.node_count, graph.edge_count):
        size = f"{counted(graph.node_count, 'node')} and {counted(graph.edge_count, 'edge')}"
        raise OtherGraphError(f"It is of {described(about)}, but this graph has {size}.")
    is_first_release = "shape" not in saved
    if about["sha256"] == graph.sha256 or (
        is_first_release and about["sha256"] == graph.untimed_sha256
    ):
        return _checked(saved, graph, shape)
    if is_exact(saved):  # it is of any graph that has its very links
        own = rebuilt(saved, Limits(max_nodes=2**31 - 1, max_edges=2**31 - 1))
        if own.edges_sha256 == graph.edges_sha256:
            return _checked(saved, graph, shape)
    elif is_first_release and shape in ("structures", "supernodes", "regions", "kinds"):
        try:  # their scores are worked out again, and vouch for the graph
            summary = _checked(saved, graph, shape)
            return replace(summary, notes=(*summary.notes, READ_ANEW))
        except ValueError:
            pass
    raise OtherGraphError(
        f"It is of {described(about)}. This graph is as large, but its content differs. Read the "
        "file with the same options, node table and action log as then."
    )


def _checked(saved: Json, graph: Graph, shape: str) -> Summary:
    state = {name: value_of(written) for name, written in saved.get("state", {}).items()}
    chance, returns = pop_under(state, "chance"), pop_under(state, "returns")
    is_listed = shape in READ_FROM_LISTS or not state
    require(not is_listed or state.keys() <= set(READ_FROM_LISTS.get(shape, ())), "state")
    items, columns = pop_under(state, "items"), pop_under(state, "columns")
    if is_listed:
        summary = READERS[shape](graph, saved)
        summary = replace(summary, columns=summary.columns | columns, **state)
    else:
        summary = summary_class(shape)(
            graph=graph, items=Items(**items), columns=columns, metrics={}, **state
        )
    require(_agree(summary.metrics, saved["metrics"]), "scores that are not this summary's")
    summary = replace(
        summary,
        metrics=saved["metrics"] | (summary.metrics | saved["metrics"]),
        notes=(*saved.get("notes", ()), *summary.notes),
        titles=tuple(saved.get("titles", ())),
        exhibits=tuple(saved.get("exhibits", ())),
        **{name: saved[name] for name in ("method", "options", "seed")},
    )
    check_fields(summary)
    summary = _with_inquiry(summary, chance, returns, saved.get("known_cases"))
    require(is_listed or _agree(summary.shape_fields(), saved), f"{summary.NOUN}s")
    return summary


def _with_inquiry(summary: Summary, chance: Json, returns: Json, cases: Any) -> Summary:
    """What had been asked of it when it was saved."""
    if chance:
        check_value("chance", (chance["ratio"], chance["headline"]), tuple[FiniteFloat, str])
        summary = summary.with_chance(Chance(**chance))
    if returns:
        runs, items = returns["runs"], summary.items
        require(type(runs) is int and runs > 0, "reruns")
        for name, count in (("items", len(items)), ("members", len(items.members))):
            rule = Array(returns[name].dtype.type, (count,), runs + 1)
            check_array("reruns", returns[name], rule, {})
        summary = summary.with_returns(Returns(**returns))
    if cases is not None:
        check_value("known cases", cases, list[str])
        summary = summary.like(cases)
    return summary


def _agree(ours: Any, theirs: Any) -> bool:
    """In the fields that both have, since a release may add some."""
    if isinstance(ours, dict):
        return all(_agree(value, theirs[key]) for key, value in ours.items() if key in theirs)
    if isinstance(ours, list | tuple) and ours != theirs:
        return len(ours) == len(theirs) and all(map(_agree, ours, theirs))
    if isinstance(ours, float):
        return isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-6)
    return bool(ours == theirs)
