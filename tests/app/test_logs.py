"""The page on a folder of files."""

import pytest

from tests.app.driver import Server
from tests.readers.streaming.logs import log_table, write_parts


@pytest.fixture
def folder(tmp_path):
    return write_parts(log_table(), tmp_path / "logs", [1000, 2000])


def choose_first(user):
    user.click("#ranked-list .ag-row[row-index='0'] .description")


def test_rows_are_fetched_only_when_they_are_asked_for(visit, folder, tmp_path):
    options = "--time-bin", "1d", "--rows-where", "channel!=cash"
    with Server(tmp_path / "store", folder, *options) as server:
        user = visit(server.address)
        assert user.text("#graph-name") == "logs"
        folder.rename(away := tmp_path / "away")
        choose_first(user)
        heading = user.text("#rows h3").split(" rows")[0]
        user.click("#rows-fetch")
        assert "part-0.csv has moved or gone" in user.message
        away.rename(folder)
        user.click("#rows-fetch")
        assert user.text("#rows h3").startswith(f"{heading} rows") and "memo" in user.text("#rows")
        lines = user.download("#rows-csv").read_text().splitlines()
        assert f"{len(lines) - 1:,}" == heading and not any("cash" in line for line in lines)
        folder.rename(away)
        user.click("#rows-forth")
        assert "11–20" in user.text("#rows h3")
        user.click("[data-tab='data']")
        assert "time bins of 1 day" in user.text("#read-report")
        user.errors[:] = [error for error in user.errors if "400" not in str(error)]


def test_a_class_gets_the_counts_and_never_the_files(visit, folder, tmp_path):
    with Server(tmp_path / "store", folder, "--time-bin", "1d", "--classroom") as server:
        user = visit(server.address)
        choose_first(user)
        assert "in the log's files" in user.text("#rows")
        assert not user.page.locator("#rows-fetch").count()
        user.page.evaluate("import('./assets/modules/rows.js').then((m) => m.turnRows({start: 0}))")
        assert "only the counts" in user.message
        user.errors[:] = [error for error in user.errors if "400" not in str(error)]
    stored = [path for path in (tmp_path / "store").rglob("*") if path.is_file()]
    assert stored and not any(str(folder).encode() in path.read_bytes() for path in stored)


def test_a_small_folder_has_all_its_rows(visit, folder, tmp_path):
    with Server(tmp_path / "store", folder) as server:
        user = visit(server.address)
        choose_first(user)
        assert "memo" in user.text("#rows table")
