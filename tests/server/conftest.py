import asyncio
import threading
import time
from contextlib import contextmanager

import pytest
import uvicorn.server

from peritus.server.listening import LOOPBACK, address_of, listen, server_for
from tests.programs import chromium

PATIENCE = 60_000
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Even so, Chromium looks names up of its own accord.
ONLY_LOOPBACK = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}, EXCLUDE localhost"


@pytest.fixture(scope="package")
def browser():
    """The Chromium on PATH. Without one, its tests are skipped, or fail if CI is set."""
    path = chromium()
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, ONLY_LOOPBACK])
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """Opens pages, with Playwright's context options. A script error or a breach of policy fails the test."""
    contexts, faults = [], []

    def new_page(width=1280, height=800, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        contexts[-1].set_default_timeout(PATIENCE)
        contexts[-1].on("weberror", lambda error: faults.append(str(error.error)))
        contexts[-1].on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        return contexts[-1].new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()


class _Hurried:
    """asyncio, with pauses a tenth as long."""

    def __getattr__(self, name):
        return getattr(asyncio, name)

    def sleep(self, seconds):
        return asyncio.sleep(seconds / 10)


@pytest.fixture(scope="session")
def running():
    """`with running(app) as address:` serves an application on a free loopback port, from a thread.

    uvicorn would idle for up to 0.2 seconds each time that a server stops, and the tests stop hundreds.
    """

    @contextmanager
    def running(app, port=0):
        with listen(LOOPBACK, port) as listener:
            address, server = address_of(listener), server_for(app)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            while thread.is_alive() and not server.started:
                time.sleep(0.005)
            try:
                yield address
            finally:
                server.should_exit = True
                thread.join()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uvicorn.server, "asyncio", _Hurried())
        yield running
