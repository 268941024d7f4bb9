import errno
import io
import os
import signal
import subprocess
import sys

import pytest

from explorer.errors import UserError
from explorer.jobs import holdings, records, workspace
from explorer.jobs.disk import Quota, clear_stale, scratch_folder, size_of
from explorer.jobs.tasks import Recipe, Task, View, Zoom
from explorer.jobs.work import carry_out
from explorer.jobs.worker import explain
from explorer.progress import silent
from explorer.views.notes import Notebook
from tests.jobs.stock import EDGES, contents, recipe_on, summarized


def test_stored_files_are_the_accounts_alone(shelf):
    key = summarized(shelf)
    shelf.save_notebook(key, Notebook().edited(0, text="private"))
    workspace.share(shelf, View(summary=key))
    assert [p for p in (shelf.folder, *shelf.folder.rglob("*")) if p.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("name", ["../../up", "/top", "..", "", "a\\b\0c", "\ud800", "é" * 300])
def test_an_uploads_name_stays_inside_its_folder(shelf, name):
    key = shelf.add_file(name, io.BytesIO(b"a b"))
    assert shelf.file(key).resolve().parent == shelf.path("files", key)
    assert list(contents(shelf).values()) == [b"a b"]


@pytest.mark.parametrize("key", ["../bob/graphs/" + "0" * 24, "0" * 24 + "\n", "", None, 7])
def test_a_key_cannot_name_a_path(shelf, key):
    with pytest.raises(UserError, match="does not name"):
        shelf.graph(key)


def test_reading_options_can_neither_name_a_file_nor_raise_a_limit(shelf, tmp_path):
    (tmp_path / "outside.csv").write_text("id,secret\nn0,x\n")
    source = recipe_on(shelf).source.model_copy(update={"nodes": None})

    def read(limits, **options):
        recipe = Recipe(source=source.model_copy(update={"options": options}))
        carry_out(Task(recipe=recipe), shelf, limits, silent)
        return shelf.graph(recipe.key)

    assert read({}, nodes=str(tmp_path / "outside.csv")).attributes == {}
    with pytest.raises(UserError, match="no option 'max_nodes'"):
        read({"max_nodes": 5}, max_nodes=100)
    with pytest.raises(UserError, match="over the limit of 5"):
        read({"max_nodes": 5})


def test_a_full_quota_refuses_and_deletes_nothing(shelves, tmp_path):
    key = summarized(shelves("ann"))
    shelf = shelves("ann", Quota(size_of(shelves("ann").folder) + 100, 10**9))
    before = contents(shelf)
    for more in (
        lambda: shelf.add_file("more.csv", io.BytesIO(b"x" * 101)),
        lambda: summarized(shelf, "motifs"),
        lambda: workspace.share(shelf, View(summary=key)),
    ):
        with pytest.raises(UserError, match="no room"):
            more()
    assert contents(shelf) == before

    (tmp_path / "file.csv").write_text(EDGES)
    assert shelf.copy_file(tmp_path / "file.csv") == recipe_on(shelf).source.file
    shelf.save_notebook(key, Notebook().edited(0, text="just typed " * 100))
    assert shelf.notebook(key).note(0).text


def test_the_total_quota_counts_every_visitor(shelves):
    ann, bob = (shelves(name, Quota(1000, 1500)) for name in ("ann", "bob"))
    ann.add_file("a", io.BytesIO(b"x" * 900))
    with pytest.raises(UserError, match="storage is full"):
        bob.add_file("b", io.BytesIO(b"x" * 900))
    bob.add_file("b", io.BytesIO(b"x" * 600))


def test_a_full_disk_leaves_all_that_was_saved(shelf, monkeypatch):
    key, recipe = summarized(shelf), recipe_on(shelf)
    shelf.save_notebook(key, Notebook().edited(0, text="first"))
    before = contents(shelf)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for write in (
        lambda: shelf.save_notebook(key, Notebook()),
        lambda: summarized(shelf, "motifs", recipe),
    ):
        with pytest.raises(OSError, match="No space") as failure:
            write()
        assert "disk is full" in explain(failure.value)
    assert contents(shelf) == before


KILLED_WHILE_WRITING = """
import os, pathlib, sys
from explorer.jobs.shelf import Shelf
with Shelf(pathlib.Path(sys.argv[1])).storing("summaries", sys.argv[2]) as file:
    file.write(b"half"), file.flush(), os.kill(os.getpid(), 9)
"""


def test_a_killed_writer_leaves_the_old_file_and_its_scraps_are_cleared(shelf):
    key = summarized(shelf)
    before = contents(shelf)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, shelf.folder, key])
    assert killed.returncode == -signal.SIGKILL
    assert b"half" in contents(shelf).values()
    with scratch_folder(shelf.folder) as in_use:
        clear_stale(shelf.folder)
        assert list(map(str, shelf.folder.glob("*.partial"))) == [in_use]
    assert contents(shelf) == before


def test_a_damaged_file_is_named_hides_nothing_else_and_can_be_deleted(shelf):
    good, bad = summarized(shelf), summarized(shelf, "motifs")
    path = shelf.path("summaries", bad)
    whole = path.read_bytes()
    members = shelf.summary(bad).items.members
    flipped = whole.replace(members.tobytes(), (members ^ 1).tobytes())
    for content in (flipped, b"", b"text", whole[: len(whole) // 2]):
        path.write_bytes(content)
        with pytest.raises(UserError, match=f"{path.name} is damaged"):
            shelf.summary(bad)
    assert [entry.key for entry in shelf.history()] == [good]
    holdings.delete(shelf, holdings.UNREADABLE)
    assert shelf.stored("summaries") == [good]


def test_files_of_a_newer_release_are_refused_by_name(shelf, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(records, "STORE_VERSION", records.STORE_VERSION + 1)
        key = summarized(shelf)
    shelf.save_notebook(key, Notebook(version=Notebook().version + 1))
    for read, ending in ((shelf.summary, "npz"), (shelf.notebook, "json")):
        with pytest.raises(UserError, match=f"{key}.{ending} was stored by a newer release"):
            read(key)


def test_deleting_a_graph_takes_all_that_hangs_on_it_and_nothing_else(shelf):
    summarized(shelf, recipe=recipe_on(shelf, EDGES + "x,y,1\n"))  # with the same node table
    before, recipe = contents(shelf), recipe_on(shelf)
    key = summarized(shelf)
    summarized(shelf, recipe=recipe.narrowed({"k_core": 2}))
    summarized(shelf, recipe=Recipe(source=recipe.source, zoom=Zoom(summary=key, item=0)))
    shelf.save_notebook(key, Notebook().edited(0, text="gone"))
    workspace.share(shelf, View(summary=key))
    holdings.delete(shelf, recipe.source.file)
    assert contents(shelf) == before

    shelf.add_file("no graph.txt", io.BytesIO(b"?"))
    assert [h.name for h in holdings.holdings(shelf).values()] == ["file.csv", "no graph.txt"]
    holdings.delete(shelf, None)
    assert contents(shelf) == {}
