"""A quality manager at the history's pages."""

import html
import re
import time

import numpy as np

SIX = ("Ann", "Bob", "Cy", "Di", "Ed", "Flo")
NEXT = {"title": "Next", "trials": "6", "recent": "0", "request": "once"}


class User:
    def __init__(self, client):
        self.client = client

    def text(self, path="/history"):
        return html.unescape(self.client.get(path).raise_for_status().text)

    def press(self, do, path="/history", **values):
        """Gives the path that it leads to."""
        reply = self.client.post(path, data={"do": do} | values)
        assert reply.status_code == 303, re.findall('role="alert"[^>]*>([^<]+)', reply.text)
        return reply.headers["location"].removeprefix("/secret")

    def refusal(self, do, path="/history", **values):
        reply = self.client.post(path, data={"do": do} | values)
        assert reply.status_code == 422
        return html.unescape(reply.text)

    def drop(self, *paths, **said):
        """Gives the path of the file's form, once that has been said there."""
        files = [("file", (path.name, path.read_bytes())) for path in paths]
        form = self.client.post("/files?analysis=track", files=files).text.removeprefix("/secret")
        if said:
            self.client.post(form, data={"analysis": "track"} | said).raise_for_status()
        return form

    def offered(self, form):
        """The path of the list of rounds, and its values as a browser would send them."""
        path = form.replace("/files/", "/history/add/")
        page = self.text(path)
        values = dict(re.findall(r'<input [^>]*name="(\w+)" value="([^"]*)"', page))
        chosen = re.findall(r'name="(do\d+)"(?:(?!</select>).)*?value="(\w+)" selected', page, re.DOTALL)
        return path, values | dict(chosen)

    def add(self, *paths, changes=(), **said):
        path, values = self.offered(self.drop(*paths, **said))
        return self.press("", path, **values | dict(changes))

    def answer(self, words):
        pattern = rf'name="key" value="([^"]*)">(?:(?!</form>).)*?value="([^"]*)">{re.escape(words)}<'
        key, value = re.search(pattern, self.client.get("/history").text, re.DOTALL).groups()
        self.press("answer", key=html.unescape(key), answer=html.unescape(value))

    def confirm(self):
        code, keys = re.search(r'name="code" value="(.*?)".*?name="keys" value="(.*?)"', self.text()).groups()
        self.press("confirm", code=code, keys=keys)

    def result(self, path):
        while (state := self.client.get(f"{path}/progress").json()["state"]) == "running":
            time.sleep(0.02)
        assert state == "done", self.text(path)
        return self.text(path)


def csv(folder, name, frame):
    frame.write_csv(path := folder / name)
    return path


def fallible(seed):
    rng = np.random.default_rng(seed)

    def answer(who, item, truth):
        return (
            "Identification" if (truth == "same") == (rng.random() < 0.95 - 0.03 * len(who)) else "Exclusion"
        )

    return answer
