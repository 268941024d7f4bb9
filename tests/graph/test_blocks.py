"""What is built block by block, against plain Python and scipy."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse.csgraph import connected_components

from explorer.blocks import in_order, sort, sorting_order
from explorer.columns.text import texts
from explorer.graph import Links, Rows, build_graph, graph_of_pairs
from explorer.graph.links import distinct
from explorer.graph.narrowing import components


@pytest.fixture(params=range(12))
def rng(request, shorten_blocks):
    shorten_blocks()
    return np.random.default_rng(request.param)


def draw_ends(rng):
    """With hubs, repeats, loops and nodes without edges."""
    n, m = int(rng.integers(2, 90)), int(rng.choice([0, 20, 60, 250]))
    return n, *rng.permutation(n).astype(np.int32)[(n * rng.random((2, m)) ** 2).astype(int)]


def test_sorts_agree_with_numpy(rng):
    keys = rng.choice(rng.integers(0, rng.choice([9, 2**63 - 1]), 40), 100)
    assert np.array_equal(sorting_order(keys), np.argsort(keys, kind="stable"))
    assert np.array_equal(sort(keys.copy()), np.sort(keys))


def test_tasks_are_drawn_only_a_little_ahead(shorten_blocks):
    shorten_blocks()
    tasks = iter(range(1000))
    results = in_order(str, tasks)
    assert [next(results), next(results)] == ["0", "1"]
    assert next(tasks) < 200


@pytest.mark.parametrize("direction", ["directed", "undirected"])
def test_repeats_are_merged(rng, direction):
    n, source, target = draw_ends(rng)
    weight, type_ = rng.random(len(source)), rng.integers(2, size=len(source))
    wanted = defaultdict(list)
    for u, v, own, kind in zip(source, target, weight, type_, strict=True):
        if u != v:
            wanted[(*(sorted([u, v]) if direction == "undirected" else (u, v)), 1 - kind)] += [own]
    links = distinct(Links(source, target, weight, type_, ("b", "a")), n, direction)
    assert list(zip(links.source, links.target, links.type, strict=True)) == sorted(wanted)
    assert links.weight == pytest.approx([sum(wanted[key]) for key in sorted(wanted)])


def test_rows_edges_and_their_numbers(rng):
    n, source, target = draw_ends(rng)
    pairs = sorted(zip(source.tolist(), target.tolist(), strict=True))
    graph = build_graph("g", texts(np.arange(n)), Rows(pa.table({}), source, target))
    assert sorted(zip(source, target, strict=True)) == pairs  # the caller's are left alone
    assert sorted(zip(graph.rows.source, graph.rows.target, strict=True)) == pairs
    links = sorted({(u, v) for u, v in pairs if u != v})
    assert list(zip(graph.links.source, graph.links.target, strict=True)) == links
    matrix = np.zeros((n, n), bool)
    matrix[source, target] = matrix[target, source] = source != target
    assert np.array_equal(graph.indices, matrix.nonzero()[1])
    assert np.array_equal(graph.degrees, matrix.sum(axis=1))
    assert np.array_equal(graph.edges, np.argwhere(np.triu(matrix)))
    numbers = np.full((n, n), -1)
    numbers[*graph.edges.T] = numbers[*graph.edges.T[::-1]] = np.arange(graph.edge_count)
    some = rng.integers(n, size=(2, 100))
    assert np.array_equal(graph.edge_of(*some), numbers[*some])
    assert np.array_equal(graph.edge_of_link, numbers[graph.links.source, graph.links.target])


def test_components_are_numbered_as_scipy_does(rng):
    n, *ends = draw_ends(rng)
    graph = graph_of_pairs(np.column_stack(ends), n)
    assert np.array_equal(components(graph), connected_components(graph.adjacency)[1])


def test_components_that_only_middle_neighbours_join(shorten_blocks):
    shorten_blocks()
    pairs = [(0, 3), (3, 6), (1, 4), (4, 7), (2, 5), (5, 8), (3, 4), (4, 5), (9, 10)]
    assert components(graph_of_pairs(pairs, 12)).tolist() == [0] * 9 + [1, 1, 2]
