"""S-Node: its sections, and that its pieces give back every link."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given

import explorer
from explorer.methods.compression.sections import path_prefixes, url_prefixes
from explorer.readers.options import Limits
from explorer.summaries import saved
from explorer.summaries.directed import arc_matrix
from explorer.views.shapes import view_of
from tests.methods.arcs import graph_of, links_of, typed_graphs


def piece_scores(summary):
    """The saved form alone, read as the docs describe it, gives back the graph."""
    saved, links, entries = summary.to_dict(), set(), 0
    for (p, q, _), piece in zip(saved["arcs"], saved["pieces"], strict=True):
        lists = []
        for _, back, targets in piece["lists"]:
            lists.append(set(targets) ^ (lists[-back] if back else set()))
            entries += len(targets)
        own = {(row[0], v) for row, ends in zip(piece["lists"], lists, strict=True) for v in ends}
        cells = {(u, v) for u, v in product(saved["groups"][p], saved["groups"][q]) if u != v}
        assert 2 * len(own) <= len(cells)
        links |= cells - own if piece["absent"] else own
    true = {link[:2] for link in links_of(summary.graph)}
    assert links == true | {(v, u) for u, v in true if summary.graph.direction == "undirected"}
    return {"stored_entries": entries, "pieces": len(saved["pieces"])}


def test_a_block_of_eight_links_in_nine_stores_the_absent_one():
    rows = [(f"http://a.org/{u}", f"http://b.org/{v}") for u, v in product("123", "123")]
    summary = explorer.summarize(graph_of(rows[1:]), "s-node")
    assert summary.titles == ("a.org", "b.org")
    absent = {"absent": True, "lists": [["http://a.org/1", 0, ["http://b.org/1"]]]}
    assert summary.to_dict()["pieces"] == [absent]


@pytest.mark.parametrize(
    ("read", "name", "last", "count"),
    [
        (url_prefixes, "https://CS.x.edu:80/a/b/c/d/e.html?f=g/h", "cs.x.edu/a/b/c", 5),
        (url_prefixes, "blog.x.com", "blog.x.com", 2),
        (path_prefixes, "/usr/lib/a.so", "/usr/lib", 2),
        (path_prefixes, "numpy.linalg.svd", "numpy.linalg", 2),
    ],
)
def test_names_are_read_as_prefixes(read, name, last, count):
    assert (read(name)[-1], len(read(name))) == (last, count)


def test_a_large_folder_is_split_by_where_its_pages_point():
    rows = [(f"site/{u}", f"{'ab'[u % 2]}/{v}") for u in range(20) for v in range(2)]
    summary = explorer.summarize(graph_of(rows), "s-node", section_size=10)
    assert summary.titles[:2] == ("site, part 1", "site, part 2")
    assert [{int(n[5:]) % 2 for n in own} for own in summary.to_dict()["groups"][:2]] == [{0}, {1}]


def test_like_lists_are_stored_as_differences():
    rows = [(f"a/{u}", f"b/{v}") for u in range(10) for v in range(8)]
    summary = explorer.summarize(graph_of(rows + [(f"b/{v}", "a/0") for v in range(30)]), "s-node")
    assert piece_scores(summary)["stored_entries"] <= 8 + 30


@given(typed_graphs(max_nodes=40))
def test_every_link_comes_back(graph):
    summary = explorer.summarize(graph, "s-node", section_size=3)
    assert piece_scores(summary).items() <= summary.metrics.items()
    true = arc_matrix(graph).toarray()
    assert np.array_equal(summary.rebuilt().toarray(), true)
    assert np.array_equal(arc_matrix(saved.rebuilt(summary.to_dict(), Limits())).toarray(), true)
    for node, row in enumerate(true):
        assert np.array_equal(summary.targets_of(node), np.flatnonzero(row))


def test_a_neighbour_query_reads_only_the_pieces_of_its_own_section():
    summary = explorer.summarize("sample:imports", "s-node")
    assert {"shop/cart", "core/db"} <= set(summary.titles)
    assert summary.metrics["bits_ratio"] < 1
    true = arc_matrix(summary.graph)
    for item in range(len(summary.items)):
        is_own = summary.arcs[summary.list_piece, 0] == item
        spoilt = replace(
            summary,
            list_source=np.where(is_own, summary.list_source, -1),
            entry_target=np.where(is_own[summary.entry_list], summary.entry_target, -1),
        )
        for node in summary.items.nodes(item):
            assert np.array_equal(spoilt.targets_of(node), true[[node]].indices)
    count = len(summary.neighbours("core/db/api"))
    assert view_of(summary).questions.answer("core/db/api").count(f"<td>{count}: core/db/") == 2
