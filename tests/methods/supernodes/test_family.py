import csv
import json

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.graph import graph_of_pairs
from explorer.methods.supernodes import METHODS, search
from tests.support import SHARED, from_networkx, needs_shared, shared_graph, shared_module

RUNS = [(method.name, {}) for method in METHODS] + [
    ("lossless", {"strategy": "greedy"}),
    ("lossless", {"strategy": "randomized", "epsilon": 0.5}),
    ("grass", {"pairs": "exact"}),
    ("s2l", {"norm": "l1"}),
]
SCORES = {
    "lossless": "lossless_ratio",
    "s2l": "l1_per_edge",
    "ssumm": "sparse_l1_per_edge",
    "dpgs": "dpgs_ratio",
}
ODD_GRAPHS = {
    "no nodes": graph_of_pairs([], 0),
    "one node": graph_of_pairs([], 1),
    "no edges": graph_of_pairs([], 30),
    "one edge": graph_of_pairs([(0, 1)], 2),
    "isolated nodes": graph_of_pairs([(0, 1), (1, 2), (2, 3), (3, 4)], 12),
    "disconnected": graph_of_pairs(np.arange(60), 60),
    "complete": from_networkx(nx.complete_graph(12)),
    "star": from_networkx(nx.star_graph(30)),
}


@pytest.mark.parametrize("name", ODD_GRAPHS)
@pytest.mark.parametrize(("method", "options"), RUNS)
def test_odd_graphs(method, options, name):
    graph = ODD_GRAPHS[name]
    summary = explorer.summarize(graph, method, **options)
    saved = json.loads(json.dumps(summary.to_dict(), allow_nan=False))
    assert sorted(int(v) for nodes in saved["supernodes"] for v in nodes) == list(
        range(graph.node_count)
    )
    assert all(saved["supernodes"])
    if graph.node_count:
        again = explorer.summarize(graph, method, **summary.options)
        assert np.array_equal(again.group, summary.group)


@pytest.mark.parametrize("large_work", [0, search.LARGE_WORK])
@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_progress_only_rises(method, large_work, monkeypatch):
    monkeypatch.setattr(search, "LARGE_WORK", large_work)
    graph, seen = from_networkx(nx.powerlaw_cluster_graph(600, 3, 0.5, seed=0)), []
    explorer.summarize(graph, method, progress=lambda done, step: seen.append(done))
    assert len(set(seen)) > 3
    assert (np.diff([0, *seen, 1]) > -1e-9).all()


@pytest.mark.parametrize("method", SCORES)
def test_effort_buys_a_better_score(method):
    graph = from_networkx(nx.powerlaw_cluster_graph(800, 4, 0.7, seed=0))
    # Left to itself, DPGS may spend what effort gains on more groups.
    floor = {"min_groups": 20} if method == "dpgs" else {}
    quick, thorough = (explorer.summarize(graph, method, effort=e, **floor).metrics for e in (1, 8))
    assert thorough[SCORES[method]] < quick[SCORES[method]]


@needs_shared
@pytest.mark.parametrize("name", ["choc", "powergrid", "oregon", "facebook", "reactome"])
def test_the_authors_programs_are_matched(name):
    graph = shared_graph(name)
    with (SHARED / "peers.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["graph"] == name]
    for method, score in SCORES.items():
        summary = explorer.summarize(graph, method)
        scores = shared_module("referee").partition_scores(
            graph.edges, summary.group, summary.superedges[:, :2]
        )
        assert {key: summary.metrics[key] for key in scores} == pytest.approx(
            scores, rel=1e-7, abs=1e-6
        )
        best = min(float(row["score"]) for row in rows if row["method"] == method)
        assert scores[score] <= best * (1.005 if method == "lossless" else 1)
