import pytest
from release.released import write_database

from support.model_server import model_server


@pytest.fixture(autouse=True)
def _acting_user(monkeypatch):
    monkeypatch.setenv("APIBANK_USER", "Test data 1")


@pytest.fixture
def server():
    with model_server(lambda request: "Test data") as running:
        yield running


@pytest.fixture
def released(tmp_path, server):
    """The release's database, where `cli` finds it. Its runs and generations were asked of `server`."""
    return write_database(tmp_path, server.url)
