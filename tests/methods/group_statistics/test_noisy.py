import io
import json
import zipfile
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import commands
from explorer.errors import UserError
from explorer.methods.group_statistics import noisy
from explorer.readers.options import Limits
from explorer.store.recipes import Recipe, Source, View
from explorer.store.saved_summaries import import_summary
from explorer.store.shares import share
from explorer.store.user_store import UserStore
from explorer.views import exports
from explorer.views.shapes import view_of
from tests.store.stock import opened, summarized

SEED = 987654321


def blurred_scores(summary):
    return {"groups": len(summary.to_dict()["groups"]), "noise": summary.options["noise"]}


def teams(network, count):
    nx.set_node_attributes(network, {node: f"t{node % count}" for node in network}, "team")
    return explorer.load(network)


def values(summary):
    """Every statistic once, with the groups in the order of their names."""
    order = np.argsort(summary.names)
    members, density = (m[np.ix_(order, order)] for m in (summary.taking_part, summary.density))
    pairs = np.triu_indices(len(order))
    return summary.columns["share"][order], members.ravel(), density[pairs]


def test_without_noise_the_statistics_are_exact():
    graph = teams(nx.Graph([(0, 1), (0, 3), (2, 4), (0, 2)]), 2)
    summary = explorer.summarize(graph, "noisy-groups", noise=0, min_group=2)
    assert np.concatenate(values(summary)) == pytest.approx(
        [3 / 5, 2 / 5, 1, 1 / 3, 1, 0, 2 / 3, 2 / 6, 0]
    )
    assert "exact" in summary.verdict()


@pytest.mark.parametrize("scale", [0.002, 0.01])
def test_the_noise_is_laplace_at_the_stated_scale(scale):
    graph = teams(nx.gnp_random_graph(80, 0.15, seed=0), 8)
    exact = values(explorer.summarize(graph, "noisy-groups", noise=0))
    runs = [
        values(explorer.summarize(graph, "noisy-groups", noise=scale, seed=seed))
        for seed in range(1, 101)
    ]
    for truth, drawn in zip(exact, zip(*runs, strict=True), strict=True):
        noise = (np.array(drawn) - truth)[:, (truth > 0.08) & (truth < 0.92)] / scale  # not clipped
        assert abs(noise).mean() == pytest.approx(1, abs=0.12)
        assert (noise**2).mean() == pytest.approx(2, abs=0.5)
        assert abs(noise.mean()) < 0.15
        assert 0 <= np.min(drawn) <= np.max(drawn) <= 1


def test_the_noise_cannot_be_drawn_again_from_the_result():
    def noise_of(graph, noise=0.001, **options):
        blurred, exact = (
            explorer.summarize(graph, "noisy-groups", noise=own, **options) for own in (noise, 0)
        )
        return (values(blurred)[0] - values(exact)[0]) / noise

    graph, other = teams(nx.path_graph(20), 4), teams(nx.cycle_graph(20), 4)
    assert not np.allclose(noise_of(graph), noise_of(graph, seed=1))
    assert np.allclose(noise_of(graph, seed=1), noise_of(graph, seed=1))
    assert not np.allclose(noise_of(graph, seed=1), noise_of(other, seed=1))
    assert not np.allclose(noise_of(graph, seed=1), noise_of(graph, 0.002, seed=1))


def test_names_do_not_become_groups_and_too_many_groups_are_refused():
    assert explorer.summarize(teams(nx.path_graph(30), 30), "noisy-groups").titles == (
        "rare values, pooled",
    )
    with pytest.raises(UserError, match="101 groups"):
        explorer.summarize(teams(nx.path_graph(505), 101), "noisy-groups")


def tables(name, size, chords):
    """A ring with chords, in three teams, with a weight, a time and a memo on each row."""
    pairs = [(u, (u + step) % size) for step in (1, *chords) for u in range(size)]
    edges = "".join(f"{name}{u},{name}{v},{size},2024-01-02,{name} memo\n" for u, v in pairs)
    nodes = "".join(f"{name}{u},{name.title()} {u},t{u % 3},{name}@{u}\n" for u in range(size))
    return "source,target,weight,time,memo\n" + edges, "id,label,team,mail\n" + nodes


def unpacked(content):
    """A file's bytes, or those of what it packs. An .xlsx file is dated."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if name != "docProps/core.xml"]
        return b"".join(name.encode() + unpacked(archive.read(name)) for name in names)


@pytest.fixture
def fixed_shares(monkeypatch):
    """Any graph gets the same noisy numbers. Whatever else of it leaves with them, differs."""
    shares = np.array([0.3, 0.5, 0.2]), np.full((3, 3), 0.6), np.full((3, 3), 0.1)
    monkeypatch.setattr(noisy, "exact_statistics", lambda *_: shares)
    monkeypatch.setattr(noisy, "_generator", lambda *_: np.random.default_rng(0))


@pytest.mark.usefixtures("fixed_shares")
def test_every_export_depends_on_the_noisy_shares_alone(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A PDF hides its text in streams, so look at what it is made from.
    monkeypatch.setattr("explorer.views.exports.figure.pdf_of", lambda svg: svg.encode())
    results = []
    for name, size, chords, seed in (("ann", 47, [5], SEED), ("bob", 61, [2, 9], 5)):
        for text, file in zip(tables(name, size, chords), ("e.csv", "n.csv"), strict=True):
            write(text, file)
        graph = explorer.load("e.csv", nodes="n.csv", where=f"mail!={name}@3")
        summary = explorer.summarize(graph, "noisy-groups", seed=seed)
        found = {"cell": summary._repr_html_(), "evidence": summary.evidence(0)}
        subject = exports.Subject(view_of(summary, graph), item=0, command=f"--seed {seed} {name}")
        for ending in exports.WRITERS:
            try:
                found[ending] = unpacked(exports.content_of(subject, ending))
            except UserError as error:
                assert ending.startswith(("rows", "unexplained", "suggestions"))
                found[ending] = str(error)
        command = f"summarize e.csv --nodes n.csv --method noisy-groups --seed {seed}"
        command += f" --where mail!={name}@3"
        for more in ("", " --out a.html"):
            result = CliRunner().invoke(commands, (command + more).split(), catch_exceptions=False)
            found[f"printed{more}"] = result.output
        results.append(found | {"report": (tmp_path / "a.html").read_bytes()})
    first, second = results
    assert [ending for ending in first if first[ending] != second[ending]] == []
    assert json.loads(first["json"])["seed"] is None
    for ending in ("html", "svg"):
        assert b"privacy guarantee" in first[ending]


def test_a_shared_view_holds_no_member_count_or_seed(tmp_path):
    ann, bob = (UserStore(tmp_path / name) for name in ("ann", "bob"))
    files = [ann.add_file("t.csv", io.BytesIO(t.encode())) for t in tables("secret", 4567, [5])]
    recipe = Recipe(source=Source(file=files[0], nodes=files[1]))
    key = summarized(ann, "noisy-groups", recipe, seed=SEED)
    path = ann.path("shares", share(ann, View(summary=key, colour="mail")))
    content = unpacked(path.read_bytes())
    for secret in ("secret", "Secret", str(SEED), " 4567", " 9134", key, recipe.key, *files):
        assert secret.encode() not in content
    copy = opened(bob, path, shared="0" * 24)
    assert bob.summary(copy).shape_fields() == ann.summary(key).shape_fields()
    assert [entry.overview.nodes for entry in bob.graph_entries()] == [3]


def test_a_saved_file_opens_with_its_graph_or_without(tmp_path):
    summary, path = explorer.summarize("sample:word-of-mouth", "noisy-groups"), tmp_path / "s.json"
    summary.save(path)
    for graph in (None, "sample:word-of-mouth"):
        assert explorer.open_summary(path, graph).to_dict() == summary.to_dict()
    store = UserStore(tmp_path / "store")
    key = import_summary(path, path.name, store, Limits()).view.summary
    assert store.summary(key).shape_fields() == summary.shape_fields()
    with pytest.raises(UserError, match="not an exact summary"):
        explorer.rebuild(path)


def test_it_keeps_no_graph_that_it_is_given_and_answers_nothing_about_members():
    graph = explorer.load("sample:karate")
    summary = replace(explorer.summarize(graph, "noisy-groups"), graph=graph, seed=SEED)
    assert (summary.graph.node_count, summary.seed) == (2, 0)
    with pytest.raises(UserError, match="no members"):
        summary.like(["0"])
    with pytest.raises(UserError, match="no members"):
        explorer.summarize(graph, "noisy-groups", reruns=2)
