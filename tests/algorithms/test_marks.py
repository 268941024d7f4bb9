import numpy as np

from explorer.algorithms.marks import mark_of, new_marks, take_slot, unmark


def test_nodes_with_the_same_low_bits_keep_their_own_marks():
    rng, marks = np.random.default_rng(0), new_marks(1 << 20)
    pool = (np.arange(8) << 17)[:, None] + np.arange(4)
    for _ in range(20):
        expected = dict.fromkeys(pool.ravel().tolist(), 0)
        for node in rng.choice(pool.ravel(), 30).tolist():
            marks[take_slot(marks, node)] += 1
            expected[node] += 1
        assert {node: mark_of(marks, node) for node in expected} == expected
        for node in rng.permutation([node for node in expected if expected[node]]).tolist():
            unmark(marks, node)
        assert not marks.any()
