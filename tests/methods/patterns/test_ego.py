from collections import Counter
from dataclasses import replace

import networkx as nx
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.methods.patterns import paths
from tests.methods.arcs import graph_of, links_of, typed_graphs

AUTHORS = graph_of(
    [("x", f"p{i}", "wrote") for i in range(3)]
    + [("x", "q", "cites")]
    + [("y", f"r{i}", "wrote") for i in range(9)]
)


def test_the_worked_example():
    summary = explorer.summarize(AUTHORS, "ego", node="x", steps=1, keep=1)
    assert summary.titles == ("wrote →", "cites →")
    assert summary.columns["local"].tolist() == [3 / 4, 1 / 4]
    assert summary.columns["relative"].tolist() == [1 / 4, 1]


@pytest.mark.parametrize(
    ("view", "title"), [("frequent", "wrote →"), ("rare", "cites →"), ("relative", "cites →")]
)
def test_each_view_keeps_its_own_top(view, title):
    assert explorer.summarize(AUTHORS, "ego", node="x", steps=1, view=view).titles == (title,)


def every_path(graph, depth):
    """Rows (start, type of path, its links), listed one by one."""
    steps = {node: [] for node in graph.ids.to_pylist()}
    for link in links_of(graph):
        steps[link[0]].append((link[1], (link[2], False), link))
        steps[link[1]].append((link[0], (link[2], graph.direction != "undirected"), link))

    def onward(nodes, types, links):
        for head, type_, link in steps[nodes[-1]] if len(types) < depth else ():
            if [head] != nodes[-2:-1]:
                yield nodes[0], (*types, type_), (*links, link)
                yield from onward([*nodes, head], (*types, type_), (*links, link))

    return [path for node in steps for path in onward([node], (), ())]


@given(graph=typed_graphs(), depth=st.integers(1, 3), view=st.sampled_from(["frequent", "rare"]))
def test_counts_and_kept_links_equal_those_of_listed_paths(graph, depth, view):
    listed = every_path(graph, depth)
    overall = Counter(types for _, types, _ in listed)
    own = Counter(types for start, types, _ in listed if start == "0")
    options = {"steps": depth, "view": view, "keep": 0.5, "label_by": "none"}
    kept = explorer.summarize(graph, "ego", node=0, **options).to_dict()["path_types"]
    expected = sorted(own.values(), reverse=view == "frequent")[: (len(own) + 1) // 2]
    assert [item["paths"] for item in kept] == expected
    for item in kept:
        types = tuple(zip(item["steps"], item["backwards"], strict=True))
        assert item["local"] == pytest.approx(own[types] / own.total())
        assert item["relative"] == pytest.approx(own[types] / overall[types])
        along = Counter(link for *key, links in listed if key == ["0", types] for link in links)
        assert {tuple(arc[:3]): arc[3] for arc in item["arcs"]} == along
        network = nx.Graph(arc[:2] for arc in item["arcs"])
        assert "0" in network and nx.is_connected(network)


def test_labels_tell_untyped_links_apart():
    graph = graph_of([(0, 1), (0, 2), (3, 0)], dict(enumerate("AABB")))
    summary = explorer.summarize(graph, "ego", node=0, keep=1)
    assert sorted(summary.titles) == ["link from B", "link to A", "link to B"]
    assert "“kind”" in summary.notes[0]


def test_it_asks_for_a_node_that_exists():
    with pytest.raises(explorer.UserError, match="the option 'node'"):
        explorer.summarize(AUTHORS, "ego")
    with pytest.raises(explorer.UserError, match="no node called 'z'"):
        explorer.summarize(AUTHORS, "ego", node="z")


def test_the_budget_is_reported(monkeypatch):
    monkeypatch.setattr(paths, "BUDGET_STEPS", 0)
    summary = explorer.summarize(AUTHORS, "ego", node="p0", keep=1)
    assert summary.titles == ("← wrote",) and "budget" in summary.notes[0]


def test_a_node_is_found_by_its_id_or_else_by_its_name():
    graph = graph_of(["ab", "bc", "cd", "de", "ef"])
    graph = replace(graph, labels=pa.array(["b", "Ann", "ANN", "Émile", "Bo", "Bo"]))
    for text, node in {"b": "b", "Ann": "b", "ANN": "c", " éMILE ": "d"}.items():
        assert explorer.summarize(graph, "ego", node=text).options["node"] == node
    for text, message in {
        "Bo": "'e', 'f'",
        "ann": "Several nodes are called",
        "Cy": "no node",
    }.items():
        with pytest.raises(explorer.UserError, match=message):
            explorer.summarize(graph, "ego", node=text)
