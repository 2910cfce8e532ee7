import csv
import io
import itertools
import time
from contextlib import ExitStack

import httpx
import numpy as np
import pytest
import tomli_w
from PIL import Image

import peritus
from peritus.server.serve import link as link_module
from peritus.server.serve.roster import open_roster
from peritus.server.serve.serving import application


class Lab:
    """A folder with a small study in it, and that study's server."""

    def __init__(self, folder, running):
        self.folder, self.running, self.study = folder, running, folder / "study.toml"
        self.held, self.seeds = ExitStack(), itertools.count()

    def image(self, name):
        pixels = np.random.default_rng(next(self.seeds)).integers(0, 256, (30, 40), np.uint8)
        Image.fromarray(pixels).save(self.folder / name)
        return name

    def table(self, name, *rows):
        (self.folder / name).write_text("\n".join(rows) + "\n", encoding="utf-8")
        return name

    def pairs(self, name="items", size=4):
        """Every name gives the truth away, so that a leak is easy to find."""
        rows = []
        for n, truth in zip(range(size), itertools.cycle(["mated", "nonmated"])):
            left, right = (self.image(f"{truth}-{name}-{n}-{side}") for side in ("a.tif", "b.png"))
            rows.append(f"{truth}-{name}-{n},{left},{right},{truth}")
        return self.table(f"{name}.csv", "item,left,right,truth", *rows)

    def shares(self, *truths):
        rows = [f"f{n},{self.image(f'{n}.png')},Feature {n},{truth}" for n, truth in enumerate(truths)]
        return self.table("items.csv", "item,image,description,truth", *rows)

    def write(self, **settings):
        if not (self.folder / "items.csv").exists():
            self.pairs()
        settings = {"kind": "comparison", "items": "items.csv"} | settings
        self.study.write_text(tomli_w.dumps(settings), encoding="utf-8")
        return self

    def start(self, port=0, url=None, new_secret=False):
        self.stop()
        self.roster = self.held.enter_context(open_roster(self.study, new_secret=new_secret))
        app = self.held.enter_context(application(self.roster, url))
        self.address = self.held.enter_context(self.running(app, port))
        client = httpx.Client(base_url=self.address, trust_env=False, verify=False, timeout=60)
        self.client = self.held.enter_context(client)
        self.organiser = f"/organiser/{self.roster.secret}"
        return self

    def stop(self):
        self.held.close()

    def links(self):
        return list(csv.DictReader(io.StringIO(self.client.get(f"{self.organiser}/links.csv").text)))

    def examiners(self):
        return [Examiner(self, "/t/" + row["link"].rpartition("/")[2]) for row in self.links()]

    def invite(self, group="all", **form):
        """Make links, and give the last."""
        assert (
            self.client.post(self.organiser, data={"group": group} | (form or {"size": 1})).status_code == 303
        )
        return self.examiners()[-1]

    def export(self, **options):
        return peritus.export(self.study, **options)


class Examiner:
    """Asks of the server what the pages ask."""

    def __init__(self, lab, path):
        self.lab, self.path = lab, path

    def get(self, rest=""):
        return self.lab.client.get(self.path + rest)

    def post(self, step, **body):
        return self.lab.client.post(f"{self.path}/{step}", json=body)

    def submit(self, step, **form):
        return self.lab.client.post(self.path, data={"step": step} | form)

    def start(self):
        self.submit("start")
        return self

    def state(self):
        return self.post("state").json()

    def show(self, position, visit="first"):
        return self.post("show", position=position, visit=visit)

    def send(self, position, value, question="response", milliseconds=1234, **more):
        body = {"question": question, "value": value, "milliseconds": milliseconds}
        return self.post("answer", position=position, **body, **more)

    def answer(self, *values):
        for value in values:
            state = self.state()
            self.show(state["position"])
            reply = self.send(state["position"], value, state["question"]).raise_for_status()
        return reply.json()


@pytest.fixture
def lab(tmp_path, running):
    lab = Lab(tmp_path, running)
    yield lab
    lab.stop()


@pytest.fixture
def wait(monkeypatch):
    """`wait(seconds)` moves the server's clock, which otherwise stands still."""
    now = [float(round(time.time()))]
    monkeypatch.setattr(link_module, "time", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)
