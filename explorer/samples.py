"""The graphs that ship with the product."""

import json
from dataclasses import dataclass
from pathlib import Path

from explorer.resources import data_folder


@dataclass(frozen=True)
class Sample:
    """Read one with `explorer.load(sample.path, **sample.read_options)`."""

    key: str
    title: str
    story: str
    """One sentence on what to look for."""
    synthetic: bool
    credit: str
    path: Path
    read_options: dict[str, str]
    planted: tuple[str, ...]
    """The ids of the nodes that a synthetic story hides."""


def samples() -> dict[str, Sample]:
    """Every sample by its key, in the order in which to offer them."""
    folder = data_folder("sample_graphs")
    found = {}
    for entry in json.loads((folder / "samples.json").read_text(encoding="utf-8")):
        files = {role: str(folder / name) for role, name in entry.pop("files").items()}
        path, planted = Path(files.pop("edges")), tuple(entry.pop("planted", ()))
        found[entry["key"]] = Sample(**entry, path=path, read_options=files, planted=planted)
    return found
