"""On a large graph, the page's requests read none of the long arrays whole, and a worker's
preparation changes no answer. The arrays of a small graph are watched in place of a clock."""

import itertools
import shutil
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import quote

import numpy as np
import pytest

from benchmarks.visitor import Answer, Visitor
from explorer.app import messages
from explorer.app.context import ServerContext
from explorer.app.page import create_app
from explorer.app.panels import scores
from explorer.app.server.access import Credentials
from explorer.app.turns import SlowTurns
from explorer.graph import Graph
from explorer.jobs.execute import follow_order
from explorer.progress import silent
from explorer.readers.options import Limits
from explorer.store import prepared, records
from explorer.store.datasets import delete
from explorer.store.disk import Quota
from explorer.store.recipes import Recipe
from explorer.store.user_store import UserStore
from explorer.views import preparation
from explorer.views.reports import rows
from tests.store.stock import summarized

TEAMS, LONG = 700, 15_000
"""Each team has 16 nodes and 39 edges. So nodes and items are fewer than `LONG`, and edges more."""


class Watched(np.ndarray):
    """It fails when numpy is given `LONG` of its entries at once."""

    def _plain(self):
        assert self.size < LONG, "a click reads a whole array"
        return self.view(np.ndarray)

    def __array_ufunc__(self, ufunc, method, *values, **options):
        return getattr(ufunc, method)(*_unwatched(values), **options)

    def __array_function__(self, function, types, values, options):
        return function(*_unwatched(values), **options)

    def __getitem__(self, key):
        found = super().__getitem__(_unwatched(key))
        is_column = isinstance(key, tuple) and isinstance(key[0], slice)
        return found._plain() if isinstance(found, Watched) and not is_column else found

    def take(self, *values, **options):
        return super().take(*values, **options)._plain()

    def astype(self, *values, **options):
        return self._plain().astype(*values, **options)


def _unwatched(value):
    if type(value) in (tuple, list):
        return type(value)(map(_unwatched, value))
    return value._plain() if isinstance(value, Watched) else value


class Tab(Visitor):
    """Of a server in this process, with no workers."""

    def __init__(self, folder):
        keys = Credentials.of(folder, 80, frozenset({"localhost"}), None, "owner")
        limits, quota = Limits().model_dump(), Quota(10**9, 10**9)
        self.context = ServerContext(folder, keys, Mock(), limits, quota, SlowTurns(False))
        self.app, self.answers = create_app(self.context, "/").server, []
        self.app.testing = True
        super().__init__(f"http://localhost/?token={keys.token}")

    def ask(self, method, path, body=None):
        client = self.app.test_client(use_cookies=False)
        response = client.open(f"/{path}", method=method, json=body, headers=self.headers)
        self.answers.append(response.text)
        return Answer(response.status_code, response.headers, response.data)


def _raise(failure):
    raise failure


def log_of_teams():
    rng, pairs = np.random.default_rng(0), []
    for first in range(0, 16 * TEAMS, 16):
        pairs += itertools.combinations(range(first, first + 8), 2)
        pairs += [(first, leaf) for leaf in range(first + 8, first + 16)]
        pairs += [(first + own, 16 * rng.integers(TEAMS) + own) for own in (0, 1, 2)]
    lines = (
        f"n{u},n{v},{rng.integers(1, 99)},{1_700_000_000 + 60 * at}"
        for at, (u, v) in enumerate(pairs)
    )
    return "sender,receiver,amount,time\n" + "\n".join(lines)


def click_through(folder, key, graph_key):
    tab, api = Tab(folder), f"api/summaries/{key}"
    tab.answers.clear()
    tab.show({"summary": key, "graph": graph_key})
    last = tab.call("GET", f"{api}/rows")["count"] - 1
    for selection in (
        "item-1",
        f"item-{last}",
        "node-0",
        "link-item-0-item-1",
        "link-node-0-node-1",
    ):
        tab.put({("selection", "data"): selection})
        for order in ("start=10", "sort=2&descending=true"):
            tab.call("GET", f"{api}/selections/{selection}/rows?{order}")
    tab.put({("selection", "data"): "node-0", ("connect-to", "data"): "n24"})
    tab.put({("wanted", "data"): [last], ("opened", "data"): [last]})
    tab.put({("time-picture", "data"): tab.get("drawn")})
    for query in ("start=100", "sort=total_amount&order=desc", f"text={quote('n12')}", "locate=5"):
        tab.call("GET", f"{api}/rows?{query}")
    tab.call("GET", f"{api}/matches?text=n12")
    for pinned in (True, False):
        tab.call("POST", f"{api}/notes", {"item": 2, "pinned": pinned})
        tab.put({("notes-changed", "data"): pinned})
    for name in ("findings", "matrix", "data", "picture"):
        tab.put({("tab", "data"): name})
    tab.put({("original", "value"): "original"})
    shutil.rmtree(folder / "visitors/owner/notes")
    return sorted(tab.answers)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    (folder / "log.csv").write_text(log_of_teams())
    (folder / "visitors").mkdir()
    store = UserStore(folder / "visitors/owner")
    return folder, store, Recipe(source=store.source_of(folder / "log.csv", {}))


@pytest.fixture
def _as_if_large(monkeypatch):
    monkeypatch.setattr(prepared, "PREPARED_FROM", 0)
    monkeypatch.setattr(preparation, "LARGE_ROWS", 15)
    monkeypatch.setattr(preparation, "MOST_LARGE", 5)
    monkeypatch.setattr(rows, "KEPT_FROM", 0)


@pytest.mark.usefixtures("_as_if_large")
@pytest.mark.parametrize("method", ["vog", "motifs", "lossless", "map"])
def test_no_click_reads_all_edges_or_rows(stored, method, monkeypatch):
    folder, store, recipe = stored
    key = summarized(store, method, recipe)
    read = records._values
    monkeypatch.setattr(messages, "described", _raise)

    def watched(*arguments):
        return {
            name: own.view(Watched) if isinstance(own, np.ndarray) and own.size >= LONG else own
            for name, own in read(*arguments).items()
        }

    with monkeypatch.context() as patch:
        patch.setattr(records, "_values", watched)
        with pytest.raises(AssertionError, match="whole array"):
            store.graph(recipe.key).rows.of_node(0)  # without its index
        for name in ("edges", "adjacency", "sha256"):
            patch.setattr(Graph, name, property(lambda _: 1 / 0))
        answers = click_through(folder, key, recipe.key)
    shutil.rmtree(store.folder / "prepared")
    assert not prepared.is_ready(store, key)
    assert click_through(folder, key, recipe.key) == answers


@pytest.mark.usefixtures("_as_if_large")
def test_what_is_prepared_is_made_anew_when_outdated_and_deleted_with_its_graph(store, monkeypatch):
    key = summarized(store)
    assert prepared.is_ready(store, key)
    monkeypatch.setattr(prepared, "REVISION", prepared.REVISION + 1)
    assert not prepared.is_ready(store, key)
    made = store.summary_entry(key).made
    assert prepared.is_ready(store, summarized(store))
    assert store.summary_entry(key).made == made
    delete(store, store.dataset_of(key))
    assert not store.stored("prepared")


@pytest.mark.usefixtures("_as_if_large")
def test_a_summarys_files_are_read_ahead_unless_they_are_gone(store, monkeypatch):
    key, opened, open_ = summarized(store), [], Path.open
    files = {*store.folder.glob("*/*.npz")}
    monkeypatch.setattr(Path, "open", lambda p, *a, **k: opened.append(p) or open_(p, *a, **k))
    prepared.read_ahead(store, key)
    assert {*opened} == files and len(files) == 4
    shutil.rmtree(store.folder / "prepared")
    prepared.read_ahead(store, key)


def test_a_large_graphs_errors_are_found_once_and_by_a_worker(stored, monkeypatch):
    folder, store, recipe = stored
    key, tab = summarized(store, "lossless", recipe), Tab(folder)
    monkeypatch.setattr(scores, "AT_ONCE_UP_TO", 0)

    def submit(store, task):
        follow_order({"folder": store.folder, "quota": None, "task": task, "limits": {}}, silent)
        return Mock()

    tab.context.queue.submit.side_effect = submit
    tab.show({"summary": key, "graph": recipe.key})
    for name in ("scores", "picture", "scores"):
        tab.put({("tab", "data"): name})
    assert tab.context.queue.submit.call_count == 1
    assert "<table" in tab.get("score-facts-html")
    assert len(tab.get("score-charts", "children")) == 2
