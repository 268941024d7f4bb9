import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import explorer
from explorer.methods.patterns import beam
from explorer.samples import samples
from tests.methods.arcs import graph_of, links_of, typed_graphs


def triangles(count):
    rows = [(f"{a}{i}", f"{b}{i}") for i in range(count) for a, b in ("AB", "BC", "CA")]
    return graph_of(rows, {end: end[0] for row in rows for end in row}, direction="undirected")


def test_the_worked_example():
    summary = explorer.summarize(triangles(4), "subdue")
    (pattern,) = summary.to_dict()["patterns"]
    assert (sorted(pattern["labels"]), len(pattern["links"])) == (list("ABC"), 3)
    assert pattern["value"] == pytest.approx(24 / (6 + 4))
    assert len(pattern["instances"]) == 4
    assert "“kind”" in summary.notes[0] and summary.options["label_by"] == "kind"


@pytest.mark.parametrize("direction", ["directed", "undirected"])
@pytest.mark.parametrize("seed", range(4))
def test_a_pattern_planted_in_noise_ranks_first(direction, seed):
    """Among the noise, links between the common labels outnumber any link of the pattern."""
    rng = np.random.default_rng(seed)
    labels = dict(enumerate(rng.choice(list("ABCDEF"), 1500, p=[0.3, 0.3, 0.1, 0.1, 0.1, 0.1])))
    shape = [(0, 1, "x"), (1, 2, "y"), (2, 0, "x"), (2, 3, "x"), (3, 4, "y"), (4, 1, "y")]
    planted = rng.permutation(1500)[:250].reshape(50, 5).tolist()
    rows = [(u, v, "xy"[rng.integers(2)]) for u, v in rng.integers(0, 1500, (1500, 2)).tolist()]
    for nodes in planted:
        labels |= dict(zip(nodes, "ACDEE", strict=True))
        rows += [(nodes[a], nodes[b], type_) for a, b, type_ in shape]
    graph = graph_of(rows, {node: str(label) for node, label in labels.items()}, (), direction)
    best = explorer.summarize(graph, "subdue").to_dict()["patterns"][0]
    assert len(best["links"]) == len(shape)
    assert {frozenset(map(int, own)) for own in best["instances"]} == set(map(frozenset, planted))


@given(graph=typed_graphs(40))
def test_instances_are_real_and_disjoint_and_the_sizes_add_up(graph):
    summary = explorer.summarize(graph, "subdue", label_by="kind", patterns=6)
    label = dict(zip(graph.ids.to_pylist(), graph.attributes["kind"].to_pylist(), strict=True))
    links, stands_in, size = set(links_of(graph)), {node: node for node in label}, 0
    for rank, pattern in enumerate(summary.to_dict()["patterns"], 1):
        members = [node for own in pattern["instances"] for node in own]
        assert len(set(members)) == len(members)
        arcs = {tuple(arc[:3]) for arc in pattern["arcs"]}
        for own in pattern["instances"]:
            parts = list(dict.fromkeys(stands_in[node] for node in own))
            assert [label[part] for part in parts] == pattern["labels"]
            for a, b, type_ in pattern["links"]:
                ways = [(parts[a], parts[b], type_)]
                ways += [(parts[b], parts[a], type_)] * (graph.direction == "undirected")
                (link,) = (k for k in arcs if (stands_in[k[0]], stands_in[k[1]], k[2]) in ways)
                links.remove(link)
            stands_in |= dict.fromkeys(own, own[0])
            label[own[0]] = f"#{rank}"
        size += len(pattern["labels"]) + len(pattern["links"])
    assert summary.metrics["size_after"] == size + len(set(stands_in.values())) + len(links)
    assert summary.is_sound()


def test_a_later_pattern_contains_an_earlier_one():
    rows = [(f"A{i}", f"B{i}") for i in range(60)] + [(f"B{i}", f"C{i}") for i in range(10)]
    graph = graph_of(rows, {end: end[0] for row in rows for end in row})
    first, second = explorer.summarize(graph, "subdue").to_dict()["patterns"]
    assert (sorted(first["labels"]), sorted(second["labels"])) == (["A", "B"], ["#1", "C"])
    assert sorted(second["instances"][0]) == ["A0", "B0", "C0"]


def test_bare_structure_is_enough():
    summary = explorer.summarize(nx.disjoint_union_all([nx.cycle_graph(5)] * 6), "subdue")
    assert summary.titles == ("5 × node: 5 links",)
    assert "alike" in summary.notes[0]


def test_missing_values_are_a_label_and_a_wrong_attribute_is_named():
    graph = graph_of([(i, i + 5) for i in range(5)], {i: "A" if i < 5 else None for i in range(10)})
    assert sorted(explorer.summarize(graph, "subdue").node_labels[0]) == ["A", "no kind"]
    with pytest.raises(explorer.UserError, match="Choose from: kind, none"):
        explorer.summarize(graph, "subdue", label_by="colour")


def test_the_budget_is_reported(monkeypatch):
    monkeypatch.setattr(beam, "BUDGET_STEPS", 0)
    monkeypatch.setattr(beam, "BUDGET_PER_LINK", 0)
    summary = explorer.summarize(triangles(4), "subdue")
    assert "reached its budget" in summary.notes[0]
    assert len(summary.pattern_links[0]) == 1


def test_the_sample_shows_its_loop():
    sample = samples()["payments"]
    summary = explorer.summarize(explorer.load(sample.path, **sample.read_options), "subdue")
    assert sorted(summary.node_labels[0]) == ["company", "person", "shell", "trust"]
    assert (len(summary.pattern_links[0]), summary.columns["instances"][0]) == (5, 36)
