import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx

from explorer.summaries import spectra as module
from explorer.summaries.spectra import spectra
from explorer.summaries.supernodes import SupernodeSummary
from tests.summaries.dense import adjacency_of, decodings, dense, empty, g10, normalised, summaries
from tests.support import from_networkx


def eigenvalues(matrix):
    return np.linalg.eigvalsh(np.eye(len(matrix)) - normalised(matrix))


@settings(max_examples=100)
@given(summaries(), decodings)
def test_whole_spectra_are_those_of_the_dense_matrices(summary, decoding):
    found = spectra(summary, decoding)
    assert found.whole
    assert found.original == approx(eigenvalues(adjacency_of(summary)), abs=1e-9)
    assert found.reconstructed == approx(eigenvalues(dense(summary, decoding)), abs=1e-9)
    if decoding != "stored":
        assert (found.bound is not None) == (decoding == "degree")
    if found.bound is not None:
        assert found.squared_distance <= found.bound + 1e-9


def test_the_bound_on_g10():
    found = spectra(g10())
    assert (found.squared_distance, found.bound) == approx((1.292, 23.12), abs=1e-3)
    assert found.caption == "All 10 eigenvalues."
    assert len(spectra(empty()).original) == 0


@pytest.mark.parametrize("decoding", ["uniform", "degree"])
@pytest.mark.parametrize(
    "network",
    [
        nx.powerlaw_cluster_graph(400, 2, 0.5, seed=0),
        nx.star_graph(300),
        nx.path_graph(300),
        nx.complete_graph(120),
        nx.empty_graph(200),
        nx.disjoint_union_all([nx.path_graph(3)] * 6 + [nx.cycle_graph(5)] * 50),
    ],
)
def test_extreme_eigenvalues_keep_their_repeats_and_the_sketch_is_close(
    monkeypatch, network, decoding
):
    graph = from_networkx(network)
    summary = SupernodeSummary.of(graph, np.arange(len(network)) // 2, "degree")
    whole = spectra(summary, decoding)
    monkeypatch.setattr(module, "WHOLE_UP_TO", 50)
    shares = []
    ends = spectra(summary, decoding, lambda done, _: shares.append(done))
    assert not ends.whole
    assert f"10 lowest and 10 highest of {len(network)}" in ends.caption
    assert ends.accuracy < 0.01
    assert np.count_nonzero(~ends.sketched) == 20
    for found, true in [(ends.original, whole.original), (ends.reconstructed, whole.reconstructed)]:
        missed = np.abs(found - true[ends.ranks])
        assert missed[~ends.sketched].max() <= ends.accuracy
        assert missed[ends.sketched].mean() < 0.05
    assert ends.squared_distance == approx(whole.squared_distance, rel=0.15, abs=0.5)
    assert shares == sorted(shares)
