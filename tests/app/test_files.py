"""Several files at once, their roles, and what is made of them."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.app.panels.weights import thresholds
from tests.app.driver import field

PAIRS = [*combinations(range(8), 2), *((0, leaf) for leaf in range(8, 30))]


@pytest.fixture
def bank(user, tmp_path):
    """The amounts are skewed, and one column is nobody's business."""
    rows = "".join(f"a{u},a{v},{round(1.6**i)}\n" for i, (u, v) in enumerate(PAIRS[::-1]))
    (tmp_path / "transactions.csv").write_text("source,target,amount\n" + rows)
    people = "".join(f"a{u},{'xy'[u % 2]},{987_000 + u}\n" for u in range(30))
    (tmp_path / "nodes.csv").write_text("id,team,salary\n" + people)
    user.open_files(tmp_path / "nodes.csv", tmp_path / "transactions.csv")
    return user


def roles(user):
    return [row.split()[:3] for row in user.page.locator(".file-row").all_inner_texts()]


def test_roles_come_from_the_content_and_can_be_changed(bank):
    assert (bank.text("#graph-name"), bank.message) == ("transactions.csv", "")
    bank.click("#tab-data")
    assert roles(bank) == [["transactions.csv", "The", "graph"], ["nodes.csv", "Node", "table"]]
    bank.choose(".file-row:has-text('nodes.csv') .dash-dropdown", "Action log")
    assert roles(bank)[1] == ["nodes.csv", "Action", "log"]
    bank.click(".file-row:has-text('nodes.csv') button:text-is('Remove')")
    assert roles(bank) == [["transactions.csv"]]
    assert not bank.page.is_visible("#colouring") and bank.message == ""


def test_reading_it_another_way_keeps_the_narrowing(bank):
    bank.click("#tab-data")
    bank.page.fill(field("narrow", "k_core"), "3")
    bank.click("text=Narrow and summarize")
    bank.click("#tab-data")
    bank.choose(field("read", "direction"), "undirected")
    bank.click("text=Read it this way")
    assert "undirected" in bank.text("#read-report") and "8 nodes" in bank.text("#graph-card")


def test_your_work_tells_narrowings_apart_and_opens_them(bank, server, tmp_path):
    bank.click("#tab-data")
    bank.page.fill(field("narrow", "k_core"), "3")
    bank.click("text=Narrow and summarize")
    for number in range(3):
        (tmp_path / f"photo{number}.csv").write_bytes(bytes(range(256)))
        bank.open_files(tmp_path / f"photo{number}.csv")
    assert len(list(server.folder.rglob("photo[0-2].csv"))) <= 2
    bank.click("#work-menu summary")
    assert "photo" not in bank.text("#work-datasets")
    bank.click(".work-open:has-text('The whole graph')")
    assert "30 nodes" in bank.text("#graph-card")
    bank.menu("work", "The 3-core")
    assert "8 nodes" in bank.text("#graph-card")


def test_a_share_holds_only_what_is_in_view_and_is_a_separate_copy(bank, visit, server, tmp_path):
    other = visit(server.address)
    other.open_files(tmp_path / "nodes.csv", tmp_path / "transactions.csv")
    own, rows = other.page.url, other.rows()
    bank.choose("#colour", "team")
    bank.click("#ranked-list .ag-row")
    bank.click("#edit-dismissed")
    bank.menu("work", "Share this view")
    assert "“team”" in bank.text("#work-question") and "salary" not in bank.text("#work-question")
    bank.click("#work-yes")
    copy = visit(bank.page.input_value("#work-link"), same_browser_as=other)
    assert (copy.rows(), copy.text("#legend")) == (bank.rows(), bank.text("#legend"))
    assert "shared with you" in copy.text("#graph-name")
    assert "salary" not in copy.text("#evidence")
    assert visit(own, same_browser_as=other).rows() == rows != copy.rows()


def test_the_slider_steps_by_quantiles_and_shows_only_what_is_applied(bank):
    bank.page.focus("#weight-slider [role=slider]")
    bank.press("ArrowRight")
    assert "48 edges" in bank.text("#graph-card") and "keeps 96%" in bank.text("#weights")
    bank.click("#tab-data")
    bank.page.fill(field("narrow", "k_core"), "7")
    bank.click("text=Narrow and summarize")
    before = bank.text("#weights")
    bank.page.focus("#weight-slider [role=slider]")
    bank.press("End")
    assert "leaves no edge" in bank.message and bank.text("#weights") == before
    assert bank.page.get_attribute("#weight-slider [role=slider]", "aria-valuenow") == "1"


@given(st.lists(st.floats(-1e9, 1e9) | st.integers(0, 3), min_size=1, max_size=200))
def test_each_threshold_drops_some_edges_and_keeps_some(weights):
    ordered = np.sort(np.array(weights, float))
    found = thresholds(ordered, np.unique(ordered))
    kept = [len(ordered), *(int((ordered >= least).sum()) for least in found), 0]
    assert kept == sorted(set(kept), reverse=True)
    assert (len(kept) > 2) == (ordered[0] < ordered[-1])


def test_a_question_is_a_step_and_its_answer_is_remembered(user, tmp_path):
    others = "".join(f",{a}{b}{c}" for a, b, c in product("klmnop", repeat=3))
    for month in (1, 2):
        rows = "".join(f"{1 + u},{1 + v},{u + month}{',x' * 216}\n" for u, v in PAIRS)
        (tmp_path / f"month{month}.csv").write_text(f"userId,movieId,rating{others}\n{rows}")
    user.open_files(tmp_path / "month1.csv")
    assert user.message == "" and "How should month1.csv be read?" in user.text("#data")
    assert "two kinds of thing" in user.text(".question-text")
    assert user.page.input_value("[data-column=movieId]") == "target"
    assert user.text("#read-counts").startswith("36 nodes and 50 edges")
    user.page.select_option("[data-column='ppp']", "type")
    user.choose(field("read", "two_mode"), "no")
    assert user.text("#read-counts").startswith("30 nodes and 50 edges")
    user.click("text=Read it this way")
    assert "30 nodes" in user.text("#graph-card") and user.page.is_visible("#legend")
    user.open_files(tmp_path / "month2.csv")
    assert "month2.csv\n\n30 nodes" in user.text("#graph-card")
    assert "type 'ppp'" in user.text("#graph-card")


def test_rows_are_narrowed_by_a_column_and_a_period(reader, tmp_path):
    rows = "".join(f"a{u},a{v},2024-03-{1 + v:02},{'xy'[u > 0]}\n" for u, v in PAIRS)
    (tmp_path / "log.csv").write_text("from,to,date,channel\n" + rows)
    reader.open_files(tmp_path / "log.csv")
    reader.click("#tab-data")
    reader.page.fill(field("narrow", "rows_where"), "channel=x")
    reader.type(field("narrow", "until"), "2024-03-11", enter=True)
    assert "10 edges" in reader.text("#graph-card")
