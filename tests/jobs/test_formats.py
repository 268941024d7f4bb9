"""Files that an earlier release wrote must still open.

`fixtures/N` is never rewritten. When a format's version rises, add the next folder with
`python -m tests.jobs.test_formats N`.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

from explorer.jobs import records, tasks
from explorer.jobs.shelf import Shelf
from explorer.jobs.workspace import WORKSPACE_VERSION, read_manifest
from explorer.summaries.base import FORMAT_VERSION
from explorer.views import exports
from explorer.views.notes import NOTES_VERSION, Note, Notebook
from explorer.views.study import Study
from tests.jobs.stock import PAIRS, opened, plain, saved, summarized

FIXTURES = Path(__file__).parent / "fixtures"
FOLDERS = sorted(FIXTURES.glob("[0-9]*"), key=lambda folder: int(folder.name))
METHODS = ("vog", "motifs", "lossless")
NOTE = Note(name="The core", text="Seen twice", pinned=True)
every_release = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def write_fixtures(folder):
    folder.mkdir(parents=True)
    shelf = Shelf(folder / "shelf")
    keys = [summarized(shelf, method) for method in METHODS]
    for method, key in zip(METHODS, keys, strict=True):
        shelf.save_notebook(key, Notebook().edited(0, **NOTE.model_dump()))
        shelf.summary(key).save(folder / f"{method}.json")
    saved(shelf, folder / "work.graphwork", *keys)


def assert_holds_the_work(shelf, folder):
    assert sorted(entry.method for entry in shelf.history()) == sorted(METHODS)
    for entry in shelf.history():
        summary, notebook = shelf.summary(entry.key), shelf.notebook(entry.key)
        assert notebook.notes == {0: NOTE}
        assert shelf.graph_entry(entry.graph).recipe.key == entry.graph
        edges = {frozenset(summary.graph.ids_of(edge)) for edge in summary.graph.edges}
        assert edges == {frozenset((f"n{u}", f"n{v}")) for u, v in PAIRS}
        assert NOTE.name in exports.WRITERS["html"](exports.Subject(Study(summary), notebook))

        # Users' scripts read the saved JSON: within a version, its fields may only be added to.
        then = json.loads((folder / f"{entry.method}.json").read_bytes())
        now = json.loads(json.dumps(summary.to_dict()))
        if then["format_version"] == FORMAT_VERSION:
            assert {field: now[field] for field in then} == then


@every_release
def test_a_stored_shelf_opens_after_an_upgrade(folder, shelf, monkeypatch):
    monkeypatch.setattr(tasks, "_RELEASE", "99.0")
    shutil.copytree(folder / "shelf", shelf.folder)
    assert_holds_the_work(shelf, folder)


@every_release
def test_a_saved_workspace_opens(folder, shelf):
    key, then = opened(shelf, folder / "work.graphwork"), Shelf(folder / "shelf")
    assert_holds_the_work(shelf, folder)
    (first,) = (entry.key for entry in then.history() if entry.method == METHODS[0])
    assert plain(shelf.summary(key)) == plain(then.summary(first))


def test_there_is_a_fixture_of_each_current_version(monkeypatch):
    latest = FOLDERS[-1]
    shelf = Shelf(latest / "shelf")
    key = shelf.history()[0].key
    assert shelf.notebook(key).version == NOTES_VERSION
    assert read_manifest(latest / "work.graphwork", "").version == WORKSPACE_VERSION
    assert json.loads((latest / "vog.json").read_bytes())["format_version"] == FORMAT_VERSION
    monkeypatch.setattr(records, "STORE_VERSION", records.STORE_VERSION - 1)
    with pytest.raises(ValueError, match="newer release"):
        shelf.summary(key)


if __name__ == "__main__":
    write_fixtures(FIXTURES / sys.argv[1])
