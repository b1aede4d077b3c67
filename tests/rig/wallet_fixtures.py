import pytest

from tests.rig.wallet import PROTOCOLS, Sandboxes, SeamlessCasino
from tests.rig.web import web_server


@pytest.fixture(scope="session")
def sandboxes():
    sandboxes = Sandboxes()
    with web_server(sandboxes) as sandboxes.url:
        yield sandboxes


@pytest.fixture
def remote_casino(db, sandboxes, tmp_path):
    """Makes an operator on the sandbox wallet: `remote_casino("hub88")`."""
    made = []

    def make(protocol="seamless", name="Marina", **options):
        made.append(SeamlessCasino(name, protocol, sandboxes, tmp_path, **options))
        return made[-1]

    yield make
    for casino in made:
        casino.release_all()


@pytest.fixture(params=PROTOCOLS)
def remote(request, remote_casino):
    """An operator on the sandbox wallet, in each protocol."""
    return remote_casino(request.param)


@pytest.fixture
def marina(remote_casino):
    """The same, in Cutcard's own protocol alone."""
    return remote_casino()


def pytest_addoption(parser):
    parser.addoption("--fault-rounds", type=int, default=30, help="rounds in each protocol for the wallet fault test")
    parser.addoption("--fault-seed", type=int, default=1, help="the seed of its network faults, kills and choices")
