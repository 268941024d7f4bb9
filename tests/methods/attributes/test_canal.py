import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import explorer
from explorer.errors import MissingInputError
from explorer.graph import graph_of_pairs
from tests.methods.attributes.labelled import id_groups, with_attributes
from tests.support import from_networkx, small_graphs


def generations(seed):
    """The young link to the middle-aged and those to the old, with cut-offs at 25 and 60."""
    rng = np.random.default_rng(seed)
    age = rng.integers(5, 90, 900)
    young, middle, old = (np.flatnonzero(np.digitize(age, [25, 60]) == c) for c in range(3))
    pairs = [
        np.column_stack([rng.choice(a, 3000), rng.choice(b, 3000)])
        for a, b in ((young, middle), (middle, old), (old, old))
    ]
    graph = graph_of_pairs(np.concatenate(pairs), len(age))
    return with_attributes(graph, luck=rng.random(len(age)).tolist(), age=age.tolist())


@pytest.mark.parametrize("seed", range(3))
def test_planted_cutoffs_are_found_on_the_number_that_matters(seed):
    summary = explorer.summarize(generations(seed), "canal", k=3)
    assert summary.options["attributes"] == "age"
    assert [row[1:3] for row in summary.exhibits[0]["rows"]] == [["24", "25"], ["59", "60"]]
    assert set(summary.titles) == {"age 5 to 24", "age 25 to 59", "age 60 to 89"}
    # Two strong links between classes and one within; every node takes part.
    assert summary.metrics["interestingness"] == pytest.approx(2 * 1 / (3 + 3))


@pytest.mark.parametrize("seed", range(3))
def test_classes_that_keep_to_themselves_are_found(seed):
    network = nx.random_partition_graph([200, 400, 300], 0.03, 0.0005, seed=seed)
    graph = with_attributes(from_networkx(network), age=[v // 10 for v in range(900)])
    rows = explorer.summarize(graph, "canal").exhibits[0]["rows"]
    assert [row[2] for row in rows] == ["20", "60"]


def test_the_papers_rule_keeps_the_boundary_whose_loss_adds_most_exceptions():
    # Values 1 and 2 link to 3 alike. Merging them is free; merging 3 with the isolated 4 is not.
    graph = graph_of_pairs([(0, 4), (1, 4), (2, 5), (3, 5), (0, 5), (2, 4), (1, 5), (3, 4)], 8)
    graph = with_attributes(graph, x=[1, 1, 2, 2, 3, 3, 4, 4])
    summary = explorer.summarize(graph, "canal", classes=2, cutoffs="exceptions")
    assert summary.exhibits[0]["rows"][0][1:3] == ["3", "4"]


@pytest.mark.parametrize("rule", ["lasting", "exceptions"])
@settings(max_examples=30)
@given(small_graphs())
def test_classes_are_intervals_that_an_increasing_transform_leaves_alone(rule, graph):
    values = np.random.default_rng(graph.edge_count).integers(9, size=graph.node_count)
    k = min(3, len(set(values)))
    plain, bent = (
        explorer.summarize(with_attributes(graph, x=own.tolist()), "canal", k=k, cutoffs=rule)
        for own in (values, np.exp(values) - 50)
    )
    assert id_groups(plain) == id_groups(bent)
    runs = np.count_nonzero(np.diff(plain.group[np.argsort(values)])) + 1
    assert runs == len(plain.items) == k


def test_the_most_interesting_k_is_shown_and_missing_values_stand_apart():
    network = nx.barabasi_albert_graph(700, 2, seed=0)
    size = [None if v % 9 == 0 else degree + v / 1000 for v, degree in network.degree]
    graph = with_attributes(from_networkx(network), size=size, team=["a", "b"] * 350)
    summary = explorer.summarize(graph, "canal", attributes="size,team", classes=2)
    ranking = summary.exhibits[1]["rows"]
    assert summary.metrics["kinds"] == 6 and len(ranking) == 13
    assert len(summary.items) == ranking[0][0]
    assert summary.metrics["interestingness"] == max(row[1] for row in ranking)
    lacking = np.array([value is None for value in summary.values["size"]])
    assert np.flatnonzero(lacking[summary.group]).tolist() == list(range(0, 700, 9))


@pytest.mark.parametrize("values", [[None] * 4, [7.0] * 4, [0.0, -0.0, None, 1.0]])
def test_numbers_that_hardly_vary_give_fewer_classes(values):
    graph = with_attributes(from_networkx(nx.path_graph(5)), x=[1.0, *values])
    graph = graph.part("Left one out.", nodes=np.arange(1, 5))
    assert explorer.summarize(graph, "canal").metrics["kinds"] == len(set(values))


def test_it_says_that_it_needs_a_number():
    with pytest.raises(MissingInputError, match=r"numeric node attribute.*The sample"):
        explorer.summarize(with_attributes(from_networkx(nx.path_graph(2)), x="ab"), "canal")
