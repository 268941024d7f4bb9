"""Folders as they really are. Each gives the graph that its rows give in one file."""

import gzip
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import commands
from explorer.errors import ReadingQuestion, UserError
from explorer.readers.load import read
from tests.readers.streaming.logs import entries_of, write_parts, write_table

pytestmark = pytest.mark.usefixtures("either_way")


@pytest.fixture
def files(tmp_path):
    def write(**contents):
        for name, content in contents.items():
            (path := tmp_path / "logs" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "logs"

    return write


def pairs(graph):
    return sorted(
        zip(graph.ids_of(graph.rows.source), graph.ids_of(graph.rows.target), strict=True)
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"type": "channel", "direction": "undirected"},
        {"target": "target,channel"},
        {"rows_where": ["channel=WIRE", "amount>=20"], "k_core": 2},
        {"rows_where": "channel!=cash and time<2026-02", "weight": "none"},
        {"since": "2026-01-20", "until": "2026-02-10 12:00", "two_mode": True},
    ],
    ids=str,
)
def test_a_folder_is_its_rows_in_one_file(folder, one_file, options):
    many, one = explorer.load(folder, **options), explorer.load(one_file, **options)
    assert many.sha256 == one.sha256 and many.narrowing == one.narrowing
    assert entries_of(many) == entries_of(one) and len(many.rows) == len(one.rows)
    assert many.rows.columns == one.rows.columns


@pytest.mark.parametrize("method", ["vog", "episodes", "changes"])
def test_it_gives_the_same_summary_and_rows(folder, one_file, method):
    many, one = (explorer.summarize(source, method) for source in (folder, one_file))
    assert many.to_dict() | {"graph": 0} == one.to_dict() | {"graph": 0}
    for item in range(min(len(one.items), 1)):
        assert many.rows(item).drop(columns="time").equals(one.rows(item).drop(columns="time"))


def test_partitions_become_columns_and_other_files_are_passed_over(table, tmp_path, files):
    pq.write_to_dataset(table, tmp_path / "logs", partition_cols=["channel"])
    junk = {"_SUCCESS": "", ".part.crc": b"crc\0", "README": "a b\n", "empty.csv": ""}
    junk |= {"blank.csv": "\n\n", "empty.csv.gz": gzip.compress(b"")}
    junk |= {"_temporary/0/part.csv": "source,target\nx,y\n", "notes.txt": "Exported by Ann.\n"}
    write_table(table[:0], tmp_path / "logs" / "no rows.parquet")
    folder = files(**junk, **{"headings.csv": "source,target,time,amount,memo\n"})
    graph, report = read(folder, {"rows_where": "channel=wire"})
    one = explorer.load(table, rows_where="channel=wire")
    assert graph.sha256 == one.sha256
    assert "'README'" in " ".join(report.notes) and "'notes.txt'" in " ".join(report.notes)


def test_a_pattern_and_a_node_table_in_the_folder(table, tmp_path):
    folder = write_parts(table, tmp_path / "logs [old]", [1000, 2000], ["csv.gz"])
    (folder / "nodes.csv").write_text("id,team\n1,red\n2,blue\nalone,red\n")
    assert len(explorer.load(f"{folder}/part-[01].csv.gz").rows) == 2000
    assert len(explorer.load(f"{tmp_path}/**/part-*").rows) == 3000
    for options in ({}, {"since": "2026-02-01"}):
        options["nodes"] = folder / "nodes.csv"
        assert explorer.load(folder, **options).sha256 == explorer.load(table, **options).sha256
    with pytest.raises(UserError, match=r"nodes\.csv: its columns are 'id', 'team'.*pattern"):
        explorer.load(folder)
    with pytest.raises(UserError, match="no file matches"):
        explorer.load(f"{folder}/*.parquet")


def test_columns_go_by_name_and_ids_by_their_text(files):
    folder = files(
        **{
            "a.csv": "source,target,weight\n1,2,1.5\n2,007,2\n3,1,1\n",
            "b.tsv": "Weight\tTarget\tSource\n3\t2\t1\n",
            "c.csv": "source,target\n7,1\n",
        }
    )
    typed = pa.table(
        {"target": [2.0, None], "source": pa.array([1, -4], pa.int8()), "weight": [1, 1]}
    )
    write_table(typed, folder / "d.parquet")
    graph, report = read(folder, {})
    assert graph.to_frame().values.tolist() == [
        ["1", "2", 5.5],
        ["2", "007", 2],
        ["3", "1", 1],
        ["7", "1", 1],
    ]
    assert "Skipped 1 row: no source or no target (d.parquet, " in " ".join(report.lines())
    assert "Read 'weight' as empty in files such as c.csv." in report.notes


def test_the_first_files_settle_dates_and_decimals_for_all(files):
    head = "from;to;date;amount\n"
    folder = files(**{"1.csv": head + "a;b;13/01/2026;1,5\nb;c;14/01/2026;2,25\n"})
    files(**{f"{n}.csv": head + "a;c;02/03/2026;1.250\n" for n in range(2, 30)})
    graph, report = read(folder, {})
    assert report.period == ["2026-01-13 00:00", "2026-03-02 00:00"]
    assert graph.links.weight.tolist() == [1.5, 28 * 1250, 2.25]


def test_text_in_any_wrapping_and_cut_anywhere(files, tmp_path):
    rows = [(f"é{n % 50}", f"line\nbreak {n % 7}") for n in range(2000)]
    text = "source,target\r\n" + "".join(f'{a},"{b}"\r\n' for a, b in rows)
    folder = files(**{"a.csv": text.encode("utf-16"), "b.csv.gz": gzip.compress(2 * text.encode())})
    with zipfile.ZipFile(folder / "c.zip", "w") as archive:
        archive.writestr("c.csv", text.encode("cp1252"))
    assert pairs(explorer.load(folder)) == sorted(4 * rows)


def test_parts_without_a_header(files):
    folder = files(xaa="from,to\n1,2\n", xab="2,3\n3,4\n4,2\n1,3\n", xac="4,1\n")
    assert len(pairs(explorer.load(folder))) == 6
    files(xaa="1,2\n")
    assert len(pairs(explorer.load(folder))) == 6


@pytest.mark.parametrize("name", ["part-1.parquet", "part-2.csv.gz"])
def test_a_damaged_file_is_named(table, tmp_path, name):
    folder = write_parts(table, tmp_path / "logs", [1000, 2000])
    (folder / name).write_bytes((folder / name).read_bytes()[:-500])
    with pytest.raises(UserError, match=f"logs, {name}: the file is damaged"):
        explorer.load(folder)


def test_a_bad_cell_is_found_by_its_file_and_line(files):
    good = "source,target,amount\n" + "a,b,1\n" * 9000
    folder = files(**{"a.csv": good, "b.csv": good + "a,c,oops\n"})
    with pytest.raises(ReadingQuestion, match=r"(line 9002 of b.csv|b.csv, line 9002): 'oops'"):
        explorer.load(folder)
    assert explorer.load(folder, weight="amount").links.weight.tolist() == [18_000, 1]


def test_what_cannot_be_a_log_is_refused(files, folder):
    with pytest.raises(UserError, match="holds no CSV or Parquet file"):
        explorer.load(files(**{"README.md": "# Logs"}))
    with pytest.raises(UserError, match=r"(b\.csv|it) has no column 'target'"):
        explorer.load(
            files(**{"a.csv": "source,target,w\na,b,1\nb,c,2\n", "b.csv": "source,w\na,1\n"})
        )
    with pytest.raises(UserError, match="Delta table"):
        explorer.load(files(**{"_delta_log/0.json": "{}"}))
    with pytest.raises(UserError, match="No row has 'post' as channel"):
        explorer.load(folder, rows_where="channel=post")
    with pytest.raises(UserError, match="leaves no edge"):
        explorer.load(folder, since="2030")


def test_a_text_is_matched_in_any_case_only_if_no_row_has_it_as_typed(files):
    rows = "source,target,channel\n" + "a,b,WIRE\n" * 1000 + "a,c,card\n"
    folder = files(**{f"{n}.csv": rows for n in range(30)})
    assert len(explorer.load(folder, rows_where="channel=wire").rows) == 30_000
    files(**{"1.csv": rows + "b,c,wire\n"})
    assert len(explorer.load(folder, rows_where="channel=wire").rows) == 1


def test_the_commands(folder, one_file, tmp_path):
    def run(*words):
        return CliRunner().invoke(commands, [*map(str, words)], standalone_mode=False)

    many, one = (
        json.loads(run("info", p, "--json", "--since", "2026-02").output)
        for p in (folder, one_file)
    )
    assert all(many[key] == one[key] for key in ("nodes", "edges", "rows", "columns", "overview"))
    for name, source in [("many", f"{folder}/part-*"), ("one", one_file)]:
        run("summarize", source, "--rank", 1, "--out", tmp_path / f"{name}.rows.csv")
    many, one = ((tmp_path / f"{name}.rows.csv").read_text() for name in ("many", "one"))
    assert many.replace(":00.000", ":00").replace(".000,", ",") == one
    assert "part of" in str(run("summarize", folder, "--out", folder / "list.csv").exception)
    for command in ("info", "summarize", "serve"):
        assert "in quotes" in str(run(command, *sorted(folder.iterdir())).exception)
