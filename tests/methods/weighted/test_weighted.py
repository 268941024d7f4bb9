from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

import explorer
from explorer.graph import graph_of_pairs
from explorer.methods.weighted import merging, moves
from explorer.progress import silent
from explorer.summaries.weighted import WeightedSummary
from explorer.views.drawing.glyphs import Framing
from explorer.views.shapes import view_of
from tests.methods.supernodes.test_sides import with_sides
from tests.support import SHARED, needs_shared


def matrix_of(graph):
    matrix = np.zeros((graph.node_count,) * 2)
    matrix[*graph.edges.T] = 1 if graph.edge_weights is None else graph.edge_weights
    return matrix + matrix.T


def error_and_superedges(matrix, group):
    blocks = {}
    for u, v in combinations(range(len(group)), 2):
        blocks.setdefault(frozenset((group[u], group[v])), []).append(matrix[u, v])
    squares = sum(np.var(own) * len(own) for own in blocks.values())
    return squares, sum(any(own) for own in blocks.values())


def weighted_scores(summary):
    squares, _ = error_and_superedges(matrix_of(summary.graph), summary.group)
    return {"weight_error": squares**0.5}


def weighted(*edges):
    return nx.Graph([(u, v, {"weight": w}) for u, v, w in edges])


def test_the_worked_example():
    network = weighted(("a", "x", 1), ("b", "x", 3))
    summary = explorer.summarize(network, "weighted", superedge_ratio=0.5)
    saved = summary.to_dict()
    assert sorted(saved["supernodes"]) == [["a", "b"], ["x"]]
    assert saved["superedge_weights"] == [2]
    assert saved["metrics"]["weight_error"] == pytest.approx(2**0.5)
    assert saved["metrics"]["superedge_ratio"] == 0.5


@pytest.mark.parametrize("seed", range(4))
def test_a_merges_effects_are_those_of_a_recount(seed):
    rng, n = np.random.default_rng(seed), 12
    matrix = np.triu(rng.normal(size=(n, n)) * (rng.random((n, n)) < 0.25), 1)
    matrix, group = matrix + matrix.T, np.append(np.arange(7), rng.integers(7, size=n - 7))
    groups = merging.Groups(sp.csr_array(matrix), np.ones(n), np.zeros(n)).merged(group)
    a, b = np.triu_indices(7, 1)
    before = error_and_superedges(matrix, group)
    after = [
        error_and_superedges(matrix, np.where(group == q, p, group))
        for p, q in zip(a, b, strict=True)
    ]
    expected = ((np.array(after) - before) * (1, -1)).T
    assert groups.superedges == before[1]
    assert np.array(groups.effects_of_pairs(a, b)) == pytest.approx(expected)
    assert np.array(groups.effects_of_rows(np.arange(7)))[:, a, b] == pytest.approx(expected)


@pytest.mark.parametrize("strategy", ["greedy", "randomized"])
@pytest.mark.parametrize("ratio", [0.05, 0.3, 0.8])
def test_the_ratio_is_met_and_the_total_weight_is_kept(strategy, ratio, monkeypatch):
    monkeypatch.setattr(merging, "ALL_PAIRS_UP_TO", 20)
    monkeypatch.setattr(merging, "BEST_PARTNERS_UP_TO", 40)
    options = {"superedge_ratio": ratio, "strategy": strategy}
    summary = explorer.summarize("sample:les-miserables", "weighted", **options)
    assert ratio - 0.06 < summary.metrics["superedge_ratio"] <= ratio
    total = summary.graph.edge_weights.sum()
    assert summary.means @ summary.partition.cells == pytest.approx(total)


@pytest.mark.parametrize("unit", [1e-200, 1, -1e30])
def test_blocs_that_differ_only_in_strength_are_found_in_any_unit(unit, monkeypatch):
    monkeypatch.setattr(merging, "ALL_PAIRS_UP_TO", 12)
    monkeypatch.setattr(merging, "BEST_PARTNERS_UP_TO", 40)
    rng, pairs = np.random.default_rng(0), combinations(range(60), 2)
    edges = [(u, v, unit * (rng.random() / 4 + 1 + (u % 3 == v % 3))) for u, v in pairs]
    summary = explorer.summarize(weighted(*edges), "weighted", k=3)
    assert len(set(zip(summary.group, np.arange(60) % 3, strict=True))) == 3
    assert summary.metrics["relative_weight_error"] < 0.1


def test_moves_put_strays_back_and_empty_no_group():
    blocs, rng = np.arange(30) % 3, np.random.default_rng(0)
    matrix = 0.2 + 0.8 * np.equal.outer(blocs, blocs) - np.eye(30)
    start = np.append([1, 2, 0], blocs[3:])
    assert (
        moves.moved(sp.csr_array(matrix), start, 0 * blocs, blocs >= 0, rng, silent) == blocs
    ).all()
    start[:2] = 3
    found = moves.moved(sp.csr_array(matrix), start, 0 * blocs, blocs >= 0, rng, silent)
    assert set(found) == {0, 1, 2, 3}
    assert error_and_superedges(matrix, found)[0] < error_and_superedges(matrix, start)[0]


def test_its_error_is_below_that_of_s2l_which_ignores_weights():
    graph = explorer.load("sample:les-miserables")
    ours, theirs = (explorer.summarize(graph, name, k=9) for name in ("weighted", "s2l"))
    assert ours.metrics["weight_error"] < 0.9 * weighted_scores(theirs)["weight_error"]


@needs_shared
def test_the_senates_parties_appear_with_no_threshold():
    folder = SHARED / "labelled"
    graph = explorer.load(folder / "senate2007.edges.csv", nodes=folder / "senate2007.nodes.csv")
    is_republican = np.array(graph.attributes["party"].to_pylist()) == "Republican"
    for options in ({}, {"k": 2}):
        summary = explorer.summarize(graph, "weighted", **options)
        republicans = np.bincount(summary.group, is_republican)
        assert np.minimum(republicans, summary.items.sizes - republicans).sum() <= 4
        blind = explorer.summarize(graph, "s2l", k=len(summary.items))
        error = WeightedSummary.weighed(graph, blind.group).metrics["weight_error"]
        assert summary.metrics["weight_error"] < error / 2


def test_the_picture_and_the_exported_graph_have_the_mean_weights():
    network = weighted(("a", "x", 1), ("b", "x", 4))
    summary = explorer.summarize(network, "weighted", superedge_ratio=0.5)
    assert [link.label for link in view_of(summary).scene(Framing()).links] == ["2.5"]
    assert [weight for *_, weight in summary.to_networkx().edges(data="weight")] == [2.5]


@pytest.mark.parametrize(
    "options", [{}, {"superedge_ratio": 0.02}, {"k": 3, "strategy": "randomized"}]
)
def test_no_group_mixes_the_sides_of_two_mode_data(options, monkeypatch):
    monkeypatch.setattr(merging, "ALL_PAIRS_UP_TO", 20)
    monkeypatch.setattr(merging, "BEST_PARTNERS_UP_TO", 100)
    graph, side = with_sides(0, 3)
    summary = explorer.summarize(graph, "weighted", **options)
    assert len(set(zip(summary.group, side, strict=True))) == len(summary.items)


@pytest.mark.parametrize("options", [{"k": 1}, {"superedge_ratio": 0.001}])
def test_too_little_room_for_the_sides_is_refused(options):
    with pytest.raises(explorer.UserError, match="2 sides"):
        explorer.summarize("sample:southern-women", "weighted", **options)


def test_the_randomized_search_refuses_a_large_graph():
    with pytest.raises(explorer.UserError, match="up to 1,000 nodes"):
        explorer.summarize(nx.path_graph(1001), "weighted", strategy="randomized")


def test_the_unlinked_nodes_of_a_large_graph_are_merged_in_one_step():
    graph, steps = graph_of_pairs([(u, u + 1) for u in range(1100)], 50_000), []
    summary = explorer.summarize(graph, "weighted", k=900, progress=lambda _, s: steps.append(s))
    assert "Merging 1,102 groups" in steps[:2]
    assert len(set(summary.group[1101:].tolist())) == 1
