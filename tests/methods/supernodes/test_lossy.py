from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.algorithms.coarsening import contract, node_level
from explorer.algorithms.grouping import compacted
from explorer.methods.supernodes.dpgs import MARGIN, description_length, fixed_length
from explorer.methods.supernodes.objectives import DEGREE, Objective
from explorer.summaries.codes import flags, universal
from explorer.summaries.supernodes import SupernodeSummary
from explorer.summaries.supernodes.partition import Partition, Stored
from tests.methods.supernodes.examples import (
    G5,
    G5_GROUPS,
    G10,
    G10_GROUPS,
    dense_uniform,
    groups_of,
    replayed,
)
from tests.support import from_networkx, small_graphs

FIXED_K = [
    ("grass", {}),
    ("grass", {"pairs": "exact"}),
    ("saa-gs", {}),
    ("s2l", {}),
    ("s2l", {"norm": "l1"}),
]


def l1(graph, labels):
    return abs(graph.adjacency.toarray() - dense_uniform(graph, labels)).sum()


def test_grass_on_the_worked_example():
    summary = SupernodeSummary.of(G5, G5_GROUPS, "uniform")
    part = summary.partition
    assert sorted(part.edges / part.cells) == pytest.approx([1 / 3, 2 / 3, 1])
    assert 2 * 5 * summary.metrics["l1_per_edge"] / 5**2 == pytest.approx(0.32)
    assert (part.edges**2 / part.cells).sum() == pytest.approx(3)
    assert 2 * part.totals().l1 == pytest.approx(20 - 12)
    expected = dense_uniform(G5, summary.group)
    assert expected.sum(axis=1) == pytest.approx([2] * 5)
    assert np.trace(expected @ expected @ expected) / 6 == pytest.approx(29 / 27)


@pytest.mark.parametrize(
    ("with_diagonal", "norms"), [(True, [106 / 9, 53 / 9, 40 / 9]), (False, [8, 4, 4])]
)
def test_l1_is_twice_the_squared_l2_error(with_diagonal, norms):
    """Which is why one objective serves both."""
    rest = G5.adjacency.toarray() - dense_uniform(G5, G5_GROUPS, with_diagonal)
    subsets = np.array(list(product([0, 1], repeat=5)))
    cut = abs(subsets @ rest @ subsets.T).max()
    assert [abs(rest).sum(), (rest**2).sum(), cut] == pytest.approx(norms)


@pytest.mark.parametrize(("method", "options"), FIXED_K)
def test_the_best_split_of_the_worked_example_is_found(method, options):
    summary = explorer.summarize(G5, method, k=2, **options)
    assert sorted(groups_of(summary.group)) == [[0, 2, 3, 4], [1]]
    assert 2 * 5 * summary.metrics["l1_per_edge"] == pytest.approx(10 / 3)


@given(small_graphs(), st.sampled_from(FIXED_K), st.data())
def test_there_are_exactly_k_groups(graph, method, data):
    k = data.draw(st.integers(1, graph.node_count))
    summary = explorer.summarize(graph, method[0], k=k, **method[1])
    assert len(summary.items) == summary.options["k"] == k
    if method[0] != "s2l":
        *_, labels = replayed(graph.node_count, summary.merges)
        assert sorted(groups_of(labels)) == sorted(groups_of(summary.group))


@given(small_graphs(9))
def test_exact_grass_always_takes_the_best_pair(graph):
    steps = list(
        replayed(graph.node_count, explorer.summarize(graph, "grass", k=1, pairs="exact").merges)
    )
    for before, after in pairwise(steps):
        pairs = combinations(np.unique(before), 2)
        best = min(l1(graph, np.where(before == p, q, before)) for p, q in pairs)
        assert l1(graph, after) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize(("method", "options"), [*FIXED_K, ("dpgs", {})])
def test_planted_blocks_are_found(method, options):
    graph = from_networkx(nx.planted_partition_graph(4, 30, 0.8, 0.02, seed=0))
    count = {"min_groups" if method == "dpgs" else "k": 4}
    summary = explorer.summarize(graph, method, **options, **count)
    assert sorted(groups_of(summary.group)) == groups_of(np.arange(120) // 30)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("s2l", {"k": 502}, "only 501 nodes"),
        ("grass", {"k": 502}, "only 501 nodes"),
        ("saa-gs", {"k": 0}, "'k' cannot be 0"),
        ("dpgs", {"min_groups": 502}, "only 501 nodes"),
        ("ssumm", {"size_ratio": 0}, "'size-ratio' cannot be 0"),
        ("grass", {"pairs": "exact"}, "limited to 500 nodes.* sampled"),
    ],
)
def test_impossible_options_get_a_plain_message(method, options, message):
    with pytest.raises(explorer.UserError, match=message):
        explorer.summarize(from_networkx(nx.path_graph(501)), method, **options)


def test_ssumm_on_the_worked_example():
    def scores(store):
        metrics = SupernodeSummary.of(G5, G5_GROUPS, "uniform", store=store).metrics
        return metrics["sparse_size_ratio"], metrics["sparse_l1_per_edge"]

    assert scores(None) == pytest.approx((0.603, 0.8), abs=5e-4)
    dense_only = scores(lambda part: Stored(2 * part.edges > part.cells))
    assert dense_only == pytest.approx((0.474, 0.667), abs=5e-4)


@given(small_graphs(), st.sampled_from([1e-6, 0.1, 0.3, 0.5, 1.0]))
def test_ssumm_stays_within_its_budget(graph, size_ratio):
    metrics = explorer.summarize(graph, "ssumm", size_ratio=size_ratio).metrics
    assert metrics["sparse_size_ratio"] <= size_ratio
    assert metrics["sparse_l1_per_edge"] <= 1


def test_ssumm_errs_less_with_more_room():
    graph = from_networkx(nx.powerlaw_cluster_graph(300, 4, 0.6, seed=0))
    runs = [explorer.summarize(graph, "ssumm", size_ratio=r).metrics for r in (0.2, 0.4, 0.8)]
    assert (np.diff([run["sparse_l1_per_edge"] for run in runs]) < -0.05).all()


def test_dpgs_on_the_worked_example():
    part, matrix = Partition.of(G10, G10_GROUPS), G10.adjacency.toarray()
    assert part.blocks.tolist() == [[0, 1, 6], [1, 2, 9]]
    metrics = SupernodeSummary.of(G10, G10_GROUPS, "degree").metrics
    assert metrics["kl_nats"] == pytest.approx(11.560, abs=5e-4)
    assert metrics["dpgs_ratio"] == pytest.approx(0.7382, abs=5e-5)
    assert 2 * 15 * metrics["l1_per_edge"] == pytest.approx(21)
    assert -np.log(dense_uniform(G10, G10_GROUPS)[matrix > 0]).sum() == pytest.approx(
        13.496, abs=5e-4
    )
    assert explorer.summarize(G10, "dpgs").metrics["dpgs_ratio"] <= metrics["dpgs_ratio"]

    spread = np.eye(3)[G10_GROUPS] * G10.degrees[:, None] / part.volumes
    rebuilt = spread @ np.array([[0, 6, 0], [6, 0, 9], [0, 9, 0]]) @ spread.T
    assert (rebuilt[0, 3], abs(matrix - rebuilt).sum()) == pytest.approx((8 / 15, 16.8))
    scale = np.outer(G10.degrees, G10.degrees) ** -0.5
    shift = np.linalg.eigvalsh(matrix * scale) - np.linalg.eigvalsh(rebuilt * scale)
    assert (shift**2).sum() == pytest.approx(1.292, abs=5e-4)


@given(small_graphs(), st.integers(0, 99))
def test_dpgs_searches_by_the_reported_score(graph, seed):
    n, m, rng = graph.node_count, graph.edge_count, np.random.default_rng(seed)
    plain = universal(n) + n * np.log2(n) + sum(map(universal, graph.degrees.tolist()))
    plain += universal(m) + flags(n * (n - 1) // 2, m) + m * universal(1)
    gaps = []
    for labels in (compacted(rng.integers(0, k, n)) for k in (2, 7)):
        length = description_length(contract(node_level(graph, True), labels), n, Objective(DEGREE))
        gaps.append(
            plain * SupernodeSummary.of(graph, labels, "degree").metrics["dpgs_ratio"] - length
        )
    assert gaps == pytest.approx([fixed_length(graph)] * 2, abs=1e-6)


def dpgs_by_floor(graph):
    """The scores with floors of 1 and 20, and the summary with none."""
    floored = (explorer.summarize(graph, "dpgs", min_groups=k) for k in (1, 20))
    return *(each.metrics["dpgs_ratio"] for each in floored), explorer.summarize(graph, "dpgs")


def test_dpgs_gives_up_groups_that_cost_much():
    shortest, twenty, default = dpgs_by_floor(from_networkx(nx.gnm_random_graph(1500, 6000, 0)))
    assert default.metrics["dpgs_ratio"] <= shortest * (1.005 + MARGIN) < twenty


def test_dpgs_keeps_groups_that_cost_little():
    graph = from_networkx(nx.planted_partition_graph(10, 90, 0.5, 0.02, seed=0))
    shortest, twenty, default = dpgs_by_floor(graph)
    assert shortest < twenty < shortest * (1 + MARGIN)
    assert len(default.items) == 20


@given(small_graphs(), st.data())
def test_dpgs_keeps_the_fewest_groups(graph, data):
    fewest = data.draw(st.integers(1, graph.node_count))
    assert len(explorer.summarize(graph, "dpgs", min_groups=fewest).items) >= fewest
