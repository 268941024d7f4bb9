from itertools import combinations
from math import dist

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.summaries.items import Items, Kind
from explorer.summaries.structures import StructureSummary
from explorer.summaries.supernodes import SupernodeSummary
from explorer.views.drawing import cytoscape
from explorer.views.drawing.layout import SMALL_SCREEN_ZOOM, label_width
from explorer.views.drawing.links import strongest_pairs
from explorer.views.notes import Notebook
from explorer.views.picture import Picture
from explorer.views.shapes import view_of
from tests.support import from_networkx, needs_shared, shared_graph, small_graphs

SHAPES = ["vog", "motifs", "lossless"]


def assert_drawable(scene):
    ids = [element["data"]["id"] for element in cytoscape.elements(scene)]
    assert len(ids) == len(set(ids))
    assert {end for link in scene.links for end in (link.source, link.target)} <= set(ids)
    assert np.isfinite([(g.x, g.y, g.radius) for g in scene.glyphs]).all()
    assert np.isfinite([link.width for link in scene.links]).all()


def assert_none_covered(scene):
    for a, b in combinations(scene.glyphs, 2):
        assert dist((a.x, a.y), (b.x, b.y)) >= a.radius + b.radius


@given(small_graphs(), st.sampled_from(SHAPES))
def test_any_summary_can_be_drawn_and_opened(graph, method):
    view = view_of(explorer.summarize(graph, method))
    closed = Picture(corrections=method == "lossless").scene(view, Notebook())
    opened = Picture(opened=list(range(len(view.summary.items)))).scene(view, Notebook())
    for scene in (closed, opened, view.hairball):
        assert_drawable(scene)
    assert_none_covered(closed)
    assert {(g.id, g.x, g.y) for g in closed.glyphs} <= {(g.id, g.x, g.y) for g in opened.glyphs}


@pytest.mark.parametrize("method", SHAPES)
def test_wanted_items_join_the_picture_and_move_nothing(method):
    view = view_of(explorer.summarize(nx.relaxed_caveman_graph(200, 7, 0.05, seed=0), method))
    plain = Picture(count=10).scene(view, Notebook())
    absent = sorted(set(range(len(view.summary.items))) - {g.item for g in plain.glyphs})
    for wanted in (absent[:1], absent[-3:]):
        scene = Picture(count=10, wanted=wanted).scene(view, Notebook())
        assert wanted and set(wanted) <= {g.item for g in scene.glyphs}
        assert {(g.id, g.x, g.y) for g in plain.glyphs} <= {(g.id, g.x, g.y) for g in scene.glyphs}
        assert_none_covered(scene)
    assert not view.keeps_places(Picture(count=10, wanted=absent).framing(view, Notebook()))


@needs_shared
@pytest.mark.parametrize("method", SHAPES)
@pytest.mark.parametrize("name", ["choc", "powergrid", "oregon", "facebook", "reactome", "enron"])
def test_real_graphs_give_readable_pictures(name, method):
    scene = Picture().scene(view_of(explorer.summarize(shared_graph(name), method)), Notebook())
    assert_drawable(scene)
    assert_none_covered(scene)
    assert len(scene.glyphs) + len(scene.links) < 600
    assert all(glyph.label_zoom <= SMALL_SCREEN_ZOOM for glyph in scene.glyphs[:10])


def test_visible_labels_do_not_overlap():
    scene = view_of(explorer.summarize(nx.les_miserables_graph())).hairball
    shown = [glyph for glyph in scene.glyphs if glyph.label_zoom <= 1]
    assert len(shown) > 20
    for a, b in combinations(shown, 2):
        side_by_side = abs(a.x - b.x) >= (label_width(a.label) + label_width(b.label)) / 2
        assert side_by_side or abs(a.y + a.radius - b.y - b.radius) >= 11


def test_links_tell_shared_nodes_from_crossing_edges():
    graph = from_networkx(nx.complete_graph(9))
    cliques = [(Kind.CLIQUE, [nodes]) for nodes in ([0, 1, 2, 3], [2, 3, 4], [5, 6, 7])]
    view = view_of(StructureSummary.of(graph, Items.from_parts(cliques)))
    links = {link.tooltip: link.style for link in Picture().scene(view, Notebook()).links}
    assert links == {
        "#1 and #2\n2 shared nodes": "shared",
        "#1 and #3\n12 crossing edges": "crossing",
        "#2 and #3\n9 crossing edges": "crossing",
    }


def test_thirty_thousand_supernodes_are_counted_not_drawn():
    graph = from_networkx(nx.path_graph(60_000))
    view = view_of(SupernodeSummary.of(graph, np.arange(60_000) // 2, "uniform"))
    scene = Picture(wanted=[29_999]).scene(view, Notebook())
    assert "41 of 30,000 supernodes" in scene.caption


def test_a_huge_star_opens_to_a_few_members_and_a_count():
    view = view_of(explorer.summarize(nx.star_graph(5000)))
    scene = Picture(opened=[0]).scene(view, Notebook())
    assert len(scene.glyphs) == 38 and scene.glyphs[0].label == "and 4,964 more"


def test_strongest_pairs_keep_each_ends_best():
    pairs = np.array([(0, 1), (0, 2), (1, 2), (2, 3)])
    assert strongest_pairs(pairs, np.array([9.0, 5, 4, 1]), 1).tolist() == [0, 1, 3]


@pytest.mark.parametrize("method", ["grass", "dpgs"])
def test_replay_of_merges_ends_at_the_summary(method):
    view = view_of(explorer.summarize(nx.karate_club_graph(), method))
    steps, scene = view.step_count(40), Picture().scene(view, Notebook())
    assert len(view.replay_scene(scene, 0).glyphs) == 34
    last = view.replay_scene(scene, steps)
    assert {glyph.label for glyph in last.glyphs} == {glyph.label for glyph in scene.glyphs}


def colours_of_values(view, colour):
    """The colour of each node, by its id, and the legend."""
    scene = Picture(original=True, colour=colour).scene(view, Notebook())
    return {view.graph.ids_of([g.node])[0]: g.colour for g in scene.glyphs}, scene.colour_key


@pytest.fixture(scope="module")
def teams():
    network = nx.circular_ladder_graph(15)
    for node, data in network.nodes(data=True):
        data |= {"team": "red" if node < 15 else "blue" if node < 25 else "green", "age": node}
    whole = explorer.load(network)
    return whole, explorer.load(whole, where="age>17")


@pytest.mark.parametrize("attribute", ["team", "age"])
def test_a_value_keeps_its_colour_when_the_graph_is_narrowed(teams, attribute):
    (before, key), (after, narrowed_key) = (
        colours_of_values(view_of(explorer.summarize(graph), teams[0]), attribute)
        for graph in teams
    )
    assert len(set(after.values())) > 1
    assert after.items() < before.items()
    assert set(narrowed_key) <= set(key)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("snap", {"attributes": "team"}),
        ("lsh", {"attributes": "team"}),
        ("subdue", {"label_by": "team"}),
    ],
)
def test_a_method_that_colours_by_value_uses_the_same_colours(teams, method, options):
    view = view_of(explorer.summarize(teams[1], method, **options), teams[0])
    key = Picture().scene(view, Notebook()).colour_key
    assert key and set(key) <= set(colours_of_values(view, "team")[1])
