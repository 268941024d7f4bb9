"""The leading eigenvectors of the normalised adjacency matrix."""

from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.linalg import qr

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, parallel_map, row_spans
from explorer.progress import Progress, silent

_PRODUCTS_PER_ROUND = 10
_ARCS_PER_TASK = 50_000
_CACHED_ENTRIES = 1 << 18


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
    spare, spans = np.empty_like(vectors), row_spans(step.indptr, _ARCS_PER_TASK)
    for done in range(rounds):
        for product in range(_PRODUCTS_PER_ROUND):
            progress((done + product / _PRODUCTS_PER_ROUND) / rounds, "Finding eigenvectors")
            parallel_map(
                partial(_multiply, step.indptr, step.indices, step.data, vectors, spare), spans
            )
            vectors, spare = spare, vectors
        vectors = np.ascontiguousarray(_orthonormal(vectors))
    return vectors


@borrowing_kernel
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    vectors: np.ndarray,
    result: np.ndarray,
    span: tuple[int, int],
) -> None:
    count, last = vectors.shape[1], len(indices) - 1
    for row in range(*span):
        for column in range(count):
            result[row, column] = 0
        for slot in range(indptr[row], indptr[row + 1]):
            for column in range(0, count, 16):
                prefetch(vectors, indices[min(slot + 8, last)] * count + column)
            weight, other = weights[slot], np.uint32(indices[slot])
            for column in range(count):
                result[row, column] += weight * vectors[other, column]


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """QR passes over the matrix once for each column, so a large, wide one goes by its Gram matrix.

    With so many more nodes than vectors, they are far from dependent.
    """
    if vectors.size < _CACHED_ENTRIES or vectors.shape[1] < 8:
        return qr(vectors, mode="economic", check_finite=False)[0]
    exact = vectors.astype(np.float64)
    return (exact @ np.linalg.inv(np.linalg.cholesky(exact.T @ exact)).T).astype(np.float32)
