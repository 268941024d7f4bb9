import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from html import unescape

import pytest

from explorer import cli
from explorer.methods.registry import METHODS
from explorer.samples import samples

LES_MISERABLES = samples()["les-miserables"].path


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """The exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["graph-explorer", *map(str, arguments)])
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return command


def test_summarize_prints_scores_and_the_top_of_the_list(run):
    status, out, err = run("summarize", LES_MISERABLES, "--method", "vog")
    assert (status, err) == (0, "")
    assert "vog_ratio" in out and "Valjean" in out


def test_saved_summary_has_the_fields_of_the_contract(run, tmp_path):
    run("summarize", LES_MISERABLES, "--method", "s2l", "--k", 5, "--seed", 3, "--out", "s.json")
    saved = json.loads((tmp_path / "s.json").read_text())
    assert (saved["format_version"], saved["seed"], saved["options"]["k"]) == (1, 3, 5)
    assert (saved["graph"]["nodes"], len(saved["graph"]["sha256"])) == (77, 64)
    assert len(saved["supernodes"]) == 5


def test_the_reports_command_reproduces_it(run, tmp_path):
    run(
        "summarize",
        LES_MISERABLES,
        "--method",
        "motifs",
        "--no-fans",
        "--k-core",
        2,
        "--out",
        "a.html",
    )
    report = (tmp_path / "a.html").read_text(encoding="utf-8")
    command = shlex.split(unescape(re.search("<pre>(.*)</pre>", report)[1]))
    shutil.copy(LES_MISERABLES, tmp_path)  # the command names no folder
    run(*command[1:], "--out", "b.html")
    assert (tmp_path / "b.html").read_text(encoding="utf-8") == report


def test_info_and_methods_give_json(run):
    facts = json.loads(run("info", LES_MISERABLES, "--json")[1])
    assert (facts["nodes"], facts["edges"]) == (77, 254)
    assert [method["name"] for method in json.loads(run("methods", "--json")[1])] == list(METHODS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["info", "absent.csv"], "absent.csv"),
        (["absent.csv", "--no-browser", "--port", 0], "absent.csv"),
        (["summarize", LES_MISERABLES, "--method", "magic"], "vog"),
        (["summarize", LES_MISERABLES, "--k", 3], "no option 'k'"),
        (["summarize", LES_MISERABLES, "--method", "grass", "--k", 500], "77"),
        (["summarize", LES_MISERABLES, "--search", "fast"], "slashburn"),
        (["summarize", LES_MISERABLES, "--out", "a.docx"], ".svg"),
        (["summarize", LES_MISERABLES, "--out", "no/a.json"], "folder"),
        (["summarize", LES_MISERABLES, "--out", LES_MISERABLES], "is the input"),
        (["summarize", "--frobnicate"], "--frobnicate"),
    ],
)
def test_a_mistake_is_one_plain_message(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_names_that_the_output_cannot_encode_do_not_stop_it(tmp_path):
    (tmp_path / "g.csv").write_text("".join(f"東京,n{i}\n" for i in range(9)), encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "explorer",
        "summarize",
        tmp_path / "g.csv",
        "--method",
        "motifs",
    ]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"9 nodes linked only to ??" in out


def test_help_loads_no_heavy_library():
    code = "import sys, explorer.cli; print({'numpy', 'numba', 'dash'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_help_gives_each_meaning_of_a_shared_flag(run):
    said = " ".join(run("summarize", "--help")[1].split())
    assert "--split TEXT " in said and "--strategy fast|greedy|randomized|published " in said
    for method in ("changes", "snap"):
        (split,) = (own for own in METHODS[method].options.described() if own.name == "split")
        assert f"{split.help} [{method}]" in said


def test_a_question_prints_the_flags_that_answer_it(run, tmp_path):
    rows = "".join(f"2024-01-0{n},{n},{n // 2 + 5},{n}\n" for n in range(1, 8))
    (tmp_path / "log.csv").write_text("date,user id,film's id,rating\n" + rows)
    status, _, said = run("info", "log.csv")
    flags = shlex.split(said.rpartition("add: ")[2])
    assert (status, flags) == (2, ["--source", "user id", "--target", "film's id", "--two-mode"])
    narrowed = ["--rows-where", "rating>1", "--rows-where", "rating<7", "--until", "2024-01-05"]
    facts = json.loads(run("info", "log.csv", "--json", *flags, *narrowed)[1])
    assert (facts["rows"], facts["columns"]["time"], facts["nodes"]) == (4, "date", 6)


def test_running_out_of_memory_is_a_plain_message(monkeypatch, capsys):
    monkeypatch.setattr("explorer.methods.controls.run_method", lambda *_: bytearray(2**62))
    monkeypatch.setattr(sys, "argv", ["graph-explorer", "summarize", "sample:karate"])
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert capsys.readouterr().err.startswith("Error: Memory ran out.")


def test_findings_are_printed_and_saved_with_what_was_asked_of_them(run, tmp_path):
    status, out, _ = run("summarize", LES_MISERABLES, "--chance", "--order", "surprise")
    assert status == 0 and "by chance" in out and "Out of place" in out
    assert re.search(r"Only \d of \d+ structures", out) and " Star " not in out
    (tmp_path / "known.txt").write_text("Fantine\nDahlia\nNobody\n")
    asked = "--like", "known.txt", "--reruns", 2
    status, _, err = run("summarize", LES_MISERABLES, *asked, "--out", "s.json")
    saved = json.loads((tmp_path / "s.json").read_text())
    assert status == 0 and "'Nobody'" in err and saved["known_cases"] == ["Dahlia", "Fantine"]
    assert {"surprise", "out_of_place", "like_these", "returns"} <= saved["structures"][0].keys()
    assert "Zephine" in [node["id"] for node in saved["suggestions"][:6]]
    out = run("open", "s.json", LES_MISERABLES, "--connect", "napoleon", "Valjean")[1]
    assert "2 steps apart" in out and "Star: Myriel" in out
    for mistake in (["--order", "like-these"], ["--connect", "x", "Valjean"], ["--like", "x,y"]):
        assert run("summarize", LES_MISERABLES, *mistake)[0] == 2


def test_findings_are_counted_and_none_is_made_up(run):
    out = run("summarize", "sample:payments", "--order", "surprise")[1]
    assert "Nothing here is surprising" in out and "Description" not in out
    out = run("summarize", "sample:review-fraud", "--order", "surprise")[1]
    count = int(re.search(r"(\d+) of [\d,]+ structures are", out)[1])
    assert f"and {count - 10} more" in out
