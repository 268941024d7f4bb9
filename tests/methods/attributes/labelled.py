from dataclasses import replace

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

from tests.support import small_graphs


def with_attributes(graph, **columns):
    def column(values):
        is_text = all(value is None or isinstance(value, str) for value in values)
        return pa.array(values, pa.string() if is_text else pa.float64())

    return replace(graph, attributes={title: column(list(own)) for title, own in columns.items()})


@st.composite
def labelled_graphs(draw):
    graph = draw(small_graphs())
    rng, n = np.random.default_rng(draw(st.integers(0, 2**32 - 1))), graph.node_count
    team = rng.choice(["red", "blue", None], n, p=[0.6, 0.3, 0.1])
    return with_attributes(graph, team=team, floor=rng.integers(2, size=n).tolist())


def id_groups(summary):
    return {frozenset(group) for group in summary.to_dict()["supernodes"]}
