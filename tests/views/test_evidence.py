import re
from itertools import combinations, pairwise, product
from random import Random

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings

import explorer
from explorer.methods.registry import METHODS
from explorer.samples import samples
from explorer.summaries.items import Items, Kind
from explorer.summaries.structures import StructureSummary
from explorer.summaries.supernodes import SupernodeSummary
from explorer.views.attributes import attributes_of, over_represented
from explorer.views.notes import Notebook
from explorer.views.reports import evidence, findings, ranking
from explorer.views.shapes import view_of
from tests.methods.test_contract import equipped
from tests.support import SHARED, from_networkx, needs_shared, small_graphs, to_networkx


def claimed_pairs(items, item):
    parts = [part.tolist() for part in items.parts(item)]
    if items.kind(item) in (Kind.PATTERN, Kind.PATH, Kind.COMMUNITY, Kind.TREE, Kind.SPARSE):
        return []
    if items.kind(item) in (Kind.CLASS, Kind.SECTION):
        return []
    if items.kind(item) == Kind.CHAIN:
        return list(pairwise(parts[0]))
    return list(product(*parts) if len(parts) == 2 else combinations(parts[0], 2))


def assert_claims_are_right(summary):
    graph, claims = summary.graph, summary.claims
    linked, degree = graph.adjacency.toarray(), graph.degrees
    for item in range(len(summary.items)):
        pairs = claimed_pairs(claims.items, item)
        assert claims.cells[item] == len(pairs)
        if pairs:
            across = len(claims.items.parts(item)) == 2 or claims.items.kind(item) == Kind.CHAIN
            ends = max(degree.sum() / (1 + (across and nx.is_bipartite(to_networkx(graph)))), 1)
            chances = [min(1, degree[u] * degree[v] / ends) for u, v in pairs]
            assert claims.density[item] == pytest.approx(np.mean([linked[p] for p in pairs]))
            assert claims.expected_of(np.array([item]))[0] == pytest.approx(np.mean(chances))


def assert_evidence_is_right(view, item):
    summary, network = view.summary, to_networkx(view.graph)
    members = set(summary.items.nodes(item).tolist())
    rows = evidence.member_rows(view, item)
    assert {row["node"]: (row["inside"], row["outside"]) for row in rows} == {
        node: (len(set(network[node]) & members), len(set(network[node]) - members))
        for node in members
    }
    if block := evidence.adjacency_block(view, item):
        pairs = claimed_pairs(summary.claims.items, item)
        edges = sum(network.has_edge(*pair) for pair in pairs)
        among = network.subgraph(summary.claims.items.nodes(item).tolist()).number_of_edges()
        assert block.counts == {
            "edge": edges,
            "missing": len(pairs) - edges,
            "extra": among - edges,
        }
        assert edges
    assert not re.search(r"\bnan\b|\de-\d\d|ha(ve|s) 0% of", view.sentence(item))
    assert evidence.item_evidence(view, Notebook(), item)


@pytest.mark.parametrize("name", METHODS)
@settings(max_examples=12)
@given(graph=small_graphs())
def test_the_evidence_matches_a_count_of_the_pairs(name, graph):
    assume(graph.edge_count or name != "changes")
    graph, options = equipped(graph, name)
    view = view_of(explorer.summarize(graph, name, **options))
    assert_claims_are_right(view.summary)
    for item in range(len(view.summary.items)):
        assert_evidence_is_right(view, item)


def test_a_group_by_attribute_says_how_many_members_have_each_link():
    network = nx.Graph([("ann", "x"), ("bob", "x"), ("cy", "y"), ("ann", "bob")])
    nx.set_node_attributes(network, {n: "page" if len(n) == 1 else "user" for n in network}, "is")
    view = view_of(explorer.summarize(network, "snap", k=2))
    assert view.sentence(0) == "Of its 3 nodes, all are linked to #2 (page); 2 within the group."
    assert evidence.adjacency_block(view, 0) is None


def test_a_supernode_without_a_superedge_claims_nothing():
    graph = from_networkx(nx.Graph([(0, 1), (2, 3), (4, 5)]))
    view = view_of(SupernodeSummary.of(graph, np.array([0, 1, 0, 1, 0, 1]), "lossless"))
    assert view.sentence(0) == (
        "These 3 nodes have 3 edges, 100% of which are to #2 (1, 3 and 5). It has no superedge."
    )
    assert evidence.adjacency_block(view, 0) is None


def test_a_mean_that_one_member_sways_is_not_quoted():
    network = nx.path_graph(200)
    nx.set_node_attributes(network, {node: node or 10**6 for node in network}, "age")
    found = over_represented(attributes_of(explorer.load(network), {}), {"": np.arange(41)})
    assert found == [("age", "median 21, against 100 overall")]


def test_a_chain_claims_its_steps_and_its_block_marks_the_rest():
    graph = from_networkx(nx.Graph([(0, 1), (1, 2), (3, 4), (0, 4)]))
    summary = StructureSummary.of(graph, Items.from_parts([(Kind.CHAIN, [[0, 1, 2, 3, 4]])]))
    assert_claims_are_right(summary)
    assert evidence.adjacency_block(view_of(summary), 0).counts == {
        "edge": 3,
        "missing": 1,
        "extra": 1,
    }


def test_members_have_their_links_inside_and_outside():
    graph = from_networkx(nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]))
    summary = StructureSummary.of(graph, Items.from_parts([(Kind.STAR, [[0], [1, 2]])]))
    rows = evidence.member_rows(view_of(summary), 0)
    assert [(r["name"], r["role"], r["inside"], r["outside"]) for r in rows] == [
        ("0", "hub", 2, 0),
        ("2", "spoke", 2, 1),
        ("1", "spoke", 2, 0),
    ]


@pytest.mark.parametrize("key", [key for key, sample in samples().items() if sample.planted])
def test_each_story_is_among_the_five_most_surprising(key):
    sample = samples()[key]
    view = view_of(explorer.summarize(explorer.load(sample.path, **sample.read_options)))
    top = findings.top_items(view, Notebook(), "surprise")[:5]
    found = [set(view.graph.ids_of(view.summary.items.nodes(item))) for item in top]
    planted = set(sample.planted)
    assert max(len(nodes & planted) / len(nodes | planted) for nodes in found) >= 0.8


def test_only_real_over_representation_is_reported():
    network = nx.path_graph(200)
    for node, data in network.nodes(data=True):
        data |= {"camp": "red" if node < 50 else "blue", "age": node, "odd": f"is {node % 2}"}
    attributes = attributes_of(explorer.load(network), {})
    assert dict(over_represented(attributes, {"": np.arange(20)})) == {
        "camp": "100% red, against 25% overall",
        "age": "mean 9.5, against 99.5 overall",
    }
    assert over_represented(attributes, {"": np.arange(0, 200, 11)}) == []


@needs_shared
def test_the_two_camps_of_the_political_blogs_are_named():
    files = SHARED / "labelled"
    graph = explorer.load(files / "polblogs.edges.csv", nodes=files / "polblogs.nodes.csv")
    view = view_of(explorer.summarize(graph))
    said = " ".join(str(findings.card(view, Notebook(), item).stands_out) for item in range(5))
    assert "% liberal, against" in said and "% conservative, against" in said


def test_search_puts_the_exact_name_first():
    view = view_of(
        explorer.summarize(nx.Graph([("Annabel", "x"), ("Annabel", "y"), ("ANNA", "x")]))
    )
    assert view.graph.ids_of(view.search(" anna")) == ["ANNA", "Annabel"]


def test_pinned_items_lead_the_list_and_undo_restores_it():
    view = view_of(explorer.summarize(nx.les_miserables_graph()))
    notebook = Notebook().edited(2, pinned=True).edited(0, dismissed=True)
    assert ranking.listing(view, notebook).stretch(0, 2).tolist() == [2, 1]
    assert ranking.listing(view, notebook.edited(0, dismissed=False)).stretch(0, 2).tolist() == [
        2,
        0,
    ]


def test_the_plain_list_is_the_pinned_and_then_the_rest_by_rank():
    view, rng = view_of(explorer.summarize(nx.les_miserables_graph(), "lossless")), Random(0)
    count = len(view.summary.items)
    for _ in range(30):
        notebook = Notebook()
        for mark in rng.choices(["pinned", "dismissed"], k=rng.randrange(count)):
            notebook = notebook.edited(rng.randrange(count), **{mark: True})
        listed = [item for item in range(count) if item not in notebook.dismissed]
        listed.sort(key=lambda item: item not in notebook.pinned)
        listing, start = ranking.listing(view, notebook), rng.randrange(count)
        assert listing.length == len(listed) and listing.stretch().tolist() == listed
        assert listing.stretch(start, start + 7).tolist() == listed[start : start + 7]
        for item in range(-1, count + 1):
            assert listing.places_of(item) == [at for at, own in enumerate(listed) if own == item]


def test_matrix_counts_every_edge_twice_and_each_node_once():
    matrix = view_of(explorer.summarize(nx.les_miserables_graph())).matrix
    assert sorted(matrix.node_order[0]) == list(range(77))
    assert matrix._counts((0, 77, 5), (0, 77, 5)).sum() == 2 * 254
