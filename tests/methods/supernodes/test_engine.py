from math import log

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.algorithms import coarsening, sorting
from explorer.algorithms.coarsening import contract, contract_nodes, node_level
from explorer.algorithms.grouping import compacted
from explorer.compiled import borrowing_kernel
from explorer.graph import graph_of_pairs
from explorer.methods.supernodes import applications, levels
from explorer.methods.supernodes.levels import twin_leaders
from explorer.methods.supernodes.merging import best_partners, compatible
from explorer.methods.supernodes.moves import Mover
from explorer.methods.supernodes.objectives import (
    DEGREE,
    DENSITY,
    ENTRIES,
    SPARSE_L1,
    Objective,
    weight_table,
)
from explorer.methods.supernodes.rows import load_group, load_unit, new_groups, new_row, tie
from explorer.methods.supernodes.screening import new_screen, set_up_screen, tie_at_most
from explorer.methods.supernodes.shortlists import closest
from explorer.methods.supernodes.visits import admit
from explorer.summaries.codes import universal
from tests.methods.supernodes.examples import blocks, groups_of
from tests.support import from_networkx, small_graphs

CODES = st.sampled_from([ENTRIES, SPARSE_L1, DENSITY, DEGREE])


def objective_of(code):
    return Objective(code, 0.75, 0.3, weight_table(4))


def slow_value(graph, labels, code):
    groups = groups_of(labels)
    total = -0.3 * len(groups)
    for p, q, e, c in blocks(graph, groups):
        if e and code == DEGREE:
            weight = 2 * e if p is q else e
            total += 2 * e * log(weight) - universal(weight) - 0.75
        elif e:
            saved = {ENTRIES: 2 * e - c - 0.75, SPARSE_L1: 2 * e * e / c - e - 0.75}
            total += max(saved.get(code, e * e / c), 0)
    volumes = [graph.degrees[p].sum() for p in groups if code == DEGREE]
    return total - sum(2 * volume * log(volume) for volume in volumes if volume)


@st.composite
def grouped_units(draw):
    graph, rng = draw(small_graphs(14)), np.random.default_rng(draw(st.integers(0, 999)))
    unit_of = compacted(rng.integers(0, draw(st.sampled_from([5, 12, 50])), graph.node_count))
    return graph, unit_of, compacted(rng.integers(0, draw(st.integers(2, 6)), unit_of.max() + 1))


@borrowing_kernel
def tie_of(level, objective, groups, unit, v, row, b):
    load_group(level, objective, groups, row, b)
    load_unit(level, groups, unit, v)
    return tie(level, objective, groups, unit, v, row, b)


@borrowing_kernel
def move(level, objective, groups, unit, v, row, b):
    load_unit(level, groups, unit, v)
    admit(level, objective, groups, unit, v, row, b)


@given(grouped_units(), CODES)
def test_a_tie_is_the_gain_over_being_alone(case, code):
    graph, unit_of, group = case
    level = contract(node_level(graph, code == DEGREE), unit_of)
    groups, unit, row = new_groups(level, group), new_row(len(group)), new_row(len(group))
    for v in range(len(group)):
        is_v = unit_of == v
        alone = slow_value(graph, np.where(is_v, -1, group[unit_of]), code)
        for b in set(np.delete(group, v).tolist()):
            joined = slow_value(graph, np.where(is_v, b, group[unit_of]), code)
            found = tie_of(level, objective_of(code), groups, unit, v, row, b)
            assert found == pytest.approx(joined - alone, abs=1e-9)


@given(grouped_units())
def test_a_row_stays_right_as_units_join(case):
    graph, unit_of, group = case
    level, objective = contract(node_level(graph), unit_of), objective_of(DENSITY)
    groups, (unit, row, fresh) = new_groups(level, group), (new_row(len(group)) for _ in range(3))
    for v in np.flatnonzero(group).tolist():
        if row.lengths[0] == 0:
            tie_of(level, objective, groups, unit, v, row, 0)
        move(level, objective, groups, unit, v, row, 0)
        tie_of(level, objective, groups, unit, v, fresh, 0)
        assert np.array_equal(row.edges, fresh.edges)
        assert row.squares == pytest.approx(fresh.squares, abs=1e-9)
        assert len(set(row.touched[: row.lengths[0]])) == row.lengths[0]


@given(grouped_units(), CODES)
def test_the_best_partner_gains_most(case, code):
    graph, unit_of, _ = case
    level = contract(node_level(graph, code == DEGREE), unit_of)
    units = np.arange(len(level.size), dtype=np.int32)
    partner, gain = best_partners(level, objective_of(code), np.maximum.outer(units, units))
    before = slow_value(graph, unit_of, code)
    for v in units[: 3 * (len(units) > 1)]:
        gains = {
            u: slow_value(graph, np.where(unit_of == v, u, unit_of), code) - before
            for u in np.delete(units, v)
        }
        assert [gain[v], gains[partner[v]]] == pytest.approx([max(gains.values())] * 2, abs=1e-9)


@given(small_graphs())
def test_twins_are_the_nodes_with_the_same_neighbours(graph):
    leader = twin_leaders(graph, np.zeros(graph.node_count, np.int32))
    around = [set(graph.neighbours(v).tolist()) for v in range(graph.node_count)]
    for v in range(graph.node_count):
        assert leader[v] == min(u for u in range(v + 1) if around[u] - {v} == around[v] - {u})


@given(small_graphs())
def test_the_shortlist_holds_the_most_alike(graph):
    matrix = graph.adjacency.toarray().astype(float)
    alike = matrix @ matrix / np.add.outer(graph.degrees, graph.degrees).clip(1)
    np.fill_diagonal(alike, 0)
    partners = closest(node_level(graph), np.random.default_rng(0), 1 + len(matrix) // 6, 99)
    best = -np.sort(-alike)[:, : partners.shape[1]]
    assert np.take_along_axis(alike, partners, 1) == pytest.approx(best)


@pytest.mark.parametrize("hubs", [3, 64])
def test_the_shortlist_counts_hubs_that_it_reads_only_in_part(hubs):
    rng = np.random.default_rng(0)
    links = np.argwhere(rng.random((hubs, 300)) < 0.5)
    graph = graph_of_pairs(links + np.array([0, hubs]), hubs + 300)
    matrix = graph.adjacency.toarray().astype(float)
    alike = matrix @ matrix / np.add.outer(graph.degrees, graph.degrees).clip(1)
    np.fill_diagonal(alike, 0)
    partners = closest(node_level(graph), rng, 8, 70)
    assert graph.degrees[:hubs].min() > 70
    scores = np.take_along_axis(alike, partners, 1)[hubs:]
    assert scores[:, -1].mean() > 0.2
    assert (np.diff(scores) < 1e-6).all()


@borrowing_kernel
def cap_of(level, objective, groups, row, screen, v, b):
    load_group(level, objective, groups, row, b)
    set_up_screen(objective, groups, row, b, screen)
    return tie_at_most(level, objective, screen, v, True)


@given(small_graphs(14), st.integers(0, 999), st.sampled_from([ENTRIES, SPARSE_L1]))
def test_the_screen_holds_back_no_lone_node_that_gains(graph, seed, code):
    n, objective = graph.node_count, objective_of(code)
    group = compacted(np.append(n, np.random.default_rng(seed).integers(0, 1 + seed % n, n - 1)))
    level, unit, row, screen = node_level(graph), new_row(n), new_row(n), new_screen()
    groups = new_groups(level, group)
    for b in range(group.max() * bool(graph.edge_count)):
        exact = tie_of(level, objective, groups, unit, 0, row, b)
        assert cap_of(level, objective, groups, row, screen, 0, b) >= exact - 1e-9


def test_the_screen_turns_away_a_node_that_would_spoil_a_group():
    level = node_level(graph_of_pairs([(u, v) for u in (0, 1, 2) for v in (3, 4, 5)] + [(6, 3)], 7))
    groups = new_groups(level, np.array([0, 0, 0, 1, 2, 3, 4]))
    objective = Objective(ENTRIES, 1.0)
    assert cap_of(level, objective, groups, new_row(7), new_screen(), 6, 0) == -1


@pytest.fixture
def small_tasks(monkeypatch):
    """So that a small graph is cut up as a large one is."""
    monkeypatch.setattr(applications, "WORK_PER_TASK", 400)
    monkeypatch.setattr(coarsening, "ARCS_PER_TASK", 200)
    monkeypatch.setattr("explorer.summaries.supernodes.blocks.ARCS_PER_TASK", 200)
    monkeypatch.setattr(sorting, "ENTRIES_PER_TASK", 100)


@pytest.mark.parametrize("keeps_count", [False, True])
def test_every_thread_ends_a_sweep_with_the_same_grouping(keeps_count, small_tasks, monkeypatch):
    monkeypatch.setattr("explorer.methods.supernodes.moves.most_replicas", lambda _: 3)
    level = node_level(from_networkx(nx.powerlaw_cluster_graph(400, 3, 0.5, seed=0)))
    rng, start = np.random.default_rng(0), np.arange(400, dtype=np.int32) // 2
    mover = Mover(level, start, keeps_count)
    for _ in range(3):
        partners = rng.integers(0, 400, (400, 4), np.int32)
        mover.sweep(objective_of(ENTRIES), partners, rng.exponential(0.5, 400))
    first, *others = mover._replicas
    assert (mover.group() != start).mean() > 0.2
    assert (mover.group().max() == 199) == keeps_count
    assert np.array_equal(first.groups.size, np.bincount(first.groups.of, minlength=400))
    for other in others:
        assert np.array_equal(first.groups.of, other.groups.of)
        assert np.array_equal(first.ties, other.ties)


@pytest.mark.parametrize("method", ["lossless", "ssumm", "dpgs"])
def test_small_tasks_change_no_count_and_hardly_a_score(method, request):
    graph = from_networkx(nx.powerlaw_cluster_graph(1500, 3, 0.5, seed=0))
    whole = explorer.summarize(graph, method)
    request.getfixturevalue("small_tasks")
    again = type(whole).of(graph, whole.group, whole.reconstruction)
    assert np.array_equal(np.sort(again.blocks[:, 2]), np.sort(whole.blocks[:, 2]))
    assert again.metrics["dpgs_ratio"] == pytest.approx(whole.metrics["dpgs_ratio"])
    key = {"ssumm": "sparse_l1_per_edge"}.get(method, f"{method}_ratio")
    cut = explorer.summarize(graph, method)
    assert cut.is_sound()
    assert cut.metrics[key] == pytest.approx(whole.metrics[key], rel=0.03)
    if method == "lossless":
        assert np.array_equal(cut.rebuilt_edges(), graph.edges)


def test_a_level_of_very_many_groups_has_the_right_edge_counts():
    """Only then are they counted in a hashed table."""
    rng = np.random.default_rng(0)
    pairs = rng.integers(0, 300, (200_000, 2)) + 300 * rng.integers(0, 400, (200_000, 1))
    graph = graph_of_pairs(np.vstack([pairs, [(0, v) for v in range(1, 120_000, 2)]]), 120_000)
    group = compacted(rng.integers(0, 240, 120_000) + np.arange(120_000) // 300 * 240)
    level, count = contract_nodes(graph, group), group.max() + 1
    holds = sp.csr_array((np.ones(120_000, int), (group, np.arange(120_000))))
    found = sp.csr_array((level.weights, level.indices, level.indptr), shape=(count, count))
    found = found + sp.diags_array(2 * level.inner, dtype=int)
    assert (found != holds @ graph.adjacency.astype(int) @ holds.T).nnz == 0


@pytest.mark.parametrize("method", ["lossless", "s2l", "ssumm", "dpgs"])
def test_threads_change_nothing(method, small_tasks, monkeypatch):
    graph = from_networkx(nx.powerlaw_cluster_graph(400, 3, 0.5, seed=0))
    groups = []
    for threads in (1, 3):
        monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", threads)
        groups.append(explorer.summarize(graph, method).group)
    assert np.array_equal(*groups)
    assert not np.array_equal(groups[0], explorer.summarize(graph, method, seed=1).group)


def test_a_graph_too_large_for_the_cache_is_reordered_and_still_exact():
    """Only past some size are the units renumbered and fetched ahead."""
    nodes = np.random.default_rng(0).permutation(210_000)
    graph = graph_of_pairs(np.column_stack([nodes[:-1], nodes[1:]]), len(nodes))
    order = levels.node_order(graph)
    assert np.array_equal(np.sort(order), np.arange(len(nodes)))
    assert (np.ptp(np.argsort(order)[graph.edges], axis=1) < 10).mean() > 0.5
    summary = explorer.summarize(graph, "lossless")
    assert np.array_equal(summary.rebuilt_edges(), graph.edges)
    assert summary.metrics["lossless_ratio"] < 0.8


def test_shared_neighbours_are_found_on_a_level_too_large_for_a_slot_each():
    rng = np.random.default_rng(0)
    graph = graph_of_pairs(rng.integers(300, size=(3000, 2)) * 200, 60_000)
    level, objective = node_level(graph, True), objective_of(DEGREE)
    partners = np.arange(60_000, dtype=np.int32)[:, None]
    partners[::400, 0] += 200
    partner, gain = best_partners(level, objective, partners)
    groups, unit, row = new_groups(level), new_row(60_000), new_row(60_000)
    for v in range(0, 60_000, 400):
        assert partner[v] == v + 200
        assert gain[v] == pytest.approx(tie_of(level, objective, groups, unit, v, row, v + 200))


@given(st.lists(st.integers(0, 11), min_size=12, max_size=12), st.booleans())
def test_no_host_moves_and_chains_leave_out_nobody_with_a_partner(partner, chains):
    order, partner = np.arange(12), np.array(partner, np.int32)
    guests, hosts = compatible(order, partner, np.ones(12, np.int32), 12, chains).T.tolist()
    assert len(set(guests)) == len(guests) and not set(guests) & set(hosts)
    if chains:
        assert set(np.flatnonzero(partner != order)) <= {*guests, *hosts}
    else:
        assert all(partner[v] == u or partner[u] == v for v, u in zip(guests, hosts, strict=True))


@pytest.mark.parametrize("method", ["lossless", "s2l", "grass", "saa-gs", "ssumm", "dpgs", "map"])
def test_threads_can_share_a_level_without_arcs(method, monkeypatch):
    """Each triangle is one unit of twins, so the first sweep has no work to share out."""
    monkeypatch.setattr(applications, "WORK_PER_TASK", 1)
    corners = 3 * np.arange(40)[:, None, None] + [[0, 1], [1, 2], [0, 2]]
    summary = explorer.summarize(graph_of_pairs(corners.reshape(-1, 2), 120), method)
    assert (np.ptp(summary.group.reshape(-1, 3), axis=1) == 0).all()
