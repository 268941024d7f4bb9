"""The map's picture, at every scale."""

from itertools import combinations
from math import dist
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given

import explorer
from explorer.views.drawing import cytoscape
from explorer.views.drawing.scene import Finding
from explorer.views.exports import WRITERS, Subject
from explorer.views.notes import Notebook
from explorer.views.picture import Picture
from explorer.views.shapes import view_of
from tests.methods.supernodes.test_map import planted
from tests.support import needs_shared, shared_graph, small_graphs
from tests.views.test_pictures import assert_drawable


@pytest.fixture(scope="module")
def view():
    return view_of(explorer.summarize(planted((30, 120, 480, 1920), (12, 4, 1.5, 0.3)), "map"))


def scene_of(view, item=None, node=None, **more):
    place = view.atlas.window_on(item, node)
    return Picture(place=place, focus=node, **more).scene(view, Notebook())


def assert_sound(view, scene):
    """Groups lie in those that hold them and apart from all others, and labels differ."""
    assert_drawable(scene)
    assert len(cytoscape.elements(scene)) < 2000
    groups = {g.item: g for g in scene.glyphs if g.style == "group"}
    for glyph in scene.glyphs:
        around = glyph.item if glyph.node is not None else view.summary.above[glyph.item]
        if holder := groups.get(around):
            reach = dist((glyph.x, glyph.y), (holder.x, holder.y))
            assert reach + glyph.radius * (glyph.node is None) <= holder.radius
    for a, b in combinations(groups.values(), 2):
        if view.summary.above[a.item] == view.summary.above[b.item]:
            assert dist((a.x, a.y), (b.x, b.y)) >= a.radius + b.radius
    labels = [glyph.label for glyph in scene.glyphs if glyph.label_zoom <= scene.window.zoom]
    assert len(labels) == len(set(labels))


@given(small_graphs())
def test_any_map_can_be_drawn_from_anywhere(graph):
    view = view_of(explorer.summarize(graph, "map"))
    for scene in (scene_of(view), scene_of(view, item=0), scene_of(view, node=0)):
        assert_sound(view, scene)


def test_it_opens_on_regions_that_hold_every_node_and_show_their_parts(view):
    summary, scene = view.summary, Picture().scene(view, Notebook())
    regions = [g.item for g in scene.glyphs if g.label_side == "centre"]
    assert 10 <= len(regions) <= 40
    assert sorted(np.concatenate([*map(summary.items.nodes, regions)])) == list(range(1920))
    assert set(np.flatnonzero(np.isin(summary.above, regions))) <= {g.item for g in scene.glyphs}
    ties = [link for link in scene.links if link.style == "excess"]
    assert ties
    for link in ties:
        p, q = (summary.items.nodes(int(end[5:])) for end in (link.source, link.target))
        edges, degrees = summary.graph.adjacency[p][:, q].sum(), summary.graph.degrees
        assert edges > degrees[p].sum() * degrees[q].sum() / degrees.sum()
        assert f"{edges:,} edges" in link.tooltip


def test_the_way_down_moves_nothing_and_ends_at_real_edges(view):
    summary, places = view.summary, {}
    trail = summary.trail(int(summary.leaf[summary.group[7]]))
    for depth, item in enumerate([None, *trail]):
        scene = scene_of(view, item)
        assert_sound(view, scene)
        assert len(scene.trail) == depth + 1
        assert all(places.setdefault(g.id, (g.x, g.y)) == (g.x, g.y) for g in scene.glyphs)
    members = set(summary.items.nodes(trail[-1]).tolist())
    drawn = {(int(k.source[5:]), int(k.target[5:])) for k in scene.links if k.style == "edge"}
    real = set(map(tuple, summary.graph.edges.tolist()))
    assert {edge for edge in real if set(edge) <= members} <= drawn <= real


def test_a_node_that_is_found_shows_its_label_and_all_its_edges(view):
    scene = scene_of(view, node=7)
    (dot,) = (glyph for glyph in scene.glyphs if glyph.node == 7)
    assert dot.label_zoom == 0 and scene.window.meets(complex(dot.x, dot.y), 0)
    assert sum(dot.id in (k.source, k.target) for k in scene.links) == view.graph.degrees[7]


def test_on_a_large_map_only_nodes_out_of_sight_leave_their_spots(view, monkeypatch):
    node = int(view.graph.degrees.argmax())
    monkeypatch.setattr(view.atlas, "_leaves", view.atlas._leaves | set(range(-999, -1)))
    scene, places = scene_of(view, node=node), view.atlas.places
    dots = [(places.spot(g.node), complex(g.x, g.y)) for g in scene.glyphs if g.node is not None]
    moved = [spot for pair in dots if pair[0] != pair[1] for spot in pair]
    assert moved and not any(scene.window.meets(spot, 0) for spot in moved)


def test_a_finding_lies_inside_one_region_or_across_several(view):
    glyph = view.glyph(0, 1)
    findings = [Finding(glyph, np.arange(5, 15)), Finding(glyph, np.r_[0:5, 1000:1005])]
    scene = Picture().scene(view, Notebook(), findings)
    inside, across = (g for g in scene.glyphs if g.id.startswith("finding"))
    assert "Inside one region" in inside.tooltip and "Across 2 regions" in across.tooltip
    home = view.atlas.places.circle(view.atlas.places.home(7))
    assert abs(complex(inside.x, inside.y) - home.centre) < home.radius
    assert [k.source for k in scene.links if k.style == "members_in"] == [across.id] * 2


def test_it_is_coloured_by_activity_and_by_what_is_unexplained(view):
    activity, unexplained = view.colourings.values()
    assert np.array_equal(activity.values, view.graph.degrees)
    assert (unexplained.values * view.graph.degrees).sum() / 200 == pytest.approx(
        (~view.summary.explained_edges()).sum()
    )
    assert 0 < (~view.summary.explained_edges()).mean() < 0.1
    assert scene_of(view, colour=unexplained.title).colour_key


def test_every_group_is_one_square_of_the_matrix(view):
    order = view.matrix.node_order[0]
    for item, first, last in view.matrix._runs.tolist():
        assert sorted(order[first:last]) == sorted(view.summary.items.nodes(item))


def test_the_figure_draws_the_level_on_screen(view):
    item = int(view.summary.leaf[0])
    member = view.graph.names_of(view.atlas.places.members(item)[0][:1])[0]

    def texts(picture):
        figure = ElementTree.fromstring(WRITERS["svg"](Subject(view, picture=picture)))
        return {text.text for text in figure.iterfind(".//{*}text")}

    assert member in texts(Picture(place=view.atlas.window_on(item))) - texts(Picture())


@needs_shared
def test_a_real_map_stays_light_at_every_scale():
    view = view_of(explorer.summarize(shared_graph("facebook"), "map"))
    for item in [None, *range(0, len(view.summary.items), 40)]:
        assert_sound(view, scene_of(view, item))
