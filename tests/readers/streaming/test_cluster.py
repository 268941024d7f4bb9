"""The same reduction on a Dask cluster, on loopback."""

import psutil
import pytest

import explorer
from explorer.errors import UserError
from explorer.readers.load import read
from tests.readers.streaming.logs import entries_of, write_parts

pytest.importorskip("distributed")
dd = pytest.importorskip("dask.dataframe")


def test_a_cluster_gives_what_one_process_does(cluster, folder):
    there, here = explorer.load(folder, scheduler=cluster.address), explorer.load(folder)
    assert there.sha256 == here.sha256 and "memo" not in there.rows.table.column_names
    there, here = (explorer.summarize(graph, "episodes") for graph in (there, here))
    assert there.to_dict() == here.to_dict()
    assert there.rows(0).equals(here.rows(0))


def test_a_worker_is_killed_midway(cluster, table, tmp_path, as_large):
    folder, killed = write_parts(table, tmp_path / "logs", range(150, 3000, 150), ["parquet"]), []

    def kill_once(done, step):
        if step.startswith("Counting") and done > 0.1 and not killed:
            killed.append(cluster.pids()[0])  # it has tasks, or results that are not yet taken
            psutil.Process(killed[0]).kill()

    options = {"rows_where": "channel!=cash", "weight": "amount"}
    as_large(entries=1500)
    there, told = read(folder, options | {"scheduler": cluster.address}, kill_once)
    here, expected = read(folder, options)
    assert killed
    assert told == expected and told.time_bin
    assert there.sha256 == here.sha256 and entries_of(there) == entries_of(here)


@pytest.mark.parametrize("where", ["threads", "address", "client"])
def test_a_dask_frame_is_its_rows(table, where, request):
    from distributed import Client

    frame, options = table.to_pandas(), {"rows_where": "amount>0"}
    frame["source"] = "user " + frame["source"].astype(str)
    here = explorer.summarize(explorer.load(frame, **options))
    if where == "address":
        options["scheduler"] = request.getfixturevalue("cluster").address
    elif where == "client":
        request.addfinalizer(Client(request.getfixturevalue("cluster").address).close)
    there = explorer.summarize(explorer.load(dd.from_pandas(frame, npartitions=7), **options))
    assert there.to_dict() == here.to_dict()
    assert there.rows(0).equals(here.rows(0))


def test_a_workers_message_names_the_file(cluster, table, tmp_path):
    folder = write_parts(table, tmp_path / "logs", [1000, 2000])
    (path := folder / "part-2.csv.gz").write_bytes(path.read_bytes()[:-500])
    with pytest.raises(UserError, match=r"part-2\.csv\.gz: the file is damaged"):
        explorer.load(folder, scheduler=cluster.address)
