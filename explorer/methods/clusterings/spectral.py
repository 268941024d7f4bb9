"""Spectral clustering: k-means on the leading eigenvectors of the normalised adjacency matrix."""

import warnings

import numpy as np
import scipy.sparse as sp
from scipy.cluster.vq import kmeans2, vq
from scipy.linalg import qr

from explorer.graph import Graph
from explorer.methods.clusterings.multilevel import part_count
from explorer.progress import Progress, silent, stage

_MOST_VECTORS = 64
_PRODUCTS_PER_ROUND = 10
_SAMPLE = 20_000
_CENTRES_TRIED = 4


def leading_vectors(
    adjacency: sp.csr_array,
    count: int,
    rounds: int,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> np.ndarray:
    """By subspace iteration, which takes a fixed time where Lanczos may not converge at all."""
    n = adjacency.shape[0]
    scale = sp.diags_array(np.maximum(np.diff(adjacency.indptr), 1) ** -0.5)
    # The shift puts the eigenvalues near -1 behind those near 1.
    step = sp.csr_array(scale @ adjacency @ scale + sp.eye_array(n), dtype=np.float32) / 2
    vectors = rng.standard_normal((n, count), np.float32)
    for done in range(rounds):
        for product in range(_PRODUCTS_PER_ROUND):
            progress((done + product / _PRODUCTS_PER_ROUND) / rounds, "Finding eigenvectors")
            vectors = step @ vectors
        vectors = np.ascontiguousarray(qr(vectors, mode="economic", check_finite=False)[0])
    return vectors


def spectral_parts(
    graph: Graph, rng: np.random.Generator, progress: Progress = silent
) -> np.ndarray:
    n, parts = graph.node_count, part_count(graph)
    count = min(parts, _MOST_VECTORS)
    points = leading_vectors(graph.adjacency, count, 6, rng, stage(progress, 0, 0.8))
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-20)
    progress(0.8, "Clustering the eigenvectors")
    sample = points[rng.permutation(n)[:_SAMPLE]]
    with warnings.catch_warnings(action="ignore"):  # a cluster that ends up empty does no harm
        centres = kmeans2(sample, _spread_out(sample, parts, rng), minit="matrix")[0]
    return np.concatenate(
        [vq(points[at : at + _SAMPLE], centres)[0] for at in range(0, n, _SAMPLE)]
    )


def _spread_out(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++ on points of length 1. scipy's is quadratic in the number of centres."""
    chosen, gaps = [], np.full(len(points), 4.0)
    for _ in range(count):
        tried = rng.choice(len(points), _CENTRES_TRIED, p=gaps / gaps.sum())
        after = np.minimum(gaps, np.maximum(2 - 2 * (points[tried] @ points.T), 1e-12))
        best = after.sum(1).argmin()
        chosen.append(tried[best])
        gaps = after[best]
    return points[chosen]
