from collections import Counter
from datetime import UTC, datetime

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import explorer
from explorer import UserError
from explorer.readers.load import read
from tests.readers.samples import FILES, attribute, pairs, weights

LOG = """sender,receiver,amount,date,channel
Ann,Bob,10.50,2024-01-01 09:00,wire
Bob,Ann,-2,2024-01-02 10:00,card
Ann,Bob,4,2024-01-31 23:30,card
Cy,Dee,,2024-02-01 00:00,wire
Dee,Dee,1,2024-02-30 00:00,Trinidad and Tobago
Bob,Cy,7,2025-01-01 12:00,wire
"""
ENDS = st.sampled_from("abcde")


def records(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_rows_keep_their_cells_and_roles(load):
    graph, report = load(LOG)
    rows = graph.rows
    assert records(rows.table) == [tuple(line.split(",")) for line in LOG.splitlines()[1:]]
    assert rows.columns == report.columns
    assert list(rows.columns.values()) == ["sender", "receiver", "amount", "date"]
    assert (rows.time_kind, rows.time[0]) == (
        "dates",
        datetime(2024, 1, 1, 9, tzinfo=UTC).timestamp(),
    )
    assert (np.isnan(rows.time).nonzero()[0], np.isnan(rows.weight).nonzero()[0]) == ([4], [3])
    assert "1 row with an impossible time, such as '2024-02-30 00:00' at line 6" in str(
        report.notes
    )


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(ENDS, ENDS), min_size=1, max_size=12),
    st.sets(ENDS),
    st.booleans(),
    st.sampled_from([None, "directed", "undirected"]),
)
def test_look_ups_and_parts_match_a_scan(load, edges, some, plain, direction):
    lines = [edge if plain else (*edge, f"x{n}") for n, edge in enumerate(edges)]
    text = "\n".join(map(",".join, [("from", "to", "note")[: len(lines[0])], *lines]))
    graph = load(text, direction=direction).graph
    some = some & set(graph.ids.to_pylist())
    rows, nodes = graph.rows, graph.index_of(some)

    def found(entries, rows=rows):
        return Counter(records(rows.table_of(entries)))

    inside = Counter(line for line in lines if set(line[:2]) <= some)
    scanned = rows.among(nodes).tolist(), rows.touching(nodes).tolist()
    assert (rows.index.among(nodes, nodes).tolist(), rows.index.touching(nodes).tolist()) == scanned
    assert found(rows.among(nodes)) == inside
    for node in nodes:
        name = graph.ids_of([node])[0]
        assert found(rows.of_node(node)) == Counter(line for line in lines if name in line)
    for number, edge in enumerate(graph.edges):
        wanted = Counter(line for line in lines if set(line[:2]) == set(graph.ids_of(edge)))
        assert found(rows.between(edge[:1], edge[1:])) == wanted
        part = graph.part("", edges=np.array([number]))
        assert found(np.arange(len(part.rows)), part.rows) == wanted
    part = graph.part("", nodes)
    assert found(np.arange(len(part.rows)), part.rows) == inside
    assert part.ids_of(part.rows.source) == part.rows.text("from").to_pylist()


def test_the_rows_of_bare_pairs_take_no_memory_of_their_own(load):
    graph = load("2 1\n1 2\n3 3\n1 2").graph
    assert np.shares_memory(graph.rows.source, graph.links.source)
    assert (
        graph.rows.table.column(0).chunk(0).indices.buffers()[1].address
        == graph.rows.source.ctypes.data
    )
    assert (len(graph.rows), len(graph.links)) == (4, 2)


@pytest.mark.parametrize("name", FILES)
def test_every_format_has_rows(load, name):
    rows = load(FILES[name], name).graph.rows
    assert rows.numbers(rows.text(rows.columns["weight"])).values.tolist() == rows.weight.tolist()
    assert sorted(rows.weight) == [1.5, 2, 3, 4]


def test_objects_keep_their_attributes_and_times():
    frame = pd.DataFrame(
        {"source": [1], "target": [2], "when": pd.to_datetime(["2024-01-01T01:00+01:00"])}
    )
    network = nx.from_pandas_edgelist(frame, edge_attr=True)
    for source in (frame, network, explorer.load(frame)):
        rows = explorer.load(source).rows
        assert (rows.time.tolist(), rows.utc_offset) == ([1704067200], 3600)


def test_the_digest_covers_times_but_not_their_order(load):
    head, *lines = LOG.splitlines()
    graph, later = load(LOG).graph, load(LOG.replace("2025", "2026")).graph
    assert graph.sha256 == load("\n".join([head, *lines[::-1]])).graph.sha256 != later.sha256
    assert graph.untimed_sha256 == later.untimed_sha256 == load(LOG, time="none").graph.sha256


@pytest.mark.parametrize(
    ("options", "amounts"),
    [
        ({"rows_where": "amount<0"}, ["-2"]),
        ({"rows_where": "amount=10.5"}, ["10.50"]),
        ({"rows_where": "amount!=4"}, ["10.50", "-2", "1", "7"]),
        ({"rows_where": ["Channel=WIRE", "amount>=7"]}, ["10.50", "7"]),
        ({"rows_where": "channel!=Trinidad and Tobago and sender=Bob"}, ["-2", "7"]),
        ({"rows_where": "date>2024-01"}, ["", "7"]),
        ({"since": "2024-01-02 10:00", "until": "2024-01-31"}, ["-2", "4"]),
        ({"since": 1704189600, "until": datetime(2024, 1, 31)}, ["-2"]),
        ({"since": "1 Feb 2024", "until": 2024}, [""]),
        ({"min_weight": 0}, ["10.50", "-2", "4", "7"]),
    ],
)
def test_rows_are_narrowed(load, options, amounts):
    assert load(LOG, **options).graph.rows.text("amount").to_pylist() == amounts


def test_narrowed_rows_give_the_graph_of_a_file_with_only_them(load):
    graph, report = load(LOG, rows_where="channel=card")
    only = "\n".join(line for line in LOG.splitlines() if "wire" not in line and "Dee" not in line)
    assert graph.sha256 == load(only).graph.sha256
    assert report.narrowing[0].endswith("leaves 2 nodes and 1 edge, from 2 rows.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows_where": "fee>1"}, "no column 'fee'.*'amount'"),
        ({"rows_where": "channel>1"}, "holds text"),
        ({"rows_where": "channel=post"}, "No row has 'post'.*'wire'"),
        ({"rows_where": "amount>99"}, "leaves no edge"),
        ({"since": "soon"}, "no time of these rows"),
        ({"since": "01/02/2024"}, "ambiguous"),
        ({"since": "2024", "time": "none"}, "no times.*'time'"),
        ({"time": "channel"}, "holds no times"),
        ({"label": "name"}, "no attribute 'name'"),
    ],
)
def test_bad_choices(load, options, message):
    with pytest.raises(UserError, match=message):
        load(LOG, **options)


def test_a_period_is_in_the_zone_of_the_file(load):
    text = "from,to,time\na,b,2024-01-01T00:30+02:00\nb,c,2024-01-02T00:30+02:00"
    assert pairs(load(text, since="2024-01-01", until="2024-01-01").graph) == {("a", "b")}


def test_a_missing_weight_adds_nothing_towards_a_threshold(load):
    text = "from,to,weight\na,b,2\na,b,\nb,c,3\nc,d,"
    assert pairs(load(text, min_weight=3).graph) == {("b", "c")}
    assert ("c", "d") not in pairs(load(text, min_weight=1).graph)


def test_pairs_given_both_ways_weigh_once(load):
    text = "from,to,weight,note\na,b,2,x\nb,a,2,y\nb,c,3,x\nc,b,3,x\n"
    wanted = {("a", "b"): 2, ("b", "c"): 3}
    assert weights(load(text, direction="undirected").graph) == wanted
    assert weights(load(text, direction="undirected", rows_where="note=x").graph) == wanted
    assert weights(load(text + "a,b,1,z", direction="undirected").graph)["a", "b"] == 5


def test_several_targets(load):
    text = "sample,domain,hash,size\ns1,d1,h1,5\ns2,d1,-,6\ns3,,,7\n"
    graph, report = load(text, source="sample", target="domain,hash", weight="size")
    assert weights(graph) == {("s1", "d1"): 5, ("s1", "h1"): 5, ("s2", "d1"): 6}
    assert attribute(graph, "mode") == {
        "d1": "domain",
        "h1": "hash",
        "s1": "sample",
        "s2": "sample",
    }
    assert (report.rows, report.skipped[0].lines) == (2, [4])
    first = graph.rows.table_of(graph.rows.of_node(graph.index_of(["s1"])[0]))
    assert records(first) == [("s1", "d1", "h1", "5")]
    part = read(graph, {"rows_where": "size>5"}).graph
    assert (pairs(part), len(part.rows)) == ({("s2", "d1")}, 1)


def test_a_name_in_several_columns_is_one_node_only_on_request(load):
    text, ends = "from,to,cc\na,b,c\nb,a,", {"source": "from", "target": ["to", "cc"]}
    assert ("from:a", "cc:c") in pairs(load(text, **ends).graph)
    assert pairs(load(text, **ends, two_mode=False).graph) == {("a", "b"), ("a", "c"), ("b", "a")}


def test_label(load, write):
    table = write("id,name,town\nAnn,A,Rome\nBob,B,Rome", "n.csv")
    graph = load(LOG, nodes=table, label="Town").graph
    assert (graph.names_of([0, 1, 2]), list(graph.attributes)) == (["Rome", "Rome", "Cy"], ["name"])
