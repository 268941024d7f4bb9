"""Labels say what is particular to a group, and the pictures of supernodes leave no node out."""

import re
from dataclasses import replace
from itertools import combinations, product

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest

import explorer
from explorer.graph import graph_of_pairs
from explorer.summaries.belonging import CANDIDATES, belonging
from explorer.summaries.items import Items, Kind
from explorer.summaries.structures import StructureSummary
from explorer.summaries.supernodes import SupernodeSummary
from explorer.views.drawing import svg
from explorer.views.notes import Notebook
from explorer.views.picture import Picture
from explorer.views.shapes import view_of

CLIQUES = [pair for start in (0, 10, 20, 30) for pair in combinations(range(start, start + 10), 2)]


def labels(summary, **picture):
    return [g.label for g in Picture(**picture).scene(view_of(summary), Notebook()).glyphs]


def of_cliques(**fields):
    graph = replace(graph_of_pairs(np.array(CLIQUES), 40), **fields)
    return labels(SupernodeSummary.of(graph, np.arange(40) // 10, "uniform"))


def test_a_value_names_the_one_group_that_has_it():
    team = pa.array(np.repeat(["red", "green", "blue", "blue"], 10).tolist())
    assert of_cliques(attributes={"team": team}) == [
        "red (10)", "green (10)", "blue\n20 +9", "blue\n30 +9",
    ]  # fmt: skip


def test_a_word_that_the_members_share_names_them():
    names = [f"{word}-host-{i}" for word in ("dns", "mail", "web", "print") for i in range(10)]
    assert of_cliques(labels=pa.array(names)) == [
        f"“{word}” (10)" for word in ("dns", "mail", "web", "print")
    ]


def test_a_ring_is_not_named_after_its_busy_accusers():
    ring, accusers = range(3, 11), range(3)
    graph = graph_of_pairs(np.array([*product(accusers, range(3, 200))]), 200)
    summary = StructureSummary.of(graph, Items.from_parts([(Kind.BIPARTITE, [accusers, ring])]))
    assert labels(summary) == ["3 +10"]


def test_stars_of_one_hub_or_of_like_names_are_told_apart():
    network = nx.Graph((f"The Obama White House {h}", f"n{h}{i}") for h in "AB" for i in range(12))
    graph = explorer.load(network)
    hubs = graph.index_of([f"The Obama White House {h}" for h in "AAAB"])
    stars = [(Kind.STAR, [[hub], graph.neighbours(hub)[at::3]]) for at, hub in enumerate(hubs)]
    summary = StructureSummary.of(graph, Items.from_parts(stars))
    assert len({label.rpartition(" +")[0] for label in labels(summary)}) == 4
    assert len(set(labels(summary, original=True))) == graph.node_count


@pytest.mark.parametrize(
    "method", ["vog", "motifs", "lossless", "dpgs", "megs", "lsh", "snap", "dedensify"]
)
def test_no_two_glyphs_have_one_label(method):
    found = labels(explorer.summarize("sample:botnet", method))
    assert len(found) == len(set(found))


@pytest.mark.parametrize("method", ["vog", "dpgs", "map"])
def test_the_list_names_the_member_that_the_glyph_does(method):
    network = nx.powerlaw_cluster_graph(600, 4, 0.7, seed=1)
    view = view_of(explorer.summarize(network, method))
    for item, line in enumerate(view.descriptions(np.arange(len(view.summary.items)))):
        (name,) = view.names.apart([item])
        assert name.text in re.findall(r"\d+", re.sub(r"\d+ (other|neighbour)", "", line))
        assert view.glyph(item, 9).label.split()[0] == name.text
        assert not re.search(r"^(\d+) · .*\b\1\b(?! other)", line)


def test_the_maps_legend_says_what_its_colours_mean():
    view = view_of(explorer.summarize(nx.connected_caveman_graph(30, 12), "map"))

    def titles(**picture):
        return [entry.title for entry in svg.legend(Picture(**picture).scene(view, Notebook()))]

    assert "One colour: closely linked regions" in titles()
    assert not any("One colour" in title for title in titles(colour=next(iter(view.colourings))))


def test_belonging_is_what_its_definition_gives():
    network = nx.powerlaw_cluster_graph(500, 5, 0.7, seed=2)
    graph, rng = graph_of_pairs(np.array(network.edges), 500), np.random.default_rng(0)
    hub = max(network, key=network.degree)
    groups = [[hub, next(iter(network[hub]))], rng.permutation(500)[:300].tolist()]
    scores = belonging(graph, Items.from_parts((Kind.NEAR_CLIQUE, [own]) for own in groups))
    expected = []
    for own in groups:
        tried = sorted(own, key=lambda node: (-network.degree(node), node))[:CANDIDATES]
        inside = network.subgraph(own).degree
        expected += [(node in tried) * inside[node] ** 2 / network.degree(node) for node in own]
    assert scores == pytest.approx(expected, abs=1e-6)


def test_what_is_not_among_the_top_supernodes_is_rolled_up():
    graph = graph_of_pairs(np.array(nx.path_graph(1000).edges), 1000)
    summary = SupernodeSummary.of(graph, np.arange(1000) // 5, "uniform")
    *shown, rest = Picture().scene(view_of(summary), Notebook()).glyphs
    assert 5 * len(shown) + int(re.match(r"\d+", rest.label)[0]) == 1000


def test_a_large_and_nearly_empty_group_is_drawn_quietly():
    graph = graph_of_pairs(np.array([*CLIQUES, *((v, v + 1) for v in range(39, 400))]), 401)
    summary = SupernodeSummary.of(graph, np.minimum(np.arange(401) // 10, 4), "uniform")
    glyphs = Picture().scene(view_of(summary), Notebook()).glyphs
    (quiet,) = (glyph for glyph in glyphs if glyph.style == "remainder")
    assert quiet.label.startswith("361 nodes") and quiet.radius == min(g.radius for g in glyphs)
