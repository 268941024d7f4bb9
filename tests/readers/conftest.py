import pytest

from explorer.readers.load import read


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
