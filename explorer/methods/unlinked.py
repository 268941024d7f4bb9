"""Leaving the nodes without a link out of a search, whose arrays they would push from the cache."""

import numpy as np
import scipy.sparse as sp

from explorer.algorithms.refinement import stable_classes
from explorer.progress import Progress


def with_stand_ins(
    matrix: sp.csr_array, labels: np.ndarray | None = None
) -> tuple[sp.csr_array, np.ndarray, np.ndarray]:
    """The matrix in which the first unlinked node of each label stands for them all; the nodes
    that it keeps; and each node's row in it."""
    is_kept = matrix.indptr[1:] > matrix.indptr[:-1]
    is_kept[matrix.indices] = True
    unlinked = np.flatnonzero(~is_kept)[::-1]
    own = np.zeros(len(unlinked), np.int32) if labels is None else labels[unlinked]
    first = np.full(own.max(initial=-1) + 1, -1)
    first[own] = unlinked
    is_kept[first[first >= 0]] = True
    kept, row = np.flatnonzero(is_kept), np.empty(len(is_kept), np.int32)
    row[kept] = np.arange(len(kept))
    row[unlinked] = row[first][own]
    if len(kept) < len(row):
        rows = matrix.data, row[matrix.indices], np.append(matrix.indptr[kept], matrix.indptr[-1])
        matrix = sp.csr_array(rows, shape=(len(kept), len(kept)))
    return matrix, kept, row


def bisimilar(matrix: sp.csr_array, labels: np.ndarray, progress: Progress) -> np.ndarray:
    """As `stable_classes`."""
    smaller, kept, row = with_stand_ins(matrix, labels)
    return stable_classes(smaller, labels[kept], progress)[row]
