import os
import subprocess
import sys
import threading

import numba
import numpy as np
import pytest

from explorer.algorithms.prefetch import prefetch
from explorer.compiled import borrowing_kernel, kernel, map_on_threads, parallel_map, row_spans


def test_a_borrowing_kernel_runs_without_numbas_reference_counts():
    """It rests on numba's private flag `_nrt`. Only with that in force can no array be made."""

    def counting(values):
        return np.zeros(len(values)).size

    def borrowing(values):
        return np.zeros(len(values)).size

    def first(values):
        return values[0]

    assert kernel(counting)(np.ones(3)) == 3
    assert borrowing_kernel(first)(np.ones(3)) == 1
    with pytest.raises(numba.TypingError):
        borrowing_kernel(borrowing)(np.ones(3))


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="`make test` turns the checks on")
@pytest.mark.parametrize("compiled", [kernel, borrowing_kernel])
def test_any_test_would_see_a_kernel_read_out_of_bounds(compiled):
    def past_the_end(values):
        return values[len(values)]

    past_the_end.__qualname__ += compiled.__name__
    with pytest.raises(IndexError):
        compiled(past_the_end)(np.zeros(3))


def test_a_cached_kernel_follows_a_change_in_a_kernel_that_it_calls(tmp_path):
    """It rests on numba's naming its cache files after `__qualname__`."""
    start = "from explorer.compiled import kernel\n"
    outer = "from inner import value\n@kernel\ndef twice(): return 2 * value()"
    (tmp_path / "outer.py").write_text(start + outer)
    command = [sys.executable, "-B", "-c", "import outer; print(outer.twice())"]
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    for value in (1, 20):
        (tmp_path / "inner.py").write_text(f"{start}@kernel\ndef value(): return {value}")
        assert (
            int(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": paths}))
            == 2 * value
        )


def test_kernels_call_a_copy_that_python_does_not():
    """It rests on numba's private `_numba_type_`."""

    @kernel
    def halved(value):
        return value / 2

    assert numba.njit(lambda: halved(3))() == 1.5
    assert (len(halved.for_kernels.signatures), len(halved.signatures)) == (1, 0)
    assert halved(5) == 2.5


def test_prefetch_compiles_to_its_instruction_and_takes_any_index():
    """It is written with `numba.core.cgutils`, which is not public either."""

    @numba.njit
    def first(values):
        prefetch(values, 10**12)
        return values[0]

    assert first(np.ones(3)) == 1
    assert "llvm.prefetch" in first.inspect_llvm(first.signatures[0])


def test_tasks_run_side_by_side_and_may_nest(monkeypatch):
    monkeypatch.setattr("explorer.compiled.thread_count", lambda: 2)
    meeting = threading.Barrier(2, timeout=20)

    def outer(thread, task):
        meeting.wait()
        return thread, parallel_map(lambda inner: task + inner, range(3))

    threads, results = zip(*map_on_threads(outer, [10, 20]), strict=True)
    assert sorted(threads) == [0, 1]
    assert results == ([10, 11, 12], [20, 21, 22])
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda task: 1 / task, [3, 2, 1, 0])


@pytest.mark.parametrize("lengths", [[], [0, 0], [9], [1, 20, 0, 1], [2] * 9, [1, 1, 30]])
def test_spans_hold_every_row_once(lengths):
    spans = row_spans(np.cumsum([0, *lengths]), 4)
    assert [row for span in spans for row in range(*span)] == list(range(len(lengths)))
    assert len(spans) == 1 or all(first < last for first, last in spans)
