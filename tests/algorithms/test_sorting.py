import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.algorithms import locality, sorting
from explorer.graph import graph_of_pairs

SEEDS, LENGTHS = st.integers(0, 999), st.sampled_from([0, 1, 7, 40, 300, 3000])


@pytest.fixture(autouse=True, scope="module")
def small_tasks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "ENTRIES_PER_TASK", 8)
        patch.setattr(locality, "ARCS_PER_TASK", 8)
        yield


@given(SEEDS, LENGTHS, st.sampled_from([1, 3, 64, 1000]))
def test_groups_are_sorted_stably(seed, length, count):
    group = np.random.default_rng(seed).integers(0, count, length, np.int32)
    starts, order = sorting.sorted_into_groups(group, count)
    assert np.array_equal(order, np.argsort(group, kind="stable"))
    assert np.array_equal(starts, np.searchsorted(group[order], np.arange(count + 1)))


@given(SEEDS, LENGTHS, st.sampled_from([1, 5, 2**40, 2**63 - 1]))
def test_keys_are_sorted_stably(seed, length, limit):
    keys = np.random.default_rng(seed).integers(0, limit, length)
    assert np.array_equal(sorting.stable_order(keys), np.argsort(keys, kind="stable"))


def test_the_near_order_brings_communities_together():
    rng = np.random.default_rng(0)
    nodes = rng.permutation(2000)
    within = np.arange(0, 2000, 20).repeat(100)[:, None] + rng.integers(0, 20, (10_000, 2))
    graph = graph_of_pairs(nodes[within], 2000)
    order = locality.near_order(graph.indptr, graph.indices)
    assert np.array_equal(np.sort(order), np.arange(2000))
    assert (np.ptp(np.argsort(order)[graph.edges], axis=1) < 20).mean() > 0.8
