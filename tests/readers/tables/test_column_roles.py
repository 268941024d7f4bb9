"""Tables as people export them. Each is decided, or asked about with the right suggestion."""

import pytest

from explorer.errors import ReadingQuestion
from explorer.readers.preview import preview
from tests.readers.samples import pairs, weights
from tests.readers.tables.made_up import table


def roles(report):
    wanted = ("source", "target", "weight", "type", "time")
    return " ".join(report.columns.get(role, "-").removeprefix("column ") for role in wanted)


@pytest.mark.parametrize(
    ("header", "kinds", "wanted"),
    [
        ("date,from,to,subject", "date person person thing", "from to - - date"),
        ("sender,recipient,subject", "person person thing", "sender recipient - - -"),
        (
            "ts,src_ip,src_port,dst_ip,dst_port",
            "unix inside wide outside wide",
            "src_ip dst_ip - - ts",
        ),
        (
            "step,type,amount,nameOrig,balanceOrig,nameDest,balanceDest",
            "small class money hash money hash money",
            "nameOrig nameDest amount type step",
        ),
        (
            "start_time,from_stop_id,from_stop_name,to_stop_id,to_stop_name",
            "date number thing number thing",
            "from_stop_id to_stop_id - - start_time",
        ),
        (
            "Date,Time,Caller,Callee,Duration",
            "date clock far far wide",
            "Caller Callee Duration - Date,Time",
        ),
        ("source,target,travel_time,p_value", "thing thing wide money", "source target - - -"),
        ("source,target,port", "inside inside wide", "source target - - -"),
        ("source,target,risk_score", "thing thing money", "source target - - -"),
        (
            "source,target,score,amount_eur",
            "thing thing money money",
            "source target amount_eur - -",
        ),
        ("source,target,text_score,lab_score", "thing thing money money", "source target - - -"),
        (
            "source,target,interaction_count",
            "thing thing number",
            "source target interaction_count - -",
        ),
        ("gene1,gene2,score1,score2", "thing thing money money", "gene1 gene2 - - -"),
        ("customer,product,channel", "person thing class", "customer product - - -"),
        ("rater,ratee,rating", "number number small", "rater ratee rating - -"),
        ("user_id,friend_id", "number wide", "user_id friend_id - - -"),
        ("user_id,item_id,rating", "number far small", "user_id item_id rating - -"),
        ("V1,V2", "number wide", "V1 V2 - - -"),
        (
            "created,sent_from,sent_to,amount_sent",
            "unix thing thing money",
            "sent_from sent_to amount_sent - created",
        ),
        ("source,target,step", "thing thing small", "source target - - step"),
        ("id,author,book", "row person thing", "author book - - -"),
        ("", "inside outside date class", "1 2 - - 3"),
        ("", "inside outside hash", "1 2 - - -"),
        ("", "number wide small unix", "1 2 3 - 4"),
        ("", "number number number", "1 2 3 - -"),
        ("", "thing class thing", "1 3 - 2 -"),
    ],
)
def test_strong_evidence_decides(load, header, kinds, wanted):
    assert roles(load(table(header, kinds)).report) == wanted


@pytest.mark.parametrize(
    ("header", "kinds", "wanted"),
    [
        (
            "from_bank,from_account,to_bank,to_account",
            "class hash class hash",
            "from_account to_account - - -",
        ),
        (
            "day,asker,place,asked,score",
            "date person thing person small",
            "asker asked score - day",
        ),
        ("timestamp,user,item", "unix person thing", "user item - - timestamp"),
        ("order,customer,product,amount", "hash person thing money", "customer product amount - -"),
        ("sample,domain,hash", "thing outside hash", "sample domain - - -"),
        ("client_ip,src_port,host,dst_port", "inside wide outside small", "client_ip host - - -"),
        ("userId,movieId,rating", "number wide small", "userId movieId rating - -"),
        ("lender,borrower,sum", "number number money", "lender borrower sum - -"),
        (
            "from_bank,payment,to_bank,deposit",
            "class person class person",
            "from_bank to_bank - - -",
        ),
        ("name,price_from,price_to", "hash number wide", "price_from price_to - - -"),
        ("id,name,boss_id", "row person number", "id boss_id - - -"),
        ("", "money person person", "2 3 1 - -"),
        ("", "unix inside outside", "2 3 - - 1"),
        ("", "tick number number class class", "2 3 - - -"),
        ("", "row number number", "2 3 - - -"),
        ("", "far class wide", "1 3 - 2 -"),
    ],
)
def test_otherwise_the_likely_answer_is_named(load, write, header, kinds, wanted):
    text = table(header, kinds)
    with pytest.raises(ReadingQuestion, match="The likely answer") as asked:
        load(text)
    graph, report = load(text, **asked.value.suggestion)
    assert roles(report) == wanted
    shown = preview(write(text), {})
    assert (shown.asks, shown.suggestion) == (True, asked.value.suggestion)
    assert (shown.counts.nodes, shown.counts.edges) == (graph.node_count, graph.edge_count)


@pytest.mark.parametrize(
    ("header", "kinds"),
    [
        ("month,revenue,cost", "date wide wide"),
        ("receiver,amount,date", "person money date"),
        ("id,source,title,date", "row class hash date"),
        ("x,y", "money money"),
        ("name,age", "person number"),
        ("age,income", "number far"),
        ("country,year,population", "thing small far"),
        ("chrom,start,end", "class wide far"),
        ("", "money money money"),
    ],
)
def test_a_table_that_is_no_graph_has_no_likely_answer(load, header, kinds):
    with pytest.raises(ReadingQuestion) as asked:
        load(table(header, kinds))
    assert asked.value.suggestion == {}


def test_overlapping_numbers_under_different_headings(load, write):
    text = table("user,film", "number wide")
    for options in ({}, {"source": "user", "target": "film"}):
        with pytest.raises(ReadingQuestion, match="both hold the number") as asked:
            load(text, **options)
        assert asked.value.suggestion == {"two_mode": True}
    assert load(text, two_mode=True).graph.node_count > load(text, two_mode=False).graph.node_count
    assert "two_mode" in preview(write(text), {}).suggestion


@pytest.mark.parametrize("cell", ["b;c", "b, c", "b|c", "['b', 'c']"])
def test_a_list_in_a_cell(load, cell):
    text = f"from\tto\na\t{cell}\nb\tc"
    with pytest.raises(ReadingQuestion, match="list of nodes") as asked:
        load(text)
    graph = load(text, **asked.value.suggestion).graph
    assert (pairs(graph), len(graph.rows)) == ({("a", "b"), ("a", "c"), ("b", "c")}, 2)
    assert ("a", cell) in pairs(load(text, list_separator="none").graph)


def test_nested_values_name_no_nodes(load):
    with pytest.raises(ReadingQuestion, match="nested"):
        load('[{"from": {"key": "a"}, "to": [{"key": "b"}]}]', source="from", target="to")


def test_an_odd_cell_neither_drops_the_weights_nor_passes_unseen(load):
    text = "from,to,amount\na,b,about 5\nb,c,2.5\nc,d,3"
    with pytest.raises(ReadingQuestion, match="line 2: 'about 5'") as asked:
        load(text)
    graph, report = load(text, **asked.value.suggestion)
    assert weights(graph)["b", "c"] == 2.5 and "'about 5'" in report.notes[0]
    graph, report = load("a b 1\nb c 2\nc a R")
    assert graph.links.weight is None and "'R'" in report.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "# who\twhom\tnote\na\tb\tx\nb\tc\ty",
        "#separator \\x09\n#unset_field\t-\n#fields\twho\twhom\tnote\n#types\ts\ts\ts\n"
        "a\tb\tx\na\t-\tz\nb\tc\ty\n#close\t2024",
        "from,to,amount\n(name),(name),EUR\na,b,1.5\nb,c,2.5",
    ],
)
def test_headers_in_comments_and_rows_of_units(load, text):
    graph, report = load(text)
    assert pairs(graph) == {("a", "b"), ("b", "c")}
    assert report.columns["target"] in ("whom", "to")


def test_ambiguous_dates_stop_only_the_user_who_asks_for_times(load):
    text = "from,to,date\na,b,06/01/2024\nb,c,06/02/2024"
    graph, report = load(text)
    assert graph.rows.time is None and "'date-order'" in report.notes[0]
    with pytest.raises(ReadingQuestion) as asked:
        load(text, time="date")
    assert asked.value.suggestion == {"date_order": "month-first"}


def test_any_of_hundreds_of_columns(write):
    header = ",".join([*(f"feature_{n}x" for n in range(400)), "src", "dst"])
    shown = preview(write(table(header, "money " * 400 + "inside outside")), {})
    assert (len(shown.columns), len(shown.rows[0]), shown.target) == (402, 402, "dst")


def test_a_spreadsheets_day_numbers_under_date_are_dates(load):
    assert load("from,to,date\na,b,45292.5").report.period[0] == "2024-01-01 12:00"
