"""What a worker is asked to do."""

from typing import Literal

from explorer.store.recipes import Key, Model, Recipe, Run

RERUNS = 10
AT_ONCE_UP_TO = 1_000_000
"""Edges. Past this, work that the page would start by itself waits until it is asked for."""


class SummaryTask(Model):
    recipe: Recipe
    runs: tuple[Run, ...] = (Run(),)

    @property
    def is_sweep(self) -> bool:
        return len(self.runs) > 1

    def keys(self) -> list[str]:
        return [run.key(self.recipe) for run in self.runs]


class ImportTask(Model):
    """A workspace file to add to a store. The server chooses `path`; `name` is for messages."""

    path: str
    name: str
    shared: Key | None = None
    """For a shared view: the key of the data set that its copy becomes."""
    is_summary: bool = False
    """Whether it is one summary, saved as JSON, instead."""


Extra = Literal["spectra", "chance", "reruns", "errors"]


class ExtraTask(Model):
    """More work on a stored summary. Its result is stored in the section of its name."""

    extra: Extra
    summary: Key

    @property
    def runs_aside(self) -> bool:
        """Whether the user goes on working meanwhile, and so must not wait behind it."""
        return self.extra != "spectra"


Task = SummaryTask | ImportTask | ExtraTask
