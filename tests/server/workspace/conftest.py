import httpx
import pytest

from peritus.server.workspace.site import workspace_site


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "our laboratory"


@pytest.fixture
def address(folder, running):
    """With the secret, and no final slash."""
    with workspace_site(folder, "secret") as site, running(site) as address:
        yield f"{address}/secret"


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client
