"""The part of a saved summary that is there only to read it back: its fields as they are."""

from dataclasses import fields
from typing import Any

import numpy as np

READ_FROM_LISTS = {
    "structures": ("columns.step_bits",),
    "reduced": (),
    "supernodes": ("merges",),
    "hierarchy": (),
    "kinds": (),
    "regions": (),
    "added": (),
    "patterns": (),
    "backbone": (),
}
"""The shapes that `saved.shapes` puts together from their documented fields, with what little those
leave out. Any other shape is saved field by field, and needs no code to be read back."""
COMMON = ("metrics", "notes", "titles", "exhibits", "method", "options", "seed")
"""The fields that every saved summary has under their own names."""


def state_of(summary: Any) -> dict[str, Any]:
    """Nodes go by their numbers, which the graph's digest fixes."""
    values = {f"items.{f.name}": getattr(summary.items, f.name) for f in fields(summary.items)}
    values |= {f"columns.{key}": column for key, column in summary.columns.items()}
    others = {f.name for f in fields(summary)} - {"graph", "items", "columns", "inquiry", *COMMON}
    values |= {name: getattr(summary, name) for name in sorted(others)}
    kept = READ_FROM_LISTS.get(summary.SHAPE, values)
    values = {name: value for name, value in values.items() if name in kept}
    for name in ("chance", "returns"):  # which take runs to work out
        if answer := getattr(summary.inquiry, name):
            values |= {f"{name}.{key}": value for key, value in answer._asdict().items()}
    return {name: _written(value) for name, value in values.items()}


def _written(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return {"type": value.dtype.name, "size": [*value.shape], "values": value.ravel().tolist()}
    return {"values": list(value)} if isinstance(value, tuple) else {"value": value}


def value_of(written: dict[str, Any]) -> Any:
    """It takes no more memory than the file has values."""
    if "type" not in written:
        return tuple(written["values"]) if "values" in written else written["value"]
    if (dtype := np.dtype(str(written["type"]))).kind not in "biuf":
        raise ValueError("not an array of numbers")
    return np.array(written["values"], dtype).reshape(written["size"])


def pop_under(values: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Take out those named `prefix.name`, and give them by that name."""
    names = [name for name in values if name.startswith(f"{prefix}.")]
    return {name.partition(".")[2]: values.pop(name) for name in names}
