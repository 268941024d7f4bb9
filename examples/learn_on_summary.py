"""Classify nodes with a model trained on a DPGS summary, beside one trained on the whole graph.

python examples/learn_on_summary.py [EDGES NODE_TABLE LABEL_COLUMN]
"""

import sys
from time import perf_counter

import numpy as np
import scipy.sparse as sp
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import normalize

import explorer
from explorer.samples import samples
from explorer.summaries.learning import lift, normalised, pool, pool_labels, summary_graph
from explorer.summaries.supernodes import SupernodeSummary


def propagate(adjacency: sp.csr_array, features: np.ndarray) -> np.ndarray:
    """Mix each row with its neighbours' rows, eight times over."""
    step = normalised(adjacency)
    for _ in range(8):
        features = features + step @ features
    return normalize(features)


def main(edges: str, node_table: str, column: str) -> None:
    graph = explorer.load(edges, nodes=node_table)
    if column not in graph.attributes:
        raise explorer.UserError(f"Choose the label from: {', '.join(graph.attributes)}.")
    labels = np.array([str(value) for value in graph.attributes[column].to_pylist()])
    train, test = train_test_split(
        np.flatnonzero(graph.attributes[column].is_valid()), random_state=0
    )
    # Put your own features here. Once propagated, random ones tell where in the graph a node is.
    features = np.random.default_rng(0).standard_normal((graph.node_count, 256))
    model = LogisticRegression(C=10, max_iter=1000)

    def report(title: str, predicted: np.ndarray, seconds: float) -> None:
        print(
            f"{title:44} accuracy {np.mean(predicted[test] == labels[test]):.3f} {seconds:7.2f} s"
        )

    start = perf_counter()
    on_graph = propagate(graph.adjacency, features)
    model.fit(on_graph[train], labels[train])
    report(f"Graph, {graph.node_count:,} nodes", model.predict(on_graph), perf_counter() - start)

    start = perf_counter()
    summary = explorer.summarize(graph, "dpgs", min_groups=1 + graph.node_count // 4)
    assert isinstance(summary, SupernodeSummary)
    summarizing, start = perf_counter() - start, perf_counter()
    on_summary = propagate(summary_graph(summary).adjacency, pool(summary, features))
    groups, majority = pool_labels(summary, train, labels[train])
    model.fit(on_summary[groups], majority)
    seconds = perf_counter() - start
    lifted = model.classes_[lift(summary, model.predict_proba(on_summary)).argmax(axis=1)]
    report(f"Summary, {len(summary.items):,} supernodes, lifted", lifted, seconds)
    report("The same model, applied to the graph", model.predict(on_graph), seconds)
    commonest = np.unique(labels[test], return_counts=True)[1].max() / len(test)
    print(
        f"Always the commonest label: {commonest:.3f}. Summarizing took {summarizing:.2f} s more."
    )


if __name__ == "__main__":
    sample = samples()["edit-war"]
    arguments = sys.argv[1:] or [str(sample.path), sample.read_options["nodes"], "topic"]
    try:
        main(*arguments) if len(arguments) == 3 else sys.exit(__doc__)
    except explorer.UserError as error:
        sys.exit(str(error))
