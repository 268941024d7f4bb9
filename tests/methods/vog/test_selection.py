import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.methods.vog.selection import best_first, greedy_n_forget
from explorer.methods.vog.thorough import Search
from explorer.progress import silent
from explorer.summaries.items import Items
from explorer.summaries.structures import StructureSummary
from tests.methods.vog.shapes import one_of_each
from tests.summaries import structure_oracle as oracle
from tests.support import small_graphs


@given(small_graphs(), st.integers(0, 999))
def test_greedy_n_forget_keeps_what_does_not_lengthen(graph, seed):
    real = oracle.listed(Search(graph, 0.5, seed).attempt(silent))
    candidates = oracle.listed(oracle.random_items(graph.node_count, seed)) + real + real
    kept = []
    for candidate in candidates:
        if oracle.total_bits(graph, [*kept, candidate]) <= oracle.total_bits(graph, kept):
            kept.append(candidate)
    assert oracle.listed(greedy_n_forget(graph, Items.from_parts(candidates))) == kept


def test_best_first_takes_the_greatest_saving_each_time():
    graph, _ = one_of_each()

    def total_bits(structures):
        return StructureSummary.of(graph, Items.from_parts(structures)).metrics["total_bits"]

    left = oracle.listed(Search(graph, 0.5, 0).attempt(silent))
    ranked = oracle.listed(best_first(graph, Items.from_parts(left + left)))
    assert len(ranked) == 6
    for rank, chosen in enumerate(ranked):
        least = min(total_bits([*ranked[:rank], other]) for other in left)
        assert total_bits([*ranked[:rank], chosen]) == pytest.approx(least)


@given(small_graphs(), st.integers(0, 999))
def test_keeping_all_only_reorders(graph, seed):
    candidates = oracle.random_items(graph.node_count, seed)
    ranked = best_first(graph, candidates, keep_all=True)
    assert sorted(oracle.listed(ranked)) == sorted(oracle.listed(candidates))
