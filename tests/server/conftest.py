import pytest

from tests.serving import Receiver, Server
from tests.support import VENUE, write_venue

SETTINGS = {
    "HOSTLINE_ALLOW_HOSTS": "127.0.0.1",
    "HOSTLINE_SESSIONS_PER_USER": 3,
    "HOSTLINE_REQUESTS_PER_MINUTE": 60,
    "HOSTLINE_WRONG_KEYS_PER_MINUTE": 1000,  # Every route is sent one, from the address that all tests share.
    "HOSTLINE_LOG_LEVEL": "debug",
}


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="package")
def server(folder):
    """Shared by every test here, so each one uses users and tables of its own."""
    with Server(folder, **SETTINGS) as running:
        yield running
    assert '"level": "error"' not in running.log, running.log


@pytest.fixture(scope="package")
def second_server(folder, server):
    """Shares the first one's database."""
    with Server(folder, **SETTINGS) as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def two_venues(tmp_path):
    for org in ("acme", "rival"):
        write_venue(tmp_path / "venues" / org, f'org = "{org}"\n' + VENUE.replace("0100", f"010{len(org)}"))
    return tmp_path / "venues"
