"""What a reload and Back bring back, and changing one's mind while a job runs."""

import re
from pathlib import Path

from explorer.app import ids
from explorer.resources import data_folder
from tests.app.driver import field, wait_for
from tests.app.hosting import needs_proc, paused_worker


def on_screen(user):
    second = user.page.is_visible("#second-pane") and user.text("#second-title")
    return user.text("#legend"), len(user.glyphs(".opened")), second, user.text("#lesson-card")


def test_each_part_of_the_view_survives_a_reload_and_back(user):
    user.menu("sample", "Karate")
    user.method("dpgs")
    steps = [
        lambda: user.choose("#colour", "club"),
        lambda: user.tap(user.glyphs()[0], times=2),
        lambda: (user.click("#tab-compare"), user.click("#runs >> text=Side by side")),
        lambda: (user.menu("lesson", "Making a drawing"), user.click("#lesson-next")),
    ]
    seen = [(user.page.url, on_screen(user))]
    for step in steps:
        step()
        seen.append((user.page.url, on_screen(user)))
        user.reload()
        assert (user.page.url, on_screen(user)) == seen[-1] and seen[-1][1] != seen[-2][1]
    for address, view in seen[-2::-1]:
        for _ in range(3):
            if user.page.url != address:
                user.back()
        assert (user.page.url, on_screen(user)) == (address, view)


@needs_proc
def test_a_double_click_starts_one_run_and_cancel_ends_it(user, server):
    user.menu("sample", "Karate")
    user.page.click("#method-form summary")
    user.page.fill(field("method", "seed"), "5")
    user.throttle(4)
    with paused_worker(server):
        user.page.dblclick("#run")
        wait_for(
            user.page,
            "document.body.dataset.busy && !document.querySelector('._dash-loading-callback')",
        )
        user.click("#cancel")
    user.method("motifs")  # a hidden run would have ended before this one
    user.click("#tab-compare")
    assert "seed 5" not in user.text("#runs")


@needs_proc
def test_a_sweep_goes_on_through_compare_and_back(user, server):
    user.menu("sample", "Karate")
    user.method("motifs")
    user.click("#tab-compare")
    with paused_worker(server):
        with user.page.expect_request("**/api/jobs/*"):
            user.page.click("#sweep")
        user.page.click("#runs button:text-is('VoG')")
        user.page.wait_for_selector("#canvas-title:has-text('VoG')")
        user.page.go_back()
        user.page.wait_for_selector("#runs")
        user.page.click("#runs button:text-is('VoG')")
        user.page.wait_for_selector("#canvas-title:has-text('VoG')")
    user.settle()
    assert (user.message, user.text("#canvas-title b")) == ("The main methods have run.", "VoG")
    user.click("#message-action")
    assert "DPGS" in user.text("#runs")


def test_messages_name_the_labels_and_offer_a_sample(reader):
    reader.menu("sample", "Karate")
    reader.method("motifs")
    reader.page.click("#method-form summary")
    reader.type(field("method", "min_clique"), "1", enter=True)
    label = reader.text(f"label:has({field('method', 'min_clique')})").strip()
    assert reader.message.startswith(f"“{label}” cannot be")
    reader.method("spine")
    assert "--" not in reader.message and "the option" not in reader.message
    reader.click("#message-action")
    assert reader.text("#canvas-title").startswith("SPINE")


def test_the_ego_view_takes_the_selected_node(reader):
    reader.menu("sample", "Les Mis")
    reader.type("#search", "javert", enter=True)
    reader.method("ego")
    assert (reader.page.input_value(field("method", "node")), reader.message) == ("Javert", "")


def test_the_gallery_is_searched_and_says_what_this_graph_lacks(reader):
    assert not reader.page.is_visible("#main-episodes")
    reader.click("#more-methods > summary")
    reader.page.keyboard.type("action log")
    cards = reader.page.locator(".method-card:visible")
    assert cards.count() >= 2 and all("this graph lacks" in t for t in cards.all_inner_texts())
    wait_for(reader.page, "document.querySelector('[data-method=spine] img').naturalWidth")
    reader.type("#gallery-search", "")
    reader.click(".method-card[data-method=dpgs]")
    assert "after Zhou et al." in reader.text("#canvas-title")
    assert "the search is ours" in reader.text("#method-form")
    reader.menu("sample", "Laundering")
    assert reader.page.is_visible("#main-episodes")


def test_tab_leaves_the_ranked_list(reader):
    reader.click("#ranked-list .ag-row")
    reader.press("Tab")
    assert reader.value("byId(ids.EVIDENCE).contains(document.activeElement)")
    assert reader.value("get(ids.SELECTION)") == "item-0"


def test_the_scripts_and_the_panels_use_the_one_table_of_ids():
    scripts = "".join(path.read_text() for path in data_folder("assets").rglob("*.*js"))
    panels = "".join(path.read_text() for path in Path(ids.__file__).parent.rglob("*.py"))
    table = {name for name in vars(ids) if name.isupper()}
    for code in (scripts, panels):
        assert set(re.findall(r"\bids\.([A-Z_]+)", code)) == table
    assert not re.findall(r"""\b(?:byId|put|send|(?<!\.)get)\(["']""", scripts)


def test_only_the_tab_that_opens_asks_the_server(reader):
    asked = len(reader.requests)
    reader.click("#tab-findings")
    assert sum("_dash-update" in address for address in reader.requests[asked:]) == 1
    assert reader.text("#findings")
