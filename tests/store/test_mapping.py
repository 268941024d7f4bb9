"""Large entries of a record are mapped, and all else is as if they had been read."""

import mmap
import tracemalloc

import numpy as np
import pyarrow as pa
import pytest

from explorer.errors import UserError
from explorer.store import archives, records
from tests.store.stock import TIMED, opened, plain, recipe_on, saved, summarized

pytestmark = pytest.mark.skipif(np.isinf(archives.MAPPED_FROM), reason="nothing is mapped here")


def is_mapped(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(getattr(array, "obj", None), mmap.mmap)


def test_a_large_record_is_written_and_opened_without_a_copy(tmp_path):
    numbers, path = np.arange(8_000_000), tmp_path / "record.npz"
    values = {"odd": np.ones(3, np.uint8), "numbers": numbers, "turned": numbers.reshape(2, -1).T}
    values["names"] = pa.array(numbers[:500_000]).cast(pa.string())
    tracemalloc.start()
    with path.open("wb") as file:
        records.write_values(file, {}, values)
    assert tracemalloc.get_traced_memory()[1] < numbers.nbytes * 0.6
    tracemalloc.stop()
    before, read = pa.total_allocated_bytes(), records.read_values(path)
    assert pa.total_allocated_bytes() <= before
    assert plain(read) == plain(values)
    assert np.array_equal(np.load(path)["1"], numbers)
    own = read["numbers"]
    assert is_mapped(own)
    assert own.flags.writeable  # or numba would compile every kernel again
    assert own.flags.aligned
    own[0] = 7
    assert records.read_values(path)["numbers"][0] == 0
    path.unlink()
    assert own[-1] == numbers[-1]


def test_mapped_work_is_the_same_work(store, stores, tmp_path, monkeypatch):
    key = summarized(store, recipe=recipe_on(store, TIMED))
    read = store.summary(key)
    monkeypatch.setattr(archives, "MAPPED_FROM", 0)
    mapped, other = store.summary(key), stores("bo")
    assert all(map(is_mapped, (mapped.graph.indices, mapped.graph.rows.time, mapped.edge_owner)))
    assert plain(mapped) == plain(read)
    assert mapped.rows(0).equals(read.rows(0))
    imported = other.summary(opened(other, saved(store, tmp_path / "work.graphwork", key)))
    assert plain(imported) == plain(read)


def test_a_search_gets_lists_of_its_own_from_a_file_that_is_checked(store, monkeypatch):
    key = store.summary_entry(summarized(store, recipe=recipe_on(store, TIMED))).graph
    monkeypatch.setattr(archives, "MAPPED_FROM", 0)
    graph, path = store.graph(key, for_search=True), store.path("graphs", key)
    assert (is_mapped(graph.indices), is_mapped(graph.links.source)) == (False, True)
    times = graph.rows.time.tobytes()
    path.write_bytes(path.read_bytes().replace(times, times[::-1]))
    for check in (lambda: store.graph(key, for_search=True), lambda: records.check_sizes(path)):
        with pytest.raises(UserError, match="damaged"):
            check()
