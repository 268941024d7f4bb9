"""The coarsest stable classes, against splitting until nothing changes."""

import numpy as np
import pytest
import scipy.sparse as sp

from explorer.algorithms.refinement import stable_classes
from explorer.progress import silent


def plain_classes(matrix, classes):
    while True:
        signs = [
            (own, *sorted(set(classes[row]))) for own, row in zip(classes, matrix, strict=True)
        ]
        distinct = list(dict.fromkeys(signs))
        before, classes = classes, np.array([distinct.index(sign) for sign in signs])
        if len(distinct) == len(set(before)):
            return classes


@pytest.mark.parametrize("arcs_per_node", [0.7, 1.5, 4])
def test_the_classes_are_the_coarsest_stable_ones(arcs_per_node):
    rng = np.random.default_rng(0)
    for n in range(1, 50):
        matrix, labels = rng.random((n, n)) < arcs_per_node / n, rng.integers(1 + n % 2, size=n)
        found = stable_classes(sp.csr_array(matrix), labels, silent)
        assert found.tolist() == plain_classes(matrix, labels).tolist()
