"""What is said of rows, against plain Python on the file's own lines."""

import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import explorer
from explorer.methods.registry import METHODS
from explorer.phrases import amount
from explorer.samples import samples
from explorer.summaries.contract import Column
from explorer.views import meaning, naming
from explorer.views.drawing import svg
from explorer.views.notes import Notebook
from explorer.views.picture import Picture
from explorer.views.reports import evidence, ranking
from explorer.views.reports.rows import row_evidence
from explorer.views.selection import link_id, node_id
from explorer.views.shapes import view_of

AUGUST_15 = 1376524800


def load(tmp_path, text, nodes=None, **options):
    (tmp_path / "log.csv").write_text(text)
    if nodes:
        (tmp_path / "nodes.csv").write_text(nodes)
        options["nodes"] = tmp_path / "nodes.csv"
    return explorer.load(tmp_path / "log.csv", **options)


@pytest.fixture
def ring(tmp_path):
    """Six accusers rate eight accounts −10, most of them on one day. Two of those answer."""
    lines = [
        f"a{a},r{r},-10,{AUGUST_15 + 60 * r + (a == 0) * 9 * 86400},app"
        for a in range(6)
        for r in range(8)
    ]
    lines += [f"r{r},a0,{r + 2},{AUGUST_15 + 20 * 86400 + 600 * r},web" for r in range(2)]
    lines += [f"x{i},y{i},1,{AUGUST_15 - 86400 * i},web" for i in range(80)]
    nodes = "id,truth\n" + "".join(f"r{r},fraud\n" for r in range(8)) + "a0,fraud\n"
    nodes += "".join(f"a{a},fair\n" for a in range(1, 6))
    text = "\n".join(["source,target,rating,time,channel", *lines])
    return explorer.summarize(load(tmp_path, text, nodes))


def test_sentences_tell_who_how_much_and_when(ring):
    told = " ".join(ring.evidence(0).split())
    assert re.search(
        r"The 8 nodes on the (left|right) received 48 ratings from the 6 nodes on the \w+, "
        r"all −10, 83% of them on 15 August 2013\. 2 ratings went the other way, 2\.50 on average, "
        r"on 4 September 2013, 00:00 to 00:10\.",
        told,
    )
    assert re.search(r"truth: 100% fraud on the \w+ and 17% on the \w+, against 5% overall", told)
    assert "channel: 96% “app”, against 37% of all rows" in told
    found = row_evidence(ring, "item-0")
    assert [line[1:] for line in found.totals] == [
        ["Rows", "Total rating", "Mean", "Negative"],
        ["48", "−480", "−10", "100%"],
        ["2", "5", "2.50", "0%"],
    ]
    bars = {day: count for day, count in enumerate(found.timeline.counts) if count}
    assert list(bars.values()) == [40, 8, 2]
    assert sum(found.timeline.negative) == 48


def test_a_node_and_an_edge(ring):
    a0, r1 = map(node_id, ring.graph.index_of(["a0", "r1"]))
    assert row_evidence(ring, a0).sentences.startswith(
        "a0 sent 8 ratings to 8 other nodes, all −10"
    )
    assert row_evidence(ring, link_id(r1, a0)).sentences == (
        "a0 sent 1 rating of −10 to r1, on 24 August 2013, 00:01. "
        "1 rating of 3 went the other way, on 4 September 2013, 00:10."
    )
    assert row_evidence(ring, "link-node-0-node-99999") is None


def test_rows_sort_by_any_column(ring):
    found, frame = row_evidence(ring, "item-0"), ring.rows(0)
    for place, name in enumerate(frame):
        for descending in (False, True):
            wanted = frame.sort_values(name, ascending=not descending, kind="stable")[10:20]
            shown = [(a.text, b.text) for a, b, *_ in found.page(10, place, descending).rows]
            assert shown == list(zip(wanted.source, wanted.target, strict=True))


def test_a_typed_time_shows_its_fraction_only_if_it_has_one():
    times = pd.to_datetime([AUGUST_15 * 1000, AUGUST_15 * 1000 + 50], unit="ms")
    frame = pd.DataFrame({"source": ["a", "a"], "target": ["b", "c"], "time": times})
    summary = explorer.summarize(explorer.load(frame), "vog")
    shown = [row[2].text for row in row_evidence(summary, node_id(0)).page().rows]
    assert shown[0] == "2013-08-15 00:00:00" and shown[1].startswith("2013-08-15 00:00:00.05")


def test_an_opened_glyph_has_an_arrow_for_each_way(ring):
    scene = Picture(opened=[0]).scene(view_of(ring), Notebook())
    name = {glyph.id: glyph.label for glyph in scene.glyphs}
    arrows = {(name[a.source], name[a.target]): a for a in scene.links if a.arrow}
    assert Counter(arrow.style for arrow in arrows.values()) == {"negative": 48, "positive": 2}
    assert arrows["a0", "r1"].width > arrows["r1", "a0"].width > arrows["r0", "a0"].width
    assert arrows["a0", "r1"].selection == arrows["r1", "a0"].selection != ""
    titles = {entry.title for entry in svg.legend(scene)}
    assert {"Negative total", "Direction", "Wider edge: larger total rating"} <= titles


@pytest.mark.parametrize(
    ("header", "rest", "options", "directed"),
    [
        ("sender,receiver,weight", "b,c,2", {}, True),
        ("source,target,weight", "b,c,2", {}, False),
        ("source,target,weight", "b,a,2", {}, True),
        ("source,target,weight", "b,a,1\nc,a,3", {}, False),
        ("source,target,time", "b,c,2", {}, False),
        ("source,target,time", "c,b,2", {}, True),
        ("node1,node2,time", "b,a,2", {}, False),
        ("sender,receiver,weight", "b,c,2", {"direction": "undirected"}, False),
    ],
)
def test_no_direction_is_made_up(tmp_path, header, rest, options, directed):
    graph = load(tmp_path, f"{header}\na,b,1\na,c,3\n{rest}\n", **options)
    assert meaning.has_direction(graph) == directed
    told = row_evidence(explorer.summarize(graph), "node-0").sentences
    assert ("sent" in told) == directed


def test_an_opened_episode_draws_only_its_own_rows(tmp_path):
    rng = np.random.default_rng(0)
    calm = zip(*rng.integers(0, 60, (2, 1500)), rng.integers(0, 10**7, 1500), strict=True)
    lines = [f"n{u},n{v},50,{AUGUST_15 + at}" for u, v, at in calm]
    lines += [f"n{u},n{v},-1,{AUGUST_15 + 5 * 10**6 + v}" for u in range(8) for v in range(10, 22)]
    graph = load(tmp_path, "\n".join(["from,to,amount,time", *lines]))
    scene = Picture(opened=[0]).scene(view_of(explorer.summarize(graph, "episodes")), Notebook())
    inside = [link for link in scene.links if link.source.startswith("item-0-")]
    assert Counter(link.style for link in inside) == {"negative": 96}


def test_a_plain_list_of_pairs_has_nothing_to_tell(tmp_path):
    graph = load(tmp_path, "from,to\n" + "".join(f"hub,n{i}\n" for i in range(30)))
    summary = explorer.summarize(graph)
    view = view_of(summary)
    assert 'id="rows"' not in evidence.item_evidence(view, Notebook(), 0)
    assert ranking.columns(summary) == list(summary.COLUMNS)
    links = Picture(opened=[0]).scene(view, Notebook()).links
    assert {(link.style, link.arrow, link.selection) for link in links} == {("edge", False, "")}


def test_stars_send_or_receive_and_links_are_named(tmp_path):
    lines = [f"bank,c{i},pays" for i in range(12)] + [f"p{i},firm,owns" for i in range(11)]
    summary = explorer.summarize(load(tmp_path, "\n".join(["from,to,type", *lines])))
    wanted = ["bank sends to 12 neighbours", "firm receives from 11 neighbours"]
    assert list(summary.to_frame().description) == wanted
    links = Picture(opened=[1]).scene(view_of(summary), Notebook()).links
    assert {link.label for link in links} == {"owns"}


def test_a_sentence_counts_only_who_and_what_takes_part(tmp_path):
    lines = [f"hub,n{i},{'' if i > 2 else 4}" for i in range(19)]
    graph = load(tmp_path, "\n".join(["from,to,rating", *lines, "n19,hub,2"]), weight="rating")
    assert row_evidence(explorer.summarize(graph), "item-0").sentences == (
        "hub sent 19 rows to 19 of the 20 nodes, 3 of them with rating 4. "
        "hub received 1 rating of 2 from n19."
    )


def test_sides_are_named_for_their_kind(tmp_path):
    lines = [f"{u},{m},4" for u in range(6) for m in range(9)]
    lines += [f"{i},{i},1" for i in range(20, 60)]
    graph = load(tmp_path, "\n".join(["userId,movieId,rating", *lines]), two_mode=True)
    told = explorer.summarize(graph).evidence(0)
    assert "the 6 users" in told and "the 9 movies" in told and "mode:" not in told


@pytest.mark.parametrize(
    ("text", "options", "total"),
    [
        ("source,target,weight\n{both_ways}", {}, 56),
        ("from,a,b,weight\n{two_targets}", {"source": "from", "target": "a,b"}, 128),
    ],
)
def test_no_weight_counts_twice(tmp_path, text, options, total):
    both_ways = "".join(f"n{u},n{v},2\n" for u in range(8) for v in range(8) if u != v)
    both_ways += "".join(f"x{i},y{i},1\ny{i},x{i},1\n" for i in range(20))
    two_targets = "".join(f"s{u},a{v},b{v},2\n" for u in range(8) for v in range(8))
    graph = load(tmp_path, text.format(both_ways=both_ways, two_targets=two_targets), **options)
    summary = explorer.summarize(graph)
    assert summary.to_frame().total_weight[0] == total
    assert f"total weight of {total}" in row_evidence(summary, "item-0").sentences


def test_the_files_text_stays_text(tmp_path):
    mark = "<i>&"
    lines = [f"hub,n{i}{mark},{i + 1},{mark}{i % 2},{mark}" for i in range(12)]
    text = "\n".join([f"from,to,w{mark},type,memo{mark}", *lines])
    summary = explorer.summarize(load(tmp_path, text, weight=f"w{mark}"))
    view = view_of(summary)
    for name in ("a.html", "a.svg"):
        summary.save(tmp_path / name)
    ElementTree.parse(tmp_path / "a.svg")
    for html in (
        evidence.item_evidence(view, Notebook(), 0),
        evidence.node_evidence(view, Notebook(), 1),
        evidence.link_evidence(view, "link-node-0-node-1"),
        (tmp_path / "a.html").read_text(),
    ):
        assert mark not in html and "memo&lt;i&gt;" in html


@pytest.fixture(scope="module")
def log():
    """The sample with an action log, cut down, with repeats, loops, signs and gaps."""
    sample, rng = samples()["word-of-mouth"], np.random.default_rng(0)
    whole = explorer.load(sample.path, **sample.read_options)
    ids = np.array(whole.ids.to_pylist())
    pairs = ids[np.column_stack([whole.links.source, whole.links.target])]
    pairs = np.concatenate([pairs, pairs[::3], pairs[::5, ::-1], pairs[::50, [0, 0]]])
    frame = pd.DataFrame(pairs, columns=["sender", "receiver"])
    frame["amount"] = rng.integers(-20, 90, len(frame)).astype(float)
    frame["time"] = (AUGUST_15 + rng.integers(0, 10**7, len(frame))).astype(float)
    frame.loc[::17, "amount"] = frame.loc[::19, "time"] = np.nan
    tables = {role: sample.read_options[role] for role in ("nodes", "actions")}
    graph = explorer.load(frame, **tables)
    ages = pa.array(rng.integers(18, 80, graph.node_count).astype(float))
    return frame, replace(graph, attributes=graph.attributes | {"age": ages})


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_every_method_adds_up_its_rows(method, log):
    if method.name == "probabilistic":
        pytest.skip("these amounts are no probabilities")
    if method.name == "noisy-groups":
        pytest.skip("it keeps no rows")
    frame, graph = log
    options = {"node": graph.ids_of([graph.degrees.argmax()])[0]}
    options = options if "node" in method.options.model_fields else {}
    summary = explorer.summarize(graph, method.name, **options)
    view, listed = view_of(summary), summary.to_frame()
    is_default = not summary.chooses_rows
    for item in range(0, len(summary.items), len(summary.items) // 4 + 1):
        members = graph.ids_of(summary.items.nodes(item))
        own = frame[frame.sender.isin(members) & frame.receiver.isin(members)]
        own = own if is_default else frame.iloc[summary.entries(item)]
        assert list(summary.rows(item).sender) == list(own.sender)
        if summary.is_of_groups:
            assert list(row_evidence(summary, f"link-item-{item}-item-{item}").entries) == [
                *own.index
            ]
            own = frame[frame.sender.isin(members) | frame.receiver.isin(members)]
        if "total_amount" in listed:
            assert listed.total_amount[item] == pytest.approx(own.amount.sum())
        if "span_seconds" in listed:
            span = own.time.max() - own.time.min()
            assert listed.span_seconds[item] == pytest.approx(span, nan_ok=True)
        if len(own):
            lines = row_evidence(summary, f"item-{item}").totals[1:]
            assert sum(int(line[1].replace(",", "")) for line in lines) == len(own)
        assert evidence.item_evidence(view, Notebook(), item)
    links = [link for link in Picture(opened=[0]).scene(view, Notebook()).links if link.selection]
    for link in links[:: len(links) // 4 + 1]:
        check_link(summary, frame, link)
        assert evidence.link_evidence(view, link.selection)


def check_link(summary, frame, link):
    def drawn(item):
        has_anchors = summary.items.kind(item).key in ("fan", "connector")
        return summary.items.parts(item)[1] if has_anchors else summary.items.nodes(item)

    first, second = (
        summary.graph.ids_of(drawn(int(at)) if kind == "item" else [int(at)])
        for kind, at in re.findall(r"(item|node)-(\d+)", link.selection)
    )
    there = frame.sender.isin(first) & frame.receiver.isin(second)
    back = frame.sender.isin(second) & frame.receiver.isin(first)
    found = row_evidence(summary, link.selection)
    assert list(found.entries) == list(frame.index[there | back])
    ways = [frame[way] for way in (there & ~back, back & ~there, there & back) if way.any()]
    wanted = [(f"{len(w):,}", amount(w.amount.sum()) if w.amount.count() else "–") for w in ways]
    assert sorted(tuple(line[1:3]) for line in found.totals[1:]) == sorted(wanted)


def test_totals_and_spans_fit_their_columns():
    cells = {
        "amount": {-5239: "−5,239", -52390: "−52.4k", 999_999: "1M", 2.5e9: "2.5B", 0.25: "0.25"},
        "seconds": {0: "0 s", 1680: "28 min", 7000: "2 h", 1e8: "3 yr", np.nan: "–"},
    }
    for style, wanted in cells.items():
        assert {v: naming.cell(v, Column("", "", "", style)) for v in wanted} == wanted
