"""What was read, and what was not."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from explorer.phrases import counted, listed

LogOptions = dict[Annotated[str, Field(pattern="^(rows_where|since|until|time_bin)$")], str]
"""They become flags of the command that a report offers."""


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Skipped(_Part):
    """The rows left out for one reason."""

    reason: str
    count: int
    lines: list[int]
    """The first few, counted from 1 as an editor or a spreadsheet does."""
    unit: str = "line"
    file: str = ""
    """That of those first few, in a log of several files."""

    def sentence(self) -> str:
        more = ", …" if self.count > len(self.lines) else ""
        where = f"{self.unit}{'s' * (self.count > 1)} {', '.join(map(str, self.lines))}{more}"
        where = f"{self.file}, {where}" if self.file else where
        return f"Skipped {counted(self.count, 'row')}: {self.reason} ({where})."


def _unmatched(table: str, count: int, examples: list[str]) -> str:
    return (
        f"{counted(count, 'id')} in the {table} matched no edge, kept as isolated nodes "
        f"({listed(examples, count)})."
    )


class NodeTableReport(_Part):
    file: str
    id_column: str
    matched: int
    unmatched: int
    """Ids that the graph lacked. They become nodes without edges."""
    unmatched_examples: list[str]
    nodes_without_row: int
    skipped: list[Skipped] = []

    def lines(self) -> list[str]:
        rows = counted(self.matched, "row")
        lines = [f"Node table {self.file}: {rows} matched by the column '{self.id_column}'."]
        if self.unmatched:
            lines.append(_unmatched("node table", self.unmatched, self.unmatched_examples))
        if self.nodes_without_row:
            lines.append(
                f"The node table has no row for {counted(self.nodes_without_row, 'node')}."
            )
        return lines + [f"Node table: {skipped.sentence()}" for skipped in self.skipped]


class ActionLogReport(_Part):
    file: str
    columns: list[str]
    """Node, action and time."""
    rows: int
    actions: int
    times: str
    repeats: int
    unmatched: int
    """Ids that the graph lacked. They become nodes without edges."""
    unmatched_examples: list[str]
    skipped: list[Skipped] = []

    def lines(self) -> list[str]:
        node, action, time = self.columns
        lines = [
            f"Action log {self.file}: {counted(self.rows, 'row')} on "
            f"{counted(self.actions, 'action')}; node '{node}', action '{action}', "
            f"time '{time}' ({self.times})."
        ]
        if self.repeats:
            repeats = counted(self.repeats, "later repeat")
            lines.append(f"Only a node's first time in an action counts: {repeats} set aside.")
        if self.unmatched:
            lines.append(_unmatched("action log", self.unmatched, self.unmatched_examples))
        return lines + [f"Action log: {skipped.sentence()}" for skipped in self.skipped]


class Report(_Part):
    """Counts are of the graph as it was read, before any narrowing. A log that is counted
    has only the rows that were chosen."""

    name: str
    format: str
    columns: dict[str, str] = {}
    """The column or field that gave each of source, target, weight, type and time."""
    unused_columns: list[str] = []
    """Those without a role."""
    rows: int = 0
    period: list[str] = []
    """The first and last time, if the rows have times."""
    nodes: int = 0
    edges: int = 0
    """Distinct undirected pairs."""
    links: int = 0
    """Distinct edges when direction and type are told apart."""
    direction: str = "unstated"
    repeats: int = 0
    loops: int = 0
    isolated: int = 0
    weighted: bool = False
    edge_types: int = 0
    attributes: list[str] = []
    skipped: list[Skipped] = []
    notes: list[str] = []
    node_table: NodeTableReport | None = None
    action_log: ActionLogReport | None = None
    narrowing: list[str] = []
    log_options: LogOptions | None = None
    """For a log that was read in a stream: the options that were applied on the way."""
    is_counted: bool = False
    """Whether its rows were left in its files."""
    time_bin: float = 0
    """The width of its time bins, in seconds or steps. 0 if the times are exact."""

    def lines(self) -> list[str]:
        """The report in plain sentences."""
        size = f"{counted(self.nodes, 'node')} and {counted(self.edges, 'edge')}"
        direction = "" if self.direction == "unstated" else f", {self.direction}"
        lines = [f"Read {self.name} as {self.format}: {size}{direction}."]
        if self.columns:
            used = ", ".join(f"{role} '{name}'" for role, name in self.columns.items())
            lines.append(f"Columns used: {used}.")
        if self.unused_columns:
            lines.append(f"Other columns: {listed(self.unused_columns)}.")
        if self.period:
            lines.append(f"{counted(self.rows, 'row')}, from {' to '.join(self.period)}.")
        if self.links != self.edges:
            lines.append(
                f"{counted(self.links, 'link')} lie on these edges: those between the same two "
                "nodes, in either direction or of any type, count as one edge."
            )
        if self.repeats:
            added = ", and added up their weights" * self.weighted
            lines.append(f"Merged {counted(self.repeats, 'repeated edge')}{added}.")
        if self.loops:
            lines.append(f"Set aside {counted(self.loops, 'loop')} (from a node to itself).")
        if self.isolated:
            lines.append(f"Kept {counted(self.isolated, 'node')} without edges.")
        if self.edge_types:
            lines.append(f"Found {counted(self.edge_types, 'edge type')}.")
        if self.attributes:
            lines.append(f"Node attributes: {listed(self.attributes)}.")
        lines += [skipped.sentence() for skipped in self.skipped] + self.notes
        for part in (self.node_table, self.action_log):
            lines += part.lines() if part else []
        return lines + self.narrowing
