"""Any small graph, through any method, into the store and out again."""

import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from explorer.errors import MissingInputError, UserError
from explorer.graph import ActionLog, Links, build_graph
from explorer.methods.registry import METHODS, run_method
from explorer.methods.spec import Question
from explorer.progress import silent
from explorer.readers.options import Limits
from explorer.store import prepared, records
from explorer.store.checks import check_graph, check_summary
from explorer.store.recipes import KEY_LENGTH
from explorer.store.user_store import UserStore
from explorer.summaries.items import Kind
from explorer.summaries.supernodes import SupernodeSummary
from explorer.views import preparation
from explorer.views.notes import Notebook
from explorer.views.picture import Picture
from explorer.views.reports import evidence
from explorer.views.shapes import view_of
from tests.methods.compression.test_snode import piece_scores
from tests.methods.episodes.logs import change_scores, episode_scores, small_logs
from tests.methods.group_statistics.test_noisy import blurred_scores
from tests.methods.group_statistics.test_probabilistic import expected_scores
from tests.methods.influence.test_influence import backbone, log_likelihood
from tests.methods.influence.test_vegas import flow_scores
from tests.methods.patterns.test_d_summaries import schema_scores
from tests.methods.patterns.test_ego import every_path
from tests.methods.patterns.test_preserving import class_scores
from tests.methods.patterns.test_randomized import frequent_scores
from tests.methods.supernodes.examples import blocks, groups_of
from tests.methods.weighted.test_weighted import weighted_scores
from tests.store.stock import plain
from tests.summaries import structure_oracle
from tests.summaries.hierarchy_oracle import plain_nats
from tests.support import needs_shared, shared_module, small_graphs

every_method = pytest.mark.parametrize("name", METHODS)


@st.composite
def full_graphs(draw):
    """With all that a file can give: names, directions, weights, types, attributes and a log."""
    bare = draw(small_graphs())
    n, m, rng = bare.node_count, bare.edge_count, np.random.default_rng(draw(st.integers(0, 99)))
    ids = draw(st.lists(st.text(max_size=4), min_size=n, max_size=n, unique=True))
    ends = rng.permuted(bare.edges, axis=1).T
    links = Links(*ends, rng.random(m) + 0.5, rng.integers(2, size=m), ("likes", "knows"))
    attributes = {
        "team.name": pa.array(rng.choice(["red", "blue", ""], n), mask=rng.random(n) < 0.2),
        "age": pa.array(rng.random(n), mask=rng.random(n) < 0.2),
    }
    log = ActionLog(rng.integers(n, size=3 * n), rng.integers(4, size=3 * n), rng.random(3 * n))
    direction = draw(st.sampled_from(["directed", "undirected", "unstated"]))
    labels = pa.array([f"é{name}" for name in ids])
    return build_graph("full", pa.array(ids), links, direction, labels, attributes, log)


@st.composite
def summaries(draw, name):
    is_timed = METHODS[name].question == Question.TIME
    graph = draw(small_logs() if is_timed else small_graphs() | full_graphs())
    if name == "probabilistic" and (weights := graph.links.weight) is not None:
        graph = replace(graph, links=replace(graph.links, weight=weights - 0.5))
    options = {"seed": draw(st.integers(0, 9))}
    for option in METHODS[name].options.described():
        if option.name == "k":
            options["k"] = draw(st.integers(1, graph.node_count))
        elif option.name in ("epsilon", "size_ratio") and draw(st.booleans()):
            options[option.name] = draw(st.sampled_from([0.3, 0.9]))
        elif option.name == "node":
            options["node"] = graph.ids_of([draw(st.integers(0, graph.node_count - 1))])[0]
        elif option.choices and option.default is not None:
            options[option.name] = draw(st.sampled_from(option.choices))
    try:
        return run_method(graph, name, options)
    except MissingInputError:
        reject()
    except UserError as error:
        if "cannot be fewer groups" not in str(error):  # k is below the kinds of node
            raise
        reject()


@every_method
@settings(max_examples=3)
@given(data=st.data())
def test_what_is_prepared_for_the_page_changes_no_answer(name, data):
    summary, key, notebook = data.draw(summaries(name)), "0" * KEY_LENGTH, Notebook()

    def shown(view):
        items = range(min(len(summary.items), 2))
        return (
            Picture().scene(view, notebook),
            view.matrix.figure(None, None, 0) if not summary.IS_DETACHED else None,
            [evidence.item_evidence(view, notebook, item) for item in items],
            summary.graph.node_count and evidence.node_evidence(view, notebook, 0),
        )

    first, second, third = (view_of(replace(summary, items=replace(summary.items))) for _ in "123")
    with tempfile.TemporaryDirectory() as folder, patch.object(preparation, "LARGE_MEMBERS", 1):
        store = UserStore(Path(folder))
        prepared._store(store, key, first, preparation.prepare_view(first, silent))
        prepared.restore(store, key, second)
    assert summary.IS_DETACHED or not len(summary.items) or "holders" in vars(second.summary.items)
    assert shown(second) == shown(third)


def scored_structures(summary):
    """To VoG's code, a hyperbolic community is a near-clique."""
    listed = structure_oracle.listed(summary.items)
    return [(Kind.NEAR_CLIQUE if kind == Kind.HYPERBOLIC else kind, p) for kind, p in listed]


def structure_scores(summary):
    bits = structure_oracle.total_bits(summary.graph, scored_structures(summary))
    return {"total_bits": bits, "vog_ratio": bits / structure_oracle.total_bits(summary.graph, [])}


def reduced_scores(summary):
    items, drawing = summary.items, nx.from_scipy_sparse_array(summary.graph.adjacency)
    glyphs = {node: f"glyph {i}" for i in range(len(items)) for node in items.parts(i)[-1]}
    drawing = nx.relabel_nodes(drawing, glyphs)
    edges = drawing.number_of_edges() - nx.number_of_selfloops(drawing)
    return {"nodes_after": len(drawing), "edges_after": edges}


def supernode_scores(summary):
    found = [(e, c) for *_, e, c in blocks(summary.graph, groups_of(summary.group)) if e]
    m = max(summary.graph.edge_count, 1)
    return {
        "lossless_ratio": sum(min(edges, 1 + cells - edges) for edges, cells in found) / m,
        "l1_per_edge": sum(2 * edges * (1 - edges / cells) for edges, cells in found) / m,
    }


def added_node_scores(summary):
    """Following the stored arcs through the added nodes must give each link back once."""
    graph, stored = summary.graph, summary.arcs.tolist()

    def reached(node):
        ends = [v for u, v in stored if u == node]
        return [w for v in ends for w in ([v] if v < graph.node_count else reached(v))]

    arcs = [(u, v) for u in range(graph.node_count) for v in reached(u)]
    assert len(arcs) == len(set(arcs))
    assert set(map(frozenset, arcs)) == structure_oracle.edge_set(graph)
    if graph.direction == "directed":
        assert set(arcs) == set(zip(graph.links.source, graph.links.target, strict=True))
    return {"arcs_before": len(arcs), "arcs_after": len(stored)}


def assert_arcs_are_real(summary):
    assert set(map(frozenset, summary.arcs.tolist())) <= structure_oracle.edge_set(summary.graph)


def pattern_scores(summary):
    """Contract every instance: its nodes become one, and its own links go."""
    assert_arcs_are_real(summary)
    graph, patterns = summary.graph, summary.to_dict()["patterns"]
    merged = nx.empty_graph(graph.ids.to_pylist())
    instances = [nodes for pattern in patterns for nodes in pattern["instances"]]
    for nodes in instances:
        nx.add_path(merged, nodes)
    used = {tuple(arc[:3]) for pattern in patterns for arc in pattern["arcs"]}
    left = nx.number_connected_components(merged) + len(graph.links) - len(used)
    return {
        "size_before": graph.node_count + len(graph.links),
        "size_after": left + sum(len(p["labels"]) + len(p["links"]) for p in patterns),
        "instances": len(instances),
        "covered_share": len(set().union(*instances)) / graph.node_count,
    }


def path_scores(summary):
    """A path of k steps lies on k arcs."""
    assert_arcs_are_real(summary)
    saved = summary.to_dict()
    listed = every_path(summary.graph, summary.options["steps"])
    kept = saved["path_types"]
    return {
        "paths": sum(start == saved["ego"] for start, *_ in listed),
        "paths_kept": sum(arc[3] / len(kind["steps"]) for kind in kept for arc in kind["arcs"]),
        "nodes_kept": len({summary.ego, *summary.arcs.ravel().tolist()}),
    }


def backbone_scores(summary):
    assert_arcs_are_real(summary)
    arcs, outside = backbone(summary)
    return {"arcs_kept": len(arcs), "log_likelihood": log_likelihood(summary.graph, arcs | outside)}


def community_scores(summary):
    assert sorted(summary.items.members) == sorted(set(summary.graph.actions.node))
    return {"communities": len(summary.items)}


def hierarchy_scores(summary):
    levels = [summary.group, *map(np.array, summary.parents)]
    return supernode_scores(summary) | {"map_nats": plain_nats(summary.graph.edges, levels)}


ORACLES = {
    "episodes": episode_scores,
    "changes": change_scores,
    "hierarchy": hierarchy_scores,
    "added": added_node_scores,
    "classes": class_scores,
    "pieces": piece_scores,
    "schemas": schema_scores,
    "patterns": pattern_scores,
    "frequent": frequent_scores,
    "paths": path_scores,
    "backbone": backbone_scores,
    "communities": community_scores,
    "flows": flow_scores,
    "structures": structure_scores,
    "reduced": reduced_scores,
    "supernodes": supernode_scores,
    "regions": supernode_scores,
    "kinds": supernode_scores,
    "weighted": weighted_scores,
    "expected": expected_scores,
    "blurred": blurred_scores,
}


def rebuilt(saved):
    """A lossless summary's edges, from its saved form alone."""
    groups, corrections = saved["supernodes"], saved["corrections"]
    pairs = [(u, v) for p, q, _ in saved["superedges"] for u in groups[p] for v in groups[q]]
    edges = {frozenset(pair) for pair in (*pairs, *corrections["add"]) if pair[0] != pair[1]}
    return edges - set(map(frozenset, corrections["remove"]))


def through_the_store(summary):
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "graph"), Path(folder, "summary")
        with paths[0].open("wb") as first, paths[1].open("wb") as second:
            records.write_graph(first, summary.graph, {})
            records.write_summary(second, summary, {})
        for path in paths:
            records.check_sizes(path)
        return records.read_summary(paths[1], records.read_graph(paths[0]))


@every_method
@given(data=st.data())
def test_any_graph_gives_a_sound_summary_with_the_oracles_scores(name, data):
    summary = data.draw(summaries(name))
    graph, loaded = summary.graph, through_the_store(summary)
    assert plain(loaded) == plain(summary)
    assert loaded.to_dict() == summary.to_dict()
    check_graph(loaded.graph, Limits())
    check_summary(loaded)
    expected = ORACLES[summary.SHAPE](summary)
    assert expected
    assert {score: summary.metrics[score] for score in expected} == pytest.approx(
        expected, abs=1e-9
    )
    if "corrections" in (saved := summary.to_dict()) and not summary.options.get("epsilon"):
        assert rebuilt(saved) == {frozenset(graph.ids_of(edge)) for edge in graph.edges}


@needs_shared
@settings(max_examples=150)
@given(st.sampled_from(list(METHODS)).flatmap(summaries))
def test_any_summary_has_the_referees_scores(summary):
    referee = shared_module("referee")
    graph = summary.graph
    if graph.edge_count and isinstance(summary, SupernodeSummary):
        expected = referee.partition_scores(graph.edges, summary.group, summary.superedges[:, :2])
        assert {key: summary.metrics[key] for key in expected} == pytest.approx(expected, abs=1e-9)
    elif graph.edge_count and summary.SHAPE == "structures":
        listed = [(kind.key, parts) for kind, parts in scored_structures(summary)]
        bits = referee.vog_bits(graph.edges.astype(np.int64), graph.node_count, listed)
        assert summary.metrics["total_bits"] == pytest.approx(bits)
