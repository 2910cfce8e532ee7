import io
import re
from html import unescape
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from peritus.server.serve.study import read_study
from peritus.server.workspace.making.draft import Draft


@pytest.fixture(scope="session")
def picture():
    """`picture(seed)` is a small image file's bytes."""

    def picture(seed, size=(30, 40), form="TIFF", dtype=np.uint8):
        pixels = np.random.default_rng(seed).integers(0, 256, size).astype(dtype)
        Image.fromarray(pixels).save(content := io.BytesIO(), form)
        return content.getvalue()

    return picture


class Editor:
    """Asks of the server what the editor's pages ask."""

    def __init__(self, client, folder, picture):
        self.client, self.folder, self.picture = client, folder, picture
        self.path = f"/tests/{quote(folder.name)}/edit"

    @property
    def version(self):
        return re.search(r'data-version="(\w+)"', self.client.get(self.path).text)[1]

    @property
    def rows(self):
        return Draft(self.folder).rows

    @property
    def pairs(self):
        images = self.folder / "images"
        return [
            (*(file.relative_to(images).as_posix() for file in row.files), row.truth) for row in self.rows
        ]

    def study(self):
        return read_study(self.folder / "study.toml")

    def put(self, name, content, **query):
        return self.client.put(f"{self.path}/image", params={"name": name} | query, content=content)

    def add(self, *names):
        for name in names:
            self.put(name, self.picture(list(name.encode()))).raise_for_status()
        return self

    def post(self, action, step="", version=None, **form):
        query = {"version": version or self.version}
        return self.client.post(self.path + step, params=query, data={"action": action} | form)

    def set(self, name, *value):
        return self.post("settings", "/answers", **{"field": name, name: list(value)})

    def table(self, *lines, name="key.csv", content=None, **answers):
        query = {"name": name, "version": self.version} | answers
        return self.client.post(f"{self.path}/table", params=query, content=content or "\n".join(lines))

    def finish(self, same=2, different=1):
        truths = ["same"] * same + ["different"] * different
        self.add(*(f"{side}{n}.tif" for n in range(len(truths)) for side in "qk"))
        self.table(
            "left,right,truth", *(f"q{n},k{n},{each}" for n, each in enumerate(truths))
        ).raise_for_status()
        return self

    def findings(self):
        return unescape(re.sub("<[^>]*>", "", self.client.get(f"{self.path}/findings").text))


@pytest.fixture
def editor_of(client, folder, picture):
    """`editor_of(name)` is that of a test which is there; with a kind, the test is started first."""

    def editor_of(name, kind=None):
        if kind:
            assert client.post("/tests", data={"title": name, "kind": kind}).status_code == 303
        return Editor(client, folder / "tests" / name, picture)

    return editor_of


@pytest.fixture
def editor(editor_of):
    return editor_of("Spring #1 at 100%", "comparison")
