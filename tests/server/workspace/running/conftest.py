import csv
import io
import re
from contextlib import ExitStack
from urllib.parse import quote

import httpx
import pytest

from peritus.server.workspace.running import pages, port
from peritus.server.workspace.site import workspace_site
from tests.server.serve.conftest import Examiner, Lab

SECRET = "5ecre7"


class App:
    """A workspace that can be stopped and started again."""

    def __init__(self, folder, running):
        self.folder, self.running, self.held = folder, running, ExitStack()

    def start(self):
        self.stop()
        site = self.held.enter_context(workspace_site(self.folder, SECRET))
        self.address = f"{self.held.enter_context(self.running(site))}/{SECRET}"
        client = httpx.Client(trust_env=False, verify=False, timeout=60, follow_redirects=True)
        self.client = self.held.enter_context(client)
        return self

    def stop(self):
        self.held.close()

    def test(self, name="Spring #1", **settings):
        (folder := self.folder / "tests" / name).mkdir(parents=True)
        return Test(self, folder).write(title=name, **settings)


class Test(Lab):
    """A test in it, with what its page can do."""

    __test__ = False

    def __init__(self, app, folder):
        super().__init__(folder, app.running)
        self.app = app

    @property
    def client(self):
        return self.app.client

    @property
    def home(self):
        return f"{self.app.address}/tests/{quote(self.folder.name)}"

    def send(self, action="", **form):
        return self.client.post(self.home, data={"action": action} | form)

    def open(self, **form):
        self.send("open", **form).raise_for_status()
        return self

    def ready(self):
        """Its page, once it is no longer being prepared."""
        while 'data-state="opening' in (text := self.client.get(self.home).text):
            pass
        return text

    def links(self):
        return list(csv.DictReader(io.StringIO(self.client.get(f"{self.home}/links.csv").text)))

    def examiners(self):
        """They connect by loopback, whatever address their links show."""
        start = f"http://127.0.0.1:{(self.app.folder / port.PORT_FILE).read_text().split()[-1]}"
        return [Examiner(self, f"{start}/t/{row['link'].rpartition('/')[2]}") for row in self.links()]

    def invite(self, names="Ann"):
        self.send(group="all", names=names).raise_for_status()
        return self.examiners()[-1]

    def try_out(self):
        return Examiner(self, re.search(r'url=([^"]+)', self.client.post(f"{self.home}/try").text)[1])


@pytest.fixture
def app(folder, running, monkeypatch):
    monkeypatch.setattr(port, "USUAL", [0])
    monkeypatch.setattr(pages, "MOMENT", 60)
    app = App(folder, running).start()
    yield app
    app.stop()
