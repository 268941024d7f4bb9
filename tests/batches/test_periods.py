import numpy as np
import pytest

import explorer
from explorer import UserError
from explorer.batches.options import Length
from explorer.batches.periods import periods_of
from explorer.graph.conditions import rows_within
from explorer.readers.options import Narrowing


@pytest.fixture
def cut(write):
    def periods(times, every, time_unit=None, **narrowing):
        text = "source,target,time\n" + "".join(f"a{i},b,{t}\n" for i, t in enumerate(times))
        graph = explorer.load(write(text, "log.csv"), time="time", time_unit=time_unit)
        return graph.rows, *periods_of(graph, Length.parse(every), Narrowing(**narrowing))

    return periods


@pytest.mark.parametrize("zone", ["", "+05:30", "-08:00"])
@pytest.mark.parametrize("start", ["1969-12-25", "2023-12-20"])
def test_every_row_is_in_exactly_one_period(cut, zone, start):
    edges = np.datetime64(start, "ns") + np.array([0, 5, 7, 12, 45], "m8[D]")
    times = [f"{t - np.timedelta64(ns, 'ns')}{zone}" for t in edges for ns in (0, 300, 10**9)]
    for every in ["45min", "6h", "day", "3 days", "week", "month", "year"]:
        rows, periods, _ = cut(times, every)
        masks = np.array([rows_within(rows, period.since, period.until) for period in periods])
        assert (masks.sum(0) == 1).all() and masks.any(1).all(), every
        assert len({period.name for period in periods}) == len(periods)


def test_periods_follow_the_calendar_in_the_files_zone(cut):
    times = ["2024-02-29T23:30+02:00", "2024-03-01T00:30+02:00", "2024-05-05T12:00+02:00", ""]
    _, months, remark = cut(times, "month")
    assert months[0] == ("2024-02", "February 2024", "2024-02-01", "2024-02-29")
    assert [period.name for period in months] == ["2024-02", "2024-03", "2024-05"]
    assert remark == "In no period: 1 row without a time."
    weeks = [period.title for period in cut(times, "week")[1]]
    assert weeks == ["26 February to 3 March 2024", "29 April to 5 May 2024"]
    quarters = [(period.title, period.until) for period in cut(times, "quarter")[1]]
    assert quarters == [
        ("January to March 2024", "2024-03-31"),
        ("April to June 2024", "2024-06-30"),
    ]


def test_the_users_own_span_cuts_the_first_and_last(cut):
    times = [f"2024-{month:02}-{day}" for month in (1, 2, 3, 4) for day in (10, 20)]
    _, periods, _ = cut(times, "month", since="2024-02-15", until="2024-03-12")
    assert [p[2:] for p in periods] == [("2024-02-15", "2024-02-29"), ("2024-03-01", "2024-03-12")]


def test_steps(cut):
    _, periods, _ = cut([-3, 0, 9, 10, 19.5], "10")
    assert [p[2:] for p in periods] == [("-10", "-1"), ("0", "9"), ("10", "19.5")]
    _, periods, _ = cut([5, 86399, 86400], "day", "seconds")
    assert [p.title for p in periods] == ["day 1", "day 2"]


@pytest.mark.parametrize(
    ("times", "every", "message"),
    [
        ([1, 2], "day", "step numbers"),
        ([1, 2], "month", "no months"),
        (["2024-01-01"] * 2, "7", "a unit"),
        (["2024-01-01"] * 2, "99999 years", "9999"),
        ([1, 2], "0", "cannot be"),
        ([1, 2], "5m", "cannot be"),
        (range(10_001), "1", "10,001 such periods"),
    ],
)
def test_a_length_that_does_not_suit_is_refused(cut, times, every, message):
    with pytest.raises(UserError, match=message):
        cut(times, every)
