"""Simulated examiners for `serve`: a light HTTP client that asks what the trial page asks, on loopback."""

import asyncio
import csv
import io
import json
import re
import subprocess
import sys
from time import perf_counter

import peritus

PATIENCE = 30
SCRATCH = memoryview(bytearray(1 << 20))


def write_study(folder):
    """The starter's images, paired in every way to make 144 items."""
    study = peritus.starter(folder)
    pairs = [(left, right) for left in range(1, 13) for right in range(1, 13)]
    rows = [
        f"{left}-{right},images/item-{left:02}-a.png,images/item-{right:02}-b.png,{(left + right) % 2}"
        for left, right in pairs
    ]
    (folder / "items.csv").write_text("\n".join(["item,left,right,truth", *rows]), encoding="utf-8")
    study.write_text('kind = "comparison"\nitems = "items.csv"\n', encoding="utf-8")
    return study


class Server:
    """`peritus serve` in a process of its own, on a free port."""

    def __init__(self, study):
        command = [sys.executable, "-m", "peritus", "serve", str(study), "--port", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout:
            if found := re.search(r"127\.0\.0\.1:(\d+)(/\S+)", line):
                self.port, self.organiser = int(found[1]), found[2]
                return
        raise RuntimeError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.communicate()

    async def connect(self):
        return (await asyncio.get_running_loop().create_connection(Connection, "127.0.0.1", self.port))[1]

    async def started_links(self, size):
        """Make links, and take each past the instructions. Gives their paths by examiner."""
        connection = await self.connect()
        await connection.form(self.organiser, f"group=all&size={size}")
        table = await connection.request("GET", f"{self.organiser}/links.csv")
        rows = csv.DictReader(io.StringIO(table.decode()))
        links = {row["examiner"]: "/t/" + row["link"].rpartition("/")[2] for row in rows}
        for link in links.values():
            await connection.form(link, "step=start")
        connection.transport.close()
        return links


class RefusedError(Exception):
    """The server replied, with an error."""


class Connection(asyncio.BufferedProtocol):
    """One request at a time. An image is read to its end and dropped."""

    reply = None

    def connection_made(self, transport):
        self.transport = transport

    def connection_lost(self, error):
        if self.reply and not self.reply.done():
            self.reply.set_exception(ConnectionError())

    def get_buffer(self, hint):
        return SCRATCH

    def buffer_updated(self, size):
        if self.left is None:
            self.data += SCRATCH[: size if self.keep else min(size, 4096)]
            self.received += size
            head, found, _ = self.data.partition(b"\r\n\r\n")
            if not found:
                return
            self.start = len(head) + 4
            self.left = self.start + int(re.search(rb"content-length: (\d+)", head)[1]) - self.received
        else:
            self.left -= size
            if self.keep:
                self.data += SCRATCH[:size]
        if self.left == 0 and not self.reply.done():
            self.reply.set_result(int(self.data[9:12]))

    async def request(self, method, path, body="", kind="application/json", keep=True):
        if self.transport.is_closing():
            raise ConnectionError
        self.data, self.received, self.left, self.keep = bytearray(), 0, None, keep
        self.reply = asyncio.get_running_loop().create_future()
        head = f"{method} {path} HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: {kind}\r\n"
        self.transport.write(f"{head}content-length: {len(body)}\r\n\r\n{body}".encode())
        async with asyncio.timeout(PATIENCE):
            if (status := await self.reply) >= 400:
                raise RefusedError(status)
        return self.data[self.start :]

    async def form(self, path, body):
        await self.request("POST", path, body, "application/x-www-form-urlencoded")

    async def show(self, link, position):
        """Start a trial, and load the next one's two images."""
        await self.request("POST", f"{link}/show", json.dumps({"position": position, "visit": "1"}))
        for side in (0, 1):
            await self.request("GET", f"{link}/image/{position + 1}/{side}", keep=False)

    async def answer(self, link, position, value):
        """Gives the seconds until the answer was acknowledged."""
        body = json.dumps({"position": position, "question": "response", "value": value, "milliseconds": 900})
        start = perf_counter()
        await self.request("POST", f"{link}/answer", body)
        return perf_counter() - start
