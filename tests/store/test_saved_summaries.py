"""What is saved as JSON opens again, and what was edited or damaged is refused in plain words."""

import json
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import commands
from explorer.errors import UserError
from explorer.methods.registry import METHODS
from explorer.readers.options import Limits
from explorer.store.saved_summaries import import_summary
from explorer.summaries.saved.shapes import READERS
from explorer.views import exports
from explorer.views.notes import Notebook
from explorer.views.shapes import view_of
from tests.store.stock import ACTIONS, EDGES, NODES, contents, plain, summarized

FIRST_RELEASE = Path(__file__).parent / "fixtures" / "1"
EXACT = ["lossless", "agsummary", "lsh", "dedensify", "virtual-nodes", "s-node"]


@cache
def summary_by(name):
    method = METHODS[name]
    graph = explorer.load(f"sample:{method.sample}")
    needed = {"node": graph.ids_of([graph.degrees.argmax()])[0]}
    return explorer.summarize(graph, name, **needed if name == "ego" else {})


def reopened(content, graph, folder):
    (folder / "s.json").write_text(json.dumps(content))
    return explorer.open_summary(folder / "s.json", graph)


def pairs(graph):
    return {frozenset(graph.ids_of(edge)) for edge in graph.edges}


@pytest.mark.parametrize("name", METHODS)
def test_every_method_comes_back_field_by_field(name, tmp_path):
    summary = summary_by(name)
    summary.save(tmp_path / "s.json")
    again = explorer.open_summary(tmp_path / "s.json", summary.graph)
    assert type(again) is type(summary)
    assert again.to_dict() == summary.to_dict()
    first, second = (plain(s) for s in (summary, again))
    assert again.columns.keys() == summary.columns.keys()
    for key, column in summary.columns.items():  # sums may be taken in another order
        assert again.columns[key] == pytest.approx(column), key
    del first["columns"]
    assert [field for field in first if first[field] != second[field]] == []


@pytest.mark.parametrize("name", METHODS)
def test_the_fields_that_the_first_release_saved_are_enough(name, tmp_path):
    summary = summary_by(name)
    if summary.SHAPE not in READERS:
        pytest.skip("a later shape")
    content = {k: v for k, v in summary.to_dict().items() if k not in ("shape", "state")}
    content["graph"]["sha256"] = summary.graph.untimed_sha256
    again = reopened(content, summary.graph, tmp_path)
    assert type(again) is type(summary)
    assert again.shape_fields() == summary.shape_fields()
    assert again.metrics == summary.metrics
    assert "<svg" in again._repr_html_()


@pytest.mark.parametrize("name", ["vog", "motifs", "lossless"])
def test_the_first_releases_own_files_open(name, write):
    tables = {"nodes": write(NODES, "nodes.csv"), "actions": write(ACTIONS, "actions.csv")}
    graph = explorer.load(write(EDGES, "file.csv"), **tables)
    saved = json.loads((FIRST_RELEASE / f"{name}.json").read_bytes())
    summary = explorer.open_summary(FIRST_RELEASE / f"{name}.json", graph)
    assert (summary.metrics, summary.notes) == (saved["metrics"], ())
    assert pairs(explorer.rebuild(FIRST_RELEASE / "lossless.json")) == pairs(graph)


def test_an_old_file_opens_on_a_graph_that_is_read_anew_only_if_its_scores_hold(write):
    bare = explorer.load(write(EDGES, "file.csv"), weight="none")
    assert "read the file" in explorer.open_summary(FIRST_RELEASE / "vog.json", bare).notes[0]
    moved = explorer.load(write(EDGES.replace("n2,n1,", "n2,n9,"), "file.csv"))
    with pytest.raises(UserError, match="its content differs"):
        explorer.open_summary(FIRST_RELEASE / "vog.json", moved)


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_an_exact_summary_is_a_copy(name, kind, tmp_path):
    network = kind([(u, f"é {v}") for u in range(12) for v in range(6) if (u, v) != (3, 3)])
    network.add_edges_from([(0, 1), (1, 0), ("=x", 2)])
    network.add_node("alone")
    nx.set_node_attributes(network, {node: "ab"[node == 4] for node in range(11)}, "team")
    graph = explorer.load(network)
    explorer.summarize(graph, name).save(path := tmp_path / "s.json")
    copy = explorer.rebuild(path)
    assert copy.ids.equals(graph.ids)
    assert pairs(copy) == pairs(graph)
    if name in ("dedensify", "virtual-nodes", "s-node"):
        assert (copy.direction, plain(copy.links)) == (graph.direction, plain(graph.links))
    if name in ("agsummary", "lsh"):
        assert plain(copy.attributes) == plain(graph.attributes)
    assert explorer.open_summary(path).metrics == explorer.open_summary(path, graph).metrics
    with pytest.raises(UserError, match="over the limit"):
        explorer.rebuild(path, max_edges=10)


def test_chance_reruns_and_known_cases_come_back_too(tmp_path):
    summary = explorer.summarize("sample:karate", chance=True, reruns=2).like([0, 1])
    again = reopened(summary.to_dict(), summary.graph, tmp_path)
    assert again.all_headlines() == summary.all_headlines()
    assert again.to_dict() == summary.to_dict()
    assert {"returns", "like_these"} <= set(again.to_frame())


def test_what_is_not_exact_or_of_another_graph_is_refused(tmp_path):
    path, club = tmp_path / "s.json", nx.karate_club_graph()
    for options in ({"method": "lossless", "epsilon": 0.5}, {"method": "vog"}):
        explorer.summarize(club, **options).save(path)
        with pytest.raises(UserError, match="not an exact summary"):
            explorer.rebuild(path)
    with pytest.raises(UserError, match="78 edges, but this graph has 77 nodes"):
        explorer.open_summary(path, "sample:les-miserables")
    with pytest.raises(UserError, match="its content differs"):
        explorer.open_summary(path, nx.double_edge_swap(club, seed=0))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match="cut short"):
        explorer.open_summary(path, club)


def test_an_edited_correction_gives_no_other_graph(tmp_path):
    summary = summary_by("lossless")
    content = summary.to_dict()
    lone = summary.graph.ids_of([summary.graph.degrees.argmin()])[0]
    content["corrections"]["add"][0][1] = lone
    with pytest.raises(UserError, match="damaged"):
        reopened(content, summary.graph, tmp_path)
    with pytest.raises(UserError, match="damaged"):
        explorer.rebuild(tmp_path / "s.json")


def places(value, trail=()):
    """The way to each value, taking the first of every list."""
    yield trail
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            yield from places(value[key], (*trail, key))


@pytest.mark.parametrize("name", METHODS)
def test_any_one_change_gives_a_message_or_a_summary_that_works(name, tmp_path):
    summary, rng = summary_by(name), np.random.default_rng(0)
    text, wrong = json.dumps(summary.to_dict()), [None, -1, 10**6, 2**70, 0.5, "x", [], {}, [[]]]
    trails = [trail for trail in places(json.loads(text)) if trail]
    for place in rng.permutation(len(trails))[:12]:
        content, (*way, last) = json.loads(text), trails[place]
        reduce(getitem, way, content)[last] = wrong[rng.integers(len(wrong))]
        try:
            assert len(reopened(content, summary.graph, tmp_path).to_frame()) <= len(summary.items)
            explorer.rebuild(tmp_path / "s.json")
        except UserError as error:
            assert "s.json" in str(error)


def test_the_command_line_opens_a_summary_and_rebuilds_its_graph(tmp_path, monkeypatch):
    def run(command):
        return CliRunner().invoke(commands, command.split(), catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    run("summarize sample:karate --out vog.json")
    assert run("open vog.json sample:karate") == run("summarize sample:karate")
    with pytest.raises(UserError, match="Name that graph's file"):
        run("open vog.json")
    with pytest.raises(UserError, match="a saved summary, not a graph"):
        run("info vog.json")

    club = nx.karate_club_graph()
    club.add_node(99)
    (summary := explorer.summarize(club, "lossless")).save("exact.json")
    run("open exact.json --out a.members.csv")
    assert len(Path("a.members.csv").read_bytes().splitlines()) == 1 + 35
    for name in ("edges.csv", "edges.xlsx", "edges.gexf"):
        run(f"rebuild exact.json --out {name}")
        assert pairs(explorer.load(name)) == pairs(summary.graph), name
    assert Path("edges.csv").read_bytes().endswith(b"\n99,\r\n")
    assert explorer.load("edges.gexf").node_count == 35


def test_a_store_takes_a_summary_onto_its_graph_or_with_it(stores, tmp_path):
    ann, bo = stores("ann"), stores("bo")

    def imported(store, name):
        return import_summary(tmp_path / name, name, store, Limits())

    for method in ("vog", "lossless"):
        summary = ann.summary(key := summarized(ann, method))
        subject = exports.Subject(view_of(summary), Notebook().edited(0, name="Ring"))
        exports.write(subject, tmp_path / f"{method}.json")
        opened = imported(ann, f"{method}.json")
        assert opened.view.summary != key
        assert ann.summary_entry(opened.view.summary).graph == ann.summary_entry(key).graph
        assert [note.name for own in opened.notes.values() for _, note in own] == ["Ring"]
    with pytest.raises(UserError, match="Open that graph first"):
        imported(bo, "vog.json")
    assert not contents(bo)
    assert pairs(bo.summary(imported(bo, "lossless.json").view.summary).graph) == pairs(
        summary.graph
    )
