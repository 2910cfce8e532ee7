"""Times `app` and `serve` on loopback, in Chromium or as their pages ask. The memory is the server's."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from time import perf_counter

from benchmarks.examiners import Server
from benchmarks.process import PERITUS, Cost

EXAMINERS, TRIALS = 20, 24
PATIENCE = 60
STUDY = "test/study.toml"
WRITE_STUDY = "import pathlib, sys, benchmarks.examiners as e; e.write_study(pathlib.Path(sys.argv[1]))"


def _timed(process, work):
    """Do the work, which gives its own seconds, then stop the server and take its peak memory."""
    try:
        seconds = work()
    finally:
        process.terminate()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        process.stdout.close()
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def _port_of(process):
    for line in process.stdout:
        if found := re.search(r"127\.0\.0\.1:(\d+)", line):
            return int(found[1])
    raise RuntimeError("the server did not start")


def _fetch(port, path):
    start = perf_counter()
    with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
    if response.status != 200:
        raise RuntimeError(f"the server answered {response.status}")
    return perf_counter() - start


@contextmanager
def _chromium():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"]).new_page()
        page.set_default_timeout(1000 * PATIENCE)
        yield page


def start(*command):
    """From launching a server to its first page."""

    def timer(size):
        began = perf_counter()
        process = subprocess.Popen(command, cwd=size.folder, stdout=subprocess.PIPE, text=True)

        def work():
            _fetch(_port_of(process), "/")
            return perf_counter() - began

        return _timed(process, work)

    return timer


def in_app(steps):
    """`steps(page, address, size)`, in a newly started app."""

    def timer(size):
        process = subprocess.Popen([PERITUS, "app"], stdout=subprocess.PIPE, text=True)

        def work():
            address = f"http://127.0.0.1:{_port_of(process)}"
            with _chromium() as page:
                page.goto(address)
                began = perf_counter()
                steps(page, address, size)
                return perf_counter() - began

        return _timed(process, work)

    return timer


def opening(name):
    def steps(page, address, size):
        page.set_input_files("#file", size.folder / name)
        page.wait_for_url("**/files/*")

    return steps


def reporting(name):
    def steps(page, address, size):
        opening(name)(page, address, size)
        _finish(page, "Make the report")

    return steps


def analysing(name, analysis, options):
    """Choose the analysis on the file's form, and set each option in the field of its name."""

    def steps(page, address, size):
        def settled():
            page.wait_for_selector("body:not(.busy)")
            page.locator("details").evaluate_all("all => all.forEach(each => { each.open = true })")

        opening(name)(page, address, size)
        settled()
        page.check(f"#analysis-{analysis}")
        for option, value in options.items():
            settled()
            field = page.locator(f"#{option}")
            match field.evaluate("field => field.type"):
                case "file":
                    field.set_input_files(size.folder / value)
                    page.wait_for_selector(f".second strong:text-is('{value}')")
                case "select-one":
                    field.select_option(value)
                case _:
                    field.fill(str(value))
                    field.blur()
        settled()
        _finish(page, re.compile("^Make the"))

    return steps


def planning(experiments):
    def steps(page, address, size):
        page.goto(f"{address}/plans")
        page.get_by_text("Other assumptions").click()
        page.get_by_label("Simulated studies").fill(str(experiments * size.times))
        _finish(page, "Make the plan")

    return steps


def _finish(page, button):
    page.get_by_role("button", name=button).click()
    page.wait_for_url("**/results/*")
    page.frame_locator("iframe").locator("h1").wait_for()


def sitting(size):
    """In a new test, every examiner answers at once, as fast as the server lets them."""

    async def examiner(link):
        connection = await server.connect()
        for position in range(TRIALS):
            await connection.show(link, position)
            await connection.answer(link, position, str(position % 12 + 1))
        connection.transport.close()

    async def everyone():
        links = await server.started_links(EXAMINERS * size.times)
        began = perf_counter()
        await asyncio.gather(*map(examiner, links.values()))
        return perf_counter() - began

    size.cost_of(sys.executable, "-c", WRITE_STUDY, (size.folder / STUDY).parent, cwd=None)
    server = Server(size.folder / STUDY)
    return _timed(server.process, lambda: asyncio.run(everyone()))


def after_sitting(timer):
    """For what needs a test that holds answers."""

    def prepared(size):
        if not (size.folder / STUDY).exists():
            sitting(size)
        return timer(size)

    return prepared


def download(size):
    server = Server(size.folder / STUDY)
    return _timed(server.process, lambda: _fetch(server.port, f"{server.organiser}/answers.csv"))


def answering(size):
    """One more examiner answers by keyboard."""
    server = Server(size.folder / STUDY)

    def work():
        *_, link = asyncio.run(server.started_links(1)).values()
        with _chromium() as page:
            began = perf_counter()
            page.goto(f"http://127.0.0.1:{server.port}{link}")
            for trial in range(1, TRIALS + 2):
                page.wait_for_function(
                    """trial => document.querySelector("#count").textContent.includes(`Trial ${trial} of`)
                    && [...document.querySelectorAll("#response button:enabled")]
                        .at(-1)?.checkVisibility()""",
                    arg=trial,
                )
                if trial <= TRIALS:
                    page.keyboard.type("6")
                    page.keyboard.press("Enter")
            return perf_counter() - began

    return _timed(server.process, work)
