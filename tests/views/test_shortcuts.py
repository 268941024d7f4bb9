"""What is done in a quicker way than the obvious one gives the same."""

import csv
import gc
import io
from dataclasses import replace

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse as sp

import explorer
from explorer.answers import keep_for
from explorer.columns.formulas import guarded
from explorer.phrases import whole_names
from explorer.summaries.belonging import leading
from explorer.views import naming
from explorer.views.drawing.hairball import are_linked, edges_among
from explorer.views.drawing.scene import Glyph
from explorer.views.exports.table_files import csv_file


@pytest.fixture(scope="module")
def summary():
    return explorer.summarize(nx.powerlaw_cluster_graph(400, 4, 0.7, seed=1), "vog")


def test_the_leading_members_are_those_that_a_sort_gives(summary):
    parts = [part for item in range(len(summary.items)) for part in summary.items.parts(item)]
    fame = summary.graph.degrees % 7
    ranked = [sorted(part, key=lambda node: (-fame[node], node)) for part in parts]
    members = summary.items.members
    found = leading(1.0 * fame[members], members, np.array([0, *map(len, parts), 0]), 3)
    assert found.tolist() == [node for part in ranked for node in part[:3]]


def test_a_block_of_a_few_nodes_is_scipys(summary):
    nodes = np.random.default_rng(0).integers(0, 80, 60)
    block = summary.graph.adjacency[nodes][:, nodes]
    assert (are_linked(summary.graph, nodes, nodes) == block.toarray()).all()
    pairs = np.column_stack(sp.triu(block, 1).tocoo().coords)
    assert sorted(edges_among(summary.graph, nodes).tolist()) == sorted(pairs.tolist())


def test_the_cores_of_all_items_are_those_of_each(summary):
    each = np.concatenate([summary.core_of(item) for item in range(len(summary.items))])
    assert not each.all()
    assert (summary.in_core == each).all()


@pytest.mark.parametrize(
    "odd", ["b", "é %s", "", None, 7, "a,b", 'a"b', "a\n", "a\rb", "=1", " @a", "-5", "'+a"]
)
def test_a_table_is_written_as_the_csv_module_writes_it(odd):
    rows, expected = [["n", "text"], [1, "a"], [True, odd]], io.StringIO()
    csv.writer(expected).writerows([n, guarded(t) if isinstance(t, str) else t] for n, t in rows)
    assert csv_file({"n": [1, True], "text": ["a", odd]}) == "\ufeff" + expected.getvalue()
    coded = pa.DictionaryArray.from_arrays([0, 0], [odd])
    columns = {"n": pa.array([1, -2]), "is": pa.array([True, False]), "text": coded}
    assert csv_file(columns) == csv_file({"n": [1, -2], "is": [True, False], "text": [odd, odd]})


def test_a_kept_name_is_still_whole_in_print():
    summary = explorer.summarize(nx.star_graph(["hub " * 20 + "end", *map(str, range(30))]))
    keep_for(summary, [0])
    assert "end" not in naming.describe(summary, 0) + naming.short_label(summary, 0)
    with whole_names():
        assert "end" in naming.describe(summary, 0)
        assert "end" in naming.short_label(summary, 0)


def test_a_changed_glyph_is_a_copy():
    glyph = Glyph("a", "node", 1.0, "A", "")
    assert glyph.but(x=2.0) == replace(glyph, x=2.0) != glyph


def test_saving_leaves_the_garbage_collector_as_it_was(summary, tmp_path):
    before = gc.get_threshold()
    summary.save(tmp_path / "list.csv")
    with pytest.raises(explorer.UserError):
        summary.save(tmp_path / "list.unknown")
    assert gc.get_threshold() == before
