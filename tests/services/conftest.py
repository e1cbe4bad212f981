import pytest

from apibank.env.services.disposable import dispose
from apibank.env.services.live import hang_up
from apibank.store.worlds import load_world

from support.real_services import orders_app, serving_app


@pytest.fixture(autouse=True)
def _no_server_outlives_its_test():
    yield
    hang_up()
    dispose()


@pytest.fixture
def add(db, cli):
    """Runs `apibank worlds add ours ...`, and gives the world."""

    def run(*options):
        outcome = cli("worlds", "add", "ours", *options)
        assert outcome.status == 0, outcome.stderr
        return load_world(db, "ours")

    return run


@pytest.fixture
def orders():
    """The FastAPI service's state, with its `url`."""
    app = orders_app()
    with serving_app(app) as app.state.url:
        yield app.state
