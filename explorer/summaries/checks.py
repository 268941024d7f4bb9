"""Checking a summary from outside, before any of its indices reaches compiled code."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, get_type_hints

import numpy as np
from pydantic import BaseModel, FiniteFloat, TypeAdapter

from explorer.summaries.base import Summary
from explorer.summaries.contract import Array
from explorer.summaries.items import Items, Kind


class UnsoundError(ValueError):
    """Its text names the part that is wrong, and quotes nothing from the file."""


class _Exhibit(BaseModel):
    title: str
    caption: str
    header: list[str]
    rows: list[list[str | float]]


_STRICTER = {"exhibits": tuple[_Exhibit, ...], "metrics": dict[str, FiniteFloat]}


def require(holds: Any, part: str) -> None:
    if not holds:
        raise UnsoundError(part)


def check_array(name: str, values: Any, rule: Array, sizes: dict[Any, int]) -> None:
    require(type(values) is np.ndarray and values.dtype == rule.dtype, name)
    require(values.ndim == len(rule.shape), name)
    for size, found in zip(rule.shape, values.shape, strict=True):
        require(found == (size if isinstance(size, int) else sizes.setdefault(size, found)), name)
    if rule.below is not None and values.size:
        below = rule.below if isinstance(rule.below, int) else sizes[rule.below]
        require(rule.least <= values.min() and values.max() < below, name)
    require(values.dtype.kind != "f" or np.isfinite(values).all(), name)


def check_value(name: str, value: Any, annotation: Any) -> None:
    adapter: TypeAdapter[Any] = TypeAdapter(annotation)
    try:
        adapter.validate_python(value, strict=name != "exhibits")
    except ValueError:
        raise UnsoundError(name) from None


def check_fields(summary: Summary) -> None:
    """Of a sound graph. Its scores are taken as they were saved."""
    graph = summary.graph
    sizes = {"nodes": graph.node_count, "edges": graph.edge_count}
    check_items(summary.items, summary.PARTS, sizes)
    require({column.key for column in summary.COLUMNS} <= summary.columns.keys(), "columns")
    for column in summary.columns.values():
        require(type(column) is np.ndarray and column.dtype.kind in "biuf", "columns")
        check_array("columns", column, Array(column.dtype.type, ("items",)), sizes)
    for name, rule in summary.ARRAYS.items():
        check_array(name, getattr(summary, name), rule, sizes)
    annotations = get_type_hints(type(summary)) | _STRICTER
    for field in fields(summary):
        if field.name not in ("graph", "items", "columns", "inquiry", *summary.ARRAYS):
            check_value(field.name, getattr(summary, field.name), annotations[field.name])
    require(len(summary.titles) in (0, len(summary.items)), "titles")
    require(summary.is_sound(), f"{summary.NOUN}s")
    summary.headlines()  # fails if a score is missing
    summary.verdict()


def check_items(items: Items, allowed: Mapping[Kind, int], sizes: dict[Any, int]) -> None:
    check_array("items", items.kinds, Array(np.uint8, ("items",)), sizes)
    check_array("items", items.members, Array(np.int32, ("members",), "nodes"), sizes)
    count, bound = sizes["items"], sizes["members"] + 1
    check_array("items", items.starts, Array(np.int64, (count + 1,), bound), sizes)
    check_array("items", items.splits, Array(np.int64, (count,), bound), sizes)
    starts, ends = items.starts[:-1], items.starts[1:]
    require(items.starts[0] == 0 and items.starts[-1] == sizes["members"], "items")
    require(((starts < items.splits) & (items.splits <= ends)).all(), "items")
    parts = np.zeros(256, np.uint8)
    for kind, number in allowed.items():
        parts[kind] = number
    require((parts[items.kinds] == 1 + (items.splits < ends)).all(), "items")
    memberships = np.sort(items.owners.astype(np.int64) << 32 | items.members)
    require(np.diff(memberships).all(), "items")
