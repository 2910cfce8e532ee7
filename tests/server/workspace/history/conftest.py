import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import numpy as np
import pytest
import tomli_w
from PIL import Image

from peritus.reading.loading import load_rounds
from peritus.server.serve.roster import open_roster
from peritus.server.workspace.folder import Workspace
from peritus.server.workspace.history.closed_tests import add_round
from peritus.server.workspace.history.folder import history_of
from tests.server.workspace.history.user import User

WORDS = ["Exclusion", "Inconclusive", "Identification"]
PEOPLE = ("Ann", "Bob", "Cy")


def right(examiner, item, truth):
    return WORDS[2 * (truth == "same")]


class Laboratory:
    """A workspace whose tests are sat by writing to their databases."""

    def __init__(self, folder):
        self.workspace = Workspace(folder)

    def pairs(self, numbers):
        """Q1, Q2...: the number of the images, and the truth, which is same source if that is even."""
        return {f"Q{at}": (n, ("same", "different")[n % 2]) for at, n in enumerate(numbers, 1)}

    def test(self, title, pairs, people=PEOPLE, answer=right, swapped=False, **settings):
        """`people` may be a number of links. `answer` gives None for a trial that is not reached."""
        folder = self.workspace.tests.new(title)
        estimates = settings.get("kind") == "estimation"
        for name, given in (("items", pairs), ("practice", {"P": (999, "50" if estimates else "same")})):
            rows = ["item,image,truth" if estimates else "item,left,right,truth"]
            for item, (number, truth) in given.items():
                files = [f"{item}-{side}.png" for side in range(2 - estimates)]
                for side, file in enumerate(files):
                    pixels = np.random.default_rng([number, side]).integers(0, 256, (8, 8), np.uint8)
                    Image.fromarray(pixels).save(folder / file)
                rows.append(",".join([item, *files[:: -1 if swapped else 1], truth]))
            (folder / f"{name}.csv").write_text("\n".join(rows), encoding="utf-8")
        usual = {"title": title, "kind": "comparison", "items": "items.csv", "practice": "practice.csv"}
        usual |= {} if estimates else {"scale": WORDS}
        (folder / "study.toml").write_text(tomli_w.dumps(usual | settings), encoding="utf-8")
        self.sit(folder, people, answer)
        return folder

    def sit(self, folder, people, answer=right):
        with open_roster(folder / "study.toml") as roster:
            who = {"size": people} if isinstance(people, int) else {"names": people}
            old = set(roster.links)
            # Once a browser has been started, Playwright holds the event loop of this thread.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, roster.add("all", **who)).result()
            new = {link.examiner for token, link in roster.links.items() if token not in old}
        with closing(sqlite3.connect(folder / "answers.sqlite")) as database, database:
            for link, position, *trial in database.execute(
                "SELECT link, position, examiner, item, truth FROM trials JOIN links USING (link) "
                "JOIN items USING (practice, item)"
            ).fetchall():
                if trial[0] in new and (value := answer(*trial)) is not None:
                    database.execute("UPDATE links SET started_at = 1 WHERE link = ?", (link,))
                    values = value if isinstance(value, tuple) else [value]
                    for question, each in zip(("response", "sufficient"), values, strict=False):
                        row = link, position, question, each, 3000 + position
                        database.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, 1, 0)", row)

    def close(self, folder, day):
        return add_round(self.workspace, folder, date.fromisoformat(day))

    def round(self, day, title, numbers, *more, **settings):
        pairs = numbers if isinstance(numbers, dict) else self.pairs(numbers)
        return self.close(self.test(title, pairs, *more, **settings), day)

    def questions(self):
        with history_of(self.workspace) as history:
            return history.settled().open_questions

    def answer(self, words):
        """The first open question, by the words of a button."""
        with history_of(self.workspace) as history:
            question = history.settled().open_questions[0]
            (answer,) = (value for value, each in question.choices.items() if each == words)
            history.said.answers[question.key] = answer

    def study(self, **options):
        """As `peritus track FOLDER/rounds` reads it."""
        return load_rounds(self.workspace.rounds, **options)


@pytest.fixture
def lab(folder):
    return Laboratory(folder)


@pytest.fixture
def user(client):
    return User(client)
