import importlib
import pkgutil

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, settings

import explorer
from explorer.readers.load import read
from explorer.store.user_store import UserStore
from tests.cluster import local_cluster

# No deadline: the first example may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def stores(tmp_path):
    (tmp_path / "visitors").mkdir()
    return lambda name, quota=None: UserStore(tmp_path / "visitors" / name, quota)


@pytest.fixture
def store(stores):
    return stores("ann")


@pytest.fixture
def write(tmp_path):
    def write(content, name="graph.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(write):
    """Read this content as a file."""
    return lambda content, name="graph.txt", **options: read(write(content, name), options)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def pytest_collection_finish(session):
    """Hypothesis also draws the constants of whatever modules are loaded. With all of them loaded,
    a test gets the same examples whichever process runs it, and after whichever others."""
    if hasattr(session.config, "workerinput"):
        for module in pkgutil.walk_packages(explorer.__path__, "explorer."):
            importlib.import_module(module.name)


@pytest.fixture
def shorten_blocks(monkeypatch):
    """After a call, a few rows are cut up as millions are."""

    def shorten(text_bytes=40):
        monkeypatch.setattr("explorer.blocks.BLOCK", 7)
        monkeypatch.setattr("explorer.columns.pieces.PIECE_ROWS", 5)
        monkeypatch.setattr("explorer.readers.text.BLOCK_BYTES", text_bytes)
        monkeypatch.setattr("explorer.readers.sources.files._LONG", 10)
        monkeypatch.setattr(pa, "cpu_count", lambda: 3)

    return shorten
