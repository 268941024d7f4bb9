"""What to run to get a summary again. Files go by their names: a folder may be private."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from explorer.options import flags
from explorer.readers.options import TABLES
from explorer.samples import SAMPLE_PREFIX, samples
from explorer.summaries.base import Summary


class Step(NamedTuple):
    """One run: on the file's graph or, after another step, on a part of that one's summary."""

    method: str
    options: Mapping[str, Any]
    narrowing: Mapping[str, Any]
    inside: int | None = None
    """The item whose members it summarizes, or None for what was left unexplained."""


def instructions(file: str, reading: Mapping[str, Any], steps: list[Step]) -> str:
    """A command for a POSIX shell; or Python, which alone can summarize a part of a summary."""
    file, reading = _without_folders(file, reading)
    reading.pop("scheduler", None)  # it changes no result, and its address may be private
    first = steps[0]
    if len(steps) == 1:
        words = ["graph-explorer", "summarize", f"./{file}" if file.startswith("-") else file]
        options = {**reading, **first.narrowing, **first.options}
        return shlex.join([*words, "--method", first.method, *flags(options)])
    lines, source = ["import explorer"], repr(file)
    for step in steps:
        if step is not first:
            source, reading = "summary.unexplained()", {}
            source = source if step.inside is None else f"summary.inside({step.inside})"
        if step is first or step.narrowing:
            source = f"explorer.load({source}{_keywords({**reading, **step.narrowing})})"
        call = f"explorer.summarize(graph, {step.method!r}{_keywords(step.options)})"
        lines += [f"graph = {source}", f"summary = {call}"]
    return "\n".join(lines)


def controls(summary: Summary) -> dict[str, Any]:
    """The options that work out again what it shows of chance and reruns."""
    chance, returns = summary.inquiry.chance, summary.inquiry.returns
    return ({"chance": True} if chance else {}) | ({"reruns": returns.runs} if returns else {})


def python_call(summary: Summary) -> str:
    """A graph from Python may have no file, and nothing here knows how it was loaded."""
    keywords = _keywords(summary.options | {"seed": summary.seed} | controls(summary))
    return (
        f"# graph: {summary.graph!r}, with the SHA-256 below\n"
        f"explorer.summarize(graph, {summary.method!r}{keywords})"
    )


def as_sample(key: str, reading: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """A sample by its name, with only the reading options that are not its own."""
    own = _without_folders("", samples()[key].read_options)[1]
    cleared = {name: False if value is True else "" for name, value in own.items()}
    given = cleared | {name: value for name, value in reading.items() if value is not None}
    return SAMPLE_PREFIX + key, {n: value for n, value in given.items() if value != own.get(n)}


def _keywords(options: Mapping[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)


def _without_folders(file: str, reading: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Files that share a name keep just the folders that tell them apart."""
    paths = {role: Path(reading[role]) for role in TABLES if reading.get(role)} | {"": Path(file)}
    names = {role: path.name for role, path in paths.items()}
    if len(set(names.values())) < len({path.absolute() for path in paths.values()}):
        common = os.path.commonpath([path.absolute() for path in paths.values()])
        names = {role: os.path.relpath(path, common) for role, path in paths.items()}
    return names.pop(""), {**reading, **names}
