"""What a batch gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from explorer.batches.periods import Period
from explorer.batches.records import Row

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False)
class Result:
    """One summary. An input whose periods are not known has one without a method or a seed."""

    source: str
    """The input, as it was given."""
    period: Period | None = None
    method: str | None = None
    seed: int | None = None
    status: Literal["made", "skipped", "failed", "waiting"] = "waiting"
    """It is "skipped" if an earlier run made it."""
    cause: str = ""
    files: dict[str, Path] = field(default_factory=dict)
    """By ending."""
    row: Row | None = field(default=None, repr=False)

    @property
    def metrics(self) -> dict[str, float]:
        return self.row.metrics if self.row else {}


@dataclass(eq=False)
class Batch:
    """The results, by input, period, method and seed."""

    index: Path
    """The page."""
    names: dict[str, str]
    """What to call each input: its name, with only the folders that tell it from the others."""
    tells_seeds: bool = False
    """Whether any but the usual seed was asked for."""
    by_source: dict[str, list[Result]] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    """On how an input was read, and cut into periods."""

    def __repr__(self) -> str:
        return f"<batch in {self.index.parent}: {self.tally()}>"

    @property
    def results(self) -> list[Result]:
        return [result for own in self.by_source.values() for result in own]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.status == "failed"]

    def tally(self) -> str:
        statuses: list[str] = [result.status for result in self.results]
        words = {"made": "made", "skipped": "finished before", "failed": "failed"}
        words["waiting"] = "still to do"
        return ", ".join(f"{n:,} {word}" for s, word in words.items() if (n := statuses.count(s)))

    def title_of(self, result: Result) -> str:
        parts = [self.names[result.source], result.period and result.period.title, result.method]
        seed = f"seed {result.seed}" * (self.tells_seeds and result.seed is not None)
        return " · ".join(filter(None, [*parts, seed]))

    def causes(self) -> list[tuple[str, str]]:
        """What failed, and why. Results of one input that share a cause are told once."""
        alike: dict[tuple[str, str], list[Result]] = {}
        for result in self.failures:
            alike.setdefault((result.source, result.cause), []).append(result)
        found = []
        for (source, cause), own in alike.items():
            title = self.title_of(own[0]) + f", and {len(own) - 1:,} more" * (len(own) > 1)
            is_all = len(own) == len(self.by_source[source]) > 1
            what = self.names[source] if is_all else title
            found.append((what, cause.removeprefix(f"{Path(source).name}: ")))
        return found

    def table(self) -> dict[str, Any]:
        """The columns of index.csv."""
        has_periods = any(result.period for result in self.results)
        rows = [self._cells(result, has_periods) for result in self.results]
        titles = dict.fromkeys(title for row in rows for title in row)
        return {title: [row.get(title) for row in rows] for title in titles}

    def _cells(self, result: Result, has_periods: bool) -> dict[str, Any]:
        cells: dict[str, Any] = {"input": self.names[result.source]}
        if has_periods:
            cells |= {name: getattr(result.period, name, None) for name in ("since", "until")}
        row, status = result.row, "done" if result.row else result.status
        nodes, edges = (row and row.size) or (None, None)
        cells |= {"method": result.method, "seed": result.seed, "status": status}
        cells |= {"cause": result.cause, "nodes": nodes, "edges": edges}
        cells["top_finding"] = row.finding.title if row and row.finding else None
        for ending, path in result.files.items():
            cells[f"file_{ending}"] = path.relative_to(self.index.parent).as_posix()
        return cells | {name: v for name, v in result.metrics.items() if name not in cells}

    def to_frame(self) -> pd.DataFrame:
        """A row for each result, with its status, files and metrics. Needs pandas."""
        import pandas as pd

        return pd.DataFrame(self.table())
