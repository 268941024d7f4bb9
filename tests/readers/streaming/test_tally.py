"""The kernels, against dictionaries and exact fractions."""

from collections import defaultdict
from fractions import Fraction

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from explorer.readers.streaming.names import UNKNOWN, Names
from explorer.readers.streaming.records import EACH_WEIGHT, coarsen, records_of, weights_of
from explorer.readers.streaming.tally import Tally

CELLS = st.one_of(st.text("07a é-", max_size=3), st.integers(0, 10**20).map(str))
WEIGHTS = st.one_of(st.floats(-1e300, 1e300), st.floats(-100, 100), st.just(np.nan))


@given(st.lists(st.lists(CELLS)))
def test_names_give_each_text_one_number_and_back(parts):
    names, cells = Names(), [cell for part in parts for cell in part]
    codes = [code for part in parts for code in names.codes(pa.array(["x", *part])[1:])]
    assert len(set(zip(cells, codes, strict=True))) == len(set(cells)) == len(set(codes))
    assert names.column(np.array(codes, np.int64)).to_pylist() == cells
    assert names.codes(pa.array(["new", "12"]), adds=False).tolist() == [UNKNOWN, 12]


def test_a_tally_grows_and_keeps_the_order_of_first_coming():
    keys = np.random.default_rng(0).integers(-200, 200, (100_000, 2))
    tally, expected = Tally(2, 3), defaultdict(int)
    places = tally.add(np.column_stack([keys, np.ones(len(keys), int)]))
    for key in keys.tolist():
        expected[tuple(key)] += 1
    assert tally.records.tolist() == [[*key, count] for key, count in expected.items()]
    assert (tally.records[places, :2] == keys).all() and (tally.find(keys) == places).all()
    assert tally.find(np.array([[999, 0]])).tolist() == [-1]


@given(st.lists(WEIGHTS, min_size=1), st.randoms())
def test_sums_are_exact_in_any_order(weights, random):
    def sums(weights):
        records = records_of([np.zeros(len(weights))], None, np.array(weights), slice(None))
        coarsen(records, 1, EACH_WEIGHT, 60.0, 0.0)
        tally = Tally(3, 6)
        places = tally.add(records)
        return places, weights_of(tally.records, 1, 60.0)

    places, found = sums(weights)
    for place, total in enumerate(found):
        own = np.array(weights)[places == place]
        if np.isnan(total):
            assert np.isnan(own).all()
        else:
            assert (own < 0).all() or (own >= 0).all()
            assert abs(total - float(sum(map(Fraction, own)))) <= abs(np.spacing(total))
    shuffled = sums(random.sample(weights, len(weights)))[1]
    assert np.array_equal(np.sort(found), np.sort(shuffled), equal_nan=True)
