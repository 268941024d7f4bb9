"""A text in many blocks reads as it does in one, and typed columns as their text does."""

import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import explorer
from explorer.errors import UserError
from explorer.readers.load import read
from tests.readers.samples import FILES


def lines(pattern, start=0, stop=30):
    rows = [(1 + n % 7, 2 + n * 5 % 11, n) for n in range(start, stop)]
    return "".join(pattern.format(u=u, v=v, n=n) + "\n" for u, v, n in rows)


def around(middle, pattern="{u},{v}", header="from,to\n"):
    return header + lines(pattern) + middle + lines(pattern, 30, 60)


TEXTS = {
    "bare": around("", "{u}\t{v}", ""),
    "comments above": around("", "{u}  {v}", "# Undirected\n" + "# and so on\n" * 9),
    "gaps": around("# a comment\n\nfrom,to\n4,\n5,6,7\n") + "\n" * 99,
    "slipped row": around("1,2,x\n3,4,5,6\n", header="") + lines("{u},{v}") * 2,
    "one weight": around("1,2,0.5\n", header=""),
    "many blank lines": around("\n" * 99),
    "padded number": around("007,3\n"),
    "long numbers": around(f"{10**12},3\n{10**19},4\n"),
    "wide numbers": around(f"{10**12},3\n"),
    "a name": around("Ann,-3\n'=x, 4\n"),
    "windows": "\ufeff" + around("").replace("\n", "\r\n"),
    "late accent": around("é,3\n").encode("cp1252"),
    "late zero byte": around("\0,3\n"),
    "gzip": gzip.compress(around("é,3\n").encode()),
    "broken cell": around('"a' + "\nb" * 40 + '",3\n4,\n'),
    "broken cells": around("4,\n", '{u},{v},"a\nb ""{n}"" c\nd"', "from,to,memo\n"),
    "loose quotes": around('"Al" Y, "B"\n'),
    "open quote": around('"Al,3\n'),
    "arrows": around("", "{u} -> {v}", ""),
    "two kinds": around("", header="user,film\n"),
    "no weight": around("1,2,\n", "{u},{v},{n}", "from,to,weight\n"),
    "odd weight": around("1,2,x\n", "{u},{v},{n}", "from,to,weight\n"),
    "decimal commas": around("1;2;1,5\n", "{u};{v};{n}", "from;to;weight\n"),
    "clock": around("", "{u},{v},17000000{n:02},{u}", "from,to,time,type\n"),
    "days": around("1,2,20241399\n", "{u},{v},202401{v:02}", "from,to,date\n"),
    "dates": around("", "a{u},a{v},2024-01-{v:02} 10:{n:02}:01.5", "from,to,when\n"),
    "neighbours": "".join(f"{n} " + "1 2 3 4"[: n % 4 * 2 + 1] + "\n" for n in range(1, 40)),
    "metis": "% ring\n30 30\n"
    + "".join(f"{n % 30 + 1} {(n - 2) % 30 + 1}\n" for n in range(1, 31)),
    "matrix": "".join(",".join(str(i * j % 3) for j in range(9)) + "\n" for i in range(9)),
    "graphml": FILES["g.graphml"],
}


def outcome(source, **options):
    try:
        graph, report = read(source, options)
    except UserError as error:
        return str(error)
    rows = graph.rows
    cells = rows.table_of(np.arange(len(rows.source))[::-1]).to_pydict()
    return graph.sha256, report.model_dump(), cells, rows.utc_offset


@pytest.mark.parametrize("name", TEXTS)
def test_blocks_change_nothing(write, shorten_blocks, name):
    path = write(TEXTS[name])
    whole = outcome(path)
    shorten_blocks()
    assert outcome(path) == whole


@pytest.mark.parametrize(
    "options",
    [
        {"max_edges": 9},
        {"target": "to,cc"},
        {"two_mode": True},
        {"list_separator": ";"},
        {"rows_where": "cc>20 and to!=4", "k_core": 1},
        {"skip_lines": 25},
    ],
)
def test_blocks_change_nothing_under_options(write, shorten_blocks, options):
    path = write(around("1,2;3,-\n", "{u},{v},{n}", "from,to,cc\n"))
    whole = outcome(path, **options)
    shorten_blocks()
    assert outcome(path, **options) == whole


@pytest.mark.parametrize("third", ["0{n}", '"a\n{n}"'])
def test_a_long_text_keeps_integers_as_integers(load, shorten_blocks, third):
    shorten_blocks()
    table = load(around("# a comment\n", "{u},{v}," + third, "from,to,code\n")).graph.rows.table
    assert table.schema.types == [pa.int32(), pa.int32(), pa.string()]
    assert max(map(len, table["code"].chunks)) < 10


def typed_log(**changes):
    rng = np.random.default_rng(0)
    gaps = np.arange(40) % 13 == 5
    columns = {
        "from": pa.array(rng.integers(9, size=40), mask=np.arange(40) == 17),
        "to": rng.integers(9, size=40).astype(np.uint8),
        "amount": pa.array(rng.integers(999, size=40) / 10, mask=gaps),
        "when": pa.array(rng.integers(16e17, 17e17, 40), pa.timestamp("ns"), mask=gaps),
        "type": pa.DictionaryArray.from_arrays(
            pa.array(rng.integers(1, 4, 40), pa.int8(), mask=gaps), ["unused", "b", " b", "a"]
        ),
    }
    return pa.table(columns | {name: change(columns) for name, change in changes.items()})


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"amount": lambda c: c["amount"].cast(pa.float32())},
        {"from": lambda c: c["from"].cast(pa.float64()), "to": lambda c: c["to"] * 10**9.0},
        {"to": lambda c: pa.array(c["to"].astype(int) - 3).dictionary_encode()},
        {"to": lambda c: pa.array(c["to"].astype(str)).dictionary_encode()},
        {"when": lambda c: c["when"].cast(pa.timestamp("ms", "Asia/Kolkata"), safe=False)},
        {"when": lambda c: c["when"].cast(pa.timestamp("us", "Europe/Berlin"), safe=False)},
        {"when": lambda c: pa.array(-(10**8) * np.arange(40) - 123, pa.timestamp("ms", "UTC"))},
        {"when": lambda c: c["when"].cast(pa.date32(), safe=False)},
        {"when": lambda c: c["when"].cast(pa.int64())},
    ],
)
def test_parquet_gives_the_graph_that_csv_does(write, shorten_blocks, changes):
    table, text, binary = typed_log(**changes), io.BytesIO(), io.BytesIO()
    pq.write_table(table, binary, row_group_size=15)
    if pa.types.is_floating(table["to"].type):  # Arrow would write 1e+10
        table = table.set_column(1, "to", table["to"].cast(pa.int64()))
    pyarrow.csv.write_csv(table, text)
    options = {"time": "when", "rows_where": "type!=a and amount>9"}
    digest, _, *rest = outcome(write(text.getvalue()), **options)
    shorten_blocks()
    for source in (write(binary.getvalue()), table):
        own_digest, _, *own = outcome(source, **options)
        assert (own_digest, own) == (digest, rest)


def test_typed_columns_stay_typed(write):
    pq.write_table(table := typed_log(), path := write(b""))
    for source in (path, table):
        kinds = explorer.load(source).rows.table.schema.types
        assert kinds == [*table.schema.types[:-1], pa.dictionary(pa.int32(), pa.string())]


def test_an_earlier_file_keeps_the_types_that_both_have(write):
    pq.write_table(typed_log(amount=lambda _: np.arange(40)), path := write(b""))
    table = explorer.load(typed_log(), before=path).rows.table
    assert (table["from"].type, table["amount"].type) == (pa.int64(), pa.string())
    assert table["amount"][:3].to_pylist() == ["0", "1", "2"]


def test_a_graph_shares_no_memory_with_its_frame_or_array():
    frame = pd.DataFrame({"from": [3, 2], "to": [1, 1], "weight": [1.5, 2.5]})
    array = np.asfortranarray(frame.to_numpy(np.int32), np.int32).copy("F")
    graphs = explorer.load(frame), explorer.load(array)
    assert array[:, 0].tolist() == frame["from"].tolist() == [3, 2]
    frame.iloc[0] = array[0] = 9
    assert [graph.rows.table.column(0).to_pylist() for graph in graphs] == [[3, 2]] * 2


def test_one_slipped_row_leaves_a_bare_list_bare(load, shorten_blocks):
    shorten_blocks()
    graph, report = load(around("1,2,x\n", header=""))
    assert [skipped.lines for skipped in report.skipped] == [[31]]
    assert graph.rows.table.column_names == ["column 1", "column 2"]
    assert np.shares_memory(graph.rows.source, graph.links.source)


def test_a_huge_weight_is_a_weight():
    network = explorer.load([("a", "b", 1e200), ("b", "c", 2e200)]).to_networkx()
    assert explorer.load(network).links.weight.tolist() == [1e200, 2e200]
