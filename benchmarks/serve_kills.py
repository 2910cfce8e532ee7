"""Whether `serve` loses or doubles an answer when it is killed 20 times during a test."""

import asyncio
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import peritus
from benchmarks.examiners import RefusedError, Server, write_study
from benchmarks.record import record, table
from peritus.server.serve.database import reading_database

EXAMINERS, KILLS, MOST_ANSWERS = 500, 20, 140


class Run:
    def __init__(self, study):
        self.study, self.server = study, Server(study)
        self.up, self.over = asyncio.Event(), False
        self.acknowledged = {}
        self.counts = Counter()
        self.random = random.Random(0)

    async def persist(self, connection, step):
        """Try a step until it is acknowledged, as the page does. Gives the connection, and the attempts."""
        for attempt in range(1, 10 * KILLS):
            await self.up.wait()
            try:
                connection = connection or await self.server.connect()
                await step(connection)
                return connection, attempt
            except ConnectionError:
                connection = None
        raise RuntimeError("the server never came back")

    async def examiner(self, name, link):
        connection = None
        try:
            for position in range(MOST_ANSWERS):
                if self.over:
                    break
                value = str(self.random.randint(1, 12))
                connection, _ = await self.persist(connection, lambda c, at=position: c.show(link, at))
                await asyncio.sleep(self.random.random())
                for _ in range(1 + (self.random.random() < 0.1)):
                    connection, attempts = await self.persist(
                        connection, lambda c, at=position, value=value: c.answer(link, at, value)
                    )
                    self.counts["again"] += attempts > 1 or (name, position + 1) in self.acknowledged
                    self.acknowledged[name, position + 1] = value
        except RefusedError:
            self.counts["refused"] += 1
        connection.transport.close()

    def stored(self):
        trials = peritus.export(self.study).drop_nulls("response")
        return trials.select("examiner", "position", "response").rows()

    async def kill_repeatedly(self):
        for _ in range(KILLS):
            await asyncio.sleep(self.random.uniform(0.5, 2))
            self.up.clear()
            self.server.kill()
            self.server = await asyncio.to_thread(Server, self.study)
            self.up.set()
        await asyncio.sleep(1)
        self.over = True

    async def go(self):
        try:
            links = await self.server.started_links(EXAMINERS)
            self.up.set()
            await asyncio.gather(self.kill_repeatedly(), *(self.examiner(*each) for each in links.items()))
        finally:
            self.server.kill()


def main():
    with TemporaryDirectory() as folder:
        run = Run(write_study(Path(folder)))
        asyncio.run(run.go())
        stored = run.stored()
        with reading_database(Path(folder) / "answers.sqlite") as database:
            (integrity,) = database.execute("PRAGMA integrity_check").fetchone()
            (rows,) = database.execute("SELECT count(*) FROM answers").fetchone()
    found = {(examiner, position): value for examiner, position, value in stored}
    figures = [
        ("Answers acknowledged", f"{len(run.acknowledged):,}", ""),
        ("Answers tried more than once", f"{run.counts['again']:,}", ""),
        ("Acknowledged, and lost or altered", len(run.acknowledged.items() - found.items()), 0),
        ("Stored twice", rows - len(found), 0),
        ("Stored and never acknowledged", len(found.keys() - run.acknowledged.keys()), 0),
        ("Examiners who could not carry on", run.counts["refused"], 0),
        ("SQLite's integrity check", integrity, "ok"),
    ]
    record(
        __file__,
        "Killing the server during a test",
        f"{EXAMINERS} simulated examiners answer over loopback while the server is killed outright, {KILLS} "
        "times at random moments, and started again. As the page does, each tries an answer again until it "
        "is acknowledged; one answer in ten is also sent twice on purpose. The export is then compared with "
        "what was acknowledged.",
        table([dict(zip(("Figure", "Measured", "Target"), row, strict=True)) for row in figures]),
        "A killed process leaves the operating system running, so this does not test a power cut.",
    )


if __name__ == "__main__":
    main()
