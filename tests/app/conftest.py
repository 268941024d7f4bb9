import pytest

from tests.app.driver import Server, User, chromium


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor or, with `beside`, in another tab of the same one."""
    users = []

    def open_tab(address, beside=None, **settings):
        settings.setdefault("viewport", {"width": 1366, "height": 768})
        context = beside.page.context if beside else browser.new_context(**settings)
        users.append(User(context, address))
        return users[-1]

    yield open_tab
    for user in users:
        user.page.context.close()
    assert [error for user in users for error in user.errors] == []


@pytest.fixture
def user(visit, server):
    return visit(server.address)
