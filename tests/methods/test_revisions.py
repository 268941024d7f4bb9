"""A stored result is served again until its method's revision rises, so results are pinned."""

import hashlib
from itertools import combinations, product

import pytest

from explorer.graph import graph_of_pairs
from explorer.methods.registry import METHODS, run_method
from tests.methods.test_contract import equipped

PINNED = {
    "episodes": (2, "b9a7abbb56"),
    "changes": (2, "0f58914dcc"),
    "vog": (3, "f13a42d467"),
    "motifs": (3, "c12d66c21c"),
    "map": (3, "d776bc8ede"),
    "lossless": (5, "a09c369807"),
    "s2l": (4, "9bcedc5eff"),
    "grass": (4, "28fdc7853b"),
    "saa-gs": (4, "89a8d1ab7a"),
    "ssumm": (4, "3c451be5ef"),
    "dpgs": (5, "4004642f79"),
    "condense": (3, "4893a779b8"),
    "megs": (4, "3a70587ae7"),
    "dedensify": (1, "40155dbb68"),
    "virtual-nodes": (2, "8ccf315014"),
    "s-node": (1, "a470403ef0"),
    "snap": (1, "3ba313b903"),
    "canal": (1, "f8a3a00aed"),
    "agsummary": (3, "e852baa381"),
    "lsh": (5, "24fab3d3a5"),
    "query-preserving": (1, "e92ab3900c"),
    "subdue": (1, "0d0d093f61"),
    "randomized": (1, "9dd11f80cd"),
    "d-summaries": (1, "8e4bfb97c2"),
    "ego": (1, "cf7b376a21"),
    "spine": (2, "2278440f56"),
    "vegas": (1, "5d7d1b76f6"),
    "csi": (2, "a2bc7a15ea"),
    "weighted": (3, "6a1508d48e"),
    "probabilistic": (1, "0b7cb0b96f"),
    "noisy-groups": (1, "e6d01d80fa"),
}
OPTIONS = {"randomized": {"support": 1, "pattern_links": 4}}  # the graph is connected
# METIS draws from the C library's random numbers, which differ between platforms.
OPTIONS |= {"condense": {"sources": "slashburn,louvain,spectral,hycom,bigclam,kcbc"}}


def mixed_graph():
    """Two cliques, a core, two stars and a path, a few edges short and with some strays."""
    pairs = [
        *combinations(range(12), 2),
        *combinations(range(12, 20), 2),
        *product(range(20, 25), range(25, 34)),
        *product([34], range(35, 60)),
        *product([60], range(55, 72)),
        *((node, node + 1) for node in range(72, 89)),
    ]
    kept = [pair for at, pair in enumerate(pairs) if at % 23]
    return graph_of_pairs(kept + [(at * 7 % 90, at * at % 89) for at in range(1, 30)], 90)


def digest(summary):
    items = summary.items
    found = sorted((items.kind(i).key, sorted(items.nodes(i).tolist())) for i in range(len(items)))
    scores = sorted((key, f"{round(value, 6) + 0.0:.4g}") for key, value in summary.metrics.items())
    return hashlib.sha256(repr((found, scores)).encode()).hexdigest()[:10]


@pytest.mark.parametrize("name", METHODS)
def test_a_result_changes_only_with_its_revision(name):
    graph, options = equipped(mixed_graph(), name)
    found = digest(run_method(graph, name, options | OPTIONS.get(name, {})))
    revision = METHODS[name].revision
    pinned_revision, pinned = PINNED.get(name, (None, None))
    assert revision == pinned_revision, f'Pin it: "{name}": ({revision}, "{found}"),'
    assert found == pinned, f"The results of {name} have changed: raise its revision."
