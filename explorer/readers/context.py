"""What every reader is handed: the options, the limits, and somewhere to say what it left out."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from explorer.errors import ReadingQuestion, UserError
from explorer.options import option
from explorer.phrases import EXAMPLES, quoted
from explorer.progress import Progress, silent
from explorer.readers.options import Limits, ReadOptions
from explorer.readers.report import LogOptions, Skipped

Result = TypeVar("Result")
_MOST_QUESTIONS = 6


class Stretch(NamedTuple):
    """Lines that were read as part of one table, and come from one place in one file."""

    after: int
    """The table's line after which they begin."""
    lines_before: int
    """In their file."""
    file: str = ""


@dataclass
class ReadContext:
    """One reading of one file."""

    name: str
    options: ReadOptions
    limits: Limits
    progress: Progress = silent
    head_bytes: int | None = None
    """Set for a preview, which reads no more of a text file than this."""
    cut_short: bool = False
    """Whether a preview has left some of the file unread."""
    unit: str = "line"
    """What the numbers in messages count."""
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    log_options: LogOptions | None = None

    def located(self, line: int | np.integer) -> tuple[str, int]:
        """The file that a line comes from, if there are several, and its number there."""
        if not self.stretches:
            return "", int(line)
        own = self.stretches[bisect_left(self.stretches, line, 1, key=lambda s: s.after) - 1]
        return own.file, int(line) - own.after + own.lines_before

    def place(self, line: int | np.integer) -> str:
        """Such as "line 7", or "line 7 of may.csv"."""
        file, number = self.located(line)
        return f"{self.unit} {number}" + f" of {file}" * bool(file)

    def for_side_table(self, name: str) -> ReadContext:
        """The context of a node table or action log. The graph's layout says nothing of theirs."""
        shared = ("encoding", "decimal", "node_id", "label", "action_columns", "date_order")
        options = ReadOptions(**{key: getattr(self.options, key) for key in shared})
        return ReadContext(name, options, self.limits, notes=self.notes)

    def error(self, cause: str, line: int | np.integer | None = None) -> UserError:
        where = "" if line is None else f", {self.place(line)}"
        return UserError(f"{self.name}{where}: {cause}")

    def ask(
        self, cause: str, suggestion: dict[str, Any], line: int | np.integer | None = None
    ) -> ReadingQuestion:
        """`suggestion` holds the options of the likely answer."""
        steps = [
            f"turn {'on' if value else 'off'} {option(name)}"
            if isinstance(value, bool)
            else f"set {option(name)} to {quoted(value)}"
            for name, value in suggestion.items()
        ]
        likely = f" The likely answer: {', '.join(steps)}." if steps else ""
        return ReadingQuestion(f"{self.error(cause, line)}{likely}", suggestion)

    def limit(self, name: str, amount: float, finding: str) -> None:
        self.limits.check(name, amount, f"{self.name}: {finding}")

    def limit_size(self, nodes: int = 0, edges: int = 0) -> None:
        self.limit("max_nodes", nodes, f"it has {nodes:,} nodes")
        self.limit("max_edges", edges, f"it has {edges:,} edges or rows")

    def limit_unlisted(self, count: int, size: int, things: str) -> None:
        """A few bytes can declare more than memory holds. Each byte pays for one."""
        finding = (
            f"it declares {count:,} {things}, and is too short to list {count - size:,} of them"
        )
        self.limit("max_unlisted", count - size, finding)

    def limit_nesting(self, depth: int) -> None:
        self.limit("max_nesting", depth, f"it is nested {depth:,} levels deep")

    def skip(self, reason: str, lines: np.ndarray | Sequence[int]) -> None:
        if len(lines):
            places = [self.located(line) for line in lines[:EXAMPLES]]
            first = [line for file, line in places if file == places[0][0]]
            self.skipped.append(
                Skipped(
                    reason=reason, count=len(lines), lines=first, unit=self.unit, file=places[0][0]
                )
            )


def answering(
    attempt: Callable[[dict[str, Any]], Result],
    answer_to: Callable[[ReadingQuestion], dict[str, Any]],
) -> Result:
    """Attempt a reading with the options that answer its questions so far, until it asks no more.
    A question that gets no answer is raised."""
    answers: dict[str, Any] = {}
    for _ in range(_MOST_QUESTIONS - 1):
        try:
            return attempt(answers)
        except ReadingQuestion as question:
            if not (answer := answer_to(question)):
                raise
            answers = answers | answer
    return attempt(answers)
