"""How to read a graph, what to keep of it, and how large it may be."""

import os
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from explorer.errors import UserError
from explorer.options import Options, option

Format = Literal[
    "edge-list",
    "matrix",
    "adjacency-list",
    "sif",
    "matrix-market",
    "graphml",
    "gexf",
    "gml",
    "pajek",
    "dot",
    "json",
    "xgmml",
    "n-triples",
    "metis",
    "lgl",
]
MEGABYTE = 1_000_000
TABLES = ("nodes", "actions", "before")
"""The reading options that name a further file."""


def _optional(title: str, description: str, **bounds: Any) -> Any:
    return Field(None, title=title, description=description, **bounds)


class ReadOptions(Options):
    """Whatever is left open is worked out from the file."""

    format: Format | None = _optional("Format", "What the file holds, if it is not recognised.")
    source: str | None = _optional("Source", "The column where edges start: its name or number.")
    target: str | None = _optional(
        "Target", "The column where edges end, or several, as in domain,hash."
    )
    weight: str | None = _optional("Weight", "The column of edge weights, or 'none'.")
    type: str | None = _optional("Type", "The column of edge types, or 'none'.")
    time: str | None = _optional(
        "Time", "The column of the rows' dates or step numbers, or 'none'."
    )
    list_separator: str | None = _optional(
        "List separator", "What divides several nodes in one cell, such as ';', or 'none'."
    )
    sheet: str | None = _optional("Sheet", "The sheet of a workbook, or the file in a zip archive.")
    delimiter: str | None = _optional(
        "Delimiter", "The character between columns, 'tab' or 'space'."
    )
    header: Literal["yes", "no"] | None = _optional(
        "Header", "Does the first row name the columns?"
    )
    skip_lines: int | None = _optional("Skip lines", "How many lines come before the table.", ge=0)
    decimal: Literal["point", "comma"] | None = _optional("Decimal", "Is a half 0.5 or 0,5?")
    encoding: str | None = _optional("Encoding", "The text encoding, such as utf-8 or cp1251.")
    direction: Literal["directed", "undirected"] | None = _optional(
        "Direction", "Whether edges have a direction. This overrules the file."
    )
    two_mode: bool | None = _optional(
        "Two-mode", "Sources and targets are different kinds of thing, such as users and pages."
    )
    nodes: str | None = _optional("Node table", "A table with a row of attributes for each node.")
    node_id: str | None = _optional(
        "Node id", "The node table's column of ids: its name or number."
    )
    label: str | None = _optional("Label", "The node table's column that names nodes on screen.")
    actions: str | None = _optional("Action log", "A table of node, action and time.")
    before: str | None = _optional(
        "Earlier file", "An earlier file of the same kind, which the method changes compares with."
    )
    action_columns: str | None = _optional(
        "Action columns", "The log's node, action and time columns, such as 'user,story,date'."
    )
    date_order: Literal["day-first", "month-first", "year-first"] | None = _optional(
        "Date order", "How dates such as 01/02/24 are written."
    )
    time_unit: Literal["steps", "seconds"] | None = _optional(
        "Time unit", "What times that are small numbers count. Seconds show as times of day."
    )

    @field_validator(
        "source", "target", "weight", "type", "time", "sheet", "node_id", "label", mode="before"
    )
    @classmethod
    def _columns_as_text(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return ",".join(map(str, value))
        return str(value) if type(value) is int else value

    @field_validator("nodes", "actions", "before", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    @field_validator("header", mode="before")
    @classmethod
    def _truth_as_word(cls, value: Any) -> Any:
        return ("yes" if value else "no") if isinstance(value, bool) else value


class Narrowing(Options):
    """The steps run in the order of the fields."""

    rows_where: str | None = _optional(
        "Rows where", "Keep the rows that match, as in rating<0 and channel=wire."
    )
    since: str | None = _optional("Since", "Keep the rows from this date or step on.")
    until: str | None = _optional("Until", "Keep the rows up to and including this date or step.")
    where: str | None = _optional(
        "Where", "Keep the nodes that match, as in party=Democrat or age>30."
    )
    min_weight: float | None = _optional("Min weight", "Keep the edges of at least this weight.")
    k_core: int | None = _optional(
        "K-core", "Keep the nodes that have at least this many neighbours among those kept.", ge=1
    )
    largest_component: bool = Field(
        False, title="Largest component", description="Keep only the largest connected part."
    )

    @field_validator("rows_where", mode="before")
    @classmethod
    def _conditions_as_text(cls, value: Any) -> Any:
        return " and ".join(map(str, value)) or None if isinstance(value, list | tuple) else value

    @field_validator("since", "until", mode="before")
    @classmethod
    def _time_as_text(cls, value: Any) -> Any:
        return None if value is None else str(value)


def _limit(default: int, title: str, description: str, most: int | None = None) -> Any:
    return Field(default, title=title, description=description, ge=1, le=most)


class Limits(Options):
    """Input beyond these is refused before it can exhaust the machine."""

    max_file_mb: int = _limit(5000, "Max file MB", "The largest file, in megabytes.")
    max_unpacked_mb: int = _limit(
        5000, "Max unpacked MB", "The most that an archive or workbook may unpack to, in megabytes."
    )
    max_nodes: int = _limit(50_000_000, "Max nodes", "The most nodes.", 2**31 - 1)
    max_edges: int = _limit(200_000_000, "Max edges", "The most edges or table rows.", 2**31 - 1)
    max_unlisted: int = _limit(
        1_000_000, "Max unlisted", "The most nodes or edges that a file declares but cannot list."
    )
    max_nesting: int = _limit(100, "Max nesting", "The deepest nesting in a file.", 300)
    max_name_length: int = _limit(10_000, "Max name length", "The longest name, in characters.")

    def check(self, limit: str, amount: float, finding: str) -> None:
        """Refuse an amount over the limit of that name. `finding` opens the message."""
        allowed = getattr(self, limit)
        if amount > allowed:
            raise UserError(
                f"{finding}, which is over the limit of {allowed:,}. "
                f"If that is right, raise {option(limit)}."
            )


def split_options(values: Mapping[str, Any]) -> tuple[ReadOptions, Narrowing, Limits]:
    """The three models from one mapping, in which None and "" leave a field open."""
    known = [name for model in (ReadOptions, Narrowing, Limits) for name in model.model_fields]
    for name in values:
        if name not in known:
            raise UserError(f"There is no option {name!r} here. Choose from: {', '.join(known)}.")

    def own(model: type[Options]) -> dict[str, Any]:
        given = {name: values.get(name) for name in model.model_fields}
        return {n: v for n, v in given.items() if not (v is None or (isinstance(v, str) and not v))}

    return (
        ReadOptions.parse(own(ReadOptions)),
        Narrowing.parse(own(Narrowing)),
        Limits.parse(own(Limits)),
    )
