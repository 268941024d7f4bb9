import pytest

from explorer.jobs.shelf import Shelf


@pytest.fixture
def shelves(tmp_path):
    (tmp_path / "visitors").mkdir()
    return lambda name, quota=None: Shelf(tmp_path / "visitors" / name, quota)


@pytest.fixture
def shelf(shelves):
    return shelves("ann")
