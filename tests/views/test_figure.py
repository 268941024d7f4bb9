"""A figure goes into a paper as it is."""

import re
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pypdfium2
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import commands
from explorer.views import exports
from explorer.views.drawing.figure import SizeKey, scene_svg
from explorer.views.drawing.figure_labels import placed_labels
from explorer.views.drawing.scene import Glyph, Scene
from explorer.views.picture import Picture
from explorer.views.shapes import view_of

HUBS = [f"The Honourable Society of Łódź & Київ, branch {n}" for n in range(12)]


@pytest.fixture(scope="module")
def stars():
    network = nx.Graph((hub, f"{n}-{i}") for n, hub in enumerate(HUBS) for i in range(9 + 9 * n))
    return explorer.summarize(network)


def places_in(figure):
    found = re.findall(r'translate\((\S+) (\S+)\) scale\([\d.]+\)" data-glyph="(.*?)"', figure)
    return {name: complex(float(x), float(y)) for x, y, name in found}


def words_of(figure):
    texts = ElementTree.fromstring(figure).findall(".//{*}text")
    return " ".join(text.text for text in texts if text.get("class") != "halo")


@pytest.mark.parametrize("width", [60, 85, 180])
def test_every_label_is_whole_and_seven_points_at_any_width(stars, width, tmp_path):
    stars.save(path := tmp_path / "a.svg", width_mm=width)
    figure = path.read_text(encoding="utf-8")
    assert "…" not in figure
    assert all(f"{hub} +" in words_of(figure) for hub in HUBS)
    root = ElementTree.fromstring(figure)
    assert root.get("width") == f"{width}mm"
    unit = width / float(root.get("viewBox").split()[2])
    assert float(root.get("font-size")) * unit * 72 / 25.4 == pytest.approx(7, abs=0.01)


def test_the_pdf_has_that_width_and_real_text(stars, tmp_path):
    stars.save(path := tmp_path / "a.pdf", width_mm=120)
    (page,) = pypdfium2.PdfDocument(path.read_bytes())
    assert page.get_width() * 25.4 / 72 == pytest.approx(120, abs=0.01)
    assert "Київ" in page.get_textpage().get_text_bounded()
    assert not any(part.type == pypdfium2.raw.FPDF_PAGEOBJ_IMAGE for part in page.get_objects())


def test_the_same_figure_gives_the_same_pdf():
    subject = exports.Subject(view_of(explorer.summarize("sample:les-miserables")))
    (pdf,) = {exports.content_of(subject, "pdf") for _ in range(8)}
    table = pdf[int(pdf.split()[-2]) :]  # a reader would mend a wrong one, and say nothing
    starts = re.findall(rb"(\d{10}) 00000 n", table)
    assert table.startswith(b"xref") and len(starts) == pdf.count(b"endobj")
    assert all(pdf.startswith(b"%d 0 obj" % n, int(at)) for n, at in enumerate(starts, 1))


def test_labels_cover_no_other_and_stay_on_the_sheet():
    glyphs = [
        Glyph(f"item-{i}", "star", 9, HUBS[i], "", 70 * (i % 4) - 105, 60 * (i // 4), item=i)
        for i in range(12)
    ]
    labels, ranked = placed_labels(glyphs, glyphs, {glyph.id for glyph in glyphs}, 150)
    assert len(labels) == 12 > len(ranked) > 0
    assert all(abs(label.middle.real) + label.half.real <= 150.001 for label in labels)
    for first, second in combinations(labels, 2):
        away, room = first.middle - second.middle, first.half + second.half
        assert abs(away.real) >= room.real or abs(away.imag) >= room.imag


def test_the_size_key_is_true_to_the_glyphs_or_absent(stars):
    figure = exports.WRITERS["svg"](exports.Subject(view_of(stars)))
    radii = dict(re.findall(r'scale\(([\d.]+)\)" data-glyph="item-(\d+)"', figure))
    radius = max(radii, key=float)
    scale = float(radius) ** 2 / stars.items.sizes[int(radii[radius])]
    steps = re.findall(r'class="size-key".*? r="([\d.]+)".*?<text[^>]*>(\d+)<', figure)
    assert len(steps) >= 2
    assert [float(r) ** 2 / int(value) for r, value in steps] == pytest.approx(
        [scale] * len(steps), rel=0.01
    )
    glyphs = [Glyph(name, "star", r, "", "") for name, r in zip("abc", (10, 20, 40), strict=True)]
    linear = SizeKey("Nodes", {"a": 10, "b": 20, "c": 40})
    assert "size-key" not in scene_svg(Scene(glyphs, [], ""), "", sizes=linear)


def test_a_moved_glyph_opens_where_it_was_put(stars):
    view, picture = view_of(stars), Picture(moved=["item-0:900:-40"], opened=[0])
    inside = [g for g in picture.scene(view, exports.Notebook()).glyphs if g.item == 0]
    assert len(inside) > 9
    assert all(abs(complex(g.x - 900, g.y + 40)) < inside[0].radius for g in inside)


def test_the_colouring_comes_from_save_and_from_the_command_line(tmp_path):
    summary = explorer.summarize("sample:karate")
    summary.save(first := tmp_path / "a.svg", colour="club", width_mm=90, glyphs=1)
    flags = ["--colour", "club", "--width-mm", "90", "--glyphs", "1"]
    second = tmp_path / "b.svg"
    CliRunner().invoke(commands, ["summarize", "sample:karate", *flags, "--out", str(second)])
    assert first.read_bytes() == second.read_bytes()
    assert "Officer" in words_of(first.read_bytes())
    assert len(places_in(first.read_text(encoding="utf-8"))) == 1
    with pytest.raises(explorer.UserError, match="Choose from: 'club'"):
        summary.save(first, colour="team")
