from contextlib import closing

import httpx
import pytest

from peritus.server.app.routes import Routes


@pytest.fixture
def routes():
    with closing(Routes()) as routes:
        yield routes


@pytest.fixture
def address(routes, running):
    with running(routes.application()) as address:
        yield address


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def laboratory(tmp_path):
    """Simulated answers and their key, in words that say nothing of what they mean."""
    answers, key = tmp_path / "spring test.csv", tmp_path / "our key.csv"
    usual, unusual = ["Red", "Green"], ["Amber", "Red", "Green", "Void, smudged"]
    rows = [
        f'A{e},P{i},"{usual[i % 2] if (e + 2 * i) % 3 else unusual[(e + i // 3) % 4]}"\n'
        for e in range(5)
        for i in range(12)
    ]
    answers.write_text("Analyst,Pair,Call\n" + "".join(rows))
    key.write_text("Pair,Ground\n" + "".join(f"P{i},{'XY'[i % 2]}\n" for i in range(12)))
    return answers, key
