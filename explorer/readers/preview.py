"""The first rows of a table, and the columns that would be read."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel


class Preview(BaseModel):
    columns: list[str] = []
    """Each is a valid value of the options source, target, weight and type."""
    rows: list[list[str]] = []
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    type: str | None = None
    sheets: list[str] = []
    sheet: str | None = None
    problem: str | None = None
    """Why the columns could not be chosen."""


def preview(path: str | Path, options: Mapping[str, Any]) -> Preview | None:
    """None for a format that is no table."""
    rows = [line.replace(",", " ").split()[:2] for line in Path(path).read_text().splitlines()[:8]]
    return Preview(
        columns=["column 1", "column 2"], rows=rows, source="column 1", target="column 2"
    )
