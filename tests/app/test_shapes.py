"""Motifs and supernodes on the page, and every method on its own sample."""

from itertools import combinations

import pytest

from explorer.methods.registry import METHODS
from explorer.samples import samples


def test_motifs_replace_their_nodes_and_open_in_place(user):
    user.menu("sample", "Les Mis")
    user.method("motifs")
    before = {glyph["id"]: glyph["place"] for glyph in user.glyphs()}
    fan = max(user.glyphs(".fan"), key=lambda glyph: glyph["size"])
    user.tap(fan, times=2)
    after = {glyph["id"]: glyph for glyph in user.glyphs()}
    assert all(after[name]["place"] == place for name, place in before.items())
    assert "Napoleon" in {glyph["label"] for glyph in after.values()}
    user.click("#open-glyph")
    assert {glyph["id"] for glyph in user.glyphs()} == set(before)


def test_blocs_split_as_the_weight_threshold_rises(user, tmp_path):
    rows = [f"s{u},s{v},{0.9 if u % 2 == v % 2 else 0.3}\n" for u, v in combinations(range(16), 2)]
    (tmp_path / "votes.csv").write_text("source,target,weight\n" + "".join(rows))
    user.open_files(tmp_path / "votes.csv")
    user.method("motifs")
    assert len(user.glyphs()) == 1
    user.click("#weight-slider .dash-slider-track")
    assert len(user.glyphs(".clique_motif")) == 2 and not user.glyphs("edge")


def test_supernodes_show_corrections_errors_and_queries(user):
    user.menu("sample", "Karate")
    user.method("lossless")
    assert user.glyphs("edge.superedge") and not user.glyphs("edge.added")
    user.page.click("#view-menu summary")
    user.click("text=Show corrections")
    assert user.glyphs("edge.added")
    user.click("#tab-scores")
    assert "Degree-preserving" in user.text("#score-facts")
    user.click("#cut-norm-ask")
    assert "an estimate" in user.text("#cut-norm")
    user.type("#query-node", "33", enter=True)
    assert "Degree of 33\t17\t17" in user.text("#answers")
    assert "DPGS's bound" in user.text("#spectra")


@pytest.mark.parametrize("name", METHODS)
def test_every_method_shows_its_sample_in_every_view(user, name):
    sample = samples()[METHODS[name].sample]
    user.menu("sample", sample.title.split("'")[0])
    if "node" in METHODS[name].options.model_fields:
        user.click("#ranked-list .ag-row")
        user.click("#members button")
        user.click(f"#evidence button:has-text('{METHODS[name].question}')")
    else:
        user.method(name)
    assert METHODS[name].title in user.text("#canvas-title")
    assert user.glyphs() and user.rows()
    user.click("#ranked-list .ag-row")
    user.click("#open-glyph")
    assert user.page.locator("#members tbody tr").count()
    for tab in ("findings", "matrix", "scores"):
        user.click(f"#tab-{tab}")
    assert user.message == ""
