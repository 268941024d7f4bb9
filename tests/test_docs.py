"""The examples in the docs and in the docstrings run."""

import doctest
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import explorer
from docs import generate
from explorer.cli import commands
from explorer.graph import Graph
from explorer.methods.registry import METHODS
from explorer.summaries import errors, learning, queries, spectra
from explorer.summaries.base import Summary
from explorer.summaries.items import Items, Kind
from explorer.summaries.structures import StructureSummary
from explorer.summaries.supernodes import SupernodeSummary
from explorer.views.exports import WRITERS

ROOT = Path(__file__).parents[1]
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = {
    page.name: blocks
    for page in ALL_PAGES
    if (blocks := re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8")))
}
PUBLIC = [
    function
    for module in (explorer, errors, queries, spectra, learning)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
]
PUBLIC += [Summary.inside, Summary.unexplained, Summary.save, Summary.to_dict, Summary.to_frame]
PUBLIC += [Summary.to_networkx, StructureSummary.of, SupernodeSummary.of]
PUBLIC += [Graph.to_frame, Graph.to_networkx]
PUBLIC += [Summary.like, Summary.suggestions, Summary.connection]
PUBLIC += [queries.Queries.of, queries.Queries.of_graph]


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    """The files that the pages suppose their reader to have."""
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"n{user},{page}\n" for user in range(30) for page in "ABCD")
    Path("edges.csv").write_text("source,target\n" + rows)
    Path("visits.csv").write_text("user,page\n" + rows)
    Path("nodes.csv").write_text("id,team\nA,red\nB,blue\n")


@pytest.mark.parametrize("function", PUBLIC, ids=lambda function: function.__qualname__)
def test_a_public_function_explains_its_parameters_and_its_example_holds(function):
    text = inspect.getdoc(function)
    for name in inspect.signature(function).parameters.keys() - {"self"}:
        assert f"    {name}: " in text
    names = function.__globals__ | {"explorer": explorer}
    test = doctest.DocTestParser().get_doctest(text, names, function.__qualname__, None, 0)
    assert test.examples
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("page", sorted(PAGES.keys() - {"adding-a-method.md"}))
def test_the_python_of_a_page_runs(page):
    names = {"explorer": explorer, "graph": explorer.load("edges.csv")}
    for block in PAGES[page]:
        exec(block, names)


def assert_it_exports(summary):
    for ending in (e for e in WRITERS if not e.startswith(("unexplained", "suggestions"))):
        summary.save(f"out.{ending}", rank=1)
    assert len(summary.to_frame()) == len(summary.to_networkx()) == len(summary.items)
    assert "<svg" in summary._repr_html_()


def test_the_method_that_the_docs_add_runs(monkeypatch):
    names = "explorer.methods.degrees", "explorer.methods.degrees.classes"
    for name, block in zip(names, PAGES["adding-a-method.md"], strict=True):
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
        exec(block, vars(sys.modules[name]))
    monkeypatch.setitem(METHODS, "degrees", sys.modules[names[0]].METHODS[0])
    assert_it_exports(explorer.summarize("sample:karate", "degrees", base=3))


def test_a_summary_that_no_method_made_exports():
    graph = explorer.load("sample:karate")
    assert_it_exports(StructureSummary.of(graph, Items.from_parts([(Kind.STAR, [[0], [1, 2]])])))
    assert_it_exports(SupernodeSummary.of(graph, np.arange(34) % 3, "uniform"))


def test_the_table_of_methods_and_the_thumbnails_follow_the_registry():
    assert (ROOT / "docs" / "methods.md").read_text(encoding="utf-8") == generate.methods_page()
    assert {path.stem for path in generate.THUMBNAILS.iterdir()} == set(METHODS)


def text_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_the_links_and_flags_of_a_page_exist(page):
    text = text_of(page)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    params = [param for command in commands.commands.values() for param in command.params]
    known = {flag for param in params for flag in (*param.opts, *param.secondary_opts)}
    known |= {"--help", "--version", *["--base"] * (page.name == "adding-a-method.md")}
    for words in re.findall(r"graph-explorer [^`\n]*|`--[^`]*`", text):
        assert set(re.findall(r"--[a-z][a-z-]*", words)) <= known
