import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from pytest import approx

from explorer import UserError
from explorer.summaries.learning import lift, normalised, pool, pool_labels, summary_graph
from tests.summaries import dense


def test_the_summary_graph_of_g10():
    adjacency, group = summary_graph(dense.g10())
    order = group[[0, 3, 7]]
    assert adjacency.toarray()[order][:, order].tolist() == [[0, 6, 0], [6, 0, 9], [0, 9, 0]]


@given(dense.summaries())
def test_pooling_propagating_and_lifting_is_propagating_in_the_reconstruction(summary):
    adjacency, group = summary_graph(summary)
    membership, identity = np.eye(len(summary.items))[group], np.eye(len(group))
    assert adjacency.toarray() == approx(membership.T @ dense.adjacency_of(summary) @ membership)
    through_summary = lift(summary, normalised(adjacency) @ pool(summary, identity))
    assert through_summary == approx(dense.normalised(dense.dense(summary, "degree")))


@given(dense.summaries())
def test_pooling_undoes_lifting(summary):
    outputs = np.arange(len(summary.items)) + 1.0
    for weighting in ("degree", "mean"):
        assert pool(summary, lift(summary, outputs, weighting), weighting) == approx(outputs)
    assert lift(summary, outputs, "mean") == approx(outputs[summary.group])


def test_sparse_features_stay_sparse_and_wrong_shapes_are_refused():
    summary = dense.g5()
    assert pool(summary, sp.eye_array(5)).toarray() == approx(pool(summary, np.eye(5)))
    with pytest.raises(UserError, match="each node: 5 rows"):
        pool(summary, np.eye(4))
    with pytest.raises(UserError, match="each supernode: 2 rows"):
        lift(summary, np.eye(5))


def test_only_training_nodes_vote():
    summary = dense.g10()
    groups, labels = pool_labels(summary, np.array([0, 1, 2, 3, 4]), np.array(list("abbdc")))
    assert dict(zip(groups, labels, strict=True)) == {summary.group[0]: "b", summary.group[3]: "c"}


def test_the_example_learns_on_its_sample(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["learn_on_summary.py"])
    script = Path(__file__).parents[2] / "examples" / "learn_on_summary.py"
    runpy.run_path(str(script), run_name="__main__")
    printed = capsys.readouterr().out
    accuracies = [float(value) for value in re.findall(r"accuracy ([\d.]+)", printed)]
    baseline = float(re.search(r"label: (0\.\d+)", printed)[1])
    assert len(accuracies) == 3
    assert min(accuracies) > baseline + 0.1
