"""The page's first minutes: the opening view, loading, the picture, the list and the scores."""

from itertools import combinations
from math import dist

import networkx as nx
import openpyxl
import pytest

from tests.app.driver import CLIQUE, STAR, Server, field, wait_for


def test_opens_on_a_summarized_sample_without_the_network(user, server):
    assert "of the bits" in user.text("#metrics")
    assert len(user.glyphs()) == len(user.rows()) > 1
    assert "Star" in user.text("#legend")
    assert all(url.startswith((server.origin, "data:")) for url in user.requests)


def test_opens_on_the_graph_of_the_command_line(visit, tmp_path, edges):
    with Server(tmp_path / "store", edges) as server:
        user = visit(server.address)
        assert user.text("#graph-name") == "edges.csv.gz"
        assert {glyph["label"] for glyph in user.glyphs()} == {"Ada +30", "k0 +8"}


def test_a_dropped_file_is_summarized(reader):
    transfer = reader.page.evaluate_handle(
        """(text) => { const transfer = new DataTransfer();
            transfer.items.add(new File([text], 'dropped.csv')); return transfer; }""",
        STAR,
    )
    reader.page.dispatch_event("#summary-canvas", "drop", {"dataTransfer": transfer})
    reader.settle()
    assert "Ada and 30 neighbours" in reader.rows()[0]


def test_pasted_text_is_summarized(reader):
    reader.page.click("#paste-menu summary")
    reader.page.fill("#paste-text", CLIQUE + STAR.removeprefix("source,target\n"))
    reader.click("#paste-load")
    assert "40 nodes · 66 edges" in reader.text("#graph-card")


def test_a_bad_file_names_its_fault_and_leaves_the_work(reader, tmp_path):
    before = reader.rows()
    (tmp_path / "photo.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    reader.open_files(tmp_path / "photo.csv")
    assert "photo.csv" in reader.message
    assert reader.rows() == before


def test_skipped_rows_are_told_with_their_lines(reader, tmp_path):
    (tmp_path / "gap.csv").write_text(STAR + "Ada,\n")
    reader.open_files(tmp_path / "gap.csv")
    assert "line 32" in reader.text("#graph-card .verdict")


def test_selection_is_the_same_in_list_canvas_and_evidence(reader, edges):
    reader.open_files(edges)
    reader.click("#ranked-list .ag-row:has-text('Ada')")
    assert [glyph["label"] for glyph in reader.glyphs("node.chosen")] == ["Ada +30"]
    assert "fan 29" in reader.text("#members")
    reader.tap(reader.glyphs("node.clique")[0])
    assert "k0" in reader.text("#ranked-list .ag-row-selected")
    assert "36 edges" in reader.text("#evidence")


def test_a_row_beyond_the_picture_brings_its_glyph_in(reader):
    reader.menu("sample", "Review-fraud")
    assert not reader.glyphs("#item-70")
    reader.page.locator("#ranked-list .ag-row").first.hover()
    reader.page.mouse.wheel(0, 44 * 68)
    reader.value("void (window.before = canvases.main)")
    reader.click("#ranked-list .ag-row[row-index='70']")
    assert [glyph["id"] for glyph in reader.glyphs("node.chosen")] == ["item-70"]
    assert reader.value("before === canvases.main")


def test_list_sorts_and_filters(user, edges):
    user.open_files(edges)
    for first in ("Ada", "k0"):
        user.click("#ranked-list .ag-header-cell[col-id='nodes']")
        assert first in user.rows()[0]
    user.type("#list-filter", "FAN 2")
    assert ["Ada" in row for row in user.rows()] == [True]
    user.type("#list-filter", "")
    user.choose("#list-only", "Clique")
    assert ["k0" in row for row in user.rows()] == [True]


def test_glyphs_have_tooltips_and_cover_none(reader):
    reader.menu("sample", "Botnet")
    glyphs = reader.glyphs()
    for one, other in combinations(glyphs, 2):
        apart = dist(one["place"].values(), other["place"].values())
        assert apart >= (one["size"] + other["size"]) / 2
    reader.page.mouse.move(glyphs[0]["x"], glyphs[0]["y"])
    assert "Bits saved" in reader.text("#tooltip")


def test_original_is_a_stated_sample_when_large(reader):
    reader.menu("sample", "Botnet")
    reader.click("#original >> text=Original")
    assert len(reader.glyphs()) == 500
    assert "sample of the original graph: 500 of" in reader.text("#legend")


def test_scores_show_bits_and_the_savings_chart(reader):
    reader.click("#tab-scores")
    assert "model +" in reader.text("#score-facts") and "spurious" in reader.text("#score-facts")
    reader.page.wait_for_selector("#score-charts .scatterlayer .trace")


def test_a_random_graph_is_said_to_hold_next_to_nothing(reader, tmp_path):
    nx.write_edgelist(nx.gnm_random_graph(2000, 10000, seed=1), tmp_path / "r.txt", data=False)
    reader.open_files(tmp_path / "r.txt")
    assert "random graph" in reader.text(".verdict") or "next to nothing" in reader.text(".verdict")


def test_keyboard_alone_selects_and_opens(reader):
    reader.page.focus("#canvas-slot")
    reader.press("ArrowRight")
    reader.press("Enter")
    assert [glyph["id"] for glyph in reader.glyphs(".opened")] == ["item-0"]
    reader.page.focus("#tab-picture")
    reader.press("ArrowRight")
    assert reader.page.is_visible("#findings .card")


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (1920, 1080)])
def test_fits_the_screen_in_either_theme(visit, server, width, height):
    user = visit(server.address, viewport={"width": width, "height": height}, color_scheme="dark")
    size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert user.page.evaluate(size) == [width, height]
    ink = "canvases.main.nodes()[0].style('color')"
    dark = user.value(ink)
    user.click("#theme")
    assert user.value(ink) != dark


def test_an_impossible_option_gets_a_plain_message(reader):
    reader.menu("sample", "Karate")
    reader.method("s2l", k=500)
    assert "34" in reader.message
    reader.method("s2l", k="many")
    assert "'many'" in reader.message


def test_columns_can_be_changed_in_the_preview(reader, tmp_path):
    rows = "".join(f"u{i},p{i % 2},city {i % 3}\n" for i in range(12))
    (tmp_path / "visits.csv").write_text("source,target,place\n" + rows)
    reader.open_files(tmp_path / "visits.csv")
    reader.click("#tab-data")
    assert "city 2" in reader.text("#preview")
    reader.page.select_option("[data-column=target]", "")
    reader.page.select_option("[data-column=place]", "target")
    reader.settle()
    reader.click("text=Read it this way")
    assert "target 'place'" in reader.text("#read-report")
    assert "15 nodes" in reader.text("#graph-card")


def test_a_node_table_is_added_and_narrows_the_graph(reader, edges, tmp_path):
    reader.open_files(edges)
    (tmp_path / "people.csv").write_text("id,team\nk0,red\nk1,red\nk2,red\nghost,blue\n")
    reader.click("#tab-data")
    with reader.page.expect_file_chooser() as chooser:
        reader.page.click("text=Add a node table")
    chooser.value.set_files(tmp_path / "people.csv")
    reader.settle()
    assert "'ghost'" in reader.text("#read-report")
    reader.page.fill(field("narrow", "where"), "team=red")
    reader.click("text=Narrow and summarize")
    assert "3 nodes · 3 edges" in reader.text("#graph-card")


def test_another_sheet_is_read_as_soon_as_it_is_chosen(reader, tmp_path):
    book = openpyxl.Workbook()
    for name, rows in (("Long", 9), ("Short", 3)):
        sheet = book.create_sheet(name)
        for row in [("from", "to"), *((f"{name} hub", f"n{i}") for i in range(rows))]:
            sheet.append(row)
    book.save(tmp_path / "two.xlsx")
    reader.open_files(tmp_path / "two.xlsx")
    reader.click("#tab-data")
    reader.choose(field("read", "sheet"), "Short")
    assert "Short hub" in reader.text("#preview") and "3 edges" in reader.text("#graph-card")


def test_a_method_chosen_while_a_file_loads_runs_on_that_file(user, tmp_path):
    network = nx.gnm_random_graph(40_000, 300_000, seed=1)
    nx.write_edgelist(network, tmp_path / "large.txt", data=False)
    user.page.set_input_files("#file-input", tmp_path / "large.txt")
    wait_for(user.page, "get(ids.JOB)?.source")
    user.method("motifs")
    assert user.text("#graph-name") == "large.txt" and "motif" in user.text("#metrics")
