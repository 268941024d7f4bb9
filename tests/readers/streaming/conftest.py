import pytest

from explorer.readers.streaming import counts, gather, pieces
from tests.readers.streaming.logs import log_table, write_parts, write_table


@pytest.fixture(scope="session")
def table():
    return log_table()


@pytest.fixture(scope="session")
def one_file(table, tmp_path_factory):
    return write_table(table, tmp_path_factory.mktemp("one") / "log.csv")


@pytest.fixture(scope="session")
def folder(table, tmp_path_factory):
    return write_parts(table, tmp_path_factory.mktemp("many") / "logs", [1, 700, 2200, 2200, 2900])


@pytest.fixture
def as_large(monkeypatch):
    """Makes a small log count as one that is too large to keep, with room for so many entries."""

    def shrink(entries=10**6):
        monkeypatch.setattr(gather, "KEPT_ROWS", 0)
        monkeypatch.setattr(counts, "MOST_ENTRIES", entries)
        monkeypatch.setattr(pieces, "BATCH_ROWS", 200)
        monkeypatch.setattr(pieces, "BATCH_BYTES", 20_000)

    return shrink


@pytest.fixture(params=["kept", "streamed"])
def either_way(request, as_large):
    if request.param == "streamed":
        as_large()
